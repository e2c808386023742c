//! Packing events into a lane. Parts of one lane can be packed on different threads.

use super::lane_index::PackedIndex;
use std::io;

use multiversion::multiversion;

use super::buckets::CLASSES;
use super::lane::{Event, EventColumns, Lane, LaneBlock};
use super::packing::BLOCK_ROWS;
use super::store::BlockRef;
use super::store_writer::{BlockBuffer, BlockEntry, StoreWriter};
use super::time::{Span, Time};

impl BlockEntry for LaneBlock {
    fn block(&mut self) -> &mut BlockRef {
        &mut self.block
    }
}

/// Consecutive events of a lane, already in the store.
pub struct LanePart(PackedIndex);

pub struct LaneWriter<'a> {
    store: &'a StoreWriter,
    columns: EventColumns,
    rows: usize,
    blocks: BlockBuffer<LaneBlock>,
    index: PackedIndex,
}

impl<'a> LaneWriter<'a> {
    pub(super) fn new(store: &'a StoreWriter) -> Self {
        Self {
            store,
            columns: EventColumns::EMPTY,
            rows: 0,
            blocks: BlockBuffer::default(),
            index: PackedIndex::default(),
        }
    }

    /// The event lies within [`Span::ALL`], and neither of its lengths is negative.
    #[inline]
    pub fn push(&mut self, event: Event) -> io::Result<()> {
        self.set(self.rows % BLOCK_ROWS, event);
        self.rows += 1;
        if self.rows == BLOCK_ROWS {
            self.end_block()
        } else {
            Ok(())
        }
    }

    /// Like [`Self::push`] for each, in a loop that has no call in it.
    #[inline]
    pub fn extend(&mut self, mut events: impl Iterator<Item = Event>) -> io::Result<()> {
        loop {
            for row in self.rows..BLOCK_ROWS {
                let Some(event) = events.next() else {
                    self.rows = row;
                    return Ok(());
                };
                self.set(row, event);
            }
            self.rows = BLOCK_ROWS;
            self.end_block()?;
        }
    }

    #[inline(always)]
    fn set(&mut self, row: usize, event: Event) {
        debug_assert!(Span::ALL.contains(event.footprint()) && (event.class as usize) < CLASSES);
        self.columns.start[row] = event.start.0.cast_unsigned();
        self.columns.duration[row] = event.duration.0.cast_unsigned();
        self.columns.stall[row] = event.stall.0.cast_unsigned();
        self.columns.name[row] = event.name.into();
        self.columns.class[row] = event.class.into();
    }

    /// Ends a lane that this writer packed whole.
    pub fn finish(self) -> io::Result<Lane> {
        let store = self.store;
        join_parts(store, [self.finish_part()?])
    }

    pub(super) fn finish_part(mut self) -> io::Result<LanePart> {
        self.end_block()?;
        self.index.extend(&self.blocks.finish(self.store)?);
        Ok(LanePart(self.index))
    }

    fn end_block(&mut self) -> io::Result<()> {
        let rows = std::mem::take(&mut self.rows);
        if rows == 0 {
            return Ok(());
        }
        let extent = extent_of(&self.columns, rows.min(BLOCK_ROWS));
        for column in self.columns.each() {
            self.blocks.push_column(&column[..rows]);
        }
        let entry = LaneBlock {
            floor: extent.start,
            end: extent.end,
            ordinals: rows as u64,
            ..LaneBlock::default()
        };
        self.blocks.end_block(self.store, entry)?;
        self.index.extend(self.blocks.drain_written().as_slice());
        Ok(())
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn extent_of(columns: &EventColumns, rows: usize) -> Span {
    let mut start = i64::MAX;
    let mut end = i64::MIN;
    for row in 0..rows.min(BLOCK_ROWS) {
        let own = columns.start[row].cast_signed();
        let length = columns.length(row).max(1);
        start = start.min(own);
        end = end.max(own.wrapping_add(length));
    }
    Span::new(Time(start), Time(end))
}

/// Writes the index that makes one lane of `parts`.
pub fn join_parts(
    store: &StoreWriter,
    parts: impl IntoIterator<Item = LanePart>,
) -> io::Result<Lane> {
    let mut blocks = Vec::new();
    for part in parts {
        part.0.unpack_into(&mut blocks);
    }
    let mut events = 0;
    let mut reach = Time(i64::MIN);
    let mut floor = Time(i64::MAX);
    for block in &mut blocks {
        reach = reach.max(block.end);
        block.reach = reach;
        block.ordinals |= events << 8;
        events = block.ordinals().end;
    }
    for block in blocks.iter_mut().rev() {
        floor = floor.min(block.floor);
        block.floor = floor;
    }
    let extent = (events > 0).then_some(Span::new(floor, reach));
    Ok(Lane {
        blocks: store.append_array(&blocks)?,
        events,
        extent,
    })
}
