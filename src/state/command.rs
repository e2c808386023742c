//! Every way to change the state.

use super::file_command::FileCommand;
use super::inquiry::InquiryCommand;
use super::project::ProjectCommand;
use super::request::{Loaded, Request, Ticket};
use super::settings::ThemeName;
use super::system::SystemCommand;
use super::thread::{AxisKind, Dock, DocumentCommand, SelectionCommand, ViewOptions};
use super::timeline::TimelineCommand;
use crate::analysis::density::Density;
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
    Quit,
    /// For the active tab, as are those down to `File`.
    Document(DocumentCommand),
    System(SystemCommand),
    Inquire(InquiryCommand),
    /// Of a system trace: the thread trace at this position among its links.
    OpenWaves(usize),
    /// From a thread trace that was opened so.
    BackToKernel,
    /// For the view that has the focus.
    Timeline(TimelineCommand),
    /// Moves easing views on by this many seconds.
    Animate(f64),
    Project(ProjectCommand),
    File(FileCommand),
    /// A trace that still lacks summaries. [`Command::Loaded`] follows.
    Previewed(Ticket, Box<Loaded>),
    Loaded(Ticket, Box<Loaded>),
    /// A file of the trace changed after its store was built.
    FoundStale(Ticket),
    /// With the roots and the span that it was asked of.
    DensityReady(Ticket, AxisKind, (Vec<NodeId>, Span), Density),
    /// The work of a [`Job::Answer`] has ended.
    Answered,
    /// A job panicked, with this message.
    JobFailed(String),
    DismissFault,
}

impl From<DocumentCommand> for Command {
    fn from(command: DocumentCommand) -> Self {
        Self::Document(command)
    }
}

impl From<SelectionCommand> for Command {
    fn from(command: SelectionCommand) -> Self {
        DocumentCommand::Select(command).into()
    }
}

impl From<ViewOptions> for Command {
    fn from(options: ViewOptions) -> Self {
        DocumentCommand::SetOptions(Box::new(options)).into()
    }
}

impl From<TimelineCommand> for Command {
    fn from(command: TimelineCommand) -> Self {
        Self::Timeline(command)
    }
}

impl From<InquiryCommand> for Command {
    fn from(command: InquiryCommand) -> Self {
        Self::Inquire(command)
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

impl From<SystemCommand> for Command {
    fn from(command: SystemCommand) -> Self {
        Self::System(command)
    }
}
