//! The interface of a document that has an axis of time.

use super::axis::Axis;
use super::panel::{AxisId, RowsId, TimeView};
use super::scroll::Scroll;
use super::timeline_command::TimelineCommand;
use crate::trace::{NodeId, Span, Time, TimedTrace};

pub trait Timeline {
    fn trace(&self) -> TimedTrace;

    /// By [`AxisId`].
    fn axes(&self) -> &[Axis];

    fn axes_mut(&mut self) -> &mut [Axis];

    fn navigate(&mut self, view: TimeView, command: TimelineCommand);

    /// What the strip above an axis counts.
    fn density_subject(&self, axis: AxisId) -> DensitySubject<'_>;

    /// In points.
    fn scroll_of_rows(&self, rows: RowsId) -> Scroll;

    fn rows_in_view(&self, rows: RowsId) -> Vec<KeyedRow>;

    /// Scrolls to the row with this key, if there is one.
    fn reveal_row(&mut self, rows: RowsId, key: &str);

    /// Whether a note that is pinned to one row is drawn on another.
    fn row_stands_for(&self, shown: &str, pinned: &str) -> bool {
        shown == pinned
    }

    /// All that a view on this axis can be taken to.
    fn reach(&self, axis: &Axis) -> Span {
        axis.extent
    }

    /// Lifts any bound that would keep a span out of view.
    fn make_room_for(&mut self, _span: Span) {}

    /// Ticks in a second, where they are cycles and that is known.
    fn cycles_hz(&self) -> Option<f64> {
        None
    }

    /// What is selected, on the shared clock.
    fn selected_span(&self) -> Option<Span>;

    /// The range that is tinted on the timeline.
    fn marked_range(&self) -> RangeFilter {
        RangeFilter::None
    }

    /// A project's times count from here.
    fn project_origin(&self) -> Time {
        self.trace().span().start
    }
}

#[derive(Clone, Copy)]
pub struct DensitySubject<'a> {
    /// The starts of the events below these are counted.
    pub roots: &'a [NodeId],
    pub caption: &'static str,
}

/// A row in view, in points from the top of the view.
pub struct KeyedRow {
    /// What a project knows it by.
    pub key: String,
    pub top: f64,
    pub bottom: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RangeFilter {
    #[default]
    None,
    Started(Time),
    Set(Span),
}

impl RangeFilter {
    pub fn span(self) -> Option<Span> {
        if let Self::Set(span) = self {
            Some(span)
        } else {
            None
        }
    }
}
