//! Telling what a path holds, from its content.

use std::path::{Path, PathBuf};

use super::error::ReadError;
use super::kind::Kind;
use super::locate::{Dispatch, Located, SEARCH_DEPTH, entries, has_extension, is_trace, locate};
use super::runs::traces_among;
use super::sqlite::{PACKAGE_INDEX, databases_of_index};

/// What a trace is read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Threads(Located),
    System(Capture),
    /// Two or more of one kind, of which the first is the baseline.
    Compared(Vec<Source>),
}

/// The files of a system trace. All paths are canonical.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    /// What was opened.
    pub path: PathBuf,
    pub files: Vec<PathBuf>,
    /// The thread traces below `path`.
    pub dispatches: Vec<Dispatch>,
}

/// Which to take where a folder holds both kinds of trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Preference {
    Threads,
    System,
}

impl Source {
    /// What a project names it by.
    pub fn path(&self) -> &Path {
        match self {
            Self::Threads(located) => &located.dispatch().folder,
            Self::System(capture) => &capture.path,
            Self::Compared(sides) => sides[0].path(),
        }
    }

    /// Itself, unless it is a comparison.
    pub fn sides(&self) -> &[Self] {
        if let Self::Compared(sides) = self { sides } else { std::slice::from_ref(self) }
    }

    /// Fails unless all are of one kind.
    pub fn compared(sides: Vec<Self>) -> Result<Self, ReadError> {
        let kind = |is_system: bool| sides.iter().find(|side| matches!(side, Self::System(_)) == is_system);
        match kind(true).zip(kind(false)) {
            Some((system, thread)) => {
                Err(ReadError::Unlike { system: system.path().into(), thread: thread.path().into() })
            }
            None => Ok(Self::Compared(sides)),
        }
    }

    /// Refuses a file whose writing would change the trace.
    pub fn spares(&self, file: &Path) -> Result<(), String> {
        let refusal = || {
            format!(
                "{} lies in the trace, which wavelens never writes to. Choose another place.",
                file.display()
            )
        };
        if self.holds(file) { Err(refusal()) } else { Ok(()) }
    }

    fn holds(&self, file: &Path) -> bool {
        let parent = std::path::absolute(file).ok().and_then(|file| file.parent()?.canonicalize().ok());
        let Some(file) =
            file.canonicalize().ok().or(parent.zip(file.file_name()).map(|(it, name)| it.join(name)))
        else {
            return false;
        };
        match self {
            Self::Threads(located) => {
                located.dispatches.iter().any(|dispatch| file.starts_with(&dispatch.folder))
            }
            Self::System(Capture { path, files, dispatches }) => {
                files.iter().chain([path]).any(|it| *it == file || super::Database::log_of(it) == file)
                    || dispatches.iter().any(|dispatch| file.starts_with(&dispatch.folder))
            }
            Self::Compared(sides) => sides.iter().any(|side| side.holds(&file)),
        }
    }
}

pub fn recognise(path: &Path, preference: Preference) -> Result<Source, ReadError> {
    let canonical = path.canonicalize().map_err(|cause| ReadError::of_path(path, cause))?;
    let databases = |dispatches| {
        let files = match canonical.join(PACKAGE_INDEX) {
            index if index.is_file() => databases_of_index(&index)?,
            _ if canonical.is_dir() => traces_among(files_below(&canonical, SEARCH_DEPTH)),
            _ if has_extension(&canonical, "yaml") || has_extension(&canonical, "yml") => {
                databases_of_index(&canonical)?
            }
            _ if canonical.metadata().is_ok_and(|it| it.len() == 0) => {
                return Err(ReadError::Empty(path.into()));
            }
            _ => Vec::from_iter(
                Kind::of(&canonical, !canonical.parent().is_some_and(is_trace))?.map(|_| canonical.clone()),
            ),
        };
        Ok((!files.is_empty())
            .then(|| Source::System(Capture { path: canonical.clone(), files, dispatches })))
    };
    match locate(path) {
        Ok(located) if (preference == Preference::Threads && canonical.is_dir()) || is_trace(&canonical) => {
            Ok(Source::Threads(located))
        }
        threads => {
            let beside = threads.as_ref().ok().filter(|_| canonical.is_dir()).map(|it| it.dispatches.clone());
            databases(beside.unwrap_or_default())?.map_or(threads.map(Source::Threads), Ok)
        }
    }
}

fn files_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    // A thread trace's folder can hold a million files, and none is a system trace.
    let below = |entry: PathBuf| match entry.is_dir() {
        true if depth > 0 && !is_trace(&entry) => files_below(&entry, depth - 1),
        _ => vec![entry],
    };
    entries(folder).flat_map(below).collect()
}
