//! The totals of a part of the trace.

use std::ops::Range;

use rayon::prelude::*;

use super::checkpoints::{Checkpoints, Stored};
use super::tally::Tally;
use super::{Scope, Slot, Subset, ThreadTrace, Totals, WaveRecord};
use crate::trace::{Progress, Span};

/// What counts of a wave that a range cuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cut {
    /// The tokens that overlap the range, unclipped.
    Tokens,
    WholeWaves,
}

impl ThreadTrace {
    /// Once `progress` is cancelled, the result is incomplete.
    pub fn totals(&self, subset: Subset, cut: Cut, progress: &Progress) -> Totals {
        if subset.scope == Scope::All && subset.span.contains(self.details.span) {
            return self.details.totals.clone();
        }
        let query = Query {
            thread: self,
            span: subset.span,
            cut,
            progress,
        };
        match subset.scope {
            Scope::Wave(wave) => {
                let (slot, wave) = self.wave(wave);
                let mut tally = Tally::new(self.walker());
                match cut {
                    Cut::Tokens => tally.add_wave(slot, &wave, subset.span, Span::ALL),
                    Cut::WholeWaves if query.touches(slot, &wave) => {
                        tally.add_wave(slot, &wave, Span::ALL, Span::ALL)
                    }
                    Cut::WholeWaves => {}
                }
                tally.finish()
            }
            Scope::Engine(engine) => {
                let slots = self.slots_of_engine(engine);
                match self
                    .details
                    .checkpoints
                    .iter()
                    .find(|checkpoints| checkpoints.slots == slots)
                {
                    Some(checkpoints) => query.with_checkpoints(checkpoints),
                    None => query.read_tokens(&self.details.slots[slots], None),
                }
            }
            Scope::All => {
                let groups = self.details.checkpoints.par_iter();
                groups
                    .map(|group| query.with_checkpoints(group))
                    .reduce_with(Totals::plus)
                    .unwrap_or_default()
            }
        }
    }

    /// Their positions in [`Details::slots`](super::Details::slots).
    pub fn slots_of_engine(&self, engine: u32) -> Range<usize> {
        let slots = &self.details.slots;
        slots.partition_point(|slot| slot.place.engine < engine)
            ..slots.partition_point(|slot| slot.place.engine <= engine)
    }
}

struct Query<'a> {
    thread: &'a ThreadTrace,
    span: Span,
    cut: Cut,
    progress: &'a Progress,
}

impl Query<'_> {
    fn with_checkpoints(&self, checkpoints: &Checkpoints) -> Totals {
        let slots = &self.thread.details.slots[checkpoints.slots.clone()];
        let stored = checkpoints.within(&self.thread.trace, self.span);
        match stored.filter(|stored| self.counts_all_of(slots, stored.span)) {
            Some(Stored { span, totals }) => totals.plus(self.read_tokens(slots, Some(span))),
            None => self.read_tokens(slots, None),
        }
    }

    /// In a damaged trace, a token can lie in the range while its wave does not.
    fn counts_all_of(&self, slots: &[Slot], stored: Span) -> bool {
        let is_stray = |slot: &Slot, wave: &WaveRecord| {
            let offset = self.thread.trace.node(slot.node).offset;
            !self.touches(slot, wave) && (wave.extent + offset).overlaps(stored)
        };
        self.cut == Cut::Tokens
            || !slots
                .iter()
                .any(|slot| self.waves_of(slot).any(|wave| is_stray(slot, &wave)))
    }

    /// Leaves out the tokens that start in `stored`.
    fn read_tokens(&self, slots: &[Slot], stored: Option<Span>) -> Totals {
        let starts = match stored {
            Some(stored) => vec![
                Span::new(Span::ALL.start, stored.start),
                Span::new(stored.end, Span::ALL.end),
            ],
            None => vec![Span::ALL],
        };
        let add_slots = |slots: &[Slot]| {
            let mut tally = Tally::new(self.thread.walker());
            for slot in slots.iter().take_while(|_| !self.progress.is_cancelled()) {
                for &starts in &starts {
                    self.add_slot(slot, starts, &mut tally);
                }
            }
            tally.finish()
        };
        let share = slots.len().div_ceil(rayon::current_num_threads()).max(1);
        slots
            .par_chunks(share)
            .map(add_slots)
            .reduce_with(Totals::plus)
            .unwrap_or_default()
    }

    fn add_slot(&self, slot: &Slot, starts: Span, tally: &mut Tally<'_>) {
        match self.cut {
            Cut::Tokens => tally.add_slot(slot, self.span, starts),
            Cut::WholeWaves => {
                for wave in self.waves_of(slot).filter(|wave| self.touches(slot, wave)) {
                    tally.add_wave(slot, &wave, Span::ALL, starts);
                }
            }
        }
    }

    fn waves_of(&self, slot: &Slot) -> impl Iterator<Item = WaveRecord> {
        (0..slot.waves.len()).map(|index| self.thread.trace.store.get(slot.waves, index))
    }

    fn touches(&self, slot: &Slot, wave: &WaveRecord) -> bool {
        let offset = self.thread.trace.node(slot.node).offset;
        (wave.span() + offset).overlaps(self.span)
    }
}
