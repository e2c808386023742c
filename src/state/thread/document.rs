//! One open trace, with its views and its selection.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::answers::Answers;
use super::command::{DocumentCommand, List};
use super::listing::{CostMode, Listing, ListingOptions};
use super::options::{Reach, ViewOptions};
use super::selection::Selection;
use super::source_view::SourceView;
use super::views::{AxisKind, Stack, ViewKind};
use crate::analysis::system::sampled_code::ranking_of_code;
use crate::analysis::system::samples::{By, Ranked};
use crate::analysis::thread::arrows::Arrows;
use crate::analysis::thread::hotspot::{Bin, Binning, hotspot};
use crate::analysis::thread::line_costs::{
    Fold, LineCost, line_costs, mean, sample_costs, wave_line_costs,
};
use crate::analysis::thread::memory_latency::records_memory_levels;
use crate::analysis::thread::source::{SourceMap, TreeRow, source_tree};
use crate::state::memo::Work;
use crate::state::rows::{RowZoom, Rows};
use crate::state::scroll::Scroll;
use crate::state::settings::Settings;
use crate::state::timeline::{Axis, Timeline, TimelineCommand};
use crate::text::names;
use crate::trace::thread::ThreadTrace;
use crate::trace::{Span, WaveId};

/// All that the figures of the listing follow from. Numbers are generations of answers.
type ListingInputs = (ListingOptions, Option<(WaveId, Fold)>, [u64; 3]);

pub struct Document {
    pub thread: Arc<ThreadTrace>,
    pub sources: Arc<SourceMap>,
    pub source_tree: Vec<TreeRow>,
    pub short_kernel_names: BTreeMap<u32, String>,
    pub has_memory_levels: bool,
    /// Of PC samples: by kernel, and by stall reason.
    pub sample_rankings: [Vec<Ranked>; 2],

    pub stack: Stack,
    /// The open view that keys act on.
    pub view: ViewKind,
    /// By [`AxisKind`].
    pub(in crate::state) axes: [Axis; 3],
    /// By [`ViewKind`].
    pub(in crate::state) rows: [Rows; 3],
    pub options: ViewOptions,
    pub(in crate::state) derived_counters: String,

    /// `None` only in a trace without waves.
    pub target: Option<WaveId>,
    pub reach: Reach,
    /// The clock range, on the shared clock.
    pub range: Span,
    pub selection: Selection,
    pub listing: Listing,
    pub source: SourceView,

    pub answers: Answers,
    pub inquiry: crate::state::inquiry::Inquiry,
    /// Of the target wave.
    pub arrows: Arrows,
    pub bins: Vec<Bin>,
    listed: Option<ListingInputs>,
    binned: Option<(Binning, u64)>,
    /// Asked for, and not started yet.
    pub(in crate::state) works: Vec<Work>,
}

impl Document {
    /// The name of a line's cost, and its unit.
    pub fn cost_words(&self) -> [&'static str; 2] {
        if self.thread.details.pc_sampling {
            ["share", "samples"]
        } else {
            ["latency", "cyc"]
        }
    }

    pub fn new(thread: Arc<ThreadTrace>, settings: &Settings) -> Self {
        let details = &thread.details;
        let sources = SourceMap::of(&thread);
        let mut rows = [RowZoom::Readable, RowZoom::Readable, RowZoom::Fit]
            .map(|zoom| Rows::new(&thread.trace, Vec::new(), zoom));
        // From gfx10 on, tokens overlap as a rule, and much of their latency is hidden.
        let is_rdna = details.gfxip >= 10;
        if is_rdna {
            rows[ViewKind::ComputeUnit as usize].leave_room_for_stacks();
        }
        let mut listing = Listing::default();
        listing.options.shows_hidden = is_rdna;
        listing.scroll.total = details.isa.rows().len() as f64;
        let stack = settings.views.usable_for(&thread);
        let mut document = Self {
            source_tree: source_tree(&sources),
            sources: Arc::new(sources),
            short_kernel_names: details
                .kernels
                .iter()
                .map(|(&id, it)| (id, names::short(&it.name)))
                .collect(),
            has_memory_levels: records_memory_levels(&thread),
            sample_rankings: [By::Kernel, By::Stall]
                .map(|by| ranking_of_code(&thread.details.isa, by)),
            view: stack.open()[0].view,
            stack,
            axes: std::array::from_fn(|_| Axis::new(Span::default(), Span::ALL)),
            rows,
            options: ViewOptions::new(&details.isa),
            derived_counters: settings.derived_counters.clone(),
            target: None,
            reach: Reach::default(),
            range: Span::ALL,
            selection: Selection::default(),
            listing,
            source: SourceView::default(),
            answers: Answers::default(),
            inquiry: crate::state::inquiry::Inquiry::default(),
            arrows: Arrows::default(),
            bins: Vec::new(),
            listed: None,
            binned: None,
            works: Vec::new(),
            thread,
        };
        document.set_target(WaveId(0));
        document.bound_views();
        document.refresh();
        let costliest = document.listing.costliest.iter().copied();
        document
            .listing
            .scroll
            .reveal(costliest.clone().next().unwrap_or(0));
        let mut rows = costliest.chain(0..document.listing.costs.len());
        if let Some(row) = rows.find(|&row| !document.sources.frames(row).is_empty()) {
            document
                .source
                .follow(&document.thread, &document.sources, row);
        }
        document
    }

    pub(in crate::state) fn compared_with(mut self, baseline: Option<Arc<ThreadTrace>>) -> Self {
        if baseline.is_some() {
            self.inquiry.baseline = baseline;
            self.apply(DocumentCommand::Show(ViewKind::Comparison));
        }
        self
    }

    pub fn axis(&self, kind: AxisKind) -> &Axis {
        &self.axes[kind as usize]
    }

    pub fn axis_of(&self, view: ViewKind) -> &Axis {
        self.axis(self.stack.axis_of(view))
    }

    /// A view without rows of its own gives those of Compute Unit.
    pub fn timeline_of(&self, view: ViewKind) -> Timeline<'_> {
        Timeline {
            axis: self.axis_of(view),
            rows: self.rows.get(view as usize).unwrap_or(&self.rows[0]),
        }
    }

    pub fn timeline(&self) -> Timeline<'_> {
        self.timeline_of(self.view)
    }

    pub fn is_easing(&self) -> bool {
        self.axes.iter().any(Axis::is_easing)
    }

    pub fn scroll_of(&self, list: List) -> Scroll {
        match list {
            List::Instructions => self.listing.scroll,
            List::Source => self.source.scroll,
        }
    }

    pub fn apply(&mut self, command: DocumentCommand) {
        match command {
            DocumentCommand::Show(view) => self.show(view),
            DocumentCommand::ToggleOpen(view) => {
                self.stack.toggle(view);
                self.view = [view, self.view]
                    .into_iter()
                    .find(|&it| self.stack.contains(it))
                    .unwrap_or(self.stack.open()[0].view);
            }
            DocumentCommand::Focus(view) if self.stack.contains(view) => self.view = view,
            DocumentCommand::Focus(_) => {}
            DocumentCommand::ShareAxis(shares) => self.stack.shares_axis = shares,
            DocumentCommand::MoveDivider { above, fraction } => {
                self.stack.move_divider(above, fraction)
            }
            DocumentCommand::SetTarget(wave) => {
                self.set_target(wave);
                self.reveal_target();
            }
            DocumentCommand::SetReach(reach) => {
                self.reach = reach;
                self.bound_views();
            }
            DocumentCommand::SetRange(range) => {
                self.set_range(range);
                let axis = &mut self.axes[AxisKind::Waves as usize];
                axis.apply(TimelineCommand::JumpTo(axis.bounds));
            }
            DocumentCommand::SetOptions(options) => {
                let pipes = std::mem::replace(&mut self.options, *options).pipes;
                if pipes != self.options.pipes {
                    self.bound_views();
                }
            }
            DocumentCommand::SetListing(options) => self.set_listing(options),
            DocumentCommand::Select(command) => self.select(command),
            DocumentCommand::Scroll(list, top) => self.scroll_mut(list).go_to(top),
            DocumentCommand::Resize(list, rows) => self.scroll_mut(list).resize(rows),

            DocumentCommand::In(view, command) => self.apply_to(view, command),
        }
        self.refresh();
    }

    pub(super) fn show(&mut self, view: ViewKind) {
        self.stack.show(view);
        self.view = view;
    }

    pub(super) fn apply_to(&mut self, view: ViewKind, command: TimelineCommand) {
        self.axes[self.stack.axis_of(view) as usize].apply(command);
        if let Some(rows) = self.rows.get_mut(view as usize) {
            rows.apply(&self.thread.trace, command);
        }
    }

    /// Takes over the answers that jobs have finished.
    pub(in crate::state) fn collect_answers(&mut self) {
        let flames = self.answers.flame.generation;
        let counted = self.answers.plot(ViewKind::Counters).is_some();
        self.answers.collect();
        self.inquiry.collect();
        if self.answers.flame.generation != flames {
            self.options.flame_root = 0;
        }
        if self.answers.plot(ViewKind::Counters).is_some() != counted {
            self.bound_views();
        }
        self.refresh();
    }

    /// Asks for what the views now need, and makes anew what follows from anything that has
    /// changed.
    pub(in crate::state) fn refresh(&mut self) {
        let works = self.ask();
        self.works.extend(works);
        self.refresh_listing();
        let inputs = (self.options.binning, self.answers.hotspot.generation);
        if self.binned.replace(inputs) != Some(inputs) {
            self.bins = self
                .answers
                .hotspot
                .latest()
                .map_or(Vec::new(), |totals| hotspot(totals, inputs.0));
        }
    }

    /// Whether the figures of the listing are about to be replaced.
    pub fn listing_is_updating(&self) -> bool {
        let Answers {
            totals,
            hidden,
            memory,
            ..
        } = &self.answers;
        (totals.is_running() && !self.listing.options.mode.is_of_target())
            || hidden.is_running()
            || memory.is_running()
    }

    fn set_listing(&mut self, options: ListingOptions) {
        let before = std::mem::replace(&mut self.listing.options, options);
        self.refresh();
        if (before.sorted_by, before.is_reversed) != (options.sorted_by, options.is_reversed) {
            self.listing.scroll.go_to(0.0);
            let costliest = self.listing.costliest.first().copied();
            if let Some(row) = self
                .selected_row()
                .or(costliest)
                .filter(|_| options.is_in_program_order())
            {
                self.listing.scroll.reveal(row);
            }
        }
    }

    fn refresh_listing(&mut self) {
        let answers = &self.answers;
        let options = self.listing.options;
        let isa = &self.thread.details.isa;
        let fold = match options.mode {
            CostMode::Sum | CostMode::Mean => None,
            CostMode::WaveSum | CostMode::WaveMean => Some(Fold::Sum(self.range)),
            CostMode::WaveMax => Some(Fold::Max(self.range)),
            CostMode::Iteration => Some(Fold::Iteration(self.selection.iteration)),
        };
        let generations = [
            answers.totals.generation,
            answers.hidden.generation,
            answers.memory.generation,
        ];
        let inputs = (options, self.target.zip(fold), generations);
        if self.listed.replace(inputs) == Some(inputs) {
            return;
        }
        let mut costs = match (inputs.1, answers.totals.latest()) {
            _ if self.thread.details.pc_sampling => sample_costs(isa),
            (Some((wave, fold)), _) => wave_line_costs(&self.thread, wave, fold),
            (None, totals) => line_costs(totals.unwrap_or(&self.thread.details.totals), isa),
        };
        self.listing.hidden.clear();
        if let Some(hidden) = answers
            .hidden
            .latest()
            .filter(|_| options.shows_hidden && options.mode.has_hidden())
        {
            self.listing
                .hidden
                .extend(isa.rows().iter().zip(&costs).map(|(row, cost)| {
                    let cycles = hidden
                        .lines
                        .get(&row.line)
                        .map_or(0, |hidden| hidden.total());
                    if options.mode.is_mean() {
                        mean(cycles, cost.cost.hits)
                    } else {
                        cycles
                    }
                }));
        }
        if options.mode.is_mean() {
            costs
                .iter_mut()
                .filter(|cost| cost.cost.hits > 1)
                .for_each(|cost| *cost = LineCost::mean(*cost));
        }
        self.listing.costs = costs;
        self.listing.memory = answers.memory.latest().cloned().unwrap_or_default();
        self.listing.arrange(isa, &self.sources);
    }

    fn scroll_mut(&mut self, list: List) -> &mut Scroll {
        match list {
            List::Instructions => &mut self.listing.scroll,
            List::Source => &mut self.source.scroll,
        }
    }
}
