//! A smaller database with the rows of a range. They go into a new file, since one with rows
//! deleted would keep their bytes.

mod rules;

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rusqlite::Connection;

use super::export::export;
use crate::read::system::sqlite::{Database, Schema, TableSet, quoted};
use crate::read::{ReadError, TRIMMED_ID};
use crate::trace::system::SystemTrace;
use crate::trace::{BuildError, Progress, Span, Stage, Ticks};
use crate::write::Output;
use crate::write::export::Target;

#[derive(Debug, thiserror::Error)]
pub enum TrimError {
    #[error("the demo has no database to take rows from; `wavelens generate --events` writes one")]
    NoFile,
    #[error("these files cannot share one database; trim each by itself")]
    CannotMerge,
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Cancelled(#[from] BuildError),
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// What is made once all rows are in.
#[derive(Default)]
struct Views {
    /// By name.
    definitions: BTreeMap<String, String>,
    /// By the name of an alias: the tables behind it, with their columns.
    aliases: BTreeMap<String, Vec<(String, Vec<String>)>>,
}

/// Keeps what overlaps `span`, which is on the shared clock. A trace that is no database is
/// exported.
pub fn trim(
    system: &SystemTrace,
    span: Span,
    output: &Output,
    progress: &Progress,
) -> Result<(), TrimError> {
    if let Some(target) = Target::of_format(&system.details.header.format) {
        return Ok(export(system, target, span, output, progress)?);
    }
    let sources = &system.details.header.sources;
    let files: Vec<_> = sources.chunk_by(|left, right| left.0 == right.0).collect();
    let suffixes = BTreeSet::from_iter(sources.iter().map(|(_, suffix)| suffix.as_str()));
    if files.is_empty() {
        return Err(TrimError::NoFile);
    } else if files.len() > 1 && (suffixes.contains("") || suffixes.len() < sources.len()) {
        return Err(TrimError::CannotMerge);
    }
    progress.begin(Stage::Writing, sources.len() as u64);
    output.write_database(|copy| {
        copy.execute_batch("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON")?;
        copy.pragma_update(None, "application_id", TRIMMED_ID)?;
        let mut views = Views::default();
        let mut source = 0;
        for sets in &files {
            let database = Database::open(&sets[0].0)?;
            copy.execute("ATTACH ? AS whole", [&database.uri])?;
            let is_repeated = |suffix: &String| sets.iter().all(|(_, own)| own != suffix);
            let repeated: Vec<String> = Schema::of(&database)?
                .suffixes()
                .into_iter()
                .filter(is_repeated)
                .collect();
            let indexes = create_tables(copy, &database, &repeated, &mut views)?;
            for (_, suffix) in *sets {
                let track = system
                    .details
                    .tracks
                    .iter()
                    .find(|track| track.place.source == source);
                let set = TableSet {
                    database: &database,
                    suffix,
                    progress,
                };
                copy_set(
                    copy,
                    set,
                    span - track.map_or(Ticks(0), |track| track.offset),
                    &mut views,
                )?;
                source += 1;
                progress.advance(1)?;
            }
            indexes
                .iter()
                .try_for_each(|definition| copy.execute(definition, []).map(drop))?;
            copy.execute_batch("DETACH whole")?;
        }
        if files.len() > 1 {
            views.join_aliases();
        }
        views
            .definitions
            .values()
            .try_for_each(|definition| copy.execute(definition, []).map(drop))?;
        Ok(())
    })
}

/// Leaves out Optiq's caches, and the sets that came from another file. Returns the definitions of
/// the indexes.
fn create_tables(
    copy: &Connection,
    database: &Database,
    repeated: &[String],
    views: &mut Views,
) -> Result<Vec<String>, TrimError> {
    let query = "SELECT type, name, tbl_name, sql FROM whole.sqlite_master WHERE sql IS NOT NULL \
        AND tbl_name NOT GLOB 'sqlite_*' AND tbl_name NOT GLOB 'roc_optiq_*' AND name NOT IN (SELECT name FROM main.sqlite_master)";
    let entries: Vec<(String, String, String, String)> = copy
        .prepare(query)?
        .query_map([], |row| row.try_into())?
        .collect::<Result<_, _>>()?;
    let mut indexes = Vec::new();
    for (kind, name, table, definition) in entries {
        let is_kept =
            database.has(&table) && !repeated.iter().any(|suffix| table.ends_with(suffix));
        match &*kind {
            "table" if is_kept => {
                copy.execute(&definition, [])?;
            }
            "index" if is_kept => indexes.push(definition),
            "view" => {
                views.definitions.entry(name).or_insert(definition);
            }
            _ => {}
        }
    }
    Ok(indexes)
}

fn copy_set(
    copy: &Connection,
    set: TableSet<'_>,
    span: Span,
    views: &mut Views,
) -> Result<(), TrimError> {
    let rules = match Schema::of(set.database)? {
        Schema::Rpd => rules::of_rpd(set, span),
        Schema::Rocpd(_) => rules::of_rocpd(set, span),
        Schema::RocprofV1 => return Err(TrimError::CannotMerge),
    };
    for (stem, condition) in rules {
        let table = set.table(stem);
        let columns: Vec<String> = set.database.tables[&table]
            .iter()
            .map(|column| quoted(column))
            .collect();
        // The environment of a process may hold secrets.
        let value = |column: &String| {
            if column.eq_ignore_ascii_case("\"environment\"") {
                "'{}'".to_owned()
            } else {
                format!("t.{column}")
            }
        };
        let names = columns.join(", ");
        let values = Vec::from_iter(columns.iter().map(value)).join(", ");
        let table = quoted(&table);
        copy.execute(
            &format!(
                "INSERT INTO main.{table} ({names}) SELECT {values} FROM whole.{table} t WHERE {condition}"
            ),
            [],
        )?;
        views
            .aliases
            .entry(format!("rocpd_{stem}"))
            .or_default()
            .push((table, columns));
        set.progress.check()?;
    }
    Ok(())
}

impl Views {
    /// In a merged file, an alias covers the tables of all sets.
    fn join_aliases(&mut self) {
        for (alias, tables) in &self.aliases {
            let shared = tables[0]
                .1
                .iter()
                .filter(|column| tables.iter().all(|(_, columns)| columns.contains(column)));
            let shared = Vec::from_iter(shared.map(String::as_str)).join(", ");
            let selects = Vec::from_iter(
                tables
                    .iter()
                    .map(|(table, _)| format!("SELECT {shared} FROM {table}")),
            );
            self.definitions.insert(
                alias.clone(),
                format!(
                    "CREATE VIEW {} AS {}",
                    quoted(alias),
                    selects.join(" UNION ALL ")
                ),
            );
        }
    }
}

/// What the name of a trimmed copy of this trace ends in.
pub fn trimmed_ending(system: &SystemTrace) -> &'static str {
    let format = system.details.header.format.as_str();
    match Target::of_format(format) {
        Some(target) => target.ending(),
        None if format == "rpd" => ".rpd",
        None => ".db",
    }
}
