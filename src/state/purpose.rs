//! What a path is asked for, and the work of writing a file to it.

use std::path::PathBuf;
use std::sync::Arc;

use crate::read::ProjectFile;
use crate::trace::Progress;
use crate::write::Output;
use crate::write::export::Target;

/// What a path is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Project,
    /// The events of the range.
    Selection,
    /// The rows that [`FileCommand::SaveTable`](super::FileCommand::SaveTable) named.
    Table,
    /// The range, or else all.
    Export(Target),
    /// Where a project's trace lies now.
    Locate,
    /// The run to hold against this one.
    Compare,
    /// The page of findings, for the range or else all.
    Report,
}

impl Purpose {
    pub fn is_for_opening(self) -> bool {
        matches!(self, Self::Locate | Self::Compare)
    }

    /// A project is known by its extension.
    pub fn with_extension(self, path: PathBuf) -> PathBuf {
        if self == Self::Project && !ProjectFile::is_at(&path) {
            path.with_added_extension("rpv")
        } else {
            path
        }
    }
}

/// Writes a file, on any thread. An error is the cause, without the file's name.
pub type Writer = Arc<dyn Fn(&Output, &Progress) -> Result<(), String> + Send + Sync>;
