//! The command `bench`: building a store, and opening it again for each path that is played.

use std::cell::Cell;
use std::time::Instant;

use super::Failure;
use super::args::{Bench, Input, RowsChoice, Showing};
use super::input::{Opened, with_progress};
use super::kinds::SyntheticStore;
use super::pictures::{empty_window, show};
use super::remarks::say;
use crate::app::bench::{self, Build, Play, Report, ViewPlay};
use crate::app::load::load;
use crate::app::{Headless, load_with_preview, memory};
use crate::read::{FirstRows, Preference, Traces, Trust};
use crate::state::{DensitySubject, Loaded, OfferedPanel, Request, Stack, State};
use crate::trace::Progress;
use crate::trace::cache::Cache;

/// Above this, a quad for each event in view takes gigabytes.
const MOST_TOKENS_WITHOUT_LOD: u64 = 100_000_000;

/// A store that has been built.
enum Built {
    Cached(Request),
    Synthetic(SyntheticStore),
}

pub fn run(options: &Bench, cache: Cache) -> Result<Report, Failure> {
    options.refuse_too_many(options.tokens.or(options.events).unwrap_or(0))?;
    let start = Instant::now();
    let preview_seconds = Cell::new(None);
    let note_preview =
        |_| preview_seconds.update(|first| first.or(Some(start.elapsed().as_secs_f64())));
    let (built, anonymous_bytes) =
        memory::with_peak_anonymous_bytes(|| options.build(&cache, &note_preview));
    let built = built?;
    let build = Build {
        seconds: start.elapsed().as_secs_f64(),
        preview_seconds: preview_seconds.get(),
        anonymous_bytes,
    };
    let (mut window, play) = options.play(&built, &options.showing, &cache)?;
    let mut report = bench::report(&mut window, play, &build)?;
    let document = window
        .session
        .state
        .document()
        .filter(|_| options.every_view);
    let passes = document.map_or(Vec::new(), |document| passes_over(document.stack()));
    drop(window);
    for Pass { panel, rows } in passes {
        let showing = Showing {
            view: Some(panel.to_owned()),
            rows,
            ..options.showing.clone()
        };
        report.views.push(ViewPlay {
            view: panel.to_owned(),
            fits_rows: rows.is_some(),
            play: options.play(&built, &showing, &cache)?.1,
        });
    }
    if options.window {
        let mut window = empty_window(&options.showing, cache.clone())?;
        show(
            &mut window,
            options.reopen(&built, &cache)?,
            &options.showing,
        )?;
        let presented = bench::presented_ms(window, options.input_path());
        report.presented_ms = Some(presented.map_err(|cause| cause.to_string())?);
    }
    Ok(report)
}

struct Pass {
    panel: &'static str,
    rows: Option<RowsChoice>,
}

/// Each panel over time as it opens, and those with rows again with all rows fitted to the screen.
fn passes_over(stack: &Stack) -> Vec<Pass> {
    let mut passes = Vec::new();
    for offered in stack.offered().iter().filter(|offered| offered.is_ready()) {
        let Some(view) = offered.info.time else {
            continue;
        };
        let panel = offered.info.id.0;
        passes.push(Pass { panel, rows: None });
        if view.rows.is_some() {
            passes.push(Pass {
                panel,
                rows: Some(RowsChoice::Fit),
            });
        }
    }
    passes
}

impl Bench {
    fn input_path(&self) -> bench::Path {
        bench::Path {
            frames: self.frames as usize,
            held_ticks: self.hold_zoom,
        }
    }

    fn refuse_too_many(&self, items: u64) -> Result<(), Failure> {
        let refusal = "--no-lod draws a quad for each event in view, and takes at most 100M.";
        if self.no_lod && items > MOST_TOKENS_WITHOUT_LOD {
            Err(refusal.to_owned().into())
        } else {
            Ok(())
        }
    }

    fn build(&self, cache: &Cache, on_preview: &dyn Fn(Loaded)) -> Result<Built, Failure> {
        let Some(path) = self.path.clone() else {
            let store = with_progress(|progress| SyntheticStore::write(self, cache, progress))?;
            return Ok(Built::Synthetic(store));
        };
        let input = Input {
            path,
            dispatch: self.dispatch.clone(),
            ..Input::default()
        };
        let request = input.request(self.showing.preference(&input))?;
        let preview = Some((FirstRows::Slots, on_preview));
        let loaded = with_progress(|progress| {
            load_with_preview(
                request.clone(),
                Preference::default(),
                cache,
                Trust::Never,
                progress,
                preview,
            )
        });
        let trace = loaded
            .result?
            .trace
            .timed()
            .ok_or("A counter profile has no timeline to play.".to_owned())?;
        for warning in trace.trace().warnings() {
            say("warning", &warning.message);
        }
        self.refuse_too_many(trace.item_count())?;
        Ok(Built::Cached(request))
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
        if !has_something_to_time(&window.session.state) {
            return Err(
                "This view of the trace is empty, so there is nothing to time."
                    .to_owned()
                    .into(),
            );
        }
        let play = bench::play(&mut window, self.input_path(), opening)?;
        Ok((window, play))
    }

    fn reopen(&self, built: &Built, cache: &Cache) -> Result<Opened, Failure> {
        let (request, loaded) = match built {
            Built::Cached(request) => {
                let loaded = load(
                    request.clone(),
                    Preference::default(),
                    cache,
                    Trust::SameIndex,
                    &Progress::default(),
                );
                (request.clone(), loaded)
            }
            Built::Synthetic(store) => {
                let trace = store
                    .open()
                    .map_err(|cause| format!("The store could not be opened: {cause}."))?;
                (store.request(), Loaded::without_source(Ok(trace)))
            }
        };
        let Traces { trace, baseline } = loaded.result.clone()?;
        Ok(Opened {
            request,
            loaded,
            trace,
            baseline,
        })
    }
}

fn has_something_to_time(state: &State) -> bool {
    let (Some(document), Some(timeline)) = (state.document(), state.timeline()) else {
        return false;
    };
    let events = |subject: DensitySubject<'_>| timeline.trace().trace().events_under(subject.roots);
    document.stack().shown().all(OfferedPanel::is_ready)
        && document
            .density_subject()
            .is_some_and(|subject| events(subject) > 0)
}
