//! Adding events to buckets, which is the hottest loop of an import and of a frame.

use std::hint::select_unpredictable;

use multiversion::multiversion;

use super::{Buckets, CLASSES, COUNT, STALLED, START_COLUMNS, UNION};
use crate::trace::event::EventColumns;
use crate::trace::packing::{Column, RowSet, bits, rows_where};
use crate::trace::{Event, Span, Time};

/// Times are right only once [`Self::settle`] has run.
impl Buckets {
    /// Adds the parts of some events that lie within `clip`, which is whole buckets. All of them
    /// overlap it.
    pub(in crate::trace) fn add(&mut self, events: &EventColumns, rows: RowSet, clip: Span) {
        let classes = add_rows(self, events, rows, clip);
        if classes != 0 {
            self.used |= classes | 1 << STALLED | START_COLUMNS;
            self.unsettle(classes | 1 << STALLED, clip);
        }
    }

    /// Adds a stretch in which something runs. Stretches do not overlap.
    pub(in crate::trace) fn add_to_union(&mut self, span: Span) {
        let [from, to] = [span.start, span.end].map(|time| time.0.abs_diff(self.start_of(0).0));
        let column = UNION * self.stride;
        self.adder().cover(column, from, to);
        self.used |= 1 << UNION;
        self.unsettle(1 << UNION, span);
    }

    /// Takes the time and the count of an event within `clip` away again. It may stay the longest.
    pub(in crate::trace) fn remove(&mut self, event: &Event, clip: Span) {
        let class = event.class as usize % CLASSES;
        let origin = self.start_of(0);
        let stride = self.stride;
        let offset = |time: Time| time.clamp(clip.start, clip.end).0.abs_diff(origin.0);
        for (column, end) in [(class, event.end()), (STALLED, event.start + event.stall)] {
            self.adder()
                .cover_times(-1, column * stride, offset(event.start), offset(end));
        }
        if event.start >= clip.start {
            let cell = COUNT * stride + self.position_of(event.start);
            self.values[cell] = self.values[cell].saturating_sub(1);
        }
        self.used |= 1 << class | 1 << STALLED;
        self.unsettle(
            1 << class | 1 << STALLED,
            clip.intersection(event.footprint()),
        );
    }

    fn unsettle(&mut self, columns: u32, span: Span) {
        let own = self.position_of(span.start)..self.position_of(span.end);
        let hull = self.unsettled_hull.take().unwrap_or(own.clone());
        self.unsettled_hull = Some(hull.start.min(own.start)..hull.end.max(own.end));
        self.unsettled |= columns;
    }

    #[inline(always)]
    fn adder(&mut self) -> Adder<'_> {
        let stride = self.stride;
        let (times, rest) = self.values.split_at_mut(COUNT * stride);
        let (counts, rest) = rest.split_at_mut(stride);
        let (lengths, rest) = rest.split_at_mut(stride);
        let names = &mut rest[..stride];
        let opened = &mut self.opened[..COUNT * stride];
        Adder {
            level: self.level % 64,
            times,
            opened,
            counts,
            lengths,
            names,
        }
    }
}

/// The greater of two lengths, each with its name. A branch here would often be mispredicted.
#[inline(always)]
pub fn longer(left: (u64, u64), right: (u64, u64)) -> (u64, u64) {
    let rank = |(length, name): (u64, u64)| u128::from(length) << 64 | u128::from(name);
    let is_right = rank(right) > rank(left);
    (
        select_unpredictable(is_right, right.0, left.0),
        select_unpredictable(is_right, right.1, left.1),
    )
}

/// A column of `times` is named by its first cell. Ticks count from the first bucket.
struct Adder<'a> {
    level: u32,
    times: &'a mut [u64],
    opened: &'a mut [i32],
    counts: &'a mut [u64],
    lengths: &'a mut [u64],
    names: &'a mut [u64],
}

impl Adder<'_> {
    #[inline(always)]
    fn cover(&mut self, column: usize, from: u64, to: u64) {
        self.cover_times(1, column, from, to);
    }

    /// Marks only the two ends, so that a long event costs no more than a short one.
    #[inline(always)]
    fn cover_times(&mut self, times: i32, column: usize, from: u64, to: u64) {
        let within = (1 << self.level) - 1;
        let factor = i64::from(times).cast_unsigned();
        let [first, last] = [from, to].map(|ticks| column + (ticks >> self.level) as usize);
        let leaves = first != last;
        let head = (u64::from(leaves) << self.level).wrapping_sub(from & within);
        self.add_ticks(first, head.wrapping_mul(factor));
        self.add_ticks(last, (to & within).wrapping_mul(factor));
        self.opened[first + usize::from(leaves)] += times;
        self.opened[last] -= times;
    }

    #[inline(always)]
    fn add_start(&mut self, at: usize, longest: (u64, u64)) {
        self.counts[at] += 1;
        (self.lengths[at], self.names[at]) = longer((self.lengths[at], self.names[at]), longest);
    }

    #[inline(always)]
    fn add_ticks(&mut self, cell: usize, ticks: u64) {
        self.times[cell] = self.times[cell].wrapping_add(ticks);
    }
}

/// Returns a bit for each class that it met.
#[multiversion(targets("x86_64+avx2+bmi1+bmi2"))]
fn add_rows(buckets: &mut Buckets, events: &EventColumns, rows: RowSet, clip: Span) -> u32 {
    let stride = buckets.stride;
    let origin = buckets.start_of(0).0;
    let mut adder = buckets.adder();
    let offset = |time: i64| {
        time.max(clip.start.0)
            .min(clip.end.0)
            .wrapping_sub(origin)
            .cast_unsigned()
    };
    // Most events lie within one bucket, and need neither clipping nor a mark at each end.
    let level = adder.level;
    let first = clip.start.0.cast_unsigned();
    let room = clip.length().0.cast_unsigned();
    let lengths: Column = std::array::from_fn(|row| events.length(row).cast_unsigned());
    let within = rows
        & rows_where(|row| {
            let into = events.start[row].wrapping_sub(first);
            let length = lengths[row];
            (into < room) & ((into ^ into.wrapping_add(length.saturating_sub(1))) >> level == 0)
        });
    let mut classes = 0;
    for row in bits(within) {
        let at = (events.start[row].wrapping_sub(origin.cast_unsigned()) >> level) as usize;
        let class = events.class[row] as usize % CLASSES;
        classes |= 1 << class;
        adder.add_ticks(class * stride + at, lengths[row]);
        adder.add_ticks(STALLED * stride + at, events.stall[row]);
        adder.add_start(at, (lengths[row], events.name[row]));
    }
    for row in bits(rows & !within) {
        let event = events.event(row);
        let class = events.class[row] as usize % CLASSES;
        let from = offset(event.start.0);
        let to = offset(event.end().0);
        classes |= 1 << class;
        adder.cover(class * stride, from, to);
        if event.stall.0 > 0 {
            adder.cover(
                STALLED * stride,
                from,
                offset(event.start.0.wrapping_add(event.stall.0)),
            );
        }
        if event.start >= clip.start {
            adder.add_start((from >> level) as usize, (lengths[row], events.name[row]));
        }
    }
    classes
}
