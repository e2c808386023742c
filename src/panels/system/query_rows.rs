//! The rows of a query on a system trace, as the table widget reads them.

use serde_json::Value;

use crate::analysis::system::{Cell, Column, QueryResult, QueryTable, Subject};
use crate::state::system::SystemDocument;
use crate::table::{self, Spot, TableSource, Unit};
use crate::text::format::{decimal, grouped};
use crate::ui::widgets::GridRows;

/// How many rows of a table are fetched, as it is scrolled ever further.
pub const ROW_LIMITS: [usize; 3] = [1 << 13, 1 << 17, 1 << 21];

pub struct QueryRows<'a> {
    document: &'a SystemDocument,
    result: &'a QueryResult,
    pub columns: &'a [Column],
    table: QueryTable<'a>,
}

impl<'a> QueryRows<'a> {
    pub fn new(
        document: &'a SystemDocument,
        result: &'a QueryResult,
        columns: &'a [Column],
    ) -> Self {
        Self {
            document,
            result,
            columns,
            table: result.table(&document.system, columns),
        }
    }

    /// A group has none.
    pub fn spot(&self, row: usize) -> Option<Spot> {
        let row = self.result.rows.get(row)?;
        Some(match self.result.subject() {
            Subject::Events => Spot::Event(row.id),
            Subject::Samples => Spot::Sample(row.id.track, row.start),
        })
    }

    fn text(&self, row: usize, column: Column) -> String {
        let subject = self.result.subject();
        let first = self.result.rows.get(row).or(self
            .result
            .groups
            .get(row)
            .map(|group| &group.first));
        if let (Column::Name, Subject::Events, Some(first)) = (column, subject, first) {
            return self.document.short_name(first.name, first.class).to_owned();
        }
        match self.result.cell(&self.document.system, row, column) {
            Cell::Text(text) => text.to_owned(),
            Cell::Whole(number) => grouped(number),
            Cell::Real(percent) if column == Column::Percent => format!("{percent:.2}%"),
            Cell::Real(time) if column.is_time(subject) => grouped(time.round() as i128),
            Cell::Real(value) => decimal(value),
            Cell::Unknown => "-".to_owned(),
        }
    }
}

impl TableSource for QueryRows<'_> {
    fn columns(&self) -> &[table::Column] {
        self.table.columns()
    }

    fn row_count(&self) -> usize {
        self.table.row_count()
    }

    fn cells(&self, row: usize) -> Vec<Value> {
        self.table.cells(row)
    }
}

impl GridRows for QueryRows<'_> {
    fn texts(&self, row: usize) -> Vec<String> {
        self.columns
            .iter()
            .map(|&column| self.text(row, column))
            .collect()
    }

    fn is_selected(&self, row: usize) -> bool {
        let mut selected = self
            .document
            .selected
            .iter()
            .flat_map(|details| [Some(details.event), details.twin])
            .flatten();
        selected.any(|event| self.spot(row) == Some(Spot::Event(event.id)))
    }

    fn go_to_label(&self, row: usize) -> Option<&'static str> {
        self.spot(row).map(|spot| {
            if matches!(spot, Spot::Event(_)) {
                "Go To Event"
            } else {
                "Go To Sample"
            }
        })
    }

    /// Times are exact, so their unit is in the title.
    fn title(&self, column: &table::Column) -> String {
        let is_time = matches!(column.unit, Unit::Instant | Unit::Nanoseconds);
        if is_time {
            format!("{}, ns", column.title)
        } else {
            column.title.clone()
        }
    }

    fn scrolled_count(&self) -> usize {
        self.result.count.min(ROW_LIMITS[2] as u64) as usize
    }

    fn can_group_by(&self, column: usize) -> bool {
        self.result.query.grouping.is_none() && !self.columns[column].is_of_group()
    }
}
