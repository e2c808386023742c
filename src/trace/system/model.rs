//! An open system trace.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use serde::{Deserialize, Serialize};

use super::cold::{DetailTable, DetailTableId, Record};
use super::domain::{Domain, DomainCounts};
use super::topology::{Branch, BranchId, Track};
use super::{Header, HostClock, Run, Site};
use crate::trace::ids::EventId;
use crate::trace::store::Array;
use crate::trace::table::{Table, TableReader};
use crate::trace::{Counter, Event, NodeId, OpenError, Span, Time, Trace, TrackId};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct CounterTrack {
    pub unit: String,
    pub(super) index: usize,
    pub min: f64,
    pub max: f64,
    /// Of the samples, whatever time lies between them.
    pub mean: f64,
    pub deviation: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SystemDetails {
    pub header: Header,
    pub branches: Vec<Branch>,
    pub tracks: Vec<Track>,
    /// By host. The offsets of tracks and nodes, `span` and `extent` follow from these on opening.
    pub clocks: BTreeMap<BranchId, HostClock>,
    /// As the timeline first shows them.
    pub order: Vec<TrackId>,
    /// From the first event to the last, or else of the samples. On the shared clock, as is
    /// `extent`.
    pub span: Span,
    /// With the samples.
    pub extent: Span,
    /// `extent` without outliers.
    pub bulk: Span,
    /// Of the events, on their own hosts' clocks.
    pub recorded: Option<Span>,
    /// Each counts once, although a stream shows it a second time.
    pub events_by_domain: DomainCounts,
    pub(super) events_by_source: BTreeMap<usize, DomainCounts>,
    /// By side, and then in order of time.
    pub runs: Vec<Run>,
    /// By source: when the launches began whose kernels the trace lacks, in order and as recorded.
    pub lost_launches: BTreeMap<usize, Vec<Time>>,
    pub flows: u64,
    pub pc_samples: u64,
    pub sites: Vec<Site>,
    /// The events whose duration is not known. They count in no sum.
    pub unmeasured: BTreeMap<EventId, Unmeasured>,
    /// By source.
    pub(super) link_tables: BTreeMap<usize, [Table; 2]>,
    /// The place of each name's text, above 8 bits of its hash.
    pub(super) names: Array<i64>,
    pub(super) detail_tables: Vec<DetailTable>,
    pub(super) flow_tables: Vec<[Table; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unmeasured {
    /// It is stored without a length.
    NeverEnds,
    /// One of its two times lies far from all others.
    FarTime,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocatedEvent {
    pub id: EventId,
    pub node: NodeId,
    pub event: Event,
    /// On the shared clock.
    pub span: Span,
    pub record: Record,
    /// The stream that also shows it, or on a stream its queue.
    pub twin: Option<TrackId>,
}

#[derive(Clone)]
pub struct SystemTrace {
    pub trace: Trace,
    pub details: SystemDetails,
    /// By node.
    owners: Vec<TrackId>,
    /// Those that count, where it stands for a part of a trace.
    pub(super) chosen_sources: Option<BTreeSet<usize>>,
    /// Of its files, where only their first parts were read.
    pub read_share: Option<f64>,
}

impl SystemTrace {
    pub fn open(file: &File) -> Result<Self, OpenError> {
        Trace::open(file).map(|(trace, details)| Self::new(trace, details))
    }

    pub(super) fn new(trace: Trace, details: SystemDetails) -> Self {
        let mut owners = vec![TrackId(0); trace.catalog.nodes.len()];
        for (index, track) in details.tracks.iter().enumerate() {
            track
                .lanes
                .iter()
                .chain(&track.node)
                .for_each(|node| owners[node.0 as usize] = TrackId(index));
        }
        Self {
            trace,
            details,
            owners,
            chosen_sources: None,
            read_share: None,
        }
        .aligned()
    }

    /// Its warnings go, since most tell only of where the reading stopped.
    pub fn mark_as_partial(&mut self, share: f64) {
        self.read_share = Some(share);
        self.trace.catalog.warnings.clear();
    }

    pub fn track(&self, id: TrackId) -> &Track {
        &self.details.tracks[id.0]
    }

    pub fn tracks(&self) -> impl Iterator<Item = (TrackId, &Track)> + Clone {
        self.details.order.iter().map(|&id| (id, self.track(id)))
    }

    #[inline]
    pub fn track_of(&self, node: NodeId) -> TrackId {
        self.owners[node.0 as usize]
    }

    pub fn branch(&self, id: BranchId) -> &Branch {
        &self.details.branches[id.0]
    }

    pub fn host_of(&self, track: &Track) -> BranchId {
        self.branch(track.branch).parent.unwrap_or(track.branch)
    }

    pub fn has_domain(&self, domain: Domain) -> bool {
        self.details.events_by_domain[domain as usize] > 0
    }

    pub fn has_kernels(&self) -> bool {
        self.has_domain(Domain::Kernel) || self.has_domain(Domain::Collective)
    }

    #[inline]
    pub fn is_measured(&self, id: EventId) -> bool {
        self.details.unmeasured.is_empty() || !self.details.unmeasured.contains_key(&id)
    }

    pub fn unmeasured_on(&self, track: TrackId) -> impl Iterator<Item = (EventId, Unmeasured)> {
        let from_first = self.details.unmeasured.range(
            EventId {
                track,
                lane: 0,
                ordinal: 0,
            }..,
        );
        from_first
            .take_while(move |(id, _)| id.track == track)
            .map(|(&id, &cause)| (id, cause))
    }

    pub fn counter_of(&self, track: &Track) -> Option<&Counter> {
        track
            .counter
            .as_ref()
            .map(|counter| &self.trace.counters()[counter.index])
    }

    /// Its events, or its samples.
    pub fn count_of(&self, track: &Track) -> u64 {
        let samples = self.counter_of(track).map_or(0, |counter| counter.samples);
        track
            .node
            .map_or(samples, |node| self.trace.node(node).events)
    }

    pub fn event_count(&self) -> u64 {
        self.details.events_by_domain.iter().sum()
    }

    /// Whether there are hosts whose clocks have nothing to do with each other.
    pub fn has_several_hosts(&self) -> bool {
        self.details
            .branches
            .iter()
            .filter(|branch| branch.parent.is_none())
            .count()
            > 1
    }

    pub fn name_count(&self) -> usize {
        self.details.names.len()
    }

    pub fn name(&self, name: u32) -> &str {
        self.text(self.name_entry(name) >> 8)
    }

    /// The same for one text in every trace.
    #[inline]
    pub fn hash_of_name(&self, name: u32) -> u8 {
        self.name_entry(name) as u8
    }

    #[inline]
    fn name_entry(&self, name: u32) -> i64 {
        if (name as usize) < self.name_count() {
            self.trace.store.get(self.details.names, name as usize)
        } else {
            0
        }
    }

    pub fn id_at(&self, node: NodeId, ordinal: u64) -> EventId {
        let track = self.track_of(node);
        EventId {
            track,
            lane: self
                .track(track)
                .lanes
                .iter()
                .position(|&lane| lane == node)
                .unwrap_or(0),
            ordinal,
        }
    }

    pub fn locate(&self, id: EventId) -> Option<LocatedEvent> {
        let track = self.details.tracks.get(id.track.0)?;
        let node = *track.lanes.get(id.lane)?;
        let event = self.trace.lane(node)?.get(id.ordinal)?;
        let mut tags = track.tags[id.lane].cells(&self.trace.store, id.ordinal);
        let [detail_table, row, twin] = [(); 3].map(|()| tags.next().unwrap_or(0));
        let record = Record {
            detail_table: DetailTableId(detail_table as usize),
            row: row.cast_unsigned(),
        };
        let span = Span::new(event.start, event.end()) + track.offset;
        Some(LocatedEvent {
            id,
            node,
            event,
            span,
            record,
            twin: twin_of(twin),
        })
    }

    /// Quicker than [`Self::locate`]. The event exists.
    pub fn record_of(&self, id: EventId) -> Record {
        let mut tags = self.track(id.track).tags[id.lane].cells(&self.trace.store, id.ordinal);
        Record {
            detail_table: DetailTableId(tags.next().unwrap_or(0) as usize),
            row: tags.next().unwrap_or(0).cast_unsigned(),
        }
    }

    /// Gives the twin of each event of a lane, by its ordinal.
    pub fn twins(&self, track: TrackId, lane: usize) -> impl FnMut(u64) -> Option<TrackId> {
        let mut tags = TableReader::new(&self.trace.store, self.track(track).tags[lane]);
        move |ordinal| twin_of(tags.get(ordinal, 2))
    }

    /// Gives the record of each event of a lane, by its ordinal.
    pub fn records(&self, track: TrackId, lane: usize) -> impl FnMut(u64) -> Record + use<'_> {
        let mut tags = TableReader::new(&self.trace.store, self.track(track).tags[lane]);
        move |ordinal| Record {
            detail_table: DetailTableId(tags.get(ordinal, 0) as usize),
            row: tags.get(ordinal, 1).cast_unsigned(),
        }
    }

    /// Visits the events of a track that overlap a span of the shared clock, lane by lane.
    pub fn for_each_on(
        &self,
        id: TrackId,
        span: Span,
        mut visit: impl FnMut(EventId, Event, Record),
    ) {
        let track = self.track(id);
        for (lane, reader) in track
            .lanes
            .iter()
            .filter_map(|&node| self.trace.lane(node))
            .enumerate()
        {
            let mut record_of = self.records(id, lane);
            reader.for_each_in(span - track.offset, |ordinal, event| {
                visit(
                    EventId {
                        track: id,
                        lane,
                        ordinal,
                    },
                    event,
                    record_of(ordinal),
                )
            });
        }
    }

    /// The events of a track that run at a recorded time, from the top down.
    pub fn running_at(&self, track: TrackId, time: Time) -> impl Iterator<Item = LocatedEvent> {
        self.ids_at(track, time, |_| true)
            .into_iter()
            .filter_map(|id| self.locate(id))
    }

    pub fn find(&self, track: TrackId, start: Time, record: Record) -> Option<LocatedEvent> {
        let ids = self.ids_at(track, start, |event| event.start == start);
        ids.into_iter()
            .filter_map(|id| self.locate(id))
            .find(|found| found.record == record)
    }

    /// The same event on its other track.
    pub fn twin_of(&self, event: &LocatedEvent) -> Option<LocatedEvent> {
        self.find(event.twin?, event.event.start, event.record)
    }

    fn ids_at(
        &self,
        track: TrackId,
        time: Time,
        is_wanted: impl Fn(Event) -> bool,
    ) -> Vec<EventId> {
        let mut ids = Vec::new();
        for (lane, &node) in self
            .details
            .tracks
            .get(track.0)
            .into_iter()
            .flat_map(|it| &it.lanes)
            .enumerate()
        {
            self.trace
                .for_each_event(node, Span::instant(time), &mut |ordinal, event| {
                    ids.extend(is_wanted(event).then_some(EventId {
                        track,
                        lane,
                        ordinal,
                    }));
                });
        }
        ids
    }
}

fn twin_of(stored: i64) -> Option<TrackId> {
    (stored > 0).then(|| TrackId(stored as usize - 1))
}
