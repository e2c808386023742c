//! Between time and the pixels of one canvas.

use crate::draw::Rect;
use crate::state::Viewport;
use crate::trace::{Span, Ticks, Time};

#[derive(Clone, Copy, Debug)]
pub struct Scale {
    viewport: Viewport,
    left_px: f32,
    columns: usize,
    ticks_per_px: f64,
    level: u32,
}

impl Scale {
    /// Pixels sit on a fixed grid that begins at `anchor`. A pan then moves the picture by whole
    /// pixels and changes none of them, so it does not shimmer.
    pub fn new(viewport: Viewport, anchor: Time, canvas: Rect) -> Self {
        let columns = canvas.width().max(1.0) as usize;
        let ticks_per_px = viewport.length() / columns as f64;
        let from_anchor = -viewport.ticks_to(anchor) / ticks_per_px;
        let viewport = viewport.shifted((from_anchor.round() - from_anchor) * ticks_per_px);
        Self {
            viewport,
            left_px: canvas.left,
            columns,
            ticks_per_px,
            level: (ticks_per_px as u64).max(1).ilog2(),
        }
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn ticks_per_px(&self) -> f64 {
        self.ticks_per_px
    }

    /// The same scale with buckets just over a pixel, which halves the work for rows too thin to
    /// show the difference.
    pub fn coarser(self) -> Self {
        Self {
            level: self.level + u32::from(self.ticks_per_px > 1.0),
            ..self
        }
    }

    /// The level of the buckets, which are just under a pixel.
    pub fn level(&self) -> u32 {
        self.level
    }

    pub fn span(&self) -> Span {
        self.viewport.span()
    }

    /// A whole pixel. Far times are held a little outside the canvas, where an `f32` is still
    /// exact.
    #[inline]
    pub fn px_from_time(&self, time: Time) -> f32 {
        let column = (self.viewport.ticks_to(time) / self.ticks_per_px)
            .clamp(-4096.0, self.columns as f64 + 4096.0);
        self.left_px + (column + 4096.5) as u32 as f32 - 4096.0
    }

    pub fn time_from_px(&self, x: f32) -> Time {
        self.viewport
            .time_after(f64::from(x - self.left_px) * self.ticks_per_px)
    }

    /// The boundary between ticks that is nearest to `x`.
    pub fn nearest_tick(&self, x: f32) -> Time {
        self.viewport
            .time_after(f64::from(x - self.left_px) * self.ticks_per_px + 0.5)
    }

    /// The view, widened to whole buckets.
    pub fn span_of_columns(&self) -> Span {
        self.span_of_column(0)
            .hull(self.span_of_column(self.columns - 1))
            .hull(self.span())
    }

    /// The whole buckets that a pixel column shows: at least one, and each in only one column
    /// unless a bucket is wider than a pixel.
    pub fn span_of_column(&self, column: usize) -> Span {
        let [start, end] = [column, column + 1].map(|column| self.start_of_column(column));
        Span::new(start, end.max(start + Ticks(1 << self.level)))
    }

    #[inline]
    pub fn start_of_column(&self, column: usize) -> Time {
        // The nudge keeps an edge that falls exactly on a tick from rounding either way as the view
        // pans.
        self.viewport
            .time_after((column as f64 + 1e-4) * self.ticks_per_px)
            .rounded_down(self.level)
    }
}
