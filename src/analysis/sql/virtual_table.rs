//! SQLite's interface to the rows of [`tables`](super::tables).

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rusqlite::types::ValueRef;
use rusqlite::vtab::{
    Context, Filters, IndexConstraint, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection,
    VTabCursor,
};
use rusqlite::{Connection, Result, ffi};
use rustc_hash::{FxHashMap, FxHasher};

use super::tables::{SqlRow, SqlTables, TABLES};

/// An index holds its rows in memory, at 250 bytes each.
const MOST_INDEXED_ROWS: u64 = 2_000_000;

/// One table of one trace.
#[derive(Clone)]
struct TableOfTrace {
    trace: Arc<dyn SqlTables>,
    name: &'static str,
    /// Parted by commas.
    columns: &'static str,
}

pub fn register(connection: &Connection, trace: &Arc<dyn SqlTables>) -> Result<()> {
    const MODULE: Module<Table> = Module::eponymous_only_module();
    for (name, columns) in TABLES {
        let source = TableOfTrace {
            trace: Arc::clone(trace),
            name,
            columns,
        };
        connection.create_module(name, &MODULE, Some(source))?;
        // SQLite declares a table on first use, which the guard against writing would then refuse.
        connection.prepare(&format!("SELECT * FROM {name}"))?;
    }
    Ok(())
}

#[repr(C)]
struct Table {
    base: ffi::sqlite3_vtab,
    source: TableOfTrace,
}

// SAFETY: only SQLite touches the pointers in `base`, from the one thread that has the connection.
unsafe impl Send for Table {}

// SAFETY: the struct is `repr(C)` and begins with SQLite's own.
unsafe impl VTab for Table {
    type Aux = TableOfTrace;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        source: Option<&TableOfTrace>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let source = source.cloned().ok_or(rusqlite::Error::InvalidQuery)?;
        let schema = CString::new(format!(
            "CREATE TABLE x(\"{}\")",
            source.columns.replace(", ", "\", \"")
        ))?;
        Ok((
            schema.into(),
            Self {
                base: ffi::sqlite3_vtab::default(),
                source,
            },
        ))
    }

    /// Offers an index on the columns that are compared for equality. Without one, a join would
    /// scan this table for every row of the other.
    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let rows = self.source.trace.row_count(self.source.name).max(1);
        let is_key = |at: usize, it: &IndexConstraint<'_>| {
            it.is_usable()
                && it.column() >= 0
                && it.operator() == IndexConstraintOp::SQLITE_INDEX_CONSTRAINT_EQ
                && info.collation(at) == Ok("BINARY")
        };
        let keys = info
            .constraints()
            .enumerate()
            .filter(|(at, it)| rows <= MOST_INDEXED_ROWS && is_key(*at, it));
        let keys = BTreeMap::from_iter(keys.map(|(at, it)| (it.column(), at)));
        for (&at, argument) in keys.values().zip(1..) {
            info.constraint_usage(at).set_argv_index(argument);
        }
        info.set_idx_num(keys.keys().fold(0, |columns, column| columns | 1 << column));
        let visited = if keys.is_empty() { rows } else { rows.isqrt() };
        info.set_estimated_cost(visited as f64);
        info.set_estimated_rows(visited.cast_signed());
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor {
            base: ffi::sqlite3_vtab_cursor::default(),
            source: &self.source,
            rest: Box::new(std::iter::empty()),
            row: None,
            uses: 0,
            indices: FxHashMap::default(),
        })
    }
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    source: &'a TableOfTrace,
    rest: Box<dyn Iterator<Item = Numbered<'a>> + 'a>,
    row: Option<Numbered<'a>>,
    uses: u64,
    /// One hash index for each set of key columns, which is a bit mask. SQLite itself compares the
    /// values of the rows that an index returns.
    indices: FxHashMap<c_int, FxHashMap<u64, Vec<Numbered<'a>>>>,
}

type Numbered<'a> = (i64, SqlRow<'a>);

/// An integer equals the same real number, and after a `CAST` the same number as text.
fn hash_of<'a>(key: impl Iterator<Item = ValueRef<'a>>) -> u64 {
    let mut hasher = FxHasher::default();
    for value in key {
        match value {
            ValueRef::Null => {}
            ValueRef::Integer(number) => number.hash(&mut hasher),
            ValueRef::Real(number) => (number as i64).hash(&mut hasher),
            ValueRef::Text(bytes) => match number_in(bytes) {
                Some(number) => number.hash(&mut hasher),
                None => bytes.hash(&mut hasher),
            },
            ValueRef::Blob(bytes) => bytes.hash(&mut hasher),
        }
    }
    hasher.finish()
}

/// Without its fraction.
fn number_in(text: &[u8]) -> Option<i64> {
    let text = str::from_utf8(text).ok()?.trim();
    let as_real = || text.parse::<f64>().ok().map(|real| real as i64);
    text.parse().ok().or_else(as_real)
}

// SAFETY: as for the table.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, columns: c_int, _: Option<&CStr>, key: &Filters<'_>) -> Result<()> {
        let source = self.source;
        let all = || (0..).zip(source.trace.rows(source.name));
        self.uses += 1;
        // One use is quicker without an index.
        self.rest = if columns == 0 || self.uses == 1 {
            Box::new(all())
        } else {
            let index = self.indices.entry(columns).or_insert_with(|| {
                let mut index = FxHashMap::<_, Vec<_>>::default();
                for (number, row) in all() {
                    let key = row
                        .into_iter()
                        .zip(0..)
                        .filter(|(_, column)| columns >> column & 1 == 1)
                        .map(|(value, _)| value);
                    index
                        .entry(hash_of(key))
                        .or_insert_with(|| Vec::with_capacity(1))
                        .push((number, row));
                }
                index
            });
            Box::new(
                index
                    .get(&hash_of(key.iter()))
                    .cloned()
                    .unwrap_or_default()
                    .into_iter(),
            )
        };
        self.next()
    }

    fn next(&mut self) -> Result<()> {
        self.row = self.rest.next();
        Ok(())
    }

    fn eof(&self) -> bool {
        self.row.is_none()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        self.row
            .iter()
            .try_for_each(|(_, row)| context.set_result(row[column as usize]))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.row.map_or(0, |(number, _)| number))
    }
}
