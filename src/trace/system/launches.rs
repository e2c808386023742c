//! All launches of a source in one pass, and what a thread is inside of as time goes on.

use rustc_hash::FxHashMap;

use super::{SystemTrace, TrackKind};
use crate::trace::ids::EventId;
use crate::trace::table::TableReader;
use crate::trace::{Event, LaneCursor, Span, Ticks, Time, TrackId};

/// A piece of GPU work, and where it came from. Times are as recorded.
#[derive(Clone, Copy, Debug)]
pub struct Launch {
    pub thread: TrackId,
    /// Within the call, and usually its start.
    pub time: Time,
    pub queue: TrackId,
    pub work: Span,
}

impl SystemTrace {
    /// In no order.
    pub fn for_each_launch<E>(
        &self,
        source: usize,
        mut visit: impl FnMut(Launch) -> Result<(), E>,
    ) -> Result<(), E> {
        let store = &self.trace.store;
        let tracks = &self.details.tracks;
        let header = &self.details.header;
        let file_source = header.source_of_flows(source);
        let mut has_keys = false;
        let is_queue = |id: i64| {
            tracks.get(id as usize).is_some_and(|track| {
                track.place.source == source
                    && matches!(track.kind(), TrackKind::Queue | TrackKind::Copies)
            })
        };
        for &tables in self
            .details
            .flow_tables
            .iter()
            .filter(|[_, work]| work.rows() > 0)
        {
            let [mut calls, mut work] = tables.map(|table| TableReader::new(store, table));
            if tracks
                .get(work.get(0, 1) as usize)
                .is_none_or(|track| header.source_of_flows(track.place.source) != file_source)
            {
                continue;
            }
            let mut next_call = 0;
            let mut call = [0; 3];
            for row in 0..tables[1].rows() {
                let [key, queue, start, length] = [0, 1, 2, 5].map(|column| work.get(row, column));
                // Of several calls with one key, the latest is the innermost.
                while next_call < tables[0].rows() && calls.get(next_call, 0) <= key {
                    let other = [0, 2, 1].map(|column| calls.get(next_call, column));
                    call = if next_call == 0 {
                        other
                    } else {
                        call.max(other)
                    };
                    next_call += 1;
                }
                if is_queue(queue) && (call[2] as usize) < tracks.len() {
                    let work = Span::new(Time(start), Time(start) + Ticks(length));
                    visit(Launch {
                        thread: TrackId(call[2] as usize),
                        time: Time(call[1]),
                        queue: TrackId(queue as usize),
                        work,
                    })?;
                }
            }
            has_keys = true;
        }
        // A file that has both gives each launch both ways.
        let Some(&[by_chain, _]) = self
            .details
            .link_tables
            .get(&file_source)
            .filter(|_| !has_keys)
        else {
            return Ok(());
        };
        let mut points = TableReader::new(store, by_chain);
        let mut call = None::<(i64, TrackId, Time)>;
        let mut stacks = FxHashMap::default();
        for row in 0..by_chain.rows() {
            let [chain, time, track, binding] = [0, 1, 2, 3].map(|column| points.get(row, column));
            call.take_if(|&mut (own, ..)| own != chain);
            let id = TrackId(track as usize);
            let time = Time(time);
            match call {
                Some((_, thread, at)) if is_queue(track) => {
                    let stack = stacks.entry(id).or_insert_with(|| CallStack::new(self, id));
                    stack.move_to(time);
                    let running = stack.running.iter().map(|&(_, event)| event);
                    let work = running
                        .max_by_key(|event| event.start)
                        .filter(|_| binding == 0);
                    if let Some(event) =
                        work.or_else(|| Some(self.bound_at(id, time, binding)?.event))
                    {
                        visit(Launch {
                            thread,
                            time: at,
                            queue: id,
                            work: Span::new(event.start, event.end()),
                        })?;
                    }
                }
                _ if tracks.get(id.0).is_some_and(|it| it.kind().is_thread()) => {
                    call = Some((chain, id, time))
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// The calls and ranges of one thread, at recorded times that never fall.
pub struct CallStack<'a> {
    track: TrackId,
    lanes: Vec<LaneCursor<'a>>,
    /// From the outermost in.
    pub running: Vec<(EventId, Event)>,
    /// When that next changes.
    pub until: Time,
    latest: Time,
}

impl<'a> CallStack<'a> {
    pub fn new(system: &'a SystemTrace, track: TrackId) -> Self {
        let lanes = system
            .track(track)
            .lanes
            .iter()
            .filter_map(|&node| system.trace.lane(node))
            .map(LaneCursor::new);
        Self {
            track,
            lanes: lanes.collect(),
            running: Vec::new(),
            until: Time(i64::MIN),
            latest: Time(i64::MIN),
        }
    }

    /// Going back costs a search in each lane.
    pub fn move_to(&mut self, time: Time) {
        if time < std::mem::replace(&mut self.latest, time) {
            self.lanes
                .iter_mut()
                .for_each(|cursor| cursor.rewind_to(time));
        } else if time < self.until {
            return;
        }
        self.running.clear();
        self.until = Time(i64::MAX);
        for (lane, cursor) in self.lanes.iter_mut().enumerate() {
            let Some((ordinal, event)) = cursor.seek(time) else {
                continue;
            };
            self.until = self.until.min(if event.start > time {
                event.start
            } else {
                event.footprint().end
            });
            self.running.extend((event.start <= time).then_some((
                EventId {
                    track: self.track,
                    lane,
                    ordinal,
                },
                event,
            )));
        }
    }
}
