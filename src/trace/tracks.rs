//! Tracks whose events arrive in any order, sorted and packed into lanes that do not overlap.

use std::cmp::{Ordering, Reverse};
use std::io;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::builder::TraceBuilder;
use super::cache::Cache;
use super::catalog::{Busy, NodeId};
use super::event::Event;
use super::lane::Lane;
use super::lane_writer::LaneWriter;
use super::progress::{BuildError, Progress};
use super::sort::Sortable;
use super::spill::{Group, SpillSorter};
use super::table::{Table, TableWriter};
use super::time::{Ticks, Time};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct TrackId(pub usize);

/// Which lane an event takes when others are still running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stacking {
    /// The first free lane below every event that contains it: host calls and markers.
    Nested,
    /// The first free lane: GPU work, which never nests.
    Flat,
}

/// What an event carries beside its lane, in a table of these three columns.
#[derive(Clone, Copy, Default)]
pub struct Tag {
    pub detail_table: u32,
    pub row: u64,
    pub twin: Option<TrackId>,
    /// Of events with one span, the shallower lies on top. It is not stored.
    pub depth: u8,
}

#[derive(Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Pending {
    twin: u64,
    event: Event,
    /// The depth, the detail table and the row.
    record: u64,
}

/// Each open lane holds a block in memory, and finding a free one takes a scan.
pub const MOST_LANES: usize = 50_000;

const ROW_BITS: u32 = 36;
const DETAIL_TABLE_BITS: u32 = 20;

impl Ord for Pending {
    /// A parent comes before the children that start with it.
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        let rest = |Self {
                        event,
                        record,
                        twin,
                        ..
                    }: &Self| {
            (
                Reverse(event.length()),
                *record,
                event.name,
                event.class,
                event.stall,
                event.duration,
                *twin,
            )
        };
        self.event
            .start
            .cmp(&other.event.start)
            .then_with(|| rest(self).cmp(&rest(other)))
    }
}

impl PartialOrd for Pending {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Sortable for Pending {
    fn key(&self) -> i64 {
        self.event.start.0
    }
}

pub struct TrackSet {
    stackings: Vec<Stacking>,
    events: SpillSorter<Pending>,
    keeps_tags: bool,
}

impl TrackSet {
    /// 3 MiB of pending events.
    pub const EVENTS_IN_MEMORY: usize = 1 << 16;

    pub fn new(events_in_memory: usize, cache: Cache) -> Self {
        Self {
            stackings: Vec::new(),
            events: SpillSorter::new(events_in_memory, cache),
            keeps_tags: false,
        }
    }

    pub(super) fn with_tags(self) -> Self {
        Self {
            keeps_tags: true,
            ..self
        }
    }

    pub fn add_track(&mut self, stacking: Stacking) -> TrackId {
        self.stackings.push(stacking);
        TrackId(self.events.add_group())
    }

    pub fn push(&mut self, track: TrackId, event: Event) -> io::Result<()> {
        self.push_tagged(track, event, Tag::default())
    }

    #[inline]
    pub(super) fn push_tagged(&mut self, track: TrackId, event: Event, tag: Tag) -> io::Result<()> {
        let twin = tag.twin.map_or(0, |twin| twin.0 as u64 + 1);
        let record = (u64::from(tag.depth) << DETAIL_TABLE_BITS | u64::from(tag.detail_table))
            << ROW_BITS
            | tag.row;
        self.events.push(
            track.0,
            Pending {
                twin,
                event,
                record,
            },
        )
    }

    /// The lanes of each track, from the top down.
    pub fn pack(
        self,
        builder: &TraceBuilder,
        progress: &Progress,
    ) -> Result<Vec<Vec<Lane>>, BuildError> {
        Ok(self
            .pack_tagged(builder, progress)?
            .into_iter()
            .map(|(lanes, _)| lanes)
            .collect())
    }

    pub(super) fn pack_tagged(
        self,
        builder: &TraceBuilder,
        progress: &Progress,
    ) -> Result<Vec<Packed>, BuildError> {
        let pack = |(events, stacking): (Group<Pending>, Stacking)| {
            let (mut lanes, mut stack): (Vec<OpenLane<'_>>, _) = (Vec::new(), Stack::default());
            events.for_each_sorted(
                |Pending {
                     twin,
                     event,
                     record,
                 }| {
                    let index = stack.place(&event, stacking);
                    if index == MOST_LANES {
                        return Err(BuildError::TooManyLanes);
                    } else if index == lanes.len() {
                        let tags = self.keeps_tags.then(|| TableWriter::new(&builder.store, 3));
                        lanes.push(OpenLane {
                            writer: builder.lane_writer(),
                            tags,
                        });
                    }
                    let lane = &mut lanes[index];
                    lane.writer.push(event)?;
                    if let Some(tags) = &mut lane.tags {
                        tags.push(
                            &[
                                record >> ROW_BITS & ((1 << DETAIL_TABLE_BITS) - 1),
                                record & ((1 << ROW_BITS) - 1),
                                twin,
                            ]
                            .map(u64::cast_signed),
                        )?;
                    }
                    progress.check()
                },
            )?;
            Ok(close(&mut lanes)?)
        };
        self.events
            .finish()?
            .into_par_iter()
            .zip(self.stackings)
            .with_max_len(1)
            .map(pack)
            .collect()
    }
}

/// The lanes of a track, and their tags if those are kept.
pub(super) type Packed = (Vec<Lane>, Vec<Table>);

struct OpenLane<'a> {
    writer: LaneWriter<'a>,
    tags: Option<TableWriter<'a>>,
}

/// Until when each lane is busy, down to the lowest that still is.
#[derive(Default)]
struct Stack(Vec<Time>);

impl Stack {
    /// The lane of an event that starts no earlier than those before it.
    #[inline]
    fn place(&mut self, event: &Event, stacking: Stacking) -> usize {
        let Self(ends) = self;
        let is_free = |end: &Time| *end <= event.start;
        while ends.pop_if(|end| is_free(end)).is_some() {}
        let is_parent = |end: &Time| !is_free(end) && *end >= event.end();
        let first_allowed = match stacking {
            Stacking::Nested => ends
                .iter()
                .rposition(is_parent)
                .map_or(0, |parent| parent + 1),
            Stacking::Flat => 0,
        };
        let index = ends[first_allowed..]
            .iter()
            .position(is_free)
            .map_or(ends.len(), |at| first_allowed + at);
        match ends.get_mut(index) {
            Some(end) => *end = event.end(),
            None => ends.push(event.end()),
        }
        index
    }
}

fn close(lanes: &mut Vec<OpenLane<'_>>) -> io::Result<Packed> {
    let tags = lanes
        .iter_mut()
        .filter_map(|lane| lane.tags.take())
        .map(TableWriter::finish)
        .collect::<io::Result<_>>()?;
    Ok((
        lanes
            .drain(..)
            .map(|lane| lane.writer.finish())
            .collect::<io::Result<_>>()?,
        tags,
    ))
}

impl TraceBuilder {
    /// Adds the node of a packed track: its only lane, or a group of them.
    pub fn add_track(&mut self, label: String, lanes: &[Lane], offset: Ticks) -> NodeId {
        if lanes.len() <= 1 {
            return self.add_lane(label, lanes.first().copied().unwrap_or_default(), offset);
        }
        let children = lanes
            .iter()
            .map(|&lane| self.add_lane(String::new(), lane, offset))
            .collect();
        self.add_group(label, children, Busy::Union)
    }
}
