//! The tokens of one wave. A packet says that it issued, and a later one what that was.

use std::collections::VecDeque;

use super::packets::TICK_CYCLES;
use crate::read::thread::raw::draft::{Draft, Launch, cycles_between, end_of};
use crate::trace::thread::{Token, TokenType, WaveState};
use crate::trace::{Ticks, Time};

const TICK: Ticks = Ticks(TICK_CYCLES);
const SHORTEST_TOKEN: u32 = TICK_CYCLES as u32;
/// The hardware has a handful in flight. More come only from a stream that lost their classes.
const MOST_PENDING: usize = 64;

// The classes that do more than name a token.
const SET_ADDRESS: u8 = 7;
const ENTER_TRAP: u8 = 29;
const CLASS_COUNT: usize = 32;

/// The type of each class of instruction that leaves a token.
pub const fn type_of_class(class: u8) -> Option<TokenType> {
    Some(match class {
        0 | 16 => TokenType::Smem,
        1 | 17 | SET_ADDRESS => TokenType::Salu,
        2 | 3 => TokenType::Vmem,
        4 | 14 => TokenType::Flat,
        5 | 18 | 28 => TokenType::Valu,
        6 => TokenType::Lds,
        12 => TokenType::Jump,
        13 => TokenType::Next,
        15 => TokenType::Msg,
        ENTER_TRAP => TokenType::Trap,
        _ => return None,
    })
}

/// The cycles from an instruction's last one to the packet with its class.
pub const fn delay_of_class(class: u8) -> i64 {
    match type_of_class(class) {
        _ if class == SET_ADDRESS => 0,
        Some(TokenType::Smem | TokenType::Salu) => 5,
        Some(TokenType::Valu) => 2,
        Some(TokenType::Lds | TokenType::Jump | TokenType::Next | TokenType::Msg) => 1,
        _ => 0,
    }
}

/// For a class that says that an access is tried again after a page fault, the class of that access.
fn replayed_class(class: u8) -> Option<u8> {
    match class {
        19 => Some(0),
        20 => Some(16),
        21 => Some(2),
        22 => Some(3),
        23 => Some(4),
        24 => Some(14),
        _ => None,
    }
}

/// The SIMDs issue in turn, each in its own cycle of a tick. Which cycle that is decides whether a
/// delay reaches into the next tick. The stream does not say, so it is learned.
#[derive(Clone, Copy, Debug)]
pub struct Phase(u8);

impl Phase {
    pub const FIRST_GUESS: Self = Self(3);

    /// A delay in cycles, as the stream's ticks show it.
    pub fn observed(self, simd: u8, delay: i64) -> Ticks {
        let cycle = i64::from((self.0 + simd) % 4);
        Ticks((cycle + delay) / TICK_CYCLES * TICK_CYCLES)
    }

    fn advance(&mut self) {
        self.0 = (self.0 + 1) % 4;
    }
}

/// Anything but `Running` hides the wave's packets, which are then the trap handler's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Running,
    AskedToSave,
    SwitchedOut,
    /// The handler's jump back ends it.
    InHandler,
}

#[derive(Default)]
pub struct WaveBuilder {
    pub draft: Draft,
    pub mode: Mode,
    /// The tokens whose class has not come yet.
    pending: VecDeque<usize>,
    /// When stalls began that no token has taken yet.
    stalls: VecDeque<Time>,
    latest_of_class: [Option<usize>; CLASS_COUNT],
}

impl WaveBuilder {
    pub fn begin(&mut self, time: Time, launch: Option<Launch>) {
        self.draft.begin(time, launch);
        self.mode = Mode::Running;
        self.pending.clear();
        self.stalls.clear();
        self.latest_of_class.fill(None);
    }

    #[inline]
    pub fn stall(&mut self, time: Time) {
        self.stalls.push_back(time);
        self.draft.enter(WaveState::Stall, time);
    }

    #[inline]
    pub fn issue(&mut self, time: Time) {
        if self.pending.len() == MOST_PENDING {
            self.pending.pop_front();
        }
        self.pending.push_back(self.draft.wave.tokens.len());
        self.draft.push(TokenType::None, time, 0, 0);
        self.draft.enter(WaveState::Exec, time);
    }

    /// An instruction without a pipe is recorded as it ends. It began when the one before ended.
    #[inline]
    pub fn finish_immediate(&mut self, time: Time) {
        let mut start = time;
        let last = self.draft.wave.tokens.last_mut();
        if let Some(previous) = last.filter(|token| token.kind != TokenType::None as u32) {
            cut_off(previous, time);
            start = start.min(end_of(previous));
        }
        let cycles = cycles_between(start, time + TICK);
        self.draft.push(TokenType::Immed, start, cycles, cycles);
        self.draft.enter(WaveState::Wait, start);
        self.draft.enter(WaveState::Exec, time + TICK);
    }

    #[inline]
    pub fn classify(&mut self, time: Time, class: u8, simd: u8, phase: &mut Phase) {
        if self.mode != Mode::Running {
            if self.mode == Mode::InHandler && class == SET_ADDRESS {
                self.leave_handler(time);
            }
            return;
        }
        let Some(index) = self.pending.pop_front() else {
            return;
        };
        let tokens = &mut self.draft.wave.tokens;
        let issued = tokens[index].time;
        // A token that overlaps the next was made too long by a wrong phase.
        if let [.., earlier, _] = &tokens[..]
            && issued < end_of(earlier)
        {
            phase.advance();
        }
        let mut previous_end = Time(0);
        if let Some(previous) = tokens[..index].last_mut() {
            cut_off(previous, issued);
            previous_end = end_of(previous);
        }
        let Some(kind) = type_of_class(class) else {
            return self.withdraw(index, class, time);
        };
        let end = (time - phase.observed(simd, delay_of_class(class))).max(issued) + TICK;
        let mut start = issued;
        while let Some(stalled) = self.stalls.pop_front_if(|stalled| *stalled < issued) {
            start = stalled.max(previous_end);
        }
        tokens[index] = Token {
            time: start,
            kind: kind as u32,
            stall: cycles_between(start, issued),
            duration: cycles_between(start, end).max(SHORTEST_TOKEN),
            line: 0,
        };
        self.latest_of_class[usize::from(class) % CLASS_COUNT] = Some(index);
        match class {
            SET_ADDRESS => self.draft.expect_address(index + 1),
            ENTER_TRAP => self.mode = Mode::InHandler,
            _ => {}
        }
    }

    /// The hardware starts a wave in the slot once to save the context, and once to restore it.
    pub fn switch_context(&mut self, time: Time) {
        match self.mode {
            Mode::AskedToSave => {
                self.mode = Mode::SwitchedOut;
                self.draft.push(TokenType::Trap, time, 0, SHORTEST_TOKEN);
            }
            Mode::SwitchedOut => self.mode = Mode::InHandler,
            Mode::Running | Mode::InHandler => {}
        }
    }

    #[cold]
    fn leave_handler(&mut self, time: Time) {
        self.mode = Mode::Running;
        self.draft.extend_trap(time + TICK);
        self.draft.expect_address(self.draft.wave.tokens.len());
    }

    /// What issued was no instruction of the program. A replay adds to the stall of its access.
    #[cold]
    fn withdraw(&mut self, index: usize, class: u8, time: Time) {
        let tokens = &mut self.draft.wave.tokens;
        let original =
            replayed_class(class).and_then(|class| self.latest_of_class[usize::from(class)].take());
        if let Some(original) = original.filter(|&original| original + 1 < index) {
            let access = &mut tokens[original];
            let added = cycles_between(end_of(access), time + TICK);
            access.duration = access.duration.saturating_add(added);
            access.stall = access.stall.saturating_add(added);
        }
        tokens.remove(index);
        self.pending.iter_mut().for_each(|later| *later -= 1);
    }
}

/// A token ends when the next one issues, at the latest.
#[inline]
fn cut_off(token: &mut Token, next_issue: Time) {
    if next_issue < end_of(token) {
        token.duration = cycles_between(token.time, next_issue).max(SHORTEST_TOKEN);
        token.stall = token.stall.min(token.duration);
    }
}
