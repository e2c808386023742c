//! The figures behind the views of a thread trace.

use rustc_hash::FxHashMap;

use super::views::ViewKind;
use crate::analysis::thread::flame::{Flame, FlameOptions};
use crate::analysis::thread::hidden::HiddenLatency;
use crate::analysis::thread::memory_latency::MemoryLatency;
use crate::analysis::thread::plot::{Plot, Subject};
use crate::analysis::thread::summary::Summary;
use crate::state::memo::Memo;
use crate::trace::thread::{Scope, Subset, Totals};

#[derive(Default)]
pub struct Answers {
    pub totals: Memo<Subset, Totals>,
    pub hotspot: Memo<Subset, Totals>,
    pub summary: Memo<Subset, Summary>,
    pub hidden: Memo<Subset, HiddenLatency>,
    pub memory: Memo<Subset, FxHashMap<u32, MemoryLatency>>,
    pub flame: Memo<(Subset, FlameOptions), Flame>,
    pub(super) plots: [Memo<(Scope, Subject), Plot>; 4],
}

impl Answers {
    pub fn plot(&self, view: ViewKind) -> Option<&Plot> {
        self.plots[view.plot_index()?].latest()
    }

    /// Whether what a view shows is about to be replaced.
    pub fn is_updating(&self, view: ViewKind) -> bool {
        match view {
            ViewKind::Hotspot => self.hotspot.is_running(),
            ViewKind::Summary => self.summary.is_running(),
            ViewKind::Explorer => self.totals.is_running(),
            ViewKind::Flame => self.flame.is_running(),
            _ => view
                .plot_index()
                .is_some_and(|index| self.plots[index].is_running()),
        }
    }

    pub(super) fn collect(&mut self) {
        self.totals.collect();
        self.hotspot.collect();
        self.summary.collect();
        self.hidden.collect();
        self.memory.collect();
        self.flame.collect();
        self.plots.iter_mut().for_each(Memo::collect);
    }
}
