//! Questions put to a trace, answered once for the window and the command line.

mod advice;
pub mod arrows;
pub mod counters;
pub mod curve;
pub mod density;
pub mod derived;
pub mod diff;
pub mod flame;
pub mod format;
pub mod hidden;
pub mod hotspot;
mod info;
mod isa;
pub mod line_costs;
pub mod memory_latency;
pub mod names;
pub mod occupancy;
pub mod plot;
mod range;
pub mod report;
pub mod source;
pub mod sql;
pub mod summary;
pub mod syntax;
pub mod system;
pub mod tabulation;
mod token;
pub mod waits;
pub mod wave_states;
mod waves;

pub use info::{Info, info};
pub use isa::{IsaColumn, IsaRow, isa_rows};
pub use range::{RangeSpec, parse_offset};
pub use token::{TokenFacts, executions, token_facts};
pub use waves::{WaveRow, wave_rows};
