//! What limits a kernel: one verdict, its proof, and the room that is left.

pub mod cause;
pub mod changes;
mod sweep;
mod time_use;
mod verdict;

pub use time_use::{LoopTime, TimeUse};
pub use verdict::{late_waves_in_words, shares_in_words, verdict};

use crate::analysis::report::Verdict;
use crate::analysis::thread::flow::Flow;
use crate::analysis::thread::pipes::pipe_loads;
use crate::trace::Progress;
use crate::trace::thread::{Subset, ThreadTrace};

/// Of the whole trace. `None` where it cannot tell.
pub fn limiter(thread: &ThreadTrace, flow: &Flow, progress: &Progress) -> Option<Verdict> {
    let totals = &thread.details.totals;
    let loads = pipe_loads(thread, Subset::ALL, &totals.by_row(&thread.details.isa));
    let time = TimeUse::of(thread, flow, Subset::ALL, totals, &loads, progress);
    verdict(thread, flow, Subset::ALL, &time, &loads)
}
