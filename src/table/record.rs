//! A list of structs as a table.

use serde_json::Value;

use super::{Column, TableSource, Unit};

/// A struct that is one row of a table.
pub trait Record {
    /// The key and the unit of each cell.
    const COLUMNS: &'static [(&'static str, Unit)];

    fn cells(&self) -> Vec<Value>;
}

pub struct Records<'a, R> {
    columns: Vec<Column>,
    records: &'a [R],
}

impl<'a, R: Record> Records<'a, R> {
    pub fn new(records: &'a [R]) -> Self {
        let columns = R::COLUMNS
            .iter()
            .map(|&(key, unit)| Column::new(key, key, unit));
        Self {
            columns: columns.collect(),
            records,
        }
    }
}

impl<R: Record> TableSource for Records<'_, R> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn row_count(&self) -> usize {
        self.records.len()
    }

    fn cells(&self, row: usize) -> Vec<Value> {
        self.records[row].cells()
    }
}
