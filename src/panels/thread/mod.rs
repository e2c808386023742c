//! The panels of a thread trace.

pub mod comparison;
pub mod compute_unit;
pub mod counters;
pub mod curves;
pub mod dispatches;
pub mod explorer;
pub mod findings;
pub mod flame;
pub mod global;
pub mod hotspot;
pub mod iteration;
pub mod loop_explorer;
pub mod loops;
pub mod needs;
pub mod occupancy;
pub mod readout;
pub mod registers;
pub mod rows;
pub mod samples;
pub mod summary;
pub mod utilization;
pub mod wave_states;
