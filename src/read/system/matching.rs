//! Finding the format that a file of a system trace has.

use std::path::Path;

use super::file_names::FileName;
use super::format::SystemFormat;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::registry::{system_formats, why_no_trace};

/// A format, and how sure its reader is of a file.
#[derive(Clone, Copy)]
pub struct Match {
    /// Among the formats of system traces, in the order of the registry.
    pub position: usize,
    pub format: &'static dyn SystemFormat,
    pub confidence: Confidence,
}

impl Match {
    /// The surest, and of those the first. `None` unless it reaches `least`.
    pub fn of(head: &Head, least: Confidence) -> Option<Self> {
        let mut best: Option<Self> = None;
        for (position, format) in system_formats().enumerate() {
            let confidence = format.confidence(head);
            if best.is_none_or(|best| confidence > best.confidence) {
                best = Some(Self {
                    position,
                    format,
                    confidence,
                });
            }
            if confidence == Confidence::Certain {
                break;
            }
        }
        best.filter(|best| best.confidence >= least)
    }

    /// For a file that is to be read. Where no reader wants it, the error says what it is.
    pub fn of_named(file: &Path, head: &Head) -> Result<Self, ReadError> {
        Self::of(head, Confidence::Possible).ok_or_else(|| why_no_trace(file, head))
    }
}

pub fn format_by_extension(name: &FileName) -> Option<&'static dyn SystemFormat> {
    system_formats().find(|format| format.extensions().contains(&name.extension.as_str()))
}

/// A bare `trace.gz` has lost its own.
pub fn has_trace_extension(name: &FileName) -> bool {
    format_by_extension(name).is_some() || (name.is_compressed && name.extension.is_empty())
}

/// Every file beside `file` that a reader may look at.
pub fn companions_of(file: &Path) -> impl Iterator<Item = std::path::PathBuf> {
    system_formats().flat_map(|format| format.companions(file))
}

/// The name of the format that a file has.
pub fn format_name(head: &Head) -> Option<&'static str> {
    Match::of(head, Confidence::Likely).map(|found| found.format.name())
}
