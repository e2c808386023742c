//! The lanes of Utilization: for each SIMD and kind of pipe, the time in which tokens issue to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::isa::Isa;
use super::kinds::TokenType;
use crate::isa::{Hold, Pipe};
use crate::trace::derived::TrueLengths;
use crate::trace::{ClassSet, NodeId, Span, Ticks, TraceBuilder, Trim};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PipeOptions {
    pub shows_immed: bool,
    /// On gfx9, where LDS shares its issue port with vector memory. Later GPUs always have it
    /// apart.
    pub lds_apart: bool,
}

/// What feeds the lanes of one SIMD.
#[derive(Default)]
pub struct SimdSources {
    lanes: Vec<NodeId>,
    by_class: [u64; TokenType::ALL.len()],
}

impl SimdSources {
    pub fn add(&mut self, lane: NodeId, by_class: [u64; TokenType::ALL.len()]) {
        self.lanes.push(lane);
        self.by_class
            .iter_mut()
            .zip(by_class)
            .for_each(|(count, more)| *count += more);
    }
}

const PIPES: [&str; 10] = [
    "MFMA", "WMMA", "VALU", "LDS", "VMEM", "RAY", "SCAL", "JUMP", "MSG", "IMMED",
];

/// The finest step of a GPU's trace clock.
pub fn base_tick(gfxip: u32) -> Ticks {
    Ticks(if gfxip >= 10 { 1 } else { 4 })
}

fn pipe_of(kind: TokenType, gfxip: u32, options: PipeOptions) -> &'static str {
    let is_rdna = gfxip >= 10;
    match kind {
        TokenType::Matrix if is_rdna => "WMMA",
        TokenType::Matrix => "MFMA",
        TokenType::Valu => "VALU",
        TokenType::Lds if is_rdna || options.lds_apart => "LDS",
        TokenType::Bvh if is_rdna => "RAY",
        TokenType::Lds | TokenType::Bvh | TokenType::Vmem | TokenType::Flat => "VMEM",
        TokenType::Jump | TokenType::Next if is_rdna => "JUMP",
        TokenType::Smem | TokenType::Salu | TokenType::None | TokenType::Jump | TokenType::Next => {
            "SCAL"
        }
        TokenType::Immed | TokenType::Trap => "IMMED",
        TokenType::Msg => "MSG",
    }
}

/// For each choice of options, a group for each engine. `simds` is by engine and SIMD.
pub fn add_pipe_nodes(
    builder: &mut TraceBuilder,
    simds: &BTreeMap<u32, BTreeMap<u32, SimdSources>>,
    isa: &Isa,
) -> BTreeMap<PipeOptions, Vec<NodeId>> {
    let gfxip = isa.target.generation;
    let brief = [TokenType::Immed, TokenType::Trap, TokenType::Msg]
        .into_iter()
        .map(|kind| kind as u32);
    let trim = Arc::new(Trim {
        tick: base_tick(gfxip),
        brief: brief.collect(),
        lengths: matrix_lengths(isa),
    });
    let choices = [false, true].into_iter().flat_map(|shows_immed| {
        [false, true].map(|lds_apart| PipeOptions {
            shows_immed,
            lds_apart,
        })
    });
    let mut roots: BTreeMap<_, _> = choices.map(|options| (options, Vec::new())).collect();
    for (engine, simds) in simds {
        let lanes = simds.values().flat_map(|simd| &simd.lanes);
        let extent = lanes
            .filter_map(|&lane| builder.node(lane).extent)
            .reduce(Span::hull);
        let extent = extent.map(|extent| Span::new(extent.start, extent.end + trim.overhang()));
        let bases: Vec<NodeId> = simds
            .values()
            .map(|simd| builder.add_trimmed(simd.lanes.clone(), Arc::clone(&trim), extent))
            .collect();
        for (&options, roots) in &mut roots {
            let classes_of = |pipes: &[&str]| {
                let kinds = TokenType::ALL.into_iter();
                kinds
                    .filter(|&kind| pipes.contains(&pipe_of(kind, gfxip, options)))
                    .map(|it| it as u32)
                    .collect()
            };
            let pipes = &PIPES[..PIPES.len() - usize::from(!options.shows_immed)];
            let mut children = Vec::new();
            for pipe in pipes {
                let classes: ClassSet = classes_of(&[pipe]);
                for ((simd, sources), &base) in simds.iter().zip(&bases) {
                    let counts = (0..)
                        .zip(sources.by_class)
                        .filter(|&(class, _)| classes.contains(class));
                    let events = counts.map(|(_, count)| count).sum();
                    if events > 0 {
                        children.push(builder.add_filtered(
                            format!("{pipe}{simd}"),
                            base,
                            classes,
                            events,
                        ));
                    }
                }
            }
            if !children.is_empty() {
                let label = format!("SE {engine}");
                roots.push(builder.add_filtered_group(
                    label,
                    children,
                    bases.clone(),
                    classes_of(pipes),
                ));
            }
        }
    }
    roots
}

/// How long the MFMAs hold their pipe. `None` where tokens record that, and where there are none.
fn matrix_lengths(isa: &Isa) -> Option<TrueLengths> {
    let mut others = Vec::new();
    for (row, operation) in isa.rows().iter().zip(isa.operations()) {
        if operation.kind.pipe() == Some(Pipe::Matrix) {
            let length = match operation.kind.hold(&isa.target) {
                Hold::Cycles(cycles) => Ticks(cycles.into()),
                Hold::Recorded => return None,
            };
            others.push((row.line, length));
        }
    }
    let usual = others.get(others.len() / 2)?.1;
    let longest = others.iter().map(|&(_, length)| length).max()?;
    others.retain(|&(_, length)| length != usual);
    Some(TrueLengths {
        class: TokenType::Matrix as u32,
        usual,
        others,
        longest,
    })
}
