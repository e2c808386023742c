//! Questions put to a thread trace.

pub mod arrows;
pub mod counters;
pub mod coverage;
pub mod derived;
pub mod diff;
pub mod flame;
pub mod flow;
pub mod hidden;
pub mod hotspot;
mod info;
mod isa;
pub mod iteration;
pub mod limiter;
pub mod line_costs;
pub mod memory_latency;
pub mod occupancy;
pub mod pipes;
pub mod plot;
mod range;
pub mod registers;
pub mod report;
pub mod source;
mod sql_tables;
pub mod summary;
pub mod syntax;
mod token;
pub mod waits;
pub mod wave_states;
mod waves;

pub use info::info;
pub use isa::{IsaColumn, isa_rows};
pub use token::{TokenFacts, executions, token_facts};
pub use waves::{WaveRow, wave_rows};
