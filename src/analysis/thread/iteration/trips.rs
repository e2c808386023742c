//! Finding the trips of waves through a loop.

use std::ops::Range;

use rayon::prelude::*;

use crate::analysis::thread::flow::{Flow, Loops};
use crate::analysis::thread::limiter::cause::{Cause, RowModels};
use crate::trace::thread::{Subset, ThreadTrace};
use crate::trace::{Event, Progress, Span, Ticks, Time, WaveId};

/// Of a larger trace, waves are chosen at random that have about so many.
const MOST_TOKENS_READ: u64 = 1 << 21;

/// From one token on the loop's head to the wave's next.
pub struct Trip {
    pub wave: WaveId,
    /// In recorded time.
    pub start: Time,
    pub cycles: u32,
    /// One for each row that it runs, in the order of their first tokens.
    pub visits: Vec<Visit>,
}

/// In cycles.
pub struct Visit {
    pub row: u32,
    pub cause: Cause,
    /// From the start of the trip.
    pub start: u32,
    pub stall: u32,
    /// Until the row's last token ends.
    pub length: u32,
    pub held: u32,
}

/// Returns the trips, and whether any waves or tokens were left unread.
pub fn find_trips(
    thread: &ThreadTrace,
    flow: &Flow,
    models: &RowModels,
    loop_index: usize,
    subset: Subset,
    progress: &Progress,
) -> (Vec<Trip>, bool) {
    let mut waves = thread.wave_ids_in(subset);
    let tokens: u64 = waves
        .iter()
        .map(|&wave| ordinals_in(thread, wave, subset.span).count() as u64)
        .sum();
    let is_sampled = tokens > MOST_TOKENS_READ;
    if is_sampled {
        // Slots take turns in a pattern, which a fixed stride could fall in step with.
        fastrand::Rng::with_seed(0).shuffle(&mut waves);
        waves.truncate(waves.len().div_ceil((tokens / MOST_TOKENS_READ) as usize));
    }
    let finder = TripFinder {
        thread,
        loops: &flow.loops,
        models,
        loop_index,
        span: subset.span,
    };
    let waves = waves.into_par_iter().filter(|_| !progress.is_cancelled());
    (
        waves.flat_map_iter(|wave| finder.trips_of(wave)).collect(),
        is_sampled,
    )
}

/// In the wave's lane. `span` is on the shared clock.
fn ordinals_in(thread: &ThreadTrace, wave: WaveId, span: Span) -> Range<u64> {
    let (slot, record) = thread.wave(wave);
    let own = record.ordinals();
    let Some(lane) = thread.trace.lane(slot.node).filter(|_| span != Span::ALL) else {
        return own;
    };
    let span = span - thread.trace.node(slot.node).offset;
    let near = lane.ordinals_between(span.start, span.end);
    let start = near.start.max(own.start);
    start..near.end.min(own.end).max(start)
}

struct TripFinder<'a> {
    thread: &'a ThreadTrace,
    loops: &'a Loops,
    models: &'a RowModels,
    loop_index: usize,
    span: Span,
}

impl TripFinder<'_> {
    fn trips_of(&self, wave: WaveId) -> Vec<Trip> {
        let thread = self.thread;
        let slot = thread.wave(wave).0;
        let Some(lane) = thread.trace.lane(slot.node) else {
            return Vec::new();
        };
        let span = self.span - thread.trace.node(slot.node).offset;
        let ordinals = ordinals_in(thread, wave, self.span);
        let own = &self.loops.all[self.loop_index];
        let mut trips = Vec::new();
        let mut open = None::<Trip>;
        // For each row of the loop, where the latest trip that ran it keeps its visit.
        let mut positions = vec![0; own.rows.len()];
        lane.for_each_of(
            ordinals.start..ordinals.end.min(ordinals.start + MOST_TOKENS_READ),
            |_, token| {
                let Some(row) = thread
                    .details
                    .isa
                    .position_of(token.name)
                    .filter(|_| token.name != 0)
                else {
                    return;
                };
                if !self.loops.contains(self.loop_index, row) || !token.footprint().overlaps(span) {
                    open = None;
                    return;
                }
                let is_second_token =
                    open.as_ref().is_some_and(|trip| trip.visits.len() == 1) && own.rows.len() > 1;
                if row == own.head && !is_second_token {
                    let next = Trip {
                        wave,
                        start: token.start,
                        cycles: 0,
                        visits: Vec::new(),
                    };
                    if let Some(ended) = open.replace(next) {
                        trips.push(Trip {
                            cycles: cycles_of(token.start - ended.start),
                            ..ended
                        });
                    }
                }
                if let Some(trip) = &mut open {
                    self.add_token(trip, row, &token, &mut positions[row - own.rows.start]);
                }
            },
        );
        trips
    }

    fn add_token(&self, trip: &mut Trip, row: usize, token: &Event, position: &mut usize) {
        if let Some(visit) = trip
            .visits
            .get_mut(*position)
            .filter(|visit| visit.row as usize == row)
        {
            visit.length = cycles_of(token.end() - trip.start).saturating_sub(visit.start);
            return;
        }
        *position = trip.visits.len();
        trip.visits.push(Visit {
            row: row as u32,
            cause: self.models.cause_of(row, token),
            start: cycles_of(token.start - trip.start),
            stall: cycles_of(self.models.accepted(token) - token.start),
            length: cycles_of(token.duration),
            held: self
                .models
                .pipe_use(row, token)
                .map_or(0, |pipe| pipe.cycles),
        });
    }
}

/// Small enough that a few can be added.
fn cycles_of(ticks: Ticks) -> u32 {
    ticks.0.clamp(0, 1 << 30) as u32
}
