//! Which waves a synthetic GEMM runs where. Each slot can then be simulated on its own.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fastrand::Rng;

use super::activity::{Activity, Bank};
use super::kernel::{Kernel, MANGLED_NAME};
use super::simulate::Simulator;
use crate::trace::thread::{ClockPair, ClockPairs, Isa, OccupancyRecord, SlotPlace, Wave};
use crate::trace::{Span, Ticks, Time};

pub const GFXIP: u32 = 9;

/// By kernel id. Only the GEMM reaches the traced CU.
pub const KERNEL_NAMES: [&str; 4] = [
    "0 / 0x0",
    MANGLED_NAME,
    "_Z9fill_zeroPfi",
    "_Z9bias_reluPfPKfi",
];

const SIMDS: u32 = 4;
const CUS: u8 = 8;
pub const TRACED_CU: u8 = 1;
const DISPATCH_START: i64 = 60_000;
const CYCLES_PER_REFERENCE_TICK: i64 = 25;

#[derive(Clone, Copy)]
struct PlannedWave {
    iterations: u32,
    tokens: u64,
}

pub struct SlotRun<'a> {
    simulator: Simulator<'a>,
    waves: &'a [PlannedWave],
    next_wid: u32,
}

impl SlotRun<'_> {
    /// Whether the slot had one more.
    pub fn next_wave(&mut self, wave: &mut Wave) -> bool {
        let Some(planned) = self.waves.get(self.next_wid as usize) else {
            return false;
        };
        self.simulator.run(planned.iterations, planned.tokens, wave);
        wave.cu = Some(TRACED_CU.into());
        wave.wid = self.next_wid;
        self.next_wid += 1;
        true
    }
}

pub struct Gemm {
    kernel: Kernel,
    seed: u64,
    engines: u32,
    slots_per_simd: u32,
    /// For each slot, in order of engine, SIMD and slot.
    waves: Vec<Vec<PlannedWave>>,
}

impl Gemm {
    pub fn demo() -> Self {
        Self::new(120_000, 1)
    }

    /// A trace of exactly `tokens` tokens. From 8 million on it has 32 engines of 32 slots.
    pub fn new(tokens: u64, seed: u64) -> Self {
        Self::unrolled(tokens, seed, 0)
    }

    /// Like [`Self::new`], with an ISA of at least `least_lines` lines, all of which run.
    pub fn unrolled(tokens: u64, seed: u64, least_lines: usize) -> Self {
        let (engines, slots_per_simd) = match tokens {
            ..50_000 => (2, 1),
            50_000..1_000_000 => (4, 2),
            1_000_000..8_000_000 => (8, 4),
            _ => (32, 8),
        };
        let slots = (engines * SIMDS * slots_per_simd) as usize;
        let kernel = Kernel::gemm(least_lines);
        let fewest = if least_lines > 0 { 2 } else { 4 };
        let typical =
            (tokens / slots as u64 / 5 / kernel.main_loop.len() as u64).clamp(fewest, 128) as u32;
        let mut rng = Rng::with_seed(seed);
        let mut waves = vec![Vec::new(); slots];
        // Like the hardware, give each wave to the slot that is free first.
        let mut loads: BinaryHeap<_> = (0..slots).map(|slot| Reverse((0, slot))).collect();
        let mut left = tokens;
        while let (1.., Some(Reverse((load, slot)))) = (left, loads.pop()) {
            let iterations = rng.u32(typical / 2..=typical * 3 / 2);
            let tokens = kernel.path_len(iterations).min(left);
            waves[slot].push(PlannedWave { iterations, tokens });
            loads.push(Reverse((load + tokens, slot)));
            left -= tokens;
        }
        Self {
            kernel,
            seed,
            engines,
            slots_per_simd,
            waves,
        }
    }

    pub fn isa(&self) -> Isa {
        self.kernel.isa()
    }

    pub fn tokens(&self) -> u64 {
        self.waves.iter().flatten().map(|wave| wave.tokens).sum()
    }

    pub fn places(&self) -> Vec<SlotPlace> {
        let place = |index: u32| SlotPlace {
            engine: index / self.slots_per_simd / SIMDS,
            simd: index / self.slots_per_simd % SIMDS,
            slot: index % self.slots_per_simd,
        };
        (0..self.waves.len() as u32).map(place).collect()
    }

    /// Simulates the waves of a slot in order, and returns when each ran and what they counted.
    pub fn run_slot<E>(
        &self,
        place: SlotPlace,
        mut visit: impl FnMut(&Wave) -> Result<(), E>,
    ) -> Result<(Vec<Span>, Activity), E> {
        let mut run = self.start_slot(place);
        let mut wave = Wave::default();
        let mut activity = Activity::new(if self.slots_per_simd > 2 { 4096 } else { 256 });
        let mut spans = Vec::new();
        while run.next_wave(&mut wave) {
            activity.add_wave(&wave);
            visit(&wave)?;
            spans.push(Span::new(wave.begin, wave.end));
        }
        Ok((spans, activity))
    }

    /// For a caller that runs several slots in step.
    pub fn start_slot(&self, place: SlotPlace) -> SlotRun<'_> {
        let index = (place.engine * SIMDS + place.simd) * self.slots_per_simd + place.slot;
        let offset = clock_offset(place.engine);
        SlotRun {
            simulator: Simulator::new(
                &self.kernel,
                self.seed_for(index),
                DISPATCH_START - offset,
                offset,
            ),
            waves: &self.waves[index as usize],
            next_wid: 0,
        }
    }

    /// The two banks of counter samples of each engine, given the activity of each of
    /// [`Self::places`].
    pub fn counters(&self, slots: &[Activity]) -> impl Iterator<Item = (u32, [Bank; 2])> {
        (0..).zip(
            slots
                .chunks((SIMDS * self.slots_per_simd) as usize)
                .map(Activity::banks),
        )
    }

    /// The occupancy of each engine, given when the waves of each of [`Self::places`] ran.
    pub fn occupancy<'a>(
        &'a self,
        traced: &'a [Vec<Span>],
    ) -> impl Iterator<Item = (u32, Vec<OccupancyRecord>)> + 'a {
        let slots = traced.chunks((SIMDS * self.slots_per_simd) as usize);
        (0..self.engines)
            .zip(slots)
            .map(|(engine, slots)| (engine, self.engine_occupancy(engine, slots)))
    }

    pub fn clocks(&self) -> ClockPairs {
        let pairs = |engine| {
            let pair = |ticks: i64| ClockPair {
                shader: ticks * CYCLES_PER_REFERENCE_TICK - clock_offset(engine),
                reference: 7_000_000_000 + ticks as u64,
            };
            (engine, vec![pair(2_000), pair(4_000_000)])
        };
        ClockPairs {
            by_engine: (0..self.engines).map(pairs).collect(),
            reference_hz: 100e6,
        }
    }

    /// The other CUs run the traced one's waves at their own pace, between two small kernels.
    pub fn engine_occupancy(&self, engine: u32, slots: &[Vec<Span>]) -> Vec<OccupancyRecord> {
        let mut rng = Rng::with_seed(self.seed_for(u32::MAX - engine));
        let start = Time(DISPATCH_START - clock_offset(engine));
        let mut records = Vec::new();
        for cu in 0..CUS {
            let is_traced = cu == TRACED_CU;
            let (turn, percent) = if is_traced {
                (0, 100)
            } else {
                (rng.usize(..slots.len()), rng.i64(86..=104))
            };
            let paced = |time: Time| start + Ticks((time - start).0 * percent / 400 * 4);
            for index in 0..slots.len() {
                let simd = index as u32 / self.slots_per_simd;
                let slot = index as u32 % self.slots_per_simd;
                let mut add = |kernel, span: Span| {
                    for (time, is_start) in [(span.start, true), (span.end, false)] {
                        records.push(OccupancyRecord {
                            time,
                            kernel,
                            cu,
                            simd: simd as u8,
                            slot: slot as u8,
                            is_start,
                        });
                    }
                };
                let waves = &slots[(index + turn) % slots.len()];
                for wave in waves.iter() {
                    add(1, Span::new(paced(wave.start), paced(wave.end)));
                }
                if let (false, Some(last)) = (is_traced, waves.last()) {
                    let mut lasting =
                        |from: Time| Span::new(from, from + Ticks(4 * rng.i64(1500..3200)));
                    add(2, lasting(start - Ticks(14_000)));
                    add(3, lasting(paced(last.end) + Ticks(400)));
                }
            }
        }
        records.sort_by_key(|record| record.time);
        records
    }

    fn seed_for(&self, stream: u32) -> u64 {
        Rng::with_seed(self.seed).u64(..) ^ Rng::with_seed(stream.into()).u64(..)
    }
}

/// Engines start counting one after another.
fn clock_offset(engine: u32) -> i64 {
    752 * i64::from(engine)
}
