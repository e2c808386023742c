//! Loading the trace that a command names.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Failure;
use super::args::Input;
use super::remarks::{if_sound, say};
use crate::app::load;
use crate::read::Trust;
use crate::read::{Preference, ProjectFile, Source, recognise};
use crate::state::Loaded;
use crate::state::Request;
use crate::trace::AnyTrace;
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::ThreadTrace;

const DISPATCHES_NAMED: usize = 12;

pub struct Opened {
    pub request: Request,
    pub loaded: Loaded,
    pub trace: AnyTrace,
}

impl Opened {
    fn is_damaged(&self) -> bool {
        self.trace.trace().is_damaged()
            || self.loaded.baseline.as_ref().is_some_and(|it| it.trace.is_damaged())
    }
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
    pub fn open(&self, preference: Preference, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
        let opened = load_request(self.request(preference)?, cache, trust)?;
        opened.trace.trace().warnings().iter().for_each(|warning| say("warning", &warning.message));
        match &opened.trace {
            AnyTrace::Thread(thread) => caveat_of(thread).into_iter().for_each(|caveat| say("note", caveat)),
            AnyTrace::System(system) => system.caveats().for_each(|caveat| say("note", caveat)),
        }
        Ok(opened)
    }

    /// Computes `answer`, and once more from a new store if that met a damaged one.
    pub fn ask_any<T>(
        &self,
        preference: Preference,
        cache: &Cache,
        answer: impl Fn(&Opened) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let opened = self.open(preference, cache, Trust::SameFiles)?;
        let attempt = |opened: &Opened| if_sound(|| answer(opened), || !opened.is_damaged());
        if let Some(first) = attempt(&opened) {
            return first;
        }
        let request = opened.request.clone();
        // Windows cannot replace a store that is still mapped.
        drop(opened);
        attempt(&load_request(request, cache, Trust::Never)?).unwrap_or_else(|| {
            Err(format!("A new store in {} is damaged too. Check that disk.", cache.folder.display()).into())
        })
    }

    pub fn ask<T>(
        &self,
        cache: &Cache,
        answer: impl Fn(&ThreadTrace) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_any(Preference::Threads, cache, |opened| match &opened.trace {
            AnyTrace::Thread(thread) => answer(thread),
            AnyTrace::System(_) => Err(self.wrong_kind("system", "thread", "`stats` or `events`")),
        })
    }

    pub fn ask_system<T>(
        &self,
        cache: &Cache,
        answer: impl Fn(&SystemTrace, Option<&Source>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_any(Preference::System, cache, |opened| match &opened.trace {
            AnyTrace::System(system) => answer(system, opened.loaded.source.as_ref()),
            AnyTrace::Thread(_) => Err(self.wrong_kind("thread", "system", "`isa` or `waves`")),
        })
    }

    fn wrong_kind(&self, found: &str, needed: &str, others: &str) -> Failure {
        format!(
            "{} is a {found} trace, and this command is for {needed} traces. Try {others}.",
            self.path.display()
        )
        .into()
    }

    pub fn request(&self, preference: Preference) -> Result<Request, Failure> {
        let path = match request_of(&self.path) {
            Request::Path(path) if !ProjectFile::is_at(&path) => path,
            Request::Demo if preference == Preference::System => return Ok(Request::TrainingDemo),
            other => return Ok(other),
        };
        let mut located =
            match recognise(&path, if self.dispatch.is_some() { Preference::Threads } else { preference })? {
                Source::Threads(located) => located,
                _ if self.dispatch.is_some() => {
                    return Err(format!(
                        "{} holds no thread traces for --dispatch to choose from.",
                        path.display()
                    )
                    .into());
                }
                databases => return Ok(Request::Source(databases)),
            };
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
        Ok(Request::Source(Source::Threads(located)))
    }

    /// For a command that takes both kinds of trace. Of the demos, that is the thread trace.
    pub fn either(&self) -> Preference {
        if request_of(&self.path) == Request::Demo { Preference::Threads } else { Preference::System }
    }
}

fn caveat_of(thread: &ThreadTrace) -> Option<&'static str> {
    if thread.target_cu_got_no_work() {
        Some("The trace has occupancy but no waves: the target CU got no work.")
    } else if thread.details.pc_sampling {
        Some("The folder holds PC samples, which have no waves and no tokens.")
    } else {
        (thread.details.listed_waves == 0).then_some(
            "The trace has neither waves nor occupancy: the kernel did not run there, or decoding failed.",
        )
    }
}

pub fn load_request(request: Request, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
    let loaded = with_progress(|progress| load(request.clone(), Preference::System, cache, trust, progress));
    Ok(Opened { request, trace: loaded.result.clone()?, loaded })
}
