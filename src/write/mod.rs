//! Files that wavelens writes. Each appears whole or not at all.

pub mod export;
mod file_kind;
mod output;
pub mod parquet;
mod picture;
mod project;
mod report;
pub mod system;
pub mod table;
pub mod thread;

pub use file_kind::FileKind;
pub use output::{Occupied, Output};
pub use picture::Picture;
pub use project::{ProjectError, write_project};
pub use report::{report_page, write_report};

/// The message for a file that could not be written.
pub fn failure(path: &std::path::Path, cause: &dyn std::fmt::Display) -> String {
    format!(
        "{} could not be written: {}.",
        path.display(),
        cause.to_string().trim_end_matches('.')
    )
}
