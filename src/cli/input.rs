//! Loading the trace that a command names.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Failure;
use super::args::Input;
use super::remarks::{if_sound, say};
use super::runs::note_sum_of_runs;
use crate::app::load;
use crate::read::{Located, Preference, ProjectFile, Source, Trust, recognise};
use crate::state::{Loaded, Request, host_offsets};
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, Progress};

const DISPATCHES_NAMED: usize = 12;
const FILES_NAMED: usize = 5;

pub struct Opened {
    pub request: Request,
    pub loaded: Loaded,
    /// With a project's clock offsets, and the run that was chosen.
    pub trace: AnyTrace,
}

impl Opened {
    /// Says on standard error what the user must know of the trace.
    pub fn say_caveats(&self) {
        let baseline = self
            .loaded
            .baseline
            .iter()
            .flat_map(|baseline| baseline.trace.warnings());
        baseline
            .chain(self.trace.trace().warnings())
            .for_each(|warning| say("warning", &warning.message));
        match &self.trace {
            AnyTrace::Thread(thread) => caveat_of(thread)
                .into_iter()
                .for_each(|caveat| say("note", caveat)),
            AnyTrace::System(system) => system
                .caveats()
                .into_iter()
                .chain(left_out_of(system))
                .for_each(|caveat| say("note", caveat)),
        }
    }

    fn is_damaged(&self) -> bool {
        self.trace.trace().is_damaged()
            || self
                .loaded
                .baseline
                .as_ref()
                .is_some_and(|it| it.trace.is_damaged())
    }
}

/// `demo` is the built-in trace. A folder of that name is `./demo`.
pub fn request_of(path: &Path) -> Request {
    if path.as_os_str() == "demo" {
        Request::Demo
    } else {
        Request::Path(path.to_owned())
    }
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
    pub fn of(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            dispatch: None,
            run: None,
        }
    }

    /// Says on standard error what the user must know of the trace.
    pub fn open(&self, request: Request, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
        let opened = self.load(request, cache, trust)?;
        if let Some(Source::Threads(located)) = &opened.loaded.source
            && located.dispatches.len() > 1
            && self.dispatch.is_none()
        {
            say(
                "note",
                format!(
                    "Reading {}. Choose with --dispatch from {}.",
                    located.dispatch().name,
                    names_in(located)
                ),
            );
        }
        opened.say_caveats();
        Ok(opened)
    }

    fn load(&self, request: Request, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
        let loaded = with_progress(|progress| {
            load(request.clone(), Preference::System, cache, trust, progress)
        });
        let mut trace = loaded.result.clone()?;
        if let AnyTrace::System(system) = &mut trace {
            if let Some(project) = &loaded.project {
                *system = Arc::new(system.aligned_by_hand(&host_offsets(&project.json, system)));
            }
            if let Some(run) = self.run {
                *system = Arc::new(system.only(run.choice_in(system)?));
            }
        } else if self.run.is_some() {
            return Err(
                "--run is for system traces. --dispatch chooses among thread traces."
                    .to_owned()
                    .into(),
            );
        }
        Ok(Opened {
            request,
            loaded,
            trace,
        })
    }

    pub fn ask_any<T>(
        &self,
        preference: Preference,
        cache: &Cache,
        answer: impl Fn(&Opened) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_of(self.request(preference)?, cache, answer)
    }

    /// For an answer that adds up all runs, unless one is chosen.
    pub fn ask_for_sum<T>(
        &self,
        preference: Preference,
        cache: &Cache,
        answer: impl Fn(&Opened) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_any(preference, cache, |opened| {
            note_sum_of_runs(&opened.trace);
            answer(opened)
        })
    }

    /// Computes `answer`, and once more from a new store if that met a damaged one.
    pub fn ask_of<T>(
        &self,
        request: Request,
        cache: &Cache,
        answer: impl Fn(&Opened) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let opened = self.open(request, cache, Trust::SameFiles)?;
        let attempt = |opened: &Opened| if_sound(|| answer(opened), || !opened.is_damaged());
        if let Some(first) = attempt(&opened) {
            return first;
        }
        let request = opened.request.clone();
        // Windows cannot replace a store that is still mapped.
        drop(opened);
        attempt(&self.load(request, cache, Trust::Never)?).unwrap_or_else(|| {
            Err(format!(
                "A new store in {} is damaged too. Check that disk.",
                cache.folder.display()
            )
            .into())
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
        answer: impl Fn(&SystemTrace, &Opened) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_any(Preference::System, cache, |opened| match &opened.trace {
            AnyTrace::System(system) => answer(system, opened),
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
        let preference = if self.dispatch.is_some() {
            Preference::Threads
        } else {
            preference
        };
        let mut source = with_progress(|progress| recognise(&path, preference, progress))?;
        if let Some(wanted) = &self.dispatch {
            let Source::Threads(located) = &mut source else {
                return Err(format!(
                    "{} holds no thread traces for --dispatch to choose from.",
                    path.display()
                )
                .into());
            };
            located.chosen = self.find_dispatch(located, wanted)?;
        }
        Ok(Request::Source(source))
    }

    fn find_dispatch(&self, located: &Located, wanted: &str) -> Result<usize, String> {
        let is_wanted = |&index: &usize| {
            let dispatch = &located.dispatches[index];
            Path::new(&dispatch.name) == Path::new(wanted)
                || dispatch
                    .number()
                    .is_some_and(|number| wanted.parse() == Ok(number))
        };
        match Vec::from_iter((0..located.dispatches.len()).filter(is_wanted))[..] {
            [only] => Ok(only),
            [] => Err(format!(
                "{} has no dispatch {wanted}. It has {}.",
                self.path.display(),
                names_in(located)
            )),
            _ => Err(format!(
                "Several dispatches have the number {wanted}. Name one of {}.",
                names_in(located)
            )),
        }
    }

    /// For a command that always takes the whole trace.
    pub fn refuse_run(&self, command: &str) -> Result<(), String> {
        match self.run {
            Some(_) => Err(format!(
                "`{command}` takes all runs, and has no use for --run."
            )),
            None => Ok(()),
        }
    }

    /// For a command that takes both kinds of trace. Of the demos, that is the thread trace.
    pub fn either(&self) -> Preference {
        if request_of(&self.path) == Request::Demo {
            Preference::Threads
        } else {
            Preference::System
        }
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

fn names_in(located: &Located) -> String {
    let names = located
        .dispatches
        .iter()
        .take(DISPATCHES_NAMED)
        .map(|dispatch| dispatch.name.as_str());
    let more = (located.dispatches.len() > DISPATCHES_NAMED).then_some("…");
    Vec::from_iter(names.chain(more)).join(", ")
}

/// Names the files that no warning does.
fn left_out_of(system: &SystemTrace) -> Option<String> {
    let files = Vec::from_iter(
        system
            .details
            .header
            .left_out
            .iter()
            .filter(|file| !file.is_warned_of),
    );
    let mut named = Vec::from_iter(
        files
            .iter()
            .take(FILES_NAMED)
            .map(|file| format!("{} {}", file.path, file.reason)),
    );
    if files.len() > FILES_NAMED {
        named.push(format!(
            "and {} more, which `info` lists",
            files.len() - FILES_NAMED
        ));
    }
    (!named.is_empty()).then(|| format!("Left out: {}.", named.join("; ")))
}
