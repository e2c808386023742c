//! Where in time the events start: what the density pass bins, and its twin on the CPU.

use crate::trace::{Buckets, NodeId, Span, Ticks, Time, Trace};

/// The compute shader keeps one histogram in workgroup memory, which bounds the bins.
pub const MAX_BINS: usize = 2048;

/// Above this many events, summaries are binned instead of the events' own starts.
pub const RAW_STARTS_LIMIT: u64 = 16 << 20;

/// gfx9 counts in fours, and narrower bins would be empty by turns.
const MIN_BIN_BITS: u32 = 2;

/// Summaries are this many levels finer than bins, since a clock offset moves them off the bins' grid.
const SUMMARY_LEVELS_FINER: u32 = 3;

const CHUNK_SAMPLES: usize = 1 << 21;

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
        let bin_bits = (MIN_BIN_BITS..62).find(|bits| (last >> bits) < MAX_BINS as i64).unwrap_or(62);
        Self { start: span.start, bin_bits, bins: (last >> bin_bits) as usize + 1 }
    }

    pub fn span(&self) -> Span {
        Span::new(self.start, self.start + Ticks((self.bins as i64).saturating_mul(1 << self.bin_bits)))
    }

    /// A sample's bin is its position shifted right by this.
    pub fn position_shift(&self) -> u32 {
        self.bin_bits.min(u32::BITS - MAX_BINS.ilog2())
    }

    /// A time in the 32 bits that a shader has: ticks from `start`, less any low bits that do not fit.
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
    pub counts: Vec<u64>,
}

/// Hands the starts of the events below `roots` to `bin`, in chunks.
pub fn for_each_chunk(
    trace: &Trace,
    roots: &[NodeId],
    grid: Grid,
    raw_limit: u64,
    mut bin: impl FnMut(Samples<'_>),
) {
    let events = trace.events_under(roots);
    let (mut positions, mut weights) = (Vec::new(), Vec::new());
    let mut flush = |positions: &mut Vec<u32>, weights: &mut Vec<u32>| {
        bin(Samples { positions, weights: (events > raw_limit).then_some(weights) });
        positions.clear();
        weights.clear();
    };
    let mut buckets = Buckets::default();
    for &root in roots {
        let offset = trace.node(root).offset;
        let span = grid.span() - offset;
        if events <= raw_limit {
            trace.for_each_lane(root, span, &mut |lane| {
                lane.for_each_in(span, |_, event| {
                    positions
                        .extend((event.start >= span.start).then(|| grid.position_of(event.start + offset)));
                    if positions.len() >= CHUNK_SAMPLES {
                        flush(&mut positions, &mut weights);
                    }
                });
            });
            continue;
        }
        trace.summarize(root, grid.bin_bits.saturating_sub(SUMMARY_LEVELS_FINER), span, &mut buckets);
        for (at, mut count) in buckets.counts().iter().copied().enumerate() {
            while count > 0 {
                let weight = u32::try_from(count).unwrap_or(u32::MAX);
                positions.push(grid.position_of(buckets.start_of(at) + offset));
                weights.push(weight);
                count -= u64::from(weight);
            }
        }
        if positions.len() >= CHUNK_SAMPLES {
            flush(&mut positions, &mut weights);
        }
    }
    flush(&mut positions, &mut weights);
}

/// The twin of `shaders/density.wgsl`.
pub fn bin_on_cpu(samples: Samples<'_>, position_shift: u32, counts: &mut [u64]) {
    for (index, position) in samples.positions.iter().enumerate() {
        if let Some(count) = counts.get_mut((position >> position_shift) as usize) {
            *count += samples.weights.map_or(1, |weights| u64::from(weights[index]));
        }
    }
}
