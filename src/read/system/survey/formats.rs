//! Reading a process once, where it was written in several formats.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::candidate::Candidate;
use super::shortlist::Shortlist;
use crate::read::paths::file_name;
use crate::read::system::format::Holds;
use crate::read::system::left_out::Omission;

/// Where `rocpd convert` writes.
const CONVERTED_FOLDER: &str = "rocpd-output-data";

pub(super) fn leave_out_other_formats(shortlist: &mut Shortlist) {
    if shortlist
        .candidates
        .iter()
        .any(|candidate| candidate.found.format.is_database())
    {
        shortlist.leave_out(Omission::Redundant, |candidate| {
            is_converted(candidate).then(|| "was converted from a database".to_owned())
        });
    }
    leave_out_joins(shortlist);

    let mut best = BTreeMap::new();
    for candidate in &shortlist.candidates {
        // Statistics and agents alone are the poorest form of a run.
        let is_poor = matches!(candidate.contents.holds, Holds::Statistics | Holds::Agents);
        let own = (
            is_poor,
            candidate.found.position,
            file_name(&candidate.path),
        );
        let slot = best
            .entry(process_of(candidate))
            .or_insert_with(|| own.clone());
        if own < *slot {
            *slot = own;
        }
    }
    shortlist.leave_out(Omission::Redundant, |candidate| {
        let (_, format, name) = &best[&process_of(candidate)];
        (*format != candidate.found.position)
            .then(|| format!("is another format of the run of {name}"))
    });
}

fn process_of(candidate: &Candidate) -> (PathBuf, String) {
    (candidate.path.with_file_name(""), candidate.name.prefix())
}

fn is_converted(candidate: &Candidate) -> bool {
    let lies_in_its_folder = candidate
        .path
        .parent()
        .is_some_and(|folder| folder.ends_with(CONVERTED_FOLDER));
    !candidate.found.format.is_database() && (lies_in_its_folder || candidate.contents.is_converted)
}

fn leave_out_joins(shortlist: &mut Shortlist) {
    let paths = Vec::from_iter(
        shortlist
            .candidates
            .iter()
            .map(|candidate| candidate.path.as_path()),
    );
    let joins = shortlist
        .candidates
        .iter()
        .filter(|candidate| candidate.found.format.is_join_of(&candidate.path, &paths));
    let joins = BTreeSet::from_iter(joins.map(|candidate| candidate.path.clone()));
    shortlist.leave_out(Omission::Redundant, |candidate| {
        joins
            .contains(&candidate.path)
            .then(|| "joins the ranks beside it".to_owned())
    });
}
