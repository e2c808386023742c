//! What one file of a folder is.

use std::hash::BuildHasher;
use std::path::PathBuf;

use rustc_hash::FxBuildHasher;

use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::foreign::{self, Relevance};
use crate::read::head::Head;
use crate::read::paths::{file_name, is_pipe};
use crate::read::registry::{system_formats, why_no_trace};
use crate::read::system::file_names::FileName;
use crate::read::system::format::Contents;
use crate::read::system::left_out::{LeftOut, Omission};
use crate::read::system::matching::{Match, format_by_extension, has_trace_extension};

/// Raw thread traces, and projects.
const IGNORED_ENDINGS: [&str; 2] = [".att", ".rpv"];
/// What macOS keeps beside each file, and the totals of a thread trace.
const IGNORED_BEGINNINGS: [&str; 2] = ["._", "stats_ui_output"];

pub struct Candidate {
    pub path: PathBuf,
    pub name: FileName,
    pub found: Match,
    pub contents: Contents,
    pub head_hash: u64,
}

pub enum Verdict {
    Trace(Box<Candidate>),
    LeftOut(LeftOut),
    /// Nobody would take it for a trace.
    Ignored,
}

fn is_part_of_something_else(name: &str) -> bool {
    IGNORED_ENDINGS.iter().any(|ending| name.ends_with(ending))
        || IGNORED_BEGINNINGS
            .iter()
            .any(|start| name.starts_with(start))
        || system_formats().any(|format| format.is_companion(name))
}

impl Verdict {
    pub fn of(path: PathBuf) -> Self {
        // Opening a pipe would wait for its writer.
        if is_part_of_something_else(&file_name(&path)) || is_pipe(&path) {
            return Self::Ignored;
        }
        let name = FileName::of(&path);
        let head = match Head::of(&path) {
            Ok(head) => head,
            Err(_) if !has_trace_extension(&name) => return Self::Ignored,
            Err(ReadError::Missing(_)) => {
                return Self::left_out(path, Omission::Unreadable, "is a link to no file");
            }
            Err(error) => return Self::left_out(path, Omission::Unreadable, error.reason()),
        };
        let least = if has_trace_extension(&name) {
            Confidence::Likely
        } else {
            Confidence::Certain
        };
        let Some(found) = Match::of(&head, least) else {
            return Self::of_other(path, &name, &head);
        };
        match found.format.inspect(&path, &head) {
            Ok(contents) => {
                let head_hash = FxBuildHasher.hash_one(&head.0);
                Self::Trace(Box::new(Candidate {
                    path,
                    name,
                    found,
                    contents,
                    head_hash,
                }))
            }
            Err(error @ ReadError::Foreign { .. }) => {
                Self::left_out(path, Omission::Separate, error.reason())
            }
            Err(error) => Self::left_out(path, Omission::Unreadable, error.reason()),
        }
    }

    fn left_out(path: PathBuf, omission: Omission, reason: impl ToString) -> Self {
        Self::LeftOut(LeftOut::new(path, omission, reason))
    }

    fn of_other(path: PathBuf, name: &FileName, head: &Head) -> Self {
        if head.is_archive() {
            return Self::left_out(
                path,
                Omission::Separate,
                "is an archive, which opens by itself",
            );
        }
        let error = why_no_trace(&path, head);
        let relevance = foreign::describe(head).map(|foreign| foreign.relevance);
        let is_named_as_database =
            format_by_extension(name).is_some_and(|format| format.is_database());
        let omission = match (&error, relevance) {
            (_, Some(Relevance::HidesTrace)) => Omission::Unreadable,
            (_, Some(Relevance::Profile)) => Omission::Separate,
            _ if !has_trace_extension(name) => return Self::Ignored,
            (ReadError::Empty(_), _) => Omission::Unreadable,

            (ReadError::Refused { .. }, _) if name.is_of_profiler() => Omission::UnfitTable,
            (ReadError::Refused { .. }, _) => Omission::Separate,
            _ if is_named_as_database || name.is_of_profiler() && name.stem != "results" => {
                Omission::Unreadable
            }
            _ => Omission::Unrelated,
        };
        match error {
            ReadError::NoTrace(_) => {
                Self::left_out(path, omission, "is not a trace that wavelens reads")
            }
            error => Self::left_out(path, omission, error.reason()),
        }
    }
}
