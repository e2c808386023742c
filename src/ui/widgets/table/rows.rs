//! What the table widget needs beyond the cells of a table.

use crate::table::{Column, TableSource};

/// A table, in the order in which it is shown.
pub trait GridRows: TableSource {
    /// One for each column.
    fn texts(&self, row: usize) -> Vec<String>;

    fn is_selected(&self, row: usize) -> bool;

    /// The line of a row's menu that leads to its place in the trace.
    fn go_to_label(&self, row: usize) -> Option<&'static str>;

    fn title(&self, column: &Column) -> String {
        column.title.clone()
    }

    /// With the rows that will be fetched once they are scrolled to.
    fn scrolled_count(&self) -> usize {
        self.row_count()
    }

    fn can_group_by(&self, _column: usize) -> bool {
        false
    }
}
