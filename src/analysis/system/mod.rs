//! Questions put to a system trace.

mod advice;
mod caveats;
mod column;
mod details;
pub mod diff;
mod filter;
mod group;
mod histogram;
pub mod joins;
mod overview;
mod predicate;
mod query;
mod query_table;
mod range;
pub mod report;
mod row;
mod sample_table;
pub mod sampled_code;
pub mod samples;
mod scan;
mod search;
mod sql_tables;

pub use column::{Column, Subject};
pub use details::{EventDetails, Section, track_sections};
pub use filter::Filter;
pub use group::Group;
pub use histogram::Histogram;
pub use overview::{SystemInfo, counter_rows, info};
pub use query::{Grouping, Query, QueryResult, Sort};
pub use query_table::QueryTable;
pub use row::{Cell, EventRow};
pub use sample_table::sample_table;
pub use scan::Extract;
pub use search::Matches;
