//! The command line for counter profiles.

mod commands;
mod shared;

pub use commands::{Command, run, statistics};
pub use shared::{ChosenWorkload, compare};
