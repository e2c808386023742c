//! Opening a trace: from the cache if its store is current, else by importing it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::error::ReadError;
use super::folder::Folder;
use super::sqlite::Database;
use super::thread::{INDEX_FILE, import};
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::{Origin, Stamp, ThreadTrace};

/// When a cached store is taken to match its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// The index is unchanged. The caller checks the rest with [`is_current`].
    SameIndex,
    SameFiles,
    Never,
}

/// `folder` is canonical.
pub fn open(
    folder: &Path,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Result<ThreadTrace, ReadError> {
    let index = Folder::with_only(folder, INDEX_FILE).fingerprint();
    let cached = (trust != Trust::Never).then(|| cache.find(folder)).flatten();
    if let Some(trace) = cached.and_then(|file| ThreadTrace::open(&file).ok())
        && matches!(trace.details.origin, Origin::Files(stamp) if stamp.index == index)
        && (trust == Trust::SameIndex || is_current(&trace, folder))
    {
        return Ok(trace);
    }
    // Stamped before reading, so that a file which changes meanwhile makes the store stale.
    let files = Folder::list(folder)?;
    let stamp = Stamp { index, all_files: files.fingerprint() };
    let (file, partial) = cache.create()?;
    let file = import(&files, stamp, file, cache, progress)?;
    let trace = ThreadTrace::open(&file)?;
    if !files.met_read_error() {
        cache.keep(partial, folder);
    }
    Ok(trace)
}

/// Whether no file of the folder has changed since the trace was imported.
pub fn is_current(trace: &ThreadTrace, folder: &Path) -> bool {
    let fingerprint = Folder::list(folder).map(|files| files.fingerprint()).ok();
    matches!(trace.details.origin, Origin::Files(stamp) if Some(stamp.all_files) == fingerprint)
}

/// `path` is canonical, and names the trace in the cache.
pub fn open_system(
    path: &Path,
    files: &[PathBuf],
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Result<SystemTrace, ReadError> {
    let mut hasher = DefaultHasher::new();
    for file in files.iter().flat_map(|file| [file.clone(), Database::log_of(file)]) {
        (file.metadata().ok().map(|it| (it.len(), it.modified().ok())), file).hash(&mut hasher);
    }
    // A folder may hold a thread trace too, whose store has the folder's own name.
    let (fingerprint, key) = (hasher.finish(), path.join("*"));
    let cached = (trust != Trust::Never).then(|| SystemTrace::open(&cache.find(&key)?).ok()).flatten();
    if let Some(trace) = cached.filter(|trace| trace.details.header.fingerprint == fingerprint) {
        return Ok(trace);
    }
    let (file, partial) = cache.create()?;
    let trace = SystemTrace::open(&super::system::import(files, fingerprint, file, cache, progress)?)?;
    cache.keep(partial, &key);
    Ok(trace)
}
