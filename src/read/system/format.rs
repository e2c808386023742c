//! What a reader of system traces tells the shared code about its format.

use std::path::{Path, PathBuf};

use super::import::Import;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Holds {
    #[default]
    Records,
    /// A header, and no row below it.
    NoRecords,
    Statistics,
    /// All runs on a host have the same.
    Agents,
}

/// What a look at a file tells, without reading its records.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contents {
    pub holds: Holds,
    /// wavelens trimmed or exported it.
    pub is_derived: bool,
    /// A profiler's tool made it from a database.
    pub is_converted: bool,
    /// A file beside it has further records.
    pub has_log: bool,
}

pub trait SystemFormat: Sync {
    /// Tells it from the other formats.
    fn name(&self) -> &'static str;

    /// Without the dot.
    fn extensions(&self) -> &'static [&'static str];

    fn confidence(&self, head: &Head) -> Confidence;

    /// `files` is one file, or all of one process if the format [`is_split`](Self::is_split).
    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError>;

    /// Whether a process has a file for each kind of record.
    fn is_split(&self) -> bool {
        false
    }

    /// A database names its processes, so that its reader can tell a copy by itself.
    fn is_database(&self) -> bool {
        false
    }

    /// Whether reading the first part of a file takes only that part of the time.
    fn reads_a_part_quickly(&self, _file: &Path) -> bool {
        true
    }

    /// Fails for a file of a folder that cannot be part of its trace.
    fn inspect(&self, _file: &Path, head: &Head) -> Result<Contents, ReadError> {
        Ok(Contents {
            is_derived: head.is_derived(),
            ..Contents::default()
        })
    }

    /// Why a file that comes close to this format is not of it.
    fn flaw_in(&self, _head: &Head) -> Option<String> {
        None
    }

    /// The other files that decide what `file` holds, whether they exist or not.
    fn companions(&self, _file: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a file of this name is such a companion.
    fn is_companion(&self, _name: &str) -> bool {
        false
    }

    /// Whether a tool joined some of `others` into `file`.
    fn is_join_of(&self, _file: &Path, _others: &[&Path]) -> bool {
        false
    }
}
