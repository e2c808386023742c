//! What a stored thread trace holds beyond its lanes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::ops::Range;
use std::sync::OnceLock;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

use super::checkpoints::Checkpoints;
use super::clocks::{Alignment, ClockPairs};
use super::isa::Isa;
use super::jumps::Jumps;
use super::marks::Mark;
use super::pipes::PipeOptions;
use super::resume::ResumePoint;
use super::totals::Totals;
use super::waits::WaitList;
use super::walk::Roles;
use crate::trace::ids::WaveId;
use crate::trace::store::{Array, Blob};
use crate::trace::{Event, NodeId, OpenError, Span, Ticks, Time, Trace};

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
    /// Holds [`Self::span`] and all its tokens, of which the last may end after the wave.
    pub(super) extent: Span,
    /// Its [`WaveExtras`], unless they are empty.
    pub(super) extras: Blob,
}

/// What few waves have.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct WaveExtras {
    /// The file's list, if the rules do not reproduce it.
    pub waits: WaitList,
    pub launch: Vec<(String, i64)>,
}

impl WaveExtras {
    pub fn of(trace: &Trace, wave: &WaveRecord) -> Self {
        postcard::from_bytes(trace.store.bytes(wave.extras)).unwrap_or_default()
    }
}

impl WaveRecord {
    pub(super) const UNKNOWN_CU: u64 = u64::MAX;

    /// rocprofv2 does not record it.
    pub fn cu(&self) -> Option<u32> {
        self.cu.try_into().ok()
    }

    /// At least one tick.
    pub fn span(&self) -> Span {
        Span::new(self.begin, self.end.max(self.begin + Ticks(1)))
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
    /// The same slot in the tree of occupancy.
    pub occupancy: Option<NodeId>,
    /// The lanes of its shader data and markers, from the outermost scope down.
    pub marks: Vec<NodeId>,
    pub(super) waves: Array<WaveRecord>,
    pub(super) first_wave: u32,
    pub(super) resume_points: Array<ResumePoint>,
}

impl Slot {
    /// In order of their `wid`.
    pub fn wave_ids(&self) -> impl DoubleEndedIterator<Item = WaveId> + use<> {
        (self.first_wave..self.first_wave + self.waves.len() as u32).map(WaveId)
    }
}

/// Where a counter was sampled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CounterPlace {
    pub engine: u32,
    pub cu: u32,
    /// Its position in the index's names. Each four are one bank.
    pub number: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    pub waves: u64,
}

/// A copy of a source file, made by the profiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceFile {
    pub path: String,
    /// `None` if the profiler listed the file but could not copy it.
    pub(super) text: Option<Blob>,
}

impl SourceFile {
    pub fn is_present(&self) -> bool {
        self.text.is_some()
    }
}

/// Hashes of the stamps of the input's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub index: u64,
    pub all_files: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Files(Stamp),
    Synthetic,
    /// The sampled code of a system trace.
    Samples,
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
    pub clocks: ClockPairs,
    pub shader_hz: Option<f64>,
    /// From the first event to the last, on the shared clock.
    pub span: Span,
    /// All time but that of outliers.
    pub bulk: Span,
    /// A group for each engine with traced waves.
    pub token_roots: Vec<NodeId>,
    /// A group for each engine with occupancy.
    pub occupancy_roots: Vec<NodeId>,
    /// The engine of each of `occupancy_roots`.
    pub occupancy_engines: Vec<u32>,
    /// For each choice of options, a group for each engine with tokens.
    pub pipe_roots: BTreeMap<PipeOptions, Vec<NodeId>>,
    /// For each engine, the lane of what the neighbour of its traced SIMD issued.
    pub other_simd: BTreeMap<u32, NodeId>,
    /// By engine, CU, SIMD and slot, like [`Slot::marks`].
    pub mark_lanes: BTreeMap<[u32; 4], Vec<NodeId>>,
    pub marks: Vec<Mark>,
    pub slots: Vec<Slot>,
    pub isa: Isa,
    /// Over all waves.
    pub totals: Totals,
    pub(super) checkpoints: Vec<Checkpoints>,
    pub jumps: Jumps,
    /// The waves whose file has a list of waits, and those of them whose list the rules do not
    /// reproduce.
    pub wait_lists: u64,
    pub wait_lists_not_reproduced: u64,
    /// The tokens of each [`TokenType`](super::TokenType), and of types that have no name, by
    /// number.
    pub tokens_by_class: [u64; 14],
    pub tokens_of_unknown_type: BTreeMap<u32, u64>,
    /// The kernels that have waves, by id.
    pub kernels: BTreeMap<u32, Kernel>,
    pub counter_records: u64,
    /// One for each of the trace's counters.
    pub counter_places: Vec<CounterPlace>,
    pub sources: Vec<SourceFile>,
}

pub struct ThreadTrace {
    pub trace: Trace,
    pub details: Details,
    pub(super) roles: OnceLock<Roles>,
}

impl ThreadTrace {
    pub fn open(file: &File) -> Result<Self, OpenError> {
        Trace::open(file).map(|(trace, details)| Self {
            trace,
            details,
            roles: OnceLock::new(),
        })
    }

    pub fn wave_count(&self) -> u32 {
        self.details
            .slots
            .last()
            .map_or(0, |slot| slot.first_wave + slot.waves.len() as u32)
    }

    /// Those with waves, occupancy or counters.
    pub fn engines(&self) -> BTreeSet<u32> {
        let traced = self.details.slots.iter().map(|slot| slot.place.engine);
        let counted = self.details.counter_places.iter().map(|place| place.engine);
        traced
            .chain(counted)
            .chain(self.details.occupancy_engines.iter().copied())
            .collect()
    }

    pub fn token_count(&self) -> u64 {
        self.trace.events_under(&self.details.token_roots)
    }

    pub fn occupancy_wave_count(&self) -> u64 {
        self.details
            .kernels
            .values()
            .map(|kernel| kernel.waves)
            .sum()
    }

    /// From the first event to the last. Where engines are not aligned that distance means nothing,
    /// and this is the length of the longest engine.
    pub fn length(&self) -> Ticks {
        let details = &self.details;
        let roots = details.token_roots.iter().chain(&details.occupancy_roots);
        let longest_engine = roots
            .filter_map(|&root| self.trace.node(root).extent)
            .map(Span::length)
            .max();
        longest_engine
            .filter(|_| details.alignment.caveat().is_some())
            .unwrap_or(details.span.length())
    }

    /// Whether waves ran, but none where instructions were being traced.
    pub fn target_cu_got_no_work(&self) -> bool {
        self.details.listed_waves == 0 && !self.details.occupancy_roots.is_empty()
    }

    /// `id` is below [`Self::wave_count`].
    pub fn wave(&self, id: WaveId) -> (&Slot, WaveRecord) {
        let slots = &self.details.slots;
        let slot = &slots[slots.partition_point(|slot| slot.first_wave <= id.0) - 1];
        (
            slot,
            self.trace
                .store
                .get(slot.waves, (id.0 - slot.first_wave) as usize),
        )
    }

    /// From its begin to the end of its last token, on the shared clock.
    pub fn wave_span(&self, id: WaveId) -> Span {
        let (slot, wave) = self.wave(id);
        wave.extent + self.trace.node(slot.node).offset
    }

    /// Who launched a wave, as far as its file says: the names and values of such keys.
    pub fn wave_launch(&self, id: WaveId) -> Vec<(String, i64)> {
        WaveExtras::of(&self.trace, &self.wave(id).1).launch
    }

    /// The traced wave behind one in the tree of occupancy.
    pub fn traced_wave(&self, lane: NodeId, wave: &Event) -> Option<WaveId> {
        let is_slot = |slot: &&Slot| {
            self.trace
                .ancestry(lane)
                .take(2)
                .any(|id| Some(id) == slot.occupancy)
        };
        let waves = self.details.slots.iter().find(is_slot)?.wave_ids();
        { waves }.find(|&id| self.wave(id).1.span().overlaps(wave.footprint()))
    }

    pub fn token(&self, id: TokenId) -> Option<Event> {
        let (slot, wave) = self.wave(id.wave);
        self.trace
            .lane(slot.node)?
            .get(wave.first_token + u64::from(id.ordinal))
    }

    /// Visits a wave's tokens with their ordinals, in the order of issue.
    #[inline]
    pub fn for_each_token(&self, id: WaveId, mut visit: impl FnMut(u32, Event)) {
        let (slot, wave) = self.wave(id);
        if let Some(lane) = self.trace.lane(slot.node) {
            lane.for_each_of(wave.ordinals(), |ordinal, token| {
                visit((ordinal - wave.first_token) as u32, token)
            });
        }
    }

    /// The token at an ordinal of a lane, if that lane holds tokens.
    pub fn token_at(&self, node: NodeId, ordinal: u64) -> Option<TokenId> {
        let (node, ordinal) = self.trace.origin_of(node, ordinal);
        let slots = &self.details.slots;
        let slot = &slots[slots.binary_search_by_key(&node, |slot| slot.node).ok()?];
        let index = self
            .trace
            .store
            .partition_point(slot.waves, |wave| wave.ordinals().end <= ordinal);
        let wave = (index < slot.waves.len()).then(|| self.trace.store.get(slot.waves, index))?;
        let ordinal = ordinal.checked_sub(wave.first_token)? as u32;
        Some(TokenId {
            wave: WaveId(slot.first_wave + index as u32),
            ordinal,
        })
    }

    pub fn source_text(&self, source: &SourceFile) -> Option<&str> {
        std::str::from_utf8(self.trace.store.bytes(source.text?)).ok()
    }
}
