//! System traces.

mod commands;
mod exports;
mod filters;
mod folders;
mod formats;
mod hardware;
mod notes;
mod odd_records;
mod older_profilers;
mod perfetto;
mod projects;
mod pytorch;
mod reading;
mod runs;
mod samples;
mod saved_again;
mod tables;
mod timeline;
mod trimming;
