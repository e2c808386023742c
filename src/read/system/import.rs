//! What every reader of system traces fills.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::file_names::FileName;
use super::left_out::{LeftOut, Omission};
use super::repeats::SketchedFile;
use crate::read::paths::file_name;
use crate::trace::system::Sketch;
use crate::trace::system::{Feed, Header, LeftOutFile, Recorder, SystemBuilder};
use crate::trace::{Problem, Progress};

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
    /// The files of this side that may turn out to be copies.
    pub sketched: Vec<SketchedFile>,
    /// That of each source.
    pub formats: Vec<&'static str>,
}

impl Import<'_> {
    /// Begins a set of rows with ids of their own, which is usually a process.
    pub fn add_source(&mut self, file: &Path, suffix: &str, format: &'static str) -> usize {
        self.formats.push(format);
        self.header
            .sources
            .push((file.to_owned(), suffix.to_owned()));
        self.header.sources.len() - 1
    }

    /// Notes a CSV file that has been read. The profiler names it by the id of its process.
    pub fn add_table(&mut self, file: &Path, sketch: Sketch) {
        let owner = FileName::of(file)
            .unmarked_prefix()
            .parse::<u64>()
            .ok()
            .map(|pid| pid.to_string());
        self.sketched.push(SketchedFile {
            path: file.to_owned(),
            owner,
            sketch,
        });
    }

    /// The first file that tells decides.
    pub fn recorded_by(&mut self, recorder: Option<Recorder>) {
        self.header.recorder = self.header.recorder.or(recorder);
    }

    /// Notes a file in the header, and warns of one that the user would miss.
    pub(super) fn leave_out(&mut self, folder: &Path, file: &LeftOut) {
        let relative = file
            .path
            .strip_prefix(folder)
            .ok()
            .filter(|name| !name.as_os_str().is_empty());
        let name = relative.map_or_else(
            || file_name(&file.path),
            |name| name.to_string_lossy().into_owned(),
        );
        let problem = match file.omission {
            Omission::Unreadable => Some(UNREADABLE_FILE),
            Omission::UnfitTable => Some(UNFIT_TABLE),
            Omission::Copy => Some(REPEATED_FILE),
            Omission::Separate | Omission::Redundant | Omission::Unrelated => None,
        };
        if let Some(problem) = problem {
            self.builder
                .warnings
                .add(problem, 1, format_args!("{name} {}", file.reason));
        }
        self.header.left_out.push(LeftOutFile {
            path: name,
            reason: file.reason.clone(),
            is_warned_of: problem.is_some(),
        });
    }
}
