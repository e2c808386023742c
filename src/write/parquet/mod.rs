//! Tables as Parquet.

mod data_set;
mod writer;

use std::io;

use rusqlite::types::ValueRef;
use serde_json::Value;

pub use self::data_set::{Partition, write_data_set};
use self::writer::{ColumnType, ParquetWriter};
use crate::table::{TableSource, Unit};

/// A table that is all in memory.
pub fn table_bytes(table: &impl TableSource) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    write_table(table, &mut bytes)?;
    Ok(bytes)
}

fn write_table(table: &impl TableSource, out: impl io::Write + Send) -> io::Result<()> {
    let mut types = vec![None; table.columns().len()];
    for row in 0..table.row_count() {
        for (widest, cell) in types.iter_mut().zip(table.cells(row)) {
            *widest = type_of(&cell).max(*widest);
        }
    }
    let columns = table.columns().iter().zip(types);
    let columns = Vec::from_iter(
        columns.map(|(column, found)| (column.key.as_str(), type_of_column(column.unit, found))),
    );
    let mut writer = ParquetWriter::new(out, &columns)?;
    for row in 0..table.row_count() {
        let cells = Vec::from_iter(table.cells(row).into_iter().zip(&columns).map(
            |(cell, &(_, kind))| match cell {
                Value::String(_) | Value::Null => cell,
                other if kind == ColumnType::Text => other.to_string().into(),
                other => other,
            },
        ));
        writer.push(cells.iter().map(value_of))?;
    }
    writer.finish()
}

fn type_of(cell: &Value) -> Option<ColumnType> {
    Some(match cell {
        Value::Null => return None,
        Value::Bool(_) => ColumnType::Flag,
        Value::Number(number) if number.is_i64() => ColumnType::Whole,
        Value::Number(_) => ColumnType::Real,
        _ => ColumnType::Text,
    })
}

/// The files of one data set must agree, also where one has no value in a column.
fn type_of_column(unit: Unit, found: Option<ColumnType>) -> ColumnType {
    let is_real = matches!(
        unit,
        Unit::Share
            | Unit::Percent
            | Unit::Ratio
            | Unit::Change
            | Unit::BytesPerSecond
            | Unit::FlopsPerSecond
    );
    let of_unit = if unit.is_text() {
        Some(ColumnType::Text)
    } else {
        is_real.then_some(ColumnType::Real)
    };
    found.max(of_unit).unwrap_or(ColumnType::Whole)
}

fn value_of(cell: &Value) -> ValueRef<'_> {
    match cell {
        Value::Bool(flag) => ValueRef::Integer((*flag).into()),
        Value::Number(number) => number.as_i64().map_or(
            ValueRef::Real(number.as_f64().unwrap_or(f64::NAN)),
            ValueRef::Integer,
        ),
        Value::String(text) => ValueRef::Text(text.as_bytes()),
        _ => ValueRef::Null,
    }
}
