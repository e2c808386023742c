//! System traces: which files of a folder count, and a reader for each format.

mod agents;
mod capture;
mod chrome;
pub(super) mod csv;
pub mod exported;
mod file_names;
mod find;
mod format;
mod import;
mod json_stream;
mod left_out;
pub(super) mod matching;
mod members;
mod open;
mod partial;
pub mod perfetto;
mod repeats;
mod rocprof;
pub mod rocprofv3;
mod slices;
pub mod sqlite;
pub mod survey;
mod track_spec;
mod xplane;

pub use agents::{HARDWARE, pci_numbers};
pub use capture::Capture;
pub use chrome::{CHROME_JSON, ChromeJson};
pub use format::SystemFormat;
pub use left_out::{LeftOut, Omission};
pub use matching::format_name;
pub use open::{open_system, open_system_in_parts};
pub use perfetto::{PERFETTO, Perfetto};
pub use rocprof::RocprofCsv;
pub use sqlite::{Sqlite, environment};
pub use xplane::XPlane;
