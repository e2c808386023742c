//! Files that wavelens writes. Each appears whole or not at all.

mod atomic;
mod picture;
mod ui_output;

pub use atomic::write_file;
pub use picture::Picture;
pub use ui_output::write_ui_output;
