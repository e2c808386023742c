//! Comparing two runs: A is the baseline, and B the one after a change.

mod kernel_span;
mod kernel_time;
mod rank_test;
mod system;
mod thread;

pub use self::system::{Side, compare_systems};
pub use self::thread::compare_threads;
use super::tabulation::Tabulation;

#[derive(Default)]
pub struct Comparison {
    /// The change in one sentence.
    pub headline: String,
    /// The first is the one that `diff` prints.
    pub tables: Vec<Tabulation>,
    /// A kernel that went, and a like one that came.
    pub suggested: Vec<[String; 2]>,
    /// What a limit is held against: each figure in words, and its change in percent.
    pub gauges: Vec<(String, f64)>,
    /// Why the traces cannot tell which run is faster.
    pub doubt: Option<String>,
}

impl Comparison {
    pub fn doubt_in_words(&self) -> Option<String> {
        self.doubt.as_ref().map(|doubt| format!("The traces cannot tell which run is faster: {doubt}."))
    }
}

/// In percent.
fn change(before: f64, after: f64) -> Option<f64> {
    (before > 0.0).then(|| 100.0 * (after - before) / before)
}

fn signed(change: Option<f64>) -> String {
    change.map(|change| format!(" ({change:+.1}%)")).unwrap_or_default()
}
