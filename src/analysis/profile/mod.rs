//! Questions put to a counter profile.

pub mod ceilings;
mod definitions;
pub mod diff;
mod findings;
mod formula;
mod inputs;
pub mod limiter;
pub mod memory_chart;
mod metrics;
pub mod report;
pub mod roofline;
mod sql_tables;
pub mod tables;

pub use definitions::built_in_text;
pub use metrics::{Metric, Metrics, Per, Reading, Readings};
