//! Arrows from a call to its GPU work.

use rustc_hash::FxHashSet;

use super::SystemScene;
use crate::analysis::system::EventDetails;
use crate::draw::{DrawList, Rect};
use crate::view::arrows::arrowhead;

const SEGMENTS: u16 = 16;
/// With more arrows than this they are faint and have no heads, or they would hide what they link.
const MOST_STRONG: usize = 12;
/// Arrows whose ends lie this close are drawn as one, in points.
const GRAIN: f32 = 3.0;

impl SystemScene<'_> {
    pub(super) fn draw_flows(&self, details: &EventDetails, list: &mut DrawList) {
        let time_area = &self.scene.time_area;
        let flows = &details.flows;
        let place = |event| {
            Some((
                self.rect_of(&self.document.shown_as(event)?)?,
                event.record == details.event.record,
            ))
        };
        let [calls, work]: [Vec<(Rect, bool)>; 2] =
            [&flows.calls, &flows.work].map(|events| events.iter().filter_map(place).collect());
        let pairs: Vec<[(Rect, bool); 2]> =
            match (self.document.options.chains_flows, calls.split_last()) {
                (false, Some((&launch, _))) => calls
                    .array_windows()
                    .copied()
                    .chain(work.iter().map(|&to| [launch, to]))
                    .collect(),
                (false, None) => Vec::new(),
                (true, _) => [calls, work].concat().array_windows().copied().collect(),
            };
        let canvas = time_area.canvas();
        let scale = time_area.pixels_per_point;
        let mut drawn = FxHashSet::default();
        let is_crowded = pairs.len() > MOST_STRONG;
        for [(from, _), (to, is_selected)] in pairs {
            let is_strong = is_selected || !is_crowded;
            let landing = if is_strong || from.top == to.top {
                to.middle_y()
            } else {
                from.middle_y().clamp(to.top, to.bottom)
            };
            let start = [from.left.max(to.left.min(from.right)), from.middle_y()];
            let end = [to.left, landing];
            let bounds = Rect::new(
                start[0].min(end[0]),
                start[1].min(end[1]),
                start[0].max(end[0]),
                start[1].max(end[1]),
            );
            let cell = [start, end].map(|point| point.map(|px| (px / time_area.px(GRAIN)) as i32));
            if bounds
                .grown(time_area.px(8.0))
                .intersection(canvas)
                .is_empty()
                || !(drawn.insert(cell) || is_selected)
            {
                continue;
            }
            let points = curve(start, end, time_area.px(14.0));
            let color = time_area.theme.strong_text;
            if !is_strong {
                list.stroke(points, 0.8 * scale, color.with_alpha(0.25));
                continue;
            }
            let [x, y] = points[points.len() - 2];
            let length = (end[0] - x).hypot(end[1] - y).max(1e-3);
            list.stroke(
                points.iter().copied(),
                3.5 * scale,
                time_area.theme.background.with_alpha(0.7),
            );
            list.stroke(points, 1.3 * scale, color);
            arrowhead(
                end,
                [(end[0] - x) / length, (end[1] - y) / length],
                1.2 * scale,
                1.3 * scale,
                color,
                list,
            );
        }
    }
}

/// It leaves and arrives level. Between neighbours of one lane it hops by up to `hop` instead.
fn curve(start: [f32; 2], end: [f32; 2], hop: f32) -> Vec<[f32; 2]> {
    let across = end[0] - start[0];
    let down = end[1] - start[1];
    let point = |segment: u16| {
        let along = f32::from(segment) / f32::from(SEGMENTS);
        let lift = if down == 0.0 {
            4.0 * along * (1.0 - along) * hop.min(across.abs())
        } else {
            0.0
        };
        [
            start[0] + across * along,
            start[1] + down * along * along * (3.0 - 2.0 * along) - lift,
        ]
    };
    (0..=SEGMENTS).map(point).collect()
}
