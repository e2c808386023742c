//! The control flow of a listing: its basic blocks, its loops, and the phases around the main loop.

mod graph;
mod loop_costs;
mod loops;
mod parts;
mod section_costs;
mod sections;

pub use graph::{Block, FlowGraph};
pub use loop_costs::{LoopCosts, loop_costs, loop_table, phase_table};
pub use loops::{Loop, Loops};
pub use parts::CodePart;
pub use section_costs::SectionCosts;
pub use sections::{Phase, Section, SectionKind, lines_in_words, spot_of_rows};

use crate::analysis::thread::line_costs::sample_costs;
use crate::trace::thread::{Cost, Isa, Jumps, ThreadTrace};

/// A loop inside the costliest one is the main loop if it has this share of its cost.
const MAIN_SHARE_OF_PARENT: f64 = 0.6;
/// A loop with less of all the cost is not what the kernel is about.
const LEAST_MAIN_SHARE: f64 = 0.1;

/// That of the whole trace, whatever part of it a question is about.
#[derive(Debug, Default)]
pub struct Flow {
    pub graph: FlowGraph,
    pub loops: Loops,
    pub main_loop: Option<usize>,
    /// For each block. Empty without a main loop.
    phases: Vec<Phase>,
    /// In the order of the listing, each before those inside it.
    pub sections: Vec<Section>,
    /// For each row, whether it ran or was sampled.
    pub ran: Vec<bool>,
}

impl Flow {
    pub fn of(thread: &ThreadTrace) -> Self {
        let details = &thread.details;
        if details.pc_sampling {
            return Self::of_samples(&details.isa);
        }
        Self::new(
            &details.isa,
            &details.totals.by_row(&details.isa),
            Some(&details.jumps),
        )
    }

    /// Samples do not show which way waves went, so the branches alone give the loops.
    pub fn of_samples(isa: &Isa) -> Self {
        let costs = Vec::from_iter(sample_costs(isa).into_iter().map(|line| line.cost));
        Self::new(isa, &costs, None)
    }

    fn new(isa: &Isa, costs: &[Cost], jumps: Option<&Jumps>) -> Self {
        let graph = FlowGraph::new(isa, costs, jumps);
        let loops = Loops::of(&graph);
        let mut flow = Self {
            main_loop: main_loop(&loops, costs),
            graph,
            loops,
            ran: costs.iter().map(|cost| cost.hits > 0).collect(),
            ..Self::default()
        };
        flow.phases = flow.find_phases();
        flow.sections = flow.find_sections();
        flow
    }

    /// `None` without a main loop.
    pub fn phase_of(&self, row: usize) -> Option<Phase> {
        self.phases.get(self.graph.block_of(row)).copied()
    }
}

fn main_loop(loops: &Loops, costs: &[Cost]) -> Option<usize> {
    let cycles = loops.sums(|row| costs[row].latency_and_idle());
    let whole: f64 = costs
        .iter()
        .map(|cost| cost.latency_and_idle() as f64)
        .sum();
    let costliest_in = |parent: Option<usize>| {
        let children = (0..loops.all.len()).filter(|&index| loops.all[index].parent == parent);
        children.max_by_key(|&index| cycles[index])
    };
    let mut main =
        costliest_in(None).filter(|&index| cycles[index] as f64 > LEAST_MAIN_SHARE * whole)?;
    while let Some(inner) = costliest_in(Some(main))
        && cycles[inner] as f64 >= MAIN_SHARE_OF_PARENT * cycles[main] as f64
    {
        main = inner;
    }
    Some(main)
}
