//! System traces.

mod commands;
mod filters;
mod formats;
mod notes;
mod projects;
mod reading;
mod samples;
mod tables;
mod timeline;
mod trimming;
