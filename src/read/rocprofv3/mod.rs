//! The CSV and JSON files of `rocprofv3`, which hold the same records.

mod csv;
mod json;
mod layout;
mod lines;
mod run;
mod sampling;
mod tree;

pub use csv::{read as read_csv, warn_of_deviations};
pub use json::read as read_json;
pub use layout::{Layout, prefix_of};
pub use sampling::{REASON_PREFIX, TYPE_PREFIX};
