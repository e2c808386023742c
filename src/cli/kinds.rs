//! The kinds of trace, as the command line tells them apart.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use clap::Subcommand;

use super::args::{Bench, Diff, Input, RunName, Showing, StepNaming};
use super::input::{Opened, request_of, with_progress};
use super::output::Format;
use super::trace_commands::TraceCommands;
use super::{Failure, profile, system, thread};
use crate::analysis::RangeSpec;
use crate::analysis::diff::Comparison;
use crate::analysis::system::diff::{Side, compare_systems};
use crate::analysis::thread::diff::compare_threads;
use crate::panels::CATALOG;
use crate::read::{Preference, ProjectFile, Source, recognise, recognise_files};
use crate::state::profile::ProfileDocument;
use crate::state::system::{SystemCommand, SystemDocument};
use crate::state::thread::ThreadDocument;
use crate::state::{Command, Request, State};
use crate::synth::system::irregular;
use crate::synth::system::training::Training;
use crate::synth::thread::{Gemm, write_irregular_store, write_store};
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::{Subset, ThreadTrace};
use crate::trace::{AnyTrace, BuildError, Progress, Span};
use crate::write::system::write_rocpd;
use crate::write::thread::{write_raw_capture, write_ui_output};

/// A command that only one kind of trace takes.
#[derive(Subcommand)]
pub enum KindCommand {
    #[command(flatten)]
    Thread(thread::Command),
    #[command(flatten)]
    System(system::Command),
    #[command(flatten)]
    Profile(profile::Command),
}

impl KindCommand {
    /// Returns what to print.
    pub fn run(self, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
        match self {
            Self::Thread(command) => thread::run(command, format, cache),
            Self::System(command) => system::run(command, format, cache),
            Self::Profile(command) => profile::run(command, format, cache),
        }
    }
}

pub fn commands_for(trace: &AnyTrace) -> Arc<dyn TraceCommands> {
    match trace.clone() {
        AnyTrace::Thread(thread) => thread,
        AnyTrace::System(system) => system,
        AnyTrace::Profile(profile) => Arc::new(profile::ChosenWorkload::of(profile)),
    }
}

impl Input {
    /// For a command that takes any kind of trace. Of the demos, that is the thread trace.
    pub fn either(&self) -> Preference {
        if request_of(&self.path) == Request::Demo {
            Preference::Threads
        } else {
            Preference::System
        }
    }

    /// `preference` decides where the path holds several kinds of trace.
    pub fn request(&self, preference: Preference) -> Result<Request, Failure> {
        let preference = if self.counters.is_given() {
            Preference::Profile
        } else {
            preference
        };
        let path = match (request_of(&self.path), preference) {
            (Request::Path(path), _) if !ProjectFile::is_at(&path) => path,
            (Request::Demo, Preference::System) => return Ok(Request::TrainingDemo),
            (Request::Demo, Preference::Profile) => return Ok(Request::ProfileDemo),
            (other, _) => return Ok(other),
        };
        let wants_threads = self.dispatch.is_some() && preference != Preference::Profile;
        let preference = if wants_threads {
            Preference::Threads
        } else {
            preference
        };
        let recognise = if self.needs_files {
            recognise_files
        } else {
            recognise
        };
        let source = match with_progress(|progress| recognise(&path, preference, progress))? {
            // Its dispatches are chosen once it is read.
            profile @ Source::Profile(_) => profile,
            other => self.choose_dispatch(other)?,
        };
        Ok(Request::Source(source))
    }

    /// `needed` names the kind that the command is for.
    pub fn wrong_kind(&self, found: &AnyTrace, needed: &str) -> Failure {
        let others = match found {
            AnyTrace::Thread(_) => "`isa` or `waves`",
            AnyTrace::System(_) => "`stats` or `events`",
            AnyTrace::Profile(_) => "`metrics` or `roofline`",
        };
        format!(
            "{} is a {}, and this command is for {needed}. Try {others}.",
            self.path.display(),
            found.kind_name()
        )
        .into()
    }
}

impl StepNaming {
    /// A figure of the whole trace must not pass for one of the steps that were named.
    pub fn check_kind(&self, trace: &AnyTrace) -> Result<(), String> {
        if self.name().is_empty() || matches!(trace, AnyTrace::System(_)) {
            return Ok(());
        }
        let kind = trace.kind_name();
        Err(format!(
            "--step is for system traces, and this is a {kind}."
        ))
    }
}

impl Diff {
    pub fn is_by_operator(&self) -> bool {
        matches!(self.by.as_deref(), Some("operator" | "shape"))
    }

    pub fn preference(&self) -> Preference {
        if self.by.as_deref() == Some("metric")
            || !self.workload.is_empty()
            || self.kernel.is_some()
        {
            Preference::Profile
        } else if !self.is_by_operator()
            && (self.by.is_some() || request_of(&self.a) == Request::Demo)
        {
            Preference::Threads
        } else {
            Preference::System
        }
    }

    /// The two sides of a project that compares runs.
    pub fn compare_sides(&self, opened: &Opened) -> Result<Comparison, Failure> {
        match (&opened.baseline, &opened.trace) {
            (Some(baseline), latest) => self.compare([baseline, latest], 0),
            (None, AnyTrace::Profile(only)) => Ok(profile::compare(only, None, &self.pair)?),
            (None, both @ AnyTrace::System(system)) if !system.details.header.sides.is_empty() => {
                self.compare([both; 2], 1)
            }
            _ => Err(format!(
                "{} is one run. Name a second, as in `wavelens diff A B`.",
                self.a.display()
            )
            .into()),
        }
    }

    /// `side_of_b` is 1 where both are one trace.
    pub fn compare(&self, traces: [&AnyTrace; 2], side_of_b: usize) -> Result<Comparison, Failure> {
        let span_of_a = span_or_all(traces[0], self.range)?;
        let span_of_b = span_or_all(traces[1], self.range)?;
        let progress = &Progress::default();
        let sampled = traces.map(|trace| commands_for(trace).has_pc_samples());
        let refusal = match traces {
            [AnyTrace::System(a), AnyTrace::System(b)]
                if self.by.is_none() || self.is_by_operator() || sampled == [true; 2] =>
            {
                let a = Side {
                    system: a,
                    side: 0,
                    span: span_of_a,
                };
                let b = Side {
                    system: b,
                    side: side_of_b,
                    span: span_of_b,
                };
                return Ok(compare_systems(
                    [a, b],
                    &self.pair,
                    self.naming.name(),
                    progress,
                )?);
            }
            [AnyTrace::Thread(_), AnyTrace::Thread(_)] if sampled[0] != sampled[1] => {
                "One holds PC samples and the other tokens, which cannot be compared."
            }
            [AnyTrace::Thread(a), AnyTrace::Thread(b)] if self.pair.is_empty() => {
                let within = |span| Subset {
                    span,
                    ..Subset::ALL
                };
                return Ok(compare_threads(
                    [(a, within(span_of_a)), (b, within(span_of_b))],
                    progress,
                ));
            }
            [AnyTrace::Profile(a), AnyTrace::Profile(b)] => {
                return Ok(profile::compare(a, Some(b), &self.pair)?);
            }
            [AnyTrace::System(_), AnyTrace::System(_)] => {
                "That --by is for thread traces, and for runs that both have PC samples."
            }
            [AnyTrace::Thread(_), AnyTrace::Thread(_)] => {
                "--pair is for system traces and counter profiles."
            }
            [a, b] => &format!(
                "One is a {} and the other a {}, which cannot be compared.",
                a.kind_name(),
                b.kind_name()
            ),
        };
        Err(refusal.to_owned().into())
    }
}

/// What `--range` names, or all of time without that flag.
pub fn span_or_all(trace: &AnyTrace, range: Option<RangeSpec>) -> Result<Span, String> {
    range.map_or(Ok(Span::ALL), |range| commands_for(trace).span_of(range))
}

pub fn generate(
    out: &Path,
    tokens: Option<u64>,
    events: Option<u64>,
    raw: bool,
    seed: u64,
) -> Result<(), Failure> {
    let written = with_progress(|progress| match tokens {
        Some(tokens) if raw => write_raw_capture(&Gemm::new(tokens, seed), out, progress),
        Some(tokens) => write_ui_output(&Gemm::new(tokens, seed), out, progress),
        None => write_rocpd(&Training::new(events.unwrap_or(1), seed), out, progress),
    });
    written.map_err(|cause| Failure::of_writing(out, &cause))
}

impl Showing {
    /// A panel that only one kind of trace has says which kind is wanted.
    pub fn preference(&self, input: &Input) -> Preference {
        match &self.view {
            Some(name) if CATALOG.is_only_for::<ThreadDocument>(name) => Preference::Threads,
            Some(name) if CATALOG.is_only_for::<SystemDocument>(name) => Preference::System,
            Some(name) if CATALOG.is_only_for::<ProfileDocument>(name) => Preference::Profile,
            _ => input.either(),
        }
    }
}

/// The command that makes a window show what `--run` names, if the trace has runs.
pub fn run_command(state: &State, run: RunName) -> Result<Option<Command>, String> {
    let Some(document) = state.document_as::<SystemDocument>() else {
        return Ok(None);
    };
    Ok(Some(
        SystemCommand::ChooseRun(run.choice_in(&document.system)?).into(),
    ))
}

/// The store of a synthetic trace, which the benchmark maps anew for each pass.
pub enum SyntheticStore {
    Tokens(File),
    Events(File),
}

impl SyntheticStore {
    pub fn write(options: &Bench, cache: &Cache, progress: &Progress) -> Result<Self, BuildError> {
        match options.events {
            Some(events) if options.irregular => {
                irregular::write_store(events, cache, progress).map(Self::Events)
            }
            Some(events) => Training::new(events, 1)
                .write_store(cache, progress)
                .map(Self::Events),
            None => {
                let gemm = Gemm::unrolled(
                    options.tokens.unwrap_or(1),
                    1,
                    options.isa_lines.unwrap_or(0),
                );
                let write = if options.irregular {
                    write_irregular_store
                } else {
                    write_store
                };
                write(&gemm, cache, progress).map(Self::Tokens)
            }
        }
    }

    pub fn request(&self) -> Request {
        match self {
            Self::Tokens(_) => Request::Demo,
            Self::Events(_) => Request::TrainingDemo,
        }
    }

    pub fn open(&self) -> Result<AnyTrace, String> {
        let opened = match self {
            Self::Tokens(file) => {
                ThreadTrace::open(file).map(|thread| AnyTrace::Thread(thread.into()))
            }
            Self::Events(file) => {
                SystemTrace::open(file).map(|system| AnyTrace::System(system.into()))
            }
        };
        opened.map_err(|cause| cause.to_string())
    }
}
