//! The GPU work that was launched inside the ranges and operators of each name.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::analysis::report::ratio;
use crate::analysis::system::work::{CallTree, FrameKind, Work};
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::EventId;
use crate::trace::system::SystemTrace;

#[derive(Clone, Copy, Default)]
pub struct RangeSum {
    /// With no other range in between, as is `own_ns`.
    pub launches: u64,
    pub own_ns: i64,
    pub inclusive_ns: i64,
    pub longest: Option<(i64, EventId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Launcher {
    /// The ranges of this name.
    Range(u32),
    OutsideRanges,
    /// No traced call launched the work.
    Unknown,
}

pub type RangeSums = FxHashMap<Launcher, RangeSum>;

impl RangeSum {
    fn of(work: &Work, is_own: bool) -> Self {
        let length = work.span.length().0;
        Self {
            launches: is_own.into(),
            own_ns: if is_own { length } else { 0 },
            inclusive_ns: length,
            longest: Some((length, work.id)),
        }
    }

    pub fn join(&mut self, other: Self) {
        self.launches += other.launches;
        self.own_ns = self.own_ns.saturating_add(other.own_ns);
        self.inclusive_ns = self.inclusive_ns.saturating_add(other.inclusive_ns);
        self.longest = self.longest.max(other.longest);
    }
}

pub fn range_sums(work: &[Work], tree: &CallTree) -> RangeSums {
    let mut sums = RangeSums::default();
    let mut launchers = Vec::new();
    for own in work {
        launchers.clear();
        let ranges = tree
            .stack(own.frame())
            .filter(|frame| matches!(frame.kind, FrameKind::Operator | FrameKind::Range));
        // A range inside one of its own name counts once.
        for launcher in ranges.map(|frame| Launcher::Range(frame.name)) {
            if !launchers.contains(&launcher) {
                launchers.push(launcher);
            }
        }
        if launchers.is_empty() {
            launchers.push(if own.origin.is_some() {
                Launcher::OutsideRanges
            } else {
                Launcher::Unknown
            });
        }
        for (depth, &launcher) in launchers.iter().enumerate() {
            sums.entry(launcher)
                .or_default()
                .join(RangeSum::of(own, depth == 0));
        }
    }
    sums
}

pub fn range_table(system: &SystemTrace, ranges: &RangeSums) -> Table {
    let mut table = Table::new(
        "ranges",
        "Ranges",
        "The GPU work that each ROCTx range or operator launched itself, and with the ranges inside it.",
        &[
            ("name", "Range or operator", Unit::Text),
            ("launches", "Launches", Unit::Number),
            ("gpu_ns", "GPU time", Unit::Nanoseconds),
            ("share", "Share", Unit::Share),
            ("inclusive_ns", "With inner ranges", Unit::Nanoseconds),
        ],
    );
    let name_of = |launcher: &Launcher| match *launcher {
        Launcher::Range(name) => system.name(name),
        Launcher::OutsideRanges => "(outside all ranges)",
        Launcher::Unknown => "(launch not in the trace)",
    };
    let mut sums = Vec::from_iter(
        ranges
            .iter()
            .map(|(launcher, sum)| (name_of(launcher), sum)),
    );
    let has_ranges = ranges
        .keys()
        .any(|launcher| matches!(launcher, Launcher::Range(_)));
    sums.sort_by_key(|&(name, sum)| (Reverse((sum.own_ns, sum.inclusive_ns)), name));
    let all: i128 = sums.iter().map(|(_, sum)| i128::from(sum.own_ns)).sum();
    for (name, sum) in sums.into_iter().filter(|_| has_ranges) {
        table.push(
            cells![
                name,
                sum.launches,
                sum.own_ns,
                ratio(sum.own_ns, all),
                sum.inclusive_ns
            ],
            sum.longest.map(|(_, id)| Spot::Event(id)),
        );
    }
    table
}
