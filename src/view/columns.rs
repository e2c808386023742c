//! Which buckets each pixel column shows, and adding a value up for all columns at once.
//!
//! A column shows one bucket or two. Sums are kept at the place of its first, so that every loop
//! runs along the buckets and vectorises. Only the finished cells are looked up by column.

use std::ops::Range;

use super::scale::Scale;
use crate::trace::{Buckets, Span, Ticks, Time};

pub struct Columns {
    level: u32,
    /// Of the bucket at place 0.
    start: Time,
    /// By column, the place of its first bucket.
    places: Vec<u32>,
    /// By place: 1 where a column also shows the next bucket, and else 0.
    joins: Vec<f32>,
}

impl Columns {
    pub fn new(scale: &Scale) -> Self {
        let level = scale.level();
        let start = scale.start_of_column(0);
        let count = scale.columns();
        let place = |column| {
            (((scale.start_of_column(column) - start).0 >> level) as usize).min(2 * count) as u32
        };
        let mut places = Vec::from_iter((0..=count).map(place));
        let mut joins = vec![0.0; places[count - 1] as usize + 1];
        for &[own, next] in places.array_windows() {
            joins[own as usize] = f32::from(u8::from(next - own > 1));
        }
        places.pop();
        Self {
            level,
            start,
            places,
            joins,
        }
    }

    pub fn count(&self) -> usize {
        self.places.len()
    }

    /// The part that shows `buckets`. `offset` moves columns off their grid, but all by the same.
    pub fn over<'a>(&'a self, buckets: &Buckets, offset: Ticks) -> Window<'a> {
        let first = (self.start - offset).0 >> self.level;
        let finer = self.level - buckets.level();
        let held = buckets.indices();
        let place = |index: i64| (index - first).clamp(0, self.joins.len() as i64) as usize;
        // A column may begin one bucket before those that are held.
        let places = place((held.start >> finer) - 1)..place(((held.end - 1) >> finer) + 1);
        let column = |place: usize| self.places.partition_point(|&own| (own as usize) < place);
        let columns = column(places.start)..column(places.end);
        Window {
            level: self.level,
            first: first + places.start as i64,
            held,
            finer,
            places: &self.places[columns.clone()],
            first_place: places.start,
            joins: &self.joins[places],
            columns,
        }
    }
}

/// The columns that can show anything of one row. Its own places count from its first.
pub struct Window<'a> {
    pub columns: Range<usize>,
    level: u32,
    /// The index of the bucket at its first place.
    first: i64,
    /// The indices of the row's buckets, which are so many levels finer.
    held: Range<i64>,
    finer: u32,
    places: &'a [u32],
    first_place: usize,
    joins: &'a [f32],
}

impl Window<'_> {
    pub fn place_count(&self) -> usize {
        self.joins.len()
    }

    /// That of each column.
    #[inline(always)]
    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.places
            .iter()
            .map(|&place| place as usize - self.first_place)
    }

    /// At each place, how many ticks its column spans.
    #[inline(always)]
    pub fn lengths(&self) -> impl Iterator<Item = f32> {
        let bucket = (1_u64 << self.level) as f32;
        self.joins.iter().map(move |join| (1.0 + join) * bucket)
    }

    /// The recorded time that the column at a place shows.
    pub fn span_at(&self, place: usize) -> Span {
        let first = self.first + place as i64;
        Span::new(
            Time(first << self.level),
            Time((first + 1 + self.joins[place] as i64) << self.level),
        )
    }

    /// Gives at each place what its column shows of a value of the buckets. `room` has one place
    /// more, and holds zeros or what an earlier call left.
    #[inline(always)]
    pub fn sums<'a>(
        &'a self,
        values: &[u64],
        room: &'a mut [f32],
    ) -> impl Iterator<Item = f32> + use<'a> {
        if self.finer == 0 {
            let lead = self.held.start - self.first;
            let room = room.get_mut(lead.max(0) as usize..);
            let values = values.get((-lead).max(0) as usize..);
            for (own, &value) in room
                .unwrap_or_default()
                .iter_mut()
                .zip(values.unwrap_or_default())
            {
                *own = float_of(value);
            }
        } else {
            room.fill(0.0);
            for (index, &value) in self.held.clone().zip(values) {
                let sum = room.get_mut(((index >> self.finer) - self.first) as usize);
                sum.into_iter().for_each(|sum| *sum += float_of(value));
            }
        }
        room.iter()
            .zip(&room[1..])
            .zip(self.joins)
            .map(|((own, next), join)| own + next * join)
    }
}

/// In halves, since AVX2 converts no 64-bit integers.
#[inline(always)]
fn float_of(value: u64) -> f32 {
    let [high, low] = [value >> 31, value].map(|half| (half as i32 & i32::MAX) as f32);
    high * (1_u32 << 31) as f32 + low
}
