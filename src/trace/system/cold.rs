//! What is read only when an event is selected: detail tables of details, and their text.

use std::borrow::Cow;
use std::hash::BuildHasher;
use std::io;

use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::ArgumentColumn;
use super::flows::FlowsId;
use super::model::SystemTrace;
use crate::trace::store::Blob;
use crate::trace::store_writer::StoreWriter;
use crate::trace::table::{Table, TableWriter};

/// Texts are shared within about this many bytes of recent ones, so that memory does not grow with
/// a trace.
const RECENT_TEXT_BYTES: usize = 4 << 20;
const BYTES_BESIDE_A_TEXT: usize = 32;
const LENGTH_BYTES: usize = size_of::<u32>();
pub(super) const MOST_LINKED_ROWS: usize = 1000;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct DetailTableId(pub(super) usize);

/// An event's row in a detail table. No other event has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Record {
    pub(super) detail_table: DetailTableId,
    pub(super) row: u64,
}

impl Record {
    /// Above 0, and small enough for JavaScript.
    pub fn number(self) -> i64 {
        ((self.detail_table.0 as i64) << 32 | self.row.cast_signed()) + 1
    }

    /// The reverse of [`Self::number`].
    pub fn numbered(number: i64) -> Option<Self> {
        let bits = u64::try_from(number.checked_sub(1)?).ok()?;
        Some(Self {
            detail_table: DetailTableId((bits >> 32) as usize),
            row: bits & u64::from(u32::MAX),
        })
    }

    pub fn detail_table(self) -> DetailTableId {
        self.detail_table
    }
}

/// What a column holds. A number goes through [`stored`], and a text is from [`Texts`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Field {
    /// What links lead to. It comes first, is not [`stored`], and never falls.
    Key,
    Number(String),
    Bytes(String),
    /// The size of a copy, from which a bandwidth follows.
    Moved,
    Address(String),
    Text(String),
    /// One of x, y and z, which stand side by side.
    Extent(String),
    /// A JSON object, as a section of this title.
    Object(String),
    Argument(ArgumentColumn),
    /// The [`Record::number`] of a row whose cells are part of this one.
    Row,
    /// A text that names the row's values, as in a list of arguments.
    Name,
    /// The bits of an `f64`.
    Real,
    /// The key of rows in these detail tables.
    Link(Vec<DetailTableId>),
    Flow(FlowsId),
    Hidden,
    /// Of a PC sample, as are the next two.
    Site,
    /// Of lanes.
    Mask,
    /// A bit for each of [`PIPES`](super::PIPES).
    Pipes(String),
}

/// Leaves 0 for a missing number, which keeps a column with gaps narrow.
#[inline]
pub fn stored(number: Option<i64>) -> i64 {
    number.map_or(0, |number| number.wrapping_add(1))
}

pub fn unstored(value: i64) -> Option<i64> {
    (value != 0).then(|| value.wrapping_sub(1))
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct DetailTable {
    pub title: String,
    pub fields: Vec<Field>,
    pub table: Table,
}

pub struct DetailTableWriter<'a> {
    pub(super) id: DetailTableId,
    pub(super) rows: TableWriter<'a>,
}

impl DetailTableWriter<'_> {
    pub fn id(&self) -> DetailTableId {
        self.id
    }

    #[inline]
    pub fn push(&mut self, values: &[i64]) -> io::Result<Record> {
        Ok(Record {
            detail_table: self.id,
            row: self.rows.push(values)?,
        })
    }
}

pub struct Texts<'a> {
    store: &'a StoreWriter,
    /// Each behind its length, as in the store.
    recent: Vec<u8>,
    /// By hash: where a text lies in `recent`, and in the store.
    places: FxHashMap<u64, ([u32; 2], i64)>,
}

impl<'a> Texts<'a> {
    pub(super) fn new(store: &'a StoreWriter) -> Self {
        Self {
            store,
            recent: Vec::new(),
            places: FxHashMap::default(),
        }
    }

    /// Returns where the text lies, which is 0 for an empty one. Invalid UTF-8 becomes U+FFFD.
    #[inline]
    pub fn add(&mut self, bytes: &[u8]) -> io::Result<i64> {
        if bytes.is_empty() {
            return Ok(0);
        }
        let hash = FxBuildHasher.hash_one(bytes);
        if let Some(&([start, end], place)) = self.places.get(&hash)
            && self.recent[start as usize..end as usize] == *bytes
        {
            return Ok(place);
        } else if self.recent.len() + self.places.len() * BYTES_BESIDE_A_TEXT > RECENT_TEXT_BYTES {
            self.recent.clear();
            self.places.clear();
        }
        let text = lossy(bytes);
        let start = self.recent.len();
        self.recent.extend((text.len() as u32).to_le_bytes());
        self.recent.extend_from_slice(text.as_bytes());
        let place = self
            .store
            .append(&self.recent[start..])?
            .offset
            .cast_signed();
        self.places.insert(
            hash,
            (
                [start + LENGTH_BYTES, self.recent.len()].map(|at| at as u32),
                place,
            ),
        );
        Ok(place)
    }
}

/// Like `String::from_utf8_lossy`, and several times as quick.
#[inline]
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

pub(super) fn write_text(store: &StoreWriter, text: &str) -> io::Result<i64> {
    let with_length = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
    Ok(store.append(&with_length)?.offset.cast_signed())
}

/// One cell of a detail table.
pub struct Value<'a> {
    pub section: &'a str,
    pub field: &'a Field,
    pub value: i64,
}

impl SystemTrace {
    pub fn text(&self, place: i64) -> &str {
        let store = &self.trace.store;
        let offset = place.cast_unsigned();
        let length = (place != 0)
            .then(|| store.bytes(Blob { offset, len: 4 }).try_into().ok())
            .flatten();
        let bytes = store.bytes(Blob {
            offset: offset + 4,
            len: length.map_or(0, u32::from_le_bytes).into(),
        });
        str::from_utf8(bytes).unwrap_or_default()
    }

    /// The cells of a record's own row.
    pub(super) fn own_values(&self, record: Record) -> Vec<Value<'_>> {
        let Some(detail_table) = self.details.detail_tables.get(record.detail_table.0) else {
            return Vec::new();
        };
        detail_table
            .values(detail_table.table.cells(&self.trace.store, record.row))
            .collect()
    }

    /// Those, and then the cells of the rows that they link to.
    pub fn values(&self, record: Record) -> Vec<Value<'_>> {
        let mut values = self.own_values(record);
        for at in 0..values.len() {
            let value = values[at].value;
            match (values[at].field, unstored(value)) {
                (Field::Link(tables), Some(key)) => values.extend(self.linked_values(tables, key)),
                (Field::Row, _) => values.extend(
                    Record::numbered(value)
                        .into_iter()
                        .flat_map(|part| self.own_values(part)),
                ),
                _ => {}
            }
        }
        values
    }

    pub(super) fn linked_values(&self, tables: &[DetailTableId], key: i64) -> Vec<Value<'_>> {
        let mut values = Vec::new();
        for id in tables {
            let detail_table = &self.details.detail_tables[id.0];
            let rows = detail_table.table.rows_of(&self.trace.store, key);
            values.extend(
                rows.take(MOST_LINKED_ROWS)
                    .flat_map(|row| detail_table.values(row)),
            );
        }
        values
    }
}

impl DetailTable {
    fn values(&self, row: impl IntoIterator<Item = i64>) -> impl Iterator<Item = Value<'_>> {
        self.fields.iter().zip(row).map(|(field, value)| Value {
            section: &self.title,
            field,
            value,
        })
    }
}
