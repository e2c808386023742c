//! The work that a command can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use super::file_command::Saving;
use super::memo::Work;
use super::panel::AxisId;
use super::purpose::Purpose;
use super::request::{Request, Ticket};
use crate::analysis::density::Density;
use crate::read::Trust;
use crate::trace::{NodeId, Progress, Span, TimedTrace};

/// Work that must not run on the window's thread, or that needs more than the state has.
pub enum Job {
    Load {
        ticket: Ticket,
        request: Request,
        trust: Trust,
        progress: Arc<Progress>,
    },
    Answer(Work),
    Density {
        ticket: Ticket,
        axis: AxisId,
        trace: TimedTrace,
        roots: Vec<NodeId>,
        span: Span,
        earlier: Option<Density>,
    },
    Save {
        ticket: Ticket,
        path: PathBuf,
        what: Saving,
    },
    Browse(Browsing),
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Browsing {
    Trace { is_folder: bool },
    For(Purpose),
}
