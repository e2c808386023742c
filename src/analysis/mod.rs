//! Questions put to a trace, answered once for the window and the command line.

pub mod counter_row;
pub mod curve;
pub mod density;
pub mod diff;
pub mod flame;
mod range;
pub mod report;
pub mod roofline;
pub mod sql;
pub mod system;
pub mod thread;

pub use range::{RangeSpec, parse_offset};
