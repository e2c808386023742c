//! Files that wavelens writes. Each appears whole or not at all.

mod atomic;
pub mod export;
mod picture;
mod project;
mod report;
mod rocpd;
pub mod table;
mod trim;
mod ui_output;

pub use atomic::write_file;
pub use picture::Picture;
pub use project::{ProjectError, write_project};
pub use report::write_report;
pub use rocpd::write_rocpd;
pub use trim::trim;
pub use ui_output::write_ui_output;

/// The message for a file that could not be written.
pub fn failure(path: &std::path::Path, cause: &dyn std::fmt::Display) -> String {
    format!("{} could not be written: {}.", path.display(), cause.to_string().trim_end_matches('.'))
}
