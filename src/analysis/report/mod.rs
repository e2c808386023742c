//! Why a run is slow: findings, and the tables behind them.

pub(super) mod samples;

use serde::Serialize;
use serde_json::Value;

use super::system::report::GpuTime;
use crate::table::{Record, Unit, cells};
use crate::table::{Spot, Table};
use crate::trace::thread::Subset;
use crate::trace::{AnyTrace, Progress, Span};

/// A finding with less at stake is left out.
pub(super) const LEAST_SHARE: f64 = 0.04;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Finding {
    /// The rule, as a stable name for scripts.
    pub id: &'static str,
    pub title: String,
    /// Of the time, from 0 to 1.
    pub share: f64,
    pub evidence: String,
    pub advice: &'static str,
    #[serde(skip)]
    pub spot: Option<Spot>,
}

impl Record for Finding {
    const COLUMNS: &'static [(&'static str, Unit)] = &[
        ("id", Unit::Text),
        ("title", Unit::Text),
        ("share", Unit::Share),
        ("evidence", Unit::Text),
        ("advice", Unit::Text),
    ];

    fn cells(&self) -> Vec<Value> {
        cells![
            self.id,
            self.title.as_str(),
            self.share,
            self.evidence.as_str(),
            self.advice
        ]
    }
}

#[derive(Default)]
pub struct Report {
    /// The largest first.
    pub findings: Vec<Finding>,
    /// What the shares are of. `None` where there was nothing to look at.
    pub(super) basis: Option<&'static str>,
    pub gpus: Vec<GpuTime>,
    pub tables: Vec<Table>,
    /// About ranks, and empty with only one.
    pub rank_tables: Vec<Table>,
    /// What a reader must know before believing it.
    pub notes: Vec<String>,
    /// The range that a note suggests.
    pub busiest: Option<Span>,
}

impl Report {
    /// A system trace has no scope. Once `progress` is cancelled, the result is incomplete.
    pub fn of(trace: &AnyTrace, subset: Subset, progress: &Progress) -> Self {
        let mut report = match trace {
            AnyTrace::System(system) => {
                super::system::report::report(system, subset.span, progress)
            }
            AnyTrace::Thread(thread) => super::thread::report::report(thread, subset, progress),
        };
        report
            .findings
            .retain(|finding| finding.share >= LEAST_SHARE);
        report
            .findings
            .iter_mut()
            .for_each(|finding| finding.share = finding.share.min(1.0));
        report
            .findings
            .sort_by(|left, right| right.share.total_cmp(&left.share));
        report
    }

    /// What follows the findings, or stands for them.
    pub fn closing(&self) -> &'static str {
        match self.basis {
            None => "No kernel, instruction or sample was traced here, so there are no findings.",
            Some(_) if self.findings.is_empty() => "No rule finds 4% of the time or more at stake.",
            Some(basis) => basis,
        }
    }

    pub fn all_tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().chain(&self.rank_tables)
    }
}

/// 0 of nothing.
pub(super) fn ratio(part: impl Into<i128>, whole: impl Into<i128>) -> f64 {
    part.into() as f64 / whole.into().max(1) as f64
}

pub(super) fn percent(part: impl Into<i128>, whole: impl Into<i128>) -> String {
    let [part, whole] = [part.into(), whole.into()].map(|it| it.clamp(0, u64::MAX.into()) as u64);
    crate::text::format::percent(part, whole)
}

/// `a`, `a and b`, `a, b and c`
pub(super) fn listed(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        only => only.concat(),
    }
}

/// `global_load_dword (line 12, softmax.hip:30)`
pub(super) fn instruction_in_words(
    row: &crate::trace::thread::Instruction,
    has_lines: bool,
) -> String {
    let mnemonic = row
        .text
        .as_deref()
        .and_then(|text| text.split_whitespace().next())
        .unwrap_or("?");
    let source =
        Some(crate::text::names::short_source(&row.source).to_owned()).filter(|it| !it.is_empty());
    match Vec::from_iter(
        has_lines
            .then(|| format!("line {}", row.line))
            .into_iter()
            .chain(source),
    )
    .join(", ")
    {
        place if place.is_empty() => mnemonic.to_owned(),
        place => format!("{mnemonic} ({place})"),
    }
}
