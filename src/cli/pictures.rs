//! Drawing the window without a display.

use super::Failure;
use super::args::{Render, RowsChoice, Showing};
use super::input::Opened;
use super::kinds::run_command;
use crate::app::Headless;
use crate::panels::CATALOG;
use crate::read::Trust;
use crate::state::{
    Command, OfferedPanel, PanelId, Request, RowZoom, Settings, Stack, StackCommand, State, Tab,
    TimelineCommand,
};
use crate::trace::cache::Cache;
use crate::trace::{Clock, Span};
use crate::write::Output;

pub fn empty_window(showing: &Showing, cache: Cache) -> Result<Headless, Failure> {
    Ok(Headless::new(
        showing.size,
        showing.scale,
        cache,
        CATALOG.state(Settings::default()),
    )?)
}

pub fn show(window: &mut Headless, opened: Opened, showing: &Showing) -> Result<(), Failure> {
    window.session.state.adopt(opened.request, opened.loaded);
    arrange(window, showing)
}

fn panel_named(stack: &Stack, name: &str) -> Result<PanelId, String> {
    stack.find(name).map(|panel| panel.info.id).ok_or_else(|| {
        let names = Vec::from_iter(stack.offered().iter().map(|panel| panel.info.id.0));
        format!(
            "That view is for another kind of trace. This one has {}.",
            names.join(", ")
        )
    })
}

fn arrange(window: &mut Headless, showing: &Showing) -> Result<(), Failure> {
    window.session.apply(Command::SetTheme(showing.theme));
    if let (Some(name), Some(document)) = (&showing.view, window.session.state.document()) {
        let panel = panel_named(document.stack(), name)?;
        window.session.apply(StackCommand::Show(panel));
    }
    if let Some(rows) = showing.rows {
        window.session.apply(match rows {
            RowsChoice::Readable => TimelineCommand::SetRowZoom(RowZoom::Readable),
            RowsChoice::Fit => TimelineCommand::SetRowZoom(RowZoom::Fit),
            RowsChoice::Folded => TimelineCommand::FoldAll,
        });
    }
    Ok(())
}

/// A panel over time jumps to the span, and any other is narrowed to it.
fn command_to_show(state: &State, span: Span) -> Result<Option<TimelineCommand>, String> {
    let Some(document) = state.document() else {
        return Ok(None);
    };
    let (Some(timeline), Some(axis)) = (document.timeline(), document.axis()) else {
        return Ok(None);
    };
    let trace = timeline.trace();
    let is_empty = !document.stack().shown().any(OfferedPanel::is_ready);
    let extent = timeline.reach(axis);
    if !is_empty && !span.overlaps(extent) {
        let [from, to] = [extent.start, extent.end].map(|time| (time - trace.span().start).0);
        let unit = if trace.trace().clock() == Clock::Cycles {
            "cycles"
        } else {
            "ns"
        };
        return Err(format!(
            "The range lies outside this view, which covers {from}..{to} {unit}."
        ));
    }
    let shows_time = document.stack().shown_over_time().next().is_some();
    Ok(Some(if shows_time {
        TimelineCommand::JumpTo(span.intersection(extent))
    } else {
        TimelineCommand::SetRange(span)
    }))
}

pub fn render(
    Render {
        input,
        compare,
        output,
        force,
        range,
        showing,
    }: &Render,
    cache: Cache,
) -> Result<(), Failure> {
    let output = &Output {
        path: output.clone(),
        force: *force,
    };
    let request = match compare {
        Some(other) => Request::Compare(vec![input.path.clone(), other.clone()]),
        None => input.request(showing.preference(input))?,
    };
    let opened = input.open(request, &cache, Trust::SameFiles)?;
    input.refuse_to_overwrite(opened.loaded.source.as_ref(), output)?;
    let span = range.map(|range| opened.commands().span_of(range));
    let span = span.transpose()?;

    let mut window = empty_window(showing, cache)?;
    show(&mut window, opened, showing)?;
    let state = &window.session.state;
    let mut commands = Vec::new();
    if let Some(run) = input.run {
        commands.extend(run_command(state, run)?);
    }
    if let Some(span) = span {
        commands.extend(command_to_show(state, span)?.map(Command::Timeline));
    }
    let draw = |window: &mut Headless| {
        for command in &commands {
            window.session.apply(command.clone());
        }
        window.picture()
    };
    let mut picture = draw(&mut window)?;
    window.session.finish_jobs();
    if window.session.state.tab().is_some_and(Tab::was_rebuilt) {
        // Drawing met a damaged store, and its rebuilt trace opened with a view of its own.
        arrange(&mut window, showing)?;
        picture = draw(&mut window)?;
    }
    if let Some(failure) = window
        .session
        .state
        .tab()
        .and_then(|tab| tab.failure.clone())
    {
        return Err(failure.into());
    }
    picture
        .save_png(output)
        .map_err(|cause| Failure::of_output(output, cause))
}
