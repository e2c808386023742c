//! Copying the table of an analysis into SQLite.

use rusqlite::types::Value as SqlValue;
use rusqlite::{Connection, Result, params_from_iter};
use serde_json::Value;

use crate::table::Table;

/// Its name and its columns are the program's own, and no text from a trace.
pub fn create(connection: &Connection, table: &Table) -> Result<()> {
    let columns = Vec::from_iter(
        table
            .columns
            .iter()
            .map(|column| format!("\"{}\"", column.key)),
    );
    let name = table.key;
    connection.execute(&format!("CREATE TABLE {name} ({})", columns.join(", ")), [])?;
    let places = vec!["?"; columns.len()].join(", ");
    let mut insert = connection.prepare(&format!("INSERT INTO {name} VALUES ({places})"))?;
    for row in &table.rows {
        insert.execute(params_from_iter(row.cells.iter().map(sql_value)))?;
    }
    Ok(())
}

fn sql_value(cell: &Value) -> SqlValue {
    match cell {
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number
            .as_i64()
            .map_or(number.as_f64().into(), SqlValue::from),
        Value::String(text) => text.clone().into(),
        Value::Null | Value::Array(_) | Value::Object(_) => SqlValue::Null,
    }
}
