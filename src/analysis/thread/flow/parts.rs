//! The parts of the code that a row lies in, from its phase down to its block.

use std::ops::Range;

use super::Flow;
use super::sections::{Phase, lines_in_words};
use crate::trace::thread::Isa;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CodePart {
    /// The prologue or the epilogue. The main loop is a loop.
    Phase(Phase),
    Loop(usize),
    Block(usize),
}

impl Flow {
    /// The outermost first.
    pub fn parts_around(&self, row: usize) -> Vec<CodePart> {
        let mut parts = vec![CodePart::Block(self.graph.block_of(row))];
        parts.extend(
            self.loops
                .outwards_from(self.loops.innermost(row))
                .map(CodePart::Loop),
        );
        let is_around_main = |index: usize| {
            self.loops
                .outwards_from(self.main_loop)
                .any(|around| around == index)
        };
        if !matches!(parts.last(), Some(&CodePart::Loop(outermost)) if is_around_main(outermost)) {
            parts.extend(self.phase_of(row).map(CodePart::Phase));
        }
        parts.reverse();
        parts
    }

    /// `None` for a phase, whose rows may lie apart.
    pub fn rows_of(&self, part: CodePart) -> Option<&Range<usize>> {
        match part {
            CodePart::Phase(_) => None,
            CodePart::Loop(index) => Some(&self.loops.all[index].rows),
            CodePart::Block(index) => Some(&self.graph.blocks[index].rows),
        }
    }

    /// `Main loop, 513 to 757`
    pub fn name_of(&self, part: CodePart, isa: &Isa) -> String {
        let title = match part {
            CodePart::Phase(phase) => phase.title(),
            CodePart::Loop(index) => self.title_of_loop(index),
            CodePart::Block(_) => "Block",
        };
        self.rows_of(part).map_or(title.to_owned(), |rows| {
            format!("{title}, {}", lines_in_words(isa, rows))
        })
    }
}
