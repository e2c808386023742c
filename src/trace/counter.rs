//! Counters: sampled values, with a pyramid of their least and greatest.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::catalog::Trace;
use super::packing::{BLOCK_ROWS, Unpacker};
use super::store::{Array, BlockRef};
use super::store_writer::{BlockBuffer, BlockEntry, StoreWriter};
use super::time::{Span, Ticks, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub time: Time,
    pub value: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Extremes {
    pub min: f64,
    pub max: f64,
}

impl Extremes {
    fn of(sample: &Sample) -> Self {
        Self {
            min: sample.value,
            max: sample.value,
        }
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct SampleBlock {
    first: Time,
    block: BlockRef,
}

impl BlockEntry for SampleBlock {
    fn block(&mut self) -> &mut BlockRef {
        &mut self.block
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counter {
    pub name: String,
    /// Where it was sampled.
    pub track: String,
    pub samples: u64,
    /// Added to recorded times, it gives the clock that the whole trace shares.
    pub offset: Ticks,
    blocks: Array<SampleBlock>,
    /// A binary tree: the blocks are its second half, and entry `i` joins `2i` and `2i + 1`.
    extremes: Array<Extremes>,
}

impl Counter {
    pub(super) fn write(
        store: &StoreWriter,
        name: &str,
        track: &str,
        samples: &mut [Sample],
    ) -> io::Result<Self> {
        samples.sort_by_key(|sample| sample.time);
        let block_count = samples.len().div_ceil(BLOCK_ROWS);
        let mut tree = vec![Extremes::default(); block_count];
        let mut blocks = BlockBuffer::default();
        for rows in samples.chunks(BLOCK_ROWS) {
            let (times, values): (Vec<u64>, Vec<u64>) = rows
                .iter()
                .map(|row| (row.time.0.cast_unsigned(), row.value.to_bits()))
                .unzip();
            blocks.push_column(&times);
            blocks.push_column(&values);
            blocks.end_block(
                store,
                SampleBlock {
                    first: rows[0].time,
                    block: BlockRef::default(),
                },
            )?;
            tree.extend(rows.iter().map(Extremes::of).reduce(Extremes::join));
        }
        for index in (1..block_count).rev() {
            tree[index] = tree[2 * index].join(tree[2 * index + 1]);
        }
        Ok(Self {
            name: name.to_owned(),
            track: track.to_owned(),
            samples: samples.len() as u64,
            offset: Ticks(0),
            blocks: store.append_array(&blocks.finish(store)?)?,
            extremes: store.append_array(&tree)?,
        })
    }
}

impl Trace {
    /// The samples taken in `span`, in order of time.
    pub fn samples(&self, counter: &Counter, span: Span) -> impl Iterator<Item = Sample> {
        self.blocks_touching(counter, span)
            .flat_map(move |index| self.block_samples(counter, index, span))
    }

    /// The least and greatest value sampled in `span`. Only the blocks at its ends are unpacked.
    pub fn extremes(&self, counter: &Counter, span: Span) -> Option<Extremes> {
        let mut blocks = self.blocks_touching(counter, span);
        let ends = [blocks.next(), blocks.next_back()].into_iter().flatten();
        let at_ends = ends.flat_map(|index| self.block_samples(counter, index, span));
        at_ends
            .map(|sample| Extremes::of(&sample))
            .chain(self.extremes_of_blocks(counter, blocks))
            .reduce(Extremes::join)
    }

    /// The least and greatest value of some whole blocks.
    fn extremes_of_blocks(&self, counter: &Counter, blocks: Range<usize>) -> Option<Extremes> {
        let mut found: Option<Extremes> = None;
        let mut include = |index| {
            let extremes = self.store.get(counter.extremes, index);
            found = Some(found.map_or(extremes, |found| found.join(extremes)));
        };
        let mut low = blocks.start + counter.blocks.len();
        let mut high = blocks.end + counter.blocks.len();
        while low < high {
            if low % 2 == 1 {
                include(low);
            }
            if high % 2 == 1 {
                include(high - 1);
            }
            low = low.div_ceil(2);
            high /= 2;
        }
        found
    }

    /// Visits in order the samples of the blocks that touch `span`. Blocks that lie within `grain`
    /// come as one, at the time of the first, so that the work follows the pixels.
    pub fn for_each_extremes(
        &self,
        counter: &Counter,
        span: Span,
        grain: Ticks,
        mut visit: impl FnMut(Time, Extremes),
    ) {
        let Range {
            start: mut index,
            end,
        } = self.blocks_touching(counter, span);
        let first_of = |index| self.store.get(counter.blocks, index).first;
        while index < end {
            let first = first_of(index);
            if index + 1 < end && first_of(index + 1) <= first + grain {
                let next = (self
                    .store
                    .partition_point(counter.blocks, |entry| entry.first <= first + grain)
                    - 1)
                .clamp(index + 1, end - 1);
                self.extremes_of_blocks(counter, index..next)
                    .into_iter()
                    .for_each(|all| visit(first, all));
                index = next;
            } else {
                self.block_samples(counter, index, Span::ALL)
                    .for_each(|sample| visit(sample.time, Extremes::of(&sample)));
                index += 1;
            }
        }
    }

    /// How many samples were taken before `time`.
    pub fn samples_before(&self, counter: &Counter, time: Time) -> u64 {
        let Some(block) = self
            .store
            .partition_point(counter.blocks, |entry| entry.first < time)
            .checked_sub(1)
        else {
            return 0;
        };
        (block * BLOCK_ROWS
            + self
                .block_samples(counter, block, Span::new(Span::ALL.start, time))
                .count()) as u64
    }

    /// The samples at some positions, counted from the first.
    pub fn samples_at(
        &self,
        counter: &Counter,
        positions: Range<u64>,
    ) -> impl Iterator<Item = Sample> {
        let first = positions.start as usize;
        let end = positions.end.min(counter.samples) as usize;
        let blocks = first / BLOCK_ROWS..end.div_ceil(BLOCK_ROWS);
        blocks
            .flat_map(move |index| self.block_samples(counter, index, Span::ALL))
            .skip(first % BLOCK_ROWS)
            .take(end.saturating_sub(first))
    }

    fn blocks_touching(&self, counter: &Counter, span: Span) -> Range<usize> {
        let before = |time| {
            self.store
                .partition_point(counter.blocks, |entry| entry.first < time)
        };
        before(span.start).saturating_sub(1)..before(span.end)
    }

    fn block_samples(
        &self,
        counter: &Counter,
        index: usize,
        span: Span,
    ) -> impl Iterator<Item = Sample> + use<> {
        let rows = (counter.samples as usize - index * BLOCK_ROWS).min(BLOCK_ROWS);
        let mut unpacker = Unpacker::new(
            self.store
                .block(self.store.get(counter.blocks, index).block),
        );
        let mut times = [0; BLOCK_ROWS];
        let mut values = [0; BLOCK_ROWS];
        unpacker.unpack(rows, &mut times);
        unpacker.unpack(rows, &mut values);
        (0..rows)
            .map(move |row| Sample {
                time: Time(times[row].cast_signed()),
                value: f64::from_bits(values[row]),
            })
            .filter(move |sample| (span.start..span.end).contains(&sample.time))
    }
}
