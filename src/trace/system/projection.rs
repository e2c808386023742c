//! Drawing the ranges of threads over the GPU work that was launched inside them.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use rustc_hash::FxHashMap;

use super::{CallStack, Domain, SystemTrace, Track, TrackKind, TrackPlace};
use crate::trace::cache::Cache;
use crate::trace::ids::EventId;
use crate::trace::spill::SpillSorter;
use crate::trace::tracks::Tag;
use crate::trace::{BuildError, Event, Progress, Span, Stacking, Time, TrackId, TrackSet};

/// A range in which launches are still being found.
struct Open {
    id: EventId,
    name: u32,
    /// Of its work on each queue.
    hulls: Vec<(TrackId, Span)>,
}

/// Returns a new track for each queue that has ranges, and their events.
pub(super) fn project(
    system: &SystemTrace,
    cache: &Cache,
    progress: &Progress,
) -> Result<(Vec<Track>, TrackSet), BuildError> {
    let mut tracks = Vec::new();
    let mut events = TrackSet::new(TrackSet::EVENTS_IN_MEMORY, cache.clone()).with_tags();
    let mut by_queue = FxHashMap::default();
    let mut records = FxHashMap::default();
    let mut close = |open: &mut Vec<Open>, kept: usize| {
        for (Open { id, name, hulls }, depth) in open.drain(kept..).zip(kept..) {
            let record = records
                .entry((id.track, id.lane))
                .or_insert_with(|| system.records(id.track, id.lane))(
                id.ordinal
            );
            for (queue, span) in hulls {
                let track = *by_queue.entry(queue).or_insert_with(|| {
                    tracks.push(track_over(system.track(queue)));
                    events.add_track(Stacking::Nested)
                });
                let event = Event {
                    start: span.start,
                    duration: span.length(),
                    name,
                    class: Domain::Marker as u32,
                    ..Event::default()
                };
                let depth = depth.try_into().unwrap_or(u8::MAX);
                events.push_tagged(
                    track,
                    event,
                    Tag {
                        detail_table: record.detail_table.0 as u32,
                        row: record.row,
                        twin: None,
                        depth,
                    },
                )?;
            }
        }
        io::Result::Ok(())
    };
    let with_ranges = system
        .details
        .tracks
        .iter()
        .filter(|_| system.has_domain(Domain::Marker));
    for source in BTreeSet::from_iter(with_ranges.map(|track| track.place.source)) {
        // Each thread's launches come nearly in order, so they sort faster apart.
        let mut launches = SpillSorter::new(TrackSet::EVENTS_IN_MEMORY, cache.clone());
        let mut groups = BTreeMap::new();
        system.for_each_launch(source, |it| match system.track(it.queue).kind() {
            TrackKind::Queue => {
                let group = *groups
                    .entry(it.thread)
                    .or_insert_with(|| launches.add_group());
                launches.push(
                    group,
                    [it.time.0, it.queue.0 as i64, it.work.start.0, it.work.end.0],
                )
            }
            _ => Ok(()),
        })?;
        let mut threads = Vec::from_iter(groups);
        threads.sort_by_key(|&(_, group)| group);
        let threads = threads.into_iter().map(|(thread, _)| thread);
        for (thread, launches) in BTreeMap::from_iter(threads.zip(launches.finish()?)) {
            let mut stack = CallStack::new(system, thread);
            let mut open = Vec::<Open>::new();
            launches.for_each_sorted(|[time, queue, start, end]| {
                stack.move_to(Time(time));
                let ranges = stack
                    .running
                    .iter()
                    .filter(|(_, event)| event.class == Domain::Marker as u32);
                let kept = ranges
                    .clone()
                    .zip(&open)
                    .take_while(|((id, _), open)| *id == open.id)
                    .count();
                close(&mut open, kept)?;
                open.extend(ranges.skip(kept).map(|&(id, event)| Open {
                    id,
                    name: event.name,
                    hulls: Vec::new(),
                }));
                let queue = TrackId(queue as usize);
                let work = Span::new(Time(start), Time(end));
                for Open { hulls, .. } in &mut open {
                    match hulls.iter_mut().find(|(own, _)| *own == queue) {
                        Some((_, hull)) => *hull = hull.hull(work),
                        None => hulls.push((queue, work)),
                    }
                }
                progress.check()
            })?;
            close(&mut open, 0)?;
        }
    }
    Ok((tracks, events))
}

fn track_over(queue: &Track) -> Track {
    let place = TrackPlace {
        kind: TrackKind::Ranges,
        ..queue.place
    };
    Track {
        process: queue.process.clone(),
        bulk: queue.bulk,
        ..Track::new(place, queue.branch, format!("Ranges over {}", queue.label))
    }
}
