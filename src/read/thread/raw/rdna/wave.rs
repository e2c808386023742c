//! The tokens of one wave. Each packet is a whole instruction, at the time of its issue.

use crate::read::thread::raw::draft::{Draft, Launch, cycles_between, end_of};
use crate::trace::thread::{TokenType, WaveState};
use crate::trace::{Ticks, Time};

const CYCLE: Ticks = Ticks(1);

#[derive(Default)]
pub struct WaveBuilder {
    pub draft: Draft,
    /// Its packets are then the trap handler's.
    pub is_in_trap: bool,
    /// Before gfx12 a barrier is recorded as the wave arrives, and lasts until its next packet.
    pub is_at_barrier: bool,
}

impl WaveBuilder {
    pub fn begin(&mut self, time: Time, launch: Option<Launch>) {
        self.draft.begin(time, launch);
        self.is_in_trap = false;
        self.is_at_barrier = false;
    }

    #[inline]
    pub fn become_ready(&mut self, time: Time) {
        self.leave_barrier(time - CYCLE);
        self.draft.enter(WaveState::Stall, time);
    }

    #[inline(always)]
    pub fn issue(&mut self, time: Time, kind: TokenType, cycles: u32) {
        let draft = &mut self.draft;
        let start = if draft.state == WaveState::Stall {
            draft.state_since.min(time)
        } else {
            time
        };
        let stall = cycles_between(start, time);
        draft.push(kind, start, stall, stall.saturating_add(cycles));
        draft.enter(WaveState::Exec, time);
    }

    /// An instruction without a pipe is recorded as it ends. It began when the one before ended.
    #[inline]
    pub fn finish_immediate(&mut self, time: Time) {
        let draft = &mut self.draft;
        let start = draft
            .wave
            .tokens
            .last()
            .map_or(time, |previous| end_of(previous).min(time));
        let stall = cycles_between(start, time);
        draft.push(TokenType::Immed, start, stall, stall.saturating_add(1));
        draft.enter(WaveState::Wait, start);
        draft.enter(WaveState::Exec, time + CYCLE);
    }

    #[inline(always)]
    pub fn leave_barrier(&mut self, time: Time) {
        if self.is_at_barrier {
            self.is_at_barrier = false;
            self.extend_barrier(time);
        }
    }

    pub fn enter_trap(&mut self, time: Time) {
        self.draft.push(TokenType::Trap, time, 0, 1);
        self.is_in_trap = true;
    }

    pub fn leave_trap(&mut self, time: Time) {
        self.is_in_trap = false;
        self.draft.extend_trap(time + CYCLE);
        self.draft.expect_address(self.draft.wave.tokens.len());
    }

    pub fn end(&mut self, time: Time) {
        // The hardware records no `s_endpgm`.
        let last_end = self.draft.wave.tokens.last().map(end_of);
        if let Some(start) = last_end.filter(|&start| start < time && !self.is_in_trap) {
            self.draft
                .push(TokenType::Msg, start, 0, cycles_between(start, time));
        }
        self.draft.end(time);
    }

    fn extend_barrier(&mut self, time: Time) {
        let last = self.draft.wave.tokens.last_mut();
        let Some(barrier) = last.filter(|token| token.kind == TokenType::Immed as u32) else {
            return;
        };
        let arrived = end_of(barrier);
        barrier.duration = cycles_between(barrier.time, time);
        barrier.kind = TokenType::Msg as u32;
        self.draft.enter(WaveState::Wait, arrived);
        self.draft.enter(WaveState::Exec, time + CYCLE);
    }
}
