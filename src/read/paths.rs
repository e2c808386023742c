//! Small questions about paths and folders.

use std::fs::{self};
use std::path::{Path, PathBuf};

use super::error::ReadError;
use crate::trace::SCRATCH_PREFIX;

pub fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

/// `rocprofv3 -d out` may put its folders under `out/<host>/<pass>`.
pub(super) const SEARCH_DEPTH: usize = 3;

/// Canonical, except that a link to a file keeps its own name and folder. git-annex and DVC name
/// the file behind it by a hash, far from the rest of its trace.
pub(super) fn resolved_but_for_its_name(path: &Path) -> Result<PathBuf, ReadError> {
    let unreadable = |cause| ReadError::of_path(path, cause);
    let canonical = path.canonicalize().map_err(unreadable)?;
    let absolute = std::path::absolute(path).map_err(unreadable)?;
    match absolute.parent().zip(absolute.file_name()) {
        Some((folder, name)) if canonical.is_file() => {
            Ok(folder.canonicalize().map_err(unreadable)?.join(name))
        }
        _ => Ok(canonical),
    }
}

/// Tools keep their copies in such folders: checkpoints of notebooks, snapshots, and what macOS
/// adds to a zip.
pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX")
}

/// All but what wavelens is still writing.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_whole = |entry: &fs::DirEntry| {
        !entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(SCRATCH_PREFIX.as_bytes())
    };
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_whole)
        .map(|entry| entry.path())
}

pub(super) fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// Whether it can be read only once.
pub fn is_pipe(path: &Path) -> bool {
    path.as_os_str() == "-"
        || path
            .metadata()
            .is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}
