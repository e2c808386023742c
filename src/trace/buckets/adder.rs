//! Adding events to buckets, which is the hottest loop of an import.

use std::hint::select_unpredictable;

use super::{Buckets, CLASSES, COUNT, STALLED, START_COLUMNS, UNION};
use crate::trace::{Event, Span, Time};

impl Buckets {
    /// `clip` is whole buckets. Times are right only once the adder has finished and [`Self::settle`] has run.
    pub(in crate::trace) fn adder(&mut self, clip: Span) -> Adder<'_> {
        let stride = self.stride;
        let (times, rest) = self.values.split_at_mut(COUNT * stride);
        let (counts, rest) = rest.split_at_mut(stride);
        let (lengths, rest) = rest.split_at_mut(stride);
        Adder {
            clip,
            origin: self.first << self.level,
            level: self.level,
            stride,
            times,
            opened: &mut self.opened[..COUNT * stride],
            counts,
            lengths,
            names: &mut rest[..stride],
            used: &mut self.used,
            run: Run::default(),
        }
    }
}

/// The greater of two lengths, each with its name. A branch here would often be mispredicted.
#[inline(always)]
pub fn longer(left: (u64, u64), right: (u64, u64)) -> (u64, u64) {
    let rank = |(length, name): (u64, u64)| u128::from(length) << 64 | u128::from(name);
    let is_right = rank(right) > rank(left);
    (select_unpredictable(is_right, right.0, left.0), select_unpredictable(is_right, right.1, left.1))
}

/// Adds the parts of events that lie within `clip` to buckets.
pub struct Adder<'a> {
    clip: Span,
    origin: i64,
    level: u32,
    stride: usize,
    times: &'a mut [u64],
    opened: &'a mut [i32],
    counts: &'a mut [u64],
    lengths: &'a mut [u64],
    names: &'a mut [u64],
    used: &'a mut u32,
    run: Run,
}

/// Consecutive events that lie wholly in one bucket. Their sums stay in registers until it is left.
#[derive(Clone, Copy, Default)]
struct Run {
    at: usize,
    /// The bucket's ticks; none if it lies past `clip`.
    start: i64,
    length: u64,
    count: u64,
    stalled: u64,
    longest: (u64, u64),
    classes: u32,
}

impl Adder<'_> {
    /// The event's footprint overlaps `clip`.
    #[inline(always)]
    pub fn add(&mut self, event: &Event) {
        let class = event.class as usize % CLASSES;
        let own = (event.length().0.cast_unsigned(), event.name.into());
        let into_run = event.start.0.wrapping_sub(self.run.start).cast_unsigned();
        if into_run < self.run.length && own.0 <= self.run.length - into_run {
            self.run.count += 1;
            self.run.stalled += event.stall.0.cast_unsigned();
            self.run.longest = longer(self.run.longest, own);
            self.run.classes |= 1 << class;
            self.add_ticks(class * self.stride + self.run.at, own.0);
            return;
        }
        self.end_run();
        let (start, end) = (event.start.max(self.clip.start), event.end().min(self.clip.end));
        let stall_end = Time(event.start.0.wrapping_add(event.stall.0)).max(start).min(end);
        self.cover(class, self.offset_of(start), self.offset_of(end));
        self.cover(STALLED, self.offset_of(start), self.offset_of(stall_end));
        if event.start >= self.clip.start {
            self.add_starts((self.offset_of(start) >> self.level) as usize, 1, own);
        }
        // The next event most likely starts in the bucket where this one ends.
        let start = end.rounded_down(self.level);
        let length = (self.clip.end - start).0.min(1 << self.level).cast_unsigned();
        let (at, classes) = ((self.offset_of(end) >> self.level) as usize, self.run.classes | 1 << class);
        self.run = Run { at, start: start.0, length, classes, ..Run::default() };
    }

    #[inline(always)]
    pub fn finish(mut self) {
        self.end_run();
        if self.run.classes != 0 {
            *self.used |= self.run.classes | 1 << STALLED | START_COLUMNS;
        }
    }

    #[inline(always)]
    fn end_run(&mut self) {
        let Run { at, count, stalled, longest, .. } = self.run;
        self.add_starts(at, count, longest);
        self.add_ticks(STALLED * self.stride + at, stalled);
    }

    #[inline(always)]
    fn add_starts(&mut self, at: usize, count: u64, longest: (u64, u64)) {
        self.counts[at] += count;
        (self.lengths[at], self.names[at]) = longer((self.lengths[at], self.names[at]), longest);
    }

    /// Adds a stretch in which something runs. Stretches do not overlap.
    pub fn add_to_union(&mut self, span: Span) {
        *self.used |= 1 << UNION;
        self.cover(UNION, self.offset_of(span.start), self.offset_of(span.end));
    }

    /// Marks only the two ends, so that a long event costs no more than a short one.
    #[inline(always)]
    fn cover(&mut self, column: usize, start: u64, end: u64) {
        let within = (1 << self.level) - 1;
        let first = column * self.stride + (start >> self.level) as usize;
        let last = column * self.stride + (end >> self.level) as usize;
        self.add_ticks(first, (start & within).wrapping_neg());
        self.add_ticks(last, end & within);
        self.opened[first] += 1;
        self.opened[last] -= 1;
    }

    #[inline(always)]
    fn add_ticks(&mut self, cell: usize, ticks: u64) {
        self.times[cell] = self.times[cell].wrapping_add(ticks);
    }

    #[inline(always)]
    fn offset_of(&self, time: Time) -> u64 {
        time.0.wrapping_sub(self.origin).cast_unsigned()
    }
}
