//! The packets that mean the same in every generation.

use crate::read::thread::events::EventType;
use crate::trace::thread::MarkKind;
use crate::trace::{BuildError, Time};

/// `count` bits of a packet, from bit `first` on.
#[inline(always)]
pub const fn field(word: u64, first: u32, count: u32) -> u64 {
    word >> first & ((1 << count) - 1)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WavePlace {
    pub cu: u8,
    pub simd: u8,
    pub slot: u8,
}

/// The part of the command processor that launches a kernel. Each has its own registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Launcher {
    /// 0 or 1.
    pub micro_engine: u8,
    /// Below 4.
    pub pipe: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StartCause {
    Launch,
    ContextSave,
    /// On gfx9 this also stands for a save, which looks the same.
    ContextRestore,
}

#[derive(Clone, Copy, Debug)]
pub struct WaveStart {
    pub place: WavePlace,
    /// Whether its instructions are in the stream.
    pub is_traced: bool,
    pub launcher: Launcher,
    pub cause: StartCause,
}

#[derive(Clone, Copy, Debug)]
pub struct RegisterWrite {
    pub launcher: Launcher,
    /// Whether `address` counts from the first register of compute dispatches.
    pub is_compute: bool,
    pub address: u16,
    pub value: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Record {
    WaveStart(WaveStart),
    WaveEnd {
        place: WavePlace,
        is_traced: bool,
    },
    /// Where a traced wave goes on after a jump through a register, a call or a trap.
    Address {
        place: WavePlace,
        address: u64,
    },
    Register(RegisterWrite),
    Dispatch(Launcher),
    Event(EventType),
    /// A reading of the clock that all engines share.
    Clock(u64),
    Counters {
        cu: u8,
        bank: u8,
        values: [u16; 4],
    },
    ShaderData {
        place: WavePlace,
        value: u32,
        kind: MarkKind,
    },
}

/// Takes the packets of a stream in order. `I` is a packet about instructions.
pub trait Visitor<I> {
    fn instruction(&mut self, time: Time, packet: I);

    fn record(&mut self, time: Time, record: Record) -> Result<(), BuildError>;

    /// Asked now and then. The rest of the stream is not read once it is true.
    fn has_seen_enough(&self) -> bool {
        false
    }
}
