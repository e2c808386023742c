//! Tables with typed columns, which the window, the terminal, CSV and the report's page all read.

mod finished;
mod projection;
mod record;
mod spot;
mod unit;

use serde_json::Value;

pub use finished::{Row, Table};
pub use projection::Projection;
pub use record::{Record, Records};
pub use spot::Spot;
pub use unit::Unit;

#[derive(Clone, Debug)]
pub struct Column {
    /// In JSON and CSV.
    pub key: String,
    /// Empty for a column that only programs get.
    pub title: String,
    pub unit: Unit,
}

impl Column {
    pub fn new(key: &str, title: &str, unit: Unit) -> Self {
        Self {
            key: key.to_owned(),
            title: title.to_owned(),
            unit,
        }
    }
}

/// A table that makes a row only when it is asked for.
pub trait TableSource {
    fn columns(&self) -> &[Column];

    fn row_count(&self) -> usize;

    /// One for each column.
    fn cells(&self, row: usize) -> Vec<Value>;

    /// One row, with the keys of the columns.
    fn json_object(&self, row: usize) -> Value {
        let keys = self.columns().iter().map(|column| column.key.clone());
        keys.zip(self.cells(row)).collect()
    }

    fn to_json(&self) -> Value {
        (0..self.row_count())
            .map(|row| self.json_object(row))
            .collect()
    }
}

/// The cells of a row, from values of any type.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$(serde_json::Value::from($cell)),*] };
}
pub(crate) use cells;
