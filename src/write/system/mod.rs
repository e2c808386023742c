//! System traces that wavelens writes: exported, trimmed and synthetic ones.

mod export;
mod rocpd;
mod rocprofv3;
mod trim;

pub use export::export;
pub use rocpd::write_rocpd;
pub use trim::{TrimError, trim};

pub use trim::trimmed_ending;
