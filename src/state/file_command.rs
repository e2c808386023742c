//! The commands that save or choose a file, and the questions that they raise.

use std::path::PathBuf;

use serde_json::Value;

use super::project::Snapshot;
use super::purpose::{Purpose, Writer};
use super::request::Ticket;

/// About the active tab.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Path(Purpose),
    SaveChanges,
    /// The project at this path is from a later version of wavelens.
    ReplaceNewer(PathBuf),
    /// Only to be acknowledged.
    Failed(String),
}

#[derive(Clone)]
pub enum FileCommand {
    SaveProject,
    AskForPath(Purpose),
    /// Asks for a path, and writes a table to it.
    SaveTable(TableFile),
    /// Ask the system's dialog instead.
    Browse(Purpose),
    UsePath(Purpose, PathBuf),
    ReplaceNewer(PathBuf),
    DiscardChanges,
    Cancel,
    Saved(Ticket, Saved),
}

pub enum Saving {
    Project {
        json: Value,
        snapshot: Snapshot,
        traces: Vec<PathBuf>,
        may_replace_newer: bool,
    },
    File(Writer),
}

#[derive(Clone)]
pub struct Saved {
    pub path: PathBuf,
    /// With what it holds, if it is a project.
    pub result: Result<Option<Snapshot>, Question>,
}

#[derive(Clone)]
pub struct TableFile {
    /// What the suggested name of the file ends in, before `.csv`.
    pub name: &'static str,
    pub writer: Writer,
}
