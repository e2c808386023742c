//! Tracks whose events arrive in any order, sorted and packed into lanes that do not overlap.

use std::cmp::{Ordering, Reverse};
use std::io;

use bytemuck::{Pod, Zeroable};

use super::builder::TraceBuilder;
use super::cache::Cache;
use super::catalog::{Busy, NodeId};
use super::lane::{Event, Lane};
use super::lane_writer::LaneWriter;
use super::progress::{BuildError, Progress};
use super::spill::SpillSorter;
use super::time::{Ticks, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TrackId(pub usize);

/// Which lane an event takes when others are still running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stacking {
    /// The first free lane below every event that contains it: host calls and markers.
    Nested,
    /// The first free lane: GPU work, which never nests.
    Flat,
}

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Pending {
    track: u64,
    event: Event,
}

impl Ord for Pending {
    /// A parent comes before the children that start with it.
    fn cmp(&self, other: &Self) -> Ordering {
        let key = |Self { track, event }: &Self| {
            (
                *track,
                event.start,
                Reverse(event.length()),
                event.name,
                event.class,
                event.stall,
                event.duration,
            )
        };
        key(self).cmp(&key(other))
    }
}

impl PartialOrd for Pending {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

pub struct TrackSet {
    stackings: Vec<Stacking>,
    events: SpillSorter<Pending>,
}

impl TrackSet {
    /// 80 MiB of pending events.
    pub const EVENTS_IN_MEMORY: usize = 1 << 21;

    pub fn new(events_in_memory: usize, cache: Cache) -> Self {
        Self { stackings: Vec::new(), events: SpillSorter::new(events_in_memory, cache) }
    }

    pub fn add_track(&mut self, stacking: Stacking) -> TrackId {
        self.stackings.push(stacking);
        TrackId(self.stackings.len() - 1)
    }

    pub fn push(&mut self, track: TrackId, event: Event) -> io::Result<()> {
        self.events.push(Pending { track: track.0 as u64, event })
    }

    /// The lanes of each track, from the top down.
    pub fn pack(self, builder: &TraceBuilder, progress: &Progress) -> Result<Vec<Vec<Lane>>, BuildError> {
        let mut tracks = vec![Vec::new(); self.stackings.len()];
        let mut current = 0;
        let mut lanes: Vec<OpenLane<'_>> = Vec::new();
        self.events.for_each_sorted(|Pending { track, event }| {
            if track as usize != current {
                tracks[current] = close(&mut lanes)?;
                current = track as usize;
            }
            let index = choose_lane(&lanes, &event, self.stackings[current]);
            if index == lanes.len() {
                lanes.push(OpenLane { writer: builder.lane_writer(), busy_until: event.start });
            }
            lanes[index].busy_until = event.end();
            lanes[index].writer.push(event)?;
            progress.check()
        })?;
        if let Some(track) = tracks.get_mut(current) {
            *track = close(&mut lanes)?;
        }
        Ok(tracks)
    }
}

struct OpenLane<'a> {
    writer: LaneWriter<'a>,
    busy_until: Time,
}

fn choose_lane(lanes: &[OpenLane<'_>], event: &Event, stacking: Stacking) -> usize {
    let is_free = |lane: &OpenLane<'_>| lane.busy_until <= event.start;
    let is_parent = |lane: &OpenLane<'_>| !is_free(lane) && lane.busy_until >= event.end();
    let first_allowed = match stacking {
        Stacking::Nested => lanes.iter().rposition(is_parent).map_or(0, |parent| parent + 1),
        Stacking::Flat => 0,
    };
    (first_allowed..lanes.len()).find(|&index| is_free(&lanes[index])).unwrap_or(lanes.len())
}

fn close(lanes: &mut Vec<OpenLane<'_>>) -> io::Result<Vec<Lane>> {
    lanes.drain(..).map(|lane| lane.writer.finish()).collect()
}

impl TraceBuilder {
    /// Adds the node of a packed track: its only lane, or a group of them.
    pub fn add_track(&mut self, label: String, lanes: &[Lane], offset: Ticks) -> NodeId {
        if lanes.len() <= 1 {
            return self.add_lane(label, lanes.first().copied().unwrap_or_default(), offset);
        }
        let children = lanes.iter().map(|&lane| self.add_lane(String::new(), lane, offset)).collect();
        self.add_group(label, children, Busy::Union)
    }
}
