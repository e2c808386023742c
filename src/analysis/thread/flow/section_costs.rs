//! What each section of the listing costs, from the costs of its rows.

use super::Flow;
use super::sections::{Section, SectionKind};
use crate::analysis::report::ratio;
use crate::analysis::thread::line_costs::{LineCost, mean};
use crate::text::format::{counted, grouped};

/// Cycles are latency and idle, or PC samples.
#[derive(Clone, Debug, Default)]
pub struct SectionCosts {
    cycles: Vec<u64>,
    /// The hits of a loop's head. `None` for a phase.
    iterations: Vec<Option<u64>>,
    whole: u64,
}

impl SectionCosts {
    pub fn of(flow: &Flow, costs: &[LineCost]) -> Self {
        let iterations_of = |section: &Section| match section.kind {
            SectionKind::Loop(index) => {
                // All rows of a block run equally often, but a barrier may have two tokens.
                let block = &flow.graph.blocks[flow.graph.block_of(flow.loops.all[index].head)];
                costs[block.rows.clone()]
                    .iter()
                    .map(|line| line.cost.hits)
                    .filter(|&hits| hits > 0)
                    .min()
            }
            SectionKind::Phase(_) => None,
        };
        Self {
            cycles: flow.section_sums(|row| costs[row].cost.latency_and_idle()),
            iterations: flow.sections.iter().map(iterations_of).collect(),
            whole: costs
                .iter()
                .map(|line| line.cost.latency_and_idle())
                .fold(0, u64::saturating_add),
        }
    }

    pub fn share_of(&self, section: usize) -> f64 {
        ratio(self.cycles[section], self.whole)
    }

    /// `4,064 iterations of 2,110 cyc`. `None` for a phase, and for a loop that did not run.
    pub fn iterations_in_words(&self, section: usize) -> Option<String> {
        let iterations = self.iterations[section].filter(|&count| count > 0)?;
        Some(format!(
            "{} of {} cyc",
            counted(iterations, "iteration"),
            grouped(mean(self.cycles[section], iterations))
        ))
    }
}
