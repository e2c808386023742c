//! Traces on another machine, reached through the system's own `ssh`.

mod address;
mod files;
mod link;
pub mod protocol;
mod store;

pub use address::Address;
pub(super) use files::FileStream;
pub use link::{Ending, Link, Retries, run_wavelens};
pub use store::RemoteStore;
