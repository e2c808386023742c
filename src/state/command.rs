//! Every way to change the state, and the work that a change can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use super::dock::Dock;
use super::focus::Reach;
use super::listing::ListingOptions;
use super::memo::Work;
use super::options::ViewOptions;
use super::rows::RowZoom;
use super::selection::Hovered;
use super::settings::ThemeName;
use super::system::SystemCommand;
use super::views::{AxisKind, ViewKind};
use super::{FileCommand, InquiryCommand, ProjectCommand, Purpose, Saving};
use crate::analysis::density::Density;
use crate::analysis::source::Place;
use crate::read::Trust;
use crate::read::{ProjectFile, Source};
use crate::trace::AnyTrace;
use crate::trace::thread::{ThreadTrace, TokenId, WaveId};
use crate::trace::{NodeId, Progress, Span, Time};

/// Names one load. A result whose ticket no tab holds any longer is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

/// What to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Demo,
    TrainingDemo,
    Path(PathBuf),
    Source(Source),
    /// The baseline first.
    Compare(Vec<PathBuf>),
    /// A project, with the place where its trace lies now.
    Relocated(ProjectFile, PathBuf),
    /// The instructions at which a system trace has PC samples.
    SampledCode(Arc<[crate::trace::thread::Instruction]>),
}

#[derive(Clone)]
pub struct Loaded {
    pub source: Option<Source>,
    pub project: Option<ProjectFile>,
    /// What a thread trace is compared with.
    pub baseline: Option<Arc<ThreadTrace>>,
    pub result: Result<AnyTrace, String>,
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum List {
    Instructions,
    Source,
}

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentCommand {
    /// In place of all that are open.
    Show(ViewKind),
    /// Opens it beside the others, or closes it.
    ToggleOpen(ViewKind),
    Focus(ViewKind),
    ShareAxis(bool),
    /// Moves the line below an open view by a fraction of the height of all.
    MoveDivider {
        above: usize,
        fraction: f32,
    },
    SetTarget(WaveId),
    SetReach(Reach),
    /// Also shows all of it.
    SetRange(Span),
    SetOptions(Box<ViewOptions>),
    SetListing(ListingOptions),
    Select(SelectionCommand),
    /// To a row, which may be fractional.
    Scroll(List, f64),
    /// How many rows are in view.
    Resize(List, f64),
    In(ViewKind, TimelineCommand),
}

#[derive(Clone, Debug, PartialEq)]
pub enum SelectionCommand {
    /// Also makes its wave the target, selects its line, and scrolls the ISA to that.
    Token(TokenId),
    /// Also brings it into view on the timeline.
    GoToToken(TokenId),
    Line(u32),
    /// Also scrolls the ISA to it.
    RevealLine(u32),
    /// Marks the lines from the selected one to this.
    ExtendTo(u32),
    MarkLines {
        first: u32,
        last: u32,
    },
    /// Goes to the target wave's next or previous token of a line.
    StepExecution {
        line: u32,
        is_forward: bool,
    },
    Iteration(u64),
    /// Goes to the token at this position of the history.
    History(usize),
    Search(String),
    NextMatch {
        is_forward: bool,
    },
    Hover(Option<Hovered>),
    /// Pins the instructions of a source line, or lets them go if they are pinned.
    Pin(Place),
    ShowSource(Place),
    ZoomTo,
    Clear,
}

/// Horizontal amounts are fractions of the canvas's width, and vertical ones are points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TimelineCommand {
    /// A factor above 1 zooms in.
    Zoom {
        anchor: f64,
        factor: f64,
    },
    Pan(f64),
    /// A pan that follows the pointer, without easing.
    Drag(f64),
    ZoomTo(Span),
    /// Shows a span without easing.
    JumpTo(Span),
    CentreOn(Time),
    ResetZoom,
    Scroll(f64),
    ZoomRows {
        anchor: f64,
        factor: f64,
    },
    SetRowZoom(RowZoom),
    /// Folds or unfolds a group, or makes room for the rows of one that is aggregated for lack of it.
    ToggleGroup(NodeId),
    FoldAll,
    UnfoldAll,
    Resize {
        height: f64,
    },
    /// From the first time to the second, which may be the earlier.
    Measure(Time, Time),
    ClearMeasure,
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
        axis: AxisKind,
        trace: AnyTrace,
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
