//! System traces in SQLite: rocpd databases, packages of them, and the older `.rpd`.

mod database;
mod package;
mod rocpd;
mod rpd;
mod strings;

use std::fs::File;
use std::path::PathBuf;

pub use database::{Database, Format, is_sqlite, quoted};
pub use package::{INDEX_FILE as PACKAGE_INDEX, databases_in, databases_of_index};
pub use rocpd::{TableSet, environment};

use super::error::ReadError;
use crate::trace::cache::Cache;
use crate::trace::system::{Header, SystemBuilder};
use crate::trace::{Progress, Stage};

/// What a row of a typical database takes, from which progress is estimated.
const BYTES_IN_A_ROW: u64 = 80;

pub fn import(
    files: &[PathBuf],
    fingerprint: u64,
    store: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<File, ReadError> {
    let bytes: u64 = files.iter().filter_map(|file| Some(file.metadata().ok()?.len())).sum();
    progress.begin(Stage::Reading, bytes / BYTES_IN_A_ROW);
    let (builder, mut feed) = SystemBuilder::new(store, cache)?;
    let mut header = Header { fingerprint, ..Header::default() };
    for file in files {
        let database = Database::open(file)?;
        let format = database.format()?;
        for suffix in format.suffixes() {
            // A merged file may lie beside the files that it was made of.
            if !suffix.is_empty() && header.sources.iter().any(|(_, other)| *other == suffix) {
                continue;
            }
            let source = header.sources.len();
            header.counter_samples += match format {
                Format::Rpd => rpd::read(&database, source, &builder, &mut feed, progress)?,
                Format::Rocpd(_) => rocpd::read(&database, &suffix, source, &builder, &mut feed, progress)?,
            };
            header.synthetic |= TableSet { database: &database, suffix: &suffix, progress }.is_synthetic()?;
            header.sources.push((file.clone(), suffix));
        }
        if header.format != "rocpd" {
            format.name().clone_into(&mut header.format);
        }
    }
    Ok(builder.finish(feed, header, progress)?)
}
