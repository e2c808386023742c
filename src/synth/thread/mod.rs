//! A GEMM as a thread trace.

mod activity;
mod build;
mod irregular;
mod kernel;
mod plan;
mod simulate;

pub use activity::{Activity, Bank, COUNTER_NAMES};
pub use build::{build, gemm_demo, write_irregular_store, write_store};
pub use kernel::{SOURCE_PATH, SOURCE_TEXT};
pub use plan::{GFXIP, Gemm, KERNEL_NAMES, SlotRun, TRACED_CU};
