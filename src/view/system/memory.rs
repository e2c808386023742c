//! The memory in use on one GPU over time, with its peak marked.

use crate::analysis::system::memory::{Level, MemoryCurve};
use crate::draw::{Align, Color, DrawList, Font, Rect, Theme};
use crate::text::format::{bytes, nanoseconds};
use crate::trace::{Span, Ticks, Time};
use crate::view::time_area::whole_px;

/// In points.
const LEFT_MARGIN: f32 = 58.0;
const MARGIN: f32 = 18.0;

pub struct MemoryScene<'a> {
    curve: &'a MemoryCurve,
    /// Where times read 0.
    origin: Time,
    theme: &'a Theme,
    area: Rect,
    plot: Rect,
    pixels_per_point: f32,
}

impl<'a> MemoryScene<'a> {
    pub fn new(
        curve: &'a MemoryCurve,
        origin: Time,
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Self {
        let px = |points| whole_px(points, pixels_per_point);
        let plot = Rect::new(
            area.left + px(LEFT_MARGIN),
            area.top + px(MARGIN),
            area.right,
            area.bottom - px(MARGIN),
        );
        Self {
            curve,
            origin,
            theme,
            area,
            plot,
            pixels_per_point,
        }
    }

    /// Of what is allocated, and of what is reserved.
    pub fn colors(theme: &Theme) -> [Color; 2] {
        [theme.accent.over(theme.background, 0.75), theme.hovered]
    }

    /// The time under a point, and the most memory in it.
    pub fn pick(&self, at: [f32; 2]) -> Option<(Span, Level)> {
        let column = self
            .plot
            .contains(at)
            .then(|| (at[0] - self.plot.left) as usize)?;
        let span = self.curve.span;
        let time = |column: usize| {
            span.start
                + Ticks(
                    (span.length().as_f64() * column as f64 / f64::from(self.plot.width())) as i64,
                )
        };
        Some((
            Span::new(time(column), time(column + 1)),
            self.level_at(column),
        ))
    }

    fn level_at(&self, column: usize) -> Level {
        let levels = &self.curve.levels;
        let [first, end] = [column, column + 1]
            .map(|edge| edge * levels.len() / (self.plot.width() as usize).max(1));
        let own = levels.iter().skip(first).take((end - first).max(1));
        own.fold(Level::default(), |most, level| most.max(*level))
    }

    pub fn draw(&self) -> DrawList {
        let mut list = DrawList::default();
        let px = |points| whole_px(points, self.pixels_per_point);
        let Self {
            curve, theme, plot, ..
        } = *self;
        if plot.is_empty() {
            return list;
        }
        let top = curve.peak.allocated.max(curve.peak.reserved).max(1);
        let y_of =
            |size: i64| (plot.bottom - plot.height() * (size as f64 / top as f64) as f32).round();
        let [allocated, reserved] = Self::colors(theme);
        for column in 0..plot.width() as usize {
            let level = self.level_at(column);
            let x = plot.left + column as f32;
            list.fill_backdrop(
                Rect::new(x, y_of(level.reserved), x + 1.0, plot.bottom),
                reserved,
            );
            list.fill(
                Rect::new(x, y_of(level.allocated), x + 1.0, plot.bottom),
                allocated,
            );
        }
        let step = (top.cast_unsigned() / (plot.height() / px(28.0)).max(2.0) as u64)
            .max(1)
            .next_power_of_two();
        for size in (0..=top.cast_unsigned()).step_by(step as usize) {
            let y = y_of(size.cast_signed());
            list.fill_backdrop(plot.with_y(y, y + 1.0), theme.line);
            list.label(
                bytes(size),
                Rect::new(
                    self.area.left,
                    y - px(8.0),
                    plot.left - px(6.0),
                    y + px(8.0),
                ),
                Font::Caption,
                Align::Right,
                theme.weak_text,
            );
        }
        let at = |time: Time| nanoseconds((time - self.origin).0);
        let below = plot.with_y(plot.bottom, self.area.bottom);
        list.label(
            at(curve.span.start),
            below,
            Font::Caption,
            Align::Left,
            theme.weak_text,
        );
        list.label(
            at(curve.span.end),
            below,
            Font::Caption,
            Align::Right,
            theme.weak_text,
        );
        let share =
            ((curve.peak_time - curve.span.start).as_f64() / curve.span.length().as_f64()) as f32;
        let x = (plot.left + share * plot.width()).floor();
        list.fill(
            Rect::new(x, self.area.top, x + px(1.0), y_of(curve.peak.allocated)),
            theme.warning,
        );
        let above = plot.with_y(self.area.top, plot.top);
        let text = format!(
            "Peak {} at {}",
            bytes(curve.peak.allocated.cast_unsigned()),
            at(curve.peak_time)
        );
        if share < 0.5 {
            list.label(
                text,
                above.with_x(x + px(5.0), plot.right),
                Font::Caption,
                Align::Left,
                theme.warning,
            );
        } else {
            list.label(
                text,
                above.with_x(plot.left, x - px(5.0)),
                Font::Caption,
                Align::Right,
                theme.warning,
            );
        }
        list
    }
}
