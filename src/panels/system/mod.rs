//! The panels of a system trace.

pub mod clock_offsets;
pub mod comparison;
pub mod durations;
pub mod event_table;
pub mod findings;
pub mod gpu_bars;
pub mod gpu_time;
pub mod query_rows;
pub mod query_view;
pub mod ranks;
pub mod report;
pub mod sample_figures;
pub mod sample_shares;
pub mod sample_table;
pub mod samples;
pub mod scope;
pub mod summary;
pub mod timeline;
pub mod track_details;
