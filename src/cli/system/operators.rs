//! The commands `operators`, `steps` and `memory`.

use super::args::Stretch;
use super::runs::note_sum_of_runs;
use crate::analysis::system::breakdown::{Breakdown, Scope};
use crate::analysis::system::memory::MemoryUse;
use crate::analysis::system::operators::Grouping;
use crate::analysis::system::steps::{CriticalPath, StepSource, step_table};
use crate::cli::Failure;
use crate::cli::output::Format;
use crate::cli::remarks::say;
use crate::table::Table;
use crate::text::format;
use crate::trace::cache::Cache;
use crate::trace::system::SystemTrace;
use crate::trace::{Progress, Span};

pub fn operators(
    stretch: &Stretch,
    by: Grouping,
    format: Format,
    cache: &Cache,
) -> Result<Vec<u8>, Failure> {
    stretch.print(format, cache, |system, range| {
        if !system.has_operators() {
            say("note", "This trace has no operators of PyTorch or JAX, so any ranges that it marks stand in for them.");
        }
        Ok(Breakdown::of(system, &Scope::of(range), &Progress::default()).table(system, by))
    })
}

pub fn steps(
    stretch: &Stretch,
    step_name: &str,
    critical_path: Option<i64>,
    format: Format,
    cache: &Cache,
) -> Result<Vec<u8>, Failure> {
    stretch.print(format, cache, |system, range| {
        let scope = Scope { range, step_name: step_name.to_owned() };
        let breakdown = Breakdown::of(system, &scope, &Progress::default());
        let Some(number) = critical_path else {
            let table = step_table(system, &breakdown.steps);
            match breakdown.missing_steps(&scope) {
                Some(note) => say("note", note),
                None if table.rows.is_empty() => say("note", "No range marks steps here, and no run of kernels repeats. Name the ranges with --step."),
                None if breakdown.steps[0].found_by == StepSource::Kernels => say("note", table.note),
                None => {}
            }
            return Ok(table);
        };
        let numbered = breakdown.steps.iter().filter(|step| step.number == number && step.pieces > 0);
        let step = numbered.max_by_key(|step| step.length()).ok_or_else(|| format!("There is no step {number} with GPU work."))?;
        let path = CriticalPath::of(system, step_name, step.key());
        say("note", format!("{}.", path.in_words()));
        Ok(path.table(system))
    })
}

pub fn memory(stretch: &Stretch, format: Format, cache: &Cache) -> Result<Vec<u8>, Failure> {
    stretch.print(format, cache, |system, range| {
        let MemoryUse { curves, tables: [_, holders] } = MemoryUse::of(system, range);
        if curves.is_empty() {
            say("note", "There are no allocations on a GPU here. Record them with profile_memory=True in torch.profiler.");
        }
        for curve in curves {
            let at = format::nanoseconds((curve.peak_time - system.details.span.start).0);
            say("note", format!("{} peaks with {} at {at}.", curve.gpu, format::bytes(curve.peak.allocated.cast_unsigned())));
        }
        Ok(holders)
    })
}

impl Stretch {
    fn print(
        &self,
        format: Format,
        cache: &Cache,
        table_of: impl Fn(&SystemTrace, Span) -> Result<Table, String>,
    ) -> Result<Vec<u8>, Failure> {
        self.input.ask_system(cache, |system, _| {
            note_sum_of_runs(system);
            let mut table = table_of(system, self.span_in(system)?)?;
            table.rows.truncate(self.top.unwrap_or(usize::MAX));
            Ok(format.readable_table(&table, usize::MAX)?)
        })
    }
}
