//! The CSV and JSON files of `rocprofv3`, which hold the same records.

mod csv;
mod json;
pub(super) mod run;
mod sampling;
pub(super) mod tree;

pub use csv::read as read_csv;
pub use json::read as read_json;
pub use sampling::{REASON_PREFIX, TYPE_PREFIX};
