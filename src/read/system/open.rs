//! Opening a system trace: from the cache, or by importing its files, each with the reader of its
//! format.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::capture::Capture;
use super::file_names::run_of;
use super::format::Holds;
use super::import::Import;
use super::left_out::{LeftOut, Omission};
use super::matching::{Match, companions_of};
use super::repeats::{self, SketchedFile};
use super::{csv, partial};
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::registry::{reported_name, system_formats};
use crate::read::stamp::FileStamp;
use crate::read::trust::Trust;
use crate::trace::cache::Cache;
use crate::trace::system::{Header, SystemBuilder, SystemTrace, TracedCode};
use crate::trace::{BuildError, Progress, Stage};

/// The kinds of warning that tell of lost records.
const LOSSES: [&str; 6] = [
    "broken_record",
    "cut_file",
    "invalid_record",
    "unfit_row",
    "unread_table",
    "never_begins",
];

enum Imported {
    Whole(File),
    /// Some files have moved to `left_out`, and the others need a new store.
    FoundCopies,
    FoundDamage,
}

fn import(
    captures: &mut [Capture],
    fingerprint: u64,
    store: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<Imported, ReadError> {
    let files = captures.iter().flat_map(|capture| &capture.files);
    progress.begin(
        Stage::Reading,
        files
            .filter_map(|file| Some(file.metadata().ok()?.len()))
            .sum(),
    );
    let (builder, feed) = SystemBuilder::new(store, cache)?;
    let header = Header {
        fingerprint,
        ..Header::default()
    };
    let mut import = Import {
        builder: &builder,
        progress,
        feed,
        header,
        processes: BTreeSet::new(),
        repeated: Vec::new(),
        sketched: Vec::new(),
        formats: Vec::new(),
    };
    let is_comparison = captures.len() > 1;
    let mut is_sound = true;
    let mut has_copies = false;
    for (capture, letter) in captures.iter_mut().zip(('A'..='Z').cycle()) {
        if is_comparison {
            import
                .header
                .sides
                .push((file_name(&capture.path), import.header.sources.len()));
            import.feed.side = Some(letter);
            import.processes.clear();
        }
        let failures = read_capture(capture, &mut import)?;
        is_sound &= failures.is_empty();
        leave_out_damaged(capture, failures)?;
        for copy in repeats::find(std::mem::take(&mut import.sketched)) {
            has_copies = true;
            capture.files.retain(|file| *file != copy.path);
            capture.left_out.push(copy);
        }
    }
    if !is_sound {
        return Ok(Imported::FoundDamage);
    }
    if has_copies {
        return Ok(Imported::FoundCopies);
    }
    csv::warn_of_deviations(&import);
    let Import {
        feed,
        mut header,
        formats,
        ..
    } = import;
    header.format = reported_name(formats.into_iter())
        .unwrap_or_default()
        .to_owned();
    let Some(last) = captures.last() else {
        return Ok(Imported::Whole(builder.finish(feed, header, progress)?));
    };
    let has_nothing = feed.is_empty() && header.statistics.is_empty() && last.dispatches.is_empty();
    let loss = builder
        .warnings
        .list()
        .into_iter()
        .find(|warning| LOSSES.contains(&warning.kind.as_str()));
    if let Some(loss) = loss.filter(|_| has_nothing) {
        let cause = format!(
            "nothing in it could be used. {}",
            loss.message.trim_end_matches('.')
        );
        return Err(ReadError::Refused {
            path: last.path.clone(),
            cause,
        });
    }
    match builder.finish(feed, header, progress) {
        Ok(store) => Ok(Imported::Whole(store)),
        Err(error @ BuildError::TooManyLanes) => Err(ReadError::Refused {
            path: last.path.clone(),
            cause: error.to_string(),
        }),
        Err(error) => Err(error.into()),
    }
}

/// Fails with the first error if no file with records is left.
fn leave_out_damaged(capture: &mut Capture, mut failures: Vec<ReadError>) -> Result<(), ReadError> {
    for error in &failures {
        let position = capture
            .files
            .iter()
            .position(|file| Some(file.as_path()) == error.file());
        let Some(position) = position else {
            return Err(failures.remove(0));
        };
        let file = capture.files.remove(position);
        capture
            .left_out
            .push(LeftOut::new(file, Omission::Unreadable, error.reason()));
    }
    let lists_agents = |file: &PathBuf| {
        let contents = Head::of(file)
            .and_then(|head| Match::of_named(file, &head)?.format.inspect(file, &head));
        contents.is_ok_and(|contents| contents.holds == Holds::Agents)
    };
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
    let mut split_files = BTreeMap::<_, Vec<&Path>>::new();
    for file in &capture.files {
        log::debug!("reading {}", file.display());
        match Head::of(file).and_then(|head| Match::of_named(file, &head)) {
            Ok(found) if found.format.is_split() => split_files
                .entry((run_of(file), found.position))
                .or_default()
                .push(file),
            Ok(found) => note(read_file(file, found, import))?,
            Err(error) => note(Err(error))?,
        }
    }
    for ((_, position), files) in split_files {
        if let Some(format) = system_formats().nth(position) {
            note(format.read(&files, import))?;
        }
    }
    for file in &capture.left_out {
        import.leave_out(&capture.path, file);
    }
    for file in std::mem::take(&mut import.repeated) {
        import.leave_out(
            &capture.path,
            &LeftOut::new(
                file,
                Omission::Redundant,
                "holds only processes that another database has too",
            ),
        );
    }
    import
        .header
        .thread_traces
        .par_extend(capture.dispatches.par_iter().map(|dispatch| TracedCode {
            folder: dispatch.path.clone(),
            path: capture.outer_path(&dispatch.path),
            name: dispatch.name.clone(),
            number: dispatch.number(),
            kernels: dispatch.kernels(),
        }));
    Ok(failures)
}

fn read_file(file: &Path, found: Match, import: &mut Import<'_>) -> Result<(), ReadError> {
    let source = import.header.sources.len();
    import.feed.sketch = Default::default();
    found.format.read(&[file], import)?;
    if !found.format.is_database() {
        // A file that names no host has this one.
        let host = import
            .feed
            .host_of_source(source)
            .filter(|host| !host.ends_with("Host"));
        let owner = host
            .filter(|_| import.header.has_wall_clock)
            .map(str::to_owned);
        let sketch = std::mem::take(&mut import.feed.sketch);
        import.sketched.push(SketchedFile {
            path: file.to_owned(),
            owner,
            sketch,
        });
    }
    Ok(())
}

/// Several captures become one trace, in which they lie side by side.
pub fn open_system(
    captures: &[&Capture],
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Result<SystemTrace, ReadError> {
    open_system_in_parts(captures, cache, trust, progress, None)
}

/// `show` gets ever larger first parts of a large trace, ahead of its import.
pub fn open_system_in_parts(
    captures: &[&Capture],
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
    show: Option<&dyn Fn(SystemTrace)>,
) -> Result<SystemTrace, ReadError> {
    let mut hasher = DefaultHasher::new();
    let mut key = OsString::new();
    let mut may_miss_a_change = false;
    for capture in captures {
        for file in files_behind(capture) {
            let stamp = file
                .metadata()
                .ok()
                .map(|metadata| FileStamp::of(&metadata));
            may_miss_a_change |= stamp.is_some_and(|stamp| stamp.may_miss_a_change());
            (stamp, file).hash(&mut hasher);
        }
        capture.left_out.hash(&mut hasher);
        // A folder may hold a thread trace too, whose store has the folder's own name.
        key.push(capture.path.join("*"));
    }
    let fingerprint = hasher.finish();
    let key = PathBuf::from(key);
    let cached = (trust != Trust::Never)
        .then(|| SystemTrace::open(&cache.find(&key)?).ok())
        .flatten();
    if let Some(trace) = cached.filter(|trace| trace.details.header.fingerprint == fingerprint) {
        log::info!("{} is in the cache", key.display());
        return Ok(trace);
    }
    log::info!("importing {}", key.display());
    if let (Some(show), [capture]) = (show, captures) {
        let shares = partial::shares_of(capture).into_iter();
        shares
            .map_while(|share| first_part(capture, share, cache, progress))
            .for_each(show);
    }
    let mut captures = Vec::from_iter(captures.iter().copied().cloned());
    // A copy or a damaged file has left rows in the store, so the import starts again without it.
    let mut is_worth_keeping = !may_miss_a_change;
    loop {
        let (file, partial) = cache.create()?;
        match import(&mut captures, fingerprint, file, cache, progress)? {
            Imported::Whole(store) => {
                let trace = SystemTrace::open(&store)?;
                if is_worth_keeping {
                    cache.keep(partial, &key);
                }
                return Ok(trace);
            }
            Imported::FoundCopies => {}
            // The file may be readable next time, with the same stamp.
            Imported::FoundDamage => is_worth_keeping = false,
        }
    }
}

/// `None` if that fails, as the whole import will say.
fn first_part(
    capture: &Capture,
    share: f64,
    cache: &Cache,
    progress: &Progress,
) -> Option<SystemTrace> {
    let file = cache.scratch_file().ok()?;
    let imported = import(
        &mut [capture.clone()],
        0,
        file,
        cache,
        &progress.for_first(share),
    );
    let Ok(Imported::Whole(store)) = imported else {
        return None;
    };
    let mut part = SystemTrace::open(&store)
        .ok()
        .filter(|part| part.event_count() > 0)?;
    part.mark_as_partial(share);
    Some(part)
}

/// Every file that the capture's store depends on, whether it exists or not.
fn files_behind(capture: &Capture) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for file in &capture.files {
        files.push(file.clone());
        files.extend(companions_of(file));
    }
    for dispatch in &capture.dispatches {
        files.extend(dispatch.kernel_files());
    }
    files
}
