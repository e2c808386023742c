//! Questions put to a trace, answered once for the window and the command line.

pub mod counter_row;
pub mod curve;
pub mod density;
pub mod diff;
pub mod expression;
pub mod flame;
pub mod profile;
mod range;
mod rank_test;
pub mod report;
pub mod roofline;
pub mod sql;
pub mod system;
pub mod thread;

pub use range::{RangeSpec, parse_offset};
