//! The list of traced waves.

use serde_json::Value;

use crate::table::{Record, Unit, cells};
use crate::trace::thread::ThreadTrace;
use crate::trace::{Time, WaveId};

/// Times are as recorded, on the clock of the wave's engine.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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

impl Record for WaveRow {
    const COLUMNS: &'static [(&'static str, Unit)] = &[
        ("se", Unit::Id),
        ("cu", Unit::Id),
        ("simd", Unit::Id),
        ("slot", Unit::Id),
        ("wid", Unit::Id),
        ("begin", Unit::Id),
        ("end", Unit::Id),
        ("tokens", Unit::Number),
    ];

    fn cells(&self) -> Vec<Value> {
        cells![
            self.se,
            self.cu,
            self.simd,
            self.slot,
            self.wid,
            self.begin.0,
            self.end.0,
            self.tokens
        ]
    }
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
