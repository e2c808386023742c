//! The histogram of cost over the lines of the ISA.

use std::ops::RangeInclusive;

use super::colors::token_color;
use crate::analysis::thread::hotspot::Bin;
use crate::draw::{Align, DrawList, Font, Rect, Theme};
use crate::state::thread::ThreadDocument;
use crate::trace::thread::TokenType;
use crate::view::time_area::{VALUE_GUTTER, whole_px};
use crate::view::value_axis::ValueAxis;

pub struct HotspotScene<'a> {
    bins: &'a [Bin],
    marked: Option<RangeInclusive<u32>>,
    theme: &'a Theme,
    area: Rect,
    axis: ValueAxis,
    pixels_per_point: f32,
}

impl<'a> HotspotScene<'a> {
    pub fn of(
        document: &ThreadDocument,
        bins: &'a [Bin],
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Self {
        let px = |points| whole_px(points, pixels_per_point);
        let selection = &document.selection;
        let rect = Rect::new(
            area.left + px(VALUE_GUTTER),
            area.top + px(24.0),
            area.right - px(12.0),
            (area.bottom - px(24.0)).max(area.top + px(25.0)),
        );
        let high = bins.iter().map(|bin| bin.cycles).fold(1, u64::max) as f64;
        Self {
            bins,
            marked: selection
                .marked_lines
                .clone()
                .or(selection.line.map(|line| line..=line)),
            theme,
            area,
            axis: ValueAxis {
                rect,
                low: 0.0,
                high,
                is_whole_numbers: true,
            },
            pixels_per_point,
        }
    }

    /// From the top of the histogram to its bottom.
    pub fn rect_of(&self, index: usize) -> Rect {
        let rect = self.axis.rect;
        let edge = |index: usize| {
            (rect.left + rect.width() * index as f32 / self.bins.len() as f32).round()
        };
        rect.with_x(edge(index), edge(index + 1).max(edge(index) + 1.0))
    }

    /// Of bins that share a pixel, the tallest.
    pub fn pick(&self, [x, y]: [f32; 2]) -> Option<usize> {
        let is_under = |&index: &usize| {
            self.rect_of(index)
                .with_y(self.area.top, self.area.bottom)
                .contains([x, y])
        };
        (0..self.bins.len())
            .filter(is_under)
            .max_by_key(|&index| self.bins[index].cycles)
    }

    pub fn draw(&self, hovered: Option<usize>) -> DrawList {
        let theme = self.theme;
        let px = |points| whole_px(points, self.pixels_per_point);
        let mut list = DrawList::default();
        let plot = self.axis.rect;
        let mut labelled_until = plot.left;
        for (index, bin) in self.bins.iter().enumerate() {
            let column = self.rect_of(index);
            let is_marked = |lines: &RangeInclusive<u32>| {
                *lines.start() <= bin.last_line && bin.first_line <= *lines.end()
            };
            if self.marked.as_ref().is_some_and(is_marked) {
                list.fill_backdrop(column, theme.selected(theme.highlight));
            } else if hovered == Some(index) {
                list.fill_backdrop(column, theme.raised);
            }
            let gap = (column.width() / 10.0).round().min(px(4.0));
            let bar = column.with_x(column.left + gap, column.right - gap);
            let mut below = 0;
            for (kind, cycles) in TokenType::ALL
                .into_iter()
                .zip(bin.by_type)
                .filter(|&(_, cycles)| cycles > 0)
            {
                let [bottom, top] =
                    [below, below + cycles].map(|cycles| self.axis.y_of(cycles as f64));
                list.fill(
                    bar.with_y(top.min(plot.bottom - 1.0), bottom),
                    token_color(theme, kind),
                );
                below += cycles;
            }
            if column.left >= labelled_until {
                let text = bin.first_line.to_string();
                labelled_until = column.left + px(text.len() as f32 * Font::ADVANCE + 18.0);
                let label = Rect::new(
                    column.left + px(4.0),
                    plot.bottom + px(2.0),
                    self.area.right,
                    self.area.bottom - px(4.0),
                );
                list.fill(
                    Rect::new(
                        column.left,
                        plot.bottom,
                        column.left + 1.0,
                        plot.bottom + px(12.0),
                    ),
                    theme.line,
                );
                list.label(text, label, Font::Caption, Align::Left, theme.weak_text);
            }
        }
        self.axis
            .draw(self.area.left, theme, self.pixels_per_point, &mut list);
        let title = Rect::new(plot.left, self.area.top, plot.right, plot.top - px(4.0));
        list.label(
            "Cycles, by line of the ISA",
            title,
            Font::Caption,
            Align::Left,
            theme.weak_text,
        );
        list
    }
}
