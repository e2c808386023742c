//! Packing events into a lane. Parts of one lane can be packed on different threads.

use std::io;

use multiversion::multiversion;

use super::buckets::CLASSES;
use super::coding::Coding;
use super::event::{Event, EventColumns};
use super::lane::Lane;
use super::lane_index::{GROUP_BLOCKS, Group, UnindexedBlock};
use super::packing::BLOCK_ROWS;
use super::store_writer::{BlockBuffer, StoreWriter};
use super::time::{Span, Time};

/// Consecutive events of a lane, already in the store.
pub struct LanePart {
    groups: Vec<Group>,
    coding: Coding,
}

pub struct LaneWriter<'a> {
    store: &'a StoreWriter,
    coding: Coding,
    columns: EventColumns,
    rows: usize,
    /// Those of the open group.
    blocks: Vec<UnindexedBlock>,
    groups: BlockBuffer<Group>,
}

impl<'a> LaneWriter<'a> {
    pub(super) fn new(store: &'a StoreWriter, coding: Coding) -> Self {
        Self {
            store,
            coding,
            columns: EventColumns::EMPTY,
            rows: 0,
            blocks: Vec::new(),
            groups: BlockBuffer::default(),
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
        self.columns.set(row, event);
    }

    /// Ends a lane that this writer packed whole.
    pub fn finish(self) -> io::Result<Lane> {
        let store = self.store;
        join_parts(store, [self.finish_part()?])
    }

    pub(super) fn finish_part(mut self) -> io::Result<LanePart> {
        self.end_block()?;
        self.end_group()?;
        let mut groups = self.groups.finish(self.store)?;
        groups.shrink_to_fit();
        Ok(LanePart {
            groups,
            coding: self.coding,
        })
    }

    fn end_block(&mut self) -> io::Result<()> {
        let rows = std::mem::take(&mut self.rows);
        if rows == 0 {
            return Ok(());
        }
        let extent = extent_of(&self.columns, rows);
        let bytes = self.groups.bytes();
        self.blocks.push(UnindexedBlock {
            extent,
            rows,
            offset: bytes.len(),
        });
        self.coding
            .pack(&mut self.columns, rows, extent.start, bytes);
        if self.blocks.len() == GROUP_BLOCKS {
            self.end_group()
        } else {
            Ok(())
        }
    }

    fn end_group(&mut self) -> io::Result<()> {
        if self.blocks.is_empty() {
            return Ok(());
        }
        self.groups.begin_block();
        let group = Group::write_index(&self.blocks, self.groups.bytes());
        self.blocks.clear();
        self.groups.end_block(self.store, group)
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
    let mut groups = Vec::new();
    let mut coding = Coding::default();
    for part in parts {
        groups.extend(part.groups);
        coding = part.coding;
    }
    Group::link(&mut groups);
    let ends = groups.first().zip(groups.last());
    Ok(Lane {
        groups: store.append_array(&groups)?,
        coding,
        events: groups.last().map_or(0, |group| group.ordinals().end),
        extent: ends.map(|(first, last)| Span::new(first.floor, last.reach)),
    })
}
