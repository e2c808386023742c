//! Totals by ISA line. Each slot keeps them cumulatively at checkpoints between its waves, so a
//! range scans only the waves near its two ends.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::isa::Isa;
use super::model::{Slot, ThreadTrace};
use crate::trace::packing::{BLOCK_ROWS, Unpacker, pack};
use crate::trace::store::{Array, Blob};
use crate::trace::store_writer::StoreWriter;
use crate::trace::{BuildError, Event, Progress, Span, Trace};

/// A checkpoint holds every line, so the tokens between two must far outnumber the lines.
const TOKENS_PER_LINE: u64 = 64;
const MIN_TOKENS_BETWEEN_CHECKPOINTS: u64 = 1 << 14;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Cost {
    pub hits: u64,
    /// The sum of the tokens' durations, stall included.
    pub latency: u64,
    pub stall: u64,
    /// The sum of the gaps before the tokens.
    pub idle: u64,
}

const FIGURES: usize = size_of::<Cost>() / size_of::<u64>();

/// Wrapping makes the difference of two cumulative totals right even if they overflowed.
fn combine(totals: &mut [Cost], other: &[Cost], operation: fn(u64, u64) -> u64) {
    let other: &[u64] = bytemuck::cast_slice(other);
    for (total, &figure) in bytemuck::cast_slice_mut::<_, u64>(totals).iter_mut().zip(other) {
        *total = operation(*total, figure);
    }
}

pub fn add_costs(mut totals: Vec<Cost>, other: Vec<Cost>) -> Vec<Cost> {
    combine(&mut totals, &other, u64::wrapping_add);
    totals
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Checkpoint {
    /// How many of the slot's waves `totals` covers.
    waves: u64,
    /// The hull of the tokens since the checkpoint before.
    extent: Span,
    totals: Blob,
}

struct SlotScan<'a> {
    trace: &'a Trace,
    isa: &'a Isa,
    slot: &'a Slot,
}

impl SlotScan<'_> {
    /// Adds the tokens of some waves that `wanted` accepts.
    fn add_waves(&self, waves: Range<usize>, totals: &mut [Cost], mut wanted: impl FnMut(&Event) -> bool) {
        let Some(lane) = self.trace.lane(self.slot.node) else { return };
        let skips_line_zero = self.isa.line_zero_is_unmatched();
        for wave in waves.map(|index| self.trace.store.get(self.slot.waves, index)) {
            let mut finished = wave.begin;
            lane.for_each_of(wave.ordinals(), |_, token| {
                // Like the profiler, take an unmatched token neither as idle's cause nor as its end.
                let mut idle = 0;
                if token.name != 0 || !skips_line_zero {
                    idle = (token.start - finished).0.max(0).cast_unsigned();
                    finished = finished.max(token.start + token.duration);
                }
                if let (true, Some(position)) = (wanted(&token), self.isa.position_of(token.name)) {
                    let cost = &mut totals[position];
                    cost.hits += 1;
                    cost.latency = cost.latency.wrapping_add(token.duration.0.cast_unsigned());
                    cost.stall = cost.stall.wrapping_add(token.stall.0.cast_unsigned());
                    cost.idle = cost.idle.wrapping_add(idle);
                }
            });
        }
    }

    /// `span` is in the slot's recorded time.
    fn add_span(&self, span: Span, totals: &mut [Cost]) {
        let store = &self.trace.store;
        let overlaps = |token: &Event| token.footprint().overlaps(span);
        let mut previous = Checkpoint::default();
        let mut inside_since = None;
        for index in 0..self.slot.checkpoints.len() {
            let checkpoint = store.get(self.slot.checkpoints, index);
            if span.contains(checkpoint.extent) {
                inside_since.get_or_insert(previous);
            } else {
                self.add_between(inside_since.take(), previous, totals);
                if span.overlaps(checkpoint.extent) {
                    self.add_waves(previous.waves as usize..checkpoint.waves as usize, totals, overlaps);
                }
            }
            previous = checkpoint;
        }
        self.add_between(inside_since, previous, totals);
        self.add_waves(previous.waves as usize..self.slot.waves.len(), totals, overlaps);
    }

    fn add_between(&self, from: Option<Checkpoint>, to: Checkpoint, totals: &mut [Cost]) {
        if let Some(from) = from {
            let unpack =
                |checkpoint: Checkpoint| unpack_totals(self.trace.store.bytes(checkpoint.totals), self.isa);
            combine(totals, &unpack(to), u64::wrapping_add);
            combine(totals, &unpack(from), u64::wrapping_sub);
        }
    }
}

/// Writes a slot's checkpoints, and returns them with its totals.
pub fn write_checkpoints(
    trace: &Trace,
    isa: &Isa,
    slot: &Slot,
    store: &StoreWriter,
    progress: &Progress,
) -> Result<(Array<Checkpoint>, Vec<Cost>), BuildError> {
    let spacing = (isa.rows().len() as u64 * TOKENS_PER_LINE).max(MIN_TOKENS_BETWEEN_CHECKPOINTS);
    let scan = SlotScan { trace, isa, slot };
    let mut totals = vec![Cost::default(); isa.rows().len()];
    let mut checkpoints = Vec::new();
    let nothing = Span::new(Span::ALL.end, Span::ALL.start);
    let (mut extent, mut tokens) = (nothing, 0);
    for wave in 0..slot.waves.len() {
        scan.add_waves(wave..wave + 1, &mut totals, |token| {
            extent = extent.hull(token.footprint());
            true
        });
        let added = trace.store.get(slot.waves, wave).tokens.into();
        progress.advance(added)?;
        tokens += added;
        if tokens >= spacing {
            checkpoints.push(Checkpoint {
                waves: wave as u64 + 1,
                extent,
                totals: pack_totals(&totals, store)?,
            });
            (extent, tokens) = (nothing, 0);
        }
    }
    Ok((store.append_array(&checkpoints)?, totals))
}

fn pack_totals(totals: &[Cost], store: &StoreWriter) -> io::Result<Blob> {
    let mut bytes = Vec::new();
    for rows in bytemuck::cast_slice::<_, [u64; FIGURES]>(totals).chunks(BLOCK_ROWS) {
        for figure in 0..FIGURES {
            pack(&Vec::from_iter(rows.iter().map(|row| row[figure])), &mut bytes);
        }
    }
    store.append(&bytes)
}

/// No bytes unpack as zeros, which are the totals before the first checkpoint.
fn unpack_totals(bytes: &[u8], isa: &Isa) -> Vec<Cost> {
    let mut totals = vec![Cost::default(); isa.rows().len()];
    let mut unpacker = Unpacker::new(bytes);
    let mut column = [0; BLOCK_ROWS];
    for rows in bytemuck::cast_slice_mut::<_, [u64; FIGURES]>(&mut totals).chunks_mut(BLOCK_ROWS) {
        for figure in 0..FIGURES {
            unpacker.unpack(rows.len(), &mut column);
            rows.iter_mut().zip(column).for_each(|(row, value)| row[figure] = value);
        }
    }
    totals
}

impl ThreadTrace {
    /// For each row of the ISA, the cost of the tokens that overlap `span` of the shared clock, unclipped.
    pub fn costs_in(&self, span: Span) -> Vec<Cost> {
        let isa = &self.details.isa;
        let zeros = || vec![Cost::default(); isa.rows().len()];
        let add_slot = |mut totals: Vec<Cost>, slot: &Slot| {
            let span = span - self.trace.node(slot.node).offset;
            SlotScan { trace: &self.trace, isa, slot }.add_span(span, &mut totals);
            totals
        };
        self.details.slots.par_iter().fold(zeros, add_slot).reduce(zeros, add_costs)
    }
}
