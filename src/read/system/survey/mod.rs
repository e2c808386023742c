//! Choosing the files of a folder, so that each record counts once and whatever is left out is
//! named.

mod candidate;
mod copies;
mod formats;
mod shortlist;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use self::candidate::Verdict;
use self::shortlist::Shortlist;
use super::capture::Capture;
use super::left_out::{LeftOut, Omission};
use super::matching::has_trace_extension;
use crate::read::paths::{SEARCH_DEPTH, entries, is_hidden};
use crate::read::profile::is_workload;
use crate::read::thread::is_trace;

/// Hidden folders that hold nothing a user would miss.
const UNMENTIONED_FOLDERS: [&str; 3] = [".git", ".dvc", "__MACOSX"];

/// `folder` is canonical. The capture has no files if the folder has no system trace.
pub fn capture_in(folder: &Path) -> Capture {
    let mut shortlist = Shortlist::default();
    let mut files = Vec::new();
    walk(folder, SEARCH_DEPTH, &mut files, &mut shortlist.left_out);
    let verdicts: Vec<Verdict> = each_once(files).into_par_iter().map(Verdict::of).collect();
    for verdict in verdicts {
        match verdict {
            Verdict::Trace(candidate) => shortlist.candidates.push(*candidate),
            Verdict::LeftOut(file) => shortlist.left_out.push(file),
            Verdict::Ignored => {}
        }
    }
    shortlist.prefer_others_to(
        |candidate| !has_trace_extension(&candidate.name),
        Omission::Separate,
        "is a trace with an unusual ending, such as a backup has. It opens by itself",
    );
    shortlist.prefer_others_to(
        |candidate| candidate.contents.is_derived,
        Omission::Redundant,
        "is a trim or an export by wavelens",
    );
    copies::leave_out_copies(&mut shortlist);
    formats::leave_out_other_formats(&mut shortlist);

    let mut files = Vec::from_iter(
        shortlist
            .candidates
            .into_iter()
            .map(|candidate| candidate.path),
    );
    files.sort();
    shortlist
        .left_out
        .sort_by(|left, right| left.path.cmp(&right.path));
    Capture {
        path: folder.to_owned(),
        files,
        left_out: shortlist.left_out,

        ..Capture::default()
    }
}

fn walk(folder: &Path, depth: usize, files: &mut Vec<PathBuf>, left_out: &mut Vec<LeftOut>) {
    for entry in entries(folder) {
        if !entry.is_dir() {
            files.push(entry);
        } else if is_trace(&entry) || UNMENTIONED_FOLDERS.iter().any(|name| entry.ends_with(name)) {
            // A thread trace's folder can hold a million files, and none is a system trace.
        } else if is_workload(&entry) {
            // Its files are passes over the same dispatches, and would count each many times.
            left_out.push(LeftOut::new(
                entry,
                Omission::Separate,
                "is a workload of rocprof-compute, which opens by itself",
            ));
        } else if is_hidden(&entry) {
            left_out.push(LeftOut::new(
                entry,
                Omission::Unrelated,
                "is a hidden folder",
            ));
        } else if let Err(cause) = entry.read_dir() {
            left_out.push(LeftOut::new(
                entry,
                Omission::Unreadable,
                format_args!("could not be read: {cause}"),
            ));
        } else if depth == 0 {
            left_out.push(LeftOut::new(
                entry,
                Omission::Separate,
                "lies deeper than a folder is searched",
            ));
        } else {
            walk(&entry, depth - 1, files, left_out);
        }
    }
}

/// A file that links lead to is taken under its own name, or else under the first link's.
fn each_once(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let with_target = |path: PathBuf| (path.canonicalize().unwrap_or_else(|_| path.clone()), path);
    let mut files = Vec::from_iter(files.into_iter().map(with_target));
    files.sort_by_cached_key(|(target, path)| (target != path, path.clone()));
    // A store of files by their content gives the equal tables of agents of all runs one target.
    let is_table_of_agents =
        |path: &Path| crate::read::paths::file_name(path).contains("agent_info");
    let mut seen = BTreeSet::new();
    files.retain(|(target, path)| seen.insert(target.clone()) || is_table_of_agents(path));
    files.into_iter().map(|(_, path)| path).collect()
}
