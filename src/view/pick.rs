//! What lies under a point. It asks the same questions as drawing does, so the two agree.

use super::scale::Scale;
use super::scene::Scene;
use crate::trace::{Buckets, Event, Longest, NodeId, Span, Summary};

/// How far from a thin bar a point may be, in points.
const REACH: f32 = 2.0;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pick {
    Name(NodeId),
    /// The event is in recorded time.
    Event {
        lane: NodeId,
        ordinal: u64,
        event: Event,
    },
    /// An event in the strip below a row.
    Companion {
        lane: NodeId,
        event: Event,
    },
    /// A pixel that holds several events. `span` is on the shared clock, and `summary` also counts
    /// those that began before it.
    Aggregate {
        node: NodeId,
        span: Span,
        summary: Summary,
        is_companion: bool,
    },
}

impl Scene<'_> {
    pub fn pick(&self, point @ [x, y]: [f32; 2]) -> Option<Pick> {
        let canvas = self.canvas();
        let rows = self.row_boxes();
        if !canvas.contains(point) {
            let name = self
                .name_boxes(&rows)
                .into_iter()
                .find(|name| name.rect.contains(point));
            return name
                .filter(|_| self.area.contains(point))
                .map(|name| Pick::Name(name.node));
        }
        let row = rows
            .iter()
            .find(|row| row.whole.contains(point))
            .filter(|row| !self.is_awaited(row))?;
        let column = (x - canvas.left) as usize;
        let scale = row.scale;
        if let Some((lane, _)) = row.companion.filter(|(_, strip)| y >= strip.top) {
            return Some(match self.pick_column(lane, &scale, column)? {
                Pick::Event { lane, event, .. } => Pick::Companion { lane, event },
                Pick::Aggregate {
                    node,
                    span,
                    summary,
                    ..
                } => Pick::Aggregate {
                    node,
                    span,
                    summary,
                    is_companion: true,
                },
                other => other,
            });
        }
        let is_lane = self.trace.node(row.node).is_lane();
        let bars = if is_lane {
            self.split_row(row, &mut Buckets::default()).0
        } else {
            Vec::new()
        };
        let inside = [x, y.min(row.events.bottom - 1.0)];
        let bar_within = |reach: f32| {
            // Later bars are drawn over earlier ones.
            let bar = bars.iter().rfind(|bar| {
                bar.rect
                    .with_x(bar.rect.left - reach, bar.rect.right + reach)
                    .contains(inside)
            })?;
            Some(Pick::Event {
                lane: row.node,
                ordinal: bar.ordinal,
                event: bar.event,
            })
        };
        bar_within(0.0)
            .or_else(|| self.pick_column(row.node, &scale, column))
            .or_else(|| bar_within(self.px(REACH)))
    }

    /// Like [`Self::pick`], but the thin strip below a row counts as part of that row.
    pub fn pick_for_click(&self, point @ [x, y]: [f32; 2]) -> Option<Pick> {
        let row = self
            .row_boxes()
            .into_iter()
            .find(|row| row.whole.contains(point));
        self.pick([
            x,
            row.map_or(y, |row| y.min(row.events.bottom - 1.0).max(self.area.top)),
        ])
    }

    /// The event that a click on an aggregated pixel of a lane means: the one with most time in it.
    pub fn main_event(&self, lane: NodeId, span: Span) -> Option<(u64, Event)> {
        let span = span - self.trace.node(lane).offset;
        let mut best = None;
        self.trace
            .for_each_event(lane, span, &mut |ordinal, event| {
                let overlap = event.footprint().intersection(span).length();
                if best.is_none_or(|(most, _)| overlap > most) {
                    best = Some((overlap, (ordinal, event)));
                }
            });
        best.map(|(_, found)| found)
    }

    fn pick_column(&self, node: NodeId, scale: &Scale, column: usize) -> Option<Pick> {
        let level = scale.level();
        let offset = self.trace.node(node).offset;
        let shifted = scale.span_of_column(column) - offset;
        let [start, end] = [shifted.start, shifted.end].map(|time| time.rounded_down(level));
        let span = Span::new(start, end);
        let mut summary = self.trace.summary(node, level, span);
        self.trace
            .for_each_event(node, Span::instant(start), &mut |_, event| {
                if event.start < start {
                    summary.count += 1;
                    summary.longest = summary.longest.max(Longest {
                        length: event.length(),
                        name: event.name,
                    });
                }
            });
        if summary.count == 1
            && self.trace.node(node).is_lane()
            && let Some((ordinal, event)) = self.main_event(node, span + offset)
        {
            return Some(Pick::Event {
                lane: node,
                ordinal,
                event,
            });
        }
        (summary.count > 0).then_some(Pick::Aggregate {
            node,
            span: span + offset,
            summary,
            is_companion: false,
        })
    }
}
