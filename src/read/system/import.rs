//! What every reader of system traces fills.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::capture::Capture;
use super::left_out::{LeftOut, Omission};
use crate::read::paths::file_name;
use crate::trace::system::{Feed, Header, LeftOutFile, Recorder, SystemBuilder};
use crate::trace::{Problem, Progress};

/// Of files in several formats, the trace reports the first of these.
const FORMATS: [&str; 9] = [
    "rocprofv3-csv",
    "rocprofv3-json",
    "rocpd",
    "rpd",
    "rocprof-db",
    "perfetto",
    "chrome-json",
    "rocprofv2-csv",
    "rocprof-csv",
];

const UNFIT_TABLE: Problem = Problem {
    kind: "unfit_table",
    effect: "CSV files that cannot be read were left out",
    remedy: "Open the profiler's own files.",
};

const UNREADABLE_FILE: Problem = Problem {
    kind: "unreadable_file",
    effect: "Files that cannot be read were left out",
    remedy: "All other files were read.",
};

const REPEATED_FILE: Problem = Problem {
    kind: "repeated_file",
    effect: "Copies of other files were left out",
    remedy: "Their records count once.",
};

/// What every reader fills.
pub struct Import<'a> {
    pub builder: &'a SystemBuilder,
    pub progress: &'a Progress,
    pub feed: Feed,
    pub header: Header,
    /// What tells apart the processes that have been read from the databases of this run.
    pub processes: BTreeSet<Vec<String>>,
    /// The files whose records all came from an earlier one.
    pub repeated: Vec<PathBuf>,
}

impl Import<'_> {
    /// Begins a set of rows with ids of their own, which is usually a process.
    pub fn add_source(&mut self, file: &Path, suffix: &str, format: &str) -> usize {
        let known = FORMATS.into_iter().find(|&it| it == format || it == self.header.format);
        self.header.format = known.unwrap_or(format).to_owned();
        self.header.sources.push((file.to_owned(), suffix.to_owned()));
        self.header.sources.len() - 1
    }

    /// The first file that tells decides.
    pub fn recorded_by(&mut self, recorder: Option<Recorder>) {
        self.header.recorder = self.header.recorder.or(recorder);
    }

    /// Notes a file in the header, and warns of one that the user would miss.
    pub(super) fn leave_out(&mut self, capture: &Capture, file: &LeftOut) {
        let relative = file.path.strip_prefix(&capture.path).ok().filter(|name| !name.as_os_str().is_empty());
        let name = relative.map_or_else(|| file_name(&file.path), |name| name.to_string_lossy().into_owned());
        let problem = match file.omission {
            Omission::Unreadable => Some(UNREADABLE_FILE),
            Omission::UnfitTable => Some(UNFIT_TABLE),
            Omission::Copy => Some(REPEATED_FILE),
            Omission::Separate | Omission::Redundant | Omission::Unrelated => None,
        };
        if let Some(problem) = problem {
            self.builder.warnings.add(problem, 1, format_args!("{name} {}", file.reason));
        }
        self.header.left_out.push(LeftOutFile {
            path: name,
            reason: file.reason.clone(),
            is_warned_of: problem.is_some(),
        });
    }
}
