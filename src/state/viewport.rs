//! The stretch of time in view.

use crate::trace::{Span, Ticks, Time};

/// The left edge is a whole tick and a fraction, so that it stays exact above 2^53.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    origin: Time,
    fraction: f64,
    length: f64,
}

impl Viewport {
    /// The deepest zoom, at which one tick is a sixteenth of the canvas.
    pub const SHORTEST: f64 = 16.0;

    pub fn of(span: Span) -> Self {
        Self {
            origin: span.start,
            fraction: 0.0,
            length: span.length().as_f64().max(Self::SHORTEST),
        }
    }

    /// In ticks.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The whole ticks that are at least partly in view.
    pub fn span(&self) -> Span {
        Span::new(
            self.origin,
            self.origin + Ticks((self.fraction + self.length).ceil() as i64),
        )
    }

    /// How far `time` lies right of the left edge.
    #[inline]
    pub fn ticks_to(&self, time: Time) -> f64 {
        (time - self.origin).as_f64() - self.fraction
    }

    /// The tick that lies this far right of the left edge.
    #[inline]
    pub fn time_after(&self, ticks: f64) -> Time {
        self.origin + Ticks((self.fraction + ticks).floor() as i64)
    }

    pub fn shifted(self, ticks: f64) -> Self {
        let moved = self.fraction + ticks;
        Self {
            origin: self.time_after(ticks),
            fraction: moved - moved.floor(),
            ..self
        }
    }

    /// The time at `anchor`, a fraction of the width, stays where it is.
    pub fn zoomed(self, anchor: f64, factor: f64, bounds: Span) -> Self {
        let length = (self.length / factor).clamp(Self::SHORTEST, Self::of(bounds).length);
        Self {
            length,
            ..self.shifted(anchor * (self.length - length))
        }
        .within(bounds)
    }

    pub fn within(self, bounds: Span) -> Self {
        let whole = Self::of(bounds);
        if self.length >= whole.length {
            whole
        } else if self.origin < bounds.start {
            Self {
                length: self.length,
                ..whole
            }
        } else if self.ticks_to(bounds.end) < self.length {
            Self {
                origin: bounds.end,
                fraction: 0.0,
                ..self
            }
            .shifted(-self.length)
        } else {
            self
        }
    }

    /// A share of the way to `target`. The length changes by a steady ratio, and the one time that
    /// is at the same place in both stays there.
    pub fn eased_towards(self, target: Self, share: f64) -> Self {
        let distance = self.ticks_to(target.origin) + target.fraction;
        let growth = target.length - self.length;
        if distance.abs() + growth.abs() < target.length * 1e-3 {
            return target;
        }
        let length = self.length * (target.length / self.length).powf(share);
        let travelled = if growth.abs() > self.length * 1e-6 {
            (length - self.length) / growth
        } else {
            share
        };
        Self {
            length,
            ..self.shifted(distance * travelled)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const EPOCH: i64 = 1_798_000_000_000_000_001;
    const BOUNDS: Span = Span::new(Time(EPOCH), Time(EPOCH + 1_000_000_000));

    #[test]
    fn a_zoom_keeps_the_tick_under_its_anchor_all_the_way_down() {
        let under_anchor = |view: Viewport| view.time_after(0.3125 * view.length() + 0.01);
        let mut shown = Viewport::of(BOUNDS);
        let mut target = Viewport::of(BOUNDS);
        for _ in 0..200 {
            target = target.zoomed(0.3125, 1.3, BOUNDS);
            shown = shown.eased_towards(target, 0.3);
            assert_eq!(under_anchor(shown), Time(EPOCH + 312_500_000));
        }
        assert_eq!(shown, target);
        assert_eq!(shown.length(), Viewport::SHORTEST);
    }

    #[test]
    fn a_view_cannot_leave_the_trace() {
        let zoomed = Viewport::of(BOUNDS).zoomed(0.5, 1000.0, BOUNDS);
        assert_eq!(
            zoomed.shifted(-1e12).within(BOUNDS).span().start,
            BOUNDS.start
        );
        assert_eq!(zoomed.shifted(1e12).within(BOUNDS).span().end, BOUNDS.end);
        assert_eq!(zoomed.zoomed(0.1, 1e-9, BOUNDS).span(), BOUNDS);
    }
}
