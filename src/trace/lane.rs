//! Lanes of events, and reading them by time or by ordinal.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use multiversion::multiversion;
use serde::{Deserialize, Serialize};

use super::packing::{BLOCK_ROWS, Column, RowSet, Unpacker, bits, rows_where};
use super::store::{Array, BlockRef, Store, partition_point};
use super::time::{Span, Ticks, Time};

/// A token, a wave state, a wave on its slot, or a slice of a system trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Event {
    pub start: Time,
    pub duration: Ticks,
    /// The leading part in which the event waited.
    pub stall: Ticks,
    /// An ISA line, a kernel id or an interned name.
    pub name: u32,
    /// What summaries add time up by; below [`CLASSES`](super::CLASSES).
    pub class: u32,
}

impl Event {
    /// How long the event is drawn. A recorded stall can exceed its duration.
    pub fn length(&self) -> Ticks {
        self.duration.max(self.stall)
    }

    pub fn end(&self) -> Time {
        Time(self.start.0.wrapping_add(self.length().0))
    }

    /// The ticks at which a query finds the event. One of no length is found at its start.
    pub fn footprint(&self) -> Span {
        Span::new(
            self.start,
            Time(self.start.0.wrapping_add(self.length().0.max(1))),
        )
    }
}

/// The index record of up to [`BLOCK_ROWS`] events.
///
/// `reach` and `floor` never fall along a lane, so they can be searched even where events overlap
/// or are out of order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LaneBlock {
    /// The greatest end in this block and those before it.
    pub reach: Time,
    /// The least start in this block and those after it.
    pub floor: Time,
    /// The greatest end in this block.
    pub end: Time,
    /// The ordinal of the first event, above 8 bits that count the events.
    pub ordinals: u64,
    pub block: BlockRef,
}

impl LaneBlock {
    pub fn ordinals(&self) -> Range<u64> {
        let first = self.ordinals >> 8;
        first..first + (self.ordinals & 0xff).min(BLOCK_ROWS as u64)
    }

    fn rows(&self) -> usize {
        let ordinals = self.ordinals();
        (ordinals.end - ordinals.start) as usize
    }
}

/// Where a lane lies in the store.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lane {
    pub(super) blocks: Array<LaneBlock>,
    pub events: u64,
    /// The hull of the events' footprints.
    pub extent: Option<Span>,
}

/// The columns of one block, in the order in which they are packed.
pub struct EventColumns {
    pub start: Column,
    pub duration: Column,
    pub stall: Column,
    pub name: Column,
    pub class: Column,
}

impl EventColumns {
    pub const EMPTY: Self = Self {
        start: [0; BLOCK_ROWS],
        duration: [0; BLOCK_ROWS],
        stall: [0; BLOCK_ROWS],
        name: [0; BLOCK_ROWS],
        class: [0; BLOCK_ROWS],
    };
    const NAME_POSITION: usize = 3;

    pub fn each(&mut self) -> [&mut Column; 5] {
        [
            &mut self.start,
            &mut self.duration,
            &mut self.stall,
            &mut self.name,
            &mut self.class,
        ]
    }

    #[inline(always)]
    pub fn length(&self, row: usize) -> i64 {
        self.duration[row]
            .cast_signed()
            .max(self.stall[row].cast_signed())
    }

    #[inline(always)]
    pub fn event(&self, row: usize) -> Event {
        Event {
            start: Time(self.start[row].cast_signed()),
            duration: Ticks(self.duration[row].cast_signed()),
            stall: Ticks(self.stall[row].cast_signed()),
            name: self.name[row] as u32,
            class: self.class[row] as u32,
        }
    }
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn rows_overlapping(columns: &EventColumns, span: Span) -> RowSet {
    rows_where(|row| {
        let start = columns.start[row].cast_signed();
        (start < span.end.0) & (start.wrapping_add(columns.length(row).max(1)) > span.start.0)
    })
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn rows_starting_in(columns: &EventColumns, span: Span) -> RowSet {
    rows_where(|row| {
        let start = columns.start[row].cast_signed();
        (span.start.0 <= start) & (start < span.end.0)
    })
}

#[multiversion(targets("x86_64+avx2"))]
pub(super) fn rows_at_least(columns: &EventColumns, length: Ticks) -> RowSet {
    rows_where(|row| columns.length(row) >= length.0)
}

#[derive(Clone, Copy)]
pub struct LaneReader<'a> {
    pub(super) store: &'a Store,
    pub(super) lane: &'a Lane,
}

impl LaneReader<'_> {
    /// Visits, in the lane's order, each event whose footprint overlaps `span`.
    #[inline]
    pub fn for_each_in(&self, span: Span, mut visit: impl FnMut(u64, Event)) {
        self.for_each_block_in(span, |first, columns, rows| {
            bits(rows).for_each(|row| visit(first + row as u64, columns.event(row)));
        });
    }

    /// The same events a block at a time: the ordinal of its first row, its columns, and their
    /// rows.
    #[inline]
    pub(super) fn for_each_block_in(
        &self,
        span: Span,
        mut visit: impl FnMut(u64, &mut EventColumns, RowSet),
    ) {
        if span.is_empty() {
            return;
        }
        let mut columns = EventColumns::EMPTY;
        let entries = self.entries_from(self.first_block_reaching(span.start));
        for entry in entries.take_while(|entry| entry.floor < span.end) {
            if entry.end > span.start {
                self.unpack(&entry, &mut columns);
                let mut rows = !RowSet::MAX.unbounded_shl(entry.rows() as u32);
                if entry.floor < span.start || entry.end > span.end {
                    rows &= rows_overlapping(&columns, span);
                }
                visit(entry.ordinals().start, &mut columns, rows);
            }
        }
    }

    #[inline]
    pub fn for_each_of(&self, ordinals: Range<u64>, mut visit: impl FnMut(u64, Event)) {
        self.for_each_block_of(ordinals, |first, columns, rows| {
            rows.for_each(|row| visit(first + row as u64, columns.event(row % BLOCK_ROWS)));
        });
    }

    /// The same events a block at a time: the ordinal of its first row, its columns, and their
    /// rows.
    #[inline]
    pub(super) fn for_each_block_of(
        &self,
        ordinals: Range<u64>,
        mut visit: impl FnMut(u64, &EventColumns, Range<usize>),
    ) {
        let mut columns = EventColumns::EMPTY;
        for (entry, rows) in self.blocks_of(ordinals) {
            self.unpack(&entry, &mut columns);
            visit(entry.ordinals().start, &columns, rows);
        }
    }

    pub fn events(&self) -> u64 {
        self.lane.events
    }

    /// Visits the starts at `ordinals`, a block at a time, as the bits of their times.
    #[inline]
    pub fn for_each_starts(&self, ordinals: Range<u64>, mut visit: impl FnMut(&[u64])) {
        let mut starts = [0; BLOCK_ROWS];
        for (entry, rows) in self.blocks_of(ordinals) {
            Unpacker::new(self.store.block(entry.block)).unpack(entry.rows(), &mut starts);
            visit(&starts[rows]);
        }
    }

    pub fn get(&self, ordinal: u64) -> Option<Event> {
        let (entry, rows) = self
            .blocks_of(ordinal..ordinal + 1)
            .next()
            .filter(|(_, rows)| !rows.is_empty())?;
        let mut unpacker = Unpacker::new(self.store.block(entry.block));
        let [start, duration, stall, name, class] =
            [(); 5].map(|()| unpacker.pick(entry.rows(), rows.start).cast_signed());
        Some(Event {
            start: Time(start),
            duration: Ticks(duration),
            stall: Ticks(stall),
            name: name as u32,
            class: class as u32,
        })
    }

    /// How many of the events at `ordinals` have this name.
    pub fn count_named(&self, ordinals: Range<u64>, name: u32) -> u64 {
        let mut names = [0; BLOCK_ROWS];
        let mut count = 0;
        for (entry, rows) in self.blocks_of(ordinals) {
            let mut unpacker = Unpacker::new(self.store.block(entry.block));
            (0..EventColumns::NAME_POSITION).for_each(|_| unpacker.skip(entry.rows()));
            unpacker.unpack(entry.rows(), &mut names);
            count += names[rows]
                .iter()
                .filter(|&&other| other == u64::from(name))
                .count();
        }
        count as u64
    }

    /// The first of `ordinals` whose event `is_before` rejects.
    pub fn partition_point(&self, ordinals: Range<u64>, is_before: impl Fn(Event) -> bool) -> u64 {
        partition_point(ordinals, |ordinal| {
            self.get(ordinal).is_some_and(&is_before)
        })
    }

    /// Roughly how many events lie in `span`, from the index alone. It errs on the low side.
    pub fn estimate(&self, span: Span) -> u64 {
        let first_at = |time| {
            self.store
                .partition_point(self.lane.blocks, |entry| entry.floor < time)
        };
        (first_at(span.end).saturating_sub(first_at(span.start) + 1) * BLOCK_ROWS) as u64
    }

    /// Whole blocks that hold all events which end after `from` and start before `to`.
    pub fn ordinals_between(&self, from: Time, to: Time) -> Range<u64> {
        let first_ordinal = |block| {
            self.entries_from(block)
                .next()
                .map_or(self.lane.events, |entry| entry.ordinals().start)
        };
        let past = self
            .store
            .partition_point(self.lane.blocks, |entry| entry.floor < to);
        first_ordinal(self.first_block_reaching(from))..first_ordinal(past)
    }

    fn first_block_reaching(&self, time: Time) -> usize {
        self.store
            .partition_point(self.lane.blocks, |entry| entry.reach <= time)
    }

    fn entries_from(&self, first: usize) -> impl Iterator<Item = LaneBlock> {
        (first..self.lane.blocks.len()).map(|index| self.store.get(self.lane.blocks, index))
    }

    /// The blocks that hold `ordinals`, each with the rows that do.
    fn blocks_of(&self, ordinals: Range<u64>) -> impl Iterator<Item = (LaneBlock, Range<usize>)> {
        let Range { start, end } = ordinals;
        let first = self
            .store
            .partition_point(self.lane.blocks, |entry| entry.ordinals().end <= start);
        self.entries_from(first)
            .take_while(move |entry| entry.ordinals().start < end)
            .map(move |entry| {
                let held = entry.ordinals();
                let row =
                    |ordinal: u64| (ordinal.clamp(held.start, held.end) - held.start) as usize;
                (entry, row(start)..row(end))
            })
    }

    fn unpack(&self, entry: &LaneBlock, columns: &mut EventColumns) {
        let mut unpacker = Unpacker::new(self.store.block(entry.block));
        for column in columns.each() {
            unpacker.unpack(entry.rows(), column);
        }
    }
}

/// Goes forward in time along a lane whose events do not overlap.
pub struct LaneCursor<'a> {
    reader: LaneReader<'a>,
    columns: Box<EventColumns>,
    /// The ordinal of the first event in `columns`, and the rows that are not passed yet.
    first: u64,
    rows: Range<usize>,
    next_block: usize,
}

impl<'a> LaneCursor<'a> {
    pub fn new(reader: LaneReader<'a>) -> Self {
        Self {
            reader,
            columns: Box::new(EventColumns::EMPTY),
            first: 0,
            rows: 0..0,
            next_block: 0,
        }
    }

    /// The event that runs at `time`, or else the next. No time is earlier than the one before.
    #[inline]
    pub fn seek(&mut self, time: Time) -> Option<(u64, Event)> {
        loop {
            for row in self.rows.clone() {
                let event = self.columns.event(row);
                if event.footprint().end > time {
                    self.rows.start = row;
                    return Some((self.first + row as u64, event));
                }
            }
            self.rows = 0..0;
            self.reader.entries_from(self.next_block).next()?;
            self.next_block = self.next_block.max(self.reader.first_block_reaching(time));
            let entry = self.reader.entries_from(self.next_block).next()?;
            self.reader.unpack(&entry, &mut self.columns);
            self.first = entry.ordinals().start;
            self.rows = 0..entry.rows();
            self.next_block += 1;
        }
    }
}
