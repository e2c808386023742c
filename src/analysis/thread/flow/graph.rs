//! Basic blocks, and the ways from one to another.

use std::ops::Range;

use crate::isa::Kind;
use crate::trace::thread::{Cost, Isa, Jumps};

/// Rows that are entered only at the first, and left only at the last.
#[derive(Clone, Debug, Default)]
pub struct Block {
    pub rows: Range<usize>,
    /// The blocks that waves went on to. For PC samples, the same as `possible`.
    pub taken: Vec<usize>,
    /// Those, and any other that its last instruction can lead to.
    pub possible: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct FlowGraph {
    /// In the order of the listing.
    pub blocks: Vec<Block>,
    /// The blocks at which waves began. For PC samples, the first of each function.
    pub entries: Vec<usize>,
    block_of_row: Vec<u32>,
}

/// From one row to another.
#[derive(Clone, Copy)]
struct Edge {
    from: usize,
    to: usize,
}

impl FlowGraph {
    /// `costs` has one for each row. `jumps` is `None` for PC samples.
    pub(super) fn new(isa: &Isa, costs: &[Cost], jumps: Option<&Jumps>) -> Self {
        let branches = branch_edges(isa, jumps.is_none());
        let steps = jumps.map(|jumps| Steps::of(isa, jumps));
        let entries = match &steps {
            Some(steps) => steps.entries.clone(),
            None => Vec::from_iter(isa.functions().map(|rows| rows.start)),
        };
        let jumped = steps.as_ref().map_or(&[][..], |steps| &steps.jumps);
        let mut graph = Self::of_leaders(&leaders(isa, &entries, branches.iter().chain(jumped)));
        graph.entries = entries.iter().map(|&row| graph.block_of(row)).collect();

        let mut possible = branches;
        let mut taken = jumped.to_vec();
        for last in graph.blocks.iter().map(|block| block.rows.end - 1) {
            let next = last + 1;
            if next < isa.rows().len()
                && isa.kind(last).falls_through()
                && !isa.opens_function(next)
            {
                possible.push(Edge {
                    from: last,
                    to: next,
                });
            }
            taken.extend(
                steps
                    .as_ref()
                    .and_then(|steps| steps.fall_through(isa, costs, last)),
            );
        }
        possible.extend(&taken);
        if steps.is_none() {
            taken.clone_from(&possible);
        }
        graph.add_edges(&taken, |block| &mut block.taken);
        graph.add_edges(&possible, |block| &mut block.possible);
        graph
    }

    pub fn block_of(&self, row: usize) -> usize {
        self.block_of_row[row] as usize
    }

    /// For each block, those that have it among their `successors`.
    pub fn predecessors(&self, successors: impl Fn(&Block) -> &[usize]) -> Vec<Vec<usize>> {
        let mut predecessors = vec![Vec::new(); self.blocks.len()];
        for (index, block) in self.blocks.iter().enumerate() {
            for &next in successors(block) {
                predecessors[next].push(index);
            }
        }
        predecessors
    }

    fn of_leaders(is_leader: &[bool]) -> Self {
        let mut graph = Self::default();
        for (row, &is_leader) in is_leader.iter().enumerate() {
            match graph.blocks.last_mut() {
                Some(block) if !is_leader => block.rows.end = row + 1,
                _ => graph.blocks.push(Block {
                    rows: row..row + 1,
                    ..Block::default()
                }),
            }
            graph.block_of_row.push(graph.blocks.len() as u32 - 1);
        }
        graph
    }

    fn add_edges(&mut self, edges: &[Edge], list_of: impl Fn(&mut Block) -> &mut Vec<usize>) {
        for edge in edges {
            let from = self.block_of(edge.from);
            let to = self.block_of(edge.to);
            list_of(&mut self.blocks[from]).push(to);
        }
        for list in self.blocks.iter_mut().map(list_of) {
            list.sort_unstable();
            list.dedup();
        }
    }
}

/// For each row, whether a block begins there.
fn leaders<'a>(isa: &Isa, entries: &[usize], edges: impl Iterator<Item = &'a Edge>) -> Vec<bool> {
    let rows = isa.rows().len();
    let mut is_leader = vec![false; rows + 1];
    for row in 0..rows {
        let kind = isa.kind(row);
        is_leader[row] |= kind == Kind::Label;
        is_leader[row + 1] |= matches!(kind, Kind::Label | Kind::Branch(_) | Kind::End);
    }
    for edge in edges {
        is_leader[edge.from + 1] = true;
        is_leader[edge.to] = true;
    }
    for &row in entries {
        is_leader[row] = true;
    }
    is_leader.truncate(rows);
    is_leader
}

/// Where the listing `has_gaps`, a branch leads to the next row that it does have.
fn branch_edges(isa: &Isa, has_gaps: bool) -> Vec<Edge> {
    let rows = isa.rows();
    let place_of = |row: usize| (rows[row].code_object, rows[row].address);
    let is_placed = |&row: &usize| rows[row].has_address() && isa.kind(row) != Kind::Label;
    let mut by_address = Vec::from_iter((0..rows.len()).filter(is_placed));
    by_address.sort_by_key(|&row| place_of(row));

    let edge_from = |&from: &usize| {
        let Kind::Branch(branch) = isa.kind(from) else {
            return None;
        };
        let target = (
            rows[from].code_object,
            branch.target_from(rows[from].address)?,
        );
        let to = *by_address.get(by_address.partition_point(|&row| place_of(row) < target))?;
        let is_near_enough = has_gaps && rows[to].code_object == target.0;
        (place_of(to) == target || is_near_enough).then_some(Edge { from, to })
    };
    by_address.iter().filter_map(edge_from).collect()
}

/// What the waves did, by row.
struct Steps {
    entries: Vec<usize>,
    jumps: Vec<Edge>,
    /// For each row, how often a wave jumped from it or ended there.
    departures: Vec<u64>,
}

impl Steps {
    fn of(isa: &Isa, jumps: &Jumps) -> Self {
        let mut steps = Self {
            entries: Vec::new(),
            jumps: Vec::new(),
            departures: vec![0; isa.rows().len()],
        };
        for (jump, count) in jumps.counts() {
            let from = jump.from.and_then(|line| isa.position_of(line));
            let to = jump.to.and_then(|line| isa.position_of(line));
            match from {
                Some(from) => {
                    steps.departures[from] += count;
                    // From newer decoders, `s_barrier` has two tokens, which make no loop.
                    let is_step =
                        |&to: &usize| to != from || matches!(isa.kind(from), Kind::Branch(_));
                    steps
                        .jumps
                        .extend(to.filter(is_step).map(|to| Edge { from, to }));
                }
                None => steps.entries.extend(to),
            }
        }
        steps.entries.sort_unstable();
        steps
    }

    fn fall_through(&self, isa: &Isa, costs: &[Cost], from: usize) -> Option<Edge> {
        let line = isa.rows()[from].line;
        let to = isa.position_of(line.checked_add(1)?)?;
        (line != 0 && costs[from].hits > self.departures[from]).then_some(Edge { from, to })
    }
}
