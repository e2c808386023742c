//! Arrows beside the list of instructions, and between tokens on a timeline.

use crate::analysis::thread::arrows::Arrow;
use crate::draw::{Color, DrawList, Rect};

/// In points.
const FIRST_TRACK: f32 = 10.0;
const TRACK_SPACING: f32 = 5.0;
const BARB: f32 = 3.0;
const CURVE_SEGMENTS: u16 = 16;

/// A strip beside the rows of a list, with the rows on its right.
pub struct ArrowGutter {
    pub rect: Rect,
    /// The row at the top of `rect`, which may be fractional.
    pub top_row: f64,
    pub row_height: f32,
    pub pixels_per_point: f32,
}

impl ArrowGutter {
    /// In points.
    pub fn width_for(tracks: usize) -> f32 {
        tracks
            .checked_sub(1)
            .map_or(0.0, |last| FIRST_TRACK + TRACK_SPACING * last as f32 + 4.0)
    }

    /// Arrows that touch one of the rows `lit` get the second colour, and lie on top.
    pub fn draw(
        &self,
        arrows: &[Arrow],
        lit: &[usize],
        [plain, strong]: [Color; 2],
        list: &mut DrawList,
    ) {
        let rect = self.rect;
        let scale = self.pixels_per_point;
        let y_of = |row: usize| {
            let y = rect.top + ((row as f64 - self.top_row + 0.5) as f32 * self.row_height).round();
            y.clamp(rect.top - self.row_height, rect.bottom + self.row_height) - 0.5
        };
        let is_lit = |arrow: &&Arrow| {
            lit.iter()
                .any(|row| arrow.to == *row || arrow.from.binary_search(row).is_ok())
        };
        let first = self.top_row as usize;
        let last = (self.top_row + f64::from(rect.height() / self.row_height)) as usize;
        let in_view = arrows
            .iter()
            .filter(|arrow| arrow.last_row >= first && arrow.first_row <= last);
        let (lit_arrows, others): (Vec<&Arrow>, Vec<&Arrow>) = in_view.partition(is_lit);
        for (arrows, color, width) in [(others, plain, scale), (lit_arrows, strong, 1.6 * scale)] {
            for arrow in arrows {
                let tip = rect.right - scale;
                let x = (rect.right - (FIRST_TRACK + TRACK_SPACING * arrow.track as f32) * scale)
                    .round()
                    + 0.5;
                let [top, bottom] = [arrow.first_row, arrow.last_row].map(y_of);
                list.stroke(
                    [[tip, top], [x, top], [x, bottom], [tip, bottom]],
                    width,
                    color,
                );
                let inner = arrow
                    .from
                    .iter()
                    .chain([&arrow.to])
                    .map(|&row| y_of(row))
                    .filter(|&y| top < y && y < bottom);
                inner
                    .filter(|y| (rect.top..rect.bottom).contains(y))
                    .for_each(|y| list.stroke([[x, y], [tip, y]], width, color));
                arrowhead([tip, y_of(arrow.to)], [1.0, 0.0], scale, width, color, list);
            }
        }
    }
}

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
        in_view().for_each(|arc| arc.draw(left, 5.0 * scale, rim, scale, list));
        in_view().for_each(|arc| arc.draw(left, 1.4 * scale, arc.color, scale, list));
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
