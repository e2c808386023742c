//! Finding the thread traces at or below a path.

use std::fs;
use std::path::{Path, PathBuf};

use super::error::ReadError;
use super::thread::{INDEX_FILE, lists_waves};

/// `rocprofv3 -d out` may put its folders under `out/<host>/<pass>`.
pub(super) const SEARCH_DEPTH: usize = 3;

/// The folder of one traced dispatch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dispatch {
    /// Canonical.
    pub folder: PathBuf,
    /// Its path below the folder that was opened, or else its own name.
    pub name: String,
}

impl Dispatch {
    /// The `n` of `..._dispatch_<n>`.
    pub fn number(&self) -> Option<u64> {
        self.number_after("dispatch_")
    }

    pub fn agent(&self) -> Option<u64> {
        self.number_after("agent_")
    }

    fn number_after(&self, marker: &str) -> Option<u64> {
        let (_, rest) = self.name.rsplit_once(marker)?;
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    /// Never empty.
    pub dispatches: Vec<Dispatch>,
    /// The one to open: at first, the earliest whose target CU ran any wave.
    pub chosen: usize,
}

impl Located {
    pub fn dispatch(&self) -> &Dispatch {
        &self.dispatches[self.chosen]
    }
}

/// `path` is a trace's folder, one of its JSON files, or a folder above traces.
pub fn locate(path: &Path) -> Result<Located, ReadError> {
    let canonical = path.canonicalize().map_err(|cause| ReadError::of_path(path, cause))?;
    let is_json_file = canonical.is_file() && has_extension(&canonical, "json");
    let own_folder = if is_json_file { canonical.parent().unwrap_or(&canonical) } else { &canonical };
    let mut dispatches = Vec::new();
    if is_trace(own_folder) {
        let name = own_folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        dispatches.push(Dispatch { folder: own_folder.to_owned(), name });
    } else if canonical.is_dir() {
        fs::read_dir(&canonical).map_err(|cause| ReadError::of_path(path, cause))?;
        search(&canonical, &canonical, SEARCH_DEPTH, &mut dispatches);
    }
    if dispatches.is_empty() {
        let is_raw = entries(&canonical).chain([canonical.clone()]).any(|entry| has_extension(&entry, "att"));
        let tables = entries(path).chain([path.into()]).filter(|it| it.is_file() && has_extension(it, "csv"));
        return Err(if is_raw {
            ReadError::Undecoded(path.into())
        } else {
            ReadError::no_trace(path, tables)
        });
    }
    dispatches.sort_by_cached_key(|dispatch| (dispatch.number(), dispatch.name.clone()));
    let chosen = match dispatches.len() {
        1 => 0,
        _ => dispatches.iter().position(|dispatch| lists_waves(&dispatch.folder)).unwrap_or(0),
    };
    Ok(Located { dispatches, chosen })
}

fn search(root: &Path, folder: &Path, depth: usize, found: &mut Vec<Dispatch>) {
    for entry in entries(folder).filter(|entry| entry.is_dir()) {
        if is_trace(&entry) {
            let name = entry.strip_prefix(root).unwrap_or(&entry).to_string_lossy().into_owned();
            found.extend(entry.canonicalize().map(|folder| Dispatch { folder, name }));
        } else if depth > 1 {
            search(root, &entry, depth - 1, found);
        }
    }
}

pub(super) fn is_trace(folder: &Path) -> bool {
    folder.join(INDEX_FILE).is_file()
}

/// Begins the name of what wavelens is still writing, or was when it was killed.
pub const PARTIAL_PREFIX: &str = ".wavelens-partial-";

pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_whole =
        |entry: &fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(PARTIAL_PREFIX.as_bytes());
    fs::read_dir(folder).into_iter().flatten().flatten().filter(is_whole).map(|entry| entry.path())
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}
