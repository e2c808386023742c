//! System traces: which files of a folder count, and a reader for each format.

mod agents;
mod capture;
mod chrome;
mod csv;
pub mod exported;
mod file_names;
mod format;
mod import;
mod json_stream;
mod left_out;
mod open;
pub mod perfetto;
pub mod registry;
mod repeats;
mod rocprof;
pub mod rocprofv3;
mod slices;
pub mod sqlite;
pub mod survey;

pub use agents::{HARDWARE, pci_numbers};
pub use capture::Capture;
pub use chrome::ChromeJson;
pub use format::{Confidence, Format};
pub use left_out::{LeftOut, Omission};
pub use open::open_system;
