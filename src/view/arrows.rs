//! Arrows between events on a timeline.

use crate::draw::{Color, DrawList};

/// In points.
const BARB: f32 = 3.0;
const CURVE_SEGMENTS: u16 = 16;

/// `direction` has length 1.
pub(super) fn arrowhead(
    [x, y]: [f32; 2],
    [dx, dy]: [f32; 2],
    scale: f32,
    width: f32,
    color: Color,
    list: &mut DrawList,
) {
    let barb = |side: f32| {
        [
            x - (1.4 * dx + side * dy) * BARB * scale,
            y - (1.4 * dy - side * dx) * BARB * scale,
        ]
    };
    list.stroke([barb(1.0), [x, y], barb(-1.0)], width, color);
}

/// An arrow that bows by `bow` pixels, downwards if that is positive.
pub(super) struct Arc {
    pub from: [f32; 2],
    pub to: [f32; 2],
    pub bow: f32,
    pub color: Color,
}

impl Arc {
    /// Each gets a rim of `rim`, or it would be lost among the tokens. What lies left of `left` is
    /// cut off.
    pub fn draw_all(arcs: &[Self], left: f32, rim: Color, scale: f32, list: &mut DrawList) {
        let in_view = || arcs.iter().filter(|arc| arc.to[0] >= left);
        for arc in in_view() {
            arc.draw(left, 5.0 * scale, rim, scale, list);
        }
        for arc in in_view() {
            arc.draw(left, 1.4 * scale, arc.color, scale, list);
        }
    }

    fn draw(&self, left: f32, width: f32, color: Color, scale: f32, list: &mut DrawList) {
        let Self { from, to, bow, .. } = *self;
        let from = if from[0] < left {
            [left, from[1] + bow]
        } else {
            from
        };
        let point = |segment: u16| {
            let along = f32::from(segment) / f32::from(CURVE_SEGMENTS);
            let lift = 4.0 * along * (1.0 - along) * bow;
            [
                from[0] + (to[0] - from[0]) * along,
                from[1] + (to[1] - from[1]) * along + lift,
            ]
        };
        let [x, y] = point(CURVE_SEGMENTS - 1);
        let length = (to[0] - x).hypot(to[1] - y).max(1e-3);
        list.stroke((0..=CURVE_SEGMENTS).map(point), width, color);
        arrowhead(
            to,
            [(to[0] - x) / length, (to[1] - y) / length],
            1.5 * scale,
            width,
            color,
            list,
        );
    }
}
