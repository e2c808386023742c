//! The report on a system trace. Each GPU is studied alone, and their sums are joined.

mod evidence;
mod framework;
mod gpu_time;
mod idle;
mod idle_lanes;
mod kernels;
mod launched;
pub mod limits;
mod losses;
mod messages;
mod ranges;
mod ranks;
mod stretches;
mod tables;

use rustc_hash::FxHashMap;

use super::advice::how_to_record_gpu_work;
use super::breakdown::{Breakdown, Scope};
use super::memory::MemoryUse;
use super::operators::charts::{self, FlameNode};
use super::operators::{Grouping, shape_rows};
use super::samples::{By, SampleQuery};
use super::steps::{Step, StepKey, step_table};
use crate::analysis::flame::Flame;
use crate::analysis::report::Report;
use crate::analysis::roofline::Roofline;
use crate::analysis::thread::report::samples;
use crate::table::Table;
use crate::text::format::nanoseconds;
use crate::trace::Progress;
use crate::trace::system::SystemTrace;
use evidence::Evidence;

pub use launched::Launched;
pub use ranks::basis_in_words;

const NO_KERNELS: &str = "No kernels were traced, so what looks idle may not be.";

/// A report, and what the panels draw of the same study.
pub struct Study {
    pub report: Report,
    pub steps: Vec<Step>,
    pub step_table: Table,
    /// By [`Grouping`].
    pub operator_tables: [Table; 5],
    /// How long the other ranks waited for each step.
    pub caused_waiting: FxHashMap<StepKey, i64>,
    pub flame: Flame<FlameNode>,
    pub roofline: Roofline,
}

/// With the tables of steps, operators and memory, where the trace has those.
pub fn report(system: &SystemTrace, scope: &Scope, progress: &Progress) -> Report {
    let study = Study::of(system, scope, progress);
    let mut report = study.report;
    let operator_tables = study
        .operator_tables
        .into_iter()
        .filter(|_| system.has_operators());
    let further = [study.step_table]
        .into_iter()
        .chain(operator_tables)
        .chain(MemoryUse::of(system, scope.range).tables);
    report
        .tables
        .extend(further.filter(|table| !table.rows.is_empty()));
    report
}

impl Study {
    /// Once `progress` is cancelled, the result is incomplete.
    pub fn of(system: &SystemTrace, scope: &Scope, progress: &Progress) -> Self {
        let (breakdown, of_each_gpu) = Breakdown::with(system, scope, progress, Evidence::of);
        let evidence = of_each_gpu
            .into_iter()
            .fold(Evidence::default(), Evidence::join);
        let mut report = report_of(system, scope, &breakdown, &evidence);
        let whole = evidence
            .gpus
            .iter()
            .map(|gpu| i128::from(gpu.length()))
            .sum();
        let caused_waiting =
            ranks::add_to(&mut report, system, scope.range, whole, &evidence.messages);
        add_pc_samples(&mut report, system, scope, progress);
        let shapes = shape_rows(&breakdown.usage, system);
        Self {
            report: report.ranked(),
            step_table: step_table(system, &breakdown.steps),
            operator_tables: Grouping::ALL.map(|grouping| breakdown.table(system, grouping)),
            caused_waiting,
            flame: charts::flame(&breakdown.usage, system),
            roofline: charts::roofline(&shapes),
            steps: breakdown.steps,
        }
    }
}

fn report_of(
    system: &SystemTrace,
    scope: &Scope,
    breakdown: &Breakdown<'_>,
    evidence: &Evidence,
) -> Report {
    let judged = &evidence.judged;
    let mut findings = judged
        .losses
        .findings(system, &judged.gaps_by_rule, judged.ticks);
    findings.extend(judged.cases.findings(judged.ticks, judged.most_steps));
    let shapes = if evidence.leaves_out_work {
        shape_rows(&breakdown.usage.only_steady(), system)
    } else {
        shape_rows(&breakdown.usage, system)
    };
    findings.extend(framework::far_from_roof(&shapes, judged.ticks));
    let basis = if evidence.leaves_out_work {
        "Findings are about the steady steps, and shares are of the GPUs' time in those."
    } else {
        "Shares are of the GPUs' time, from the first work of each to its last."
    };
    let mut report = Report {
        findings,
        basis: (!evidence.gpus.is_empty()).then_some(basis),
        tables: vec![
            tables::gpu_table(&evidence.gpus),
            tables::idle_table(system, &evidence.idle),
            tables::gap_table(system, &evidence.idle),
            ranges::range_table(system, &evidence.ranges),
        ],
        gpus: evidence.gpus.clone(),
        ..Report::default()
    };
    let uncounted = evidence
        .gpus
        .iter()
        .map(|gpu| gpu.span.length().0 - gpu.length())
        .max()
        .unwrap_or(0);
    if !system.has_kernels() {
        report.findings = Vec::new();
        report.basis = None;
        let header = &system.details.header;
        // Statistics have kernels, and the trace's own caveat says that they have no times.
        if header.statistics.is_empty() || system.event_count() > 0 {
            report.notes.push(format!(
                "{NO_KERNELS} {}",
                how_to_record_gpu_work(header.recorder)
            ));
        }
    } else if let Some(busiest) = evidence.busiest {
        report.busiest = Some(busiest);
        let [from, to] =
            [busiest.start, busiest.end].map(|time| (time - system.details.span.start).0);
        report.notes.push(format!(
            "A few long pauses, such as those of start-up, take most of this time. Most work lies in the range {}us..{}us.",
            from / 1000, to / 1000 + 1
        ));
    }
    if uncounted > 0 {
        report.notes.push(format!(
            "A GPU's time leaves out the gaps between two processes and those to far times, which take {}.",
            nanoseconds(uncounted)
        ));
    }
    report.notes.extend(breakdown.missing_steps(scope));
    report
}

fn add_pc_samples(report: &mut Report, system: &SystemTrace, scope: &Scope, progress: &Progress) {
    if system.details.pc_samples > 0 {
        let sampled = SampleQuery {
            span: scope.range,
            dispatches: Vec::new(),
            by: By::Instruction,
            focus: None,
        }
        .run(system, progress);
        report.findings.extend(
            samples::stalls(&sampled.code, false)
                .into_iter()
                .chain(idle_lanes::idle_lanes(&sampled)),
        );
        report.basis = report.basis.filter(|_| sampled.total == 0).or((sampled.total > 0).then_some(
            "Shares are of the PC samples where a finding counts those, and else of the GPUs' time.",
        ));
    }
}
