//! Loading the trace that a command names.

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Failure;
use super::args::Input;
use super::kinds::commands_for;
use super::remarks::{if_sound, say};
use super::trace_commands::TraceCommands;
use crate::app::load;
use crate::read::{Dispatches, Preference, Source, Traces, Trust};
use crate::state::{Loaded, Request};
use crate::text::format;
use crate::trace::cache::Cache;
use crate::trace::{AnyTrace, Progress};
use crate::write::Output;

const DISPATCHES_NAMED: usize = 12;

pub struct Opened {
    pub request: Request,
    pub loaded: Loaded,
    /// With a project's clock offsets, and the run that was chosen.
    pub trace: AnyTrace,
    pub baseline: Option<AnyTrace>,
}

impl Opened {
    pub fn commands(&self) -> Arc<dyn TraceCommands> {
        commands_for(&self.trace)
    }

    fn traces(&self) -> impl Iterator<Item = &AnyTrace> {
        self.baseline.iter().chain([&self.trace])
    }

    /// Says on standard error what the user must know of the trace.
    fn say_caveats(&self) {
        for warning in self.traces().flat_map(AnyTrace::warnings) {
            say("warning", &warning.message);
        }
        for caveat in self.commands().caveats() {
            say("note", caveat);
        }
    }

    fn is_damaged(&self) -> bool {
        self.traces().any(AnyTrace::is_damaged)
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
            let style = ProgressStyle::with_template("{prefix:20} {bar:40} {msg}")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(1000).with_style(style);
            while ended.recv_timeout(Duration::from_millis(200)) == Err(RecvTimeoutError::Timeout) {
                bar.set_prefix(progress.stage().label());
                bar.set_message(format::progress(progress));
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
            ..Self::default()
        }
    }

    /// Says on standard error what the user must know of the trace.
    pub fn open(&self, request: Request, cache: &Cache, trust: Trust) -> Result<Opened, Failure> {
        let opened = self.load(request, cache, trust)?;
        if let Some(located) = opened.loaded.source.as_ref().and_then(Source::located)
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
            load(
                request.clone(),
                Preference::default(),
                cache,
                trust,
                progress,
            )
        });
        let Traces { trace, baseline } = loaded.result.clone()?;
        let trace = commands_for(&trace).narrowed(loaded.project.as_ref(), self)?;
        Ok(Opened {
            request,
            loaded,
            trace,
            baseline,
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
            opened.commands().note_sum_of_runs();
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

    /// Follows `--dispatch`, if that was given.
    pub fn choose_dispatch(&self, source: Source) -> Result<Source, String> {
        let Some(wanted) = &self.dispatch else {
            return Ok(source);
        };
        let chosen = source
            .located()
            .map(|located| self.find_dispatch(located, wanted))
            .transpose()?;
        chosen
            .and_then(|chosen| source.with_dispatch(chosen))
            .ok_or_else(|| {
                format!(
                    "{} holds no thread traces for --dispatch to choose from.",
                    self.path.display()
                )
            })
    }

    fn find_dispatch(&self, located: &Dispatches, wanted: &str) -> Result<usize, String> {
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
}

fn names_in(located: &Dispatches) -> String {
    let names = located
        .dispatches
        .iter()
        .take(DISPATCHES_NAMED)
        .map(|dispatch| dispatch.name.as_str());
    let more = (located.dispatches.len() > DISPATCHES_NAMED).then_some("…");
    Vec::from_iter(names.chain(more)).join(", ")
}

impl Input {
    /// The input may be a project, which is none of its trace's files.
    pub fn refuse_to_overwrite(
        &self,
        source: Option<&Source>,
        output: &Output,
    ) -> Result<(), String> {
        if output.is_standard_output() {
            return Ok(());
        }
        let out = &output.path;
        let input = if self.path.as_os_str() == "-" {
            std::path::Path::new("/dev/stdin")
        } else {
            &self.path
        };
        source
            .map(|source| source.refuse_to_overwrite(out))
            .transpose()?;
        let is_input = out.is_file()
            && input
                .canonicalize()
                .is_ok_and(|input| out.canonicalize().is_ok_and(|out| out == input));
        if is_input {
            Err(format!(
                "{} is the input. Choose another name.",
                out.display()
            ))
        } else {
            Ok(())
        }
    }
}
