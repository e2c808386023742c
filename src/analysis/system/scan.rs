//! Visiting the events or samples of some tracks in a range, on all cores.

use std::collections::BTreeSet;
use std::ops::Range;

use rayon::prelude::*;

use super::batch::Batch;
use super::column::Subject;
use super::predicate::Predicate;
use super::row::{Cells, EventRow, amount_of_value};
use crate::trace::system::{SystemTrace, TrackRole};
use crate::trace::{EventId, Progress, RowSet, Span, TrackId, bits, rows_where};

const ROWS_IN_A_PIECE: u64 = 1 << 16;
/// Fixed, so that sums of floats come out the same on every machine.
const SHARES: usize = 16;

/// The rows that a question is about.
#[derive(Clone, Debug, PartialEq)]
pub struct Extract {
    pub subject: Subject,
    /// None stands for all. An event that two of them show counts once.
    pub tracks: BTreeSet<TrackId>,
    /// On the shared clock.
    pub span: Span,
    /// Leaves out the events that only overlap `span`.
    pub is_contained: bool,
    /// Leaves out what the profiler notes of itself.
    pub omits_bookkeeping: bool,
}

struct Piece {
    track: TrackId,
    lane: usize,
    ordinals: Range<u64>,
}

impl Extract {
    pub fn all(subject: Subject) -> Self {
        Self {
            subject,
            tracks: BTreeSet::new(),
            span: Span::ALL,
            is_contained: false,
            omits_bookkeeping: false,
        }
    }

    /// Adds each row to one of a few accumulators.
    pub fn fold<T: Default + Send>(
        &self,
        system: &SystemTrace,
        progress: &Progress,
        add: impl Fn(&mut T, EventRow) + Sync,
    ) -> Vec<T> {
        let cells = Cells {
            system,
            subject: self.subject,
            origin: None,
        };
        self.fold_where(cells, &Predicate::ALL, progress, add)
    }

    /// The same for the rows that pass.
    pub(super) fn fold_where<T: Default + Send>(
        &self,
        cells: Cells<'_>,
        predicate: &Predicate<'_>,
        progress: &Progress,
        add: impl Fn(&mut T, EventRow) + Sync,
    ) -> Vec<T> {
        let pieces = self.pieces(cells.system);
        let fold_share = |share: usize| {
            let mut sum = T::default();
            for piece in pieces
                .iter()
                .skip(share)
                .step_by(SHARES)
                .take_while(|_| !progress.is_cancelled())
            {
                self.visit(cells, predicate, piece, |row| add(&mut sum, row));
            }
            sum
        };
        (0..SHARES.min(pieces.len()))
            .into_par_iter()
            .with_max_len(1)
            .map(fold_share)
            .collect()
    }

    /// Like [`Self::fold_where`], with all events of a name in one accumulator. Each core scans every row
    /// for that.
    pub(super) fn fold_by_name<T: Default + Send>(
        &self,
        cells: Cells<'_>,
        predicate: &Predicate<'_>,
        progress: &Progress,
        add: impl Fn(&mut T, EventRow) + Sync,
    ) -> Vec<T> {
        let pieces = self.pieces(cells.system);
        let shares = 1 << rayon::current_num_threads().min(SHARES).ilog2();
        let fold_share = |share: u32| {
            let mut sum = T::default();
            for piece in pieces.iter().take_while(|_| !progress.is_cancelled()) {
                self.visit(cells, predicate, piece, |row| {
                    if row.name & (shares - 1) == share {
                        add(&mut sum, row);
                    }
                });
            }
            sum
        };
        (0..shares)
            .into_par_iter()
            .with_max_len(1)
            .map(fold_share)
            .collect()
    }

    fn pieces(&self, system: &SystemTrace) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for (id, track) in system.tracks() {
            let is_chosen = if self.tracks.is_empty() {
                track.kind().has_own_events()
                    && !(self.omits_bookkeeping && track.role == TrackRole::Bookkeeping)
            } else {
                self.tracks.contains(&id)
                    && (track.kind().has_own_events() || track.kind().has_twins())
            };
            let span = self.span - track.offset;
            let of_lane = |&node| {
                let lane = system.trace.lane(node)?;
                let all = 0..system.trace.node(node).events;
                if span.contains(track.extent?) {
                    return Some(all);
                }
                let first =
                    lane.partition_point(all.clone(), |event| event.footprint().end <= span.start);
                Some(first..lane.partition_point(all, |event| event.start < span.end))
            };
            let ranges: Vec<Range<u64>> = match (self.subject, system.counter_of(track)) {
                (Subject::Events, _) if is_chosen => track
                    .lanes
                    .iter()
                    .map(|node| of_lane(node).unwrap_or(0..0))
                    .collect(),
                (Subject::Samples, Some(counter)) if is_chosen => {
                    let [first, end] = [span.start, span.end]
                        .map(|time| system.trace.samples_before(counter, time));
                    std::iter::once(first..end).collect()
                }
                _ => continue,
            };
            for (lane, range) in ranges.into_iter().enumerate() {
                let piece = |first| Piece {
                    track: id,
                    lane,
                    ordinals: first..range.end.min(first + ROWS_IN_A_PIECE),
                };
                pieces.extend(range.clone().step_by(ROWS_IN_A_PIECE as usize).map(piece));
            }
        }
        pieces
    }

    #[inline]
    fn visit(
        &self,
        cells: Cells<'_>,
        predicate: &Predicate<'_>,
        piece: &Piece,
        mut visit: impl FnMut(EventRow),
    ) {
        let system = cells.system;
        let track = system.track(piece.track);
        let ordinals = piece.ordinals.clone();
        let id = |ordinal| EventId {
            track: piece.track,
            lane: piece.lane,
            ordinal,
        };
        if let Some(counter) = system.counter_of(track) {
            for (sample, ordinal) in system
                .trace
                .samples_at(counter, ordinals.clone())
                .zip(ordinals)
            {
                let start = sample.time + track.offset;
                let amount = amount_of_value(sample.value);
                let row = EventRow {
                    start,
                    id: id(ordinal),
                    amount,
                    ..EventRow::default()
                };
                if predicate.passes(&row, &cells) {
                    visit(row);
                }
            }
        } else if let Some(lane) = system.trace.lane(track.lanes[piece.lane]) {
            let mut twins = track
                .kind()
                .has_twins()
                .then(|| system.twins(piece.track, piece.lane));
            let is_all_measured = system.unmeasured_on(piece.track).next().is_none();
            let span = self.span - track.offset;
            lane.for_each_block_of(ordinals, |first, columns, rows| {
                let mut rows = RowSet::MAX.unbounded_shl(rows.start as u32)
                    & !RowSet::MAX.unbounded_shl(rows.end as u32);
                if self.is_contained && self.span != Span::ALL {
                    rows &= rows_where(|row| {
                        span.contains(Span::new(
                            columns.event(row).start,
                            columns.event(row).end(),
                        ))
                    });
                }
                if let Some(twin_of) = &mut twins {
                    rows &= rows_where(|row| {
                        twin_of(first + row as u64).is_none_or(|twin| !self.tracks.contains(&twin))
                    });
                }
                let batch = Batch {
                    system,
                    first: id(first),
                    columns,
                    offset: track.offset,
                    is_all_measured,
                };
                for row in bits(predicate.rows(&batch, rows, &cells)) {
                    visit(batch.row(row));
                }
            });
        }
    }
}
