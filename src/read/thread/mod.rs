//! Thread traces: finding them, opening them through the cache, and a reader for each format.

mod events;
mod folder;
mod format;
mod gpu_name;
mod locate;
mod open;
mod problems;
pub mod raw;
mod ui_output;

pub use format::ThreadFormat;
pub use locate::{is_trace, locate};
pub use open::{is_current, open, open_with_preview};
pub use ui_output::{UiOutput, parse_wave};
