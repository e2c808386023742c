//! Which registers hold a value that some way through the code still reads.

use std::collections::BTreeSet;

use crate::analysis::report::listed;
use crate::analysis::thread::flow::FlowGraph;
use crate::isa::{Access, Bank, Operation, RegisterSet};
use crate::text::format::counted;
use crate::trace::thread::Isa;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegisterCounts {
    pub vgprs: u32,
    pub agprs: u32,
    /// The numbered ones, without `vcc` and the like.
    pub sgprs: u32,
}

impl RegisterCounts {
    fn of(set: RegisterSet) -> Self {
        Self {
            vgprs: set.count(Bank::Vector),
            agprs: set.count(Bank::Accumulator),
            sgprs: set.count(Bank::Scalar),
        }
    }

    /// VGPRs and AGPRs.
    pub fn vector(self) -> u32 {
        self.vgprs + self.agprs
    }

    pub fn in_words(self) -> String {
        let mut parts = vec![counted(self.vgprs, "VGPR")];
        if self.agprs > 0 {
            parts.push(counted(self.agprs, "AGPR"));
        }
        parts.push(counted(self.sgprs, "SGPR"));
        listed(parts)
    }
}

/// For each row, on entering it.
///
/// A partial write keeps the rest of its register, so it does not end the life of the value
/// before. But if there is none before, the register is not live until that write.
pub(super) fn live_registers(isa: &Isa, graph: &FlowGraph) -> Vec<RegisterCounts> {
    let predecessors = graph.predecessors(|block| &block.possible);
    let inputs = live_at_block_starts(isa, graph, &predecessors, Access::writes);
    let live_at_start = live_at_block_starts(isa, graph, &predecessors, overwrites);
    let defined_at_start = defined_at_block_starts(isa, graph, inputs);

    let mut counts = vec![RegisterCounts::default(); isa.rows().len()];
    for (block, mut defined) in graph.blocks.iter().zip(defined_at_start) {
        let operations = &isa.operations()[block.rows.clone()];
        let mut live = union_of(&block.possible, &live_at_start);
        let mut live_at_rows = Vec::new();
        for operation in operations.iter().rev() {
            live = live_before(operation, live, overwrites);
            live_at_rows.push(live);
        }
        for ((row, operation), live) in block
            .rows
            .clone()
            .zip(operations)
            .zip(live_at_rows.into_iter().rev())
        {
            counts[row] = RegisterCounts::of(live.intersection(defined));
            defined = defined.union(operation.registers(Access::writes));
        }
    }
    counts
}

pub(super) fn overwrites(access: Access) -> bool {
    matches!(access, Access::Written | Access::ReadAndWritten)
}

fn live_before(
    operation: &Operation,
    live_after: RegisterSet,
    ends_life: fn(Access) -> bool,
) -> RegisterSet {
    live_after
        .without(operation.registers(ends_life))
        .union(operation.registers(Access::reads))
}

fn union_of(blocks: &[usize], sets: &[RegisterSet]) -> RegisterSet {
    blocks.iter().fold(RegisterSet::default(), |union, &block| {
        union.union(sets[block])
    })
}

fn registers_of_blocks(
    isa: &Isa,
    graph: &FlowGraph,
    is_wanted: fn(Access) -> bool,
) -> Vec<RegisterSet> {
    let of_rows = |operations: &[Operation]| {
        operations
            .iter()
            .fold(RegisterSet::default(), |set, operation| {
                set.union(operation.registers(is_wanted))
            })
    };
    graph
        .blocks
        .iter()
        .map(|block| of_rows(&isa.operations()[block.rows.clone()]))
        .collect()
}

fn live_at_block_starts(
    isa: &Isa,
    graph: &FlowGraph,
    predecessors: &[Vec<usize>],
    ends_life: fn(Access) -> bool,
) -> Vec<RegisterSet> {
    let ended = registers_of_blocks(isa, graph, ends_life);
    let mut live = Vec::new();
    for block in &graph.blocks {
        let backwards = isa.operations()[block.rows.clone()].iter().rev();
        live.push(backwards.fold(RegisterSet::default(), |after, operation| {
            live_before(operation, after, ends_life)
        }));
    }
    let mut pending = BTreeSet::from_iter(0..graph.blocks.len());
    while let Some(block) = pending.pop_last() {
        let passing = union_of(&graph.blocks[block].possible, &live).without(ended[block]);
        if !passing.without(live[block]).is_empty() {
            live[block] = live[block].union(passing);
            pending.extend(&predecessors[block]);
        }
    }
    live
}

/// The registers that may have a value. `inputs` are those that must, since they are read.
fn defined_at_block_starts(
    isa: &Isa,
    graph: &FlowGraph,
    inputs: Vec<RegisterSet>,
) -> Vec<RegisterSet> {
    let written = registers_of_blocks(isa, graph, Access::writes);
    let mut defined = inputs;
    let mut pending = BTreeSet::from_iter(0..graph.blocks.len());
    while let Some(block) = pending.pop_first() {
        let at_end = defined[block].union(written[block]);
        for &next in &graph.blocks[block].possible {
            if !at_end.without(defined[next]).is_empty() {
                defined[next] = defined[next].union(at_end);
                pending.insert(next);
            }
        }
    }
    defined
}
