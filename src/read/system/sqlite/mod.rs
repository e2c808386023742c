//! System traces in SQLite: rocpd databases, packages of them, and the older `.rpd`.

mod database;
mod package;
mod rocpd;
mod rows;
mod rpd;
mod scan;
mod schema;
mod strings;

use std::path::Path;

use super::import::Import;
use super::rocprof;
use crate::read::error::ReadError;
use crate::read::paths::file_name;
use crate::trace::Problem;
use crate::trace::system::Recorder;

pub use database::{Database, MAGIC, quoted};
pub use package::{INDEX_FILE as PACKAGE_INDEX, databases_of_index};
pub use rocpd::{TableSet, environment};
pub use rows::Row;
pub use schema::Format;

const UNFINISHED_TRANSACTION: Problem = Problem {
    kind: "cut_file",
    effect: "Databases were still being written, and were read as of their last finished transaction",
    remedy: "The profiler was killed, or is still running.",
};

pub fn read(file: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let database = Database::open(file)?;
    let format = database.format()?;
    import.builder.warnings.add(UNFINISHED_TRANSACTION, database.was_rolled_back.into(), file_name(file));
    match &format {
        Format::RocprofV1 => rocprof::read_database(&database, import),
        Format::Rpd => {
            let source = import.add_source(file, "", format.name());
            import.recorded_by(Some(Recorder::Rpd));
            import.header.counter_samples +=
                rpd::read(&database, source, import.builder, &mut import.feed, import.progress)?;
            Ok(())
        }
        Format::Rocpd(suffixes) => read_sets(&database, suffixes, import),
    }
}

fn read_sets(database: &Database, suffixes: &[String], import: &mut Import<'_>) -> Result<(), ReadError> {
    let sources_before = import.header.sources.len();
    for suffix in suffixes {
        let set = TableSet { database, suffix, progress: import.progress };
        // A merged file may lie beside the files that it was made of.
        if !import.processes.insert(set.identity()?) {
            continue;
        }
        let source = import.add_source(&database.path, suffix, "rocpd");
        import.recorded_by(Some(set.recorder()));
        import.header.synthetic |= set.is_synthetic()?;
        import.header.counter_samples +=
            rocpd::read(database, suffix, source, import.builder, &mut import.feed, import.progress)?;
    }
    if import.header.sources.len() == sources_before {
        import.repeated.push(database.path.clone());
    }
    Ok(())
}
