//! Opening a trace: from the cache if its store is current, else by importing it.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::Capture;
use super::error::ReadError;
use super::folder::Folder;
use super::sqlite::Database;
use super::thread::{INDEX_FILE, KERNEL_FILES, import};
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::thread::{FirstRows, Origin, Stamp, ThreadTrace};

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
    open_with_preview(folder, cache, trust, progress, None::<(_, fn(_))>)
}

/// An import that takes a while hands the trace to `show` before its summaries are built.
pub fn open_with_preview(
    folder: &Path,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
    show: Option<(FirstRows, impl FnOnce(ThreadTrace))>,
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
    let mut imported = import(&files, stamp, file, cache, progress)?;
    if let Some((rows, show)) = show {
        imported.preview(rows, progress)?.map(show);
    }
    let trace = ThreadTrace::open(&imported.finish(progress)?)?;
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

/// Several captures become one trace, in which they lie side by side.
pub fn open_system(
    captures: &[&Capture],
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Result<SystemTrace, ReadError> {
    let (mut hasher, mut key) = (DefaultHasher::new(), OsString::new());
    for Capture { path, files, dispatches } in captures {
        let named = dispatches.iter().flat_map(|it| KERNEL_FILES.map(|name| it.folder.join(name)));
        for file in files.iter().flat_map(|file| [file.clone(), Database::log_of(file)]).chain(named) {
            (file.metadata().ok().map(|it| (it.len(), it.modified().ok())), file).hash(&mut hasher);
        }
        // A folder may hold a thread trace too, whose store has the folder's own name.
        key.push(path.join("*"));
    }
    let (fingerprint, key) = (hasher.finish(), PathBuf::from(key));
    let cached = (trust != Trust::Never).then(|| SystemTrace::open(&cache.find(&key)?).ok()).flatten();
    if let Some(trace) = cached.filter(|trace| trace.details.header.fingerprint == fingerprint) {
        return Ok(trace);
    }
    let (file, partial) = cache.create()?;
    let trace = SystemTrace::open(&super::system::import(captures, fingerprint, file, cache, progress)?)?;
    cache.keep(partial, &key);
    Ok(trace)
}
