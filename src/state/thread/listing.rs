//! The list of instructions: how its figures are added up, its order, and the figures themselves.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::command::Folding;
use super::order::Order;
use crate::analysis::thread::flow::{Flow, SectionCosts};
use crate::analysis::thread::line_costs::{Fold, LineCost};
use crate::analysis::thread::memory_latency::MemoryLatency;
use crate::analysis::thread::source::{SourceCosts, SourceMap};
use crate::state::scroll::Scroll;
use crate::text::names::source_order;
use crate::trace::WaveId;
use crate::trace::thread::{Isa, combine};

const COSTLIEST_LINES: usize = 6;

/// The scrollbar's heat has at most this many cells.
const HEAT_CELLS: usize = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CostMode {
    #[default]
    Sum,
    Mean,
    WaveSum,
    WaveMean,
    WaveMax,
    Iteration,
}

impl CostMode {
    pub const ALL: [Self; 6] = [
        Self::Sum,
        Self::Mean,
        Self::WaveSum,
        Self::WaveMean,
        Self::WaveMax,
        Self::Iteration,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Sum => "Sum, all waves",
            Self::Mean => "Mean, all waves",
            Self::WaveSum => "Sum, target wave",
            Self::WaveMean => "Mean, target wave",
            Self::WaveMax => "Maximum, target wave",
            Self::Iteration => "One iteration",
        }
    }

    pub fn is_of_target(self) -> bool {
        !matches!(self, Self::Sum | Self::Mean)
    }

    pub fn is_mean(self) -> bool {
        matches!(self, Self::Mean | Self::WaveMean)
    }

    /// Hidden latency is kept by line, not by execution.
    pub fn has_hidden(self) -> bool {
        !matches!(self, Self::WaveMax | Self::Iteration)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Column {
    #[default]
    Line,
    Address,
    Text,
    Hits,
    Latency,
    Stall,
    Idle,
    Charged,
    Hidden,
    Memory,
    Live,
    Bar,
    Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ListingOptions {
    pub mode: CostMode,
    /// Figures sort from the largest down, all else from the first up.
    pub sorted_by: Column,
    pub is_reversed: bool,
    pub shows_hidden: bool,
    pub shows_addresses: bool,
    /// In the costs of source lines.
    pub charges_waits_to_loads: bool,
}

impl ListingOptions {
    pub fn is_in_program_order(&self) -> bool {
        self.sorted_by == Column::Line && !self.is_reversed
    }
}

#[derive(Default)]
pub struct Listing {
    pub options: ListingOptions,
    pub scroll: Scroll,
    /// One for each row of the ISA. So are `hidden` and `memory`, unless they are empty.
    pub costs: Vec<LineCost>,
    pub hidden: Vec<u64>,
    pub memory: FxHashMap<u32, MemoryLatency>,
    /// Counts the changes of `costs`.
    pub generation: u64,
    pub order: Order,
    /// Those of the flow's sections whose rows are not shown.
    pub folded: BTreeSet<usize>,
    pub sections: SectionCosts,
    /// For each row, its live VGPRs and AGPRs. Empty where the listing cannot tell.
    pub live: Vec<u32>,
    /// The greatest of each figure, and of latency with idle.
    pub most: LineCost,
    pub longest_bar: u64,
    pub total_latency: u64,
    /// The rows with the most latency, the costliest first.
    pub costliest: Vec<usize>,
    /// Along the list as shown, from 0 to 1.
    pub heat: Vec<f32>,
    pub sources: SourceCosts,
}

impl Listing {
    pub fn position_of(&self, row: usize) -> usize {
        self.order.position_of(row)
    }

    pub(super) fn fold(&mut self, folding: Folding, flow: &Flow) {
        match folding {
            Folding::Toggle(section) if self.folded.contains(&section) => {
                self.folded.remove(&section);
            }
            Folding::Toggle(section) => {
                self.folded.insert(section);
            }
            Folding::ToggleAll if self.folded.is_empty() => {
                self.folded.extend(0..flow.sections.len())
            }
            Folding::ToggleAll => self.folded.clear(),
        }
        self.follow_folds(flow);
    }

    pub(super) fn unfold_around(&mut self, row: usize, flow: &Flow) {
        let before = self.folded.len();
        self.folded
            .retain(|&section| !flow.sections[section].rows.contains(&row));
        if self.folded.len() != before {
            self.follow_folds(flow);
        }
    }

    fn follow_folds(&mut self, flow: &Flow) {
        if self.options.is_in_program_order() {
            self.set_order(Order::of_program(flow, &self.folded));
        }
    }

    fn set_order(&mut self, order: Order) {
        self.order = order;
        self.scroll.total = self.order.count() as f64;
        self.scroll.go_to(self.scroll.top);
        let positions_in_a_cell = self.order.count().div_ceil(HEAT_CELLS).max(1);
        self.heat = vec![0.0; self.order.count().div_ceil(positions_in_a_cell)];
        for (row, line) in self.costs.iter().enumerate() {
            self.heat[self.order.position_of(row) / positions_in_a_cell] +=
                line.cost.latency_and_idle() as f32;
        }
        let hottest = self.heat.iter().copied().fold(1.0, f32::max);
        for heat in &mut self.heat {
            *heat /= hottest;
        }
    }

    /// `None` for a column of text, and where a row has no such figure.
    pub fn figure(&self, isa: &Isa, row: usize, column: Column) -> Option<u64> {
        let LineCost { cost, charged, .. } = self.costs[row];
        let figure = match column {
            Column::Line | Column::Address | Column::Text | Column::Source => return None,
            Column::Live => return self.live.get(row).map(|&count| count.into()),
            Column::Hits => cost.hits,
            Column::Latency => cost.latency,
            Column::Stall => cost.stall,
            Column::Idle => cost.idle,
            Column::Charged => return Some(charged).filter(|&charged| charged > 0),
            Column::Hidden => *self.hidden.get(row)?,
            Column::Memory => self.memory.get(&isa.rows()[row].line)?.mean.round() as u64,
            Column::Bar => cost.latency.saturating_add(cost.idle),
        };
        (cost.hits > 0).then_some(figure)
    }

    /// Works out all that follows from `costs`, `hidden`, `memory` and the options.
    pub(super) fn arrange(&mut self, isa: &Isa, sources: &SourceMap, flow: &Flow) {
        let costs = &self.costs;
        let charges = self.options.charges_waits_to_loads;
        let mut hit: Vec<usize> = (0..costs.len())
            .filter(|&row| costs[row].cost.hits > 0)
            .collect();
        self.most = LineCost::default();
        self.longest_bar = 0;
        self.total_latency = 0;
        for cost in costs
            .iter()
            .filter(|cost| cost.cost.hits + cost.charged > 0)
        {
            combine(&mut self.most, cost, u64::max);
            self.longest_bar = self
                .longest_bar
                .max(cost.cost.latency.saturating_add(cost.cost.idle));
            self.total_latency = self.total_latency.saturating_add(cost.cost.latency);
        }
        let cycles = costs.iter().map(|cost| {
            if charges {
                cost.charged_latency()
            } else {
                cost.cost.latency
            }
        });
        self.sources = SourceCosts::new(sources, cycles);
        let order = if self.options.is_in_program_order() {
            Order::of_program(flow, &self.folded)
        } else {
            self.sorted(isa)
        };
        self.set_order(order);
        let by_latency = |&row: &usize| (Reverse(self.costs[row].cost.latency), row);
        if hit.len() > COSTLIEST_LINES {
            hit.select_nth_unstable_by_key(COSTLIEST_LINES, by_latency);
            hit.truncate(COSTLIEST_LINES);
        }
        hit.sort_by_key(by_latency);
        self.costliest = hit;
    }

    fn sorted(&self, isa: &Isa) -> Order {
        let instructions = isa.rows();
        let mut rows = Vec::from_iter(0..instructions.len());
        match self.options.sorted_by {
            Column::Line => {}
            Column::Address => {
                rows.sort_by_key(|&row| (instructions[row].code_object, instructions[row].address))
            }
            Column::Text => rows.sort_by_key(|&row| instructions[row].text.as_deref()),
            Column::Source => {
                rows.sort_by_cached_key(|&row| source_order(&instructions[row].source))
            }
            column => rows.sort_by_cached_key(|&row| Reverse(self.figure(isa, row, column))),
        }
        if self.options.is_reversed {
            rows.reverse();
        }
        Order::sorted(rows)
    }
}

/// All that the figures of the listing follow from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct ListingInputs {
    pub options: ListingOptions,
    /// `None` where all waves count.
    pub of_target: Option<(WaveId, Fold)>,
    /// Those of the totals, the hidden latency and the memory latency.
    pub generations: [u64; 3],
}
