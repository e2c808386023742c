//! The commands that draw without a window.

use std::sync::Arc;
use std::time::Instant;

use super::Failure;
use super::args::ViewChoice;
use super::args::{Bench, Input, Render, RowsChoice, Showing};
use super::input::{Opened, load_request, with_progress};
use super::system::resolve;
use crate::analysis::system::Subject;
use crate::app::bench::{self, Build, Report};
use crate::app::{Headless, memory};
use crate::read::Preference;
use crate::read::Trust;
use crate::state::system::{SystemCommand, SystemOptions, SystemTab};
use crate::state::{Command, DocumentCommand, RowZoom, State, TimelineCommand};
use crate::state::{Content, Loaded, Request, Tab, ViewKind};
use crate::synth::training::Training;
use crate::synth::{self, Gemm};
use crate::trace::cache::Cache;
use crate::trace::{AnyTrace, BuildError, Progress};

/// Above this, a quad for each event in view takes gigabytes.
const MOST_TOKENS_WITHOUT_LOD: u64 = 100_000_000;

fn window_on(opened: Opened, showing: &Showing, cache: Cache) -> Result<Headless, Failure> {
    match (&opened.trace, showing.view) {
        (AnyTrace::Thread(thread), Some(ViewChoice::System(SystemTab::PcSamples)))
            if thread.details.pc_sampling => {}
        (AnyTrace::Thread(_), Some(ViewChoice::System(_))) => {
            return Err("That view is for system traces. A thread trace has compute-unit and global."
                .to_owned()
                .into());
        }
        (AnyTrace::System(_), Some(ViewChoice::Thread(view))) if system_tab(view).is_none() => {
            return Err("A system trace has the views timeline, findings, gpu-time, ranks, samples, summary, counters, query and annotations."
                .to_owned()
                .into());
        }
        _ => {}
    }
    let mut state = State::default();
    state.adopt(opened.request, opened.loaded);
    let mut window = Headless::new(showing.size, showing.scale, cache, state)?;
    arrange(&mut window, showing);
    Ok(window)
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
    fn preference(&self, input: &Input) -> Preference {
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
    if let Some(options) =
        window.session.state.system().zip(tab).map(|(it, tab)| SystemOptions { tab, ..it.options.clone() })
    {
        window.session.apply(SystemCommand::SetOptions(Box::new(options)));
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
    Render { input, compare, output, range, showing }: &Render,
    cache: Cache,
) -> Result<(), Failure> {
    let opened = match compare {
        Some(other) => {
            load_request(Request::Compare(vec![input.path.clone(), other.clone()]), &cache, Trust::SameFiles)?
        }
        None => input.open(showing.preference(input), &cache, Trust::SameFiles)?,
    };
    opened.loaded.source.as_ref().map(|source| source.spares(output)).transpose()?;
    let span = range.map(|range| resolve(range, &opened.trace));
    let (span, origin) = (span.transpose()?, opened.trace.span().start);
    let mut window = window_on(opened, showing, cache)?;
    if let (Some(span), Some(document)) = (span, window.session.state.document())
        && document.view.has_content(&document.thread)
        && let bounds = document.timeline().bounds
        && !span.overlaps(bounds)
    {
        let [from, to] = [bounds.start, bounds.end].map(|time| (time - origin).0);
        return Err(format!("The range lies outside this view, which covers {from}..{to} cycles.").into());
    }
    let draw = |window: &mut Headless| {
        let shows_time =
            |content: &Content| content.thread().is_none_or(|document| document.view.axis().is_some());
        match span
            .zip(window.session.state.content().map(|content| (shows_time(content), content.axis().bounds)))
        {
            Some((span, (true, bounds))) => {
                window.session.apply(TimelineCommand::JumpTo(span.intersection(bounds)))
            }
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
    if let Some(failure) = window.session.state.tab().and_then(|tab| tab.failure.clone()) {
        return Err(failure.into());
    }
    picture.save_png(output).map_err(|cause| Failure::of_writing(output, &cause))
}

pub fn bench(options: &Bench, cache: Cache) -> Result<Report, Failure> {
    let too_many = |tokens| {
        let refusal = "--no-lod draws a quad for each event in view, and takes at most 100M.".to_owned();
        if options.no_lod && tokens > MOST_TOKENS_WITHOUT_LOD { Err(refusal) } else { Ok(()) }
    };
    too_many(options.tokens.or(options.events).unwrap_or(0))?;
    let start = Instant::now();
    let (opened, anonymous_bytes) = memory::with_peak_anonymous_bytes(|| match &options.path {
        Some(path) => {
            let input = Input { path: path.clone(), dispatch: options.dispatch.clone() };
            input.open(options.showing.preference(&input), &cache, Trust::Never)
        }
        None => Ok(with_progress(|progress| synthetic(options, &cache, progress))?),
    });
    let (opened, build) = (opened?, Build { seconds: start.elapsed().as_secs_f64(), anonymous_bytes });
    too_many(match &opened.trace {
        AnyTrace::Thread(thread) => thread.token_count(),
        AnyTrace::System(system) => system.event_count(),
    })?;
    let mut window = window_on(opened, &options.showing, cache)?;
    let state = &window.session.state;
    if !state.document().is_some_and(|it| it.view.has_content(&it.thread))
        && state.system().is_none_or(|it| it.system.event_count() == 0)
    {
        return Err("This view of the trace is empty, so there is nothing to time.".to_owned().into());
    }
    window.session.state.draws_every_event = options.no_lod;
    Ok(bench::run(&mut window, options.frames as usize, &build)?)
}

fn synthetic(options: &Bench, cache: &Cache, progress: &Progress) -> Result<Opened, BuildError> {
    let (request, trace) = match options.events {
        Some(events) => (
            Request::TrainingDemo,
            AnyTrace::System(Arc::new(Training::new(events, 1).build(cache, progress)?)),
        ),
        None => {
            let gemm = Gemm::unrolled(options.tokens.unwrap_or(1), 1, options.isa_lines.unwrap_or(0));
            (Request::Demo, AnyTrace::Thread(Arc::new(synth::build(&gemm, cache, progress)?)))
        }
    };
    Ok(Opened {
        request,
        loaded: Loaded { source: None, project: None, baseline: None, result: Ok(trace.clone()) },
        trace,
    })
}
