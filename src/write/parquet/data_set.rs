//! The SQL tables of a trace as `TABLE/rank=N/NAME.parquet`, so that many exports make one data set.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHasher;

use super::write_table;
use super::writer::{ColumnType, ParquetWriter};
use crate::analysis::sql::{SqlTables, TABLES};
use crate::read::file_name;
use crate::trace::{Progress, Stage};
use crate::write::{FileKind, Output};

const TEXT_COLUMNS: [&str; 12] = [
    "domain",
    "instruction",
    "kernel",
    "key",
    "name",
    "pipe",
    "process",
    "source",
    "text",
    "track",
    "type",
    "unit",
];
const ROWS_BETWEEN_CHECKS: usize = 1 << 16;

/// The part of a trace that one rank has recorded.
pub struct Partition {
    /// Where its files state one.
    pub rank: Option<i64>,
    /// Its first file. Exporting that again replaces its rows.
    pub origin: Option<PathBuf>,
    /// They are made when its turn comes.
    pub tables: Box<dyn Fn() -> Arc<dyn SqlTables> + Sync>,
}

/// `origin` and `rank` are for the partitions that have none of their own.
pub fn write_data_set(
    partitions: &[Partition],
    origin: &Path,
    rank: i64,
    folder: &Output,
    progress: &Progress,
) -> io::Result<()> {
    if folder.is_standard_output() {
        return Err(io::Error::other(
            "this format is a folder of files, and cannot be one stream",
        ));
    }
    progress.begin(Stage::Writing, partitions.len() as u64);
    partitions.par_iter().try_for_each(|partition| {
        let files = Files {
            folder,
            rank: partition.rank.unwrap_or(rank),
            name: name_for(partition.origin.as_deref().unwrap_or(origin)),
            progress,
        };
        let tables = (partition.tables)();
        files.write_stored(&*tables)?;
        files.write_computed(&*tables)?;
        progress.advance(1).map_err(io::Error::other)
    })
}

/// Readers of data sets skip a file whose name begins with a dot or an underscore.
fn name_for(origin: &Path) -> String {
    let mut hasher = FxHasher::default();
    origin.to_string_lossy().hash(&mut hasher);
    let name = file_name(origin);
    let stem = name.chars().take(60).map(|letter| {
        if letter.is_ascii_alphanumeric() {
            letter
        } else {
            '-'
        }
    });
    format!(
        "{}-{:016x}.parquet",
        String::from_iter(stem),
        hasher.finish()
    )
}

fn type_of(table: &str, column: &str) -> ColumnType {
    match (table, column) {
        ("arguments", "value") | ("samples", "stall") => ColumnType::Text,
        (_, "value" | "cycles_per_iteration" | "busy_percent") => ColumnType::Real,
        _ if TEXT_COLUMNS.contains(&column) => ColumnType::Text,
        _ => ColumnType::Whole,
    }
}

/// Those of one partition.
struct Files<'a> {
    folder: &'a Output,
    rank: i64,
    name: String,
    progress: &'a Progress,
}

impl Files<'_> {
    fn write_stored(&self, tables: &dyn SqlTables) -> io::Result<()> {
        TABLES.par_iter().try_for_each(|&(table, columns)| {
            let mut rows = tables.rows(table).peekable();
            self.write(table, rows.peek().is_some(), |out| {
                let columns = Vec::from_iter(
                    columns
                        .split(", ")
                        .map(|column| (column, type_of(table, column))),
                );
                let mut writer = ParquetWriter::new(out, &columns)?;
                for (count, row) in rows.enumerate() {
                    writer.push(row)?;
                    if count % ROWS_BETWEEN_CHECKS == 0 {
                        self.progress.check().map_err(io::Error::other)?;
                    }
                }
                writer.finish()
            })
        })
    }

    fn write_computed(&self, tables: &dyn SqlTables) -> io::Result<()> {
        let mut written = BTreeSet::new();
        for name in tables.computed_names() {
            if !written.contains(name) {
                for table in tables.computed(name, self.progress) {
                    written.insert(table.key);
                    self.write(table.key, !table.rows.is_empty(), |out| {
                        write_table(&table, out)
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Without rows there is no file, not even that of an earlier export.
    fn write(
        &self,
        table: &str,
        has_rows: bool,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        let folder = self
            .folder
            .path
            .join(table)
            .join(format!("rank={}", self.rank));
        let path = folder.join(&self.name);
        if has_rows {
            std::fs::create_dir_all(&folder)?;
            Output {
                path,
                force: self.folder.force,
            }
            .write(FileKind::Parquet, fill)
        } else if path.is_file() {
            std::fs::remove_file(path)
        } else {
            Ok(())
        }
    }
}
