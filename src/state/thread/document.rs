//! One open trace, with its views and its selection.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::command::{List, Reach, ThreadCommand};
use super::listing::{Listing, ListingInputs};
use super::selection::Selection;
use super::source_view::SourceView;
use super::views::{TOKEN_ROWS, WAVE_AXIS};
use crate::analysis::report::Verdict;
use crate::analysis::thread::arrows::Arrows;
use crate::analysis::thread::coverage::SourceCoverage;
use crate::analysis::thread::flow::Flow;
use crate::analysis::thread::hidden::HiddenLatency;
use crate::analysis::thread::memory_latency::{MemoryLatency, records_memory_levels};
use crate::analysis::thread::registers::RegisterUse;
use crate::analysis::thread::source::{SourceMap, TreeRow, source_tree};
use crate::state::axis::Axis;
use crate::state::memo::{Memo, Work};
use crate::state::panel::{AxisId, PanelId, RowsId};
use crate::state::rows::Rows;
use crate::state::scroll::Scroll;
use crate::state::stack::Stack;
use crate::state::timeline_command::{RowZoom, TimelineCommand};
use crate::text::distinct;
use crate::text::names::canonical;
use crate::trace::thread::{PipeOptions, Subset, ThreadTrace, Totals};
use crate::trace::{Span, WaveId};

pub struct ThreadDocument {
    pub thread: Arc<ThreadTrace>,
    pub sources: Arc<SourceMap>,
    pub source_tree: Vec<TreeRow>,
    pub flow: Arc<Flow>,
    pub registers: Arc<RegisterUse>,
    pub coverage: SourceCoverage,
    /// Of the whole trace.
    pub limiter: Memo<(), Option<Verdict>>,
    pub short_kernel_names: BTreeMap<u32, String>,
    /// The canonical name of the kernel with most waves.
    pub(super) traced_kernel: Option<String>,
    pub has_memory_levels: bool,
    /// What it is compared with.
    pub baseline: Option<Arc<ThreadTrace>>,
    pub stack: Stack,
    /// By [`AxisId`].
    pub(super) axes: [Axis; 3],
    /// By [`RowsId`].
    pub(super) rows: [Rows; 3],
    pub pipes: PipeOptions,
    /// Known once the counters have been plotted.
    pub counter_span: Option<Span>,
    /// `None` only in a trace without waves.
    pub target: Option<WaveId>,
    pub reach: Reach,
    /// The clock range, on the shared clock.
    pub range: Span,
    pub selection: Selection,
    pub listing: Listing,
    pub source: SourceView,

    pub totals: Memo<Subset, Totals>,
    pub(super) hidden: Memo<Subset, HiddenLatency>,
    pub(super) memory: Memo<Subset, FxHashMap<u32, MemoryLatency>>,
    /// Of the target wave.
    pub arrows: Arrows,

    pub(super) listed: Option<ListingInputs>,

    /// Asked for, and not started yet.
    pub(in crate::state) works: Vec<Work>,
}

impl ThreadDocument {
    /// The name of a line's cost, and its unit.
    pub fn cost_words(&self) -> [&'static str; 2] {
        if self.thread.details.pc_sampling {
            ["share", "samples"]
        } else {
            ["latency", "cyc"]
        }
    }

    pub fn new(thread: Arc<ThreadTrace>, baseline: Option<Arc<ThreadTrace>>) -> Self {
        let details = &thread.details;
        let sources = SourceMap::of(&thread);
        let flow = Flow::of(&thread);
        let mut rows = [RowZoom::Readable, RowZoom::Readable, RowZoom::Fit]
            .map(|zoom| Rows::new(&thread.trace, Vec::new(), zoom));
        // From gfx10 on, tokens can overlap, and much of their latency is hidden.
        let is_rdna = details.gfxip >= 10;
        if is_rdna {
            rows[TOKEN_ROWS.0].leave_room_for_stacks();
        }
        let mut listing = Listing::default();
        listing.options.shows_hidden = is_rdna;

        let registers = RegisterUse::of(&thread, &flow);
        listing.live = registers.live.iter().map(|live| live.vector()).collect();
        let kernel_names =
            Vec::from_iter(details.kernels.values().map(|kernel| kernel.name.as_str()));
        let mut document = Self {
            source_tree: source_tree(&sources),
            registers: Arc::new(registers),
            coverage: SourceCoverage::of(&sources, &flow),
            flow: Arc::new(flow),
            limiter: Memo::default(),
            sources: Arc::new(sources),
            short_kernel_names: details
                .kernels
                .keys()
                .copied()
                .zip(distinct::kernel_names(&kernel_names))
                .collect(),
            traced_kernel: details
                .kernels
                .values()
                .max_by_key(|kernel| kernel.waves)
                .map(|kernel| canonical(&kernel.name)),
            has_memory_levels: records_memory_levels(&thread),
            baseline,
            stack: Stack::default(),
            axes: std::array::from_fn(|_| Axis::new(Span::default(), Span::ALL)),
            rows,
            pipes: PipeOptions::default(),
            counter_span: None,
            target: None,
            reach: Reach::default(),
            range: Span::ALL,
            selection: Selection::default(),
            listing,
            source: SourceView::default(),
            totals: Memo::default(),
            hidden: Memo::default(),
            memory: Memo::default(),
            arrows: Arrows::default(),

            listed: None,

            works: Vec::new(),
            thread,
        };
        document.set_target(WaveId(0));
        document.bound_views();
        document.refresh();
        document.reveal_row(document.listing.costliest.first().copied());
        let costliest = document.listing.costliest.iter().copied();
        let mut rows = costliest.chain(0..document.listing.costs.len());
        if let Some(row) = rows.find(|&row| !document.sources.frames(row).is_empty()) {
            document
                .source
                .follow(&document.thread, &document.sources, row);
        }
        document
    }

    pub fn axis(&self, id: AxisId) -> &Axis {
        &self.axes[id.0]
    }

    /// A panel that does not show time has the axis of the waves.
    pub fn axis_id_of(&self, panel: PanelId) -> AxisId {
        self.stack
            .time_view(panel)
            .map_or(WAVE_AXIS, |view| view.axis)
    }

    pub fn rows(&self, id: RowsId) -> &Rows {
        &self.rows[id.0]
    }

    /// Those that keys act on.
    pub fn focused_rows(&self) -> Option<&Rows> {
        let view = self.stack.time_view(self.stack.time_panel()?)?;
        Some(self.rows(view.rows?))
    }

    /// The axis that keys act on.
    pub(super) fn focused_axis(&mut self) -> &mut Axis {
        let id = self
            .stack
            .time_panel()
            .map_or(WAVE_AXIS, |panel| self.axis_id_of(panel));
        &mut self.axes[id.0]
    }

    pub fn scroll_of(&self, list: List) -> Scroll {
        match list {
            List::Instructions => self.listing.scroll,
            List::Source => self.source.scroll,
        }
    }

    pub fn apply(&mut self, command: ThreadCommand) {
        match command {
            ThreadCommand::SetTarget(wave) => {
                self.set_target(wave);
                self.reveal_target();
            }
            ThreadCommand::SetReach(reach) => {
                self.reach = reach;
                self.bound_views();
            }
            ThreadCommand::SetRange(range) => {
                self.set_range(range);
                let axis = &mut self.axes[WAVE_AXIS.0];
                axis.apply(TimelineCommand::JumpTo(axis.bounds));
            }
            ThreadCommand::SetPipes(pipes) => {
                self.pipes = pipes;
                self.bound_views();
            }
            ThreadCommand::CoverCounters(span) => {
                self.counter_span = Some(span);
                self.bound_views();
            }
            ThreadCommand::SetListing(options) => self.set_listing(options),
            ThreadCommand::Fold(folding) => self.listing.fold(folding, &self.flow),
            ThreadCommand::Select(command) => self.select(command),
            ThreadCommand::Scroll(list, top) => self.scroll_mut(list).go_to(top),
            ThreadCommand::Resize(list, rows) => self.scroll_mut(list).resize(rows),
        }
        self.refresh();
    }

    fn scroll_mut(&mut self, list: List) -> &mut Scroll {
        match list {
            List::Instructions => &mut self.listing.scroll,
            List::Source => &mut self.source.scroll,
        }
    }
}
