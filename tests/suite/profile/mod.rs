//! Counter profiles.

mod comparing;
mod database;
mod findings;
mod metrics;
mod reading;
mod window;
