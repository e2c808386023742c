//! What every view over time has: an area with names on its left, and an axis along the rest.

use super::scale::Scale;
use crate::draw::{Font, Rect, Theme};
use crate::state::Axis;
use crate::state::thread::{Document, ViewKind};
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
    /// All open views get one gutter, so that a time lies at one place in all of them.
    pub fn of(
        document: &'a Document,
        view: ViewKind,
        theme: &'a Theme,
        area: Rect,
        pixels_per_point: f32,
    ) -> Self {
        let details = &document.thread.details;
        let gutter_of = |view: ViewKind| match view.has_rows() {
            true => super::gutter_width(document.timeline_of(view).rows),
            false => VALUE_GUTTER,
        };
        Self {
            axis: document.axis_of(view),
            theme,
            area,
            gutter: document
                .stack
                .views()
                .map(gutter_of)
                .fold(VALUE_GUTTER, f32::max),
            pixels_per_point,
            origin: details.span.start,
            clock: document.thread.trace.clock(),
            cycles_hz: details.shader_hz,
            selected: document.selected_span().map(|(_, span)| span),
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
