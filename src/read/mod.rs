//! Recognising what a path holds, and reading it into the store.

mod archive;
mod bytes;
mod confidence;
mod digits;
mod dispatch;
mod error;
mod foreign;
mod head;
mod numbers;
mod paths;
pub mod profile;
mod project;
mod read_ahead;
mod recognise;
mod registry;
pub mod remote;
mod source;
mod stamp;
pub mod system;
pub mod thread;
mod trust;
mod unpacked;
mod whole_number;

pub use bytes::read_text;
pub use dispatch::{Dispatch, Dispatches};
pub use error::ReadError;
pub use head::{DERIVED_MARK, Head, TRIMMED_ID};
pub use paths::{file_name, is_pipe};
pub use project::ProjectFile;
pub use recognise::{Preference, recognise, recognise_files};
pub use registry::trace_extensions;
pub use source::{Opening, Preview, Source, Traces};
pub use system::exported::{TRACK_METADATA, is_export_folder};
pub use system::perfetto::messages as perfetto_messages;
pub use system::{CHROME_JSON, PERFETTO, Sqlite, SystemFormat, format_name};
pub use trust::Trust;
pub use whole_number::WholeNumber;

pub use source::FirstRows;
