//! Results as an aligned table, JSON or CSV.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::Value;

use crate::analysis::format::{decimal, grouped};

/// A longer name would push the figures beside it off the terminal.
const WIDEST_CELL: usize = 72;

/// Figures that name something, or are instants, and so are not grouped in thousands.
const IDENTIFIERS: [&str; 10] =
    ["line", "first_line", "last_line", "wait_line", "memory_line", "wid", "begin", "end", "width", "height"];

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
        let header = cells_of(&Row::default())?;
        match self {
            Self::Json => json(rows),
            Self::Csv => csv(&header, rows.iter().map(cells_of)),
            Self::Table => {
                let is_text: Vec<bool> =
                    header.iter().map(|(name, value)| value.is_string() || name == "text").collect();
                let mut lines = vec![header.into_iter().map(|(name, _)| name).collect::<Vec<_>>()];
                for row in rows {
                    lines.push(
                        cells_of(row)?.iter().map(|(name, value)| shortened(readable(name, value))).collect(),
                    );
                }
                table(&lines, &is_text)
            }
        }
    }

    /// Nested keys are joined by dots, except in JSON.
    pub fn object(self, object: &impl Serialize) -> io::Result<Vec<u8>> {
        let cells = cells_of(object)?;
        match self {
            Self::Json => json(object),
            Self::Csv => csv(&cells.clone(), [Ok(cells)]),
            Self::Table => table(
                &Vec::from_iter(cells.iter().map(|(name, value)| vec![name.clone(), readable(name, value)])),
                &[true; 2],
            ),
        }
    }
}

/// Control characters of a trace's text could otherwise drive the terminal.
pub fn printable(text: &str) -> String {
    let escape = |letter: char| {
        if letter.is_control() { letter.escape_default().to_string() } else { letter.to_string() }
    };
    if text.contains(char::is_control) { text.chars().map(escape).collect() } else { text.to_owned() }
}

fn cells_of(row: &impl Serialize) -> io::Result<Cells> {
    fn flatten(name: String, value: Value, cells: &mut Cells) {
        let join = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
        match value {
            Value::Object(members) if !members.is_empty() => {
                members.into_iter().for_each(|(key, member)| flatten(join(&key), member, cells));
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

fn csv(header: &Cells, rows: impl IntoIterator<Item = io::Result<Cells>>) -> io::Result<Vec<u8>> {
    let field = |(_, value): (String, Value)| match value {
        Value::Null => String::new(),
        // A spreadsheet would run such a cell as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", printable(&text))
        }
        Value::String(text) => printable(&text),
        other => other.to_string(),
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(header.iter().map(|(name, _)| name))?;
    for row in rows {
        writer.write_record(row?.into_iter().map(field))?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}

fn readable(name: &str, value: &Value) -> String {
    match (value, value.as_number().and_then(serde_json::Number::as_i128)) {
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
        _ if text.starts_with('/') => std::iter::once('…').chain(text.chars().skip(excess)).collect(),
        _ => text.chars().take(WIDEST_CELL - 1).chain(['…']).collect(),
    }
}

fn table(lines: &[Vec<String>], is_text: &[bool]) -> io::Result<Vec<u8>> {
    let width_of = |column: usize| lines.iter().map(|line| line[column].chars().count()).max().unwrap_or(0);
    // The last column needs no padding unless it is figures, and may be longer than padding can be.
    let widths = (0..is_text.len())
        .map(|column| if is_text[column] && column + 1 == is_text.len() { 0 } else { width_of(column) });
    let widths: Vec<usize> = widths.collect();
    let mut out = Vec::new();
    for line in lines {
        let cells = line.iter().zip(&widths).zip(is_text);
        let padded = cells.map(
            |((cell, &width), &is_text)| {
                if is_text { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
            },
        );
        writeln!(out, "{}", padded.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(out)
}
