//! Importing the files of a system trace, each by the reader of its format.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::kind::Kind;
use super::runs::run_of;
use super::{ReadError, chrome, perfetto, rocprofv3, sqlite};
use crate::trace::Problem;
use crate::trace::cache::Cache;
use crate::trace::system::{Feed, Header, SystemBuilder};
use crate::trace::{Progress, Stage};

/// Of files in several formats, the trace reports the first of these.
const FORMATS: [&str; 6] = ["rocprofv3-csv", "rocprofv3-json", "rocpd", "rpd", "perfetto", "chrome-json"];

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

pub fn file_name(path: &Path) -> impl std::fmt::Display {
    path.file_name().unwrap_or_default().display()
}

pub fn import(
    files: &[PathBuf],
    fingerprint: u64,
    store: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<File, ReadError> {
    progress.begin(Stage::Reading, files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum());
    let (builder, feed) = SystemBuilder::new(store, cache)?;
    let mut import =
        Import { builder: &builder, progress, feed, header: Header { fingerprint, ..Header::default() } };
    let mut tables = Vec::new();
    for file in files {
        let Some(kind) = Kind::of(file, true)? else {
            builder.warnings.add(NO_TRACE, 1, file_name(file));
            continue;
        };
        match kind {
            Kind::Sqlite => sqlite::read(file, &mut import)?,
            Kind::ChromeJson => chrome::read(file, &mut import)?,
            Kind::Perfetto => perfetto::read(file, &mut import)?,
            Kind::Rocprofv3Json => rocprofv3::read_json(file, &mut import)?,
            Kind::Rocprofv3Csv => tables.push((run_of(file), file.as_path())),
        }
    }
    tables.sort();
    for run in tables.chunk_by(|left, right| left.0 == right.0) {
        rocprofv3::read_csv(Vec::from_iter(run.iter().map(|&(_, file)| file)), &mut import)?;
    }
    if let (Some(file), true) = (files.first(), import.header.sources.is_empty()) {
        return Err(ReadError::NoTrace(file.clone()));
    }
    rocprofv3::warn_of_deviations(&import);
    let Import { feed, header, .. } = import;
    Ok(builder.finish(feed, header, progress)?)
}
