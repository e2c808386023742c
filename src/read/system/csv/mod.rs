//! What the CSV files of all three generations of rocprof share: headers, rows, numbers and statistics.

mod layout;
mod lines;
mod numbers;
mod row;
mod statistics;

pub use layout::{Layout, Table};
pub use lines::{first_times, for_each_row};
pub use row::Row;
pub use statistics::{read_statistics, warn_of_deviations};
