//! Lanes of events, and reading them by time or by ordinal.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::coding::Coding;
use super::event::{Event, EventColumns, rows_overlapping};
use super::lane_index::{Block, Group, GroupIndex};
use super::packing::{BLOCK_ROWS, RowSet, bits};
use super::store::{Array, Store, partition_point};
use super::time::{Span, Time};

/// Where a lane lies in the store.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Lane {
    pub(super) groups: Array<Group>,
    pub(super) coding: Coding,
    pub events: u64,
    /// The hull of the events' footprints.
    pub extent: Option<Span>,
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
        let mut index = GroupIndex::EMPTY;
        let mut columns = EventColumns::EMPTY;
        let groups = self.groups_from(self.first_group_reaching(span.start));
        for group in groups.take_while(|group| group.floor < span.end) {
            if group.end <= span.start {
                continue;
            }
            index.read(self.store, group);
            for block in index.blocks().filter(|block| block.extent.overlaps(span)) {
                self.unpack(&block, &mut columns);
                let mut rows = !RowSet::MAX.unbounded_shl(block.rows as u32);
                if !span.contains(block.extent) {
                    rows &= rows_overlapping(&columns, span);
                }
                visit(block.first, &mut columns, rows);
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
    pub fn for_each_block_of(
        &self,
        ordinals: Range<u64>,
        mut visit: impl FnMut(u64, &EventColumns, Range<usize>),
    ) {
        let mut columns = EventColumns::EMPTY;
        self.for_each_packed(ordinals, |block, rows| {
            self.unpack(block, &mut columns);
            visit(block.first, &columns, rows);
        });
    }

    pub fn events(&self) -> u64 {
        self.lane.events
    }

    /// Visits the starts at `ordinals`, a block at a time, as the bits of their times.
    #[inline]
    pub fn for_each_starts(&self, ordinals: Range<u64>, mut visit: impl FnMut(&[u64])) {
        let mut columns = EventColumns::EMPTY;
        self.for_each_packed(ordinals, |block, rows| {
            let bytes = self.store.block(block.bytes);
            self.lane
                .coding
                .unpack_starts(bytes, block.rows, block.extent.start, &mut columns);
            visit(&columns.start[rows]);
        });
    }

    pub fn get(&self, ordinal: u64) -> Option<Event> {
        let block = self.block_holding(ordinal)?;
        let row = (ordinal - block.first) as usize;
        Some(self.lane.coding.pick(
            self.store.block(block.bytes),
            block.rows,
            block.extent.start,
            row,
        ))
    }

    /// How many of the events at `ordinals` have this name.
    pub fn count_named(&self, ordinals: Range<u64>, name: u32) -> u64 {
        let mut count = 0;
        self.for_each_block_of(ordinals, |_, columns, rows| {
            count += columns.name[rows]
                .iter()
                .filter(|&&other| other == u64::from(name))
                .count();
        });
        count as u64
    }

    /// The first of `ordinals` whose event `is_before` rejects.
    pub fn partition_point(&self, ordinals: Range<u64>, is_before: impl Fn(Event) -> bool) -> u64 {
        if self.lane.coding == Coding::Plain {
            return partition_point(ordinals, |ordinal| {
                self.get(ordinal).is_some_and(&is_before)
            });
        }
        // The last steps of the search lie in one block.
        let mut columns = EventColumns::EMPTY;
        let mut unpacked = 0..0;
        partition_point(ordinals, |ordinal| {
            if !unpacked.contains(&ordinal) {
                let Some(block) = self.block_holding(ordinal) else {
                    return false;
                };
                self.unpack(&block, &mut columns);
                unpacked = block.ordinals();
            }
            is_before(columns.event((ordinal - unpacked.start) as usize % BLOCK_ROWS))
        })
    }

    /// Roughly how many events lie in `span`, from the index alone. It errs on the low side.
    pub fn estimate(&self, span: Span) -> u64 {
        let first = self.end_of_starts_before(span.start) + BLOCK_ROWS as u64;
        self.end_of_starts_before(span.end).saturating_sub(first)
    }

    /// Whole blocks that hold all events which end after `from` and start before `to`.
    pub fn ordinals_between(&self, from: Time, to: Time) -> Range<u64> {
        let first = self
            .index_of(self.first_group_reaching(from))
            .blocks()
            .find(|block| block.extent.end > from);
        first.map_or(self.lane.events, |block| block.first)..self.end_of_starts_before(to)
    }

    /// The ordinal past the last block with an event that starts before `time`.
    fn end_of_starts_before(&self, time: Time) -> u64 {
        let later = self
            .store
            .partition_point(self.lane.groups, |group| group.floor < time);
        let Some(position) = later.checked_sub(1) else {
            return 0;
        };
        let last = self
            .index_of(position)
            .blocks()
            .rfind(|block| block.extent.start < time);
        last.map_or(0, |block| block.ordinals().end)
    }

    fn first_group_reaching(&self, time: Time) -> usize {
        self.store
            .partition_point(self.lane.groups, |group| group.reach <= time)
    }

    fn groups_from(&self, first: usize) -> impl Iterator<Item = Group> {
        (first..self.lane.groups.len()).map(|position| self.store.get(self.lane.groups, position))
    }

    /// From the group that holds an ordinal on.
    fn groups_from_ordinal(&self, ordinal: u64) -> impl Iterator<Item = Group> {
        self.groups_from(
            self.store
                .partition_point(self.lane.groups, |group| group.ordinals().end <= ordinal),
        )
    }

    /// Empty past the last group.
    fn index_of(&self, position: usize) -> GroupIndex {
        let mut index = GroupIndex::EMPTY;
        if let Some(group) = self.groups_from(position).next() {
            index.read(self.store, group);
        }
        index
    }

    fn block_holding(&self, ordinal: u64) -> Option<Block> {
        let group = self
            .groups_from_ordinal(ordinal)
            .next()
            .filter(|group| group.ordinals().contains(&ordinal))?;
        Some(group.pick(
            self.store,
            (ordinal - group.ordinals().start) as usize / BLOCK_ROWS,
        ))
    }

    /// Visits the blocks that hold `ordinals`, each with the rows that do.
    #[inline]
    fn for_each_packed(&self, ordinals: Range<u64>, mut visit: impl FnMut(&Block, Range<usize>)) {
        let Range { start, end } = ordinals;
        let mut index = GroupIndex::EMPTY;
        for group in self
            .groups_from_ordinal(start)
            .take_while(|group| group.ordinals().start < end)
        {
            index.read(self.store, group);
            let first = start.saturating_sub(group.ordinals().start) as usize / BLOCK_ROWS;
            let blocks = (first..index.len()).map(|position| index.get(position));
            for block in blocks.take_while(|block| block.first < end) {
                let row =
                    |ordinal: u64| (ordinal.saturating_sub(block.first) as usize).min(block.rows);
                visit(&block, row(start)..row(end.max(start)));
            }
        }
    }

    #[inline]
    fn unpack(&self, block: &Block, columns: &mut EventColumns) {
        self.lane.coding.unpack(
            self.store.block(block.bytes),
            block.rows,
            block.extent.start,
            columns,
        );
    }
}

/// Goes forward in time along a lane whose events do not overlap.
pub struct LaneCursor<'a> {
    reader: LaneReader<'a>,
    columns: Box<EventColumns>,
    /// The ordinal of the first event in `columns`, and the rows that are not passed yet.
    first: u64,
    rows: Range<usize>,
    /// Of the current group, with its blocks that are not passed yet.
    index: Box<GroupIndex>,
    blocks: Range<usize>,
    next_group: usize,
}

impl<'a> LaneCursor<'a> {
    pub fn new(reader: LaneReader<'a>) -> Self {
        Self {
            reader,
            columns: Box::new(EventColumns::EMPTY),
            first: 0,
            rows: 0..0,
            index: Box::new(GroupIndex::EMPTY),
            blocks: 0..0,
            next_group: 0,
        }
    }

    /// The event that runs at `time`, or else the next. No time is earlier than the one before.
    #[inline]
    pub fn seek(&mut self, time: Time) -> Option<(u64, Event)> {
        loop {
            for row in self.rows.clone() {
                let event = self.columns.event(row % BLOCK_ROWS);
                if event.footprint().end > time {
                    self.rows.start = row;
                    return Some((self.first + row as u64, event));
                }
            }
            self.rows = 0..0;
            let block = self.next_block_reaching(time)?;
            self.reader.unpack(&block, &mut self.columns);
            self.first = block.first;
            self.rows = 0..block.rows;
        }
    }

    /// Allows an earlier time.
    pub fn rewind_to(&mut self, time: Time) {
        self.rows.start = 0;
        if self.rows.is_empty() || self.columns.event(0).start >= time {
            self.rows = 0..0;
            self.blocks = 0..0;
            self.next_group = 0;
        }
    }

    fn next_block_reaching(&mut self, time: Time) -> Option<Block> {
        loop {
            let mut blocks = self
                .blocks
                .by_ref()
                .map(|position| self.index.get(position));
            if let Some(block) = blocks.find(|block| block.extent.end > time) {
                return Some(block);
            }
            if self.next_group >= self.reader.lane.groups.len() {
                return None;
            }
            self.next_group = self.next_group.max(self.reader.first_group_reaching(time));
            let group = self.reader.groups_from(self.next_group).next()?;
            self.index.read(self.reader.store, group);
            self.blocks = 0..self.index.len();
            self.next_group += 1;
        }
    }
}
