//! Thread traces: waves of executed instructions, their ISA, and the occupancy around them.

mod builder;
mod clocks;
mod costs;
mod isa;
mod kinds;
mod model;
mod nodes;
mod occupancy;
mod wave_writer;

pub use builder::{Header, ThreadBuilder};
pub use clocks::{Alignment, ClockPair, ClockPairs};
pub use costs::Cost;
pub use isa::{Instruction, Isa};
pub use kinds::{TokenType, WaveState};
pub use model::{
    Details, Kernel, Origin, SlotPlace, Source, Stamp, ThreadTrace, TokenId, WaveId, WaveRecord,
};
pub use nodes::unit_name;
pub use occupancy::{KERNEL_CLASSES, OccupancyRecord, OccupancyWriter, kernel_class, wave_end_is_known};
pub use wave_writer::{Token, Wave, WaveRun, WaveWriter};
