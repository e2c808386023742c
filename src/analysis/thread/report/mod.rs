//! The report on a thread trace. No rule compares the times of two engines.

mod advice;
mod arithmetic;
mod culprits;
mod memory;
pub mod samples;
mod stalls;
mod waves;
mod wording;

use super::coverage::SourceCoverage;
use super::flow::{Flow, loop_costs, loop_table, phase_table};
use super::limiter::{TimeUse, verdict};
use super::pipes::{pipe_loads, pipe_table};
use super::registers::RegisterUse;
use super::source::SourceMap;
use crate::analysis::report::Report;
use crate::trace::thread::{Cost, Cut, Isa, Subset, ThreadTrace, Totals};
use crate::trace::{Progress, WaveId};

pub use samples::LEAST_SAMPLES;

const BASIS: &str = "Shares are of the time of the traced SIMDs. Waiting costs nothing while another wave computes. \
    For the tail and the slowest wave, shares are of their engine's time.";
const NO_LIMITER_FROM_SAMPLES: &str = "PC samples show where waves stand, but not whether other waves work meanwhile. \
    So they name no limiter: a thread trace does.";
const NO_LIMITER_WITHOUT_CODE: &str = "No limiter is named: too much of the time is in traps, or in tokens whose instruction is not known.";
const REGISTER_ROWS: usize = 25;

/// What the rules read.
struct Evidence<'a> {
    thread: &'a ThreadTrace,
    isa: &'a Isa,
    subset: Subset,
    progress: &'a Progress,
    totals: &'a Totals,
    /// By row of the ISA.
    costs: &'a [Cost],
    flow: &'a Flow,
    registers: &'a RegisterUse,
    time: &'a TimeUse,
    /// Slot by slot.
    waves: Vec<WaveId>,
}

impl Evidence<'_> {
    fn cycles_of(&self, wave: WaveId) -> i64 {
        self.thread.wave(wave).1.span().length().0
    }
}

/// Once `progress` is cancelled, the result is incomplete.
pub fn report(thread: &ThreadTrace, subset: Subset, progress: &Progress) -> Report {
    let flow = Flow::of(thread);
    let registers = RegisterUse::of(thread, &flow);
    let mut report = if thread.details.pc_sampling {
        report_on_samples(&thread.details.isa)
    } else {
        report_on_tokens(thread, subset, &flow, &registers, progress)
    };
    let sources = SourceMap::of(thread);
    let coverage = SourceCoverage::of(&sources, &flow);
    if !sources.is_empty() && flow.ran.contains(&true) && coverage.is_poor() {
        report.notes.push(format!(
            "The source lines say little here. {}",
            coverage.in_words()
        ));
    }
    let loops = loop_costs(thread, &flow, subset, progress);
    report.tables.push(loop_table(thread, &flow, &loops));
    report.tables.push(phase_table(&flow, &loops));
    report
        .tables
        .push(registers.table(&thread.details.isa, registers.fullest_rows(REGISTER_ROWS)));
    report.ranked()
}

fn report_on_samples(isa: &Isa) -> Report {
    Report {
        findings: samples::stalls(isa, true),
        basis: Some("Shares are of the PC samples."),
        notes: vec![NO_LIMITER_FROM_SAMPLES.to_owned()],
        ..Report::default()
    }
}

fn report_on_tokens(
    thread: &ThreadTrace,
    subset: Subset,
    flow: &Flow,
    registers: &RegisterUse,
    progress: &Progress,
) -> Report {
    let isa = &thread.details.isa;
    let totals = thread.totals(subset, Cut::Tokens, progress);
    let costs = totals.by_row(isa);
    let loads = pipe_loads(thread, subset, &costs);
    let time = TimeUse::of(thread, flow, subset, &totals, &loads, progress);
    let evidence = Evidence {
        thread,
        isa,
        subset,
        progress,
        totals: &totals,
        costs: &costs,
        flow,
        registers,
        time: &time,
        waves: thread.wave_ids_in(subset),
    };
    let (slowest, extremes) = waves::slowest_and_fastest(&evidence).unzip();
    let findings = [
        memory::waits(&evidence),
        memory::issue_stalls(&evidence),
        memory::spills(&evidence),
        stalls::draining(&evidence),
        stalls::barriers(&evidence),
        stalls::scalar_work(&evidence),
        stalls::instruction_fetch(&evidence),
        arithmetic::vector_work(&evidence),
        waves::tail(&evidence),
        slowest,
    ];
    let mut tables = vec![memory::load_table(&evidence)];
    tables.extend(extremes);
    tables.push(pipe_table(&loads));
    let limiter = verdict(thread, flow, subset, &time, &loads);
    let has_costs = totals.sum().latency > 0;
    let is_unexplained = limiter.is_none() && has_costs;
    Report {
        limiter,
        notes: Vec::from_iter(is_unexplained.then(|| NO_LIMITER_WITHOUT_CODE.to_owned())),
        findings: findings.into_iter().flatten().collect(),
        basis: has_costs.then_some(BASIS),
        tables,
        ..Report::default()
    }
}
