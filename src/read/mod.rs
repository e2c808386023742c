//! Recognising what a path holds, and reading it into the store.

mod agents;
mod budget;
mod bytes;
mod chrome;
mod error;
mod folder;
mod json_stream;
mod kind;
mod locate;
mod open;
mod perfetto;
mod project;
mod recognise;
mod rocprofv3;
mod runs;
mod scanner;
mod slices;
mod sqlite;
mod system;
mod thread;
mod whole_number;

pub use agents::HARDWARE;
pub use error::ReadError;
pub use kind::{DERIVED_MARK, TRIMMED_ID};
pub use locate::{Dispatch, Located, PARTIAL_PREFIX, locate};
pub use open::{Trust, is_current, open, open_system, open_with_preview};
pub use perfetto::messages as perfetto_messages;
pub use project::ProjectFile;
pub use recognise::{Capture, Preference, Source, recognise};
pub use rocprofv3::{REASON_PREFIX, TYPE_PREFIX};
pub use sqlite::{Database, Format, TableSet, environment, quoted};
pub use system::file_name;
pub use thread::parse_wave;
pub use whole_number::WholeNumber;
