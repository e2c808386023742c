//! The kinds of file that wavelens writes, and which existing file each may replace.

use std::path::Path;

use crate::read::{Head, ProjectFile, format_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Page,
    Picture,
    Table,
    Parquet,
    Project,
    Settings,
    /// A trimmed or exported trace, with the name of its format.
    Trace(&'static str),
}

impl FileKind {
    /// Says what the file at `path` is, unless a file of this kind may take its place.
    pub(in crate::write) fn objection_to(self, path: &Path) -> Option<String> {
        let head = match Head::of(path) {
            Ok(head) => head,
            Err(_) => return Some("cannot be read".to_owned()),
        };
        let is_same_kind = match (self, format_name(&head)) {
            (_, Some(_)) if !head.is_derived() => return Some("is a recording".to_owned()),
            (_, Some(kind)) => self == Self::Trace(kind),
            (Self::Page, None) => head.is_web_page(),
            (Self::Picture, None) => head.is_picture(),
            (Self::Table, None) => {
                head.is_text() && path.to_string_lossy().to_lowercase().contains(".csv")
            }
            (Self::Parquet, None) => head.0.starts_with(b"PAR1"),
            (Self::Project, None) => ProjectFile::read(path).is_ok(),
            (Self::Settings, None) => true,
            (Self::Trace(_), None) => false,
        };
        (!is_same_kind).then(|| format!("is not {}", self.in_words()))
    }

    fn in_words(self) -> &'static str {
        match self {
            Self::Page => "a web page",
            Self::Picture => "a PNG picture",
            Self::Table => "a CSV table",
            Self::Parquet => "a Parquet file",
            Self::Project => "a project",
            Self::Settings => "a file of settings",
            Self::Trace(_) => "an earlier trim or export in this format",
        }
    }
}
