//! A table of strings. It can be as long as the trace, so each is looked up when a row names it.

use rusqlite::{Connection, OptionalExtension};
use rustc_hash::FxHashMap;

use super::database::{Database, quoted};
use crate::read::error::ReadError;
use crate::trace::system::lossy;

const MOST_REMEMBERED: usize = 1 << 18;

/// Remembers what each string was made into.
pub struct Strings<'a, T> {
    database: &'a Database,
    connection: Connection,
    query: Option<String>,
    made: FxHashMap<i64, T>,
}

impl<'a, T: Copy> Strings<'a, T> {
    pub fn new(database: &'a Database, table: &str, column: &str) -> Result<Self, ReadError> {
        let query = format!(
            "SELECT CAST({} AS TEXT) FROM {} WHERE id = ?",
            quoted(column),
            quoted(table)
        );
        let query = database.has_column(table, column).then_some(query);
        let connection = database.connect()?;
        // Outside a transaction, each lookup would lock the file and check it for changes.
        connection
            .execute_batch("BEGIN")
            .map_err(|cause| database.damaged(&cause))?;
        Ok(Self {
            database,
            connection,
            query,
            made: FxHashMap::default(),
        })
    }

    /// A missing string is an empty one.
    #[inline]
    pub fn get(
        &mut self,
        id: i64,
        make: impl FnOnce(&str) -> std::io::Result<T>,
    ) -> Result<T, ReadError> {
        if let Some(&made) = self.made.get(&id) {
            return Ok(made);
        } else if self.made.len() >= MOST_REMEMBERED {
            self.made.clear();
        }
        let made = make(&self.text(id)?)?;
        self.made.insert(id, made);
        Ok(made)
    }

    pub fn text(&self, id: i64) -> Result<String, ReadError> {
        let Some(query) = &self.query else {
            return Ok(String::new());
        };
        let found = self.connection.prepare_cached(query).and_then(|mut it| {
            it.query_row([id], |row| {
                Ok(lossy(row.get_ref(0)?.as_bytes().unwrap_or_default()).into_owned())
            })
        });
        Ok(found
            .optional()
            .map_err(|cause| self.database.damaged(&cause))?
            .unwrap_or_default())
    }
}
