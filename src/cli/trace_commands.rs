//! What the commands for any trace need from each kind of trace.

use std::io;
use std::sync::Arc;

use super::args::Input;
use super::output::Format;
use crate::analysis::RangeSpec;
use crate::analysis::counter_row::CounterRow;
use crate::analysis::report::Report;
use crate::analysis::sql::SqlTables;
use crate::read::ProjectFile;
use crate::trace::{AnyTrace, Span, Ticks};
use crate::write::Output;
use crate::write::export::Target;
use crate::write::parquet::Partition;

pub trait TraceCommands {
    /// What a user must know before believing any figure of the trace.
    fn caveats(&self) -> Vec<String>;

    /// The trace as a project's settings and the flags of `input` leave it.
    fn narrowed(
        self: Arc<Self>,
        project: Option<&ProjectFile>,
        input: &Input,
    ) -> Result<AnyTrace, String>;

    /// The trace with the clocks of some hosts moved, as by `--offset`.
    fn with_offsets(&self, offsets: &[(String, Ticks)]) -> Result<AnyTrace, String>;

    /// What `--range` names, on the shared clock.
    fn span_of(&self, range: RangeSpec) -> Result<Span, String>;

    /// Says so if a sum over the trace mixes several runs, or takes one of several workloads.
    fn note_sum_of_runs(&self) {}

    fn has_pc_samples(&self) -> bool;

    fn sql_tables(self: Arc<Self>) -> Arc<dyn SqlTables>;

    /// Its tables, rank by rank.
    fn partitions(self: Arc<Self>) -> Vec<Partition> {
        let tables = self.sql_tables();
        vec![Partition {
            rank: None,
            origin: None,
            tables: Box::new(move || Arc::clone(&tables)),
        }]
    }

    fn info(&self, format: Format) -> io::Result<Vec<u8>>;

    fn counters(&self) -> Vec<CounterRow<'_>>;

    /// `step_name` is what `--step` gave.
    fn report(&self, span: Span, step_name: &str) -> Report;

    fn export(&self, target: Target, span: Span, output: &Output) -> io::Result<()>;
}
