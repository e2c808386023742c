//! The parts of a listing that fold: its loops, and what comes before and after the main loop.

use std::cmp::Reverse;
use std::ops::Range;

use super::Flow;
use crate::table::Spot;
use crate::trace::thread::Isa;

/// By when a block runs, not by where it is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    Prologue,
    MainLoop,
    Epilogue,
}

impl Phase {
    pub const ALL: [Self; 3] = [Self::Prologue, Self::MainLoop, Self::Epilogue];

    pub fn title(self) -> &'static str {
        match self {
            Self::Prologue => "Prologue",
            Self::MainLoop => "Main loop",
            Self::Epilogue => "Epilogue",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// A phase whose blocks lie apart has several sections.
    Phase(Phase),
    Loop(usize),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub kind: SectionKind,
    pub rows: Range<usize>,
}

impl Flow {
    pub fn title_of_loop(&self, index: usize) -> &'static str {
        if self.main_loop == Some(index) {
            Phase::MainLoop.title()
        } else {
            "Loop"
        }
    }

    pub fn title_of(&self, section: &Section) -> &'static str {
        match section.kind {
            SectionKind::Phase(phase) => phase.title(),
            SectionKind::Loop(index) => self.title_of_loop(index),
        }
    }

    /// For each section, the sum of a figure over its rows.
    pub fn section_sums(&self, figure_of: impl Fn(usize) -> u64) -> Vec<u64> {
        let of_loops = self.loops.sums(&figure_of);
        let sum_of = |section: &Section| match section.kind {
            SectionKind::Loop(index) => of_loops[index],
            SectionKind::Phase(_) => section
                .rows
                .clone()
                .map(&figure_of)
                .fold(0, u64::saturating_add),
        };
        self.sections.iter().map(sum_of).collect()
    }

    /// The prologue is all that leads to the main loop without taking a back edge.
    pub(super) fn find_phases(&self) -> Vec<Phase> {
        let Some(main) = self.main_loop else {
            return Vec::new();
        };
        let phase_of = |block: &super::Block| {
            if self.loops.contains(main, block.rows.start) {
                Phase::MainLoop
            } else {
                Phase::Epilogue
            }
        };
        let mut phases = Vec::from_iter(self.graph.blocks.iter().map(phase_of));
        let head = self.loops.all[main].head;
        let predecessors = self.graph.predecessors(|block| &block.taken);
        let mut pending = vec![self.graph.block_of(head)];
        while let Some(block) = pending.pop() {
            // A loop that ends before the main loop belongs to the prologue whole.
            let own_loop = self.loops.innermost(self.graph.blocks[block].rows.start);
            let is_around_main = own_loop.is_some_and(|index| self.loops.contains(index, head));
            for &source in &predecessors[block] {
                let comes_from_later =
                    is_around_main && self.loops.dominance.dominates(block, source);
                if phases[source] == Phase::Epilogue && !comes_from_later {
                    phases[source] = Phase::Prologue;
                    pending.push(source);
                }
            }
        }
        phases
    }

    pub(super) fn find_sections(&self) -> Vec<Section> {
        let mut sections = self.phase_sections();
        for (index, own) in self.loops.all.iter().enumerate() {
            sections.push(Section {
                kind: SectionKind::Loop(index),
                rows: own.rows.clone(),
            });
        }
        sections.sort_by_key(|section| (section.rows.start, Reverse(section.rows.end)));
        sections
    }

    fn phase_sections(&self) -> Vec<Section> {
        let Some(main) = self.main_loop else {
            return Vec::new();
        };
        let main_rows = &self.loops.all[main].rows;
        let mut sections = Vec::<Section>::new();
        for rows in [1..main_rows.start, main_rows.end..self.ran.len()] {
            let first_of_side = sections.len();
            for row in rows.filter(|&row| self.ran[row]) {
                let kind = SectionKind::Phase(self.phases[self.graph.block_of(row)]);
                match sections[first_of_side..].last_mut() {
                    Some(section) if section.kind == kind => section.rows.end = row + 1,
                    _ => sections.push(Section {
                        kind,
                        rows: row..row + 1,
                    }),
                }
            }
        }
        sections
    }
}

/// `rows` are not empty.
pub fn spot_of_rows(isa: &Isa, rows: &Range<usize>) -> Spot {
    Spot::Lines {
        first: isa.rows()[rows.start].line,
        last: isa.rows()[rows.end - 1].line,
    }
}

/// `513 to 757`
pub fn lines_in_words(isa: &Isa, rows: &Range<usize>) -> String {
    format!(
        "{} to {}",
        isa.rows()[rows.start].line,
        isa.rows()[rows.end - 1].line
    )
}
