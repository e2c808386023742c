//! The worst case for a frame and for the store: every token differs from its neighbours.

use fastrand::Rng;

use crate::trace::thread::{TokenType, Wave, WaveState};
use crate::trace::{Ticks, Time};

const LEAST_CYCLES: u32 = 4;

/// Gives a wave's tokens random types, lines and stalls, and lays them end to end from `begin` on.
/// The wave gets a new state with each of them.
pub fn scramble(wave: &mut Wave, begin: Time, lines: u32, random: &mut Rng) {
    let kinds = TokenType::Matrix as u32 - 1;
    let states = &WaveState::ALL[1..];
    let mut kind = 0;
    let mut state = 0;
    wave.begin = begin;
    wave.end = begin;
    wave.states.clear();
    wave.waits.clear();
    for token in &mut wave.tokens {
        kind = (kind + random.u32(1..kinds)) % kinds;
        state = (state + random.usize(1..states.len())) % states.len();
        token.time = wave.end;
        token.kind = 1 + kind;
        token.line = random.u32(1..lines);
        token.stall = LEAST_CYCLES * random.u32(..2);
        token.duration = token.stall + LEAST_CYCLES;
        wave.states.push((states[state], token.duration));
        wave.end = wave.end + Ticks(token.duration.into());
    }
}
