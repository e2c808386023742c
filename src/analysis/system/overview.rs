//! What a system trace holds.

use std::collections::BTreeMap;

use serde::Serialize;

use super::joins::{ThreadLink, thread_links};
use crate::analysis::counter_row::CounterRow;
use crate::trace::Warning;
use crate::trace::system::{BranchKind, Domain, SystemTrace, Track};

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
    /// Where there are several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub runs: Vec<RunInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<LeftOutInfo>,
    pub store_bytes: u64,
    pub warnings: Vec<Warning>,
}

#[derive(Debug, Serialize)]
pub struct RunInfo {
    /// What `--run` takes.
    pub run: usize,
    /// From the first event of the trace.
    pub at_ns: i64,
    pub duration_ns: i64,
    pub processes: String,
}

#[derive(Debug, Serialize)]
pub struct LeftOutInfo {
    pub path: String,
    pub reason: String,
}

fn runs(system: &SystemTrace) -> Vec<RunInfo> {
    let describe = |position: usize| {
        let span = system.details.runs[position].span;
        RunInfo {
            run: position + 1,
            at_ns: (span.start - system.details.span.start).0,
            duration_ns: span.length().0,
            processes: system.processes_of_run(position).join(", "),
        }
    };
    if system.runs().count() > 1 {
        system.runs().map(describe).collect()
    } else {
        Vec::new()
    }
}

pub fn info(system: &SystemTrace) -> SystemInfo {
    let details = &system.details;
    let count = |kind| {
        details
            .branches
            .iter()
            .filter(|branch| branch.kind == kind)
            .count()
    };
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
        runs: runs(system),
        left_out: Vec::from_iter(details.header.left_out.iter().map(|file| LeftOutInfo {
            path: file.path.clone(),
            reason: file.reason.clone(),
        })),
        store_bytes: system.trace.store_bytes(),
        warnings: system.trace.warnings().to_vec(),
    }
}

/// In order of name and track.
pub fn counter_rows<'a>(system: &'a SystemTrace) -> Vec<CounterRow<'a>> {
    let row = |track: &'a Track| {
        let counter = track.counter.as_ref()?;
        let samples = system.count_of(track);
        let min = counter.min;
        let max = counter.max;
        let mean = counter.mean;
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
    let mut rows: Vec<_> = system
        .tracks()
        .filter_map(|(_, track)| row(track))
        .collect();
    rows.sort_by_key(|row| (row.name, row.track));
    rows
}
