//! Every way to change the state, and the work that a change can ask for.

use std::path::PathBuf;
use std::sync::Arc;

use super::document::ViewKind;
use super::rows::RowZoom;
use super::settings::ThemeName;
use crate::analysis::density::Density;
use crate::read::{Located, Trust};
use crate::trace::thread::{ThreadTrace, TokenId};
use crate::trace::{NodeId, Progress, Span, Time};

/// Names one load. A result whose ticket no tab holds any longer is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

/// What to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Demo,
    Path(PathBuf),
    Dispatch(Located),
}

#[derive(Clone)]
pub struct Loaded {
    pub located: Option<Located>,
    pub result: Result<Arc<ThreadTrace>, String>,
}

#[derive(Clone)]
pub enum Command {
    Open(Request),
    /// Ask the system's dialog for a folder to open.
    Browse,
    /// That dialog was dismissed, or the system has none.
    BrowseEndedEmpty,
    ChooseDispatch(usize),
    CancelLoading,
    ActivateTab(usize),
    CloseTab(usize),
    SetTheme(ThemeName),
    Quit,
    /// For the active tab.
    Document(DocumentCommand),
    Loaded(Ticket, Loaded),
    /// A file of the trace changed after its store was built.
    FoundStale(Ticket),
    DensityReady(Ticket, ViewKind, Density),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DocumentCommand {
    Show(ViewKind),
    /// Also selects its line, and scrolls the ISA to it.
    SelectToken(TokenId),
    SelectLine(u32),
    /// Also scrolls the ISA to it.
    RevealLine(u32),
    ZoomToSelection,
    ClearSelection,
    /// To a row, which may be fractional.
    ScrollIsa(f64),
    /// How many rows of the ISA are in view.
    ResizeIsa(f64),
    /// For the view that is shown.
    Timeline(TimelineCommand),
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
    /// Moves an easing view on by this many seconds.
    Animate(f64),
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

impl From<TimelineCommand> for Command {
    fn from(command: TimelineCommand) -> Self {
        DocumentCommand::Timeline(command).into()
    }
}

/// Work that must not run on the window's thread, or that needs more than the state has.
pub enum Job {
    Load { ticket: Ticket, request: Request, trust: Trust, progress: Arc<Progress> },
    Density { ticket: Ticket, view: ViewKind, trace: Arc<ThreadTrace>, roots: Vec<NodeId>, span: Span },
    Browse,
    Quit,
}
