//! Every way to move about on a timeline.

use crate::trace::{NodeId, Span, Time};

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
    /// Folds or unfolds a group, or makes room for the rows of one that is aggregated for lack of
    /// it.
    ToggleGroup(NodeId),
    FoldAll,
    UnfoldAll,
    Resize {
        height: f64,
    },
    /// From the first time to the second, which may be the earlier.
    Measure(Time, Time),
    ClearMeasure,
    /// Narrows all figures to a span.
    SetRange(Span),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RowZoom {
    /// Every row has room for labels, and the view scrolls if it must.
    Readable,
    /// All rows share the height of the view.
    Fit,
    /// The height of one lane.
    Height(f64),
}
