//! Recognising what a path holds, and reading it into the store.

mod budget;
mod error;
mod folder;
mod locate;
mod open;
mod project;
mod recognise;
mod scanner;
mod sqlite;
mod thread;

pub use error::ReadError;
pub use locate::{Dispatch, Located, locate};
pub use open::{Trust, is_current, open, open_databases};
pub use project::ProjectFile;
pub use recognise::{Preference, Source, recognise};
pub use sqlite::{Database, Format, TableSet, environment, quoted};
pub use thread::parse_wave;
