//! Every way to change the state.

use super::dock::Dock;
use super::file_command::FileCommand;
use super::kinds::DocumentCommand;
use super::panel::{AxisId, PanelId};
use super::project::ProjectCommand;
use super::request::{Loaded, Request, Ticket};
use super::stack::StackCommand;
use super::timeline_command::TimelineCommand;
use crate::analysis::density::Density;
use crate::draw::ThemeName;
use crate::table::Spot;
use crate::trace::{NodeId, Span};

#[derive(Clone)]
pub enum Command {
    Open(Request),
    /// Ask the system's dialog for a file or a folder to open.
    Browse {
        is_folder: bool,
    },
    /// That dialog was dismissed, or the system has none.
    BrowseEndedEmpty,
    ChooseDispatch(usize),
    CancelLoading,
    ActivateTab(usize),
    CloseTab(usize),
    SetTheme(ThemeName),
    SetDock(Dock),
    /// The user's own definitions, for all traces.
    SetDerivedCounters(String),
    SetMetrics(String),
    Quit,
    /// For the active tab, as are those down to `File`.
    Document(DocumentCommand),
    Stack(StackCommand),
    GoTo(Spot),
    /// Opens the trace at this position among the document's links.
    FollowLink(usize),
    /// To the kernel in focus, in the tab at this position.
    GoToKernelIn(usize),
    /// From a trace that was opened by a link, to where that link is.
    BackToKernel,
    /// For the panel over time that has the focus.
    Timeline(TimelineCommand),
    TimelineIn(PanelId, TimelineCommand),
    /// Moves easing views on by this many seconds.
    Animate(f64),
    Project(ProjectCommand),
    File(FileCommand),
    /// A trace that still lacks summaries, or a first part of one. [`Command::Loaded`] follows.
    Previewed(Ticket, Box<Loaded>),
    Loaded(Ticket, Box<Loaded>),
    /// A file of the trace changed after its store was built.
    FoundStale(Ticket),
    /// With the roots and the span that it was asked of.
    DensityReady(Ticket, AxisId, (Vec<NodeId>, Span), Density),
    /// The work of a [`Job::Answer`] has ended.
    Answered,
    /// A job panicked, with this message.
    JobFailed(String),
    DismissFault,
}

impl From<TimelineCommand> for Command {
    fn from(command: TimelineCommand) -> Self {
        Self::Timeline(command)
    }
}

impl From<StackCommand> for Command {
    fn from(command: StackCommand) -> Self {
        Self::Stack(command)
    }
}

impl<T> From<T> for Command
where
    DocumentCommand: From<T>,
{
    fn from(command: T) -> Self {
        Self::Document(command.into())
    }
}

impl From<ProjectCommand> for Command {
    fn from(command: ProjectCommand) -> Self {
        Self::Project(command)
    }
}

impl From<FileCommand> for Command {
    fn from(command: FileCommand) -> Self {
        Self::File(command)
    }
}
