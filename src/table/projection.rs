//! Some columns and rows of another table.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{Column, TableSource};

pub struct Projection<'a> {
    source: &'a dyn TableSource,
    /// In `source`, as are `rows`.
    positions: Vec<usize>,
    columns: Vec<Column>,
    /// `None` stands for all.
    rows: Option<&'a [usize]>,
}

impl<'a> Projection<'a> {
    /// Without the columns whose keys are `hidden`.
    pub fn new(
        source: &'a dyn TableSource,
        hidden: &BTreeSet<String>,
        rows: Option<&'a [usize]>,
    ) -> Self {
        let all = source.columns();
        let positions =
            Vec::from_iter((0..all.len()).filter(|&position| !hidden.contains(&all[position].key)));
        let columns = positions
            .iter()
            .map(|&position| all[position].clone())
            .collect();
        Self {
            source,
            positions,
            columns,
            rows,
        }
    }
}

impl TableSource for Projection<'_> {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn row_count(&self) -> usize {
        self.rows.map_or(self.source.row_count(), <[usize]>::len)
    }

    fn cells(&self, row: usize) -> Vec<Value> {
        let mut cells = self.source.cells(self.rows.map_or(row, |rows| rows[row]));
        self.positions
            .iter()
            .map(|&position| cells[position].take())
            .collect()
    }
}
