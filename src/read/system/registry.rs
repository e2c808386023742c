//! The list of formats, and finding the one that a file has.

use std::path::Path;

use super::chrome::ChromeJson;
use super::file_names::FileName;
use super::format::{Confidence, Format};
use super::perfetto::Perfetto;
use super::rocprof::RocprofCsv;
use super::rocprofv3::{Rocprofv3Csv, Rocprofv3Json};
use super::sqlite::Sqlite;
use crate::read::error::ReadError;
use crate::read::foreign;
use crate::read::head::Head;

/// Where a process was written in several, the first is read.
pub const FORMATS: [&dyn Format; 6] = [
    &Rocprofv3Json,
    &Rocprofv3Csv,
    &Sqlite,
    &Perfetto,
    &ChromeJson,
    &RocprofCsv,
];

/// What `info` calls a trace with files in several formats. A name that is not here comes last.
const REPORTED_FIRST: [&str; 7] = [
    "rocprofv3-csv",
    "rocprofv3-json",
    "rocpd",
    "rpd",
    "rocprof-db",
    "perfetto",
    "chrome-json",
];

/// A format, and how sure its reader is of a file.
#[derive(Clone, Copy)]
pub struct Match {
    /// In [`FORMATS`].
    pub position: usize,
    pub confidence: Confidence,
}

impl Match {
    /// The surest, and of those the first. `None` unless it reaches `least`.
    pub fn of(head: &Head, least: Confidence) -> Option<Self> {
        let mut best = Self {
            position: 0,
            confidence: Confidence::None,
        };
        for (position, format) in FORMATS.into_iter().enumerate() {
            let confidence = format.confidence(head);
            if confidence > best.confidence {
                best = Self {
                    position,
                    confidence,
                };
            }
            if confidence == Confidence::Certain {
                break;
            }
        }
        Some(best).filter(|best| best.confidence >= least)
    }

    /// For a file that is to be read. Where no reader wants it, the error says what it is.
    pub fn of_named(file: &Path, head: &Head) -> Result<Self, ReadError> {
        Self::of(head, Confidence::Possible).ok_or_else(|| why_no_trace(file, head))
    }

    pub fn format(self) -> &'static dyn Format {
        FORMATS[self.position]
    }
}

/// The name of the format that a file has.
pub fn format_name(head: &Head) -> Option<&'static str> {
    Match::of(head, Confidence::Likely).map(|found| found.format().name())
}

pub fn why_no_trace(file: &Path, head: &Head) -> ReadError {
    let path = file.to_owned();
    if head.0.is_empty() {
        ReadError::Empty(path)
    } else if let Some(foreign) = foreign::describe(head) {
        ReadError::Foreign {
            path,
            what: foreign.what,
        }
    } else if let Some(cause) = FORMATS.iter().find_map(|format| format.flaw_in(head)) {
        ReadError::Refused { path, cause }
    } else {
        ReadError::NoTrace(path)
    }
}

pub fn format_by_extension(name: &FileName) -> Option<&'static dyn Format> {
    FORMATS
        .into_iter()
        .find(|format| format.extensions().contains(&name.extension.as_str()))
}

/// A bare `trace.gz` has lost its own.
pub fn has_trace_extension(name: &FileName) -> bool {
    format_by_extension(name).is_some() || (name.is_compressed && name.extension.is_empty())
}

/// Every file beside `file` that a reader may look at.
pub fn companions_of(file: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    FORMATS
        .into_iter()
        .flat_map(|format| format.companions(file))
}

pub fn reported_name<'a>(names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names.min_by_key(|name| {
        REPORTED_FIRST
            .iter()
            .position(|known| known == name)
            .unwrap_or(usize::MAX)
    })
}
