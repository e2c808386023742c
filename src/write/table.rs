//! Rows as CSV, in which text from a trace stays text.

use std::io;
use std::ops::Range;

use serde_json::Value;

use crate::table::TableSource;

/// Control characters of a trace's text could otherwise drive the terminal.
pub fn printable(text: &str) -> String {
    let escape = |letter: char| {
        if letter.is_control() {
            letter.escape_default().to_string()
        } else {
            letter.to_string()
        }
    };
    if text.contains(char::is_control) {
        text.chars().map(escape).collect()
    } else {
        text.to_owned()
    }
}

pub fn csv(table: &impl TableSource) -> io::Result<Vec<u8>> {
    delimited(table, 0..table.row_count(), b',')
}

/// With tabs between the cells, as a spreadsheet takes them from the clipboard.
pub fn for_clipboard(table: &impl TableSource, rows: Range<usize>) -> String {
    let rows = rows.start..rows.end.min(table.row_count());
    // Writing to memory cannot fail.
    let text = delimited(table, rows, b'\t').unwrap_or_default();
    String::from_utf8_lossy(&text).into_owned()
}

fn delimited(table: &impl TableSource, rows: Range<usize>, delimiter: u8) -> io::Result<Vec<u8>> {
    let field = |value| match value {
        Value::Null => String::new(),
        // A spreadsheet would run such a cell as a formula.
        Value::String(text) if text.trim_start().starts_with(['=', '+', '-', '@']) => {
            format!("'{}", printable(&text))
        }
        Value::String(text) => printable(&text),
        other => other.to_string(),
    };
    let mut writer = csv::WriterBuilder::new()
        .delimiter(delimiter)
        .from_writer(Vec::new());
    writer.write_record(table.columns().iter().map(|column| &column.key))?;
    for row in rows {
        writer.write_record(table.cells(row).into_iter().map(field))?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
