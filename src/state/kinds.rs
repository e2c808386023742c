//! The kinds of document: which one a trace opens as, and which one a command is for.

use super::document::Document;
use super::profile::{ProfileCommand, ProfileDocument};
use super::stack::StoredStack;
use super::system::{SystemCommand, SystemDocument};
use super::thread::{self, SelectionCommand, ThreadCommand, ThreadDocument};
use crate::read::{FirstRows, Traces};
use crate::trace::AnyTrace;

pub(super) fn document_of(traces: Traces) -> Box<dyn Document> {
    match (traces.trace, traces.baseline) {
        (AnyTrace::Thread(thread), Some(AnyTrace::Thread(baseline))) => {
            Box::new(ThreadDocument::new(thread, Some(baseline)))
        }
        (AnyTrace::Thread(thread), _) => Box::new(ThreadDocument::new(thread, None)),
        (AnyTrace::System(system), _) => Box::new(SystemDocument::new(system)),
        (AnyTrace::Profile(profile), Some(AnyTrace::Profile(baseline))) => {
            Box::new(ProfileDocument::new(profile, Some(baseline)))
        }
        (AnyTrace::Profile(profile), _) => Box::new(ProfileDocument::new(profile, None)),
    }
}

/// The rows that a preview should have ready, if it opens on these panels.
pub fn first_rows(panels: &StoredStack) -> FirstRows {
    if panels.contains(thread::UTILIZATION) && !panels.contains(thread::COMPUTE_UNIT) {
        FirstRows::Pipes
    } else {
        FirstRows::Slots
    }
}

/// A command that only one kind of document follows.
#[derive(Clone, Debug, PartialEq)]
pub enum DocumentCommand {
    Thread(ThreadCommand),
    System(SystemCommand),
    Profile(ProfileCommand),
}

impl DocumentCommand {
    /// Does nothing to a document of another kind.
    pub(super) fn apply_to(self, document: &mut dyn Document) {
        match self {
            Self::Thread(command)
                if let Some(document) = document.downcast_mut::<ThreadDocument>() =>
            {
                document.apply(command)
            }
            Self::System(command)
                if let Some(document) = document.downcast_mut::<SystemDocument>() =>
            {
                document.apply(command)
            }
            Self::Profile(command)
                if let Some(document) = document.downcast_mut::<ProfileDocument>() =>
            {
                document.apply(command)
            }
            _ => {}
        }
    }
}

impl From<ThreadCommand> for DocumentCommand {
    fn from(command: ThreadCommand) -> Self {
        Self::Thread(command)
    }
}

impl From<SelectionCommand> for DocumentCommand {
    fn from(command: SelectionCommand) -> Self {
        Self::Thread(ThreadCommand::Select(command))
    }
}

impl From<SystemCommand> for DocumentCommand {
    fn from(command: SystemCommand) -> Self {
        Self::System(command)
    }
}

impl From<ProfileCommand> for DocumentCommand {
    fn from(command: ProfileCommand) -> Self {
        Self::Profile(command)
    }
}
