//! The result of a query as a table, whose cells are read from the trace row by row.

use serde_json::Value;

use super::{Column, QueryResult};
use crate::table::{self, TableSource};
use crate::trace::system::SystemTrace;

pub struct QueryTable<'a> {
    system: &'a SystemTrace,
    result: &'a QueryResult,
    selected_columns: &'a [Column],
    columns: Vec<table::Column>,
}

impl QueryResult {
    pub fn table<'a>(
        &'a self,
        system: &'a SystemTrace,
        selected_columns: &'a [Column],
    ) -> QueryTable<'a> {
        let subject = self.subject();
        let describe = |column: &Column| {
            table::Column::new(
                column.key(subject),
                column.title(subject),
                column.unit(subject),
            )
        };
        QueryTable {
            system,
            result: self,
            selected_columns,
            columns: selected_columns.iter().map(describe).collect(),
        }
    }
}

impl TableSource for QueryTable<'_> {
    fn columns(&self) -> &[table::Column] {
        &self.columns
    }

    fn row_count(&self) -> usize {
        self.result.listed()
    }

    fn cells(&self, row: usize) -> Vec<Value> {
        let cell = |&column: &Column| self.result.cell(self.system, row, column).into();
        self.selected_columns.iter().map(cell).collect()
    }
}
