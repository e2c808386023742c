//! The command line for thread traces.

mod args;
mod figures;
mod shared;

use super::Failure;
use super::args::Input;
use super::output::Format;
use crate::analysis::thread::flow::{Flow, loop_costs, loop_table};
use crate::analysis::thread::waits::wait_rows;
use crate::analysis::thread::{isa_rows, wave_rows};
use crate::read::Preference;
use crate::trace::cache::Cache;
use crate::trace::thread::{Cut, ThreadTrace};
use crate::trace::{AnyTrace, Progress};

pub use args::Command;
pub use shared::SAMPLES_WITHOUT_TIMES;

/// Returns what to print.
pub fn run(command: Command, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    match command {
        Command::Waves(input) => {
            input.ask_thread(cache, |thread| Ok(format.records(&wave_rows(thread))?))
        }
        Command::Isa { part, sort, top } => part.ask(cache, |thread, subset| {
            let totals = figures::totals(thread, subset, Cut::Tokens);
            let mut rows = isa_rows(&thread.details.isa, &totals, sort);
            rows.truncate(top.unwrap_or(usize::MAX));
            Ok(format.records(&rows)?)
        }),
        Command::Hotspot {
            part,
            bins,
            first_line,
            last_line,
        } => part.ask(cache, |thread, subset| {
            let bins = figures::hotspot(thread, subset, bins, [first_line, last_line])?;
            Ok(format.records(&bins)?)
        }),
        Command::Loops(part) => part.ask(cache, |thread, subset| {
            let flow = Flow::of(thread);
            let costs = loop_costs(thread, &flow, subset, &Progress::default());
            Ok(format.readable_table(&loop_table(thread, &flow, &costs), usize::MAX)?)
        }),
        Command::Registers(input) => input.ask_thread(cache, |thread| {
            Ok(format.readable_table(&figures::registers(thread), usize::MAX)?)
        }),
        Command::Waits(part) => part.ask(cache, |thread, subset| {
            let totals = figures::totals(thread, subset, Cut::Tokens);
            Ok(format.records(&wait_rows(&totals))?)
        }),
        Command::Summary { part, hidden } => part.ask(cache, |thread, subset| {
            Ok(format.object(&figures::summary(thread, subset, hidden))?)
        }),
    }
}

impl Input {
    fn ask_thread<T>(
        &self,
        cache: &Cache,
        answer: impl Fn(&ThreadTrace) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.ask_any(Preference::Threads, cache, |opened| match &opened.trace {
            AnyTrace::Thread(thread) => answer(thread),
            other => Err(self.wrong_kind(other, "thread traces")),
        })
    }
}
