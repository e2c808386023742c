//! Seeded synthetic traces, for the demo, tests and benchmarks.

mod activity;
mod build;
pub mod irregular;
mod kernel;
mod plan;
mod simulate;
pub mod training;

pub use activity::{Bank, COUNTER_NAMES};
pub use build::{build, write_store};
pub use kernel::{SOURCE_PATH, SOURCE_TEXT};
pub use plan::{GFXIP, Gemm, KERNEL_NAMES, TRACED_CU};
