//! Drawing the window without a display.

use super::Failure;
use super::args::{Input, Render, RowsChoice, Showing, ViewChoice};
use super::input::Opened;
use crate::analysis::system::Subject;
use crate::app::Headless;
use crate::read::{Preference, Trust};
use crate::state::system::{SystemCommand, SystemOptions, SystemTab};
use crate::state::thread::{DocumentCommand, ViewKind};
use crate::state::{Command, Content, Request, RowZoom, State, Tab, TimelineCommand};
use crate::trace::AnyTrace;
use crate::trace::cache::Cache;
use crate::write::Output;

pub fn empty_window(showing: &Showing, cache: Cache) -> Result<Headless, Failure> {
    Ok(Headless::new(
        showing.size,
        showing.scale,
        cache,
        State::default(),
    )?)
}

pub fn show(window: &mut Headless, opened: Opened, showing: &Showing) -> Result<(), Failure> {
    match (&opened.trace, showing.view) {
        (AnyTrace::Thread(thread), Some(ViewChoice::System(SystemTab::PcSamples)))
            if thread.details.pc_sampling => {}
        (AnyTrace::Thread(_), Some(ViewChoice::System(_))) => {
            return Err(
                "That view is for system traces. A thread trace has compute-unit and global."
                    .to_owned()
                    .into(),
            );
        }
        (AnyTrace::System(_), Some(ViewChoice::Thread(view))) if system_tab(view).is_none() => {
            return Err("A system trace has the views timeline, findings, gpu-time, ranks, samples, summary, counters, query and annotations."
                .to_owned()
                .into());
        }
        _ => {}
    }
    window.session.state.adopt(opened.request, opened.loaded);
    arrange(window, showing);
    Ok(())
}

/// The tab below a system timeline that stands for a view.
fn system_tab(view: ViewKind) -> Option<SystemTab> {
    match view {
        ViewKind::Summary => Some(SystemTab::Summary),
        ViewKind::Counters => Some(SystemTab::Table(Subject::Samples)),
        ViewKind::Annotations => Some(SystemTab::Annotations),
        _ => view.topic().map(SystemTab::Inquiry),
    }
}

impl Showing {
    pub fn preference(&self, input: &Input) -> Preference {
        match self.view {
            Some(ViewChoice::System(_)) => Preference::System,
            Some(ViewChoice::Thread(view)) if system_tab(view).is_none() => Preference::Threads,
            _ => input.either(),
        }
    }
}

fn arrange(window: &mut Headless, showing: &Showing) {
    window.session.apply(Command::SetTheme(showing.theme));
    let tab = match showing.view {
        Some(ViewChoice::Thread(view)) => {
            window.session.apply(DocumentCommand::Show(view));
            system_tab(view)
        }
        Some(ViewChoice::System(tab)) => Some(tab),
        None => None,
    };
    if let Some(options) = window
        .session
        .state
        .system()
        .zip(tab)
        .map(|(it, tab)| SystemOptions {
            tab,
            ..it.options.clone()
        })
    {
        window
            .session
            .apply(SystemCommand::SetOptions(Box::new(options)));
    }
    if let Some(rows) = showing.rows {
        window.session.apply(match rows {
            RowsChoice::Readable => TimelineCommand::SetRowZoom(RowZoom::Readable),
            RowsChoice::Fit => TimelineCommand::SetRowZoom(RowZoom::Fit),
            RowsChoice::Folded => TimelineCommand::FoldAll,
        });
    }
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
    input.spare(opened.loaded.source.as_ref(), output)?;
    let span = range.map(|range| opened.commands().span_of(range));
    let span = span.transpose()?;
    let origin = opened.trace.span().start;
    let mut window = empty_window(showing, cache)?;
    show(&mut window, opened, showing)?;
    if let (Some(span), Some(document)) = (span, window.session.state.document())
        && document.view.has_content(&document.thread)
        && let bounds = document.timeline().extent
        && !span.overlaps(bounds)
    {
        let [from, to] = [bounds.start, bounds.end].map(|time| (time - origin).0);
        return Err(
            format!("The range lies outside this view, which covers {from}..{to} cycles.").into(),
        );
    }
    let system = window
        .session
        .state
        .system()
        .map(|document| &document.system);
    let run = input
        .run
        .zip(system)
        .map(|(run, system)| run.choice_in(system))
        .transpose()?;
    let draw = |window: &mut Headless| {
        if let Some(run) = run {
            window.session.apply(SystemCommand::ChooseRun(run));
        }
        let shows_time = |content: &Content| {
            content
                .thread()
                .is_none_or(|document| document.view.axis().is_some())
        };
        match span.zip(window.session.state.content().map(|it| {
            (
                shows_time(it),
                it.system()
                    .map_or(it.axis().extent, |document| document.system.details.extent),
            )
        })) {
            Some((span, (true, extent))) => window
                .session
                .apply(TimelineCommand::JumpTo(span.intersection(extent))),
            Some((span, _)) => window.session.apply(DocumentCommand::SetRange(span)),
            None => {}
        }
        window.picture()
    };
    let mut picture = draw(&mut window)?;
    window.session.finish_jobs();
    if window.session.state.tab().is_some_and(Tab::was_rebuilt) {
        // Drawing met a damaged store, and its rebuilt trace opened with a view of its own.
        arrange(&mut window, showing);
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
