//! Instants, lengths and spans in a trace's own clock.

use std::ops::{Add, Sub};

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// What one tick of a trace is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Clock {
    Cycles,
    Nanoseconds,
}

/// A recorded instant.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct Time(pub i64);

/// The distance between two instants.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Pod,
    Zeroable,
    Serialize,
    Deserialize,
)]
#[repr(transparent)]
pub struct Ticks(pub i64);

impl Time {
    /// Stored times lie strictly within this distance of 0, so that any difference fits an `i64`.
    pub const LIMIT: i64 = 1 << 62;

    /// The start of the bucket of `level` that holds this time.
    pub fn rounded_down(self, level: u32) -> Self {
        Self(self.0 >> level << level)
    }
}

impl Ticks {
    pub fn as_f64(self) -> f64 {
        self.0 as f64
    }
}

impl Add<Ticks> for Time {
    type Output = Self;

    fn add(self, ticks: Ticks) -> Self {
        Self(self.0.saturating_add(ticks.0))
    }
}

impl Sub<Ticks> for Time {
    type Output = Self;

    fn sub(self, ticks: Ticks) -> Self {
        Self(self.0.saturating_sub(ticks.0))
    }
}

impl Sub for Time {
    type Output = Ticks;

    fn sub(self, earlier: Self) -> Ticks {
        Ticks(self.0.saturating_sub(earlier.0))
    }
}

/// The instants from `start` up to, but without, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Span {
    pub start: Time,
    pub end: Time,
}

impl Span {
    pub const ALL: Self = Self::new(Time(-Time::LIMIT), Time(Time::LIMIT));

    pub const fn new(start: Time, end: Time) -> Self {
        Self { start, end }
    }

    /// From the earlier of two times to the later.
    pub fn between(one: Time, other: Time) -> Self {
        Self::new(one.min(other), one.max(other))
    }

    /// The one tick that begins at `time`.
    pub fn instant(time: Time) -> Self {
        Self::new(time, time + Ticks(1))
    }

    pub fn length(self) -> Ticks {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.end <= self.start
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.start.max(other.start) < self.end.min(other.end)
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    pub fn with_margin(self, margin: Ticks) -> Self {
        Self::new(self.start - margin, self.end + margin)
    }

    /// The whole buckets of `level` that it touches. It is not empty.
    pub fn widened(self, level: u32) -> Self {
        let last = (self.end.0 - 1) >> level;
        Self::new(self.start.rounded_down(level), Time((last + 1) << level))
    }

    pub fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }
}

impl Add<Ticks> for Span {
    type Output = Self;

    fn add(self, ticks: Ticks) -> Self {
        Self::new(self.start + ticks, self.end + ticks)
    }
}

impl Sub<Ticks> for Span {
    type Output = Self;

    fn sub(self, ticks: Ticks) -> Self {
        Self::new(self.start - ticks, self.end - ticks)
    }
}
