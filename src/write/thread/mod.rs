//! Thread traces that wavelens writes: exported and synthetic ones.

mod export;
mod ui_output;

pub use export::export;
pub use ui_output::write_ui_output;
