//! Marking the target wave, the selected token, and the tokens that it waited for.

use super::arrows::Arc;
use super::scale::Scale;
use super::scene::{RowBox, Scene};
use crate::draw::{DrawList, Rect};
use crate::trace::{Event, NodeId};

/// An arrow bows by this share of its length, within these bounds in points.
const BOW_SHARE: f32 = 0.22;
const BOW_POINTS: [f32; 2] = [10.0, 64.0];

impl Scene<'_> {
    pub(super) fn draw_selection(&self, rows: &[RowBox], scale: &Scale, list: &mut DrawList) {
        let canvas = self.canvas();
        let theme = self.theme;
        if let Some((lane, span)) = self.look.target
            && let Some(row) = rows.iter().find(|row| {
                self.trace
                    .ancestry(row.node)
                    .take(2)
                    .any(|node| node == lane)
            })
        {
            let [left, right] = [span.start, span.end].map(|time| scale.px_from_time(time));
            list.outline(
                row.whole
                    .with_x(left - 1.0, right + 1.0)
                    .with_y(row.whole.top - 1.0, row.whole.bottom),
                self.px(1.0),
                theme.accent,
                canvas,
            );
            list.fill(
                row.whole
                    .with_x(canvas.left - self.px(4.0), canvas.left - self.px(2.0)),
                theme.accent,
            );
        }
        let Some((span, (lane, event))) = self.selected.zip(self.look.selection) else {
            return;
        };
        let x = scale.px_from_time(span.start);
        list.fill(
            canvas.with_x(x, x + 1.0).intersection(canvas),
            theme.highlight.with_alpha(0.55),
        );
        let own = self.rect_of(rows, scale, lane, event);
        if let Some(rect) = own {
            list.outline(
                rect.grown(self.px(2.0)),
                self.px(2.0),
                theme.strong_text,
                canvas,
            );
        }
        let mut arcs = Vec::new();
        for (index, &operation) in self.look.waited_for.iter().enumerate() {
            let Some(rect) = self.rect_of(rows, scale, lane, operation) else {
                continue;
            };
            // The last is the one that the wait's stall is charged to.
            let color = if index + 1 == self.look.waited_for.len() {
                theme.warning
            } else {
                theme.strong_text
            };
            list.outline(rect.grown(self.px(1.0)), self.px(1.0), color, canvas);
            let to = own.unwrap_or(rect.with_x(x, x));
            let bow = ((to.left - rect.left) * BOW_SHARE)
                .clamp(self.px(BOW_POINTS[0]), self.px(BOW_POINTS[1]));
            let ([from_y, to_y], bow) = match rect.top.min(to.top) - bow > canvas.top {
                true => ([rect.top, to.top], -bow),
                false => ([rect.bottom, to.bottom], bow),
            };
            arcs.push(Arc {
                from: [rect.left.midpoint(rect.right), from_y],
                to: [to.left, to_y],
                bow,
                color,
            });
        }
        Arc::draw_all(
            &arcs,
            canvas.left,
            theme.background,
            self.pixels_per_point,
            list,
        );
    }

    /// Where an event of a lane is drawn, if a row in view shows it.
    fn rect_of(&self, rows: &[RowBox], scale: &Scale, lane: NodeId, event: Event) -> Option<Rect> {
        rows.iter().find_map(|row| {
            let holds_lane = self.trace.ancestry(lane).any(|node| node == row.node);
            let shown = self
                .trace
                .shown_in(row.node, lane, event)
                .or(holds_lane.then_some(event))?;
            let [left, right] = [shown.start, shown.end()]
                .map(|time| scale.px_from_time(time + self.trace.node(lane).offset));
            Some(row.events.with_x(left, (right - 1.0).max(left + 1.0)))
        })
    }
}
