//! Natural loops: a head, and all that reaches a back edge to it without passing it.
//!
//! A back edge is one whose target dominates its source, whichever way it points in the listing.

use std::cmp::Reverse;
use std::ops::Range;

use petgraph::algo::dominators;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;

use super::FlowGraph;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The row at which each iteration begins. It need not be the first.
    pub head: usize,
    /// From the first row of its body to the last. Rows between them may lie outside the body.
    pub rows: Range<usize>,
    pub parent: Option<usize>,
    /// 1 for a loop inside no other.
    pub depth: u32,
}

#[derive(Debug, Default)]
pub struct Loops {
    /// By their first row, and the longer first.
    pub all: Vec<Loop>,
    /// For each row.
    innermost: Vec<Option<u32>>,
    /// Each loop before the one around it.
    inner_first: Vec<usize>,
    pub(super) dominance: Dominance,
}

impl Loops {
    pub(super) fn of(graph: &FlowGraph) -> Self {
        let dominance = Dominance::of(graph);
        let (found, loop_of_block) = find_loops(graph, &dominance);

        let mut order = Vec::from_iter(0..found.len());
        order.sort_by_key(|&index| {
            (
                found[index].rows.start,
                Reverse(found[index].rows.end),
                found[index].head,
            )
        });
        let mut new_index = vec![0; found.len()];
        for (position, &index) in order.iter().enumerate() {
            new_index[index] = position;
        }
        let renumbered = |&index: &usize| Loop {
            parent: found[index].parent.map(|parent| new_index[parent]),
            ..found[index].clone()
        };
        let mut innermost = Vec::new();
        for (block, own) in graph.blocks.iter().zip(loop_of_block) {
            innermost.resize(block.rows.end, own.map(|index| new_index[index] as u32));
        }
        Self {
            all: order.iter().map(renumbered).collect(),
            innermost,
            inner_first: new_index,
            dominance,
        }
    }

    #[inline]
    pub fn innermost(&self, row: usize) -> Option<usize> {
        self.innermost[row].map(|index| index as usize)
    }

    /// A loop, and then each around it.
    pub fn outwards_from(&self, index: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(index, |&index| self.all[index].parent)
    }

    pub fn contains(&self, index: usize, row: usize) -> bool {
        self.outwards_from(self.innermost(row))
            .any(|around| around == index)
    }

    /// Its rows, those of the loops inside it included.
    pub fn body(&self, index: usize) -> impl Iterator<Item = usize> + Clone {
        self.all[index]
            .rows
            .clone()
            .filter(move |&row| self.contains(index, row))
    }

    /// For each loop, the sum of a figure over its body.
    pub fn sums(&self, figure_of: impl Fn(usize) -> u64) -> Vec<u64> {
        let mut sums = vec![0_u64; self.all.len()];
        for row in 0..self.innermost.len() {
            if let Some(index) = self.innermost(row) {
                sums[index] = sums[index].saturating_add(figure_of(row));
            }
        }
        self.add_to_parents(&mut sums, |sum, inner| *sum = sum.saturating_add(*inner));
        sums
    }

    /// Makes the figures of each loop's own rows those of its whole body.
    pub fn add_to_parents<T: Clone>(&self, figures: &mut [T], add: impl Fn(&mut T, &T)) {
        for &index in &self.inner_first {
            if let Some(parent) = self.all[index].parent {
                let inner = figures[index].clone();
                add(&mut figures[parent], &inner);
            }
        }
    }
}

/// Returns the loops, each before the one around it, and the innermost loop of each block.
fn find_loops(graph: &FlowGraph, dominance: &Dominance) -> (Vec<Loop>, Vec<Option<usize>>) {
    let predecessors = graph.predecessors(|block| &block.taken);
    let mut loops = Vec::<Loop>::new();
    let mut loop_of_block = vec![None; graph.blocks.len()];
    // Each set holds the blocks of a loop that is inside no other so far.
    let mut bodies = UnionFind::<usize>::new(graph.blocks.len());
    let mut loop_of_body = vec![None::<usize>; graph.blocks.len()];

    for &head in dominance.preorder.iter().rev() {
        let mut pending = predecessors[head].clone();
        pending.retain(|&source| dominance.dominates(head, source));
        if pending.is_empty() {
            continue;
        }
        let index = loops.len();
        let mut rows = graph.blocks[head].rows.clone();
        loop_of_block[head] = Some(index);
        while let Some(block) = pending.pop() {
            if bodies.equiv(block, head) || !dominance.dominates(head, block) {
                continue;
            }
            let (entry, own_rows) = match loop_of_body[bodies.find_mut(block)] {
                Some(inner) => {
                    loops[inner].parent = Some(index);
                    (graph.block_of(loops[inner].head), &loops[inner].rows)
                }
                None => {
                    loop_of_block[block] = Some(index);
                    (block, &graph.blocks[block].rows)
                }
            };
            rows = rows.start.min(own_rows.start)..rows.end.max(own_rows.end);
            bodies.union(block, head);
            pending.extend(&predecessors[entry]);
        }
        loop_of_body[bodies.find_mut(head)] = Some(index);
        loops.push(Loop {
            head: graph.blocks[head].rows.start,
            rows,
            parent: None,
            depth: 1,
        });
    }
    for index in (0..loops.len()).rev() {
        loops[index].depth += loops[index].parent.map_or(0, |parent| loops[parent].depth);
    }
    (loops, loop_of_block)
}

/// The tree in which each block lies below those that every way to it passes.
#[derive(Debug, Default)]
pub(super) struct Dominance {
    /// The blocks that can be reached, each before those that it dominates.
    preorder: Vec<usize>,
    /// For each block, the positions in `preorder` of those that it dominates, itself first.
    subtrees: Vec<Range<usize>>,
}

impl Dominance {
    fn of(graph: &FlowGraph) -> Self {
        // One more node leads to all entries.
        let root = graph.blocks.len();
        let mut edges = DiGraph::<(), ()>::new();
        for _ in 0..=root {
            edges.add_node(());
        }
        let successors = graph
            .blocks
            .iter()
            .map(|block| &block.taken)
            .chain([&graph.entries]);
        for (from, targets) in successors.enumerate() {
            for &to in targets {
                edges.add_edge(NodeIndex::new(from), NodeIndex::new(to), ());
            }
        }
        let tree = dominators::simple_fast(&edges, NodeIndex::new(root));
        let parent_of = |block: usize| {
            tree.immediate_dominator(NodeIndex::new(block))
                .map(NodeIndex::index)
        };
        let mut children = vec![Vec::new(); root + 1];
        for block in 0..root {
            if let Some(parent) = parent_of(block) {
                children[parent].push(block);
            }
        }

        let mut preorder = Vec::new();
        let mut subtrees = vec![0..0; root + 1];
        let mut pending = children[root].clone();
        while let Some(block) = pending.pop() {
            subtrees[block] = preorder.len()..preorder.len() + 1;
            preorder.push(block);
            pending.extend(&children[block]);
        }
        for &block in preorder.iter().rev() {
            let parent = parent_of(block).unwrap_or(root);
            subtrees[parent].end = subtrees[parent].end.max(subtrees[block].end);
        }
        Self { preorder, subtrees }
    }

    /// A block dominates itself, unless no way leads to it.
    pub fn dominates(&self, block: usize, other: usize) -> bool {
        let below = &self.subtrees[other];
        !below.is_empty() && self.subtrees[block].contains(&below.start)
    }
}
