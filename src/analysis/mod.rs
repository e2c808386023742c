//! Questions put to a trace, answered once for the window and the command line.

pub mod density;
pub mod format;
mod info;
mod isa;
pub mod names;
mod range;
mod token;
mod waves;

pub use info::{Info, info};
pub use isa::{IsaColumn, IsaRow, isa_rows};
pub use range::RangeSpec;
pub use token::{TokenFacts, token_facts};
pub use waves::{WaveRow, wave_rows};
