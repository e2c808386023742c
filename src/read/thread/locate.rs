//! Finding the thread traces at or below a path.

use std::fs;
use std::path::Path;

use crate::read::dispatch::{Dispatch, Dispatches};
use crate::read::error::ReadError;
use crate::read::paths::{
    SEARCH_DEPTH, entries, has_extension, is_hidden, resolved_but_for_its_name,
};
use crate::read::registry::thread_format_of;

impl Dispatches {
    /// `dispatches` are in order, and not empty.
    pub(in crate::read) fn among(dispatches: Vec<Dispatch>) -> Self {
        let chosen = match dispatches.len() {
            1 => 0,
            _ => dispatches
                .iter()
                .position(|dispatch| has_waves(&dispatch.folder))
                .unwrap_or(0),
        };
        Self {
            dispatches,
            chosen,
            unpacked: None,
        }
    }
}

/// `path` is a trace's folder, one of its files, or a folder above traces. `None` if it has
/// none.
pub fn locate(path: &Path) -> Result<Option<Dispatches>, ReadError> {
    let resolved = resolved_but_for_its_name(path)?;
    let own_folder = if resolved.is_file() {
        resolved.parent().unwrap_or(&resolved)
    } else {
        &resolved
    };
    let mut dispatches = Vec::new();
    if is_trace(own_folder) {
        let name = own_folder
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        dispatches.push(Dispatch {
            folder: own_folder.to_owned(),
            name,
        });
    } else if resolved.is_dir() {
        fs::read_dir(&resolved).map_err(|cause| ReadError::of_path(path, cause))?;
        search(&resolved, &resolved, SEARCH_DEPTH, &mut dispatches);
    }
    // A link to a folder is another name of the same trace.
    dispatches.sort_by_cached_key(|dispatch| {
        (
            dispatch.folder.clone(),
            !dispatch.folder.ends_with(&dispatch.name),
        )
    });
    dispatches.dedup_by(|later, earlier| later.folder == earlier.folder);
    dispatches.sort_by_cached_key(|dispatch| (dispatch.number(), dispatch.name.clone()));
    Ok((!dispatches.is_empty()).then(|| Dispatches::among(dispatches)))
}

fn search(root: &Path, folder: &Path, depth: usize, found: &mut Vec<Dispatch>) {
    for entry in entries(folder).filter(|entry| entry.is_dir() && !is_hidden(entry)) {
        if is_trace(&entry) {
            let name = entry
                .strip_prefix(root)
                .unwrap_or(&entry)
                .to_string_lossy()
                .into_owned();
            found.extend(entry.canonicalize().map(|folder| Dispatch { folder, name }));
        } else if depth > 1 {
            search(root, &entry, depth - 1, found);
        }
    }
}

pub fn is_trace(folder: &Path) -> bool {
    thread_format_of(folder).is_some()
}

fn has_waves(folder: &Path) -> bool {
    thread_format_of(folder).is_some_and(|format| format.has_waves(folder))
}

/// Whether a file is named like the GPU's raw stream.
pub fn is_undecoded(file: &Path) -> bool {
    has_extension(file, "att")
}
