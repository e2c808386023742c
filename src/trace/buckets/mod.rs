//! Summaries of consecutive power-of-two buckets of time, held in memory as columns.

mod adder;

use std::ops::Range;

use multiversion::multiversion;

use self::adder::longer;
use super::derived::ClassSet;
use super::packing::{BLOCK_ROWS, Column, Unpacker, bits};
use super::time::{Ticks, Time};

/// How many classes (token types, wave states, domains) a summary tells apart.
pub const CLASSES: usize = 16;

/// Buckets are stored in tiles of `1 << TILE_BITS`, one packed block each.
pub const TILE_BITS: u32 = BLOCK_ROWS.ilog2();

const SETTLED_TOGETHER: usize = 8;

// Columns 0 to 15 are the time of each class.
const STALLED: usize = CLASSES;
const UNION: usize = CLASSES + 1;
const COUNT: usize = CLASSES + 2;
const LONGEST_LENGTH: usize = CLASSES + 3;
const LONGEST_NAME: usize = CLASSES + 4;
const COLUMNS: usize = CLASSES + 5;

const CLASS_COLUMNS: u32 = (1 << CLASSES) - 1;
const SUM_COLUMNS: u32 = (1 << LONGEST_LENGTH) - 1;
const START_COLUMNS: u32 = 1 << COUNT | 1 << LONGEST_LENGTH | 1 << LONGEST_NAME;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Longest {
    pub length: Ticks,
    pub name: u32,
}

/// What some span holds. Times are clipped to the span; an event is counted where it starts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    pub count: u64,
    pub class_ticks: [u64; CLASSES],
    pub stalled_ticks: u64,
    /// The time in which any event runs. Kept for [`Busy::Union`](super::Busy::Union) only.
    pub union_ticks: u64,
    pub longest: Longest,
}

impl Summary {
    pub fn total_ticks(&self) -> u64 {
        self.class_ticks
            .iter()
            .fold(0, |total, &ticks| total.saturating_add(ticks))
    }
}

/// Reusable room for whole tiles of one level. Bucket `b` covers the ticks `t` with `t >> level ==
/// b`.
#[derive(Default)]
pub struct Buckets {
    level: u32,
    first: i64,
    len: usize,
    /// How much of each column may have been written since the last reset.
    touched: usize,
    stride: usize,
    /// A bit for each column that is not all zeros.
    used: u32,
    /// A bit for each column that may have something in `opened`.
    unsettled: u32,
    /// The positions at which that can be.
    unsettled_hull: Option<Range<usize>>,
    values: Vec<u64>,
    /// For the time columns: how many more events span this bucket than the one before.
    opened: Vec<i32>,
}

impl Buckets {
    pub fn level(&self) -> u32 {
        self.level
    }

    /// Of the buckets that it holds.
    pub fn indices(&self) -> Range<i64> {
        self.first..self.first + self.len as i64
    }

    pub fn is_blank(&self) -> bool {
        self.used == 0
    }

    /// The position of the bucket that holds `time`, or of the nearer end.
    #[inline]
    pub fn position_of(&self, time: Time) -> usize {
        (time.0 >> self.level)
            .saturating_sub(self.first)
            .clamp(0, self.len as i64) as usize
    }

    pub fn start_of(&self, position: usize) -> Time {
        Time((self.first + position as i64) << self.level)
    }

    pub fn counts(&self) -> &[u64] {
        self.column(COUNT)
    }

    pub fn longest_lengths(&self) -> &[u64] {
        self.column(LONGEST_LENGTH)
    }

    pub fn stalled_ticks(&self) -> &[u64] {
        self.column(STALLED)
    }

    pub fn union_ticks(&self) -> &[u64] {
        self.column(UNION)
    }

    /// The classes that occur, each with its time in every bucket.
    pub fn class_ticks(&self) -> impl Iterator<Item = (usize, &[u64])> {
        bits(self.used & CLASS_COLUMNS).map(|class| (class, self.column(class)))
    }

    /// The longest of the events that start in some buckets.
    #[inline]
    pub fn longest_of(&self, positions: Range<usize>) -> Option<Longest> {
        positions
            .filter(|&at| self.counts()[at] > 0)
            .map(|at| self.longest(at))
            .max()
    }

    pub fn summary(&self, positions: Range<usize>) -> Summary {
        let sum = |column| {
            let values = &self.column(column)[positions.clone()];
            values
                .iter()
                .fold(0_u64, |sum, &value| sum.wrapping_add(value))
        };
        Summary {
            count: sum(COUNT),
            class_ticks: std::array::from_fn(sum),
            stalled_ticks: sum(STALLED),
            union_ticks: sum(UNION),
            longest: positions
                .clone()
                .map(|at| self.longest(at))
                .max()
                .unwrap_or_default(),
        }
    }

    pub(super) fn tiles(&self) -> Range<i64> {
        let first = self.first >> TILE_BITS;
        first..first + (self.len >> TILE_BITS) as i64
    }

    pub(super) fn events_in_tile(&self, tile: i64) -> u64 {
        self.counts()[self.positions_of_tile(tile)].iter().sum()
    }

    /// Empties the buckets and moves them to `tiles` of `level`.
    pub(super) fn reset(&mut self, level: u32, tiles: Range<i64>) {
        for column in bits(std::mem::take(&mut self.used)) {
            self.values[column * self.stride..][..self.touched].fill(0);
        }
        self.level = level;
        self.first = tiles.start << TILE_BITS;
        self.len = ((tiles.end - tiles.start) as usize) << TILE_BITS;
        // An event that ends with the last bucket closes in one more.
        self.touched = self.len + SETTLED_TOGETHER;
        if self.stride < self.touched {
            // Fresh pages are dear, so grow seldom. The odd length keeps columns in different cache
            // sets.
            self.stride = self.len.next_power_of_two() + SETTLED_TOGETHER;
            self.values = vec![0; self.stride * COLUMNS];
            self.opened = vec![0; self.stride * COUNT];
        }
    }

    /// Gives each bucket the time of the events that span it.
    pub(super) fn settle(&mut self) {
        let Some(hull) = self.unsettled_hull.take() else {
            return;
        };
        let [first, last] = [hull.start, hull.end].map(|at| at - at % SETTLED_TOGETHER);
        for column in bits(std::mem::take(&mut self.unsettled)) {
            let cells =
                column * self.stride + first..column * self.stride + last + SETTLED_TOGETHER;
            settle_column(
                &mut self.values[cells.clone()],
                &mut self.opened[cells],
                self.level,
            );
        }
    }

    /// Joins each pair of buckets, which moves an even number of tiles one level up.
    pub(super) fn halve(&mut self) {
        join_pairs(&mut self.values, self.stride, self.len, self.used);
        self.level += 1;
        self.first >>= 1;
        self.len /= 2;
    }

    /// Takes over one tile from buckets of the same level.
    pub(super) fn copy_tile(&mut self, tile: i64, from: &Self) {
        for column in bits(from.used) {
            self.tile_column_mut(tile, column)
                .copy_from_slice(&from.column(column)[from.positions_of_tile(tile)]);
        }
    }

    /// Packs the columns of a tile that are not all zeros, and says which those are.
    pub(super) fn pack_tile(
        &self,
        tile: i64,
        only_classes: bool,
        mut pack: impl FnMut(&[u64]),
    ) -> u32 {
        let mut packed = 0;
        for column in bits(
            self.used
                & if only_classes {
                    CLASS_COLUMNS
                } else {
                    u32::MAX
                },
        ) {
            let values = &self.column(column)[self.positions_of_tile(tile)];
            if values.iter().fold(0, |bits, value| bits | value) != 0 {
                pack(values);
                packed |= 1 << column;
            }
        }
        packed
    }

    pub(super) fn unpack_tile(&mut self, tile: i64, columns: u32, bytes: &[u8]) {
        let mut unpacker = Unpacker::new(bytes);
        for column in bits(columns & ((1 << COLUMNS) - 1)) {
            unpacker.unpack(BLOCK_ROWS, self.tile_column_mut(tile, column));
        }
    }

    /// Adds a packed tile to what other nodes have left in its place.
    pub(super) fn add_tile(&mut self, tile: i64, columns: u32, bytes: &[u8]) {
        let mut unpacker = Unpacker::new(bytes);
        let mut values = [0; BLOCK_ROWS];
        for column in bits(columns & SUM_COLUMNS) {
            unpacker.unpack(BLOCK_ROWS, &mut values);
            add_column(self.tile_column_mut(tile, column), &values);
        }
        let [lengths, names] = [LONGEST_LENGTH, LONGEST_NAME].map(|column| {
            let mut values = [0; BLOCK_ROWS];
            if columns >> column & 1 == 1 {
                unpacker.unpack(BLOCK_ROWS, &mut values);
            }
            values
        });
        let mut own_lengths = *self.tile_column_mut(tile, LONGEST_LENGTH);
        keep_longer(
            &mut own_lengths,
            self.tile_column_mut(tile, LONGEST_NAME),
            &lengths,
            &names,
        );
        *self.tile_column_mut(tile, LONGEST_LENGTH) = own_lengths;
    }

    /// Adds the time of some classes from a packed tile that holds nothing but classes.
    pub(super) fn add_classes_of_tile(
        &mut self,
        tile: i64,
        columns: u32,
        classes: ClassSet,
        bytes: &[u8],
    ) {
        let mut unpacker = Unpacker::new(bytes);
        let mut ticks = [0; BLOCK_ROWS];
        for column in bits(columns & CLASS_COLUMNS) {
            if classes.contains(column as u32) {
                unpacker.unpack(BLOCK_ROWS, &mut ticks);
                add_column(self.tile_column_mut(tile, column), &ticks);
            } else {
                unpacker.skip(BLOCK_ROWS);
            }
        }
    }

    #[inline]
    fn longest(&self, at: usize) -> Longest {
        Longest {
            length: Ticks(self.values[LONGEST_LENGTH * self.stride + at].cast_signed()),
            name: self.values[LONGEST_NAME * self.stride + at] as u32,
        }
    }

    fn column(&self, column: usize) -> &[u64] {
        &self.values[column * self.stride..][..self.len]
    }

    fn tile_column_mut(&mut self, tile: i64, column: usize) -> &mut Column {
        self.used |= 1 << column;
        let first = column * self.stride + self.positions_of_tile(tile).start;
        &mut self.values[first..].as_chunks_mut().0[0]
    }

    fn positions_of_tile(&self, tile: i64) -> Range<usize> {
        let start = ((tile << TILE_BITS) - self.first) as usize;
        start..start + BLOCK_ROWS
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn add_column(totals: &mut Column, values: &Column) {
    for (total, &value) in totals.iter_mut().zip(values) {
        *total = total.wrapping_add(value);
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn keep_longer(
    lengths: &mut Column,
    names: &mut Column,
    other_lengths: &Column,
    other_names: &Column,
) {
    for at in 0..BLOCK_ROWS {
        let [length, name, other_length, other_name] =
            [lengths[at], names[at], other_lengths[at], other_names[at]].map(u64::cast_signed);
        let is_other = (other_length > length) | (other_length == length) & (other_name > name);
        lengths[at] = if is_other {
            other_lengths[at]
        } else {
            lengths[at]
        };
        names[at] = if is_other { other_names[at] } else { names[at] };
    }
}

#[multiversion(targets("x86_64+avx2+bmi2"))]
fn settle_column(ticks: &mut [u64], opened: &mut [i32], level: u32) {
    let mut spanned = 0_u64;
    let ticks = ticks.as_chunks_mut::<SETTLED_TOGETHER>().0;
    let opened = opened.as_chunks_mut().0;
    for (ticks, opened) in ticks.iter_mut().zip(opened) {
        if *opened == [0; SETTLED_TOGETHER] {
            *ticks = ticks.map(|ticks| ticks.wrapping_add(spanned));
            continue;
        }
        for (ticks, opened) in ticks.iter_mut().zip(std::mem::take(opened)) {
            spanned = spanned.wrapping_add(i64::from(opened).cast_unsigned() << (level % 64));
            *ticks = ticks.wrapping_add(spanned);
        }
    }
}

/// Works through copies of two tiles, because a loop that writes where it reads is not vectorised.
#[multiversion(targets("x86_64+avx2"))]
fn join_pairs(values: &mut [u64], stride: usize, len: usize, used: u32) {
    for tile in 0..len / 2 / BLOCK_ROWS {
        let pairs = |values: &[u64], column: usize| -> [[u64; 2]; BLOCK_ROWS] {
            values[column * stride..].as_chunks().0.as_chunks().0[tile]
        };
        let store = |values: &mut [u64], column: usize, joined: &Column| {
            values[column * stride..].as_chunks_mut().0[tile] = *joined;
        };
        let mut joined = [0; BLOCK_ROWS];
        for column in bits(used & SUM_COLUMNS) {
            for (sum, [left, right]) in joined.iter_mut().zip(&pairs(values, column)) {
                *sum = left.wrapping_add(*right);
            }
            store(values, column, &joined);
        }
        let lengths = pairs(values, LONGEST_LENGTH);
        let names = pairs(values, LONGEST_NAME);
        let mut joined_names = [0; BLOCK_ROWS];
        for at in 0..BLOCK_ROWS {
            (joined[at], joined_names[at]) = longer(
                (lengths[at][0], names[at][0]),
                (lengths[at][1], names[at][1]),
            );
        }
        store(values, LONGEST_LENGTH, &joined);
        store(values, LONGEST_NAME, &joined_names);
    }
}
