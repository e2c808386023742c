//! The kernel time of two system traces, for the same amount of work.

use crate::analysis::diff::{Comparison, change, signed};
use crate::text::format::seconds;

/// With more of its kernels lost, a trace's total says little.
const MOST_LOST_SHARE: f64 = 0.01;

/// What one side has run.
pub(super) struct KernelTime {
    pub total_ns: f64,
    pub kernels: u64,
    pub lost_kernels: u64,
    /// Those that could not be read. They may be kernels.
    pub lost_records: u64,
    /// A file is cut or unreadable, or the recorder dropped an unknown number of events.
    pub is_incomplete: bool,
    /// The part of the total that was launched before the recording began.
    pub earlier_ns: f64,
    /// Those that PyTorch's profiler marked.
    pub steps: u64,
    pub runs: usize,
}

impl KernelTime {
    /// How many times the work of `other` it has run, as far as steps tell.
    pub fn work_against(&self, other: &Self) -> f64 {
        if self.steps > 0 && other.steps > 0 {
            self.steps as f64 / other.steps as f64
        } else {
            1.0
        }
    }

    fn for_a_step(&self) -> f64 {
        (self.total_ns - self.earlier_ns) / self.steps as f64
    }
}

/// The headline, the first gauge and the doubt of a comparison.
pub(super) fn compare(a: &KernelTime, b: &KernelTime) -> Comparison {
    let in_words = |before: f64, after: f64| {
        format!(
            "goes from {} to {}{}.",
            seconds(before * 1e-9),
            seconds(after * 1e-9),
            signed(change(before, after))
        )
    };
    let mut headline = format!("Kernel time {}", in_words(a.total_ns, b.total_ns));
    let mut gauge = ("Total kernel time", change(a.total_ns, b.total_ns));
    let totals_are_alike = a.steps == b.steps && a.earlier_ns == 0.0 && b.earlier_ns == 0.0;
    if a.steps > 0 && b.steps > 0 && !totals_are_alike {
        headline = format!(
            "The kernel time that a step launches {}",
            in_words(a.for_a_step(), b.for_a_step())
        );
        gauge = (
            "The kernel time of a step",
            change(a.for_a_step(), b.for_a_step()),
        );
    }
    let (name, change) = gauge;
    Comparison {
        headline,
        gauges: Vec::from_iter(change.map(|change| (name.to_owned(), change))),
        doubt: doubt(a, b),
        ..Comparison::default()
    }
}

fn doubt(a: &KernelTime, b: &KernelTime) -> Option<String> {
    for (letter, side) in [("A", a), ("B", b)] {
        if side.total_ns == 0.0 {
            return Some(format!("{letter} has no kernels here"));
        }
        if side.lost_kernels as f64 > side.kernels as f64 * MOST_LOST_SHARE {
            return Some(format!(
                "{letter} lacks the kernels of {} launches",
                side.lost_kernels
            ));
        }
        if side.is_incomplete || side.lost_records as f64 > side.kernels as f64 * MOST_LOST_SHARE {
            return Some(format!("parts of {letter} are lost, as its warnings say"));
        }
    }
    // Statistics without a trace have no runs.
    let runs_differ = a.runs.max(1) != b.runs.max(1);
    runs_differ.then(|| {
        format!(
            "A adds up {} runs and B {}, of which `--run last` takes the latest",
            a.runs, b.runs
        )
    })
}
