//! One open counter profile: the workload and the kernel in view, and what they are held against.

mod command;
mod document;

pub use command::{Baseline, ProfileCommand};
pub use document::{COMPARISON, ComparisonKey, METRICS, ProfileDocument, View};
