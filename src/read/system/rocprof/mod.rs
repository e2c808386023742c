//! The older profilers: the CSV files and the database of rocprof v1, and the CSV files of
//! rocprofv2.

mod csv;
mod database;
mod processes;

pub use csv::RocprofCsv;
pub use database::{has_its_tables, read as read_database};
