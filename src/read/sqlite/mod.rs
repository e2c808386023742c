//! System traces in SQLite: rocpd databases, packages of them, and the older `.rpd`.

mod database;
mod package;
mod rocpd;
mod rows;
mod rpd;
mod scan;
mod strings;

use std::path::Path;

pub use database::{Database, Format, MAGIC, quoted};
pub use package::{INDEX_FILE as PACKAGE_INDEX, databases_of_index};
pub use rocpd::{TableSet, environment};

use super::ReadError;
use super::system::Import;

pub fn read(file: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let (database, builder, progress) = (Database::open(file)?, import.builder, import.progress);
    let format = database.format()?;
    for suffix in format.suffixes() {
        // A merged file may lie beside the files that it was made of.
        if !suffix.is_empty() && import.header.sources.iter().any(|(_, other)| *other == suffix) {
            continue;
        }
        let source = import.add_source(file, &suffix, format.name());
        import.header.synthetic |=
            TableSet { database: &database, suffix: &suffix, progress }.is_synthetic()?;
        import.header.counter_samples += match format {
            Format::Rpd => rpd::read(&database, source, builder, &mut import.feed, progress)?,
            Format::Rocpd(_) => rocpd::read(&database, &suffix, source, builder, &mut import.feed, progress)?,
        };
    }
    Ok(())
}
