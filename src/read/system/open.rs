//! Opening a system trace: from the cache, or by importing its files, each with the reader of its format.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::capture::Capture;
use super::exported::MANIFEST_FILE;
use super::file_names::run_of;
use super::import::Import;
use super::kind::Kind;
use super::left_out::{LeftOut, Omission};
use super::sqlite::{self, Database};
use super::{chrome, csv, perfetto, rocprof, rocprofv3};
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::stamp::FileStamp;
use crate::read::thread::{self, KERNEL_FILES};
use crate::read::trust::Trust;
use crate::trace::cache::Cache;
use crate::trace::system::{Header, SystemBuilder, SystemTrace, TracedCode};
use crate::trace::{BuildError, Progress, Stage};

/// The kinds of warning that tell of lost records.
const LOSSES: [&str; 6] =
    ["broken_record", "cut_file", "invalid_record", "unfit_row", "unread_table", "never_begins"];

/// `None` if some files turned out to be damaged. They have then moved to `left_out`, and the others need a new store.
pub fn import(
    captures: &mut [Capture],
    fingerprint: u64,
    store: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<Option<File>, ReadError> {
    let files = captures.iter().flat_map(|capture| &capture.files);
    progress.begin(Stage::Reading, files.filter_map(|file| Some(file.metadata().ok()?.len())).sum());
    let (builder, feed) = SystemBuilder::new(store, cache)?;
    let header = Header { fingerprint, ..Header::default() };
    let mut import = Import {
        builder: &builder,
        progress,
        feed,
        header,
        processes: BTreeSet::new(),
        repeated: Vec::new(),
    };
    let is_comparison = captures.len() > 1;
    let mut is_sound = true;
    for (capture, letter) in captures.iter_mut().zip(('A'..='Z').cycle()) {
        if is_comparison {
            import.header.sides.push((file_name(&capture.path), import.header.sources.len()));
            import.feed.side = Some(letter);
            import.processes.clear();
        }
        let failures = read_capture(capture, &mut import)?;
        is_sound &= failures.is_empty();
        leave_out_damaged(capture, failures)?;
    }
    if !is_sound {
        return Ok(None);
    }
    csv::warn_of_deviations(&import);
    let Import { feed, header, .. } = import;
    let Some(last) = captures.last() else { return Ok(Some(builder.finish(feed, header, progress)?)) };
    let has_nothing = feed.is_empty() && header.statistics.is_empty() && last.dispatches.is_empty();
    let loss = builder.warnings.list().into_iter().find(|warning| LOSSES.contains(&warning.kind.as_str()));
    if let Some(loss) = loss.filter(|_| has_nothing) {
        let cause = format!("nothing in it could be used. {}", loss.message.trim_end_matches('.'));
        return Err(ReadError::Refused { path: last.path.clone(), cause });
    }
    match builder.finish(feed, header, progress) {
        Ok(store) => Ok(Some(store)),
        Err(error @ BuildError::TooManyLanes) => {
            Err(ReadError::Refused { path: last.path.clone(), cause: error.to_string() })
        }
        Err(error) => Err(error.into()),
    }
}

/// Fails with the first error if no file with records is left.
fn leave_out_damaged(capture: &mut Capture, mut failures: Vec<ReadError>) -> Result<(), ReadError> {
    for error in &failures {
        let position = capture.files.iter().position(|file| Some(file.as_path()) == error.file());
        let Some(position) = position else { return Err(failures.remove(0)) };
        let file = capture.files.remove(position);
        capture.left_out.push(LeftOut::new(file, Omission::Unreadable, error.reason()));
    }
    let lists_agents =
        |file: &PathBuf| csv::Layout::of_file(file).is_some_and(|layout| layout.table == csv::Table::Agents);
    if !failures.is_empty() && capture.files.iter().all(lists_agents) {
        return Err(failures.remove(0));
    }
    Ok(())
}

/// Returns the errors that are the fault of single files.
fn read_capture(capture: &Capture, import: &mut Import<'_>) -> Result<Vec<ReadError>, ReadError> {
    let mut failures = Vec::new();
    let mut note = |result: Result<(), ReadError>| match result {
        Err(error) if error.file().is_some() => {
            failures.push(error);
            Ok(())
        }
        other => other,
    };
    let mut tables_by_run = BTreeMap::<_, Vec<&Path>>::new();
    for file in &capture.files {
        log::debug!("reading {}", file.display());
        let kind = Head::of(file)
            .and_then(|head| Kind::of_named(&head).ok_or_else(|| ReadError::no_trace_in(file, &head)));
        note(kind.and_then(|kind| match kind {
            Kind::Sqlite => sqlite::read(file, import),
            Kind::ChromeJson => chrome::read(file, import),
            Kind::Perfetto => perfetto::read(file, import),
            Kind::Rocprofv3Json => rocprofv3::read_json(file, import),
            Kind::Rocprofv3Csv | Kind::RocprofCsv => {
                tables_by_run.entry((run_of(file), kind)).or_default().push(file);
                Ok(())
            }
        }))?;
    }
    for ((_, kind), files) in tables_by_run {
        let read = if kind == Kind::Rocprofv3Csv { rocprofv3::read_csv } else { rocprof::read_csv };
        note(read(&files, import))?;
    }
    for file in &capture.left_out {
        import.leave_out(capture, file);
    }
    for file in std::mem::take(&mut import.repeated) {
        import.leave_out(
            capture,
            &LeftOut::new(file, Omission::Redundant, "holds only processes that another database has too"),
        );
    }
    import.header.thread_traces.par_extend(capture.dispatches.par_iter().map(|dispatch| TracedCode {
        folder: dispatch.folder.clone(),
        path: capture.outer_path(&dispatch.folder),
        name: dispatch.name.clone(),
        number: dispatch.number(),
        kernels: thread::kernels_in(&dispatch.folder),
    }));
    Ok(failures)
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
        if let Some(store) = import(&mut captures, fingerprint, file, cache, progress)? {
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
