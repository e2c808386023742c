//! Opening a trace: from the cache if its store is current, else by importing it.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use super::Capture;
use super::error::ReadError;
use super::exported::MANIFEST_FILE;
use super::folder::Folder;
use super::sqlite::Database;
use super::stamp::FileStamp;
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
        log::info!("{} is in the cache", folder.display());
        return Ok(trace);
    }
    // Stamped before reading, so that a file which changes meanwhile makes the store stale.
    let files = Folder::list(folder)?;
    let stamp = Stamp { index, all_files: files.fingerprint() };
    let may_miss_a_change = files.may_miss_a_change();
    log::info!("importing {}", folder.display());
    let (file, partial) = cache.create()?;
    let mut imported = import(&files, stamp, file, cache, progress)?;
    if let Some((rows, show)) = show {
        imported.preview(rows, progress)?.map(show);
    }
    let trace = ThreadTrace::open(&imported.finish(progress)?)?;
    if !files.met_read_error() && !may_miss_a_change {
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
    let mut hasher = DefaultHasher::new();
    let mut key = OsString::new();
    let mut may_miss_a_change = false;
    for capture in captures {
        for file in files_behind(capture) {
            let stamp = file.metadata().ok().map(|metadata| FileStamp::of(&metadata));
            may_miss_a_change |= stamp.is_some_and(|stamp| stamp.may_miss_a_change());
            (stamp, file).hash(&mut hasher);
        }
        capture.left_out.hash(&mut hasher);
        // A folder may hold a thread trace too, whose store has the folder's own name.
        key.push(capture.path.join("*"));
    }
    let fingerprint = hasher.finish();
    let key = PathBuf::from(key);
    let cached = (trust != Trust::Never).then(|| SystemTrace::open(&cache.find(&key)?).ok()).flatten();
    if let Some(trace) = cached.filter(|trace| trace.details.header.fingerprint == fingerprint) {
        log::info!("{} is in the cache", key.display());
        return Ok(trace);
    }
    log::info!("importing {}", key.display());
    let mut captures = Vec::from_iter(captures.iter().copied().cloned());
    // A damaged file has left some of its rows in the store, so the import starts again without it.
    let mut is_worth_keeping = !may_miss_a_change;
    loop {
        let (file, partial) = cache.create()?;
        if let Some(store) = super::system::import(&mut captures, fingerprint, file, cache, progress)? {
            let trace = SystemTrace::open(&store)?;
            if is_worth_keeping {
                cache.keep(partial, &key);
            }
            return Ok(trace);
        }
        // The file may be readable next time, with the same stamp.
        is_worth_keeping = false;
    }
}

/// Every file that the capture's store depends on, whether it exists or not.
fn files_behind(capture: &Capture) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for file in &capture.files {
        files.push(file.clone());
        files.extend(Database::logs_of(file));
        files.push(file.with_file_name(MANIFEST_FILE));
    }
    for dispatch in &capture.dispatches {
        files.extend(KERNEL_FILES.map(|name| dispatch.folder.join(name)));
    }
    files
}
