//! What a trace is read from, and opening it.

pub use crate::trace::thread::FirstRows;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::dispatch::{Dispatch, Dispatches};
use super::error::ReadError;
use super::profile::ProfileSource;
use super::recognise::Preference;
use super::remote::RemoteStore;
use super::system::matching::companions_of;
use super::system::{Capture, open_system_in_parts};
use super::thread;
use super::trust::Trust;
use super::unpacked::Unpacked;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::{AnyTrace, Progress};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Threads(Dispatches),
    System(Capture),
    Profile(ProfileSource),
    Remote(RemoteStore),
    /// Two or more of one kind, of which the first is the baseline.
    Compared(Vec<Source>),
}

/// How a source is opened.
#[derive(Clone, Copy)]
pub struct Opening<'a> {
    pub cache: &'a Cache,
    pub trust: Trust,
    pub progress: &'a Progress,
    pub preview: Option<Preview<'a>>,
}

/// Gets a large thread trace ahead of its summaries, and first parts of a large system trace. It
/// gets nothing of a comparison.
#[derive(Clone, Copy)]
pub struct Preview<'a> {
    pub first_rows: FirstRows,
    pub show: &'a dyn Fn(&Source, AnyTrace),
}

#[derive(Clone)]
pub struct Traces {
    pub trace: AnyTrace,
    /// What `trace` is compared with, unless it holds both sides itself.
    pub baseline: Option<AnyTrace>,
}

impl Source {
    /// A system trace that turns out to be empty gives way to the thread traces beside it.
    pub fn open(&mut self, opening: Opening<'_>) -> Result<Traces, ReadError> {
        if let Self::Remote(remote) = self {
            let trace = remote.open(opening.cache, opening.trust, opening.progress)?;
            return Ok(Traces {
                trace,
                baseline: None,
            });
        }
        if let Some(profiles) = self.open_profiles(opening)? {
            return Ok(profiles);
        }
        let captures = Vec::from_iter(self.sides().iter().filter_map(|side| match side {
            Self::System(capture) => Some(capture),
            _ => None,
        }));
        if captures.is_empty() {
            return self.open_threads(opening);
        }
        let show = opening.preview.map(|preview| {
            let source = &*self;
            move |part| (preview.show)(source, AnyTrace::System(Arc::new(part)))
        });
        let show = show.as_ref().map(|show| show as &dyn Fn(SystemTrace));
        let system = open_system_in_parts(
            &captures,
            opening.cache,
            opening.trust,
            opening.progress,
            show,
        )?;
        // `rocprofv3 --att` also writes the files of a system trace, with nothing but the agents in
        // them.
        let is_empty =
            system.details.tracks.is_empty() && system.details.header.statistics.is_empty();
        if is_empty && let Some(threads) = thread_traces_of(&captures) {
            *self = threads;
            return self.open_threads(opening);
        }
        Ok(Traces {
            trace: AnyTrace::System(Arc::new(system)),
            baseline: None,
        })
    }

    /// `None` for another kind. Profiles are compared two at a time.
    fn open_profiles(&self, opening: Opening<'_>) -> Result<Option<Traces>, ReadError> {
        let mut profiles = Vec::new();
        for side in self.sides().iter().take(2) {
            if let Self::Profile(source) = side {
                profiles.push(AnyTrace::Profile(Arc::new(source.open(opening)?)));
            }
        }
        Ok(profiles.pop().map(|trace| Traces {
            trace,
            baseline: profiles.pop(),
        }))
    }

    /// Thread traces are compared two at a time.
    fn open_threads(&self, opening: Opening<'_>) -> Result<Traces, ReadError> {
        let Opening {
            cache,
            trust,
            progress,
            preview,
        } = opening;
        let any = |thread| AnyTrace::Thread(Arc::new(thread));
        if let [baseline, changed, ..] = self.sides() {
            // Nothing checks a baseline behind the picture.
            let trust = if trust == Trust::SameIndex {
                Trust::SameFiles
            } else {
                trust
            };
            let open =
                |side: &Self| thread::open(side.working_path(), cache, trust, progress).map(any);
            return Ok(Traces {
                baseline: Some(open(baseline)?),
                trace: open(changed)?,
            });
        }
        let preview = preview.map(|preview| {
            let show = move |thread| (preview.show)(self, any(thread));
            (preview.first_rows, show)
        });
        let thread =
            thread::open_with_preview(self.working_path(), cache, trust, progress, preview)?;
        Ok(Traces {
            trace: any(thread),
            baseline: None,
        })
    }

    /// Whether a file has changed that [`Trust::SameIndex`] did not look at.
    pub fn has_changed_since(&self, trace: &AnyTrace) -> bool {
        match (self, trace) {
            (Self::Threads(located), AnyTrace::Thread(thread)) => {
                !thread::is_current(thread, &located.dispatch().path)
            }
            _ => false,
        }
    }

    /// The dispatches to choose from.
    pub fn located(&self) -> Option<&Dispatches> {
        match self {
            Self::Threads(located) => Some(located),
            Self::Remote(remote) => remote.dispatches.as_ref(),
            _ => None,
        }
    }

    /// The same, with another of its dispatches chosen.
    pub fn with_dispatch(&self, chosen: usize) -> Option<Self> {
        let located = self
            .located()
            .filter(|located| chosen < located.dispatches.len())?;
        let located = Dispatches {
            chosen,
            ..located.clone()
        };
        Some(match self {
            Self::Remote(remote) => Self::Remote(RemoteStore {
                dispatches: Some(located),
                ..remote.clone()
            }),
            _ => Self::Threads(located),
        })
    }

    /// Whether opening it builds a store, which can be sent to another machine.
    pub fn has_store(&self) -> bool {
        matches!(self, Self::Threads(_) | Self::System(_))
    }

    /// What a project names it by. It may lead into an archive.
    pub fn path(&self) -> PathBuf {
        if let Self::Remote(remote) = self {
            return remote.address.shown();
        }
        let path = self.working_path();
        self.sides()[0]
            .unpacked()
            .map_or_else(|| path.to_owned(), |unpacked| unpacked.outer_path(path))
    }

    /// Where its files are read.
    pub fn working_path(&self) -> &Path {
        match self {
            Self::Threads(located) => &located.dispatch().path,
            Self::System(capture) => &capture.path,
            Self::Profile(profile) => &profile.path,
            Self::Remote(remote) => Path::new(&remote.address.path),
            Self::Compared(sides) => sides[0].working_path(),
        }
    }

    /// Itself, unless it is a comparison.
    pub fn sides(&self) -> &[Self] {
        if let Self::Compared(sides) = self {
            sides
        } else {
            std::slice::from_ref(self)
        }
    }

    fn unpacked(&self) -> Option<&Unpacked> {
        match self {
            Self::Threads(located) => located.unpacked.as_deref(),
            Self::System(capture) => capture.unpacked.as_deref(),
            Self::Profile(profile) => profile.unpacked.as_deref(),
            Self::Remote(_) | Self::Compared(_) => None,
        }
    }

    /// Whether a path on this machine leads to it again. None does if it came through a pipe, or
    /// from another host.
    pub fn is_local(&self) -> bool {
        let mut unpacked = self.sides().iter().filter_map(Self::unpacked);
        !matches!(self, Self::Remote(_)) && !unpacked.any(|unpacked| unpacked.is_pipe)
    }

    /// An error about one of its files, with the name that the user knows.
    pub fn outer_error(&self, error: ReadError) -> ReadError {
        self.sides()
            .iter()
            .filter_map(Self::unpacked)
            .fold(error, |error, unpacked| unpacked.outer_error(error))
    }

    /// The thread trace that a system trace knows by this path.
    pub fn linked_trace_at(&self, path: &Path) -> Option<Self> {
        if let Self::Remote(remote) = self {
            return Some(Self::Remote(RemoteStore {
                preference: Preference::Threads,
                ..remote.beside(path)?
            }));
        }
        self.sides().iter().find_map(|side| {
            let Self::System(capture) = side else {
                return None;
            };
            let dispatch = capture
                .dispatches
                .iter()
                .find(|dispatch| capture.outer_path(&dispatch.path) == path)?;
            let dispatch = Dispatch {
                path: dispatch.path.clone(),
                name: super::paths::file_name(Path::new(&dispatch.name)),
            };
            Some(Self::Threads(Dispatches {
                dispatches: vec![dispatch],
                chosen: 0,
                unpacked: capture.unpacked.clone(),
            }))
        })
    }

    /// Fails unless all are of one kind. A system trace that also holds the kind of the others is
    /// compared by that.
    pub fn compared(sides: Vec<Self>) -> Result<Self, ReadError> {
        let Some(model) = sides
            .iter()
            .find(|side| !matches!(side, Self::System(_)))
            .cloned()
        else {
            return Ok(Self::Compared(sides));
        };
        let like_the_model = |side: Self| match (&model, &side) {
            (Self::Threads(_), Self::Threads(_)) | (Self::Profile(_), Self::Profile(_)) => Ok(side),
            (Self::Threads(_), Self::System(capture))
                if let Some(threads) = capture.thread_traces() =>
            {
                Ok(Self::Threads(threads))
            }
            (Self::Profile(_), Self::System(capture)) => {
                Ok(Self::Profile(ProfileSource::of_counters(capture.clone())))
            }
            _ => Err(ReadError::Unlike {
                first: side.path(),
                first_kind: side.kind_name(),
                second: model.path(),
                second_kind: model.kind_name(),
            }),
        };
        sides
            .into_iter()
            .map(like_the_model)
            .collect::<Result<_, _>>()
            .map(Self::Compared)
    }

    fn kind_name(&self) -> &'static str {
        match self {
            Self::Threads(_) => "thread trace",
            Self::System(_) => "system trace",
            Self::Profile(_) => "counter profile",
            Self::Remote(_) => "trace on another host",
            Self::Compared(_) => "comparison",
        }
    }

    /// Refuses a file whose writing would change the trace.
    pub fn refuse_to_overwrite(&self, file: &Path) -> Result<(), String> {
        if self.holds(file) {
            return Err(format!(
                "{} lies in the trace, which wavelens never writes to. Choose another place.",
                file.display()
            ));
        }
        Ok(())
    }

    fn holds(&self, file: &Path) -> bool {
        // The name itself may lie in the trace, and so may the file behind a link.
        let folder = std::path::absolute(file)
            .ok()
            .and_then(|file| file.parent()?.canonicalize().ok());
        let named = folder
            .zip(file.file_name())
            .map(|(folder, name)| folder.join(name));
        let paths = Vec::from_iter(named.into_iter().chain(file.canonicalize().ok()));
        paths
            .iter()
            .any(|path| self.sides().iter().any(|side| side.has_file(path)))
    }

    fn has_file(&self, path: &Path) -> bool {
        let is_file = |own: &Path| own == path || own.canonicalize().is_ok_and(|own| own == path);
        let is_among =
            |dispatches: &[Dispatch]| dispatches.iter().any(|dispatch| dispatch.has_file(path));
        if let Some(unpacked) = self.unpacked() {
            return is_file(unpacked.origin());
        }
        match self {
            Self::Threads(located) => is_among(&located.dispatches),
            Self::System(capture) => {
                let mut files = capture.files.iter().chain([&capture.path]);
                files.any(|own| {
                    is_file(own) || companions_of(own).any(|companion| companion == path)
                }) || is_among(&capture.dispatches)
            }
            Self::Profile(profile) => profile.has_file(path),
            Self::Remote(_) | Self::Compared(_) => false,
        }
    }
}

/// `None` unless all have one.
fn thread_traces_of(captures: &[&Capture]) -> Option<Source> {
    let sides = captures
        .iter()
        .map(|capture| capture.thread_traces().map(Source::Threads));
    let mut sides = sides.collect::<Option<Vec<_>>>()?;
    if sides.len() == 1 {
        sides.pop()
    } else {
        Some(Source::Compared(sides))
    }
}
