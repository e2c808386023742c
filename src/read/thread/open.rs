//! Opening a thread trace: from the cache if its store is current, else by importing it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::folder::Folder;
use super::gpu_name::gpu_beside;
use crate::read::error::ReadError;
use crate::read::registry::thread_format_of;
use crate::read::trust::Trust;
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::thread::{FirstRows, Origin, Stamp, ThreadTrace};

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
    let format = thread_format_of(folder).ok_or_else(|| ReadError::NoTrace(folder.to_owned()))?;
    let index = Folder::with_only(folder, format.index_file()).fingerprint();
    let cached = (trust != Trust::Never)
        .then(|| cache.find(folder))
        .flatten();
    if let Some(trace) = cached.and_then(|file| ThreadTrace::open(&file).ok())
        && matches!(trace.details.origin, Origin::Files(stamp) if stamp.index == index)
        && (trust == Trust::SameIndex || is_current(&trace, folder))
    {
        log::info!("{} is in the cache", folder.display());
        return Ok(trace);
    }
    // Stamped before reading, so that a file which changes meanwhile makes the store stale.
    let files = Folder::list(folder)?;
    let stamp = Stamp {
        index,
        all_files: fingerprint_with_gpu(&files),
    };
    let may_miss_a_change = files.may_miss_a_change();
    log::info!("importing {}", folder.display());
    let (file, partial) = cache.create()?;
    let mut imported = format.import(&files, stamp, file, cache, progress)?;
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
    let fingerprint = Folder::list(folder)
        .map(|files| fingerprint_with_gpu(&files))
        .ok();
    matches!(trace.details.origin, Origin::Files(stamp) if Some(stamp.all_files) == fingerprint)
}

/// The name of the GPU is in the store too, and comes from outside the folder.
fn fingerprint_with_gpu(files: &Folder) -> u64 {
    let mut hasher = DefaultHasher::new();
    files.fingerprint().hash(&mut hasher);
    gpu_beside(files.path()).hash(&mut hasher);
    hasher.finish()
}
