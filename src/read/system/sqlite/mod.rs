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
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::format::{Contents, SystemFormat};
use crate::trace::Problem;
use crate::trace::system::Recorder;

pub use database::{Database, MAGIC, quoted};
pub use package::{INDEX_FILE as PACKAGE_INDEX, databases_of_index};
pub use rocpd::{TableSet, environment};
pub use rows::SqliteRow;
pub use schema::Schema;

const UNFINISHED_TRANSACTION: Problem = Problem {
    kind: "cut_file",
    effect: "Databases were still being written, and were read as of their last finished transaction",
    remedy: "The profiler was killed, or is still running.",
};

pub struct Sqlite;

impl SystemFormat for Sqlite {
    fn name(&self) -> &'static str {
        "sqlite"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["db", "rpd", "sqlite", "sqlite3"]
    }

    fn confidence(&self, head: &Head) -> Confidence {
        if head.0.starts_with(MAGIC) {
            Confidence::Certain
        } else {
            Confidence::None
        }
    }

    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
        read(files[0], import)
    }

    fn is_database(&self) -> bool {
        true
    }

    fn reads_a_part_quickly(&self, file: &Path) -> bool {
        !Database::needs_copy(file)
    }

    fn inspect(&self, file: &Path, head: &Head) -> Result<Contents, ReadError> {
        Schema::of(&Database::open(file)?)?;
        Ok(Contents {
            is_derived: head.is_derived(),
            has_log: Database::has_log(file),
            ..Contents::default()
        })
    }

    fn companions(&self, file: &Path) -> Vec<std::path::PathBuf> {
        Database::logs_of(file)
    }

    fn is_companion(&self, name: &str) -> bool {
        ["-wal", "-shm", "-journal"]
            .iter()
            .any(|ending| name.ends_with(ending))
    }
}

fn read(file: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let database = Database::open(file)?;
    let schema = Schema::of(&database)?;
    import.builder.warnings.add(
        UNFINISHED_TRANSACTION,
        database.was_rolled_back.into(),
        file_name(file),
    );
    match &schema {
        Schema::RocprofV1 => rocprof::read_database(&database, import),
        Schema::Rpd => {
            let source = import.add_source(file, "", schema.name());
            import.recorded_by(Some(Recorder::Rpd));
            import.header.counter_samples += rpd::read(
                &database,
                source,
                import.builder,
                &mut import.feed,
                import.progress,
            )?;
            Ok(())
        }
        Schema::Rocpd(suffixes) => read_sets(&database, suffixes, import),
    }
}

fn read_sets(
    database: &Database,
    suffixes: &[String],
    import: &mut Import<'_>,
) -> Result<(), ReadError> {
    let sources_before = import.header.sources.len();
    for suffix in suffixes {
        let set = TableSet {
            database,
            suffix,
            progress: import.progress,
        };
        // A merged file may lie beside the files that it was made of.
        if !import.processes.insert(set.identity()?) {
            continue;
        }
        let source = import.add_source(&database.path, suffix, "rocpd");
        import.recorded_by(Some(set.recorder()));
        import.header.synthetic |= set.is_synthetic()?;
        import.header.counter_samples += rocpd::read(
            database,
            suffix,
            source,
            import.builder,
            &mut import.feed,
            import.progress,
        )?;
    }
    if import.header.sources.len() == sources_before {
        import.repeated.push(database.path.clone());
    }
    Ok(())
}
