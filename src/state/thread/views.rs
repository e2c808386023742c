//! The views of a trace, and which of them are open.

use serde::{Deserialize, Serialize};

use crate::state::inquiry::Topic;
use crate::trace::thread::{FirstRows, ThreadTrace};

/// No open view gets less than this share of the mean height.
const SMALLEST_SHARE: f32 = 0.25;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
pub enum ViewKind {
    ComputeUnit,
    Utilization,
    Global,
    WaveStates,
    Occupancy,
    Dispatches,
    Counters,
    Findings,
    Comparison,
    Hotspot,
    Summary,
    Explorer,
    Flame,
    Query,
    Annotations,
}

/// Views on one axis zoom and pan together. A stack of views takes the first that any of them has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AxisKind {
    /// Bounded by the clock range.
    Waves,
    Global,
    Plots,
}

impl ViewKind {
    pub const ALL: [Self; 15] = [
        Self::ComputeUnit,
        Self::Utilization,
        Self::Global,
        Self::WaveStates,
        Self::Occupancy,
        Self::Dispatches,
        Self::Counters,
        Self::Findings,
        Self::Comparison,
        Self::Hotspot,
        Self::Summary,
        Self::Explorer,
        Self::Flame,
        Self::Query,
        Self::Annotations,
    ];

    pub fn title(self) -> &'static str {
        self.wording().0
    }

    pub fn meaning(self) -> &'static str {
        self.wording().1
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::ComputeUnit => (
                "Compute Unit",
                "Every instruction of the traced CU of each shader engine",
            ),
            Self::Utilization => (
                "Utilization",
                "When each pipe of each SIMD issues, without stalls, so that bubbles show",
            ),
            Self::Global => ("Global View", "Every wave of every CU, coloured by kernel"),
            Self::WaveStates => (
                "Wave States",
                "How many traced waves are idle, executing, waiting and stalled",
            ),
            Self::Occupancy => ("Occupancy", "How many waves run on each shader engine"),
            Self::Dispatches => ("Dispatches", "How many waves of each kernel run"),
            Self::Counters => ("Counters", "Sampled and derived counters over time"),
            Self::Hotspot => ("Hotspot", "Cycles over the lines of the ISA, by type"),
            Self::Summary => (
                "Summary",
                "Idle, stall and issue, and how busy each pipe was",
            ),
            Self::Explorer => ("Explorer", "The source files and their costliest lines"),
            Self::Flame => (
                "Flame",
                "Cost by file, inlined call and instruction, or by marker",
            ),
            Self::Findings => (
                "Findings",
                "Why this kernel is slow, the largest cause first",
            ),
            Self::Comparison => (
                "Comparison",
                "This trace, as B, against the one that it is compared with",
            ),
            Self::Query => ("Query", "SQL over the tokens, the waves and the ISA"),
            Self::Annotations => ("Annotations", "Your notes on this trace"),
        }
    }

    /// `None` for a view that does not show time.
    pub fn axis(self) -> Option<AxisKind> {
        match self {
            Self::ComputeUnit | Self::Utilization => Some(AxisKind::Waves),
            Self::Global => Some(AxisKind::Global),
            Self::WaveStates | Self::Occupancy | Self::Dispatches | Self::Counters => {
                Some(AxisKind::Plots)
            }
            _ => None,
        }
    }

    pub fn topic(self) -> Option<Topic> {
        match self {
            Self::Findings => Some(Topic::Findings),
            Self::Comparison => Some(Topic::Comparison),
            Self::Query => Some(Topic::Query),
            _ => None,
        }
    }

    pub fn has_rows(self) -> bool {
        self <= Self::Global
    }

    /// Whether the trace holds what the view is made from.
    pub fn has_content(self, thread: &ThreadTrace) -> bool {
        let details = &thread.details;
        match self {
            Self::ComputeUnit | Self::WaveStates => !details.token_roots.is_empty(),
            Self::Global | Self::Occupancy | Self::Dispatches => {
                !details.occupancy_roots.is_empty()
            }
            Self::Counters => !details.counter_places.is_empty(),
            // None of these is one to open a trace on.
            Self::Annotations | Self::Comparison | Self::Query => false,
            Self::Findings if thread.details.pc_sampling => true,
            Self::Summary => thread.token_count() > 0 || !details.counter_places.is_empty(),
            Self::Utilization | Self::Findings | Self::Hotspot | Self::Explorer | Self::Flame => {
                thread.token_count() > 0
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenView {
    pub view: ViewKind,
    /// Against the others.
    pub height: f32,
}

/// The open views, from the top down.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stack {
    open: Vec<OpenView>,
    pub shares_axis: bool,
}

impl Default for Stack {
    fn default() -> Self {
        Self {
            open: vec![OpenView {
                view: ViewKind::ComputeUnit,
                height: 1.0,
            }],
            shares_axis: true,
        }
    }
}

impl Stack {
    /// The views of this stack that have something to show of a trace, or else the first that has.
    pub fn usable_for(&self, thread: &ThreadTrace) -> Self {
        let is_usable = |open: &&OpenView| {
            open.view.has_content(thread) && (0.01..=100.0).contains(&open.height)
        };
        let mut stack = Self {
            open: self.open.iter().filter(is_usable).copied().collect(),
            ..*self
        };
        stack.open.sort_by_key(|open| open.view);
        stack.open.dedup_by_key(|open| open.view);
        if stack.open.is_empty() {
            stack.show(
                ViewKind::ALL
                    .into_iter()
                    .find(|view| view.has_content(thread))
                    .unwrap_or(ViewKind::ComputeUnit),
            );
        }
        stack
    }

    /// Never empty, in a document.
    pub fn open(&self) -> &[OpenView] {
        &self.open
    }

    pub fn views(&self) -> impl Iterator<Item = ViewKind> + Clone {
        self.open.iter().map(|open| open.view)
    }

    /// Those that a preview should have ready.
    pub fn first_rows(&self) -> FirstRows {
        let shows_pipes_alone =
            self.contains(ViewKind::Utilization) && !self.contains(ViewKind::ComputeUnit);
        if shows_pipes_alone {
            FirstRows::Pipes
        } else {
            FirstRows::Slots
        }
    }

    pub fn contains(&self, view: ViewKind) -> bool {
        self.views().any(|open| open == view)
    }

    /// A view that does not show time has the axis of the wave views.
    pub fn axis_of(&self, view: ViewKind) -> AxisKind {
        let shared = self
            .views()
            .filter_map(ViewKind::axis)
            .min()
            .filter(|_| self.shares_axis && self.contains(view));
        shared.or(view.axis()).unwrap_or(AxisKind::Waves)
    }

    /// The view that the density strip belongs to: the first that shows time.
    pub fn strip_view(&self) -> ViewKind {
        self.views()
            .find(|view| view.axis().is_some())
            .unwrap_or(ViewKind::ComputeUnit)
    }

    pub fn strip_axis(&self) -> AxisKind {
        self.axis_of(self.strip_view())
    }

    pub(super) fn show(&mut self, view: ViewKind) {
        self.open = vec![OpenView { view, height: 1.0 }];
    }

    /// The last open view stays.
    pub(super) fn toggle(&mut self, view: ViewKind) {
        match self.open.binary_search_by_key(&view, |open| open.view) {
            Ok(_) if self.open.len() == 1 => {}
            Ok(index) => drop(self.open.remove(index)),
            Err(index) => self.open.insert(
                index,
                OpenView {
                    view,
                    height: self.mean_height(),
                },
            ),
        }
    }

    /// Moves the line below a view down by a fraction of the stack's height.
    pub(super) fn move_divider(&mut self, above: usize, fraction: f32) {
        let mean = self.mean_height();
        let count = self.open.len() as f32;
        if let Some([upper, lower]) = self.open.get_mut(above..above + 2) {
            let spare = |open: &OpenView| (open.height - mean * SMALLEST_SHARE).max(0.0);
            let moved = (fraction * mean * count).clamp(-spare(upper), spare(lower));
            upper.height += moved;
            lower.height -= moved;
        }
    }

    fn mean_height(&self) -> f32 {
        self.open.iter().map(|open| open.height).sum::<f32>() / self.open.len() as f32
    }
}
