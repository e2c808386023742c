//! What one file of a folder is.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use crate::read::error::ReadError;
use crate::read::foreign::{self, COMPUTE_WORKLOAD, Relevance};
use crate::read::head::Head;
use crate::read::system::csv::{Layout, first_times};
use crate::read::system::exported::MANIFEST_FILE;
use crate::read::system::file_names::FileName;
use crate::read::system::kind::Kind;
use crate::read::system::left_out::{LeftOut, Omission};
use crate::read::system::sqlite::Database;

/// Parts of other things: the logs of databases, raw thread traces and their code objects, and projects.
const IGNORED_ENDINGS: [&str; 6] = ["-wal", "-shm", "-journal", ".att", ".out", ".rpv"];
/// What macOS keeps beside each file, and the totals of a thread trace.
const IGNORED_BEGINNINGS: [&str; 3] = ["._", "stats_ui_output", MANIFEST_FILE];

pub struct Candidate {
    pub path: PathBuf,
    pub name: FileName,
    pub kind: Kind,
    /// Of a CSV file.
    pub layout: Option<Layout>,
    pub is_derived: bool,
    pub head_hash: u64,
    /// A hash of how it begins, which saving a CSV file again does not change.
    pub opening: u64,
}

pub enum Verdict {
    Trace(Box<Candidate>),
    LeftOut(LeftOut),
    /// Nobody would take it for a trace.
    Ignored,
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Verdict {
    pub fn of(path: PathBuf) -> Self {
        let whole_name = crate::read::paths::file_name(&path);
        let is_part = IGNORED_ENDINGS.iter().any(|ending| whole_name.ends_with(ending))
            || IGNORED_BEGINNINGS.iter().any(|start| whole_name.starts_with(start));
        // Opening a pipe would wait for its writer.
        if is_part || crate::read::paths::is_pipe(&path) {
            return Self::Ignored;
        }
        let name = FileName::of(&path);
        let head = match Head::of(&path) {
            Ok(head) => head,
            Err(_) if !name.has_trace_extension() => return Self::Ignored,
            Err(ReadError::Missing(_)) => {
                return Self::left_out(path, Omission::Unreadable, "is a link to no file");
            }
            Err(error) => return Self::left_out(path, Omission::Unreadable, error.reason()),
        };
        match Kind::of(&head) {
            Some(kind) => Self::of_trace(path, name, kind, &head),
            None => Self::of_other(path, &name, &head),
        }
    }

    fn left_out(path: PathBuf, omission: Omission, reason: impl ToString) -> Self {
        Self::LeftOut(LeftOut::new(path, omission, reason))
    }

    fn of_trace(path: PathBuf, name: FileName, kind: Kind, head: &Head) -> Self {
        if kind == Kind::Sqlite {
            match Database::open(&path).and_then(|database| database.format()) {
                Ok(_) => {}
                Err(error @ ReadError::Foreign { .. }) => {
                    return Self::left_out(path, Omission::Separate, error.reason());
                }
                Err(error) => return Self::left_out(path, Omission::Unreadable, error.reason()),
            }
        }
        // Its files are passes over the same dispatches, and would count each many times.
        if kind == Kind::RocprofCsv && is_in_compute_workload(&path) {
            return Self::left_out(path, Omission::Separate, format_args!("is {COMPUTE_WORKLOAD}"));
        }
        // Many formats begin like Perfetto's.
        if kind == Kind::Perfetto
            && !name.has_trace_extension()
            && !crate::read::system::perfetto::begins_trace(&head.0)
        {
            return Self::Ignored;
        }
        let layout = matches!(kind, Kind::Rocprofv3Csv | Kind::RocprofCsv)
            .then(|| Layout::of_head(&path, head))
            .flatten();
        let head_hash = hash_of(&head.0);
        let times = layout.as_ref().and_then(|layout| first_times(&path, layout, head));
        Self::Trace(Box::new(Candidate {
            is_derived: head.is_derived() || layout.as_ref().is_some_and(|layout| layout.is_export),
            opening: times.map_or(head_hash, hash_of),
            path,
            name,
            kind,
            layout,
            head_hash,
        }))
    }

    fn of_other(path: PathBuf, name: &FileName, head: &Head) -> Self {
        if head.is_archive() {
            return Self::left_out(path, Omission::Separate, "is an archive, which opens by itself");
        }
        let error = ReadError::no_trace_in(&path, head);
        let relevance = foreign::describe(head).map(|foreign| foreign.relevance);
        let is_database = matches!(name.extension.as_str(), "db" | "rpd");
        let omission = match (&error, relevance) {
            (_, Some(Relevance::HidesTrace)) => Omission::Unreadable,
            (_, Some(Relevance::Profile)) => Omission::Separate,
            _ if !name.has_trace_extension() => return Self::Ignored,
            (ReadError::Empty(_), _) => Omission::Unreadable,
            (ReadError::Refused { .. }, _) if is_in_compute_workload(&path) => Omission::Unrelated,
            (ReadError::Refused { .. }, _) if name.is_of_profiler() => Omission::UnfitTable,
            (ReadError::Refused { .. }, _) => Omission::Separate,
            _ if is_database || name.is_of_profiler() && name.stem != "results" => Omission::Unreadable,
            _ => Omission::Unrelated,
        };
        match error {
            ReadError::NoTrace(_) => Self::left_out(path, omission, "is not a trace that wavelens reads"),
            error => Self::left_out(path, omission, error.reason()),
        }
    }
}

fn is_in_compute_workload(file: &Path) -> bool {
    file.with_file_name("sysinfo.csv").is_file()
}
