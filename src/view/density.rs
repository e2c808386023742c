//! The density strip: the whole trace at a glance, with the visible range marked.

use super::scale::Scale;
use super::time_area::TimeArea;
use crate::analysis::density::Density;
use crate::draw::{Align, Cell, DrawList, Font, Rect, Strip};
use crate::state::Viewport;
use crate::trace::{Span, Ticks};

/// The visible range stays wide enough to see and to grab, in points.
const MIN_WINDOW_WIDTH: f32 = 6.0;

/// The height of a column that holds anything at all.
const LOWEST_FILL: f32 = 0.06;

pub struct DensityStrip<'a> {
    time_area: TimeArea<'a>,
    plot: Rect,
    pub scale: Scale,
}

impl<'a> DensityStrip<'a> {
    pub fn new(time_area: TimeArea<'a>) -> Self {
        let rect = time_area.area;
        let plot = time_area.canvas().with_y(
            rect.top + time_area.px(6.0),
            rect.bottom - time_area.px(4.0),
        );
        let bounds = time_area.axis.bounds;
        Self {
            time_area,
            plot,
            scale: Scale::new(Viewport::of(bounds), bounds.start, plot),
        }
    }

    /// The visible range.
    pub fn window(&self) -> Rect {
        let span = self.time_area.axis.shown.span();
        let [left, right] = [span.start, span.end].map(|time| self.scale.px_from_time(time));
        let width = (right - left).max(self.time_area.px(MIN_WINDOW_WIDTH));
        let left = ((left + right - width) / 2.0)
            .round()
            .min(self.plot.right - width)
            .max(self.plot.left);
        self.plot.with_x(left, left + width).with_y(
            self.plot.top - self.time_area.px(2.0),
            self.plot.bottom + self.time_area.px(2.0),
        )
    }

    /// The bin at `x`, and how many events start in it.
    pub fn bin_at(&self, x: f32) -> Option<(Span, u64)> {
        let Density { grid, counts, .. } = self.time_area.axis.density.as_ref()?;
        let bin = (self.scale.time_from_px(x) - grid.start).0 >> grid.bin_bits;
        let count = *counts.get(usize::try_from(bin).ok()?)?;
        let start = grid.start + Ticks(bin << grid.bin_bits);
        Some((Span::new(start, start + Ticks(1 << grid.bin_bits)), count))
    }

    pub fn draw(&self, caption: &str) -> DrawList {
        let time_area = self.time_area;
        let plot = self.plot;
        let window = self.window();
        let theme = time_area.theme;
        let mut list = DrawList::default();
        let caption_rect = plot.with_x(time_area.area.left + time_area.px(8.0), plot.left);
        list.label(
            caption,
            caption_rect,
            Font::Caption,
            Align::Left,
            theme.weak_text,
        );
        list.fill_backdrop(window, theme.accent.over(theme.background, 0.1));
        if let Some(density) = &time_area.axis.density {
            self.draw_histogram(&self.fills(density), window, &mut list);
        }
        if let Some(span) = time_area.selected {
            let x = self.scale.px_from_time(span.start);
            list.fill(
                plot.with_x(x - 1.0, x + time_area.px(1.0))
                    .intersection(plot),
                theme.highlight,
            );
        }
        // The frame lies outside the range, where it hides no bin.
        let window = window.with_x(
            window.left - time_area.px(1.0),
            window.right + time_area.px(1.0),
        );
        list.outline(window, time_area.px(1.0), theme.accent, window);
        let grip = time_area.px(3.0);
        let reach = time_area.px(7.0);
        for left in [
            window.left + time_area.px(1.0) - grip,
            window.right - time_area.px(1.0),
        ] {
            list.fill(
                Rect::new(
                    left,
                    window.middle_y().round() - reach,
                    left + grip,
                    window.middle_y().round() + reach,
                ),
                theme.accent,
            );
        }
        list
    }

    fn draw_histogram(&self, fills: &[f32], window: Rect, list: &mut DrawList) {
        let theme = self.time_area.theme;
        let plot = self.plot;
        let inside = theme.accent.over(theme.background, 0.5);
        let outside = theme.weak_text.over(theme.background, 0.3);
        let x_of = |column: usize| plot.left + column as f32;
        let color_at = |x| {
            if (window.left..window.right).contains(&x) {
                inside
            } else {
                outside
            }
        };
        list.cells = fills
            .iter()
            .enumerate()
            .map(|(column, &fill)| Cell::new(color_at(x_of(column)), fill))
            .collect();
        list.cell_columns = fills.len();
        list.strips.push(Strip {
            rect: plot,
            first_column: 0,
            front_row: 0,
            back_row: 0,
        });
        list.fill(plot.with_y(plot.bottom, plot.bottom + 1.0), theme.line);
    }

    /// The height of each pixel column: the mean rate of starts in it, against the highest.
    fn fills(&self, Density { grid, counts, .. }: &Density) -> Vec<f32> {
        let bins_per_px = self.scale.ticks_per_px() / (1_u64 << grid.bin_bits) as f64;
        let rate = |column: usize| {
            let from = column as f64 * bins_per_px;
            let to = (column + 1) as f64 * bins_per_px;
            let share = |bin: usize| to.min(bin as f64 + 1.0) - from.max(bin as f64);
            (from as usize..(to.ceil() as usize).min(counts.len()))
                .map(|bin| counts[bin] as f64 * share(bin))
                .sum()
        };
        let rates: Vec<f64> = (0..self.scale.columns()).map(rate).collect();
        let mut ranked: Vec<f64> = rates.iter().copied().filter(|&rate| rate > 0.0).collect();
        ranked.sort_unstable_by(f64::total_cmp);
        // All slots fill at once when a kernel starts. That one spike is cut, or it would flatten
        // the rest.
        let highest = ranked.last().map_or(1.0, |&top| {
            let percentile_98 = ranked[ranked.len() * 98 / 100];
            top.min(2.0 * percentile_98)
        });
        rates
            .iter()
            .map(|&rate| {
                if rate > 0.0 {
                    ((rate / highest) as f32).clamp(LOWEST_FILL, 1.0)
                } else {
                    0.0
                }
            })
            .collect()
    }
}
