//! How a system trace answers the commands that take any trace.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;

use super::runs::note_sum_of_runs;
use crate::analysis::counter_row::CounterRow;
use crate::analysis::report::Report;
use crate::analysis::sql::SqlTables;
use crate::analysis::system::breakdown::Scope;
use crate::analysis::{self, RangeSpec};
use crate::cli::args::Input;
use crate::cli::input::with_progress;
use crate::cli::output::Format;
use crate::cli::remarks::say;
use crate::cli::trace_commands::TraceCommands;
use crate::read::ProjectFile;
use crate::state::system::host_offsets;
use crate::table::Unit;
use crate::trace::system::{BranchId, SystemTrace, TrackKind, Unmeasured};
use crate::trace::{AnyTrace, Progress, Span, Ticks, is_in_scratch};
use crate::write::export::Target;
use crate::write::parquet::Partition;
use crate::write::{self, Output};

const FILES_NAMED: usize = 5;

impl TraceCommands for SystemTrace {
    fn caveats(&self) -> Vec<String> {
        let mut caveats = SystemTrace::caveats(self);
        caveats.extend(left_out_of(self));
        caveats
    }

    fn narrowed(
        self: Arc<Self>,
        project: Option<&ProjectFile>,
        input: &Input,
    ) -> Result<AnyTrace, String> {
        input.counters.refuse()?;
        let mut system = self;
        if let Some(project) = project {
            let offsets = host_offsets(&project.json, &system);
            system = Arc::new(system.aligned_by_hand(&offsets));
        }
        if let Some(run) = input.run {
            system = Arc::new(system.only(run.choice_in(&system)?));
        }
        Ok(AnyTrace::System(system))
    }

    fn with_offsets(&self, offsets: &[(String, Ticks)]) -> Result<AnyTrace, String> {
        let mut by_host = BTreeMap::new();
        for (name, offset) in offsets {
            by_host.insert(host_named(self, name)?, *offset);
        }
        Ok(AnyTrace::System(Arc::new(self.aligned_by_hand(&by_host))))
    }

    fn span_of(&self, range: RangeSpec) -> Result<Span, String> {
        let span = range.resolve_in_system(self)?;
        if !span.overlaps(self.details.extent) {
            let length = self.details.span.length().0;
            return Err(format!(
                "The range lies outside the trace, which covers 0..{length} ns."
            ));
        }
        Ok(span)
    }

    fn note_sum_of_runs(&self) {
        note_sum_of_runs(self);
    }

    fn has_pc_samples(&self) -> bool {
        self.details.pc_samples > 0
    }

    fn sql_tables(self: Arc<Self>) -> Arc<dyn SqlTables> {
        self
    }

    fn partitions(self: Arc<Self>) -> Vec<Partition> {
        let header = &self.details.header;
        let mut by_rank = BTreeMap::<_, BTreeSet<usize>>::new();
        for (_, track) in self.tracks() {
            let source = track.place.source;
            by_rank
                .entry(header.ranks.get(&source).copied())
                .or_default()
                .insert(source);
        }
        let partition = |(rank, sources): (_, BTreeSet<usize>)| {
            let first_file = sources.first().and_then(|&first| header.sources.get(first));
            let whole = Arc::clone(&self);
            Partition {
                rank,
                origin: first_file
                    .map(|(file, _)| file.clone())
                    .filter(|file| !is_in_scratch(file)),
                tables: Box::new(move || Arc::new(whole.only_sources(sources.clone()))),
            }
        };
        by_rank.into_iter().map(partition).collect()
    }

    fn info(&self, format: Format) -> io::Result<Vec<u8>> {
        let units = [("start_ns", Unit::Instant), ("end_ns", Unit::Instant)];
        format.object_with_units(&analysis::system::info(self), &units)
    }

    fn counters(&self) -> Vec<CounterRow<'_>> {
        analysis::system::counter_rows(self)
    }

    fn report(&self, range: Span, step_name: &str) -> Report {
        let scope = Scope {
            range,
            step_name: step_name.to_owned(),
        };
        analysis::system::report::report(self, &scope, &Progress::default())
    }

    fn export(&self, target: Target, span: Span, output: &Output) -> io::Result<()> {
        if target == Target::Rocprofv3Csv {
            note_what_csv_lacks(self);
        }
        with_progress(|progress| write::system::export(self, target, span, output, progress))
    }
}

fn host_named(system: &SystemTrace, name: &str) -> Result<BranchId, String> {
    let hosts = system.details.clocks.keys().copied();
    let name_of = |host: BranchId| system.branch(host).name.as_str();
    hosts
        .clone()
        .find(|&host| name_of(host) == name)
        .ok_or_else(|| {
            let known = Vec::from_iter(hosts.map(name_of)).join(", ");
            format!("The trace has no host {name}. It has {known}.")
        })
}

/// Names the files that no warning does.
fn left_out_of(system: &SystemTrace) -> Option<String> {
    let files = Vec::from_iter(
        system
            .details
            .header
            .left_out
            .iter()
            .filter(|file| !file.is_warned_of),
    );
    let mut named = Vec::from_iter(
        files
            .iter()
            .take(FILES_NAMED)
            .map(|file| format!("{} {}", file.path, file.reason)),
    );
    if files.len() > FILES_NAMED {
        named.push(format!(
            "and {} more, which `info` lists",
            files.len() - FILES_NAMED
        ));
    }
    (!named.is_empty()).then(|| format!("Left out: {}.", named.join("; ")))
}

fn note_what_csv_lacks(system: &SystemTrace) {
    let has_open_ends = system
        .details
        .unmeasured
        .values()
        .any(|&cause| cause == Unmeasured::NeverEnds);
    let has_polled_counters = system
        .tracks()
        .any(|(_, track)| track.kind() == TrackKind::PolledCounter);
    for (is_lacking, what) in [
        (has_open_ends, "slices without an end"),
        (has_polled_counters, "polled counters"),
    ] {
        if is_lacking {
            say(
                "note",
                format!(
                    "CSV has no place for {what}, so those are left out. The other formats keep them."
                ),
            );
        }
    }
}
