//! Files that wavelens writes. Each appears whole or not at all.

pub mod export;
mod file_kind;
mod output;
mod picture;
mod project;
mod report;
mod rocpd;
pub mod table;
mod trim;
mod ui_output;

pub use file_kind::FileKind;
pub use output::{Occupied, Output};
pub use picture::Picture;
pub use project::{ProjectError, write_project};
pub use report::report_page;
pub use rocpd::write_rocpd;
pub use trim::{TrimError, trim};
pub use ui_output::write_ui_output;

/// The message for a file that could not be written.
pub fn failure(path: &std::path::Path, cause: &dyn std::fmt::Display) -> String {
    format!(
        "{} could not be written: {}.",
        path.display(),
        cause.to_string().trim_end_matches('.')
    )
}
