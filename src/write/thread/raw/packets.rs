//! The packets of gfx9 that stand for the parts of a synthetic trace.

use super::code_object::{OBJECT_ID, SyntheticCode};
use super::packet_writer::Timed;
use crate::read::thread::raw::gfx9::packets::{
    ADDRESS, CLASS, COMPUTE_REGISTER, COUNTERS, DISPATCH_INITIATOR, ISSUE, REGISTER, TICK_CYCLES,
    WAVE_END, WAVE_START,
};
use crate::read::thread::raw::gfx9::slots::{FINISHED_IMMEDIATE, ISSUED, STALLED};
use crate::read::thread::raw::gfx9::wave::{Phase, delay_of_class, type_of_class};
use crate::read::thread::raw::registers::{
    CLOCK_MESSAGE, CLOCK_REGISTER, CODE_OBJECT_MESSAGE, MAP_REGISTER, MapField, PROGRAM_HIGH,
    PROGRAM_LOW,
};
use crate::synth::thread::TRACED_CU;
use crate::trace::thread::{ClockPair, OccupancyRecord, SlotPlace, TokenType, Wave};
use crate::trace::{Ticks, Time};

const TICK: Ticks = Ticks(TICK_CYCLES);
const LOAD_ADDRESS: u64 = 0x7f00_0000_0000;
/// Tells a decoder that the profiler's messages follow.
const ENABLE_WORD: u32 = u32::from_le_bytes(*b"\0ROC");
const GREATEST_COUNT: f64 = 8191.0;
/// Before the first wave of any engine.
const SETUP_TIME: Time = Time(22_000);
const GEMM_KERNEL: u32 = 1;
const THREADS: u64 = 64;
/// Registers name the micro engine that waves call 0 with this bit.
const FIRST_MICRO_ENGINE: u64 = 1 << 7;

/// The load map and the dispatches. Each kernel has the pipe with its id, so they can overlap.
pub fn of_setup(code: &SyntheticCode) -> Vec<Timed> {
    let loaded_from_the_start = OBJECT_ID << 2 | 2;
    let entry = [
        (MapField::SizeLow, code.bytes() as u32),
        (MapField::StartLow, LOAD_ADDRESS as u32),
        (MapField::StartHigh, (LOAD_ADDRESS >> 32) as u32),
        (MapField::Flags, loaded_from_the_start),
    ];
    let mut words = vec![register(MAP_REGISTER, ENABLE_WORD)];
    for (field, value) in entry {
        words.push(register(
            MAP_REGISTER,
            CODE_OBJECT_MESSAGE as u32 | (field as u32) << 8,
        ));
        words.push(register(MAP_REGISTER, value));
    }
    for (kernel, pipe) in code.kernels.iter().zip(1..) {
        let program = (LOAD_ADDRESS + kernel.address) >> 8;
        words.push(compute_register(pipe, PROGRAM_LOW, program as u32));
        words.push(compute_register(pipe, PROGRAM_HIGH, (program >> 32) as u32));
        words.push(compute_register(pipe, DISPATCH_INITIATOR, 1));
    }
    words
        .into_iter()
        .map(|word| Timed {
            time: SETUP_TIME,
            word,
        })
        .collect()
}

pub fn of_clock_pair(pair: &ClockPair) -> [Timed; 4] {
    let low = pair.reference as u32;
    let values = [
        CLOCK_MESSAGE as u32,
        low,
        (pair.reference >> 32) as u32,
        low,
    ];
    values.map(|value| Timed {
        time: Time(pair.shader),
        word: register(CLOCK_REGISTER, value),
    })
}

pub fn of_occupancy(record: &OccupancyRecord) -> Timed {
    let place =
        u64::from(record.cu) << 6 | u64::from(record.slot) << 10 | u64::from(record.simd) << 14;
    let word = if record.is_start {
        WAVE_START | place | u64::from(record.kernel) << 16 | THREADS << 22
    } else {
        WAVE_END | place
    };
    Timed {
        time: record.time,
        word,
    }
}

/// A count has 13 bits, and a greater one is cut to those.
pub fn of_counters(time: Time, bank: u64, values: [f64; 4]) -> Timed {
    let mut word = COUNTERS | u64::from(TRACED_CU) << 6 | bank << 10;
    for (value, first_bit) in values.into_iter().zip([12, 25, 38, 51]) {
        word |= (value.min(GREATEST_COUNT) as u64) << first_bit;
    }
    Timed {
        time: time + Ticks(TICK_CYCLES * i64::from(TRACED_CU)),
        word,
    }
}

/// In order.
pub fn of_wave(place: SlotPlace, wave: &Wave, code: &SyntheticCode) -> Vec<Timed> {
    let simd = u64::from(place.simd);
    let slot = u64::from(place.slot);
    let issue = |time, action: u32| Timed {
        time,
        word: ISSUE | simd << 5 | u64::from(action) << (8 + 2 * slot),
    };
    let edge = |time, is_start| {
        of_occupancy(&OccupancyRecord {
            time,
            kernel: GEMM_KERNEL,
            cu: TRACED_CU,
            simd: simd as u8,
            slot: slot as u8,
            is_start,
        })
    };
    let mut packets = vec![edge(wave.begin, true)];
    for token in &wave.tokens {
        let last_tick = token.time + Ticks(token.duration.into()) - TICK;
        let kind = TokenType::from_class(token.kind);
        // The last wave of a trace of an exact size goes to its end from anywhere.
        if kind == TokenType::Msg && is_cut_short(wave) {
            let gemm = code.kernels[0];
            let last_word = (LOAD_ADDRESS + gemm.address + gemm.bytes) / 4 - 1;
            packets.push(Timed {
                time: token.time,
                word: ADDRESS | slot << 5 | simd << 9 | last_word << 16,
            });
        }
        let Some(class) = (0..32).find(|&class| type_of_class(class) == Some(kind)) else {
            packets.push(issue(last_tick, FINISHED_IMMEDIATE));
            continue;
        };
        if token.stall > 0 {
            packets.push(issue(token.time, STALLED));
        }
        packets.push(issue(token.time + Ticks(token.stall.into()), ISSUED));
        let time = last_tick + Phase::FIRST_GUESS.observed(simd as u8, delay_of_class(class));
        packets.push(Timed {
            time,
            word: CLASS | slot << 5 | simd << 9 | u64::from(class) << 11,
        });
    }
    packets.sort_by_key(|packet| packet.time);
    let last = packets.last().map_or(wave.end, |packet| packet.time);
    packets.push(edge(last.max(wave.end - TICK), false));
    packets
}

fn is_cut_short(wave: &Wave) -> bool {
    !matches!(wave.tokens[..], [.., before, last] if before.line + 1 == last.line)
}

fn register(address: u16, value: u32) -> u64 {
    let is_write = 1 << 15;
    REGISTER | FIRST_MICRO_ENGINE | is_write | u64::from(address) << 16 | u64::from(value) << 32
}

fn compute_register(pipe: u64, address: u16, value: u32) -> u64 {
    COMPUTE_REGISTER
        | pipe << 5
        | FIRST_MICRO_ENGINE
        | u64::from(address) << 9
        | u64::from(value) << 16
}
