//! The tables of one set, with columns found by name in any revision of the schema.

use crate::read::error::ReadError;
use crate::read::system::sqlite::database::{Database, quoted};
use crate::read::system::sqlite::rows::SqliteRow;
use crate::trace::Progress;
use crate::trace::system::{Recorder, lossy};

#[derive(Clone, Copy)]
pub struct TableSet<'a> {
    pub database: &'a Database,
    pub suffix: &'a str,
    pub progress: &'a Progress,
}

impl TableSet<'_> {
    pub fn table(self, stem: &str) -> String {
        format!("rocpd_{stem}{}", self.suffix)
    }

    /// Schema 4 keeps times in `timestamp`, and where a row ran in `track`.
    pub fn moved(self, stem: &str, column: &str) -> Option<String> {
        let (other, value, pointer) = match column {
            "start" | "end" | "timestamp" => ("timestamp", "value", format!("{column}_id")),
            "nid" | "pid" | "tid" | "agent_id" | "queue_id" | "stream_id" => {
                ("track", column, "track_id".to_owned())
            }
            _ => return None,
        };
        let other = self.table(other);
        let exists = self.database.has_column(&self.table(stem), &pointer)
            && self.database.has_column(&other, value);
        exists.then(|| {
            format!(
                "(SELECT {value} FROM {} WHERE id = t.{pointer})",
                quoted(&other)
            )
        })
    }

    /// See [`Database::scan_table`].
    pub fn scan(
        self,
        stem: &str,
        columns: &str,
        order: &str,
        visit: impl FnMut(SqliteRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.database.scan_table(
            &self.table(stem),
            columns,
            order,
            |column| self.moved(stem, column),
            self.progress,
            visit,
        )
    }

    /// What a set and its copy in a merged file share. The suffix will not do alone: forked
    /// processes inherit their UUID.
    pub fn identity(self) -> Result<Vec<String>, ReadError> {
        let mut identity = vec![self.suffix.to_owned()];
        for (stem, columns) in [
            ("info_node", ["machine_id", "hostname"]),
            ("info_process", ["pid", "init"]),
            ("region", ["start", "end"]),
            ("kernel_dispatch", ["start", "end"]),
        ] {
            let table = self.table(stem);
            let value = |column: &str| match self.database.has_column(&table, column) {
                true => Some(format!("t.{}", quoted(column))),
                false => self.moved(stem, column),
            };
            for value in columns.into_iter().filter_map(value) {
                let first_row = format!(
                    "SELECT {value} FROM {} t NOT INDEXED LIMIT 1",
                    quoted(&table)
                );
                let query = format!("SELECT coalesce(CAST(({first_row}) AS TEXT), '')");
                let text = |row: &rusqlite::Row<'_>| {
                    Ok(lossy(row.get_ref(0)?.as_bytes().unwrap_or_default()).into_owned())
                };
                identity.push(
                    self.database
                        .with_connection(|connection| connection.query_row(&query, [], text))?,
                );
            }
        }
        Ok(identity)
    }

    /// rocprofv3 writes its UUID in groups, and rocprofiler-systems as 32 digits.
    pub fn recorder(self) -> Recorder {
        let id = self.suffix.trim_start_matches('_');
        let is_plain = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
        if is_plain {
            Recorder::RocprofSystems
        } else {
            Recorder::Rocprofv3
        }
    }

    /// Whether `wavelens generate` wrote it.
    pub fn is_synthetic(self) -> Result<bool, ReadError> {
        let mut is_tagged = false;
        self.scan("metadata", "tag?", "", |row| {
            is_tagged |= row.text(0) == "synthetic";
            Ok(())
        })?;
        Ok(is_tagged)
    }

    pub(super) fn count(self, stem: &str) -> Result<u64, ReadError> {
        let table = self.table(stem);
        let mut count = 0;
        if self.database.has(&table) {
            self.database.scan(
                &format!("SELECT count(*) FROM {}", quoted(&table)),
                self.progress,
                |row| {
                    count = row.id(0).cast_unsigned();
                    Ok(())
                },
            )?;
        }
        Ok(count)
    }
}
