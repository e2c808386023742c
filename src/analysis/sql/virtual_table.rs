//! SQLite's interface to the rows of [`tables`](super::tables).

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};

use rusqlite::vtab::{Context, Filters, IndexInfo, Module, VTab, VTabConnection, VTabCursor};
use rusqlite::{Connection, Result, ffi};

use super::tables::{Row, Rows, TABLES, rows};
use crate::trace::AnyTrace;

/// A trace, and a position in [`TABLES`].
type Source = (AnyTrace, usize);

pub fn register(connection: &Connection, trace: &AnyTrace) -> Result<()> {
    const MODULE: Module<Table> = Module::eponymous_only_module();
    for (position, (name, _)) in TABLES.into_iter().enumerate() {
        connection.create_module(name, &MODULE, Some((trace.clone(), position)))?;
        // SQLite declares a table on first use, which the guard against writing would then refuse.
        connection.prepare(&format!("SELECT * FROM {name}"))?;
    }
    Ok(())
}

#[repr(C)]
struct Table {
    base: ffi::sqlite3_vtab,
    source: Source,
}

// SAFETY: only SQLite touches the pointers in `base`, from the one thread that has the connection.
unsafe impl Send for Table {}

// SAFETY: the struct is `repr(C)` and begins with SQLite's own.
unsafe impl VTab for Table {
    type Aux = Source;
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _: &mut VTabConnection,
        source: Option<&Source>,
        _: &str,
        _: &str,
        _: &str,
        _: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let source = source.cloned().ok_or(rusqlite::Error::InvalidQuery)?;
        let schema =
            CString::new(format!("CREATE TABLE x(\"{}\")", TABLES[source.1].1.replace(", ", "\", \"")))?;
        Ok((schema.into(), Self { base: ffi::sqlite3_vtab::default(), source }))
    }

    fn best_index(&self, _: &mut IndexInfo) -> Result<bool> {
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor {
            base: ffi::sqlite3_vtab_cursor::default(),
            source: &self.source,
            rest: Box::new(std::iter::empty()),
            row: None,
            number: 0,
        })
    }
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    source: &'a Source,
    rest: Rows<'a>,
    row: Option<Row<'a>>,
    number: i64,
}

// SAFETY: as for the table.
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, _: c_int, _: Option<&CStr>, _: &Filters<'_>) -> Result<()> {
        (self.rest, self.number) = (rows(&self.source.0, TABLES[self.source.1].0), 0);
        self.next()
    }

    fn next(&mut self) -> Result<()> {
        (self.row, self.number) = (self.rest.next(), self.number + 1);
        Ok(())
    }

    fn eof(&self) -> bool {
        self.row.is_none()
    }

    fn column(&self, context: &mut Context, column: c_int) -> Result<()> {
        self.row.iter().try_for_each(|row| context.set_result(row[column as usize]))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.number)
    }
}
