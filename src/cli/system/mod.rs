//! The command line for system traces.

mod args;
mod commands;
mod operators;
mod runs;
mod shared;

use super::Failure;
use super::args::Input;
use super::input::Opened;
use super::output::Format;
use crate::read::Preference;
use crate::trace::AnyTrace;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;

pub use args::Command;

/// Returns what to print.
pub fn run(command: Command, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    match command {
        Command::Stats(stretch) => commands::stats(&stretch, format, cache),
        Command::Events(events) => commands::events(&events, format, cache),
        Command::Operators { stretch, by } => operators::operators(&stretch, by, format, cache),
        Command::Steps {
            stretch,
            naming,
            critical_path,
        } => operators::steps(&stretch, naming.name(), critical_path, format, cache),
        Command::Memory(stretch) => operators::memory(&stretch, format, cache),
        Command::Samples { stretch, by } => commands::samples(&stretch, by, format, cache),
        Command::Trim {
            input,
            range,
            destination,
        } => {
            commands::trim(&input, range, &destination, cache)?;
            Ok(Vec::new())
        }
    }
}

impl Input {
    fn ask_system<T>(
        &self,
        cache: &Cache,
        answer: impl Fn(&SystemTrace, &Opened) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_any(Preference::System, cache, |opened| match &opened.trace {
            AnyTrace::System(system) => answer(system, opened),
            other => Err(self.wrong_kind(other, "system traces")),
        })
    }
}
