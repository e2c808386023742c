//! What a stream tells of its whole engine: occupancy, counters, clocks and events.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::record::{StartCause, WavePlace, WaveStart};
use crate::trace::Time;
use crate::trace::thread::{ClockPair, OccupancyRecord};

/// The id of a kernel whose launch is not in the stream.
pub const UNKNOWN_KERNEL: u32 = 0;

#[derive(Clone, Copy, Default)]
struct Occupant {
    kernel: u32,
    is_running: bool,
}

/// By CU and bank.
pub type CounterBanks = BTreeMap<(u8, u8), Vec<(Time, [f64; 4])>>;

#[derive(Default)]
pub struct EngineRecords {
    pub occupancy: Vec<OccupancyRecord>,
    pub counters: CounterBanks,
    /// The first and the latest, which are all that aligning the engines takes.
    pub clock_pairs: Vec<ClockPair>,
    occupants: FxHashMap<WavePlace, Occupant>,
}

impl EngineRecords {
    /// `kernel` is the one that the registers name.
    pub fn start_wave(&mut self, time: Time, start: WaveStart, kernel: u32) {
        let occupant = self.occupants.entry(start.place).or_default();
        match start.cause {
            StartCause::Launch => occupant.kernel = kernel,
            StartCause::ContextRestore if !occupant.is_running => {}
            StartCause::ContextRestore | StartCause::ContextSave => return,
        }
        occupant.is_running = true;
        self.record_occupant(time, start.place);
    }

    pub fn end_wave(&mut self, time: Time, place: WavePlace) {
        self.occupants.entry(place).or_default().is_running = false;
        self.record_occupant(time, place);
    }

    pub fn add_counters(&mut self, time: Time, cu: u8, bank: u8, values: [u16; 4]) {
        self.counters
            .entry((cu, bank))
            .or_default()
            .push((time, values.map(f64::from)));
    }

    pub fn add_clock_pair(&mut self, time: Time, reference: u64) {
        if self
            .clock_pairs
            .last()
            .is_none_or(|last| reference > last.reference)
        {
            self.clock_pairs.truncate(1);
            self.clock_pairs.push(ClockPair {
                shader: time.0,
                reference,
            });
        }
    }

    fn record_occupant(&mut self, time: Time, place: WavePlace) {
        let Occupant { kernel, is_running } = self.occupants[&place];
        let WavePlace { cu, simd, slot } = place;
        self.occupancy.push(OccupancyRecord {
            time,
            kernel,
            cu,
            simd,
            slot,
            is_start: is_running,
        });
    }
}
