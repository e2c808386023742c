//! Finding the files whose records another file has too: copies that were cut, sorted or saved
//! again.
//!
//! Times in nanoseconds do not come out the same in two runs.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::file_names::FileName;
use super::left_out::{LeftOut, Omission};
use crate::read::paths::file_name;
use crate::trace::system::{RecordHash, Sketch};

/// A file that has been read.
pub struct SketchedFile {
    pub path: PathBuf,
    /// The process or host that it states. Files that state different ones are no copies.
    pub owner: Option<String>,
    pub sketch: Sketch,
}

impl SketchedFile {
    fn repeats(&self, original: &Self) -> bool {
        let owners = self.owner.as_ref().zip(original.owner.as_ref());
        owners.is_none_or(|(own, other)| own == other) && self.sketch.is_within(&original.sketch)
    }
}

/// Of files that repeat each other, that with most records stays.
pub fn find(mut files: Vec<SketchedFile>) -> Vec<LeftOut> {
    files.sort_by_cached_key(|file| {
        let name = FileName::of(&file.path);
        let looks_like_a_copy = !name.copy_mark.is_empty() || !name.is_of_profiler();
        (
            Reverse(file.sketch.records),
            looks_like_a_copy,
            file.path.as_os_str().len(),
        )
    });
    let mut holders = FxHashMap::<RecordHash, Vec<usize>>::default();
    let mut repeats = Vec::new();
    for (position, file) in files.iter().enumerate() {
        let suspects = BTreeSet::from_iter(
            file.sketch
                .hashes()
                .filter_map(|hash| holders.get(&hash))
                .flatten()
                .copied(),
        );
        if let Some(original) = suspects
            .into_iter()
            .map(|other| &files[other])
            .find(|other| file.repeats(other))
        {
            let reason = format!("repeats the records of {}", file_name(&original.path));
            repeats.push(LeftOut::new(file.path.clone(), Omission::Copy, reason));
        } else {
            for hash in file.sketch.hashes() {
                holders.entry(hash).or_default().push(position);
            }
        }
    }
    repeats
}
