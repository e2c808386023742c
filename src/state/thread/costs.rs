//! Keeping the costs in the list of instructions up to date.

use std::sync::Arc;

use super::document::ThreadDocument;
use super::listing::{CostMode, ListingInputs, ListingOptions};
use crate::analysis::thread::flow::SectionCosts;
use crate::analysis::thread::hidden::hidden_latency;
use crate::analysis::thread::limiter::limiter;
use crate::analysis::thread::line_costs::{
    Fold, LineCost, line_costs, mean, sample_costs, wave_line_costs,
};
use crate::analysis::thread::memory_latency::memory_latencies;
use crate::trace::thread::{Cut, Scope, Subset};

impl ThreadDocument {
    /// Asks for what the listing now needs, and works out again whatever has changed.
    pub(super) fn refresh(&mut self) {
        self.ask_for_costs();
        let inputs = ListingInputs {
            options: self.listing.options,
            of_target: self.target.zip(self.fold()),
            generations: [
                self.totals.generation,
                self.hidden.generation,
                self.memory.generation,
            ],
        };
        if self.listed != Some(inputs) {
            self.listed = Some(inputs);
            self.fill_listing(inputs);
        }
    }

    /// Whether the figures of the listing are about to be replaced.
    pub fn listing_is_updating(&self) -> bool {
        let awaits_totals = self.totals.is_running() && !self.listing.options.mode.is_of_target();
        awaits_totals || self.hidden.is_running() || self.memory.is_running()
    }

    pub(super) fn set_listing(&mut self, options: ListingOptions) {
        let before = self.listing.options;
        self.listing.options = options;
        self.refresh();
        if before.sorted_by == options.sorted_by && before.is_reversed == options.is_reversed {
            return;
        }
        self.listing.scroll.go_to(0.0);
        let costliest = self.listing.costliest.first().copied();
        if options.is_in_program_order() {
            self.reveal_row(self.selected_row().or(costliest));
        }
    }

    /// The totals of the whole trace are stored, and those of one wave take no time.
    pub fn totals_are_quick(&self) -> bool {
        let subset = self.subset();
        subset == Subset::ALL || matches!(subset.scope, Scope::Wave(_))
    }

    fn ask_for_costs(&mut self) {
        let thread = Arc::clone(&self.thread);
        let totals = self.totals.ask(self.subset(), move |&subset, progress| {
            thread.totals(subset, Cut::Tokens, progress)
        });
        match totals {
            Some(work) if self.totals_are_quick() => {
                work();
                self.totals.collect();
            }
            work => self.works.extend(work),
        }
        if self.thread.token_count() > 0 {
            let thread = Arc::clone(&self.thread);
            let flow = Arc::clone(&self.flow);
            let work = self
                .limiter
                .ask((), move |(), progress| limiter(&thread, &flow, progress));
            self.works.extend(work);
        }
        let listed = self.listed_subset();
        if self.listing.options.shows_hidden {
            let thread = Arc::clone(&self.thread);
            let work = self.hidden.ask(listed, move |&subset, progress| {
                hidden_latency(&thread, subset, progress)
            });
            self.works.extend(work);
        }
        if self.has_memory_levels {
            let thread = Arc::clone(&self.thread);
            let work = self
                .memory
                .ask(listed, move |&subset, _| memory_latencies(&thread, subset));
            self.works.extend(work);
        }
    }

    /// How the target wave's tokens of a line become one figure. `None` where all waves count.
    fn fold(&self) -> Option<Fold> {
        match self.listing.options.mode {
            CostMode::Sum | CostMode::Mean => None,
            CostMode::WaveSum | CostMode::WaveMean => Some(Fold::Sum(self.range)),
            CostMode::WaveMax => Some(Fold::Max(self.range)),
            CostMode::Iteration => Some(Fold::Iteration(self.selection.iteration)),
        }
    }

    fn fill_listing(&mut self, inputs: ListingInputs) {
        let details = &self.thread.details;
        let mode = inputs.options.mode;
        let mut costs = match inputs.of_target {
            _ if details.pc_sampling => sample_costs(&details.isa),
            Some((wave, fold)) => wave_line_costs(&self.thread, wave, fold),
            None => line_costs(
                self.totals.latest().unwrap_or(&details.totals),
                &details.isa,
            ),
        };
        self.listing.hidden.clear();
        if inputs.options.shows_hidden
            && mode.has_hidden()
            && let Some(hidden) = self.hidden.latest()
        {
            for (row, line) in details.isa.rows().iter().zip(&costs) {
                let cycles = hidden
                    .lines
                    .get(&row.line)
                    .map_or(0, |hidden| hidden.total());
                self.listing.hidden.push(if mode.is_mean() {
                    mean(cycles, line.cost.hits)
                } else {
                    cycles
                });
            }
        }
        self.listing.sections = SectionCosts::of(&self.flow, &costs);
        if mode.is_mean() {
            for line in costs.iter_mut().filter(|line| line.cost.hits > 1) {
                *line = LineCost::mean(*line);
            }
        }
        self.listing.costs = costs;
        self.listing.generation += 1;
        self.listing.memory = self.memory.latest().cloned().unwrap_or_default();
        self.listing
            .arrange(&details.isa, &self.sources, &self.flow);
    }
}
