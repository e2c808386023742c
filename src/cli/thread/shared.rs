//! How a thread trace answers the commands that take any trace.

use std::io;
use std::sync::Arc;

use crate::analysis::counter_row::CounterRow;
use crate::analysis::report::Report;
use crate::analysis::sql::SqlTables;
use crate::analysis::thread::counters::{HOW_TO_RECORD_COUNTERS, counter_rows};
use crate::analysis::{self, RangeSpec};
use crate::cli::args::Input;
use crate::cli::input::with_progress;
use crate::cli::output::Format;
use crate::cli::remarks::say;
use crate::cli::trace_commands::TraceCommands;
use crate::read::ProjectFile;
use crate::trace::thread::{Subset, ThreadTrace};
use crate::trace::{AnyTrace, Progress, Span, Ticks};
use crate::write::export::Target;
use crate::write::{self, Output};

pub const SAMPLES_WITHOUT_TIMES: &str =
    "The samples of a ui_output folder have no times for --range.";

impl TraceCommands for ThreadTrace {
    fn caveats(&self) -> Vec<String> {
        let caveat = if self.target_cu_got_no_work() {
            "The trace has occupancy but no waves: the target CU got no work."
        } else if self.details.pc_sampling {
            "The folder holds PC samples, which have no waves and no tokens."
        } else if self.details.listed_waves == 0 {
            "The trace has neither waves nor occupancy: the kernel did not run there, or decoding failed."
        } else {
            return Vec::new();
        };
        vec![caveat.to_owned()]
    }

    fn narrowed(
        self: Arc<Self>,
        _: Option<&ProjectFile>,
        input: &Input,
    ) -> Result<AnyTrace, String> {
        input.counters.refuse()?;
        match input.run {
            Some(_) => Err(
                "--run is for system traces. --dispatch chooses among thread traces.".to_owned(),
            ),
            None => Ok(AnyTrace::Thread(self)),
        }
    }

    fn with_offsets(&self, _: &[(String, Ticks)]) -> Result<AnyTrace, String> {
        Err("--offset is for the hosts of a system trace.".to_owned())
    }

    fn span_of(&self, range: RangeSpec) -> Result<Span, String> {
        if self.details.pc_sampling {
            return Err(SAMPLES_WITHOUT_TIMES.to_owned());
        }
        range.resolve_in_thread(self)
    }

    fn has_pc_samples(&self) -> bool {
        self.details.pc_sampling
    }

    fn sql_tables(self: Arc<Self>) -> Arc<dyn SqlTables> {
        self
    }

    fn info(&self, format: Format) -> io::Result<Vec<u8>> {
        format.object(&analysis::thread::info(self))
    }

    fn counters(&self) -> Vec<CounterRow<'_>> {
        if self.trace.counters().is_empty() {
            say("note", HOW_TO_RECORD_COUNTERS);
        }
        counter_rows(&self.trace)
    }

    fn report(&self, span: Span, _step_name: &str) -> Report {
        analysis::thread::report::report(
            self,
            Subset {
                span,
                ..Subset::ALL
            },
            &Progress::default(),
        )
    }

    fn export(&self, target: Target, span: Span, output: &Output) -> io::Result<()> {
        with_progress(|progress| write::thread::export(self, target, span, output, progress))
    }
}
