//! Why an input could not be opened at all.

use std::io;
use std::path::PathBuf;

use crate::trace::{BuildError, OpenError};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("{0} does not exist.")]
    Missing(PathBuf),
    #[error("{path} could not be read: {cause}.")]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error(
        "{0} is not a thread trace. Expected a folder with filenames.json, such as the \
         ui_output_agent_<n>_dispatch_<n> that `rocprofv3 --att` writes, or a folder above it."
    )]
    NoTrace(PathBuf),
    #[error(
        "{0} holds a raw thread trace (.att), which is not decoded yet. Expected the ui_output_* folder with \
         filenames.json that `rocprofv3 --att` writes when it finds the rocprof-trace-decoder library."
    )]
    Undecoded(PathBuf),
    #[error("{path} cannot be used as the index of a thread trace: {cause}. Copy or record the trace again.")]
    BadIndex { path: PathBuf, cause: String },
    #[error("The trace's store could not be read back: {0}. Check the disk that holds the cache.")]
    Store(#[from] OpenError),
    #[error(transparent)]
    Build(#[from] BuildError),
}

impl ReadError {
    pub(super) fn of_path(path: impl Into<PathBuf>, cause: io::Error) -> Self {
        match cause.kind() {
            io::ErrorKind::NotFound => Self::Missing(path.into()),
            _ => Self::Unreadable { path: path.into(), cause },
        }
    }
}
