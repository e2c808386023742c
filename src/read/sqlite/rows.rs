//! The rows of a query, in batches. SQLite hands them to an aggregate function in half the time that
//! stepping through them takes.

use std::borrow::Cow;
use std::sync::mpsc::SyncSender;

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Null, ValueRef};
use rusqlite::{Connection, Error, Result};

use crate::trace::system::lossy;

const CELLS_IN_A_BATCH: usize = 1 << 13;
const BYTES_IN_A_BATCH: usize = 1 << 18;

#[derive(Clone, Copy)]
enum Cell {
    Null,
    Integer(i64),
    Real(f64),
    /// Within the batch's bytes.
    Text([u32; 2]),
}

pub struct Batch {
    width: usize,
    cells: Vec<Cell>,
    bytes: Vec<u8>,
}

impl Batch {
    fn new(width: usize) -> Self {
        Self { width, cells: Vec::with_capacity(CELLS_IN_A_BATCH + width), bytes: Vec::new() }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> {
        self.cells.chunks_exact(self.width).map(|cells| Row { cells, bytes: &self.bytes })
    }
}

struct Sender(SyncSender<Option<Batch>>);

impl Aggregate<Batch, Null> for Sender {
    fn init(&self, context: &mut Context<'_>) -> Result<Batch> {
        Ok(Batch::new(context.len()))
    }

    fn step(&self, context: &mut Context<'_>, batch: &mut Batch) -> Result<()> {
        batch.cells.extend((0..batch.width).map(|column| match context.get_raw(column) {
            ValueRef::Null => Cell::Null,
            ValueRef::Integer(number) => Cell::Integer(number),
            ValueRef::Real(number) => Cell::Real(number),
            ValueRef::Text(text) | ValueRef::Blob(text) => {
                batch.bytes.extend_from_slice(text);
                Cell::Text([batch.bytes.len() - text.len(), batch.bytes.len()].map(|at| at as u32))
            }
        }));
        if batch.cells.len() >= CELLS_IN_A_BATCH || batch.bytes.len() >= BYTES_IN_A_BATCH {
            self.finalize(context, Some(std::mem::replace(batch, Batch::new(batch.width))))?;
        }
        Ok(())
    }

    /// Sending fails once the reader has given up, which ends the query.
    fn finalize(&self, _: &mut Context<'_>, batch: Option<Batch>) -> Result<Null> {
        batch.map_or(Ok(()), |batch| self.0.send(Some(batch))).map(|()| Null).map_err(|_| Error::InvalidQuery)
    }
}

/// Runs the query once for each of `parts`, which are its parameters, and sends `None` after each.
pub fn send_all<'a>(
    connection: &Connection,
    query: &str,
    parts: impl Iterator<Item = &'a [i64]>,
    sender: &SyncSender<Option<Batch>>,
) -> Result<()> {
    let columns =
        Vec::from_iter((0..connection.prepare(query)?.column_count()).map(|column| format!("c{column}")))
            .join(", ");
    // Below an aggregate, SQLite keeps an order only if it has a limit.
    let limit = if query.contains("ORDER BY") { "LIMIT -1" } else { "" };
    connection.create_aggregate_function(
        "send",
        -1,
        FunctionFlags::SQLITE_DIRECTONLY,
        Sender(sender.clone()),
    )?;
    let mut statement = connection.prepare(&format!(
        "WITH wavelens_rows({columns}) AS ({query} {limit}) SELECT send({columns}) FROM wavelens_rows"
    ))?;
    for part in parts {
        statement.query_row(rusqlite::params_from_iter(part), |_| Ok(()))?;
        sender.send(None).map_err(|_| Error::InvalidQuery)?;
    }
    drop(statement);
    connection.remove_function("send", -1)
}

/// SQLite puts any type in any column, such as an empty text for a number that is not set.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    cells: &'a [Cell],
    bytes: &'a [u8],
}

impl<'a> Row<'a> {
    #[inline]
    fn cell(self, column: usize) -> Cell {
        self.cells.get(column).copied().unwrap_or(Cell::Null)
    }

    #[inline]
    pub fn int(self, column: usize) -> Option<i64> {
        match self.cell(column) {
            Cell::Integer(number) => Some(number),
            Cell::Null => None,
            Cell::Real(number) => (number.abs() < 9e18).then_some(number as i64),
            Cell::Text(_) => self.text(column).trim().parse().ok(),
        }
    }

    /// 0 is a valid id, so a missing one is -1.
    #[inline]
    pub fn id(self, column: usize) -> i64 {
        self.int(column).unwrap_or(-1)
    }

    /// Never infinite.
    pub fn real(self, column: usize) -> Option<f64> {
        let number = match self.cell(column) {
            Cell::Integer(number) => number as f64,
            Cell::Real(number) => number,
            _ => self.text(column).trim().parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    #[inline]
    pub fn bytes(self, column: usize) -> Cow<'a, [u8]> {
        match self.cell(column) {
            Cell::Text([start, end]) => self.bytes[start as usize..end as usize].into(),
            Cell::Integer(number) => number.to_string().into_bytes().into(),
            Cell::Real(number) => number.to_string().into_bytes().into(),
            Cell::Null => Cow::default(),
        }
    }

    pub fn text(self, column: usize) -> String {
        lossy(&self.bytes(column)).into_owned()
    }
}
