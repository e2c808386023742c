//! The CSV and JSON files of `rocprofv3`, which hold the same records.

mod csv;
mod json;
pub(super) mod run;
mod sampling;
pub(super) mod tree;

pub use csv::Rocprofv3Csv;
pub use json::Rocprofv3Json;
pub use sampling::{REASON_PREFIX, TYPE_PREFIX};
