//! What a reader of thread traces tells the shared code about its format.

use std::fs::File;
use std::path::Path;

use super::folder::Folder;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::thread::{Stamp, Unsummarized};

/// A format that keeps each traced dispatch in a folder of its own.
pub trait ThreadFormat: Sync {
    /// The file that makes a folder a trace, and that changes whenever the trace is recorded anew.
    fn index_file(&self) -> &'static str;

    /// How sure the reader is that the user means the trace around this file.
    fn confidence(&self, file: &Path) -> Confidence;

    /// Whether the traced CU ran any wave.
    fn has_waves(&self, folder: &Path) -> bool;

    /// Builds the store of `folder` in `file`, but for its summaries.
    fn import(
        &self,
        folder: &Folder,
        stamp: Stamp,
        file: File,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Unsummarized, ReadError>;

    fn is_trace(&self, folder: &Path) -> bool {
        folder.join(self.index_file()).is_file()
    }
}
