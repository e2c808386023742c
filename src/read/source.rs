//! What a trace is read from.

use std::path::{Path, PathBuf};

use super::error::ReadError;
use super::system::Capture;
use super::system::registry::companions_of;
use super::thread::{Dispatch, Located};
use super::unpacked::Unpacked;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Threads(Located),
    System(Capture),
    /// Two or more of one kind, of which the first is the baseline.
    Compared(Vec<Source>),
}

impl Source {
    /// What a project names it by. It may lead into an archive.
    pub fn path(&self) -> PathBuf {
        let path = self.working_path();
        self.sides()[0]
            .unpacked()
            .map_or_else(|| path.to_owned(), |unpacked| unpacked.outer_path(path))
    }

    /// Where its files are read.
    pub fn working_path(&self) -> &Path {
        match self {
            Self::Threads(located) => &located.dispatch().folder,
            Self::System(capture) => &capture.path,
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
            Self::Compared(_) => None,
        }
    }

    /// Whether it came through a pipe, so that no path leads to it again.
    pub fn is_piped(&self) -> bool {
        self.sides()
            .iter()
            .filter_map(Self::unpacked)
            .any(|unpacked| unpacked.is_pipe)
    }

    /// An error about one of its files, with the name that the user knows.
    pub fn outer_error(&self, error: ReadError) -> ReadError {
        self.sides()
            .iter()
            .filter_map(Self::unpacked)
            .fold(error, |error, unpacked| unpacked.outer_error(error))
    }

    /// The thread trace that a system trace knows by this path.
    pub fn thread_trace_at(&self, path: &Path) -> Option<Self> {
        self.sides().iter().find_map(|side| {
            let Self::System(capture) = side else {
                return None;
            };
            let dispatch = capture
                .dispatches
                .iter()
                .find(|dispatch| capture.outer_path(&dispatch.folder) == path)?;
            let dispatch = Dispatch {
                folder: dispatch.folder.clone(),
                name: super::paths::file_name(&dispatch.folder),
            };
            Some(Self::Threads(Located {
                dispatches: vec![dispatch],
                chosen: 0,
                unpacked: capture.unpacked.clone(),
            }))
        })
    }

    /// Fails unless all are of one kind. A folder that has both kinds is compared by the kind of
    /// the others.
    pub fn compared(sides: Vec<Self>) -> Result<Self, ReadError> {
        let Some(thread) = sides
            .iter()
            .find(|side| matches!(side, Self::Threads(_)))
            .map(Self::path)
        else {
            return Ok(Self::Compared(sides));
        };
        let as_thread_trace = |side: Self| match &side {
            Self::System(capture) => {
                capture
                    .thread_traces()
                    .map(Self::Threads)
                    .ok_or_else(|| ReadError::Unlike {
                        system: side.path(),
                        thread: thread.clone(),
                    })
            }
            _ => Ok(side),
        };
        sides
            .into_iter()
            .map(as_thread_trace)
            .collect::<Result<_, _>>()
            .map(Self::Compared)
    }

    /// Refuses a file whose writing would change the trace.
    pub fn spares(&self, file: &Path) -> Result<(), String> {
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
        let is_among = |dispatches: &[Dispatch]| {
            dispatches
                .iter()
                .any(|dispatch| path.starts_with(&dispatch.folder))
        };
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
            Self::Compared(_) => false,
        }
    }
}
