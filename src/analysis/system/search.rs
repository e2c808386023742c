//! The events whose name holds a text.

use rayon::prelude::*;

use super::column::Subject;
use super::filter::Filter;
use super::predicate::rows_listed;
use super::query::Query;
use super::row::{Cell, EventRow};
use super::scan::Extract;
use crate::trace::system::{LocatedEvent, SystemTrace};
use crate::trace::{EventId, NodeId, Progress, RowSet, Span, Ticks, Time};

const LISTED: usize = 10_000;
#[derive(Default)]
pub struct Matches {
    pub count: u64,
    /// The earliest.
    pub first: Vec<EventRow>,
    names: Vec<bool>,
    /// By track and lane, in order and in recorded time. The matches of one block share a hull,
    /// which bounds the memory and the work to tell them apart.
    hulls: Vec<Vec<Vec<Span>>>,
}

impl Matches {
    pub fn find(system: &SystemTrace, text: &str, progress: &Progress) -> Self {
        let filter = Filter::name_holding(text);
        let is_match = |name| filter.passes(&|_| Cell::Text(system.name(name)));
        let mut matches = Self {
            names: (0..system.name_count() as u32)
                .into_par_iter()
                .map(is_match)
                .collect(),
            ..Self::default()
        };
        if matches.names.contains(&true) {
            let hulls_of = |&lane: &NodeId| {
                if progress.is_cancelled() {
                    Vec::new()
                } else {
                    matches.hulls_of(system, lane)
                }
            };
            matches.hulls = system
                .details
                .tracks
                .par_iter()
                .map(|track| track.lanes.par_iter().map(hulls_of).collect())
                .collect();
            let query = Query {
                filter,
                limit: LISTED,
                ..Query::new(Extract::all(Subject::Events))
            };
            (matches.count, matches.first) = query
                .run(system, progress)
                .map(|table| (table.count, table.rows))
                .unwrap_or_default();
        }
        matches
    }

    #[inline]
    pub fn has_name(&self, name: u32) -> bool {
        self.names.get(name as usize) == Some(&true)
    }

    fn hulls_of(&self, system: &SystemTrace, lane: NodeId) -> Vec<Span> {
        let mut hulls = Vec::new();
        if let Some(lane) = system.trace.lane(lane) {
            lane.for_each_block_of(0..lane.events(), |_, columns, rows| {
                let matches = rows_listed(&columns.name, &self.names)
                    & !RowSet::MAX.unbounded_shl(rows.end as u32);
                if matches != 0 {
                    let first = columns.event(matches.trailing_zeros() as usize);
                    let last = columns.event(matches.ilog2() as usize);
                    hulls.push(Span::new(first.start, last.footprint().end));
                }
            });
        }
        hulls
    }

    fn hulls(&self, system: &SystemTrace, lane: NodeId) -> &[Span] {
        let EventId { track, lane, .. } = system.id_at(lane, 0);
        self.hulls
            .get(track.0)
            .and_then(|lanes| lanes.get(lane))
            .map_or(&[], Vec::as_slice)
    }

    /// Visits in order the matches of a lane in `span`. Those that lie within `grain` may come as
    /// one.
    pub fn for_each_in(
        &self,
        system: &SystemTrace,
        lane: NodeId,
        span: Span,
        grain: Ticks,
        mut visit: impl FnMut(Span),
    ) {
        let all = self.hulls(system, lane);
        let mut rest = &all[all.partition_point(|hull| hull.end <= span.start)..];
        while let Some(first) = rest.first().filter(|hull| hull.start < span.end) {
            let within_grain = rest.partition_point(|hull| hull.end <= first.start + grain);
            if within_grain > 0 {
                visit(first.hull(rest[within_grain - 1]));
            } else {
                system
                    .trace
                    .for_each_event(lane, first.intersection(span), &mut |_, event| {
                        if self.has_name(event.name) {
                            visit(event.footprint());
                        }
                    });
            }
            rest = &rest[within_grain.max(1)..];
        }
    }

    /// The next match in order of time, or the one before. After the last comes the first.
    pub fn step(
        &self,
        system: &SystemTrace,
        from: (Time, EventId),
        is_forward: bool,
    ) -> Option<LocatedEvent> {
        let nearest = |from: (Time, EventId)| {
            let lanes = system
                .tracks()
                .filter(|(_, track)| track.kind().has_own_events())
                .flat_map(|(_, track)| &track.lanes);
            let candidates = lanes.flat_map(|&lane| self.around(system, lane, from.0));
            if is_forward {
                candidates.filter(|it| *it > from).min()
            } else {
                candidates.filter(|it| *it < from).max()
            }
        };
        let far_end = if is_forward {
            Span::ALL.start
        } else {
            Span::ALL.end
        };
        system.locate(
            nearest(from)
                .or_else(|| nearest((far_end, EventId::default())))?
                .1,
        )
    }

    /// The matches of a lane that start at a time, and some on both sides of it.
    fn around(&self, system: &SystemTrace, lane: NodeId, time: Time) -> Vec<(Time, EventId)> {
        let hulls = self.hulls(system, lane);
        let offset = system.trace.node(lane).offset;
        let mut found = Vec::new();
        let first = hulls
            .partition_point(|hull| hull.start + offset < time)
            .saturating_sub(1);
        let end = hulls
            .len()
            .min(hulls.partition_point(|hull| hull.start + offset <= time) + 1);
        let id = system.id_at(lane, 0);
        for &hull in &hulls[first..end] {
            system
                .trace
                .for_each_event(lane, hull, &mut |ordinal, event| {
                    found.extend(
                        self.has_name(event.name)
                            .then_some((event.start + offset, EventId { ordinal, ..id })),
                    );
                });
        }
        found
    }
}
