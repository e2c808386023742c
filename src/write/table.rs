//! Rows as CSV, in which text from a trace stays text.

use std::io;

use serde_json::Value;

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

/// With tabs for a `delimiter`, a spreadsheet takes it from the clipboard.
pub fn csv(
    header: &[&str],
    rows: impl Iterator<Item = Vec<Value>>,
    delimiter: u8,
) -> io::Result<Vec<u8>> {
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
    writer.write_record(header)?;
    for row in rows {
        writer.write_record(row.into_iter().map(field))?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
