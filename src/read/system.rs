//! Importing the files of a system trace, each by the reader of its format.

use std::fs::File;
use std::path::Path;

use super::kind::Kind;
use super::runs::run_of;
use super::{Capture, ReadError, chrome, perfetto, rocprofv3, sqlite, thread};
use crate::trace::cache::Cache;
use crate::trace::system::{Feed, Header, SystemBuilder, TracedCode};
use crate::trace::{BuildError, Problem, Progress, Stage};
use rayon::prelude::*;

/// Of files in several formats, the trace reports the first of these.
const FORMATS: [&str; 6] = ["rocprofv3-csv", "rocprofv3-json", "rocpd", "rpd", "perfetto", "chrome-json"];

const UNFIT_TABLE: Problem = Problem {
    kind: "unfit_table",
    effect: "CSV files that cannot be read were left out",
    remedy: "Open the profiler's own files.",
};
const NO_TRACE: Problem = Problem {
    kind: "unreadable_file",
    effect: "Files that are empty or no trace were left out",
    remedy: "Their process may have been killed.",
};

/// What every reader fills.
pub struct Import<'a> {
    pub builder: &'a SystemBuilder,
    pub progress: &'a Progress,
    pub feed: Feed,
    pub header: Header,
}

impl Import<'_> {
    /// Begins a set of rows with ids of their own, which is usually a process.
    pub fn add_source(&mut self, file: &Path, suffix: &str, format: &str) -> usize {
        let known = FORMATS.into_iter().find(|&it| it == format || it == self.header.format);
        self.header.format = known.unwrap_or(format).to_owned();
        self.header.sources.push((file.to_owned(), suffix.to_owned()));
        self.header.sources.len() - 1
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn import(
    captures: &[&Capture],
    fingerprint: u64,
    store: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<File, ReadError> {
    progress.begin(
        Stage::Reading,
        captures.iter().flat_map(|it| &it.files).filter_map(|file| Some(file.metadata().ok()?.len())).sum(),
    );
    let (builder, feed) = SystemBuilder::new(store, cache)?;
    let mut import =
        Import { builder: &builder, progress, feed, header: Header { fingerprint, ..Header::default() } };
    for (capture, letter) in captures.iter().zip(('A'..='Z').cycle()) {
        if captures.len() > 1 {
            import.header.sides.push((file_name(&capture.path), import.header.sources.len()));
            import.feed.side = Some(letter);
        }
        read_capture(capture, &mut import)?;
    }
    rocprofv3::warn_of_deviations(&import);
    let Import { feed, header, .. } = import;
    builder.finish(feed, header, progress).map_err(|error| match (error, captures) {
        (error @ BuildError::TooManyLanes, [.., last]) => {
            ReadError::Refused { path: last.path.clone(), cause: error.to_string() }
        }
        (error, _) => error.into(),
    })
}

fn read_capture(
    Capture { files, dispatches, .. }: &Capture,
    import: &mut Import<'_>,
) -> Result<(), ReadError> {
    let (builder, sources, mut tables) = (import.builder, import.header.sources.len(), Vec::new());
    for file in files {
        let Some(kind) = Kind::of(file, true)? else {
            match rocprofv3::Layout::flaw_of(file) {
                Some(flaw) => {
                    builder.warnings.add(UNFIT_TABLE, 1, format_args!("{}: {flaw}", file_name(file)))
                }
                None => builder.warnings.add(NO_TRACE, 1, file_name(file)),
            }
            continue;
        };
        match kind {
            Kind::Sqlite => sqlite::read(file, import)?,
            Kind::ChromeJson => chrome::read(file, import)?,
            Kind::Perfetto => perfetto::read(file, import)?,
            Kind::Rocprofv3Json => rocprofv3::read_json(file, import)?,
            Kind::Rocprofv3Csv => tables.push((run_of(file), file.as_path())),
        }
    }
    tables.sort();
    for run in tables.chunk_by(|left, right| left.0 == right.0) {
        rocprofv3::read_csv(Vec::from_iter(run.iter().map(|&(_, file)| file)), import)?;
    }
    if let Some(file) = files.first().filter(|_| import.header.sources.len() == sources) {
        return Err(ReadError::no_trace(file, files.iter().cloned()));
    }
    import.header.thread_traces.par_extend(dispatches.par_iter().map(|it| TracedCode {
        folder: it.folder.clone(),
        name: it.name.clone(),
        number: it.number(),
        kernels: thread::kernels_in(&it.folder),
    }));
    Ok(())
}
