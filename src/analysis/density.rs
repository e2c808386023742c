//! Where in time the events start: what the density pass bins, and its twin on the CPU.

use std::collections::hash_map::Entry;

use multiversion::multiversion;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::trace::{Buckets, NodeId, Span, Ticks, Time, TimedTrace, Trace};

/// The compute shader keeps one histogram in workgroup memory, which bounds the bins.
pub const MAX_BINS: usize = 2048;

/// Above this many events, summaries are binned instead of the events' own starts.
const RAW_STARTS_LIMIT: u64 = 16 << 20;

/// gfx9 counts in fours, and narrower bins would be empty by turns.
const MIN_BIN_BITS: u32 = 2;

/// Summaries are this many levels finer than bins, since a clock offset moves them off the bins'
/// grid.
const SUMMARY_LEVELS_FINER: u32 = 3;

/// A position that lies past the last bin of any grid.
const OUTSIDE: u32 = u32::MAX;

/// Summaries of so few events are not stored, and would be added up from the events anyway.
const FEW_EVENTS: u64 = 1 << 18;

/// Finding the lanes of a root takes about as long as binning so many starts.
const EVENTS_FOR_A_ROOT: u64 = 256;

/// Binning more starts than these again would take longer than a frame can spare.
pub const MANY_STARTS: u64 = 1 << 20;

/// The starts that one thread gathers at a time, and those that go to the GPU together.
const PIECE_SAMPLES: u64 = 1 << 14;
const CHUNK_SAMPLES: u64 = 1 << 19;

/// Bins of a power-of-two width, from `start` on the shared clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    pub start: Time,
    pub bin_bits: u32,
    pub bins: usize,
}

impl Grid {
    pub fn covering(span: Span) -> Self {
        let last = (span.length().0 - 1).max(0);
        let bin_bits = (MIN_BIN_BITS..62)
            .find(|bits| (last >> bits) < MAX_BINS as i64)
            .unwrap_or(62);
        Self {
            start: span.start,
            bin_bits,
            bins: (last >> bin_bits) as usize + 1,
        }
    }

    pub fn span(&self) -> Span {
        Span::new(
            self.start,
            self.start + Ticks((self.bins as i64).saturating_mul(1 << self.bin_bits)),
        )
    }

    /// A sample's bin is its position shifted right by this.
    pub fn position_shift(&self) -> u32 {
        self.bin_bits.min(u32::BITS - 1 - MAX_BINS.ilog2())
    }

    /// A time in the 32 bits that a shader has: ticks from `start`, less any low bits that do not
    /// fit.
    pub fn position_of(&self, time: Time) -> u32 {
        ((time - self.start).0.max(0) >> (self.bin_bits - self.position_shift())) as u32
    }
}

/// A chunk of work for the density pass.
#[derive(Clone, Copy, Debug)]
pub struct Samples<'a> {
    pub positions: &'a [u32],
    /// How many events each position stands for; without them, one.
    pub weights: Option<&'a [u32]>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Density {
    pub grid: Grid,
    /// What it counts.
    pub roots: Vec<NodeId>,
    pub counts: Vec<u64>,
    /// The own counts of each root of [`MANY_STARTS`] that has been binned, so that hiding it bins
    /// nothing.
    kept: FxHashMap<NodeId, Vec<u64>>,
}

impl Density {
    pub fn on_cpu(
        trace: &Trace,
        roots: &[NodeId],
        grid: Grid,
        raw_limit: u64,
        earlier: Option<Self>,
    ) -> Self {
        let Ok(density) =
            Self::of::<std::convert::Infallible>(trace, roots, grid, raw_limit, earlier, |roots| {
                let mut counts = vec![0; grid.bins];
                for_each_chunk(trace, roots, grid, raw_limit, |it| {
                    bin_on_cpu(it, grid.position_shift(), &mut counts)
                });
                Ok(counts)
            });
        density
    }

    /// `bin` counts below some roots. Where `earlier` counts mostly the same ones, only the
    /// difference is binned.
    pub fn of<E>(
        trace: &Trace,
        roots: &[NodeId],
        grid: Grid,
        raw_limit: u64,
        earlier: Option<Self>,
        mut bin: impl FnMut(&[NodeId]) -> Result<Vec<u64>, E>,
    ) -> Result<Self, E> {
        let lacking = |these: &[NodeId], those: &[NodeId]| {
            let [these, those] = without_common_ends(these, those);
            let those = FxHashSet::from_iter(those);
            Vec::from_iter(these.iter().copied().filter(|root| !those.contains(root)))
        };
        let nothing = || Self {
            grid,
            roots: Vec::new(),
            counts: vec![0; grid.bins],
            kept: FxHashMap::default(),
        };
        let mut density = earlier
            .filter(|earlier| earlier.grid == grid)
            .unwrap_or_else(nothing);
        let cost = |roots: &[NodeId]| -> u64 {
            let to_bin = roots.iter().filter(|root| !density.kept.contains_key(root));
            to_bin
                .map(|&root| trace.node(root).events + EVENTS_FOR_A_ROOT)
                .sum()
        };
        let mut changed = [
            lacking(roots, &density.roots),
            lacking(&density.roots, roots),
        ];
        if cost(&changed.concat()) > cost(roots) {
            density.counts.fill(0);
            changed = [roots.into(), Vec::new()];
        }
        for (roots, apply) in changed
            .into_iter()
            .zip([u64::wrapping_add, u64::wrapping_sub])
        {
            let mut apply = |more: &[u64]| {
                density
                    .counts
                    .iter_mut()
                    .zip(more)
                    .for_each(|(count, &more)| *count = apply(*count, more));
            };
            let (large, others): (Vec<_>, Vec<_>) = roots
                .into_iter()
                .partition(|&root| (MANY_STARTS..=raw_limit).contains(&trace.node(root).events));
            for root in large {
                apply(match density.kept.entry(root) {
                    Entry::Occupied(kept) => kept.into_mut(),
                    Entry::Vacant(room) => room.insert(bin(&[root])?),
                });
            }
            if !others.is_empty() {
                apply(&bin(&others)?);
            }
        }
        Ok(Self {
            roots: roots.into(),
            ..density
        })
    }
}

fn without_common_ends<'a>(these: &'a [NodeId], those: &'a [NodeId]) -> [&'a [NodeId]; 2] {
    let head = these
        .iter()
        .zip(those)
        .take_while(|(this, that)| this == that)
        .count();
    let these = &these[head..];
    let those = &those[head..];
    let tail = these
        .iter()
        .rev()
        .zip(those.iter().rev())
        .take_while(|(this, that)| this == that)
        .count();
    [these, those].map(|roots| &roots[..roots.len() - tail])
}

/// Hands the starts of the events below `roots` to `bin`, in chunks. A root gives its summaries
/// instead if it has more than `raw_limit` events.
pub fn for_each_chunk(
    trace: &Trace,
    roots: &[NodeId],
    grid: Grid,
    raw_limit: u64,
    mut bin: impl FnMut(Samples<'_>),
) {
    let (raw, summarized): (Vec<NodeId>, Vec<_>) = roots
        .iter()
        .partition(|&&root| trace.node(root).events <= raw_limit);
    let mut pieces = Vec::new();
    for root in raw {
        let offset = trace.node(root).offset;
        trace.for_each_lane(root, grid.span() - offset, &mut |lane| {
            let firsts = (0..lane.events()).step_by(PIECE_SAMPLES as usize);
            pieces.extend(firsts.map(|first| {
                (
                    lane,
                    offset,
                    first..lane.events().min(first + PIECE_SAMPLES),
                )
            }));
        });
    }
    let mut positions = Vec::new();
    let mut rest = pieces.as_slice();
    while !rest.is_empty() {
        let mut lengths = Vec::new();
        let mut total = 0;
        for (_, _, ordinals) in rest {
            lengths.push((ordinals.end - ordinals.start) as usize);
            total += ordinals.end - ordinals.start;
            if total >= CHUNK_SAMPLES {
                break;
            }
        }
        positions.resize(total as usize, 0);
        let mut unclaimed = positions.as_mut_slice();
        let rooms = Vec::from_iter(
            lengths
                .iter()
                .filter_map(|&length| unclaimed.split_off_mut(..length)),
        );
        rest.par_iter()
            .zip(rooms)
            .for_each(|((lane, offset, ordinals), mut room)| {
                lane.for_each_starts(ordinals.clone(), |starts| {
                    let positions = room.split_off_mut(..starts.len()).unwrap_or_default();
                    place_starts(starts, *offset, grid, positions);
                });
            });
        bin(Samples {
            positions: &positions,
            weights: None,
        });
        rest = &rest[lengths.len()..];
    }
    for roots in summarized.chunks((CHUNK_SAMPLES as usize / MAX_BINS) >> SUMMARY_LEVELS_FINER) {
        let weigh =
            |buckets: &mut Buckets, &root: &NodeId| weighted_positions(trace, root, grid, buckets);
        let (positions, weights): (Vec<_>, Vec<_>) = roots
            .par_iter()
            .map_init(Buckets::default, weigh)
            .flatten_iter()
            .unzip();
        bin(Samples {
            positions: &positions,
            weights: Some(&weights),
        });
    }
}

#[multiversion(targets("x86_64+avx2"))]
fn place_starts(starts: &[u64], offset: Ticks, grid: Grid, positions: &mut [u32]) {
    let first = grid.start.0.wrapping_sub(offset.0);
    let length = grid.span().length().0.cast_unsigned();
    let dropped_bits = grid.bin_bits - grid.position_shift();
    for (position, start) in positions.iter_mut().zip(starts) {
        let since = start.wrapping_sub(first.cast_unsigned());
        *position = if since < length {
            (since >> dropped_bits) as u32
        } else {
            OUTSIDE
        };
    }
}

/// The limit of [`for_each_chunk`]. It follows from the whole trace, so that a root counts the same
/// in any company.
pub fn raw_limit(events_in_trace: u64) -> u64 {
    if events_in_trace <= RAW_STARTS_LIMIT {
        u64::MAX
    } else {
        FEW_EVENTS
    }
}

/// Whether the histogram would be made from summaries that are still being built.
pub fn awaits_summaries(trace: &TimedTrace, roots: &[NodeId]) -> bool {
    trace.item_count() > RAW_STARTS_LIMIT
        && roots
            .iter()
            .any(|&root| trace.trace().awaits_summaries(root, Span::ALL))
}

fn weighted_positions(
    trace: &Trace,
    root: NodeId,
    grid: Grid,
    buckets: &mut Buckets,
) -> Vec<(u32, u32)> {
    let offset = trace.node(root).offset;
    let mut samples = Vec::new();
    trace.summarize(
        root,
        grid.bin_bits.saturating_sub(SUMMARY_LEVELS_FINER),
        grid.span() - offset,
        buckets,
    );
    for (at, mut count) in buckets.counts().iter().copied().enumerate() {
        while count > 0 {
            let weight = u32::try_from(count).unwrap_or(u32::MAX);
            samples.push((grid.position_of(buckets.start_of(at) + offset), weight));
            count -= u64::from(weight);
        }
    }
    samples
}

/// The twin of `shaders/density.wgsl`.
pub fn bin_on_cpu(samples: Samples<'_>, position_shift: u32, counts: &mut [u64]) {
    let mut add = |position: u32, events: u64| {
        counts
            .get_mut((position >> position_shift) as usize)
            .into_iter()
            .for_each(|count| *count += events);
    };
    match samples.weights {
        Some(weights) => samples
            .positions
            .iter()
            .zip(weights)
            .for_each(|(&at, &weight)| add(at, weight.into())),
        // Neighbours mostly share a bin, and each addition to it would wait for the one before.
        None => {
            for run in samples
                .positions
                .chunk_by(|left, right| (left ^ right) >> position_shift == 0)
            {
                add(run[0], run.len() as u64);
            }
        }
    }
}
