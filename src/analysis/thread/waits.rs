//! What the waits waited for.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::table::{Record, Unit, cells};
use crate::trace::Ticks;
use crate::trace::thread::{Isa, Issued, ThreadTrace, TokenId, Totals, WaitCost, combine};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct WaitRow {
    pub wait_line: u32,
    /// `None` for the times that the wait retired nothing.
    pub memory_line: Option<u32>,
    pub count: u64,
    /// Of the times that this operation was the last-issued one that the wait retired.
    pub stall: u64,
    /// At those times, the mean cycles from its start to the wait's.
    pub mean_lead: Option<u64>,
}

impl Record for WaitRow {
    const COLUMNS: &'static [(&'static str, Unit)] = &[
        ("wait_line", Unit::Id),
        ("memory_line", Unit::Id),
        ("count", Unit::Number),
        ("stall", Unit::Cycles),
        ("mean_lead", Unit::Cycles),
    ];

    fn cells(&self) -> Vec<Value> {
        cells![
            self.wait_line,
            self.memory_line,
            self.count,
            self.stall,
            self.mean_lead
        ]
    }
}

/// In order of the wait's line, then of the operation's.
pub fn wait_rows(totals: &Totals) -> Vec<WaitRow> {
    sorted_rows(totals.waits())
}

/// Those in which a line is the wait or the operation.
pub fn wait_rows_of_line(totals: &Totals, line: u32) -> Vec<WaitRow> {
    sorted_rows(
        totals
            .waits()
            .filter(|&(wait, operation, _)| wait == line || operation == Some(line)),
    )
}

fn sorted_rows<'a>(waits: impl Iterator<Item = (u32, Option<u32>, &'a WaitCost)>) -> Vec<WaitRow> {
    let rows = waits.map(|(wait_line, memory_line, cost)| WaitRow {
        wait_line,
        memory_line,
        count: cost.count,
        stall: cost.stall,
        mean_lead: memory_line.and((cost.lead + cost.times_last / 2).checked_div(cost.times_last)),
    });
    let mut rows: Vec<_> = rows.collect();
    rows.sort_by_key(|row| (row.wait_line, row.memory_line));
    rows
}

/// One execution of a wait.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WaitGroup {
    /// In the order of issue.
    pub retired: Vec<Issued>,
    /// Charged to the last of them.
    pub cycles: u64,
    /// From the start of the last of them to that of the wait.
    pub lead: Option<Ticks>,
}

/// `None` unless the token is a wait.
pub fn wait_group(thread: &ThreadTrace, id: TokenId) -> Option<WaitGroup> {
    let mut group = None;
    thread.walk_wave(id.wave, |step| {
        if let (true, Some(wait)) = (step.ordinal == id.ordinal, step.wait) {
            let lead = wait.retired.last().map(|last| step.token.start - last.time);
            group = Some(WaitGroup {
                retired: wait.retired.to_vec(),
                cycles: wait.cycles,
                lead,
            });
        }
    });
    group
}

/// For each row that a wait retired, the sums over all waits.
pub fn charged_by_row(totals: &Totals, isa: &Isa) -> BTreeMap<usize, WaitCost> {
    let mut sums = BTreeMap::<usize, WaitCost>::new();
    for (_, operation, cost) in totals.waits() {
        if let Some(row) = operation.and_then(|line| isa.position_of(line)) {
            combine(sums.entry(row).or_default(), cost, u64::saturating_add);
        }
    }
    sums
}
