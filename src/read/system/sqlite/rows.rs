//! The rows of a query, in batches. SQLite hands them to an aggregate function in half the time
//! that stepping through them takes.

use std::borrow::Cow;
use std::sync::mpsc::SyncSender;

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Null, ValueRef};
use rusqlite::{Connection, Error, Result};

use crate::trace::system::lossy;

const CELLS_IN_A_BATCH: usize = 1 << 13;
const BYTES_IN_A_BATCH: usize = 1 << 18;

/// What the value of a cell means.
#[derive(Clone, Copy)]
enum Kind {
    Null,
    Integer,
    /// The bits of an `f64`.
    Real,
    /// Its end within the batch's bytes, above 32 bits of its length.
    Text,
}

/// Kinds and values lie apart, which nearly halves what passes from one core to another.
pub struct Batch {
    width: usize,
    /// How many are filled.
    cells: usize,
    kinds: Vec<Kind>,
    values: Vec<i64>,
    bytes: Vec<u8>,
}

impl Batch {
    fn new(width: usize) -> Self {
        let cells = CELLS_IN_A_BATCH + width;
        Self {
            width,
            cells: 0,
            kinds: vec![Kind::Null; cells],
            values: vec![0; cells],
            bytes: Vec::new(),
        }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = SqliteRow<'_>> {
        (0..self.cells)
            .step_by(self.width)
            .map(|first| SqliteRow { batch: self, first })
    }
}

struct Sender(SyncSender<Option<Batch>>);

impl Aggregate<Batch, Null> for Sender {
    fn init(&self, context: &mut Context<'_>) -> Result<Batch> {
        Ok(Batch::new(context.len()))
    }

    fn step(&self, context: &mut Context<'_>, batch: &mut Batch) -> Result<()> {
        let cells = batch.kinds[batch.cells..][..batch.width]
            .iter_mut()
            .zip(&mut batch.values[batch.cells..]);
        for (column, (kind, value)) in cells.enumerate() {
            (*kind, *value) = match context.get_raw(column) {
                ValueRef::Null => (Kind::Null, 0),
                ValueRef::Integer(number) => (Kind::Integer, number),
                ValueRef::Real(number) => (Kind::Real, number.to_bits().cast_signed()),
                ValueRef::Text(text) | ValueRef::Blob(text) => {
                    batch.bytes.extend_from_slice(text);
                    (
                        Kind::Text,
                        (batch.bytes.len() as i64) << 32 | text.len() as i64,
                    )
                }
            };
        }
        batch.cells += batch.width;
        if batch.cells >= CELLS_IN_A_BATCH || batch.bytes.len() >= BYTES_IN_A_BATCH {
            self.finalize(
                context,
                Some(std::mem::replace(batch, Batch::new(batch.width))),
            )?;
        }
        Ok(())
    }

    /// Sending fails once the reader has given up, which ends the query.
    fn finalize(&self, _: &mut Context<'_>, batch: Option<Batch>) -> Result<Null> {
        batch
            .map_or(Ok(()), |batch| self.0.send(Some(batch)))
            .map(|()| Null)
            .map_err(|_| Error::InvalidQuery)
    }
}

/// Runs the query once for each of `parts`, which are its parameters, and sends `None` after each.
pub fn send_all<'a>(
    connection: &Connection,
    query: &str,
    parts: impl Iterator<Item = &'a [i64]>,
    sender: &SyncSender<Option<Batch>>,
) -> Result<()> {
    let columns = Vec::from_iter(
        (0..connection.prepare(query)?.column_count()).map(|column| format!("c{column}")),
    )
    .join(", ");
    // Below an aggregate, SQLite keeps an order only if it has a limit.
    let limit = if query.contains("ORDER BY") {
        "LIMIT -1"
    } else {
        ""
    };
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
pub struct SqliteRow<'a> {
    batch: &'a Batch,
    first: usize,
}

impl<'a> SqliteRow<'a> {
    #[inline(always)]
    fn cell(self, column: usize) -> (Kind, i64) {
        let Self { batch, first } = self;
        if column < batch.width {
            (batch.kinds[first + column], batch.values[first + column])
        } else {
            (Kind::Null, 0)
        }
    }

    #[inline(always)]
    pub fn int(self, column: usize) -> Option<i64> {
        match self.cell(column) {
            (Kind::Integer, number) => Some(number),
            (Kind::Null, _) => None,
            _ => self.int_of_other_kind(column),
        }
    }

    fn int_of_other_kind(self, column: usize) -> Option<i64> {
        match self.cell(column) {
            (Kind::Real, bits) => Some(real_of(bits))
                .filter(|it| it.abs() < 9e18)
                .map(|it| it as i64),
            _ => self.text(column).trim().parse().ok(),
        }
    }

    /// 0 is a valid id, so a missing one is -1.
    #[inline(always)]
    pub fn id(self, column: usize) -> i64 {
        self.int(column).unwrap_or(-1)
    }

    /// Never infinite.
    pub fn real(self, column: usize) -> Option<f64> {
        let number = match self.cell(column) {
            (Kind::Integer, number) => number as f64,
            (Kind::Real, bits) => real_of(bits),
            _ => self.text(column).trim().parse().ok()?,
        };
        number.is_finite().then_some(number)
    }

    #[inline]
    pub fn bytes(self, column: usize) -> Cow<'a, [u8]> {
        match self.cell(column) {
            (Kind::Text, place) => {
                let end = (place.cast_unsigned() >> 32) as usize;
                let length = place as u32 as usize;
                self.batch.bytes[end - length..end].into()
            }
            (Kind::Integer, number) => number.to_string().into_bytes().into(),
            (Kind::Real, bits) => real_of(bits).to_string().into_bytes().into(),
            (Kind::Null, _) => Cow::default(),
        }
    }

    /// Whether it is NULL, or a text too short for a JSON object with a member.
    #[inline(always)]
    pub fn has_no_object(self, column: usize) -> bool {
        match self.cell(column) {
            (Kind::Text, place) => place as u32 as usize <= "{}".len(),
            (kind, _) => matches!(kind, Kind::Null),
        }
    }

    pub fn text(self, column: usize) -> String {
        lossy(&self.bytes(column)).into_owned()
    }
}

fn real_of(bits: i64) -> f64 {
    f64::from_bits(bits.cast_unsigned())
}
