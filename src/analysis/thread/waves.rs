//! The list of traced waves.

use serde::Serialize;

use crate::trace::Time;
use crate::trace::thread::{ThreadTrace, WaveId};

/// Times are as recorded, on the clock of the wave's engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct WaveRow {
    pub se: u32,
    pub cu: Option<u32>,
    pub simd: u32,
    pub slot: u32,
    pub wid: u32,
    pub begin: Time,
    pub end: Time,
    pub tokens: u32,
}

impl WaveRow {
    pub fn of(thread: &ThreadTrace, id: WaveId) -> Self {
        let (slot, wave) = thread.wave(id);
        Self {
            se: slot.place.engine,
            cu: wave.cu(),
            simd: slot.place.simd,
            slot: slot.place.slot,
            wid: wave.wid,
            begin: wave.begin,
            end: wave.end,
            tokens: wave.tokens,
        }
    }
}

pub fn wave_rows(thread: &ThreadTrace) -> Vec<WaveRow> {
    (0..thread.wave_count())
        .map(|id| WaveRow::of(thread, WaveId(id)))
        .collect()
}
