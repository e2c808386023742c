//! Where the value of an operand was written, and where it is read.

use std::collections::BTreeSet;

use super::liveness::overwrites;
use crate::analysis::thread::flow::FlowGraph;
use crate::isa::{Access, Operand, RegisterSet, Registers};
use crate::trace::thread::Isa;

/// All rows are of the listing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DefUse {
    /// Of the operand that was asked about.
    pub row: usize,
    pub operand: usize,
    pub registers: Registers,
    /// Empty for a value that the wave was launched with.
    pub writers: BTreeSet<usize>,
    pub readers: BTreeSet<usize>,
}

/// An operand that is both read and written stands for the value before and the value after.
pub fn def_use(isa: &Isa, graph: &FlowGraph, row: usize, operand: usize) -> Option<DefUse> {
    let chosen = isa.operations().get(row)?.operands.get(operand)?;
    let wanted = RegisterSet::of(chosen.registers);
    let predecessors = graph.predecessors(|block| &block.possible);
    let rows_before = |row: usize| -> Vec<usize> {
        let block = graph.block_of(row);
        if row > graph.blocks[block].rows.start {
            return vec![row - 1];
        }
        predecessors[block]
            .iter()
            .map(|&before| graph.blocks[before].rows.end - 1)
            .collect()
    };
    let rows_after = |row: usize| -> Vec<usize> {
        let block = &graph.blocks[graph.block_of(row)];
        if row + 1 < block.rows.end {
            return vec![row + 1];
        }
        block
            .possible
            .iter()
            .map(|&after| graph.blocks[after].rows.start)
            .collect()
    };

    let mut writers = BTreeSet::new();
    let mut readers = BTreeSet::new();
    let mut origins = Vec::new();
    if chosen.access.writes() {
        origins.push(Carried {
            row,
            registers: wanted,
        });
    }
    if chosen.access.reads() {
        readers.insert(row);
        let here = [Carried {
            row,
            registers: wanted,
        }];
        origins.extend(follow(isa, &here, Access::writes, rows_before));
        // A value without a writer can be followed only from here on.
        let kept = wanted.without(isa.operations()[row].registers(overwrites));
        let later = follow(
            isa,
            &[Carried {
                row,
                registers: kept,
            }],
            Access::reads,
            rows_after,
        );
        readers.extend(later.iter().map(|found| found.row));
    }
    writers.extend(origins.iter().map(|origin| origin.row));
    readers.extend(
        follow(isa, &origins, Access::reads, rows_after)
            .iter()
            .map(|found| found.row),
    );
    Some(DefUse {
        row,
        operand,
        registers: chosen.registers,
        writers,
        readers,
    })
}

/// Registers whose values are followed through a row.
#[derive(Clone, Copy)]
struct Carried {
    row: usize,
    registers: RegisterSet,
}

/// Follows values from row to row until they are overwritten, and returns where an access to them
/// passes the test.
fn follow(
    isa: &Isa,
    starts: &[Carried],
    is_wanted: fn(Access) -> bool,
    neighbours: impl Fn(usize) -> Vec<usize>,
) -> Vec<Carried> {
    let mut seen = vec![RegisterSet::default(); isa.rows().len()];
    let mut found = Vec::new();
    let mut pending = starts.to_vec();
    while let Some(from) = pending.pop() {
        for row in neighbours(from.row) {
            let fresh = from.registers.without(seen[row]);
            if fresh.is_empty() {
                continue;
            }
            seen[row] = seen[row].union(fresh);
            let operation = &isa.operations()[row];
            let touched = fresh.intersection(operation.registers(is_wanted));
            if !touched.is_empty() {
                found.push(Carried {
                    row,
                    registers: touched,
                });
            }
            pending.push(Carried {
                row,
                registers: fresh.without(operation.registers(overwrites)),
            });
        }
    }
    found
}

impl DefUse {
    pub fn touches(&self, row: usize) -> bool {
        self.writers.contains(&row) || self.readers.contains(&row)
    }

    /// Whether an operand of a row writes or reads the value.
    pub fn holds(&self, row: usize, operand: &Operand) -> bool {
        let writes = operand.access.writes() && self.writers.contains(&row);
        let reads = operand.access.reads() && self.readers.contains(&row);
        (writes || reads) && operand.registers.overlaps(self.registers)
    }
}
