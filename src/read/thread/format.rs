//! What a reader of thread traces tells the shared code about its format.

use std::fs::File;
use std::hash::DefaultHasher;
use std::path::{Path, PathBuf};

use super::folder::Folder;
use crate::read::ReadError;
use crate::read::confidence::Confidence;
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::thread::{Stamp, Unsummarized};

/// `trace` is the path that stands for one traced dispatch: its folder, or one of its files.
pub trait ThreadFormat: Sync {
    /// The file that makes a path a trace, and that changes whenever the trace is recorded anew.
    /// `None` if the path cannot be one.
    fn index_file(&self, trace: &Path) -> Option<PathBuf>;

    /// How sure the reader is that the user means the trace around this file.
    fn confidence(&self, file: &Path) -> Confidence;

    /// All that an import may read.
    fn files(&self, trace: &Path) -> Result<Folder, ReadError>;

    /// Hashes what else the store depends on.
    fn hash_surroundings(&self, trace: &Path, hasher: &mut DefaultHasher);

    /// Whether writing `file` would change the trace.
    fn has_file(&self, trace: &Path, file: &Path) -> bool;

    /// Whether the traced CU ran any wave.
    fn has_waves(&self, trace: &Path) -> bool;

    /// The names of its kernels, without reading its waves.
    fn kernels(&self, trace: &Path) -> Vec<String>;

    /// The files that those names come from.
    fn kernel_files(&self, trace: &Path) -> Vec<PathBuf>;

    /// Builds the store of `folder` in `file`, but for its summaries.
    fn import(
        &self,
        folder: &Folder,
        stamp: Stamp,
        file: File,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Unsummarized, ReadError>;

    fn is_trace(&self, path: &Path) -> bool {
        self.index_file(path).is_some_and(|index| index.is_file())
    }
}
