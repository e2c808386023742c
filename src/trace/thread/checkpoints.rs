//! Totals over a part of the trace. Each slot keeps running totals at checkpoints between its
//! waves, so a range scans only the waves near its two ends.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;

use super::model::{Slot, ThreadTrace};
use super::subset::{Scope, Subset};
use super::tally::Tally;
use super::totals::Totals;
use super::walk::Walker;
use crate::trace::store::{Array, Blob};
use crate::trace::store_writer::StoreWriter;
use crate::trace::{BuildError, Progress, Span};

/// A checkpoint holds every line that has run, so the tokens between two must far outnumber those.
const TOKENS_PER_ENTRY: u64 = 64;
const MIN_TOKENS_BETWEEN_CHECKPOINTS: u64 = 1 << 14;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Checkpoint {
    /// How many of the slot's waves `totals` covers.
    waves: u64,
    /// The hull of the waves since the checkpoint before.
    extent: Span,
    totals: Blob,
}

/// What counts of a wave that a range cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The tokens that overlap the range, unclipped.
    Tokens,
    WholeWaves,
}

struct SlotScan<'a> {
    walker: Walker<'a>,
    slot: &'a Slot,
    /// In the slot's recorded time.
    span: Span,
    cut: Cut,
}

impl SlotScan<'_> {
    fn add_waves(&self, waves: Range<usize>, tally: &mut Tally<'_>) {
        for wave in waves.map(|index| self.walker.trace.store.get(self.slot.waves, index)) {
            let is_whole = self.cut == Cut::WholeWaves;
            if self
                .span
                .overlaps(if is_whole { wave.span() } else { wave.extent })
            {
                tally.add_wave(
                    self.slot,
                    &wave,
                    if is_whole { wave.extent } else { self.span },
                );
            }
        }
    }

    fn add_all(&self, tally: &mut Tally<'_>) {
        let store = &self.walker.trace.store;
        let mut previous = Checkpoint::default();
        let mut inside_since = None;
        for index in 0..self.slot.checkpoints.len() {
            let checkpoint = store.get(self.slot.checkpoints, index);
            if self.span.contains(checkpoint.extent) {
                inside_since.get_or_insert(previous);
            } else {
                self.add_between(inside_since.take(), previous, &mut tally.totals);
                if self.span.overlaps(checkpoint.extent) {
                    self.add_waves(previous.waves as usize..checkpoint.waves as usize, tally);
                }
            }
            previous = checkpoint;
        }
        self.add_between(inside_since, previous, &mut tally.totals);
        self.add_waves(previous.waves as usize..self.slot.waves.len(), tally);
    }

    fn add_between(&self, from: Option<Checkpoint>, to: Checkpoint, totals: &mut Totals) {
        if let Some(from) = from {
            // Before the first checkpoint there are no bytes, and no totals.
            let unpack = |checkpoint: Checkpoint| {
                postcard::from_bytes(self.walker.trace.store.bytes(checkpoint.totals))
                    .unwrap_or_default()
            };
            totals.merge(&unpack(to), u64::wrapping_add);
            totals.merge(&unpack(from), u64::wrapping_sub);
        }
    }
}

/// Writes a slot's checkpoints, and returns them with its totals.
pub fn write_checkpoints(
    walker: Walker<'_>,
    slot: &Slot,
    store: &StoreWriter,
    progress: &Progress,
) -> Result<(Array<Checkpoint>, Totals), BuildError> {
    let mut tally = Tally::new(walker);
    let mut checkpoints = Vec::new();
    let nothing = Span::new(Span::ALL.end, Span::ALL.start);
    let mut extent = nothing;
    let mut tokens = 0;
    for index in 0..slot.waves.len() {
        let wave = walker.trace.store.get(slot.waves, index);
        tally.add_wave(slot, &wave, wave.extent);
        progress.advance(wave.tokens.into())?;
        extent = extent.hull(wave.extent);
        tokens += u64::from(wave.tokens);
        if tokens >= (tally.entries() as u64 * TOKENS_PER_ENTRY).max(MIN_TOKENS_BETWEEN_CHECKPOINTS)
        {
            let bytes = postcard::to_stdvec(tally.settle()).map_err(io::Error::other)?;
            checkpoints.push(Checkpoint {
                waves: index as u64 + 1,
                extent,
                totals: store.append(&bytes)?,
            });
            extent = nothing;
            tokens = 0;
        }
    }
    Ok((store.append_array(&checkpoints)?, tally.finish()))
}

impl ThreadTrace {
    /// Once `progress` is cancelled, the result is incomplete.
    pub fn totals(&self, subset: Subset, cut: Cut, progress: &Progress) -> Totals {
        if subset.scope == Scope::All && subset.span.contains(self.details.span) {
            return self.details.totals.clone();
        }
        let add_slots = |slots: &[(&Slot, Range<usize>)]| {
            let mut tally = Tally::new(self.walker());
            for (slot, waves) in slots.iter().take_while(|_| !progress.is_cancelled()) {
                let span = subset.span - self.trace.node(slot.node).offset;
                let scan = SlotScan {
                    walker: self.walker(),
                    slot,
                    span,
                    cut,
                };
                match subset.scope {
                    Scope::Wave(_) => scan.add_waves(waves.clone(), &mut tally),
                    _ => scan.add_all(&mut tally),
                }
            }
            tally.finish()
        };
        let slots = self.slots_in(subset.scope);
        let share = slots
            .len()
            .div_ceil(2 * rayon::current_num_threads())
            .max(1);
        slots
            .par_chunks(share)
            .map(add_slots)
            .reduce_with(Totals::plus)
            .unwrap_or_default()
    }
}
