//! What a stored thread trace holds beyond its lanes.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::clocks::Alignment;
use super::costs::{Checkpoint, Cost};
use super::isa::Isa;
use crate::trace::store::{Array, Blob};
use crate::trace::{Event, NodeId, OpenError, Span, Ticks, Time, Trace};

/// Waves are numbered in order of engine, SIMD, slot and start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaveId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TokenId {
    pub wave: WaveId,
    /// Within the wave, in issue order.
    pub ordinal: u32,
}

/// A wave slot of an engine's traced compute unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SlotPlace {
    pub engine: u32,
    pub simd: u32,
    pub slot: u32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct WaveRecord {
    pub begin: Time,
    pub end: Time,
    /// The ordinal of its first token in its slot's lane.
    pub first_token: u64,
    pub tokens: u32,
    /// Counts the waves of its slot.
    pub wid: u32,
    pub(super) cu: u64,
}

impl WaveRecord {
    pub(super) const UNKNOWN_CU: u64 = u64::MAX;

    /// rocprofv2 does not record it.
    pub fn cu(&self) -> Option<u32> {
        self.cu.try_into().ok()
    }

    pub fn ordinals(&self) -> Range<u64> {
        self.first_token..self.first_token + u64::from(self.tokens)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Slot {
    pub place: SlotPlace,
    /// The lane of its tokens, whose companion holds its wave states.
    pub node: NodeId,
    pub(super) waves: Array<WaveRecord>,
    pub(super) first_wave: u32,
    pub(super) checkpoints: Array<Checkpoint>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub waves: u64,
}

/// A copy of a source file, made by the profiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Source {
    pub path: String,
    /// `None` if the profiler listed the file but could not copy it.
    pub(super) text: Option<Blob>,
}

impl Source {
    pub fn is_present(&self) -> bool {
        self.text.is_some()
    }
}

/// Hashes of the input's sizes and modification times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub index: u64,
    pub all_files: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Files(Stamp),
    Synthetic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Details {
    pub origin: Origin,
    /// Made by `wavelens`, not by a GPU, even if it was then read from files.
    pub synthetic: bool,
    pub gfxip: u32,
    /// False for rocprofv2, whose tokens all have a stall of 0.
    pub records_stall: bool,
    pub pc_sampling: bool,
    /// More than [`ThreadTrace::wave_count`] if files were missing or damaged.
    pub listed_waves: usize,
    pub alignment: Alignment,
    pub shader_hz: Option<f64>,
    /// From the first event to the last, on the shared clock.
    pub span: Span,
    /// A group for each engine with traced waves.
    pub token_roots: Vec<NodeId>,
    /// A group for each engine with occupancy.
    pub occupancy_roots: Vec<NodeId>,
    pub slots: Vec<Slot>,
    pub isa: Isa,
    /// Over all waves, one for each row of `isa`.
    pub costs: Vec<Cost>,
    /// The tokens of each [`TokenType`](super::TokenType), and of types that have no name, by number.
    pub tokens_by_class: [u64; 14],
    pub tokens_of_unknown_type: BTreeMap<u32, u64>,
    /// The kernels that have waves, by id.
    pub kernels: BTreeMap<u32, Kernel>,
    pub counter_records: u64,
    pub sources: Vec<Source>,
}

pub struct ThreadTrace {
    pub trace: Trace,
    pub details: Details,
}

impl ThreadTrace {
    pub fn open(file: &File) -> Result<Self, OpenError> {
        Trace::open(file).map(|(trace, details)| Self { trace, details })
    }

    pub fn wave_count(&self) -> u32 {
        self.details.slots.last().map_or(0, |slot| slot.first_wave + slot.waves.len() as u32)
    }

    pub fn token_count(&self) -> u64 {
        self.trace.events_under(&self.details.token_roots)
    }

    pub fn occupancy_wave_count(&self) -> u64 {
        self.details.kernels.values().map(|kernel| kernel.waves).sum()
    }

    /// From the first event to the last. Where engines are not aligned that distance means nothing,
    /// and this is the length of the longest engine.
    pub fn length(&self) -> Ticks {
        let details = &self.details;
        let roots = details.token_roots.iter().chain(&details.occupancy_roots);
        let longest_engine = roots.filter_map(|&root| self.trace.node(root).extent).map(Span::length).max();
        longest_engine.filter(|_| details.alignment.caveat().is_some()).unwrap_or(details.span.length())
    }

    /// Whether waves ran, but none where instructions were being traced.
    pub fn target_cu_got_no_work(&self) -> bool {
        self.details.listed_waves == 0 && !self.details.occupancy_roots.is_empty()
    }

    /// `id` is below [`Self::wave_count`].
    pub fn wave(&self, id: WaveId) -> (&Slot, WaveRecord) {
        let slots = &self.details.slots;
        let slot = &slots[slots.partition_point(|slot| slot.first_wave <= id.0) - 1];
        (slot, self.trace.store.get(slot.waves, (id.0 - slot.first_wave) as usize))
    }

    pub fn token(&self, id: TokenId) -> Option<Event> {
        let (slot, wave) = self.wave(id.wave);
        self.trace.lane(slot.node)?.get(wave.first_token + u64::from(id.ordinal))
    }

    /// The token at an ordinal of a lane, if that lane holds tokens.
    pub fn token_at(&self, node: NodeId, ordinal: u64) -> Option<TokenId> {
        let slots = &self.details.slots;
        let slot = &slots[slots.binary_search_by_key(&node, |slot| slot.node).ok()?];
        let index = self.trace.store.partition_point(slot.waves, |wave| wave.ordinals().end <= ordinal);
        let wave = (index < slot.waves.len()).then(|| self.trace.store.get(slot.waves, index))?;
        let ordinal = ordinal.checked_sub(wave.first_token)? as u32;
        Some(TokenId { wave: WaveId(slot.first_wave + index as u32), ordinal })
    }

    pub fn source_text(&self, source: &Source) -> Option<&str> {
        std::str::from_utf8(self.trace.store.bytes(source.text?)).ok()
    }
}
