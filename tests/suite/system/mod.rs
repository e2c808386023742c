//! System traces.

mod commands;
mod filters;
mod notes;
mod projects;
mod reading;
mod tables;
mod timeline;
mod trimming;
