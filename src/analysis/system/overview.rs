//! What a system trace holds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::joins::{ThreadLink, thread_links};
use crate::analysis::counters::CounterRow;
use crate::trace::Warning;
use crate::trace::system::{Basis, BranchKind, Domain, SystemTrace, Track};

pub const NO_GPU_WORK: &str = "This trace has no GPU work: no kernels, copies or allocations. Record them with \
    rocprofv3 --kernel-trace --memory-copy-trace, or all at once with --runtime-trace.";
const ONLY_STATISTICS: &str =
    "These files hold statistics and no trace. The figures are the profiler's own, and there is no timeline.";
pub const HOSTS_APART: &str =
    "No file says how the clocks of these hosts relate, so the first events of all are put side by side.";

#[derive(Debug, Serialize)]
pub struct SystemInfo {
    pub kind: &'static str,
    pub format: String,
    pub synthetic: bool,
    pub events: u64,
    pub events_by_domain: BTreeMap<&'static str, u64>,
    pub counter_samples: u64,
    pub flows: u64,
    pub pc_samples: u64,
    /// As recorded.
    pub start_ns: Option<i64>,
    pub end_ns: Option<i64>,
    pub hosts: usize,
    pub processes: usize,
    pub tracks: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thread_traces: Vec<ThreadLink>,
    pub store_bytes: u64,
    pub warnings: Vec<Warning>,
}

pub fn info(system: &SystemTrace) -> SystemInfo {
    let details = &system.details;
    let count = |kind| details.branches.iter().filter(|branch| branch.kind == kind).count();
    SystemInfo {
        kind: "system-trace",
        format: details.header.format.clone(),
        synthetic: details.header.synthetic,
        events: system.event_count(),
        events_by_domain: Domain::NAMES
            .into_iter()
            .zip(details.events_by_domain)
            .filter(|&(_, count)| count > 0)
            .collect(),
        counter_samples: details.header.counter_samples,
        flows: details.flows,
        pc_samples: details.pc_samples,
        start_ns: details.recorded.map(|span| span.start.0),
        end_ns: details.recorded.map(|span| span.end.0),
        hosts: count(BranchKind::Host),
        processes: count(BranchKind::Process),
        tracks: details.tracks.len(),
        thread_traces: thread_links(system),
        store_bytes: system.trace.store_bytes(),
        warnings: system.trace.warnings().to_vec(),
    }
}

/// In order of name and track.
pub fn counter_rows<'a>(system: &'a SystemTrace) -> Vec<CounterRow<'a>> {
    let row = |track: &'a Track| {
        let (counter, samples) = (track.counter.as_ref()?, system.count_of(track));
        let (min, max, mean) = (counter.min, counter.max, counter.mean);
        Some(CounterRow {
            name: &track.label,
            track: &track.name,
            unit: &counter.unit,
            samples,
            min,
            max,
            mean,
        })
    };
    let mut rows: Vec<_> = system.details.tracks.iter().filter_map(row).collect();
    rows.sort_by_key(|row| (row.name, row.track));
    rows
}

impl SystemTrace {
    /// What a reader must know before believing the picture.
    pub fn caveats(&self) -> impl Iterator<Item = &'static str> {
        let has_work = Domain::ALL
            .into_iter()
            .zip(self.details.events_by_domain)
            .any(|(domain, count)| domain.is_device_work() && count > 0);
        let has_only_statistics = self.event_count() == 0 && !self.details.header.statistics.is_empty();
        let lack = if has_only_statistics { ONLY_STATISTICS } else { NO_GPU_WORK };
        let are_apart = self.details.clocks.values().any(|clock| clock.basis == Basis::FirstEvents);
        [(!has_work).then_some(lack), are_apart.then_some(HOSTS_APART)].into_iter().flatten()
    }
}
