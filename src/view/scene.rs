//! All that is needed to draw one frame of a timeline, or to pick in it.

use std::ops::Deref;

use super::look::Look;
use super::scale::Scale;
use super::time_area::TimeArea;
use crate::draw::{Font, Rect};
use crate::state::{PlacedRow, Rows};
use crate::trace::{NodeId, Trace};

/// Below this height, in points, a row has no companion strip and does not show its stalled share
/// apart.
const DETAILED_ROW: f32 = 11.0;
const SPACED_ROW: f32 = 3.5;
const ROOMY_ROW: f32 = 18.0;

pub struct Scene<'a> {
    pub time_area: TimeArea<'a>,
    pub trace: &'a Trace,
    /// Those in view.
    pub rows: Vec<PlacedRow>,
    /// The characters of the longest name at each depth. Without them, rows are not named.
    pub label_lengths: &'a [usize],
    pub look: Look<'a>,
    pub draws_every_event: bool,
}

impl<'a> Deref for Scene<'a> {
    type Target = TimeArea<'a>;

    fn deref(&self) -> &TimeArea<'a> {
        &self.time_area
    }
}

/// Where the parts of one row lie. They span the canvas, without the names.
#[derive(Clone, Copy, Debug)]
pub(super) struct RowBox {
    pub node: NodeId,
    pub whole: Rect,
    pub events: Rect,
    pub companion: Option<(NodeId, Rect)>,
    pub is_detailed: bool,
    /// Too thin to spare a gap, except after the last row of its group.
    pub is_flush: bool,
    pub index: u64,
    pub scale: Scale,
}

/// The width of the names at each depth, in points. All but the last have a chevron.
pub(super) fn gutter_columns(label_lengths: &[usize]) -> impl Iterator<Item = f32> {
    let depths = label_lengths.len();
    label_lengths
        .iter()
        .enumerate()
        .map(move |(depth, &length)| {
            (length as f32 * Font::ADVANCE).ceil() + if depth + 1 < depths { 26.0 } else { 16.0 }
        })
}

/// The width of the names, in points.
pub fn gutter_width(rows: &Rows) -> f32 {
    gutter_columns(rows.label_lengths()).sum()
}

impl<'a> Scene<'a> {
    /// Whether a row cannot be drawn or picked in until its summaries are built.
    pub(super) fn is_awaited(&self, row: &RowBox) -> bool {
        let span = row.scale.span_of_columns() - self.trace.node(row.node).offset;
        let mut nodes = [row.node]
            .into_iter()
            .chain(row.companion.map(|(id, _)| id));
        nodes.any(|id| self.trace.awaits_summaries(id, span))
    }

    pub(super) fn row_boxes(&self) -> Vec<RowBox> {
        self.row_boxes_at(self.scale())
    }

    pub(super) fn row_boxes_at(&self, scale: Scale) -> Vec<RowBox> {
        let canvas = self.canvas();
        let y = |points: f64| canvas.top + (points as f32 * self.pixels_per_point).round();
        let row_box = |row: PlacedRow| {
            let whole = canvas.with_y(y(row.top), y(row.bottom));
            let height = (row.bottom - row.top) as f32;
            let is_detailed = height >= DETAILED_ROW;
            let is_flush = height < SPACED_ROW;
            let node = self.trace.node(row.node);
            let ends_group = node
                .parent
                .is_none_or(|parent| self.trace.node(parent).children.last() == Some(&row.node));
            // The gap below the row, the height of its companion, and the gap above that.
            let [gap, strip_height, inner_gap] = match height {
                ..SPACED_ROW => [f32::from(u8::from(ends_group)), 0.0, 0.0],
                ..ROOMY_ROW => [1.0, self.px(2.0), 0.0],
                _ => [self.px(2.0), self.px(3.0), 1.0],
            };
            let bottom = whole.bottom - gap;
            let strip = whole.with_y(bottom - strip_height, bottom);
            let companion = node.companion.filter(|_| is_detailed).map(|id| (id, strip));
            let events = whole.with_y(
                whole.top,
                if companion.is_some() {
                    strip.top - inner_gap
                } else {
                    bottom
                },
            );
            RowBox {
                node: row.node,
                whole,
                events,
                companion,
                is_detailed,
                is_flush,
                index: row.index as u64,
                scale: if is_detailed { scale } else { scale.coarser() },
            }
        };
        self.rows.iter().copied().map(row_box).collect()
    }
}
