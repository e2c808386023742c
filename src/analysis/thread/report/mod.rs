//! The report on a thread trace. No rule compares the times of two engines.

mod hot_loop;
pub mod samples;
mod stalls;
mod waves;
mod wording;

use super::line_costs::{LineCost, line_costs};
use crate::analysis::report::Report;
use crate::trace::thread::{Cut, Instruction, Subset, ThreadTrace, TokenType};
use crate::trace::{Progress, WaveId};

pub use samples::LEAST_SAMPLES;

/// What the rules read.
struct Evidence<'a> {
    thread: &'a ThreadTrace,
    subset: Subset,
    progress: &'a Progress,
    /// By row of the ISA, as are `kinds`.
    costs: Vec<LineCost>,
    kinds: Vec<TokenType>,
    /// The latency of all.
    whole: u64,
    /// Slot by slot.
    waves: Vec<WaveId>,
}

impl Evidence<'_> {
    fn rows(&self) -> impl Iterator<Item = (&Instruction, TokenType, &LineCost)> + Clone {
        self.thread
            .details
            .isa
            .rows()
            .iter()
            .zip(&self.kinds)
            .zip(&self.costs)
            .map(|((row, &kind), cost)| (row, kind, cost))
    }

    fn cycles_of(&self, wave: WaveId) -> i64 {
        self.thread.wave(wave).1.span().length().0
    }
}

fn starts_with(row: &Instruction, mnemonic: &str) -> bool {
    row.text
        .as_deref()
        .is_some_and(|text| text.trim_start().starts_with(mnemonic))
}

/// Once `progress` is cancelled, the result is incomplete.
pub fn report(thread: &ThreadTrace, subset: Subset, progress: &Progress) -> Report {
    let isa = &thread.details.isa;
    if thread.details.pc_sampling {
        return Report {
            findings: samples::stalls(isa.rows(), true),
            basis: Some("Shares are of the PC samples."),
            ..Report::default()
        }
        .ranked();
    }
    let totals = thread.totals(subset, Cut::Tokens, progress);
    let mut kinds = vec![TokenType::None; isa.rows().len()];
    for (row, kind) in totals
        .lines()
        .filter_map(|(line, kind, _)| Some((isa.position_of(line)?, kind)))
    {
        kinds[row] = kind;
    }
    let waves = thread
        .waves_in(subset)
        .into_iter()
        .flat_map(|(_, waves)| waves)
        .collect();
    let evidence = Evidence {
        thread,
        subset,
        progress,
        costs: line_costs(&totals, isa),
        kinds,
        whole: totals.sum().latency,
        waves,
    };
    let (slowest, extremes) = waves::slowest_and_fastest(&evidence).unzip();
    let findings = [
        stalls::memory_waits(&evidence),
        stalls::issue_stalls(&evidence),
        stalls::draining(&evidence),
        stalls::barriers(&evidence),
        hot_loop::find(&evidence),
        waves::tail(&evidence),
        slowest,
    ];
    Report {
        findings: findings.into_iter().flatten().collect(),
        basis: (evidence.whole > 0).then_some("Shares are of the traced waves' cycles, and for the tail and the slowest wave of their engine's time."),
        tables: [stalls::load_table(&evidence, &totals)].into_iter().chain(extremes).collect(),
        ..Report::default()
    }.ranked()
}
