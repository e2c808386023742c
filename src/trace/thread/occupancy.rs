//! Pairing the starts and ends of waves on every slot of the GPU.

use std::collections::BTreeMap;
use std::io;

use rustc_hash::FxHashMap;

use crate::trace::cache::Cache;
use crate::trace::{Event, Problem, Stacking, Ticks, Time, TrackId, TrackSet, Warnings};

/// How many colours tell kernels apart.
pub const KERNEL_CLASSES: u32 = 8;

const WAVE_NEVER_ENDS: Problem = Problem {
    kind: "wave_without_end",
    effect: "Waves whose end was not recorded are drawn dimmed, up to the next record",
    remedy: "The trace buffer may have been full: raise --att-buffer-size.",
};
const WAVE_NEVER_STARTS: Problem = Problem {
    kind: "wave_without_start",
    effect: "Wave ends without a start were left out of Global View",
    remedy: "These waves began before the trace, or their packets were lost.",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OccupancyRecord {
    pub time: Time,
    pub kernel: u32,
    pub cu: u8,
    pub simd: u8,
    pub slot: u8,
    pub is_start: bool,
}

impl OccupancyRecord {
    fn place(&self) -> [u8; 3] {
        [self.cu, self.simd, self.slot]
    }
}

/// Id 0 is the profiler's placeholder, so the first real kernel gets the first class.
pub fn kernel_class(kernel: u32) -> u32 {
    kernel.wrapping_sub(1) % KERNEL_CLASSES
}

/// A wave or a marker's scope whose end was lost is stored as stalled throughout, which draws it
/// dimmed.
pub fn end_is_known(wave: &Event) -> bool {
    wave.stall == Ticks(0)
}

pub struct OccupancyWriter {
    pub(super) tracks: TrackSet,
    /// By engine, CU, SIMD and slot.
    pub(super) slots: BTreeMap<[u32; 4], TrackId>,
    pub(super) waves_by_kernel: BTreeMap<u32, u64>,
}

impl OccupancyWriter {
    pub fn new(cache: Cache) -> Self {
        let tracks = TrackSet::new(TrackSet::EVENTS_IN_MEMORY, cache);
        Self {
            tracks,
            slots: BTreeMap::new(),
            waves_by_kernel: BTreeMap::new(),
        }
    }

    pub fn add_engine(
        &mut self,
        engine: u32,
        records: &mut [OccupancyRecord],
        warnings: &Warnings,
    ) -> io::Result<()> {
        records.sort_by_key(|record| record.time);
        let mut running = FxHashMap::default();
        let mut endless = 0;
        let mut startless = 0;
        for index in 0..records.len() {
            let slot = records[index].place();
            let time = records[index].time;
            if records[index].is_start && running.contains_key(&slot) {
                // The end of the wave before may be listed later in the same cycle.
                let mut same_cycle = records[index..]
                    .iter()
                    .take_while(|other| other.time == time);
                let end = same_cycle.position(|other| !other.is_start && other.place() == slot);
                records.swap(index, index + end.unwrap_or(0));
            }
            let record = records[index];
            let earlier = if record.is_start {
                running.insert(slot, record)
            } else {
                running.remove(&slot)
            };
            match earlier {
                Some(start) => {
                    endless += u64::from(record.is_start);
                    self.push(engine, &start, record.time, !record.is_start)?;
                }
                None => startless += u64::from(!record.is_start),
            }
        }
        endless += running.len() as u64;
        let last = records.last().map_or(Time(0), |record| record.time);
        running
            .into_values()
            .try_for_each(|start| self.push(engine, &start, last, false))?;
        warnings.add(WAVE_NEVER_ENDS, endless, format_args!("SE {engine}"));
        warnings.add(WAVE_NEVER_STARTS, startless, format_args!("SE {engine}"));
        Ok(())
    }

    fn push(
        &mut self,
        engine: u32,
        start: &OccupancyRecord,
        end: Time,
        end_is_known: bool,
    ) -> io::Result<()> {
        let slot = [
            engine,
            start.cu.into(),
            start.simd.into(),
            start.slot.into(),
        ];
        let track = *self
            .slots
            .entry(slot)
            .or_insert_with(|| self.tracks.add_track(Stacking::Flat));
        *self.waves_by_kernel.entry(start.kernel).or_default() += 1;
        let duration = end - start.time;
        let stall = if end_is_known {
            Ticks(0)
        } else {
            duration.max(Ticks(1))
        };
        let class = kernel_class(start.kernel);
        self.tracks.push(
            track,
            Event {
                start: start.time,
                duration,
                stall,
                name: start.kernel,
                class,
            },
        )
    }
}
