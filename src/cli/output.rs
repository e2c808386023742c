//! Results as an aligned table, JSON, CSV or Parquet.

use std::io::{self, Write};

use serde::{Serialize, Serializer};
use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use crate::table::{Column, Record, Records, Table, TableSource, Unit};
use crate::write::parquet;
use crate::write::table::{csv, printable};

/// A longer name would push the figures beside it off the terminal.
const WIDEST_CELL: usize = 72;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
    Parquet,
}

type Cells = Vec<(String, Value)>;

impl Format {
    /// Every column under its key, with exact figures.
    pub fn table(self, table: &impl TableSource) -> io::Result<Vec<u8>> {
        let columns = table.columns();
        let rows = 0..table.row_count();
        match self {
            Self::Json => {
                let objects = rows.map(|row| table.json_object(row));
                let mut text = Vec::new();
                serde_json::Serializer::pretty(&mut text).collect_seq(objects)?;
                text.push(b'\n');
                Ok(text)
            }
            Self::Csv => csv(table),
            Self::Parquet => parquet::table_bytes(table),
            Self::Table => {
                let text_of = |(column, cell): (&Column, Value)| {
                    shortened(printable(&column.unit.exact(&cell)))
                };
                let header = columns.iter().map(|column| column.key.clone());
                let mut lines = vec![Vec::from_iter(header)];
                lines.extend(
                    rows.map(|row| columns.iter().zip(table.cells(row)).map(text_of).collect()),
                );
                let is_text = Vec::from_iter(columns.iter().map(|column| column.unit.is_text()));
                aligned(&lines, &is_text)
            }
        }
    }

    pub fn records(self, records: &[impl Record]) -> io::Result<Vec<u8>> {
        self.table(&Records::new(records))
    }

    /// People get the titled columns, in their units, and no more than `most_for_people` rows.
    pub fn readable_table(self, table: &Table, most_for_people: usize) -> io::Result<Vec<u8>> {
        if self != Self::Table {
            return self.table(table);
        }
        let header = table.shown().map(|(_, column)| printable(&column.title));
        let kernel_names = table.short_kernel_names();
        let line_of = |row: usize| {
            let texts = table.readable_row(row, &kernel_names);
            table
                .shown()
                .map(|(position, _)| shortened(printable(&texts[position])))
                .collect()
        };
        let mut lines = vec![Vec::from_iter(header)];
        lines.extend((0..table.rows.len()).take(most_for_people).map(line_of));
        let is_text = Vec::from_iter(table.shown().map(|(_, column)| column.unit.is_text()));
        aligned(&lines, &is_text)
    }

    /// Nested keys are joined by dots, except in JSON.
    pub fn object(self, object: &impl Serialize) -> io::Result<Vec<u8>> {
        self.object_with_units(object, &[])
    }

    /// `units` has the keys whose values are not plain numbers.
    pub fn object_with_units(
        self,
        object: &impl Serialize,
        units: &[(&str, Unit)],
    ) -> io::Result<Vec<u8>> {
        match self {
            Self::Json => json(object),
            Self::Csv | Self::Parquet => {
                let cells = cells_of(object)?;
                let columns = cells
                    .iter()
                    .map(|(key, _)| Column::new(key, key, Unit::Any));
                let mut table = Table {
                    columns: columns.collect(),
                    ..Table::default()
                };
                table.push(cells.into_iter().map(|(_, value)| value).collect(), None);
                self.table(&table)
            }
            Self::Table => {
                let line_of = |(key, value): (String, Value)| {
                    let stated = units.iter().find(|(own, _)| *own == key);
                    let unit = stated.map_or(Unit::Number, |&(_, unit)| unit);
                    vec![key, printable(&unit.exact(&value))]
                };
                let lines = Vec::from_iter(cells_of(object)?.into_iter().map(line_of));
                aligned(&lines, &[true; 2])
            }
        }
    }
}

fn cells_of(row: &impl Serialize) -> io::Result<Cells> {
    fn flatten(name: String, value: Value, cells: &mut Cells) {
        let join = |key: &str| {
            if name.is_empty() {
                key.to_owned()
            } else {
                format!("{name}.{key}")
            }
        };
        match value {
            Value::Object(members) if !members.is_empty() => {
                for (key, member) in members {
                    flatten(join(&key), member, cells);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.into_iter().enumerate() {
                    flatten(join(&index.to_string()), item, cells);
                }
            }
            Value::Object(_) | Value::Array(_) => cells.push((name, Value::Null)),
            value => cells.push((name, value)),
        }
    }
    let mut cells = Cells::new();
    flatten(String::new(), serde_json::to_value(row)?, &mut cells);
    Ok(cells)
}

fn json(value: &(impl Serialize + ?Sized)) -> io::Result<Vec<u8>> {
    let mut text = serde_json::to_vec_pretty(value)?;
    text.push(b'\n');
    Ok(text)
}

/// A path tells most at its end, and an instruction at its start.
fn shortened(text: String) -> String {
    let length = text.chars().count();
    let kept = WIDEST_CELL - 1;
    if length <= WIDEST_CELL {
        text
    } else if text.starts_with('/') {
        format!("…{}", String::from_iter(text.chars().skip(length - kept)))
    } else {
        format!("{}…", String::from_iter(text.chars().take(kept)))
    }
}

fn aligned(lines: &[Vec<String>], is_text: &[bool]) -> io::Result<Vec<u8>> {
    let width_of = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].width())
            .max()
            .unwrap_or(0)
    };
    // Text in the last column is not padded, as one long cell would make every line long.
    let widths = (0..is_text.len()).map(|column| {
        if is_text[column] && column + 1 == is_text.len() {
            0
        } else {
            width_of(column)
        }
    });
    let widths: Vec<usize> = widths.collect();
    let mut out = Vec::new();
    for line in lines {
        let cells = line.iter().zip(&widths).zip(is_text);
        let padded = cells.map(|((cell, &width), &is_text)| {
            // A terminal gives Chinese, Japanese and Korean characters two cells each.
            let padding = " ".repeat(width.saturating_sub(cell.width()));
            if is_text {
                format!("{cell}{padding}")
            } else {
                format!("{padding}{cell}")
            }
        });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(out)
}
