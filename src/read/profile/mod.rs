//! Counter profiles: the workload folders and analysis databases of rocprof-compute.

mod csv;
mod database;
mod folder;
mod locate;
mod passes;
mod sysinfo;

pub use locate::{ProfileSource, is_workload};
