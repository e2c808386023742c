//! The one widget for tables, and the controls around it.

mod browser;
mod export;
mod grid;
mod picker;
mod rows;
mod widths;

pub use browser::TableBrowser;
pub use export::{csv_file, csv_text, export_buttons};
pub use grid::{Grid, GridEvent, GridState, SortMark};
pub use picker::TablePicker;
pub use rows::GridRows;
