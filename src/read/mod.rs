//! Recognising what a path holds, and reading it into the store.

mod budget;
mod error;
mod folder;
mod locate;
mod open;
mod scanner;
mod thread;

pub use error::ReadError;
pub use locate::{Dispatch, Located, locate};
pub use open::{Trust, is_current, open};
pub use thread::parse_wave;
