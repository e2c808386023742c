//! The commands that draw without a window.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::Failure;
use super::args::{Bench, Input, Render, RowsChoice, Showing};
use super::input::{Opened, with_progress};
use crate::app::bench::{self, Build, Report};
use crate::app::{Headless, memory};
use crate::read::Trust;
use crate::state::{Command, DocumentCommand, RowZoom, State, TimelineCommand};
use crate::synth::{self, Gemm};
use crate::trace::cache::Cache;

/// Above this, a quad for each event in view takes gigabytes.
const MOST_TOKENS_WITHOUT_LOD: u64 = 100_000_000;

fn window_on(opened: Opened, showing: &Showing, cache: Cache) -> Result<Headless, Failure> {
    let mut state = State::default();
    state.adopt(opened.title, opened.located, opened.thread);
    let mut window = Headless::new(showing.size, showing.scale, cache, state)?;
    arrange(&mut window, showing);
    Ok(window)
}

fn arrange(window: &mut Headless, showing: &Showing) {
    window.session.apply(Command::SetTheme(showing.theme));
    if let Some(view) = showing.view {
        window.session.apply(DocumentCommand::Show(view));
    }
    if let Some(rows) = showing.rows {
        window.session.apply(match rows {
            RowsChoice::Readable => TimelineCommand::SetRowZoom(RowZoom::Readable),
            RowsChoice::Fit => TimelineCommand::SetRowZoom(RowZoom::Fit),
            RowsChoice::Folded => TimelineCommand::FoldAll,
        });
    }
}

pub fn render(Render { input, output, range, showing }: &Render, cache: Cache) -> Result<(), Failure> {
    let opened = input.open(&cache, Trust::SameFiles)?;
    if opened
        .located
        .iter()
        .flat_map(|located| &located.dispatches)
        .any(|dispatch| lies_in(output, &dispatch.folder))
    {
        return Err(format!(
            "{} lies in the trace, which wavelens never writes to. Choose another place.",
            output.display()
        )
        .into());
    }
    let span = range.map(|range| range.resolve(&opened.thread)).transpose()?;
    let (first_store, origin) = (Arc::downgrade(&opened.thread), opened.thread.details.span.start);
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
        let shown =
            window.session.state.document().map(|document| (document.view, document.timeline().bounds));
        match span.zip(shown) {
            Some((span, (view, bounds))) if view.axis().is_some() => {
                window.session.apply(TimelineCommand::JumpTo(span.intersection(bounds)));
            }
            Some((span, _)) => window.session.apply(DocumentCommand::SetRange(span)),
            None => {}
        }
        window.picture()
    };
    let mut picture = draw(&mut window)?;
    window.session.finish_jobs();
    if first_store.strong_count() == 0 {
        // Drawing met a damaged store, and its rebuilt trace opened with a view of its own.
        arrange(&mut window, showing);
        picture = draw(&mut window)?;
    }
    if let Some(failure) = window.session.state.tab().and_then(|tab| tab.failure.clone()) {
        return Err(failure.into());
    }
    picture.save_png(output).map_err(|cause| Failure::of_writing(output, &cause))
}

fn lies_in(file: &Path, folder: &Path) -> bool {
    let parent = std::path::absolute(file).ok().and_then(|file| file.parent()?.canonicalize().ok());
    parent.is_some_and(|parent| parent.starts_with(folder))
}

pub fn bench(options: &Bench, cache: Cache) -> Result<Report, Failure> {
    let too_many = |tokens| {
        let refusal =
            "--no-lod draws a quad for each token in view, and takes at most 100M tokens.".to_owned();
        if options.no_lod && tokens > MOST_TOKENS_WITHOUT_LOD { Err(refusal) } else { Ok(()) }
    };
    too_many(options.tokens.unwrap_or(0))?;
    let start = Instant::now();
    let (opened, anonymous_bytes) = memory::with_peak_anonymous_bytes(|| match &options.path {
        Some(path) => {
            Input { path: path.clone(), dispatch: options.dispatch.clone() }.open(&cache, Trust::Never)
        }
        None => {
            let gemm = Gemm::unrolled(options.tokens.unwrap_or(1), 1, options.isa_lines.unwrap_or(0));
            let thread = with_progress(|progress| synth::build(&gemm, &cache, progress))?;
            Ok(Opened { title: "Benchmark".to_owned(), located: None, thread: Arc::new(thread) })
        }
    });
    let (opened, build) = (opened?, Build { seconds: start.elapsed().as_secs_f64(), anonymous_bytes });
    too_many(opened.thread.token_count())?;
    let mut window = window_on(opened, &options.showing, cache)?;
    if window.session.state.document().is_none_or(|document| !document.view.has_content(&document.thread)) {
        return Err("This view of the trace is empty, so there is nothing to time.".to_owned().into());
    }
    window.session.state.draws_every_event = options.no_lod;
    Ok(bench::run(&mut window, options.frames as usize, &build)?)
}
