//! Seeded synthetic traces, for the demo, tests and benchmarks.

mod activity;
mod build;
mod kernel;
mod plan;
mod simulate;
pub mod training;

pub use activity::{Bank, COUNTER_NAMES};
pub use build::build;
pub use kernel::{SOURCE_PATH, SOURCE_TEXT};
pub use plan::{GFXIP, Gemm, KERNEL_NAMES, TRACED_CU};
