//! What the SIMD does during a trip: its pipes, its other waves, and the bubbles.
//!
//! Trips differ in length. Each is stretched so that its instructions start when those of the
//! median trip do, or else a long wait in one would smear over all that follows it.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::TripLine;
use super::trips::Trip;
use crate::analysis::report::whole_percent;
use crate::analysis::thread::limiter::cause::{ByCause, Cause, RowModels};
use crate::analysis::thread::limiter::changes::changes_in;
use crate::analysis::thread::limiter::shares_in_words;
use crate::isa::{PerPipe, Pipe};
use crate::text::format::{capitalized, grouped};
use crate::trace::thread::{Isa, ThreadTrace};
use crate::trace::{Span, Ticks, Time};

const MOST_MOMENTS: u32 = 1024;
const CYCLES_OF_A_MOMENT: u32 = 4;
const MOST_TRIPS: usize = 512;
/// Of the wave itself. Those of its SIMD's other waves come on top.
const MOST_VISITS: usize = 1 << 17;
/// A pipe has a bubble where it works in fewer of the trips.
const BUBBLE_BUSY: f32 = 0.5;
/// Of the trip. A shorter bubble is the usual gap between two instructions.
const LEAST_BUBBLE: f32 = 0.01;

/// One point in time of the median trip. Figures are shares of the trips.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// The pipe works for this wave.
    pub own_busy: PerPipe<f32>,
    /// It works for another wave of the SIMD.
    pub others_busy: PerPipe<f32>,
    /// How many other waves do each thing, on average.
    pub others: ByCause,
}

impl Moment {
    pub fn busy(&self, pipe: Pipe) -> f32 {
        self.own_busy[pipe] + self.others_busy[pipe]
    }

    fn add(&mut self, other: &Self) {
        self.own_busy = PerPipe::from_fn(|pipe| self.own_busy[pipe] + other.own_busy[pipe]);
        self.others_busy =
            PerPipe::from_fn(|pipe| self.others_busy[pipe] + other.others_busy[pipe]);
        for (sum, more) in self.others.iter_mut().zip(other.others) {
            *sum += more;
        }
    }
}

#[derive(Clone, Debug)]
pub struct Bubble {
    /// Of the median trip.
    pub cycles: Range<u32>,
    /// Where the wave spends most of it.
    pub row: usize,
    pub others: ByCause,
}

impl Bubble {
    pub fn in_words(&self, isa: &Isa) -> String {
        let all: f64 = self.others.iter().sum();
        let others = if all > 0.0 {
            format!(
                "the other waves are in {}",
                shares_in_words(&self.others.map(|waves| waves / all))
            )
        } else {
            "the SIMD has no other wave".to_owned()
        };
        let instruction = &isa.rows()[self.row];
        format!(
            "{} cycles, while the wave is mostly at {} (line {}) and {others}",
            grouped(self.cycles.len() as u64),
            instruction.mnemonic(),
            instruction.line
        )
    }
}

#[derive(Clone, Debug, Default)]
pub struct Beside {
    /// Of equal length, from the start of the median trip to its end.
    pub moments: Vec<Moment>,
    /// Whether the bubbles are those of the matrix pipe, or else of the vector ALU.
    has_matrix_work: bool,
    /// The longest first.
    pub bubbles: Vec<Bubble>,
}

impl Beside {
    pub(super) fn of(
        thread: &ThreadTrace,
        models: &RowModels,
        trips: &[Trip],
        lines: &[TripLine],
        cycles: u32,
    ) -> Self {
        let wanted = (MOST_VISITS / lines.len().max(1))
            .clamp(1, MOST_TRIPS)
            .min(trips.len());
        let mut chosen = Vec::from_iter(trips);
        fastrand::Rng::with_seed(0).shuffle(&mut chosen);
        let sampler = Sampler {
            thread,
            models,
            median_starts: lines
                .iter()
                .map(|line| (line.row as u32, line.start.median))
                .collect(),
            cycles,
            moments: cycles.div_ceil(CYCLES_OF_A_MOMENT).clamp(1, MOST_MOMENTS),
            weight: 1.0 / wanted as f32,
        };
        let sampled: Vec<Vec<Moment>> = chosen[..wanted]
            .par_chunks(32)
            .map(|trips| sampler.sample(trips))
            .collect();
        let mut moments = vec![Moment::default(); sampler.moments as usize];
        for more in sampled {
            for (sum, moment) in moments.iter_mut().zip(&more) {
                sum.add(moment);
            }
        }
        let mut beside = Self {
            moments,
            has_matrix_work: lines.iter().any(|line| line.cause == Cause::Matrix),
            bubbles: Vec::new(),
        };
        beside.bubbles = beside.find_bubbles(lines, cycles);
        beside
    }

    /// The one whose bubbles are marked.
    pub fn pipe(&self) -> Pipe {
        if self.has_matrix_work {
            Pipe::Matrix
        } else {
            Pipe::Valu
        }
    }

    pub fn busy_share(&self, pipe: Pipe) -> f64 {
        self.moments
            .iter()
            .map(|moment| f64::from(moment.busy(pipe)))
            .sum::<f64>()
            / self.moments.len() as f64
    }

    pub fn in_words(&self, isa: &Isa) -> String {
        let busy = format!(
            "{} is {} busy.",
            capitalized(self.pipe().noun()),
            whole_percent(self.busy_share(self.pipe()))
        );
        match self.bubbles.first() {
            Some(longest) => format!("{busy} Its longest bubble is {}.", longest.in_words(isa)),
            None => format!("{busy} It has no bubble at a fixed place."),
        }
    }

    fn find_bubbles(&self, lines: &[TripLine], cycles: u32) -> Vec<Bubble> {
        let is_idle = |moment: &Moment| moment.busy(self.pipe()) < BUBBLE_BUSY;
        let cycle_of =
            |moment: usize| (u64::from(cycles) * moment as u64 / self.moments.len() as u64) as u32;
        let mut bubbles = Vec::new();
        let mut first = 0;
        for run in self
            .moments
            .chunk_by(|left, right| is_idle(left) == is_idle(right))
        {
            let span = cycle_of(first)..cycle_of(first + run.len());
            first += run.len();
            if !is_idle(&run[0]) || (span.len() as f32) < LEAST_BUBBLE * cycles as f32 {
                continue;
            }
            let mut sum = Moment::default();
            for moment in run {
                sum.add(moment);
            }
            let overlap = |line: &&TripLine| {
                (line.start.median + line.length.median)
                    .min(span.end)
                    .saturating_sub(line.start.median.max(span.start))
            };
            let row = lines.iter().max_by_key(overlap).map_or(0, |line| line.row);
            bubbles.push(Bubble {
                cycles: span,
                row,
                others: sum.others,
            });
        }
        bubbles.sort_by_key(|bubble| Reverse(bubble.cycles.len()));
        bubbles
    }
}

/// The same point of two trips, in cycles from their starts.
#[derive(Clone, Copy)]
struct Knot {
    median: u32,
    own: u32,
}

struct Sampler<'a> {
    thread: &'a ThreadTrace,
    models: &'a RowModels,
    /// By row.
    median_starts: FxHashMap<u32, u32>,
    cycles: u32,
    moments: u32,
    /// Of one trip.
    weight: f32,
}

impl Sampler<'_> {
    fn sample(&self, trips: &[&Trip]) -> Vec<Moment> {
        let mut moments = vec![Moment::default(); self.moments as usize];
        for trip in trips {
            self.add_trip(trip, &mut moments);
        }
        moments
    }

    fn add_trip(&self, trip: &Trip, moments: &mut [Moment]) {
        let place = self.thread.wave(trip.wave).0.place;
        let slots = &self.thread.details.slots[self.thread.slots_of_engine(place.engine)];
        let slots = &slots[slots.partition_point(|slot| slot.place.simd < place.simd)
            ..slots.partition_point(|slot| slot.place.simd <= place.simd)];
        let own_slot = slots.partition_point(|slot| slot.place < place);
        let window = Span::new(trip.start, trip.start + Ticks(trip.cycles.into()));
        let mut changes = changes_in(self.thread, self.models, slots, window)
            .into_iter()
            .peekable();
        let mut causes = vec![None; slots.len()];
        let mut own_until = PerPipe::from_fn(|_| Span::ALL.start);
        let mut others_until = own_until;
        for (moment, time) in moments.iter_mut().zip(self.times_of(trip)) {
            while let Some(change) = changes.next_if(|change| change.time <= time) {
                let slot = usize::from(change.slot);
                causes[slot] = change
                    .activity
                    .map(|activity| activity.cause)
                    .filter(|_| slot != own_slot);
                if let Some(pipe) = change
                    .activity
                    .and_then(|activity| self.models.at(activity.row as usize).pipe)
                {
                    let until = if slot == own_slot {
                        &mut own_until[pipe]
                    } else {
                        &mut others_until[pipe]
                    };
                    *until = (*until).max(change.time + Ticks(change.held_cycles.into()));
                }
            }
            for pipe in Pipe::ALL {
                if own_until[pipe] > time {
                    moment.own_busy[pipe] += self.weight;
                } else if others_until[pipe] > time {
                    moment.others_busy[pipe] += self.weight;
                }
            }
            for &cause in causes.iter().flatten() {
                moment.others[cause as usize] += f64::from(self.weight);
            }
        }
    }

    /// For the middle of each moment, the time that stands for it in this trip.
    fn times_of(&self, trip: &Trip) -> impl Iterator<Item = Time> {
        let mut knots = vec![Knot { median: 0, own: 0 }];
        for visit in &trip.visits {
            let last = knots[knots.len() - 1];
            let median = self
                .median_starts
                .get(&visit.row)
                .filter(|&&median| last.median < median && median < self.cycles);
            knots.extend(median.map(|&median| Knot {
                median,
                own: visit.start,
            }));
        }
        knots.push(Knot {
            median: self.cycles.max(1),
            own: trip.cycles,
        });
        (0..self.moments).map(move |moment| {
            let median =
                (f64::from(moment) + 0.5) * f64::from(self.cycles) / f64::from(self.moments);
            let next = knots.partition_point(|knot| f64::from(knot.median) <= median);
            let from = knots[next - 1];
            let to = knots[next];
            let part = (median - f64::from(from.median)) / f64::from(to.median - from.median);
            trip.start
                + Ticks(
                    (f64::from(from.own) + part * (f64::from(to.own) - f64::from(from.own))) as i64,
                )
        })
    }
}
