//! Loading the trace that a command names.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::args::Input;
use super::{Failure, say};
use crate::app::load;
use crate::read::{Located, Trust, locate};
use crate::state::Request;
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::thread::ThreadTrace;

const DISPATCHES_NAMED: usize = 12;

pub struct Opened {
    pub title: String,
    pub located: Option<Located>,
    pub thread: Arc<ThreadTrace>,
}

/// `demo` is the built-in trace. A folder of that name is `./demo`.
pub fn request_of(path: &Path) -> Request {
    if path.as_os_str() == "demo" { Request::Demo } else { Request::Path(path.to_owned()) }
}

/// Shows a bar on a terminal while `work` takes long.
pub fn with_progress<T>(work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress::default();
    let (running, ended) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:20} {bar:40} {percent}%")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(1000).with_style(style);
            while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                bar.set_message(progress.stage().label());
                bar.set_position((progress.fraction() * 1000.0) as u64);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        work(progress)
    })
}

impl Input {
    /// Says on standard error what the user must know of the trace.
    pub fn open(&self, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
        let opened = load_request(self.request()?, cache, trust)?;
        opened.thread.trace.warnings().iter().for_each(|warning| say("warning", &warning.message));
        if opened.thread.target_cu_got_no_work() {
            say("note", "The trace has occupancy but no waves: the target CU got no work.");
        } else if opened.thread.details.pc_sampling {
            say("note", "The folder holds PC samples, which have no waves and no tokens.");
        } else if opened.thread.details.listed_waves == 0 {
            say(
                "note",
                "The trace has neither waves nor occupancy: the kernel did not run there, or decoding failed.",
            );
        }
        Ok(opened)
    }

    /// Computes `answer`, and once more from a new store if that met a damaged one.
    pub fn ask<T>(
        &self,
        cache: &Cache,
        answer: impl Fn(&ThreadTrace) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let Opened { located, thread, .. } = self.open(cache, Trust::SameFiles)?;
        let first = answer(&thread);
        if !thread.trace.is_damaged() {
            return first;
        }
        // Windows cannot replace a store that is still mapped.
        drop(thread);
        let thread =
            load_request(located.map_or(Request::Demo, Request::Dispatch), cache, Trust::Never)?.thread;
        let second = answer(&thread);
        if thread.trace.is_damaged() {
            return Err(format!(
                "A new store in {} is damaged too. Check that disk.",
                cache.folder.display()
            )
            .into());
        }
        second
    }

    fn request(&self) -> Result<Request, Failure> {
        let Request::Path(path) = request_of(&self.path) else { return Ok(Request::Demo) };
        let mut located = locate(&path)?;
        let names = located.dispatches.iter().take(DISPATCHES_NAMED).map(|it| it.name.as_str());
        let more = (located.dispatches.len() > DISPATCHES_NAMED).then_some("…");
        let names = names.chain(more).collect::<Vec<_>>().join(", ");
        if let Some(wanted) = &self.dispatch {
            let is_wanted = |&index: &usize| {
                let dispatch = &located.dispatches[index];
                Path::new(&dispatch.name) == Path::new(wanted)
                    || dispatch.number().is_some_and(|number| wanted.parse() == Ok(number))
            };
            located.chosen = match (0..located.dispatches.len()).filter(is_wanted).collect::<Vec<_>>()[..] {
                [only] => only,
                [] => {
                    return Err(
                        format!("{} has no dispatch {wanted}. It has {names}.", path.display()).into()
                    );
                }
                _ => {
                    return Err(
                        format!("Several dispatches have the number {wanted}. Name one of {names}.").into()
                    );
                }
            };
        } else if located.dispatches.len() > 1 {
            say("note", format!("Reading {}. Choose with --dispatch from {names}.", located.dispatch().name));
        }
        Ok(Request::Dispatch(located))
    }
}

fn load_request(request: Request, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
    let title = request.title();
    let loaded = with_progress(|progress| load(request, cache, trust, progress));
    Ok(Opened { title, located: loaded.located, thread: loaded.result? })
}
