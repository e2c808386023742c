//! Results as an aligned table, JSON or CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::analysis::format::{decimal, grouped};
use crate::analysis::tabulation::{Line, Tabulation};
use crate::write::table::{csv, printable};

/// A longer name would push the figures beside it off the terminal.
const WIDEST_CELL: usize = 72;

/// Figures that name something, or are instants, and so are not grouped in thousands.
const IDENTIFIERS: [&str; 13] = [
    "line",
    "first_line",
    "last_line",
    "wait_line",
    "memory_line",
    "wid",
    "begin",
    "end",
    "start_ns",
    "end_ns",
    "time_ns",
    "width",
    "height",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    Table,
    Json,
    Csv,
}

type Cells = Vec<(String, Value)>;

impl Format {
    /// The default row gives the columns, so that a list of none still has a header.
    pub fn rows<Row: Serialize + Default>(self, rows: &[Row]) -> io::Result<Vec<u8>> {
        if self == Self::Json {
            return json(rows);
        }
        let header = cells_of(&Row::default())?;
        let columns = Vec::from_iter(
            header
                .iter()
                .map(|(name, value)| (name.as_str(), value.is_string() || name == "text")),
        );
        let lines = rows
            .iter()
            .map(|row| Ok(cells_of(row)?.into_iter().map(|(_, value)| value).collect()));
        self.lines(&columns, lines.collect::<io::Result<Vec<_>>>()?.into_iter())
    }

    /// `columns` are names, each with whether it holds text.
    pub fn lines(
        self,
        columns: &[(&str, bool)],
        lines: impl Iterator<Item = Vec<Value>>,
    ) -> io::Result<Vec<u8>> {
        let (names, is_text): (Vec<&str>, Vec<bool>) = columns.iter().copied().unzip();
        match self {
            Self::Json => {
                let objects = lines.map(|line| {
                    serde_json::Map::from_iter(names.iter().map(|&name| name.to_owned()).zip(line))
                });
                let mut text = Vec::new();
                serde::Serializer::collect_seq(
                    &mut serde_json::Serializer::pretty(&mut text),
                    objects,
                )?;
                text.push(b'\n');
                Ok(text)
            }
            Self::Csv => csv(&names, lines, b','),
            Self::Table => {
                let cells = |line: Vec<Value>| {
                    names
                        .iter()
                        .zip(&line)
                        .map(|(name, value)| shortened(readable(name, value)))
                        .collect()
                };
                let header = names.iter().map(|&name| name.to_owned()).collect();
                table(
                    &Vec::from_iter([header].into_iter().chain(lines.map(cells))),
                    &is_text,
                )
            }
        }
    }

    /// People get the titled columns, in their units, and no more than `most_for_people` lines.
    pub fn tabulation(self, of: &Tabulation, most_for_people: usize) -> io::Result<Vec<u8>> {
        if self != Self::Table {
            let columns = Vec::from_iter(
                of.headings
                    .iter()
                    .map(|it| (it.key.as_str(), it.unit.is_text())),
            );
            return self.lines(&columns, of.lines.iter().map(|line| line.cells.clone()));
        }
        let header = of
            .shown()
            .map(|(_, heading)| printable(&heading.title))
            .collect();
        let cells = |line: &Line| {
            of.shown()
                .map(|(column, it)| shortened(printable(&it.unit.readable(&line.cells[column]))))
                .collect()
        };
        let lines = Vec::from_iter(
            [header]
                .into_iter()
                .chain(of.lines.iter().take(most_for_people).map(cells)),
        );
        table(
            &lines,
            &Vec::from_iter(of.shown().map(|(_, heading)| heading.unit.is_text())),
        )
    }

    /// Nested keys are joined by dots, except in JSON.
    pub fn object(self, object: &impl Serialize) -> io::Result<Vec<u8>> {
        let cells = cells_of(object)?;
        match self {
            Self::Json => json(object),
            Self::Csv => {
                let (names, line): (Vec<&str>, Vec<Value>) = cells
                    .iter()
                    .map(|(name, value)| (name.as_str(), value.clone()))
                    .unzip();
                csv(&names, std::iter::once(line), b',')
            }
            Self::Table => table(
                &Vec::from_iter(
                    cells
                        .iter()
                        .map(|(name, value)| vec![name.clone(), readable(name, value)]),
                ),
                &[true; 2],
            ),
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
                members
                    .into_iter()
                    .for_each(|(key, member)| flatten(join(&key), member, cells));
            }
            Value::Array(items) if !items.is_empty() => {
                items
                    .into_iter()
                    .enumerate()
                    .for_each(|(index, item)| flatten(join(&index.to_string()), item, cells));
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

fn readable(name: &str, value: &Value) -> String {
    match (
        value,
        value.as_number().and_then(serde_json::Number::as_i128),
    ) {
        (Value::Null, _) => "-".to_owned(),
        (Value::String(text), _) => printable(text),
        (_, Some(number)) if !IDENTIFIERS.contains(&name) => grouped(number),
        (Value::Number(number), None) => decimal(number.as_f64().unwrap_or_default()),
        (other, _) => other.to_string(),
    }
}

/// A path tells most at its end, and an instruction at its start.
fn shortened(text: String) -> String {
    let excess = text.chars().count().saturating_sub(WIDEST_CELL - 1);
    match excess {
        ..=1 => text,
        _ if text.starts_with('/') => std::iter::once('…')
            .chain(text.chars().skip(excess))
            .collect(),
        _ => text.chars().take(WIDEST_CELL - 1).chain(['…']).collect(),
    }
}

fn table(lines: &[Vec<String>], is_text: &[bool]) -> io::Result<Vec<u8>> {
    let width_of = |column: usize| {
        lines
            .iter()
            .map(|line| line[column].chars().count())
            .max()
            .unwrap_or(0)
    };
    // The last column needs no padding unless it is figures, and may be longer than padding can be.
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
            if is_text {
                format!("{cell:<width$}")
            } else {
                format!("{cell:>width$}")
            }
        });
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(out)
}
