//! Recognising what a path holds, and reading it into the store.

mod archive;
mod bytes;
mod error;
mod foreign;
mod head;
mod paths;
mod project;
mod recognise;
mod source;
mod stamp;
mod system;
mod thread;
mod trust;
mod unpacked;
mod whole_number;

pub use error::ReadError;
pub use head::{DERIVED_MARK, Head, TRIMMED_ID};
pub use paths::{file_name, is_pipe};
pub use project::ProjectFile;
pub use recognise::{Preference, recognise};
pub use source::Source;
pub use system::exported::{self, is_export_folder};
pub use system::perfetto::Perfetto;
pub use system::perfetto::messages as perfetto_messages;
pub use system::registry::format_name;
pub use system::rocprofv3::{REASON_PREFIX, TYPE_PREFIX};
pub use system::sqlite::{Database, Schema, Sqlite, TableSet, environment, quoted};
pub use system::{Capture, ChromeJson, Format, HARDWARE, open_system, pci_numbers};
pub use thread::{Dispatch, Located, is_current, locate, open, open_with_preview, parse_wave};
pub use trust::Trust;
pub use whole_number::WholeNumber;
