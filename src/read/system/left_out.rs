//! The files of a folder that are not read, and why.

use std::path::PathBuf;

/// Why a file is not read. The first explains best why a folder has no trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Omission {
    /// It may hold records, which are lost.
    Unreadable,
    /// The same, of a CSV file that comes close to a profiler's.
    UnfitTable,
    Copy,
    /// It is something to open by itself, or with another tool.
    Separate,
    /// Its records are read from another file.
    Redundant,
    Unrelated,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LeftOut {
    pub path: PathBuf,
    pub omission: Omission,
    /// Follows the file's name in a sentence.
    pub reason: String,
}

impl LeftOut {
    pub fn new(path: PathBuf, omission: Omission, reason: impl ToString) -> Self {
        Self {
            path,
            omission,
            reason: reason.to_string(),
        }
    }
}
