//! Opening a thread trace: from the cache if its store is current, else by importing it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use super::ThreadFormat;
use super::folder::Folder;
use crate::read::error::ReadError;
use crate::read::file_name;
use crate::read::registry::thread_format_of;
use crate::read::trust::Trust;
use crate::trace::Progress;
use crate::trace::cache::Cache;
use crate::trace::thread::{FirstRows, Origin, Stamp, ThreadTrace};

/// `path` is canonical.
pub fn open(
    path: &Path,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Result<ThreadTrace, ReadError> {
    open_with_preview(path, cache, trust, progress, None::<(_, fn(_))>)
}

/// An import that takes a while hands the trace to `show` before its summaries are built.
pub fn open_with_preview(
    path: &Path,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
    show: Option<(FirstRows, impl FnOnce(ThreadTrace))>,
) -> Result<ThreadTrace, ReadError> {
    let format = thread_format_of(path).ok_or_else(|| ReadError::NoTrace(path.to_owned()))?;
    let index = format.index_file(path).map_or(0, |index| {
        Folder::with_only(index.parent().unwrap_or(&index), &file_name(&index)).fingerprint()
    });
    let cached = (trust != Trust::Never).then(|| cache.find(path)).flatten();
    if let Some(trace) = cached.and_then(|file| ThreadTrace::open(&file).ok())
        && matches!(trace.details.origin, Origin::Files(stamp) if stamp.index == index)
        && (trust == Trust::SameIndex || is_current(&trace, path))
    {
        log::info!("{} is in the cache", path.display());
        return Ok(trace);
    }
    // Stamped before reading, so that a file which changes meanwhile makes the store stale.
    let files = format.files(path)?;
    let stamp = Stamp {
        index,
        all_files: fingerprint(format, path, &files),
    };
    let may_miss_a_change = files.may_miss_a_change();
    log::info!("importing {}", path.display());
    let (file, partial) = cache.create()?;
    let mut imported = format.import(&files, stamp, file, cache, progress)?;
    if let Some((rows, show)) = show {
        imported.preview(rows, progress)?.map(show);
    }
    let trace = ThreadTrace::open(&imported.finish(progress)?)?;
    if !files.met_read_error() && !may_miss_a_change {
        cache.keep(partial, path);
    }
    Ok(trace)
}

/// Whether no file of the trace has changed since the trace was imported.
pub fn is_current(trace: &ThreadTrace, path: &Path) -> bool {
    let fingerprint = thread_format_of(path)
        .and_then(|format| Some(fingerprint(format, path, &format.files(path).ok()?)));
    matches!(trace.details.origin, Origin::Files(stamp) if Some(stamp.all_files) == fingerprint)
}

fn fingerprint(format: &dyn ThreadFormat, path: &Path, files: &Folder) -> u64 {
    let mut hasher = DefaultHasher::new();
    files.fingerprint().hash(&mut hasher);
    format.hash_surroundings(path, &mut hasher);
    hasher.finish()
}
