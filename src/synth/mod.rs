//! Seeded synthetic traces, for the demo, tests and benchmarks.

pub mod system;
pub mod thread;

pub use system::training_demo;
pub use thread::gemm_demo;
