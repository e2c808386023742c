//! The list of all formats, and the choice of the reader for a file.

use crate::read::thread::raw::RawCapture;
use std::cmp::Reverse;
use std::path::Path;

use super::confidence::Confidence;
use super::error::ReadError;
use super::foreign;
use super::head::Head;
use super::system::rocprofv3::{Rocprofv3Csv, Rocprofv3Json};
use super::system::{ChromeJson, Perfetto, RocprofCsv, Sqlite, SystemFormat, XPlane};
use super::thread::{ThreadFormat, UiOutput};

/// Of readers that are equally sure of a file, the first gets it. Where a process was written in
/// several formats, the first of those is read.
const READERS: &[Reader] = &[
    Reader::System(&Rocprofv3Json),
    Reader::System(&Rocprofv3Csv),
    Reader::System(&Sqlite),
    Reader::System(&XPlane),
    Reader::System(&Perfetto),
    Reader::System(&ChromeJson),
    Reader::System(&RocprofCsv),
    Reader::Thread(&UiOutput),
    Reader::Thread(&RawCapture),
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

#[derive(Clone, Copy)]
pub enum Reader {
    System(&'static dyn SystemFormat),
    Thread(&'static dyn ThreadFormat),
}

impl Reader {
    /// The one that is surest of a file. Where none wants the file, the error says what it is.
    pub fn of(file: &Path, head: &Head) -> Result<Self, ReadError> {
        let surest = READERS
            .iter()
            .min_by_key(|reader| Reverse(reader.confidence(file, head)));
        let willing = surest.filter(|reader| reader.confidence(file, head) > Confidence::None);
        willing.copied().ok_or_else(|| why_no_trace(file, head))
    }

    pub fn confidence(self, file: &Path, head: &Head) -> Confidence {
        match self {
            Self::System(format) => format.confidence(head),
            Self::Thread(format) => format.confidence(file),
        }
    }
}

pub fn system_formats() -> impl Iterator<Item = &'static dyn SystemFormat> {
    READERS.iter().filter_map(|reader| match *reader {
        Reader::System(format) => Some(format),
        Reader::Thread(_) => None,
    })
}

/// `None` unless the path stands for a thread trace.
pub fn thread_format_of(path: &Path) -> Option<&'static dyn ThreadFormat> {
    READERS.iter().find_map(|reader| match *reader {
        Reader::Thread(format) if format.is_trace(path) => Some(format),
        _ => None,
    })
}

/// Those of all files that a reader may want, without their dots.
pub fn trace_extensions() -> impl Iterator<Item = &'static str> {
    system_formats().flat_map(|format| format.extensions().iter().copied())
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
    } else if let Some(cause) = system_formats().find_map(|format| format.flaw_in(head)) {
        ReadError::Refused { path, cause }
    } else {
        ReadError::NoTrace(path)
    }
}

pub fn reported_name<'a>(names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    names.min_by_key(|name| {
        REPORTED_FIRST
            .iter()
            .position(|known| known == name)
            .unwrap_or(usize::MAX)
    })
}
