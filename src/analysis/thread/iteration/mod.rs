//! One trip through a loop, as the median over its iterations and waves.

mod beside;
mod trips;

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::flow::Flow;
use crate::analysis::thread::limiter::cause::{Cause, RowModels};
use crate::text::format::{counted, grouped};
use crate::trace::Progress;
use crate::trace::thread::{Subset, ThreadTrace};
use trips::{Trip, Visit, find_trips};

pub use beside::{Beside, Bubble, Moment};

/// In cycles from the start of the trip.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spread {
    /// A tenth of the trips lie below it.
    pub low: u32,
    pub median: u32,
    /// A tenth lie above it.
    pub high: u32,
}

impl Spread {
    /// `values` are not empty.
    fn of(mut values: Vec<u32>) -> Self {
        values.sort_unstable();
        let percentile = |percent: usize| values[(values.len() * percent).div_ceil(100) - 1];
        Self {
            low: percentile(10),
            median: percentile(50),
            high: percentile(90),
        }
    }
}

/// One instruction of the trip. If it lies in an inner loop, this spans all its executions.
#[derive(Clone, Debug, PartialEq)]
pub struct TripLine {
    pub row: usize,
    pub cause: Cause,
    pub start: Spread,
    /// The median cycles until its pipe takes it.
    pub stall: u32,
    /// From its start until the wave can go on.
    pub length: Spread,
    /// For how long it holds its pipe.
    pub held: u32,
    /// Of the trips, those that run it.
    pub share_of_trips: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Iteration {
    pub trips: usize,
    /// Whether the trips are of only some of the waves.
    pub is_sampled: bool,
    pub cycles: Spread,
    /// Those that at least half of the trips run, in the order in which they start.
    pub lines: Vec<TripLine>,
    /// In `lines`: the runs of one mnemonic.
    pub runs: Vec<Range<usize>>,
    pub beside: Beside,
}

impl Iteration {
    /// `None` unless some wave goes round the loop, from its head to its head, within the subset.
    pub fn of(
        thread: &ThreadTrace,
        flow: &Flow,
        loop_index: usize,
        subset: Subset,
        progress: &Progress,
    ) -> Option<Self> {
        let isa = &thread.details.isa;
        let models = RowModels::new(thread, &thread.details.totals);
        let (trips, is_sampled) = find_trips(thread, flow, &models, loop_index, subset, progress);
        if trips.is_empty() {
            return None;
        }
        let lines = median_lines(&trips);
        let mut runs = Vec::<Range<usize>>::new();
        for run in lines.chunk_by(|left, right| {
            isa.rows()[left.row].mnemonic() == isa.rows()[right.row].mnemonic()
        }) {
            let start = runs.last().map_or(0, |before| before.end);
            runs.push(start..start + run.len());
        }
        let cycles = Spread::of(trips.iter().map(|trip| trip.cycles).collect());
        Some(Self {
            trips: trips.len(),
            is_sampled,
            cycles,
            beside: Beside::of(thread, &models, &trips, &lines, cycles.median),
            lines,
            runs,
        })
    }

    pub fn in_words(&self) -> String {
        let which = if self.is_sampled {
            ", of waves chosen at random"
        } else {
            ""
        };
        format!(
            "A trip takes {} cycles, and 8 in 10 take {} to {}. Medians of {}{which}.",
            grouped(self.cycles.median),
            grouped(self.cycles.low),
            grouped(self.cycles.high),
            counted(self.trips as u64, "trip")
        )
    }
}

fn median_lines(trips: &[Trip]) -> Vec<TripLine> {
    let mut by_row = FxHashMap::<u32, Vec<&Visit>>::default();
    for visit in trips.iter().flat_map(|trip| &trip.visits) {
        by_row.entry(visit.row).or_default().push(visit);
    }
    by_row.retain(|_, visits| 2 * visits.len() >= trips.len());
    let line_of = |(&row, visits): (&u32, &Vec<&Visit>)| {
        let spread = |figure_of: fn(&Visit) -> u32| {
            Spread::of(visits.iter().map(|visit| figure_of(visit)).collect())
        };
        let length = spread(|visit| visit.length);
        let usual = visits
            .iter()
            .find(|visit| visit.length == length.median)
            .unwrap_or(&visits[0]);
        TripLine {
            row: row as usize,
            cause: usual.cause,
            start: spread(|visit| visit.start),
            stall: spread(|visit| visit.stall).median,
            length,
            held: usual.held,
            share_of_trips: visits.len() as f32 / trips.len() as f32,
        }
    };
    let mut lines: Vec<TripLine> = by_row.par_iter().map(line_of).collect();
    lines.sort_by_key(|line| (line.start.median, line.row));
    lines
}
