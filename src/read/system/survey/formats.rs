//! Reading a run once, where it was written in several formats.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::candidate::Candidate;
use super::shortlist::Shortlist;
use crate::read::paths::file_name;
use crate::read::system::kind::Kind;
use crate::read::system::left_out::Omission;

/// Where `rocpd convert` writes.
const CONVERTED_FOLDER: &str = "rocpd-output-data";

pub(super) fn leave_out_other_formats(survey: &mut Shortlist) {
    if survey.candidates.iter().any(|candidate| candidate.kind == Kind::Sqlite) {
        survey.leave_out(Omission::Redundant, |candidate| {
            is_converted(candidate).then(|| "was converted from a database".to_owned())
        });
    }
    leave_out_merged_ranks(survey);

    let mut best = BTreeMap::new();
    for candidate in &survey.candidates {
        // Statistics and agents alone are the poorest form of a run.
        let lacks_records = candidate.layout.as_ref().is_some_and(|layout| !layout.has_records());
        let own = (lacks_records, candidate.kind, file_name(&candidate.path));
        let slot = best.entry(run_of(candidate)).or_insert_with(|| own.clone());
        if own < *slot {
            *slot = own;
        }
    }
    survey.leave_out(Omission::Redundant, |candidate| {
        let (_, kind, name) = &best[&run_of(candidate)];
        (*kind != candidate.kind).then(|| format!("is another format of the run of {name}"))
    });
}

fn run_of(candidate: &Candidate) -> (PathBuf, String) {
    (candidate.path.with_file_name(""), candidate.name.prefix())
}

fn is_converted(candidate: &Candidate) -> bool {
    let lies_in_its_folder = candidate.path.parent().is_some_and(|folder| folder.ends_with(CONVERTED_FOLDER));
    let has_its_columns = candidate.layout.as_ref().is_some_and(|layout| layout.is_converted);
    candidate.kind != Kind::Sqlite && (lies_in_its_folder || has_its_columns)
}

/// rocprofiler-systems also joins the files of its ranks into one.
fn leave_out_merged_ranks(survey: &mut Shortlist) {
    let ranks =
        survey.candidates.iter().filter(|candidate| candidate.name.stem.starts_with("perfetto-trace-"));
    let folders_with_ranks = BTreeSet::from_iter(ranks.map(|candidate| run_of(candidate).0));
    survey.leave_out(Omission::Redundant, |candidate| {
        let (folder, prefix) = run_of(candidate);
        (prefix == "merged" && folders_with_ranks.contains(&folder))
            .then(|| "joins the ranks beside it".to_owned())
    });
}
