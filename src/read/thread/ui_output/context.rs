//! What the readers of the files of one thread trace share.

use super::index::Index;
use crate::read::thread::folder::{FileError, Folder};
use crate::read::thread::problems::UNREADABLE_FILE;
use crate::trace::thread::Token;
use crate::trace::{Problem, Progress, Time, Warnings};

pub(super) const INVALID_RECORD: Problem = Problem {
    kind: "invalid_record",
    effect: "Records with impossible values were left out",
    remedy: "The files may be damaged.",
};

/// What the reader of each file needs.
pub(super) struct Import<'a> {
    pub(super) folder: &'a Folder,
    pub(super) index: &'a Index,
    pub(super) warnings: &'a Warnings,
    pub(super) progress: &'a Progress,
}

impl Import<'_> {
    /// Turns the failure of one file into a warning.
    pub(super) fn or_warn<T>(&self, name: &str, result: Result<T, FileError>) -> Option<T> {
        result
            .map_err(|error| {
                self.warnings
                    .add(UNREADABLE_FILE, 1, format_args!("{name} {error}"))
            })
            .ok()
    }

    /// A file that a sound trace may lack.
    pub(super) fn optional_json<T: serde::de::DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.folder
            .contains(name)
            .then(|| self.or_warn(name, self.folder.json(name)))
            .flatten()
    }
}

pub(super) fn checked_time(value: i64) -> Option<Time> {
    (value.unsigned_abs() < Token::TIME_LIMIT.unsigned_abs()).then_some(Time(value))
}
