//! Leaving out the files that are equal to others, so that the import need not find them.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::candidate::Candidate;
use super::shortlist::Shortlist;
use crate::read::bytes;
use crate::read::paths::file_name;
use crate::read::system::format::Holds;
use crate::read::system::left_out::Omission;
use crate::trace::Progress;

const HASHED_AT_ONCE: u64 = 1 << 16;

pub(super) fn leave_out_copies(shortlist: &mut Shortlist) {
    put_originals_first(&mut shortlist.candidates);
    let mut with_head = FxHashMap::<u64, usize>::default();
    for candidate in &shortlist.candidates {
        *with_head.entry(candidate.head_hash).or_default() += 1;
    }
    let mut firsts = BTreeMap::new();
    let mut originals = BTreeMap::new();
    for candidate in shortlist
        .candidates
        .iter()
        .filter(|candidate| with_head[&candidate.head_hash] > 1)
    {
        let Some(identity) = identity_of(candidate) else {
            continue;
        };
        let first = *firsts.entry(identity).or_insert(&candidate.path);
        if *first != candidate.path {
            originals.insert(candidate.path.clone(), file_name(first));
        }
    }
    shortlist.leave_out(Omission::Copy, |candidate| {
        Some(format!("is a copy of {}", originals.get(&candidate.path)?))
    });
}

/// An original has a plain name, and lies among the other files of its run.
fn put_originals_first(candidates: &mut [Candidate]) {
    let folder_of = |candidate: &Candidate| candidate.path.with_file_name("");
    let mut files_in_folder = FxHashMap::<PathBuf, usize>::default();
    for candidate in candidates.iter() {
        *files_in_folder.entry(folder_of(candidate)).or_default() += 1;
    }
    candidates.sort_by_cached_key(|candidate| {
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
}

/// Equal for a file and its copy. `None` for a file that another may equal without being its copy.
fn identity_of(candidate: &Candidate) -> Option<(u64, &str)> {
    let contents = candidate.contents;
    if contents.has_log || matches!(contents.holds, Holds::Agents | Holds::NoRecords) {
        return None;
    }
    // Statistics hold no times, so those of two processes may be equal. So may the tables of an
    // export.
    let is_of_its_process = contents.holds == Holds::Statistics
        || (contents.is_derived && candidate.found.format.is_split());
    let process = if is_of_its_process {
        candidate.name.unmarked_prefix()
    } else {
        ""
    };
    Some((content_hash(&candidate.path)?, process))
}

fn content_hash(path: &Path) -> Option<u64> {
    let progress = Progress::default();
    let mut content = bytes::open_text(path, &progress).ok()?;
    let mut hasher = DefaultHasher::new();
    let mut buffer = Vec::new();
    while (&mut content)
        .take(HASHED_AT_ONCE)
        .read_to_end(&mut buffer)
        .ok()?
        > 0
    {
        hasher.write(&buffer);
        buffer.clear();
    }
    Some(hasher.finish())
}
