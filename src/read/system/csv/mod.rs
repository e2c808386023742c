//! What the CSV files of all three generations of rocprof share: headers, rows, numbers and
//! statistics.

mod inspect;
mod layout;
mod lines;
mod row;
mod statistics;

pub use inspect::{EXTENSIONS, confidence, inspect};
pub use layout::{Layout, Table};
pub use lines::{UNFIT_ROW, for_each_row};
pub use row::CsvRow;
pub use statistics::{read_statistics, warn_of_deviations};
