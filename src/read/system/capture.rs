//! The files of a system trace.

use crate::read::dispatch::Dispatch;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::left_out::LeftOut;
use crate::read::dispatch::Dispatches;
use crate::read::unpacked::Unpacked;

/// The files of a system trace. All paths are absolute.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    /// What was opened.
    pub path: PathBuf,
    pub files: Vec<PathBuf>,
    pub left_out: Vec<LeftOut>,
    /// The thread traces below `path`.
    pub dispatches: Vec<Dispatch>,

    /// Keeps the files of an archive or a pipe in being.
    pub unpacked: Option<Arc<Unpacked>>,
}

impl Capture {
    /// Its thread traces, if it has any.
    pub fn thread_traces(&self) -> Option<Dispatches> {
        let located =
            (!self.dispatches.is_empty()).then(|| Dispatches::among(self.dispatches.clone()))?;
        Some(Dispatches {
            unpacked: self.unpacked.clone(),
            ..located
        })
    }

    /// A path of one of its files, as the user knows it.
    pub fn outer_path(&self, path: &Path) -> PathBuf {
        self.unpacked
            .as_ref()
            .map_or_else(|| path.to_owned(), |unpacked| unpacked.outer_path(path))
    }
}
