//! The command `bench`: building a store, and opening it again for each path that is played.

use std::fs::File;
use std::time::Instant;

use clap::ValueEnum;

use super::Failure;
use super::args::{Bench, Input, RowsChoice, Showing, ViewChoice};
use super::input::{Opened, with_progress};
use super::pictures::{empty_window, show};
use crate::app::bench::{self, Build, Play, Report, ViewPlay};
use crate::app::{Headless, memory};
use crate::read::{Preference, Trust};
use crate::state::thread::ViewKind;
use crate::state::{Loaded, Request};
use crate::synth;
use crate::synth::system::irregular;
use crate::synth::system::training::Training;
use crate::synth::thread::Gemm;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, BuildError, Progress};

/// Above this, a quad for each event in view takes gigabytes.
const MOST_TOKENS_WITHOUT_LOD: u64 = 100_000_000;

/// A store that has been built.
enum Built {
    Cached(Request),
    Tokens(File),
    Events(File),
}

pub fn run(options: &Bench, cache: Cache) -> Result<Report, Failure> {
    options.refuse_too_many(options.tokens.or(options.events).unwrap_or(0))?;
    let start = Instant::now();
    let (built, anonymous_bytes) = memory::with_peak_anonymous_bytes(|| options.build(&cache));
    let built = built?;
    let build = Build {
        seconds: start.elapsed().as_secs_f64(),
        anonymous_bytes,
    };
    let (mut window, play) = options.play(&built, &options.showing, &cache)?;
    let mut report = bench::report(&mut window, play, &build)?;
    let others = window
        .session
        .state
        .content()
        .filter(|_| options.every_view)
        .map(|it| views_of(&it.trace()));
    drop(window);
    for (view, rows) in others.unwrap_or_default() {
        let showing = Showing {
            view: view.map(ViewChoice::Thread),
            rows,
            ..options.showing.clone()
        };
        let name = view.and_then(|view| view.to_possible_value());
        report.views.push(ViewPlay {
            view: name
                .as_ref()
                .map_or("timeline", |name| name.get_name())
                .to_owned(),
            fits_rows: rows.is_some(),
            play: options.play(&built, &showing, &cache)?.1,
        });
    }
    Ok(report)
}

/// A system trace has one timeline, which has no [`ViewKind`].
fn views_of(trace: &AnyTrace) -> Vec<(Option<ViewKind>, Option<RowsChoice>)> {
    let AnyTrace::Thread(thread) = trace else {
        return vec![(None, None), (None, Some(RowsChoice::Fit))];
    };
    let views = ViewKind::ALL
        .into_iter()
        .filter(|view| view.axis().is_some() && view.has_content(thread));
    let zooms = |view: ViewKind| {
        std::iter::once(None).chain(view.has_rows().then_some(Some(RowsChoice::Fit)))
    };
    views
        .flat_map(|view| zooms(view).map(move |rows| (Some(view), rows)))
        .collect()
}

impl Bench {
    fn refuse_too_many(&self, items: u64) -> Result<(), Failure> {
        let refusal = "--no-lod draws a quad for each event in view, and takes at most 100M.";
        if self.no_lod && items > MOST_TOKENS_WITHOUT_LOD {
            Err(refusal.to_owned().into())
        } else {
            Ok(())
        }
    }

    fn build(&self, cache: &Cache) -> Result<Built, Failure> {
        let Some(path) = self.path.clone() else {
            return Ok(with_progress(|progress| {
                self.build_synthetic(cache, progress)
            })?);
        };
        let input = Input {
            path,
            dispatch: self.dispatch.clone(),
            run: None,
        };
        let request = input.request(self.showing.preference(&input))?;
        self.refuse_too_many(
            input
                .open(request.clone(), cache, Trust::Never)?
                .trace
                .item_count(),
        )?;
        Ok(Built::Cached(request))
    }

    fn build_synthetic(&self, cache: &Cache, progress: &Progress) -> Result<Built, BuildError> {
        match self.events {
            Some(events) if self.irregular => {
                irregular::write_store(events, cache, progress).map(Built::Events)
            }
            Some(events) => Training::new(events, 1)
                .write_store(cache, progress)
                .map(Built::Events),
            None => {
                let gemm = Gemm::unrolled(self.tokens.unwrap_or(1), 1, self.isa_lines.unwrap_or(0));
                synth::thread::write_store(&gemm, cache, progress).map(Built::Tokens)
            }
        }
    }

    /// In a new window on a new mapping, so that no path finds pages or glyphs that another paid
    /// for.
    fn play(
        &self,
        built: &Built,
        showing: &Showing,
        cache: &Cache,
    ) -> Result<(Headless, Play), Failure> {
        let mut window = empty_window(showing, cache.clone())?;
        window.session.state.draws_every_event = self.no_lod;
        let opening = Instant::now();
        show(&mut window, self.reopen(built, cache)?, showing)?;
        let state = &window.session.state;
        if !state
            .document()
            .is_some_and(|it| it.view.has_content(&it.thread))
            && state.system().is_none_or(|it| it.system.event_count() == 0)
        {
            return Err(
                "This view of the trace is empty, so there is nothing to time."
                    .to_owned()
                    .into(),
            );
        }
        let play = bench::play(&mut window, self.frames as usize, opening)?;
        Ok((window, play))
    }

    fn reopen(&self, built: &Built, cache: &Cache) -> Result<Opened, Failure> {
        let (request, trace) = match built {
            Built::Cached(request) => {
                let request = request.clone();
                let loaded = crate::app::load(
                    request.clone(),
                    Preference::default(),
                    cache,
                    Trust::SameIndex,
                    &Progress::default(),
                );
                return Ok(Opened {
                    request,
                    trace: loaded.result.clone()?.trace,
                    baseline: None,
                    loaded,
                });
            }
            Built::Tokens(file) => (
                Request::Demo,
                ThreadTrace::open(file).map(|it| AnyTrace::Thread(it.into())),
            ),
            Built::Events(file) => (
                Request::TrainingDemo,
                SystemTrace::open(file).map(|it| AnyTrace::System(it.into())),
            ),
        };
        let trace = trace.map_err(|cause| format!("The store could not be opened: {cause}."))?;
        let loaded = Loaded::without_source(Ok(trace.clone()));
        Ok(Opened {
            request,
            loaded,
            trace,
            baseline: None,
        })
    }
}
