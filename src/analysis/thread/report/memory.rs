//! The rules about memory: waits for it, stalls on the way to it, and spills.

use std::cmp::Reverse;

use super::culprits::Culprits;
use super::{Evidence, advice};
use crate::analysis::report::{Finding, listed, ratio};
use crate::analysis::thread::flow::spot_of_rows;
use crate::analysis::thread::limiter::cause::Cause;
use crate::analysis::thread::line_costs::mean;
use crate::analysis::thread::waits::charged_by_row;
use crate::isa::{Direction, Space};
use crate::table::{Table, Unit, cells};
use crate::text::format::counted;
use crate::text::names::innermost_source;
use crate::trace::thread::Isa;

/// Against all the time of a finding.
const LEAST_PART: f64 = 0.02;

/// The operations that get the same advice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Traffic {
    VectorLoads,
    Stores,
    Lds,
    ScalarLoads,
}

impl Traffic {
    const ALL: [Self; 4] = [
        Self::VectorLoads,
        Self::Stores,
        Self::Lds,
        Self::ScalarLoads,
    ];

    fn at(isa: &Isa, row: usize) -> Option<Self> {
        let memory = isa.kind(row).memory()?;
        Some(match memory.space {
            Space::Lds => Self::Lds,
            Space::Scalar => Self::ScalarLoads,
            _ if memory.direction == Direction::Load => Self::VectorLoads,
            _ => Self::Stores,
        })
    }

    fn noun(self) -> &'static str {
        match self {
            Self::VectorLoads => "vector loads",
            Self::Stores => "stores and atomics",
            Self::Lds => "LDS",
            Self::ScalarLoads => "scalar loads",
        }
    }
}

/// Some culprits by their traffic.
struct Split<'a> {
    in_words: String,
    largest: Traffic,
    of_largest: Culprits<'a>,
}

impl<'a> Split<'a> {
    fn of(isa: &'a Isa, culprits: &Culprits<'_>) -> Option<Self> {
        let share_of =
            |traffic: Traffic| culprits.share_where(|row| Traffic::at(isa, row) == Some(traffic));
        let mut parts = Vec::from(Traffic::ALL);
        parts.retain(|&traffic| share_of(traffic) > LEAST_PART * culprits.share());
        parts.sort_by(|&left, &right| share_of(right).total_cmp(&share_of(left)));
        let largest = *parts.first()?;
        Some(Self {
            in_words: listed(
                parts.iter().map(|&traffic| {
                    format!("{} {:.1}%", traffic.noun(), 100.0 * share_of(traffic))
                }),
            ),
            largest,
            of_largest: Culprits::added_up(isa, culprits.all.iter().copied())
                .only(|row| Traffic::at(isa, row) == Some(largest)),
        })
    }
}

pub(super) fn waits(evidence: &Evidence<'_>) -> Option<Finding> {
    let operations = Culprits::waited_for(evidence).only(|row| !evidence.registers.is_spill(row));
    let split = Split::of(evidence.isa, &operations)?;
    let advice = match split.largest {
        Traffic::VectorLoads => advice::on_waiting_for_loads(evidence, &split.of_largest),
        Traffic::Lds => advice::on_waiting_for_lds(evidence, &split.of_largest),
        Traffic::Stores => advice::ON_WAITING_FOR_STORES.to_owned(),
        Traffic::ScalarLoads => advice::on_waiting_for_scalars(evidence, &split.of_largest),
    };
    let text = format!(
        "No other wave computes meanwhile: {}. They wait longest for {}.",
        split.in_words,
        operations.leaders()
    );
    operations.finding("memory_waits", "Waves wait for memory", text, advice)
}

pub(super) fn issue_stalls(evidence: &Evidence<'_>) -> Option<Finding> {
    let stalled = Culprits::of(evidence, |row, cause| {
        let cost = evidence.costs[row];
        let is_at_issue = matches!(cause, Cause::MemoryIssue | Cause::Lds)
            && evidence.isa.kind(row).memory().is_some();
        f64::from(is_at_issue && !evidence.registers.is_spill(row))
            * ratio(cost.stall, cost.latency).min(1.0)
    });
    let split = Split::of(evidence.isa, &stalled)?;
    let advice = match split.largest {
        Traffic::Lds => advice::on_a_full_lds(evidence, &split.of_largest),
        _ => advice::on_a_full_path_to_memory(evidence, &split.of_largest),
    };
    let text = format!(
        "Their pipe does not take them, and no other wave computes meanwhile: {}. The worst are {}.",
        split.in_words,
        stalled.leaders()
    );
    stalled.finding(
        "memory_issue_stalls",
        "Memory operations stall at issue",
        text,
        advice,
    )
}

pub(super) fn spills(evidence: &Evidence<'_>) -> Option<Finding> {
    let registers = evidence.registers;
    let at_spills = Culprits::of(evidence, |row, _| f64::from(registers.is_spill(row)));
    let at_waits = Culprits::waited_for(evidence).only(|row| registers.is_spill(row));
    let spills = Culprits::added_up(evidence.isa, at_spills.all.into_iter().chain(at_waits.all));
    let in_loops = registers
        .spill_rows
        .iter()
        .filter(|&&row| evidence.flow.loops.innermost(row).is_some())
        .count();
    let text = format!(
        "Registers are stored or loaded back on {}, {in_loops} of them in loops. With the waits for them, the worst are {}.",
        counted(registers.spill_rows.len() as u64, "line"),
        spills.leaders()
    );
    let peak = registers.peak_row?;
    let advice = format!(
        "A wait for a reload also waits for every load before it. Keep fewer values live, such as with a smaller tile or less unrolling: \
        line {} has the most. A launch bound with fewer waves gives each more registers.",
        evidence.isa.rows()[peak].line
    );
    spills.finding("spills", "Registers spill", text, advice)
}

pub(super) fn load_table(evidence: &Evidence<'_>) -> Table {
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
    let whole = evidence.totals.sum().latency;
    let mut charged = Vec::from_iter(charged_by_row(evidence.totals, evidence.isa));
    charged.retain(|(row, cost)| cost.stall > 0 && evidence.isa.kind(*row).memory().is_some());
    charged.sort_by_key(|(_, cost)| Reverse(cost.stall));
    for (row, cost) in charged {
        let load = &evidence.isa.rows()[row];
        let cells = cells![
            load.line,
            load.text.clone(),
            innermost_source(&load.source),
            cost.stall,
            ratio(cost.stall, whole),
            mean(cost.lead, cost.times_last)
        ];
        table.push(cells, Some(spot_of_rows(evidence.isa, &(row..row + 1))));
    }
    table
}
