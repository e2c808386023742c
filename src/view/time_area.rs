//! What every view over time has: an area with names on its left, and an axis along the rest.

use super::scale::Scale;
use crate::draw::{DrawList, Font, Rect, Theme};
use crate::state::{Axis, AxisId, RangeFilter, Timeline};
use crate::trace::{Clock, Span, Time};

#[derive(Clone, Copy)]
pub struct TimeArea<'a> {
    pub axis: &'a Axis,
    pub theme: &'a Theme,
    pub area: Rect,
    /// The width of the names, in points.
    pub gutter: f32,
    /// Physical pixels in a point.
    pub pixels_per_point: f32,
    /// Where the ruler reads 0.
    pub origin: Time,
    pub clock: Clock,
    /// Ticks in a second, where they are cycles and that is known.
    pub cycles_hz: Option<f64>,
    /// On the shared clock.
    pub selected: Option<Span>,
}

/// Room for the figures of a value axis, in points.
pub const VALUE_GUTTER: f32 = 76.0;

impl<'a> TimeArea<'a> {
    /// `area` is in pixels, and `gutter` in points.
    pub fn of(
        timeline: &'a dyn Timeline,
        axis: AxisId,
        theme: &'a Theme,
        area: Rect,
        gutter: f32,
        pixels_per_point: f32,
    ) -> Self {
        let trace = timeline.trace();
        Self {
            axis: &timeline.axes()[axis.0],
            theme,
            area,
            gutter,
            pixels_per_point,
            origin: trace.span().start,
            clock: trace.trace().clock(),
            cycles_hz: timeline.cycles_hz(),
            selected: timeline.selected_span(),
        }
    }

    /// Tints the range filter. One that is only started reaches to `pointer`.
    pub fn draw_range(
        &self,
        range: RangeFilter,
        pointer: Option<Time>,
        scale: &super::Scale,
        list: &mut DrawList,
    ) {
        let span = match range {
            RangeFilter::None => return,
            RangeFilter::Started(from) => Span::between(from, pointer.unwrap_or(from)),
            RangeFilter::Set(span) => span,
        };
        let canvas = self.canvas();
        let [left, right] = [span.start, span.end].map(|time| scale.px_from_time(time));
        list.fill(
            canvas.with_x(left, right).intersection(canvas),
            self.theme.highlight.with_alpha(0.1),
        );
        for x in [left, right] {
            list.fill(
                canvas.with_x(x, x + self.px(1.0)).intersection(canvas),
                self.theme.highlight,
            );
        }
    }

    /// The part of `area` that shows time.
    pub fn canvas(&self) -> Rect {
        let left = self.area.left + self.px(self.gutter);
        self.area.with_x(left, self.area.right.max(left + 1.0))
    }

    pub fn scale(&self) -> Scale {
        Scale::new(self.axis.shown, self.axis.bounds.start, self.canvas())
    }

    pub(super) fn px(&self, points: f32) -> f32 {
        whole_px(points, self.pixels_per_point)
    }

    pub(super) fn text_width(&self, text: &str) -> f32 {
        self.px(text.chars().count() as f32 * Font::ADVANCE)
    }
}

/// Points as whole pixels.
pub(super) fn whole_px(points: f32, pixels_per_point: f32) -> f32 {
    (points * pixels_per_point).round().max(1.0)
}
