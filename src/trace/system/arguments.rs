//! Reading the arguments of events, whichever format recorded them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::cold::MOST_LINKED_ROWS;
use super::{DetailTableId, Field, Record, SystemTrace, unstored};
use crate::trace::table::TableReader;
use crate::trace::{Argument, ArgumentKind};

const BYTES: &str = "bytes";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArgumentColumn {
    pub key: String,
    pub kind: ArgumentKind,
    /// It came with the end of its slice.
    pub is_at_end: bool,
}

/// The key as filters spell it: `Input Dims` becomes `input_dims`.
pub fn plain_key(key: &str) -> String {
    let words = words_of(key).map(str::to_lowercase);
    Vec::from_iter(words).join("_")
}

fn words_of(key: &str) -> impl Iterator<Item = &str> {
    key.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
}

/// Whether two keys differ in nothing but letter case and what parts their words.
fn is_same_key(left: &str, right: &str) -> bool {
    let letters = |key| {
        words_of(key)
            .flat_map(str::chars)
            .flat_map(char::to_lowercase)
    };
    left == right || letters(left).eq(letters(right))
}

/// What one cell says about those after it.
#[derive(Default)]
struct Naming<'a> {
    row_name: &'a str,
    /// Of an extent, whose argument is the product of x, y and z.
    sizes: Vec<Option<i64>>,
    /// The size of a copy, unless an argument has repeated it.
    moved: Option<i64>,
}

pub struct ArgumentReader<'a> {
    system: &'a SystemTrace,
    /// Whether it unpacks a row's whole block, and keeps that for the next rows.
    keeps_blocks: bool,
    tables: FxHashMap<usize, TableReader<'a>>,
}

impl<'a> ArgumentReader<'a> {
    /// Quick for records that follow each other.
    pub fn new(system: &'a SystemTrace) -> Self {
        Self {
            system,
            keeps_blocks: true,
            tables: FxHashMap::default(),
        }
    }

    /// Quick for records in no order.
    pub fn of_single_rows(system: &'a SystemTrace) -> Self {
        Self {
            keeps_blocks: false,
            ..Self::new(system)
        }
    }

    /// Visits the cells of a record's own row, and of the rows that are part of it.
    pub(super) fn for_each_cell(&mut self, record: Record, visit: &mut impl FnMut(&'a Field, i64)) {
        let Some(table) = self.system.details.detail_tables.get(record.detail_table.0) else {
            return;
        };
        let mut parts = Vec::new();
        let mut take = |field: &'a Field, value: i64| match field {
            Field::Row => parts.extend(Record::numbered(value)),
            _ => visit(field, value),
        };
        if self.keeps_blocks {
            let reader = self.table(record.detail_table);
            for (column, field) in table.fields.iter().enumerate() {
                take(field, reader.get(record.row, column));
            }
        } else {
            for (field, value) in table
                .fields
                .iter()
                .zip(table.table.cells(&self.system.trace.store, record.row))
            {
                take(field, value);
            }
        }
        for part in parts {
            self.for_each_cell(part, visit);
        }
    }

    pub(super) fn table(&mut self, DetailTableId(id): DetailTableId) -> &mut TableReader<'a> {
        let system = self.system;
        self.tables.entry(id).or_insert_with(|| {
            TableReader::new(&system.trace.store, system.details.detail_tables[id].table)
        })
    }

    /// Visits the cells of a record, and then those of the rows that they link to.
    pub fn for_each_value(&mut self, record: Record, mut visit: impl FnMut(&'a Field, i64)) {
        let mut links = Vec::new();
        self.for_each_cell(record, &mut |field, value| match field {
            Field::Link(tables) => links.extend(unstored(value).map(|key| (tables, key))),
            _ => visit(field, value),
        });
        for (tables, key) in links {
            if self.keeps_blocks {
                tables
                    .iter()
                    .for_each(|&table| self.for_each_linked(table, key, &mut visit));
            } else {
                self.system
                    .linked_values(tables, key)
                    .into_iter()
                    .for_each(|cell| visit(cell.field, cell.value));
            }
        }
    }

    fn for_each_linked(
        &mut self,
        table: DetailTableId,
        key: i64,
        visit: &mut impl FnMut(&'a Field, i64),
    ) {
        let fields = &self.system.details.detail_tables[table.0].fields;
        let reader = self.table(table);
        let Some(first) = reader.find_first(key) else {
            return;
        };
        for row in (first..reader.rows()).take(MOST_LINKED_ROWS) {
            if reader.get(row, 0) != key {
                return;
            }
            for (column, field) in fields.iter().enumerate() {
                visit(field, reader.get(row, column));
            }
        }
    }

    /// Visits every argument of an event, with its key. A database's columns count as arguments.
    pub fn for_each(&mut self, record: Record, mut visit: impl FnMut(&'a str, Argument<'a>)) {
        let system = self.system;
        let mut naming = Naming::default();
        self.for_each_value(record, |field, value| {
            system.visit_cell(field, value, &mut naming, &mut visit)
        });
        if let Some(bytes) = naming.moved {
            visit(BYTES, Argument::Whole(bytes));
        }
    }

    /// The last argument with this key, in any spelling that [`plain_key`] joins.
    pub fn get(&mut self, record: Record, wanted: &str) -> Option<Argument<'a>> {
        let mut found = None;
        self.for_each(record, |key, value| {
            if is_same_key(key, wanted) {
                found = Some(value);
            }
        });
        found
    }

    /// Several arguments at once, by their exact keys.
    pub fn read<const N: usize>(
        &mut self,
        record: Record,
        keys: [&str; N],
    ) -> [Option<Argument<'a>>; N] {
        let mut found = [None; N];
        self.for_each(record, |key, value| {
            if let Some(position) = keys.iter().position(|&wanted| wanted == key) {
                found[position] = Some(value);
            }
        });
        found
    }
}

impl SystemTrace {
    /// The value in a cell of this column.
    #[inline]
    pub fn argument(&self, column: &ArgumentColumn, value: i64) -> Argument<'_> {
        match column.kind {
            ArgumentKind::Whole => Argument::Whole(value),
            ArgumentKind::Real => Argument::Real(f64::from_bits(value.cast_unsigned())),
            ArgumentKind::Text => Argument::Text(self.text(value)),
            ArgumentKind::Json => Argument::Json(self.text(value)),
        }
    }

    /// The keys of all arguments that have a column.
    pub fn argument_keys(&self) -> BTreeSet<&str> {
        let tables = self.details.detail_tables.iter();
        let fields = tables
            .filter(|table| table.table.rows() > 0)
            .flat_map(|table| &table.fields);
        let keys = fields.filter_map(|field| match field {
            Field::Argument(ArgumentColumn { key, .. })
            | Field::Number(key)
            | Field::Bytes(key)
            | Field::Extent(key)
            | Field::Text(key) => Some(key.as_str()),
            _ => None,
        });
        keys.filter(|key| !key.is_empty()).collect()
    }

    fn visit_cell<'a>(
        &'a self,
        field: &'a Field,
        value: i64,
        naming: &mut Naming<'a>,
        visit: &mut impl FnMut(&'a str, Argument<'a>),
    ) {
        let row_name = naming.row_name;
        match (field, unstored(value)) {
            (Field::Argument(column), _) => {
                naming.moved.take_if(|_| column.key == BYTES);
                visit(&column.key, self.argument(column, value));
            }
            (Field::Name, _) => naming.row_name = self.text(value),
            (Field::Extent(key), size) => {
                naming.sizes.push(size);
                if let [x, y, z] = naming.sizes[..] {
                    naming.sizes.clear();
                    if let Some(product) =
                        [x, y, z].into_iter().flatten().reduce(i64::saturating_mul)
                    {
                        visit(key, Argument::Whole(product));
                    }
                }
            }
            (Field::Moved, Some(bytes)) => naming.moved = Some(bytes),
            (Field::Real, _) => visit(
                row_name,
                Argument::Real(f64::from_bits(value.cast_unsigned())),
            ),
            (_, None) => {}
            (Field::Number(key) | Field::Bytes(key) | Field::Address(key), Some(number)) => {
                visit(key, Argument::Whole(number))
            }
            (Field::Text(key), _) if key.is_empty() => {
                visit(row_name, Argument::Text(self.text(value)))
            }
            (Field::Text(key), _) => visit(key, Argument::Text(self.text(value))),
            (Field::Object(_), _) => {
                let members: BTreeMap<&str, &RawValue> =
                    serde_json::from_str(self.text(value)).unwrap_or_default();
                for (key, json) in members {
                    visit(key, Argument::of_json(json.get()));
                }
            }
            _ => {}
        }
    }
}
