//! System traces: which files of a folder count, and a reader for each format.

mod agents;
mod capture;
pub mod chrome;
pub mod csv;
pub mod exported;
mod file_names;
mod import;
mod json_stream;
mod kind;
mod left_out;
mod open;
pub mod perfetto;
pub mod rocprof;
pub mod rocprofv3;
mod slices;
pub mod sqlite;
pub mod survey;

pub use agents::{HARDWARE, pci_numbers};
pub use capture::Capture;
pub use kind::Kind;
pub use left_out::{LeftOut, Omission};
pub use open::open_system;
