//! The vertical axis of a plot or a histogram.

use super::time_area::whole_px;
use crate::draw::{Align, DrawList, Font, Rect, Theme};
use crate::text::format;

const MIN_STEP_POINTS: f32 = 26.0;

#[derive(Clone, Copy, Debug)]
pub struct ValueAxis {
    /// What the values are drawn in.
    pub rect: Rect,
    pub low: f64,
    pub high: f64,
    pub is_whole_numbers: bool,
}

impl ValueAxis {
    /// 0 at the bottom and 1 at the top.
    pub fn height_of(&self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)) as f32
    }

    /// A whole pixel, held just outside `rect` for values that lie further out.
    pub fn y_of(&self, value: f64) -> f32 {
        let y = self.rect.bottom - self.height_of(value) * self.rect.height();
        // Baseline x86-64 has no instruction for `round`, and a plot asks for every column of every
        // curve.
        (y.clamp(self.rect.top - 4.0, self.rect.bottom + 4.0) + 4096.5) as i32 as f32 - 4096.0
    }

    /// Lines across `rect` at round values, with their figures between `left` and it.
    pub fn draw(&self, left: f32, theme: &Theme, pixels_per_point: f32, list: &mut DrawList) {
        let px = |points| whole_px(points, pixels_per_point);
        let least =
            (self.high - self.low) * f64::from(px(MIN_STEP_POINTS) / self.rect.height().max(1.0));
        // However low the axis is, some figure beside 0 must give its scale.
        let least = least.min((self.high - self.low) / 2.5);
        let least = if self.is_whole_numbers {
            least.max(1.0)
        } else {
            least
        };
        let power = 10_f64.powf(least.log10().floor());
        let step = power
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|digit| digit * power >= least)
                .unwrap_or(10.0);
        let multiples =
            ((self.low / step).ceil() as i64..=(self.high / step).floor() as i64).take(200);
        let mut labelled = f32::INFINITY;
        for value in multiples.map(|multiple| multiple as f64 * step) {
            let y = self.y_of(value);
            list.fill_backdrop(
                self.rect.with_y(y, y + 1.0),
                if value == 0.0 { theme.line } else { theme.grid },
            );
            if labelled - y < px(Font::SIZE) {
                continue;
            }
            labelled = y;
            let label = Rect::new(left, y - px(8.0), self.rect.left - px(8.0), y + px(8.0));
            list.label(
                format::compact(value),
                label,
                Font::Caption,
                Align::Right,
                theme.weak_text,
            );
        }
    }
}

/// The first of 1, 2, 5, 10, 20 and so on that is not below `least`.
pub fn round_step(least: f64) -> usize {
    let mut steps = (0..9).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)));
    steps
        .find(|&step| step as f64 >= least)
        .unwrap_or(usize::MAX)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_of_a_low_axis_do_not_overlap() {
        let rect = Rect::new(100.0, 0.0, 400.0, 18.0);
        let axis = ValueAxis {
            rect,
            low: 0.0,
            high: 12.0,
            is_whole_numbers: true,
        };
        let mut list = DrawList::default();
        axis.draw(0.0, crate::draw::ThemeName::Dark.theme(), 1.0, &mut list);
        assert_eq!(
            Vec::from_iter(list.labels.iter().map(|it| it.rect.middle_y())),
            [18.0, 3.0]
        );
    }
}
