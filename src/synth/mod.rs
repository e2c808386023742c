//! Seeded synthetic traces, for the demo, tests and benchmarks.

pub mod profile;
pub mod system;
pub mod thread;

pub use profile::profile_demo;
pub use system::training_demo;
pub use thread::gemm_demo;
