//! Finding the files that repeat others. Times in nanoseconds do not come out the same in two runs.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::candidate::Candidate;
use super::shortlist::Shortlist;
use crate::read::bytes;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::csv::Table;
use crate::read::system::left_out::Omission;
use crate::read::system::sqlite::Database;
use crate::trace::Progress;

const HASHED_AT_ONCE: u64 = 1 << 16;

pub(super) fn leave_out_copies(survey: &mut Shortlist) {
    let mut files_in_folder = FxHashMap::<PathBuf, usize>::default();
    for candidate in &survey.candidates {
        *files_in_folder.entry(folder_of(candidate)).or_default() += 1;
    }
    // The first of equal files stays. That should be the one among the other files of its run.
    survey.candidates.sort_by_cached_key(|candidate| {
        let company = std::cmp::Reverse(files_in_folder[&folder_of(candidate)]);
        let is_marked = !candidate.name.copy_mark.is_empty();
        (
            is_marked,
            company,
            candidate.name.is_compressed,
            candidate.path.as_os_str().len(),
            candidate.path.clone(),
        )
    });
    // A copy under a like name may have been saved again, or cut short.
    leave_out_equals(survey, |candidate| {
        Some((folder_of(candidate), candidate.name.stem.clone(), candidate.opening))
    });

    let mut with_head = FxHashMap::<u64, usize>::default();
    for candidate in &survey.candidates {
        *with_head.entry(candidate.head_hash).or_default() += 1;
    }
    leave_out_equals(survey, |candidate| {
        // All runs on a host have the same agents.
        let table = candidate.layout.as_ref().map(|layout| layout.table);
        if with_head[&candidate.head_hash] == 1 || table == Some(Table::Agents) || lacks_rows(candidate) {
            return None;
        }
        // Sums hold no times, so those of two processes may be equal. An export has no copies.
        let is_export = candidate.layout.as_ref().is_some_and(|layout| layout.is_export);
        let process = (table == Some(Table::Statistics) || is_export).then(|| candidate.name.prefix());
        Some((content_hash(&candidate.path)?, process))
    });
}

fn lacks_rows(candidate: &Candidate) -> bool {
    let Some(layout) = &candidate.layout else { return false };
    let lines_in = |head: Head| head.0.trim_ascii_end().split(|&byte| byte == b'\n').count();
    Head::of(&candidate.path).is_ok_and(|head| lines_in(head) <= layout.header_line + 1)
}

fn folder_of(candidate: &Candidate) -> PathBuf {
    candidate.path.with_file_name("")
}

/// Of the candidates with one key, the first stays.
fn leave_out_equals<Key: Ord>(survey: &mut Shortlist, key_of: impl Fn(&Candidate) -> Option<Key>) {
    let mut firsts = BTreeMap::new();
    let mut originals = BTreeMap::new();
    // The log of a database has rows that its file does not show.
    for candidate in survey.candidates.iter().filter(|candidate| !Database::has_log(&candidate.path)) {
        let Some(key) = key_of(candidate) else { continue };
        let first = *firsts.entry(key).or_insert(&candidate.path);
        if *first != candidate.path {
            originals.insert(candidate.path.clone(), file_name(first));
        }
    }
    survey.leave_out(Omission::Copy, |candidate| {
        Some(format!("is a copy of {}", originals.get(&candidate.path)?))
    });
}

fn content_hash(path: &Path) -> Option<u64> {
    let progress = Progress::default();
    let mut content = bytes::open_text(path, &progress).ok()?;
    let mut hasher = DefaultHasher::new();
    let mut buffer = Vec::new();
    while (&mut content).take(HASHED_AT_ONCE).read_to_end(&mut buffer).ok()? > 0 {
        hasher.write(&buffer);
        buffer.clear();
    }
    Some(hasher.finish())
}
