//! Running totals at points in time, which spare a range all tokens but those near its two ends.

use std::io;
use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::pieces::{by_engine, cut_into_pieces};
use super::tally::Tally;
use super::walk::Walker;
use super::{Slot, Totals};
use crate::trace::store::{Array, Blob};
use crate::trace::store_writer::StoreWriter;
use crate::trace::{BuildError, Progress, Span, Time, Trace};

/// A checkpoint holds every line that has run, so the tokens between two must far outnumber those.
const TOKENS_PER_ROW: u64 = 96;
const FEWEST_TOKENS_BETWEEN: u64 = 1 << 19;
/// A range reads about this many tokens at most.
const MOST_TOKENS_READ: u64 = 1 << 24;

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
struct Checkpoint {
    /// On the shared clock.
    time: Time,
    /// Of the tokens that start before it.
    totals: Blob,
}

/// Those of one engine, or of all where the listing is so long that each engine would have few.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoints {
    /// In [`Details::slots`](super::Details::slots).
    pub slots: Range<usize>,
    points: Array<Checkpoint>,
}

/// The totals of the tokens that start in a span.
pub struct Stored {
    pub span: Span,
    pub totals: Totals,
}

impl Checkpoints {
    /// From the first checkpoint in `span` to the last. `None` unless it has two.
    pub fn within(&self, trace: &Trace, span: Span) -> Option<Stored> {
        let store = &trace.store;
        let first = store.partition_point(self.points, |point| point.time < span.start);
        let last = store
            .partition_point(self.points, |point| point.time <= span.end)
            .checked_sub(1)?;
        if first >= last {
            return None;
        }
        let from = store.get(self.points, first);
        let to = store.get(self.points, last);
        // Before the first token there are no bytes, and no totals.
        let unpack = |point: Checkpoint| {
            postcard::from_bytes::<Totals>(store.bytes(point.totals)).unwrap_or_default()
        };
        let (before, mut totals) = rayon::join(|| unpack(from), || unpack(to));
        totals.merge(&before, u64::wrapping_sub);
        Some(Stored {
            span: Span::new(from.time, to.time),
            totals,
        })
    }
}

/// Returns the checkpoints of all slots, and their totals.
pub fn write_checkpoints(
    walker: Walker<'_>,
    slots: &[Slot],
    store: &StoreWriter,
    progress: &Progress,
) -> Result<(Vec<Checkpoints>, Totals), BuildError> {
    let rows = walker.isa.rows().len() as u64;
    let spacing = (rows * TOKENS_PER_ROW).clamp(FEWEST_TOKENS_BETWEEN, MOST_TOKENS_READ);
    let mut groups = Vec::new();
    let mut first = 0;
    for engine in by_engine(slots) {
        groups.push(first..first + engine.len());
        first += engine.len();
    }
    if spacing * groups.len() as u64 > MOST_TOKENS_READ {
        groups = Vec::from_iter(std::iter::once(0..slots.len()));
    }

    let write_group = |group: Range<usize>| {
        let writer = GroupWriter {
            walker,
            slots: &slots[group.clone()],
            store,
            progress,
        };
        let (points, totals) = writer.write(spacing)?;
        Ok((
            vec![Checkpoints {
                slots: group,
                points,
            }],
            totals,
        ))
    };
    let join = |(mut checkpoints, totals): (Vec<_>, Totals), (more, more_totals)| {
        checkpoints.extend(more);
        Ok((checkpoints, totals.plus(more_totals)))
    };
    groups
        .into_par_iter()
        .with_max_len(1)
        .map(write_group)
        .try_reduce(Default::default, join)
}

struct GroupWriter<'a> {
    walker: Walker<'a>,
    slots: &'a [Slot],
    store: &'a StoreWriter,
    progress: &'a Progress,
}

impl GroupWriter<'_> {
    fn write(&self, spacing: u64) -> Result<(Array<Checkpoint>, Totals), BuildError> {
        let trace = self.walker.trace;
        let nodes = Vec::from_iter(self.slots.iter().map(|slot| slot.node));
        let extent = trace.aligned_extent(&nodes).unwrap_or_default();
        let pieces = cut_into_pieces(trace, self.slots, extent, spacing);

        let mut points = vec![Checkpoint {
            time: extent.start,
            totals: Blob::default(),
        }];
        let mut totals = Totals::default();
        for batch in pieces.chunks(2 * rayon::current_num_threads()) {
            let added = batch
                .par_iter()
                .with_max_len(1)
                .map(|&piece| self.add_up(piece));
            for (piece, own) in batch.iter().zip(added.collect::<Result<Vec<_>, _>>()?) {
                if own.lines.is_empty() {
                    continue;
                }
                totals = totals.plus(own);
                let bytes = postcard::to_stdvec(&totals).map_err(io::Error::other)?;
                points.push(Checkpoint {
                    time: piece.end,
                    totals: self.store.append(&bytes)?,
                });
            }
        }
        Ok((self.store.append_array(&points)?, totals))
    }

    fn add_up(&self, piece: Span) -> Result<Totals, BuildError> {
        let mut tally = Tally::new(self.walker);
        for slot in self.slots {
            tally.add_slot(slot, piece, piece);
        }
        let totals = tally.finish();
        self.progress.advance(totals.sum().hits)?;
        Ok(totals)
    }
}
