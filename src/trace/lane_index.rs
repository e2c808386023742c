//! The index of a lane, on two levels. Blocks lie in groups of up to 64. A group has a record that
//! can be searched, and behind its blocks a packed index of them.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use super::packing::{BLOCK_ROWS, Column, Unpacker, pack};
use super::store::{BlockRef, Store};
use super::store_writer::BlockEntry;
use super::time::{Span, Time};

pub const GROUP_BLOCKS: usize = BLOCK_ROWS;
const COUNT_BITS: u32 = 16;

/// The record of a group. All its blocks but the last are full.
///
/// `reach` and `floor` never fall along a lane, so they can be searched even where events overlap
/// or are out of order.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// The greatest end in this group and those before it.
    pub reach: Time,
    /// The least start in this group and those after it.
    pub floor: Time,
    /// The greatest end in this group.
    pub end: Time,
    /// The ordinal of the first event, above the bits that count the events.
    ordinals: u64,
    index: BlockRef,
}

impl BlockEntry for Group {
    fn block(&mut self) -> &mut BlockRef {
        &mut self.index
    }
}

/// Up to [`BLOCK_ROWS`] events.
#[derive(Clone, Copy)]
pub struct Block {
    /// The hull of their footprints.
    pub extent: Span,
    /// The ordinal of the first.
    pub first: u64,
    pub rows: usize,
    pub bytes: BlockRef,
}

impl Block {
    pub fn ordinals(&self) -> Range<u64> {
        self.first..self.first + self.rows as u64
    }
}

/// A block whose group has no index yet.
#[derive(Clone, Copy)]
pub struct UnindexedBlock {
    pub extent: Span,
    pub rows: usize,
    /// Where it begins in the buffer.
    pub offset: usize,
}

impl Group {
    /// Appends the index of `blocks`, which lie last in `out`. The record does not point at it yet.
    pub fn write_index(blocks: &[UnindexedBlock], out: &mut Vec<u8>) -> Self {
        let mut index = GroupIndex::EMPTY;
        for (row, block) in blocks.iter().enumerate() {
            index.distances[row] = (out.len() - block.offset) as u64;
            index.starts[row] = block.extent.start.0.cast_unsigned();
            index.lengths[row] = block.extent.length().0.cast_unsigned();
        }
        for column in [&index.distances, &index.starts, &index.lengths] {
            pack(&column[..blocks.len()], out);
        }
        let extent = blocks
            .iter()
            .map(|block| block.extent)
            .reduce(Span::hull)
            .unwrap_or_default();
        Self {
            reach: extent.end,
            floor: extent.start,
            end: extent.end,
            ordinals: blocks.iter().map(|block| block.rows as u64).sum(),
            index: BlockRef::default(),
        }
    }

    /// Makes one lane of groups that were written apart.
    pub fn link(groups: &mut [Self]) {
        let mut events = 0;
        let mut reach = Time(i64::MIN);
        for group in groups.iter_mut() {
            reach = reach.max(group.end);
            group.reach = reach;
            group.ordinals |= events << COUNT_BITS;
            events = group.ordinals().end;
        }
        let mut floor = Time(i64::MAX);
        for group in groups.iter_mut().rev() {
            floor = floor.min(group.floor);
            group.floor = floor;
        }
    }

    #[inline]
    pub fn ordinals(&self) -> Range<u64> {
        let first = self.ordinals >> COUNT_BITS;
        first..first + self.events() as u64
    }

    #[inline]
    fn events(&self) -> usize {
        usize::from(self.ordinals as u16).min(GROUP_BLOCKS * BLOCK_ROWS)
    }

    #[inline]
    pub fn blocks(&self) -> usize {
        self.events().div_ceil(BLOCK_ROWS)
    }

    /// One block, without unpacking the whole index.
    pub fn pick(&self, store: &Store, position: usize) -> Block {
        let blocks = self.blocks();
        let mut unpacker = Unpacker::new(store.block(self.index));
        let next_distance = if position + 1 < blocks {
            unpacker.clone().pick(blocks, position + 1)
        } else {
            0
        };
        let distance = unpacker.pick(blocks, position);
        let start = unpacker.pick(blocks, position);
        let length = unpacker.pick(blocks, position);
        self.block(position, [distance, next_distance], start, length)
    }

    #[inline(always)]
    fn block(&self, position: usize, distances: [u64; 2], start: u64, length: u64) -> Block {
        let offset = self.index.blob().offset.wrapping_sub(distances[0]);
        let len = distances[0].wrapping_sub(distances[1]) as u16;
        let rows_before = position * BLOCK_ROWS;
        Block {
            extent: Span::new(
                Time(start.cast_signed()),
                Time(start.wrapping_add(length).cast_signed()),
            ),
            first: self.ordinals().start + rows_before as u64,
            rows: self.events().saturating_sub(rows_before).min(BLOCK_ROWS),
            bytes: BlockRef::new(offset as usize, len.into()),
        }
    }
}

/// The unpacked index of one group.
pub struct GroupIndex {
    group: Group,
    /// From where each block begins to where the index does.
    distances: Column,
    starts: Column,
    lengths: Column,
}

impl GroupIndex {
    pub const EMPTY: Self = Self {
        group: Group {
            reach: Time(0),
            floor: Time(0),
            end: Time(0),
            ordinals: 0,
            index: BlockRef::new(0, 0),
        },
        distances: [0; BLOCK_ROWS],
        starts: [0; BLOCK_ROWS],
        lengths: [0; BLOCK_ROWS],
    };

    pub fn read(&mut self, store: &Store, group: Group) {
        self.group = group;
        let mut unpacker = Unpacker::new(store.block(group.index));
        for column in [&mut self.distances, &mut self.starts, &mut self.lengths] {
            unpacker.unpack(group.blocks(), column);
        }
    }

    pub fn len(&self) -> usize {
        self.group.blocks()
    }

    #[inline(always)]
    pub fn get(&self, position: usize) -> Block {
        let position = position % GROUP_BLOCKS;
        let next_distance = if position + 1 < self.len() {
            self.distances[(position + 1) % GROUP_BLOCKS]
        } else {
            0
        };
        self.group.block(
            position,
            [self.distances[position], next_distance],
            self.starts[position],
            self.lengths[position],
        )
    }

    #[inline(always)]
    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> {
        (0..self.len()).map(|position| self.get(position))
    }
}
