//! Going through the rows of a query or a table, while SQLite runs ahead on threads of its own.

use std::sync::mpsc::sync_channel;

use super::database::{Database, quoted};
use super::rows::{self, Row};
use crate::read::error::ReadError;
use crate::trace::Progress;

/// What a row of a typical database takes, from which progress is estimated.
const BYTES_IN_A_ROW: u64 = 80;
const BATCHES_AHEAD: usize = 12;
/// Few enough that a connection can finish its part while those before it are still being visited.
const ROWS_IN_A_PART: u64 = 4096;
/// Bounds the parts of a table whose ids have wide gaps.
const LEAST_BYTES_IN_A_PART: u64 = 1 << 15;
/// One thread visits the rows, and keeps up with no more than these.
const MOST_CONNECTIONS: usize = 6;

impl Database {
    /// Scans the table as `t`; a missing one has no rows. `columns` are parted by spaces. One that ends
    /// in `?` reads as NULL where it is missing. `moved` finds one that lies in another table.
    pub fn scan_table(
        &self,
        table: &str,
        columns: &str,
        order: &str,
        moved: impl Fn(&str) -> Option<String>,
        progress: &Progress,
        visit: impl FnMut(Row<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        if !self.has(table) {
            return Ok(());
        }
        let expression = |wanted: &str| match wanted.trim_end_matches('?') {
            column if self.has_column(table, column) => Ok(format!("t.{}", quoted(column))),
            column => moved(column).or(wanted.ends_with('?').then(|| "NULL".to_owned())).ok_or_else(|| {
                ReadError::UnknownSchema {
                    path: self.path.clone(),
                    table: table.into(),
                    column: column.into(),
                }
            }),
        };
        let expressions = columns.split_whitespace().map(expression).collect::<Result<Vec<_>, _>>()?;

        let query = format!("SELECT {} FROM {} t", expressions.join(", "), quoted(table));
        let key = self.row_keys.get(table).filter(|key| {
            order.is_empty() || (order == "ORDER BY 1" && columns.split_whitespace().next() == Some(key))
        });
        let Some(key) = key.map(|key| format!("t.{}", quoted(key))) else {
            return self.scan(&format!("{query} {order}"), progress, visit);
        };
        let parts = self.parts_of(table, &key)?;
        let parts = Vec::from_iter(parts.iter().map(|part| part.as_slice()));
        // A search by rowid goes through the table itself, in the order of its ids.
        self.scan_parts(&format!("{query} WHERE {key} BETWEEN ? AND ?"), &parts, progress, visit)
    }

    pub fn scan(
        &self,
        query: &str,
        progress: &Progress,
        visit: impl FnMut(Row<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.scan_parts(query, &[&[]], progress, visit)
    }

    /// Ranges that together hold every id. There is at least one, so that a damaged table is noticed.
    fn parts_of(&self, table: &str, key: &str) -> Result<Vec<[i64; 2]>, ReadError> {
        let end = |which: &str| format!("coalesce((SELECT {which}({key}) FROM {} t), 0)", quoted(table));
        let query = format!(
            "SELECT {}, {}, page_count * page_size FROM pragma_page_count, pragma_page_size",
            end("min"),
            end("max")
        );
        let (first, last, bytes): (i64, i64, i64) =
            self.with_connection(|connection| connection.query_row(&query, [], |row| row.try_into()))?;
        let step =
            (last.abs_diff(first) / (bytes.unsigned_abs() / LEAST_BYTES_IN_A_PART + 1)).max(ROWS_IN_A_PART);
        let starts = std::iter::successors(Some(first), |start| {
            start.checked_add_unsigned(step).filter(|&next| next <= last)
        });
        let mut parts = Vec::from_iter(starts.map(|start| [start, start.saturating_add_unsigned(step - 1)]));
        let count = parts.len();
        (parts[0][0], parts[count - 1][1]) = (i64::MIN, i64::MAX);
        Ok(parts)
    }

    /// Connections take the parts in turn, and their rows are visited in the order of the parts.
    fn scan_parts(
        &self,
        query: &str,
        parts: &[&[i64]],
        progress: &Progress,
        mut visit: impl FnMut(Row<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let count = parts.len().div_ceil(4).min(rayon::current_num_threads()).min(MOST_CONNECTIONS);
        std::thread::scope(|scope| {
            let start = |first: usize| {
                let (sender, batches) = sync_channel(BATCHES_AHEAD);
                let own = parts[first..].iter().step_by(count).copied();
                (
                    batches,
                    scope.spawn(move || self.with_connection(|it| rows::send_all(it, query, own, &sender))),
                )
            };
            let mut readers = Vec::from_iter((0..count).map(start));
            let mut part = 0;
            while part < parts.len() {
                match readers[part % count].0.recv() {
                    Ok(Some(batch)) => {
                        batch.rows().try_for_each(&mut visit)?;
                        progress.advance(batch.rows().len() as u64 * BYTES_IN_A_ROW)?;
                    }
                    Ok(None) => part += 1,
                    Err(_) => {
                        let (_, failed) = readers.swap_remove(part % count);
                        return failed.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                    }
                }
            }
            Ok(())
        })
    }
}
