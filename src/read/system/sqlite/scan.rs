//! Going through the rows of a query or a table, while SQLite runs ahead on threads of its own.

use std::sync::mpsc::sync_channel;

use super::database::{Database, quoted};
use super::rows::{self, SqliteRow};
use crate::read::error::ReadError;
use crate::trace::Progress;

/// What a row of a typical database takes, from which progress is estimated.
const BYTES_IN_A_ROW: u64 = 80;
/// About so many share the rows of a database.
const LARGE_TABLES: u64 = 4;
const BATCHES_AHEAD: usize = 12;
/// Few enough that a connection can finish its part while those before it are still being visited.
const ROWS_IN_A_PART: u64 = 4096;
/// The spacing of so many ids tells how far a part must reach.
const PROBED_ROWS: u64 = 16;
/// One thread visits the rows, and keeps up with no more than these.
const MOST_CONNECTIONS: usize = 6;

impl Database {
    /// Scans the table as `t`; a missing one has no rows. `columns` are parted by spaces. One that
    /// ends in `?` reads as NULL where it is missing. `moved` finds one that lies in another table.
    pub fn scan_table(
        &self,
        table: &str,
        columns: &str,
        order: &str,
        moved: impl Fn(&str) -> Option<String>,
        progress: &Progress,
        visit: impl FnMut(SqliteRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        if !self.has(table) {
            return Ok(());
        }
        let expression = |wanted: &str| match wanted.trim_end_matches('?') {
            column if self.has_column(table, column) => Ok(format!("t.{}", quoted(column))),
            column => moved(column)
                .or(wanted.ends_with('?').then(|| "NULL".to_owned()))
                .ok_or_else(|| ReadError::UnknownSchema {
                    path: self.path.clone(),
                    table: table.into(),
                    column: column.into(),
                }),
        };
        let expressions = columns
            .split_whitespace()
            .map(expression)
            .collect::<Result<Vec<_>, _>>()?;

        let select = format!("SELECT {} FROM", expressions.join(", "));
        let rows_of_a_table =
            self.path.metadata().map_or(0, |file| file.len()) / BYTES_IN_A_ROW / LARGE_TABLES;
        if let Some(limit) = progress.limit_of(rows_of_a_table, 0) {
            // A merged file has such a table for each process.
            let is_alike = |columns: &&Vec<String>| **columns == self.tables[table];
            let processes = self.tables.values().filter(is_alike).count() as u64;
            let limit = (limit / processes).max(ROWS_IN_A_PART);
            let query = format!(
                "{select} (SELECT * FROM {} LIMIT {limit}) t {order}",
                quoted(table)
            );
            return self.scan(&query, progress, visit);
        }
        let query = format!("{select} {} t", quoted(table));
        let key = self.row_keys.get(table).filter(|key| {
            order.is_empty()
                || (order == "ORDER BY 1" && columns.split_whitespace().next() == Some(key))
        });
        let Some(key) = key.map(|key| format!("t.{}", quoted(key))) else {
            return self.scan(&format!("{query} {order}"), progress, visit);
        };
        let parts = self.parts_of(table, &key)?;
        let parts = Vec::from_iter(parts.iter().map(|part| part.as_slice()));
        // A search by rowid goes through the table itself, in the order of its ids.
        self.scan_parts(
            &format!("{query} WHERE {key} BETWEEN ? AND ?"),
            &parts,
            progress,
            visit,
        )
    }

    pub fn scan(
        &self,
        query: &str,
        progress: &Progress,
        visit: impl FnMut(SqliteRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.scan_parts(query, &[&[]], progress, visit)
    }

    /// Ranges that together hold every id. There is at least one, so that a damaged table is
    /// noticed.
    ///
    /// Ids can be sparse, and can lie in clusters far apart: in an `.rpd`, one for each process.
    fn parts_of(&self, table: &str, key: &str) -> Result<Vec<[i64; 2]>, ReadError> {
        let ids = format!(
            "SELECT {key} id FROM {} t WHERE {key} >= ? ORDER BY 1",
            quoted(table)
        );
        let probe = format!("SELECT min(id), max(id) FROM ({ids} LIMIT {PROBED_ROWS})");
        self.with_connection(|connection| {
            let mut probe = connection.prepare(&probe)?;
            let mut parts = Vec::new();
            let mut start = i64::MIN;
            while let (Some(first), Some(last)) = probe.query_row([start], |row| row.try_into())?
                && (start..last).contains(&first)
                && let Some(reach) = (last.abs_diff(first) / (PROBED_ROWS - 1))
                    .max(1)
                    .checked_mul(ROWS_IN_A_PART)
                && let Some(next) = first.checked_add_unsigned(reach)
            {
                parts.push([start, next - 1]);
                start = next;
            }
            parts.push([start, i64::MAX]);
            Ok(parts)
        })
    }

    fn scan_parts(
        &self,
        query: &str,
        parts: &[&[i64]],
        progress: &Progress,
        mut visit: impl FnMut(SqliteRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.scan_batches(query, parts, progress, &mut |batch| {
            batch.rows().try_for_each(&mut visit)
        })
    }

    /// Connections take the parts in turn, and their rows are visited in the order of the parts.
    /// It is not generic, so that its threads are compiled once rather than for each table.
    fn scan_batches(
        &self,
        query: &str,
        parts: &[&[i64]],
        progress: &Progress,
        visit: &mut dyn FnMut(&rows::Batch) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let count = parts
            .len()
            .div_ceil(4)
            .min(rayon::current_num_threads())
            .min(MOST_CONNECTIONS);
        std::thread::scope(|scope| {
            let start = |first: usize| {
                let (sender, batches) = sync_channel(BATCHES_AHEAD);
                let own = parts[first..].iter().step_by(count).copied();
                (
                    batches,
                    scope.spawn(move || {
                        self.with_connection(|it| rows::send_all(it, query, own, &sender))
                    }),
                )
            };
            let mut readers = Vec::from_iter((0..count).map(start));
            let mut part = 0;
            while part < parts.len() {
                match readers[part % count].0.recv() {
                    Ok(Some(batch)) => {
                        visit(&batch)?;
                        progress.advance(batch.rows().len() as u64 * BYTES_IN_A_ROW)?;
                    }
                    Ok(None) => part += 1,
                    Err(_) => {
                        let (_, failed) = readers.swap_remove(part % count);
                        return failed
                            .join()
                            .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                    }
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_hold_about_as_many_rows_however_the_ids_are_spread() {
        const ROWS: u64 = 10 * ROWS_IN_A_PART;
        for id in [
            "n",
            "n * 1000003 - 5000000000",
            "(n / 10000 << 32) + n",
            "n + (n / 40959 << 62)",
        ] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join("ids.db");
            let script = format!(
                "CREATE TABLE ids (id INTEGER PRIMARY KEY);
                 WITH RECURSIVE rows(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM rows LIMIT {ROWS})
                 INSERT INTO ids SELECT {id} FROM rows"
            );
            rusqlite::Connection::open(&path)
                .unwrap()
                .execute_batch(&script)
                .unwrap();
            let database = Database::open(&path).unwrap();
            let mut ids = Vec::new();
            let keep = |row: SqliteRow<'_>| {
                ids.extend(row.int(0));
                Ok(())
            };
            database
                .scan_table("ids", "id", "", |_| None, &Progress::default(), keep)
                .unwrap();
            assert!(
                ids.len() as u64 == ROWS && ids.is_sorted_by(|left, right| left < right),
                "{id}"
            );

            let parts = database.parts_of("ids", "t.id").unwrap();
            let rows_in = |&[first, last]: &[i64; 2]| {
                ids.iter().filter(|id| (first..=last).contains(id)).count()
            };
            assert_eq!(
                parts.iter().map(rows_in).max(),
                Some(ROWS_IN_A_PART as usize),
                "{id}"
            );
            assert!(parts.len() <= 14, "{id}: {}", parts.len());
        }
    }
}
