//! Why an input could not be opened at all.

use std::io;
use std::path::{Path, PathBuf};

use crate::trace::{BuildError, OpenError};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0} does not exist.")]
    Missing(PathBuf),
    #[error("{path} could not be read: {cause}.")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{0} is empty. Copy or record it again.")]
    Empty(PathBuf),
    #[error(
        "{0} is not a trace that wavelens reads. Expected a database (.db, .rpd, index.yaml), the CSV or JSON of a ROCm profiler, a \
         Perfetto or Chrome trace, a project (.rpv), a raw thread trace (.att), a ui_output folder with filenames.json, a workload \
         of rocprof-compute with sysinfo.csv, or a folder or archive of these."
    )]
    NoTrace(PathBuf),
    #[error(
        "{path} cannot be used as the index of a thread trace: {cause}. Copy or record the trace again."
    )]
    BadIndex { path: PathBuf, cause: String },
    #[error("{path} is cut short: it has {found} of {expected} bytes. Copy or record it again.")]
    CutDatabase {
        path: PathBuf,
        found: u64,
        expected: u64,
    },
    #[error("{path} is a damaged SQLite database: {cause}. Copy or record it again.")]
    DamagedDatabase { path: PathBuf, cause: String },
    #[error("{path} is no trace, but {what}.")]
    Foreign { path: PathBuf, what: &'static str },
    #[error(
        "{path} has a schema that wavelens cannot read: the table {table} has no column {column}."
    )]
    UnknownSchema {
        path: PathBuf,
        table: String,
        column: String,
    },
    #[error("{path} cannot be used as the index of a rocpd package: {cause}.")]
    BadPackage { path: PathBuf, cause: String },
    #[error("{path} cannot be read: {cause}.")]
    Refused { path: PathBuf, cause: String },
    /// A folder has no trace, and this file of it comes closest.
    #[error("{path} {reason}.")]
    LeftOut { path: PathBuf, reason: String },
    #[error(
        "{path} could not be unpacked: {cause}. Free some space for temporary files, or set TMPDIR to another folder."
    )]
    NoRoom { path: PathBuf, cause: io::Error },
    /// Another error, with the archive's name in place of the folder that it was unpacked to.
    #[error("{0}")]
    InArchive(String),
    #[error("{first} is a {first_kind} and {second} a {second_kind}, which cannot be compared.")]
    Unlike {
        first: PathBuf,
        first_kind: &'static str,
        second: PathBuf,
        second_kind: &'static str,
    },
    #[error("{path} cannot be opened as a project: {cause}.")]
    BadProject { path: PathBuf, cause: String },
    #[error("The trace's store could not be read back: {0}. Check the disk that holds the cache.")]
    Store(#[from] OpenError),
    #[error(transparent)]
    Build(#[from] BuildError),
}

impl ReadError {
    /// The input file that is at fault, where one is.
    pub(super) fn file(&self) -> Option<&Path> {
        match self {
            Self::Missing(path)
            | Self::Empty(path)
            | Self::NoTrace(path)
            | Self::Unreadable { path, .. }
            | Self::CutDatabase { path, .. }
            | Self::DamagedDatabase { path, .. }
            | Self::Foreign { path, .. }
            | Self::UnknownSchema { path, .. }
            | Self::Refused { path, .. } => Some(path),
            _ => None,
        }
    }

    /// The message from after the name of its file on.
    pub(super) fn reason(&self) -> String {
        let message = self.to_string();
        let name = self
            .file()
            .map(|file| format!("{} ", file.display()))
            .unwrap_or_default();
        message
            .strip_prefix(&name)
            .unwrap_or(&message)
            .trim_end_matches('.')
            .to_owned()
    }

    pub(super) fn of_path(path: impl Into<PathBuf>, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound => Self::Missing(path.into()),
            _ => Self::Unreadable {
                path: path.into(),
                cause,
            },
        }
    }
}

/// Inputs are read through calls that name them, so any other failure is one of writing the store.
impl From<io::Error> for ReadError {
    fn from(cause: io::Error) -> Self {
        Self::Build(cause.into())
    }
}
