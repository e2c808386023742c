//! How well the source lines tell the instructions that ran apart.

use rustc_hash::FxHashMap;

use super::flow::Flow;
use super::source::{Place, SourceMap};
use crate::analysis::report::{ratio, whole_percent};
use crate::text::format::counted;

const LEAST_COVERED: f64 = 0.5;
/// A line with more of the instructions stands for a whole kernel, as it does from many DSLs.
const MOST_ON_ONE_LINE: f64 = 0.5;
/// So few instructions may well come from one line.
const SHORT_KERNEL: u64 = 100;

/// Instructions are those that ran or were sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SourceCoverage {
    instructions: u64,
    with_a_line: u64,
    lines: u64,
    on_the_fullest_line: u64,
}

impl SourceCoverage {
    pub fn of(sources: &SourceMap, flow: &Flow) -> Self {
        let mut instructions = 0;
        let mut by_line = FxHashMap::<Place, u64>::default();
        for row in (0..flow.ran.len()).filter(|&row| flow.ran[row]) {
            instructions += 1;
            if let Some(&innermost) = sources.frames(row).iter().find(|place| place.line > 0) {
                *by_line.entry(innermost).or_default() += 1;
            }
        }
        Self {
            instructions,
            with_a_line: by_line.values().sum(),
            lines: by_line.len() as u64,
            on_the_fullest_line: by_line.values().copied().max().unwrap_or(0),
        }
    }

    /// Whether loops and blocks tell more than source lines do.
    pub fn is_poor(self) -> bool {
        let is_coarse = self.instructions > SHORT_KERNEL
            && ratio(self.on_the_fullest_line, self.instructions) > MOST_ON_ONE_LINE;
        is_coarse || ratio(self.with_a_line, self.instructions) < LEAST_COVERED
    }

    pub fn in_words(self) -> String {
        if self.lines == 0 {
            return "No instruction that ran has a source line.".to_owned();
        }
        format!(
            "{} of the {} that ran have one of {}, and the fullest line has {}.",
            whole_percent(ratio(self.with_a_line, self.instructions)),
            counted(self.instructions, "instruction"),
            counted(self.lines, "source line"),
            whole_percent(ratio(self.on_the_fullest_line, self.instructions))
        )
    }
}
