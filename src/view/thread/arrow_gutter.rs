//! Arrows beside the list of instructions.

use crate::analysis::thread::arrows::Arrow;
use crate::draw::{Color, DrawList, Rect};
use crate::view::arrows::arrowhead;

/// In points.
const FIRST_TRACK: f32 = 10.0;

const TRACK_SPACING: f32 = 5.0;

/// A strip beside the rows of a list, with the rows on its right.
pub struct ArrowGutter {
    pub rect: Rect,
    /// The position of the list at the top of `rect`, which may be fractional.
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
        position_of: impl Fn(usize) -> usize,
        lit: &[usize],
        [plain, strong]: [Color; 2],
        list: &mut DrawList,
    ) {
        let rect = self.rect;
        let scale = self.pixels_per_point;
        let y_of = |row: usize| {
            let y = rect.top
                + ((position_of(row) as f64 - self.top_row + 0.5) as f32 * self.row_height).round();
            y.clamp(rect.top - self.row_height, rect.bottom + self.row_height) - 0.5
        };
        let is_lit = |arrow: &&Arrow| {
            lit.iter()
                .any(|row| arrow.to == *row || arrow.from.binary_search(row).is_ok())
        };
        let first = self.top_row as usize;
        let last = (self.top_row + f64::from(rect.height() / self.row_height)) as usize;
        let in_view = arrows.iter().filter(|arrow| {
            let from = position_of(arrow.first_row);
            let to = position_of(arrow.last_row);
            let is_folded_away = from == to && arrow.first_row != arrow.last_row;
            to >= first && from <= last && !is_folded_away
        });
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
                for y in inner.filter(|y| (rect.top..rect.bottom).contains(y)) {
                    list.stroke([[x, y], [tip, y]], width, color);
                }
                arrowhead([tip, y_of(arrow.to)], [1.0, 0.0], scale, width, color, list);
            }
        }
    }
}
