//! A table whose rows are all in memory.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::{Column, Spot, TableSource, Unit};
use crate::text::distinct;

#[derive(Clone, Debug)]
pub struct Row {
    pub cells: Vec<Value>,
    pub spot: Option<Spot>,
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub key: &'static str,
    pub title: &'static str,
    /// What its figures mean.
    pub note: &'static str,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

impl Table {
    /// `columns` are keys, titles and units.
    pub fn new(
        key: &'static str,
        title: &'static str,
        note: &'static str,
        columns: &[(&str, &str, Unit)],
    ) -> Self {
        let columns = columns
            .iter()
            .map(|&(key, title, unit)| Column::new(key, title, unit));
        Self {
            key,
            title,
            note,
            columns: columns.collect(),
            rows: Vec::new(),
        }
    }

    pub fn push(&mut self, cells: Vec<Value>, spot: Option<Spot>) {
        debug_assert_eq!(cells.len(), self.columns.len());
        self.rows.push(Row { cells, spot });
    }

    /// The columns for people, each with its position.
    pub fn shown(&self) -> impl Iterator<Item = (usize, &Column)> + Clone {
        self.columns
            .iter()
            .enumerate()
            .filter(|(_, column)| !column.title.is_empty())
    }

    /// For each kernel in the table, as little of its name as tells it from the others.
    pub fn short_kernel_names(&self) -> FxHashMap<String, String> {
        let mut names = BTreeSet::new();
        for (position, _) in self
            .shown()
            .filter(|(_, column)| column.unit == Unit::Kernel)
        {
            names.extend(
                self.rows
                    .iter()
                    .filter_map(|row| row.cells[position].as_str()),
            );
        }
        let names = Vec::from_iter(names);
        let shortened = distinct::kernel_names(&names);
        names
            .into_iter()
            .map(str::to_owned)
            .zip(shortened)
            .collect()
    }

    /// A text for each column. `kernel_names` are those of [`Self::short_kernel_names`].
    pub fn readable_row(
        &self,
        row: usize,
        kernel_names: &FxHashMap<String, String>,
    ) -> Vec<String> {
        let text_of = |(column, cell): (&Column, &Value)| match cell
            .as_str()
            .and_then(|name| kernel_names.get(name))
        {
            Some(short) if column.unit == Unit::Kernel => short.clone(),
            _ => column.unit.readable(cell),
        };
        self.columns
            .iter()
            .zip(&self.rows[row].cells)
            .map(text_of)
            .collect()
    }

    /// The positions of the rows: numbers from the largest down, then texts from the first up.
    pub fn order_by(&self, column: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.rows.len());
        let rank = |cell: &Value| {
            (
                !cell.is_number(),
                cell.as_bool() != Some(true),
                cell.is_null(),
            )
        };
        order.sort_by(|&left, &right| {
            let [left, right] = [left, right].map(|row| &self.rows[row].cells[column]);
            let by_size = right
                .as_f64()
                .partial_cmp(&left.as_f64())
                .unwrap_or(Ordering::Equal);
            rank(left)
                .cmp(&rank(right))
                .then(by_size)
                .then(right.as_i64().cmp(&left.as_i64()))
                .then(left.as_str().cmp(&right.as_str()))
        });
        order
    }
}

impl TableSource for Table {
    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn row_count(&self) -> usize {
        self.rows.len()
    }

    fn cells(&self, row: usize) -> Vec<Value> {
        self.rows[row].cells.clone()
    }
}
