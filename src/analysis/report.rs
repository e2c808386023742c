//! Why a run is slow: findings, and the tables behind them.

use serde::Serialize;
use serde_json::{Value, json};

use crate::table::{Record, Spot, Table, Unit, cells};
use crate::trace::Span;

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
    pub advice: String,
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
            self.advice.as_str()
        ]
    }
}

/// The one thing that limits a kernel.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// A stable name for scripts.
    pub kind: &'static str,
    /// `Bound by the vector ALU`
    pub title: String,
    /// `94% busy in the main loop`
    pub proof: String,
    /// `headroom`, as a sentence.
    pub room: String,
    /// How many times faster the kernel could be at best.
    pub headroom: f64,
    pub details: String,
    pub spot: Option<Spot>,
}

impl Verdict {
    pub fn headline(&self) -> String {
        format!("{}: {}. {}", self.title, self.proof, self.room)
    }

    pub fn to_json(&self) -> Value {
        json!({
            "kind": self.kind,
            "evidence": format!("{} {}", self.headline(), self.details),
            "headroom": (100.0 * self.headroom).round() / 100.0,
        })
    }
}

#[derive(Clone, Debug)]
pub struct GpuTime {
    pub agent: String,
    /// From its first start to its last end, on the shared clock.
    pub span: Span,
    /// By [`Self::PARTS`]. They add up to the span, less the gaps between processes and to far
    /// times.
    pub parts: [i64; 4],
    /// The part of the idle time in which lost kernels may have run.
    pub unknown: i64,
}

impl GpuTime {
    pub const PARTS: [&str; 4] = ["Compute", "Communication", "Copies", "Idle"];

    pub fn length(&self) -> i64 {
        self.parts.iter().sum()
    }
}

#[derive(Default)]
pub struct Report {
    /// `None` where the trace cannot tell.
    pub limiter: Option<Verdict>,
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
    /// Keeps the findings that matter, the largest first.
    pub(super) fn ranked(mut self) -> Self {
        self.findings.retain(|finding| finding.share >= LEAST_SHARE);
        for finding in &mut self.findings {
            finding.share = finding.share.min(1.0);
        }
        self.findings
            .sort_by(|left, right| right.share.total_cmp(&left.share));
        self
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

/// `94%`, of a share from 0 to 1.
pub fn whole_percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

/// `a`, `a and b`, `a, b and c`
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    match &Vec::from_iter(items)[..] {
        [rest @ .., last] if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        only => only.concat(),
    }
}
