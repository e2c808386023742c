//! The panels of a counter profile.

pub mod comparison;
pub mod findings;
pub mod memory_chart;
pub mod metrics;
pub mod roofline;
pub mod speed_of_light;
pub mod summary;
