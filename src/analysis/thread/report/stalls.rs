//! The rules about where waves stand still: waits, full memory pipes, the end, and barriers.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::wording::instruction_in_words;
use super::{Evidence, starts_with};
use crate::analysis::report::{Finding, listed, percent, ratio};
use crate::analysis::thread::line_costs::{LineCost, mean};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::{counted, grouped};
use crate::text::names::innermost_source;
use crate::trace::thread::{Instruction, TokenType, Totals};

fn is_memory(kind: TokenType) -> bool {
    matches!(
        kind,
        TokenType::Vmem | TokenType::Flat | TokenType::Lds | TokenType::Smem
    )
}

fn is_barrier(row: &Instruction) -> bool {
    starts_with(row, "s_barrier")
}

/// The cycles of a row that the rules here account for.
pub fn explained(row: &Instruction, kind: TokenType, cost: &LineCost) -> u64 {
    if is_barrier(row) {
        cost.cost.latency
    } else if is_memory(kind) {
        cost.cost.stall
    } else {
        cost.waited
    }
}

/// The rows with some cycles, the costliest first.
struct Culprits<'a> {
    rows: Vec<(&'a Instruction, u64)>,
    cycles: u64,
    whole: u64,
}

impl<'a> Culprits<'a> {
    fn of(
        evidence: &'a Evidence<'_>,
        cycles_of: impl Fn(&Instruction, TokenType, &LineCost) -> u64,
    ) -> Self {
        let mut rows = Vec::from_iter(
            evidence
                .rows()
                .map(|(row, kind, cost)| (row, cycles_of(row, kind, cost)))
                .filter(|it| it.1 > 0),
        );
        rows.sort_by_key(|&(_, cycles)| Reverse(cycles));
        Self {
            cycles: rows.iter().fold(0, |sum, it| it.1.saturating_add(sum)),
            rows,
            whole: evidence.whole,
        }
    }

    fn leaders(&self) -> String {
        listed(
            self.rows
                .iter()
                .take(3)
                .filter(|it| it.1 >= self.rows[0].1 / 20)
                .map(|&(row, cycles)| {
                    format!(
                        "{} with {}",
                        instruction_in_words(row, true),
                        percent(cycles, self.whole)
                    )
                }),
        )
    }

    fn finding(
        &self,
        id: &'static str,
        title: &str,
        evidence: String,
        advice: &'static str,
    ) -> Option<Finding> {
        let line = self.rows.first()?.0.line;
        let spot = Some(Spot::Lines {
            first: line,
            last: line,
        });
        Some(Finding {
            id,
            title: title.to_owned(),
            share: ratio(self.cycles, self.whole),
            evidence,
            advice,
            spot,
        })
    }

    /// Each named part that holds any cycles, with its share.
    fn split(&self, part_of: impl Fn(&Instruction) -> &'static str) -> Vec<(&'static str, u64)> {
        let mut parts = FxHashMap::<_, u64>::default();
        for &(row, cycles) in &self.rows {
            *parts.entry(part_of(row)).or_default() += cycles;
        }
        let mut parts = Vec::from_iter(parts);
        parts.sort_by_key(|&(name, cycles)| (Reverse(cycles), name));
        parts
    }

    fn parts_in_words(&self, parts: &[(&str, u64)]) -> String {
        let notable = parts
            .iter()
            .filter(|&&(_, cycles)| cycles >= self.cycles / 50);
        listed(notable.map(|&(name, cycles)| format!("{name} {}", percent(cycles, self.whole))))
    }
}

pub const DRAINING_ADVICE: &str = "A wave keeps its slot until its stores are done. Give each more elements, so that only its last stores are exposed.";
const LDS: &str = "LDS";
const SCALAR: &str = "scalar loads";

fn memory_kind(row: &Instruction) -> &'static str {
    let mnemonic = row
        .text
        .as_deref()
        .and_then(|text| text.split_whitespace().next())
        .unwrap_or_default();
    if mnemonic.starts_with("ds_") {
        LDS
    } else if mnemonic.starts_with("s_") {
        SCALAR
    } else if mnemonic.contains("load") {
        "vector loads"
    } else {
        "stores and atomics"
    }
}

pub fn memory_waits(evidence: &Evidence<'_>) -> Option<Finding> {
    let loads = Culprits::of(
        evidence,
        |_, kind, cost| if is_memory(kind) { cost.charged } else { 0 },
    );
    let parts = loads.split(memory_kind);
    let advice = match parts.first()?.0 {
        LDS => {
            "Read the next operands from LDS before using the last ones, and avoid bank conflicts by padding or swizzling."
        }
        SCALAR => {
            "Kernel arguments and constants arrive late: load them all at the start, or give each wave more work."
        }
        _ => {
            "Issue these loads earlier, such as one iteration ahead, make them wide and coalesced, or raise the occupancy."
        }
    };
    let evidence = format!(
        "Waits for memory take {} cycles: {}. They wait longest for {}.",
        grouped(loads.cycles),
        loads.parts_in_words(&parts),
        loads.leaders()
    );
    loads.finding("memory_waits", "Waves wait for memory", evidence, advice)
}

pub fn issue_stalls(evidence: &Evidence<'_>) -> Option<Finding> {
    let stalled = Culprits::of(
        evidence,
        |_, kind, cost| if is_memory(kind) { cost.cost.stall } else { 0 },
    );
    let parts = stalled.split(memory_kind);
    let advice = match parts.first()?.0 {
        LDS => {
            "The LDS pipe is full, and more waves will not help. Use wider accesses, and avoid bank conflicts by padding or swizzling."
        }
        _ => {
            "The memory pipe is full, and more waves will not help. Use fewer and wider operations, such as dwordx4, and coalesce them."
        }
    };
    let evidence = format!(
        "They stall for {} cycles before their pipe takes them: {}. The worst are {}.",
        grouped(stalled.cycles),
        stalled.parts_in_words(&parts),
        stalled.leaders()
    );
    stalled.finding(
        "memory_issue_stalls",
        "Memory operations stall at issue",
        evidence,
        advice,
    )
}

pub fn draining(evidence: &Evidence<'_>) -> Option<Finding> {
    let ends = Culprits::of(evidence, |row, _, cost| {
        if starts_with(row, "s_endpgm") {
            cost.cost.latency
        } else {
            0
        }
    });
    let hits = evidence
        .rows()
        .filter(|(row, ..)| starts_with(row, "s_endpgm"))
        .map(|(.., it)| it.cost.hits)
        .sum();
    let tokens = evidence.rows().map(|(.., it)| it.cost.hits).sum();
    let evidence = format!(
        "A wave stands at s_endpgm for {} cycles, of {} for all its {}.",
        grouped(mean(ends.cycles, hits)),
        grouped(mean(evidence.whole, hits)),
        counted(mean(tokens, hits), "instruction")
    );
    ends.finding(
        "draining_stores",
        "Waves wait at their end for stores to drain",
        evidence,
        DRAINING_ADVICE,
    )
}

pub fn barriers(evidence: &Evidence<'_>) -> Option<Finding> {
    let thread = evidence.thread;
    let barriers = Culprits::of(evidence, |row, _, cost| {
        if is_barrier(row) {
            cost.cost.latency
        } else {
            0
        }
    });
    let line = barriers
        .rows
        .first()
        .filter(|_| ratio(barriers.cycles, evidence.whole) >= crate::analysis::report::LEAST_SHARE)?
        .0
        .line;
    let of_wave = |&wave| {
        let mut cycles = 0_u64;
        let mut hits = 0;
        thread.for_each_token(wave, |_, token| {
            if token.name == line {
                cycles = cycles.saturating_add_signed(token.duration.0);
                hits += 1;
            }
        });
        (hits > 0).then(|| mean(cycles, hits))
    };
    let means: Vec<u64> = evidence
        .waves
        .par_iter()
        .filter(|_| !evidence.progress.is_cancelled())
        .filter_map(of_wave)
        .collect();
    let least = *means.iter().min()?;
    let most = *means.iter().max()?;
    let evidence = format!(
        "The worst are {}. At the first, a wave waits from {} to {} cycles on average{}.",
        barriers.leaders(),
        grouped(least),
        grouped(most),
        if least > most / 2 {
            ", so no traced wave is always the last"
        } else {
            ""
        }
    );
    let advice = "Waves that arrive early wait for the last. Even out the work and the loads before the barrier, or double-buffer LDS to need fewer.";
    barriers.finding(
        "barrier_imbalance",
        "Waves wait for each other at barriers",
        evidence,
        advice,
    )
}

pub fn load_table(evidence: &Evidence<'_>, totals: &Totals) -> Table {
    let mut table = Table::new(
        "loads",
        "Costliest loads",
        "A wait's stall is charged to the last operation that it retires. The lead is the cycles between the two.",
        &[
            ("line", "Line", Unit::Id),
            ("text", "Instruction", Unit::Code),
            ("source", "Source", Unit::Source),
            ("waiting", "Waiting", Unit::Cycles),
            ("share", "Share", Unit::Share),
            ("lead", "Lead", Unit::Cycles),
        ],
    );
    let mut leads = FxHashMap::<_, [u64; 2]>::default();
    for (_, load, cost) in totals.waits() {
        let [lead, times] = leads.entry(load).or_default();
        *lead = lead.saturating_add(cost.lead);
        *times += cost.times_last;
    }
    for (row, cycles) in Culprits::of(
        evidence,
        |_, kind, cost| if is_memory(kind) { cost.charged } else { 0 },
    )
    .rows
    {
        let lead = leads
            .get(&Some(row.line))
            .map(|&[lead, times]| mean(lead, times));
        let cells = cells![
            row.line,
            row.text.clone(),
            innermost_source(&row.source),
            cycles,
            ratio(cycles, evidence.whole),
            lead
        ];
        table.push(
            cells,
            Some(Spot::Lines {
                first: row.line,
                last: row.line,
            }),
        );
    }
    table
}
