//! Thread traces: waves of executed instructions, their ISA, and the occupancy around them.

mod builder;
mod checkpoints;
mod clocks;
mod isa;
mod jumps;
mod kinds;
mod mark_lanes;
mod marks;
mod model;
mod nodes;
mod occupancy;
mod pieces;
mod pipes;
mod range_totals;
mod resume;
mod sampled;
mod subset;
mod tally;
mod totals;
mod unsummarized;
mod waits;
mod walk;
mod wave_writer;

pub use builder::{Header, ThreadBuilder, UNNAMED_COUNTER};
pub use clocks::{Alignment, ClockPair, ClockPairs};
pub use isa::{Instruction, Isa, KernelResources, Sampled};
pub use jumps::{Jump, Jumps};
pub use kinds::{TokenType, WaveState};
pub use marks::{Mark, MarkKind, MarkerMap, ShaderRecord};
pub use model::{
    CounterPlace, Details, Kernel, Origin, Slot, SlotPlace, SourceFile, Stamp, ThreadTrace,
    TokenId, WaveRecord,
};
pub use nodes::unit_name;
pub use occupancy::{KERNEL_CLASSES, OccupancyRecord, OccupancyWriter, end_is_known, kernel_class};
pub use pieces::{by_engine, cut_into_pieces, estimate_tokens};
pub use pipes::{PipeOptions, base_tick};
pub use range_totals::Cut;
pub use subset::{Scope, Subset};
pub use totals::{Cost, Totals, WaitCost, combine};
pub use unsummarized::{FirstRows, LEAST_PREVIEWED_TOKENS, Unsummarized};
pub use waits::Issued;
pub use walk::Step;
pub use wave_writer::{Token, Wave, WaveRun, WaveWriter};
