//! Flows that a file gives as points on tracks. The event behind a point is found when it is asked
//! for.

use std::io;

use rustc_hash::FxHashMap;

use super::{Flows, LocatedEvent, SystemTrace};
use crate::trace::cache::Cache;
use crate::trace::store_writer::StoreWriter;
use crate::trace::table::{Table, TableReader, TableWriter};
use crate::trace::{IndexWriter, Span, Time, TrackId};

/// A long event can lie over millions of points that belong to the events inside it.
const MOST_POINTS_LOOKED_AT: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkRole {
    Start,
    /// It links nothing without a start.
    Follower,
    /// The first of its key starts the flow.
    Member,
    /// A member after which its key is free again.
    LastMember,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// The innermost event that runs then, or else the nearest.
    Enclosing,
    NextToStart,
}

#[derive(Clone, Copy, Debug)]
pub struct LinkPoint {
    pub key: i64,
    pub role: LinkRole,
    pub time: Time,
    pub binding: Binding,
}

impl LinkPoint {
    /// Sorts by key, then with the starts first and the others in order of time. `place` is the
    /// reader's own.
    pub fn row(self, place: usize) -> [i64; 5] {
        [
            self.key,
            (self.role != LinkRole::Start).into(),
            self.time.0,
            (self.role as i64) << 1 | self.binding as i64,
            place as i64,
        ]
    }

    /// How many of these sorted rows follow a start with their key.
    pub fn count_followers(rows: &[[i64; 5]]) -> u64 {
        let chains = rows.chunk_by(|left, right| left[0] == right[0]);
        let started = chains.filter(|chain| chain[0][1] == 0).flatten();
        started.filter(|row| row[1] != 0).count() as u64
    }
}

/// Returns the points by chain and by time, and the number of links. A point without a track is
/// left out.
pub(super) fn join(
    points: IndexWriter<[i64; 5]>,
    track_of: impl Fn(usize) -> Option<TrackId>,
    store: &StoreWriter,
    cache: &Cache,
) -> io::Result<([Table; 2], u64)> {
    let mut by_chain = TableWriter::new(store, 4);
    let mut by_time = IndexWriter::new(cache);
    let mut chain = 0;
    let mut links = 0;
    let mut open = None;
    let mut waiting = Vec::new();
    points.for_each_sorted(|[key, _, time, bits, place]| {
        let is = |role: LinkRole| bits >> 1 == role as i64;
        if open != Some(key) {
            chain += 1;
            open = (!is(LinkRole::Follower)).then_some(key);
            waiting.clear();
            waiting.push([time, bits & 1, place]);
        } else if is(LinkRole::Start) {
            waiting.push([time, bits & 1, place]);
        } else {
            links += 1;
            for [time, binding, place] in waiting.drain(..).chain([[time, bits & 1, place]]) {
                if let Some(TrackId(track)) = track_of(place as usize) {
                    by_chain.push(&[chain, time, track as i64, binding])?;
                    by_time.push([track as i64, time, chain, binding])?;
                }
            }
        }
        open.take_if(|_| is(LinkRole::LastMember));
        io::Result::Ok(())
    })?;
    let mut by_place = TableWriter::new(store, 4);
    by_time.for_each_sorted(|row| by_place.push(&row).map(drop))?;
    Ok(([by_chain.finish()?, by_place.finish()?], links))
}

impl SystemTrace {
    fn links_of(&self, track: TrackId) -> Option<&[Table; 2]> {
        self.details.link_tables.get(
            &self
                .details
                .header
                .source_of_flows(self.track(track).place.source),
        )
    }

    /// The recorded times of the linked points on a track, in order.
    pub(super) fn link_times(&self, track: TrackId) -> Vec<Time> {
        let Some(&[_, by_place]) = self.links_of(track) else {
            return Vec::new();
        };
        let mut points = TableReader::new(&self.trace.store, by_place);
        let first = points.partition_point(|row| row[0] < track.0 as i64);
        let end = points.partition_point(|row| row[0] <= track.0 as i64);
        (first..end).map(|row| Time(points.get(row, 1))).collect()
    }

    /// The first chain with a point that means this event. Its first event stands as the call.
    pub(super) fn linked(&self, event: &LocatedEvent, limit: usize) -> Option<Flows> {
        let store = &self.trace.store;
        let track = event.id.track;
        let own = event.event;
        let &[by_chain, by_place] = self.links_of(track)?;
        let mut points = TableReader::new(store, by_place);
        // A point that only lies near the event comes just before or after those inside it.
        let first = points
            .partition_point(|row| (row[0], row[1]) < (track.0 as i64, own.start.0))
            .saturating_sub(1);
        let mut is_past = false;
        let rows = (first..by_place.rows())
            .map(|row| points.row(row))
            .filter(|row| row[0] >= track.0 as i64)
            .take(MOST_POINTS_LOOKED_AT);
        let mut near = rows.take_while(|row| {
            row[0] == track.0 as i64 && !std::mem::replace(&mut is_past, row[1] > own.end().0)
        });
        // Most points under a long event lie in one of its children, which one lane tells.
        let is_in_child = |row: &[i64]| {
            let mut is_found = false;
            if let Some(&below) = self
                .track(track)
                .lanes
                .get(event.id.lane + 1)
                .filter(|_| row[3] == Binding::Enclosing as i64)
            {
                self.trace
                    .for_each_event(below, Span::instant(Time(row[1])), &mut |_, child| {
                        is_found |= child.start >= own.start
                    });
            }
            is_found
        };
        let chain = near.find(|row| {
            !is_in_child(row)
                && self
                    .bound_at(track, Time(row[1]), row[3])
                    .is_some_and(|found| found.id == event.id)
        })?[2];
        let rows = by_chain.rows_of(store, chain).take(limit);
        let mut events: Vec<LocatedEvent> = rows
            .filter_map(|row| self.bound_at(TrackId(row[2] as usize), Time(row[1]), row[3]))
            .collect();
        events.dedup();
        Some(Flows {
            work: events.split_off(1.min(events.len())),
            calls: events,
        })
    }

    /// By the number of each linked event's record, that of its chain's first. Far quicker than
    /// asking for every event.
    pub fn chain_starts(&self) -> FxHashMap<i64, i64> {
        let mut starts = FxHashMap::default();
        for &[by_chain, _] in self.details.link_tables.values() {
            let mut points = TableReader::new(&self.trace.store, by_chain);
            let mut latest = None;
            for row in (0..by_chain.rows()).map(|row| points.row(row)) {
                let Some(found) = self.bound_at(TrackId(row[2] as usize), Time(row[1]), row[3])
                else {
                    continue;
                };
                latest.take_if(|&mut (chain, _)| chain != row[0]);
                starts
                    .entry(found.record.number())
                    .or_insert(latest.get_or_insert((row[0], found.record.number())).1);
            }
        }
        starts
    }

    pub(super) fn bound_at(
        &self,
        track: TrackId,
        time: Time,
        binding: i64,
    ) -> Option<LocatedEvent> {
        let wants_next = binding == Binding::NextToStart as i64;
        let enclosing = self
            .running_at(track, time)
            .max_by_key(|found| (found.event.start, found.id.lane))
            .filter(|_| !wants_next);
        enclosing.or_else(|| {
            let neighbours = self
                .details
                .tracks
                .get(track.0)?
                .lanes
                .iter()
                .filter_map(|&node| {
                    let next = self
                        .trace
                        .lane(node)?
                        .partition_point(0..self.trace.node(node).events, |event| {
                            event.start < time
                        });
                    Some(
                        [Some(next), next.checked_sub(1).filter(|_| !wants_next)]
                            .map(|ordinal| self.locate(self.id_at(node, ordinal?))),
                    )
                });
            neighbours
                .flatten()
                .flatten()
                .min_by_key(|found| (found.event.start - time).max(time - found.event.end()))
        })
    }
}
