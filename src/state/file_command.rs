//! The commands that save or choose a file, and the questions that they raise.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::project::Snapshot;
use super::request::Ticket;
use crate::analysis::system::{Column, Query, Subject};
use crate::read::ProjectFile;
use crate::trace::system::SystemTrace;
use crate::trace::thread::Subset;
use crate::trace::{AnyTrace, Span};
use crate::write::export::Target;

/// What a path is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Project,
    /// The events of the range.
    Selection,
    Table(Subject),
    /// The range, or else all.
    Export(Target),
    /// Where a project's trace lies now.
    Locate,
    /// The run to hold against this one.
    Compare,
    /// The page of findings, for the range or else all.
    Report,
}

/// About the active tab.
#[derive(Clone, Debug, PartialEq)]
pub enum Question {
    Path(Purpose),
    SaveChanges,
    ReplaceNewer(PathBuf),
    /// Only to be acknowledged.
    Failed(String),
}

#[derive(Clone)]
pub enum FileCommand {
    SaveProject,
    AskForPath(Purpose),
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
    Selection(Arc<SystemTrace>, Span),
    Export(AnyTrace, Target, Span),
    /// With its title.
    Report(AnyTrace, Subset, String),
    Table(Arc<SystemTrace>, Box<Query>, Vec<Column>),
}

#[derive(Clone)]
pub struct Saved {
    pub path: PathBuf,
    /// With what it holds, if it is a project.
    pub result: Result<Option<Snapshot>, Question>,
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
