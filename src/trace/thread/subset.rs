//! The part of a thread trace that a question is about.

use std::ops::Range;

use super::model::{Slot, ThreadTrace, WaveRecord};
use crate::trace::Span;
use crate::trace::ids::WaveId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    All,
    Engine(u32),
    Wave(WaveId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subset {
    pub scope: Scope,
    /// On the shared clock.
    pub span: Span,
}

impl Subset {
    pub const ALL: Self = Self {
        scope: Scope::All,
        span: Span::ALL,
    };
}

impl ThreadTrace {
    /// The one engine that a scope lies in.
    pub fn engine_of(&self, scope: Scope) -> Option<u32> {
        match scope {
            Scope::All => None,
            Scope::Engine(engine) => Some(engine),
            Scope::Wave(wave) => Some(self.wave(wave).0.place.engine),
        }
    }

    /// For what is recorded by engine, a wave stands for its engine while it runs.
    pub fn engine_and_span(&self, subset: Subset) -> (Option<u32>, Span) {
        let own = if let Scope::Wave(wave) = subset.scope {
            self.wave_span(wave)
        } else {
            Span::ALL
        };
        (self.engine_of(subset.scope), subset.span.intersection(own))
    }

    /// The waves of a subset that touch its span, slot by slot.
    pub fn waves_in(&self, subset: Subset) -> Vec<(&Slot, Vec<WaveId>)> {
        let touching = |(slot, waves): (_, Range<usize>)| {
            let slot: &Slot = slot;
            let span = subset.span - self.trace.node(slot.node).offset;
            let waves = waves.filter(|&index| {
                self.trace
                    .store
                    .get(slot.waves, index)
                    .extent
                    .overlaps(span)
            });
            (
                slot,
                waves
                    .map(|index| WaveId(slot.first_wave + index as u32))
                    .collect(),
            )
        };
        self.slots_in(subset.scope)
            .into_iter()
            .map(touching)
            .collect()
    }

    /// The same waves in one list.
    pub fn wave_ids_in(&self, subset: Subset) -> Vec<WaveId> {
        let slots = self.waves_in(subset).into_iter();
        slots.flat_map(|(_, waves)| waves).collect()
    }

    /// Those of a slot that touch a span of its recorded time. A slot's waves follow one another.
    pub fn waves_overlapping(&self, slot: &Slot, span: Span) -> impl Iterator<Item = WaveRecord> {
        let store = &self.trace.store;
        let first = store.partition_point(slot.waves, |wave| wave.extent.end <= span.start);
        let waves = (first..slot.waves.len()).map(|index| store.get(slot.waves, index));
        waves.take_while(move |wave| wave.extent.start < span.end)
    }

    /// Each slot of a scope, with the positions of its waves that belong to it.
    pub fn slots_in(&self, scope: Scope) -> Vec<(&Slot, Range<usize>)> {
        if let Scope::Wave(wave) = scope {
            let slot = self.wave(wave).0;
            let index = (wave.0 - slot.first_wave) as usize;
            return vec![(slot, index..index + 1)];
        }
        let engine = self.engine_of(scope);
        let slots = self
            .details
            .slots
            .iter()
            .filter(|slot| engine.is_none_or(|it| it == slot.place.engine));
        slots.map(|slot| (slot, 0..slot.waves.len())).collect()
    }
}
