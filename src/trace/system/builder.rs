//! The builder that every reader of system traces feeds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::Site;
use super::branches::Branches;
use super::cold::{DetailTable, DetailTableId, DetailTableWriter, Field, Record, Texts};
use super::domain::{Domain, DomainCounts};
use super::flows::{FlowWriter, FlowsId, Role};
use super::lost::{Suspects, is_launch};
use super::sketch::Sketch;
use super::topology::{Branch, BranchId, Track, TrackKind, TrackPlace, number_in};
use crate::trace::cache::Cache;
use crate::trace::index::IndexWriter;
use crate::trace::store_writer::lock;
use crate::trace::table::{Table, TableWriter};
use crate::trace::tracks::Tag;
use crate::trace::{
    Clock, Event, Problem, Span, Stacking, Time, TraceBuilder, TrackId, TrackSet, Warnings,
};

const IMPOSSIBLE_TIME: Problem = Problem {
    kind: "invalid_record",
    effect: "Rows without a usable time or value were left out",
    remedy: "The profiler or a later edit wrote them so.",
};
const ENDS_BEFORE_START: Problem = Problem {
    kind: "ends_before_start",
    effect: "Events that end before they start were given no length",
    remedy: "The clocks of the host and the GPU may have drifted.",
};

/// Takes what is cold, through `&self` and from any thread.
pub struct SystemBuilder {
    pub(super) builder: TraceBuilder,
    pub cache: Cache,
    pub warnings: Warnings,
    pub(super) detail_tables: Mutex<Vec<DetailTable>>,
    /// With their numbers of pairs.
    pub(super) flows: Mutex<Vec<([Table; 2], u64)>>,
    /// The last of these is joined while the lanes are packed.
    pub(super) unjoined: Mutex<Option<FlowWriter>>,
    /// By source.
    pub(super) links: Mutex<BTreeMap<usize, [Table; 2]>>,
    pub(super) suspects: Mutex<Suspects>,
}

impl SystemBuilder {
    pub fn new(file: File, cache: &Cache) -> io::Result<(Self, Feed)> {
        let builder = Self {
            builder: TraceBuilder::new(file, Clock::Nanoseconds)?,
            cache: cache.clone(),
            warnings: Warnings::default(),
            detail_tables: Mutex::default(),
            flows: Mutex::default(),
            unjoined: Mutex::default(),
            links: Mutex::default(),
            suspects: Mutex::default(),
        };
        let feed = Feed {
            branches: Branches::default(),
            tracks: Vec::new(),
            track_ids: FxHashMap::default(),
            place_owners: FxHashMap::default(),
            latest_tracks: [None; 2],
            names: FxHashMap::default(),
            call_roles: Vec::new(),
            events: TrackSet::new(TrackSet::EVENTS_IN_MEMORY, cache.clone()).with_tags(),
            samples: IndexWriter::new(cache),
            sample_count: 0,
            events_by_track: Vec::new(),
            pc_samples: 0,
            sites: FxHashMap::default(),
            open_ended: Vec::new(),
            side: None,
            recorded: None,
            sketch: Sketch::default(),
            streams: BTreeSet::new(),
        };
        Ok((builder, feed))
    }

    pub fn texts(&self) -> Texts<'_> {
        Texts::new(&self.builder.store)
    }

    pub fn detail_table(&self, title: &str, fields: Vec<Field>) -> DetailTableWriter<'_> {
        let mut detail_tables = lock(&self.detail_tables);
        let rows = TableWriter::new(&self.builder.store, fields.len());
        detail_tables.push(DetailTable {
            title: title.to_owned(),
            fields,
            table: Table::default(),
        });
        DetailTableWriter {
            id: DetailTableId(detail_tables.len() - 1),
            rows,
        }
    }

    /// For the counter values of dispatches.
    pub fn counter_detail_table(&self) -> DetailTableWriter<'_> {
        self.detail_table("Counters", vec![Field::Key, Field::Name, Field::Real])
    }

    pub fn finish_detail_table(&self, detail_table: DetailTableWriter<'_>) -> io::Result<()> {
        let table = detail_table.rows.finish()?;
        lock(&self.detail_tables)[detail_table.id.0].table = table;
        Ok(())
    }

    pub fn flows(&self) -> FlowWriter {
        let mut flows = lock(&self.flows);
        flows.push(Default::default());
        FlowWriter {
            id: FlowsId(flows.len() - 1),
            ends: IndexWriter::new(&self.cache),
        }
    }

    pub fn finish_flows(&self, flows: FlowWriter) -> io::Result<()> {
        let earlier = lock(&self.unjoined).replace(flows);
        earlier.map_or(Ok(()), |flows| self.join_flows(flows).map(drop))
    }

    /// Finishes them at once, and returns the number of pairs.
    pub fn join_flows(&self, flows: FlowWriter) -> io::Result<u64> {
        let id = flows.id;
        let joined = flows.join(&self.builder.store)?;
        lock(&self.flows)[id.0] = (joined.tables, joined.pairs);
        lock(&self.suspects)
            .lone_launches
            .extend(joined.lone_launches);
        Ok(joined.pairs)
    }

    /// For a source whose flows have no keys, so that their join cannot tell which launches have
    /// none.
    pub fn look_for_lost_kernels(&self, source: usize) {
        lock(&self.suspects).sources_without_keys.insert(source);
    }

    /// Takes the rows of [`LinkPoint`](super::LinkPoint)s, and returns the number of links.
    pub fn finish_links(
        &self,
        source: usize,
        points: IndexWriter<[i64; 5]>,
        track_of: impl Fn(usize) -> Option<TrackId>,
    ) -> io::Result<u64> {
        let (tables, count) =
            super::links::join(points, track_of, &self.builder.store, &self.cache)?;
        lock(&self.links).insert(source, tables);
        Ok(count)
    }

    /// Repairs or refuses recorded times, and counts that. `place` names the row.
    #[inline]
    pub fn span(
        &self,
        start: Option<i64>,
        end: Option<i64>,
        place: impl Fn() -> String,
    ) -> Option<Span> {
        self.signed_span(start.filter(|&start| start >= 0), end, place)
    }

    /// For a format whose clock may start anywhere.
    #[inline]
    pub fn signed_span(
        &self,
        start: Option<i64>,
        end: Option<i64>,
        place: impl Fn() -> String,
    ) -> Option<Span> {
        // Half the limit leaves room for the offset between two hosts.
        let usable = |time: Option<i64>| {
            time.filter(|time| (-Time::LIMIT / 8..Time::LIMIT / 2).contains(time))
                .map(Time)
        };
        let (Some(start), Some(end)) = (
            usable(start),
            usable(end.map(|end| end.max(-Time::LIMIT / 8))),
        ) else {
            self.skip(place());
            return None;
        };
        if end < start {
            self.warnings.add(ENDS_BEFORE_START, 1, place());
        }
        Some(Span::new(start, end.max(start)))
    }

    pub fn skip(&self, place: String) {
        self.warnings.add(IMPOSSIBLE_TIME, 1, place);
    }
}

pub struct Slice {
    pub track: TrackId,
    /// Shows it a second time.
    pub stream: Option<TrackId>,
    pub span: Span,
    pub name: u32,
    pub domain: Domain,
    pub record: Record,
}

/// Takes the tree, events and samples in any order, from one thread.
pub struct Feed {
    pub(super) branches: Branches,
    pub(super) tracks: Vec<Track>,
    track_ids: FxHashMap<TrackPlace, TrackId>,
    /// For [`Self::claim_place`].
    place_owners: FxHashMap<TrackPlace, i64>,
    /// The next event is most likely on them too: a track, and a stream.
    latest_tracks: [Option<(TrackPlace, TrackId)>; 2],
    pub(super) names: FxHashMap<Box<str>, u32>,
    /// By name.
    call_roles: Vec<Role>,
    pub(super) events: TrackSet,
    /// Track, time, a count that keeps samples of one time in their order, and the bits of the
    /// value.
    pub(super) samples: IndexWriter<[i64; 4]>,
    sample_count: i64,
    pub(super) events_by_track: Vec<DomainCounts>,
    pub(super) pc_samples: u64,
    pub(super) sites: FxHashMap<Site, usize>,
    pub open_ended: Vec<(TrackId, Time, Record)>,
    /// The letter of the run being read, where several are compared. They share no host.
    pub side: Option<char>,
    pub(super) recorded: Option<Span>,
    /// Of the events since a reader last took it.
    pub sketch: Sketch,
    /// Each with a queue that it used.
    pub(super) streams: BTreeSet<(TrackId, TrackId)>,
}

impl Feed {
    /// A process. One with the parent and key of an earlier one is that one.
    pub fn branch(&mut self, branch: Branch) -> BranchId {
        self.branches.add(branch)
    }

    pub fn host(&mut self, mut host: Branch) -> BranchId {
        if let Some(side) = self.side {
            host.key = format!("{side} · {}", host.key);
            host.name = format!("{side} · {}", host.name);
        }
        self.branches.add_host(host)
    }

    /// `agent` has the name that `source` knows it by.
    pub fn agent(&mut self, source: usize, agent: Branch) -> BranchId {
        self.branches.add_agent(source, agent)
    }

    /// For ids that are made from a short hash, which two tracks may share. Returns the first place
    /// from `wanted` on that no other `owner` has claimed.
    pub fn claim_place(&mut self, wanted: TrackPlace, owner: i64) -> TrackPlace {
        let mut place = wanted;
        while *self.place_owners.entry(place).or_insert(owner) != owner {
            place.ids[1] += 1;
        }
        place
    }

    /// `describe` is called for the first event of a track only.
    #[inline(always)]
    pub fn track(
        &mut self,
        place: TrackPlace,
        describe: impl FnOnce(&mut Self) -> Track,
    ) -> TrackId {
        let which = usize::from(place.kind.has_twins());
        if let Some((latest, id)) = self.latest_tracks[which]
            && latest == place
        {
            return id;
        }
        let id = self
            .track_ids
            .get(&place)
            .copied()
            .unwrap_or_else(|| self.add_track(place, describe));
        self.latest_tracks[which] = Some((place, id));
        id
    }

    #[cold]
    fn add_track(
        &mut self,
        place: TrackPlace,
        describe: impl FnOnce(&mut Self) -> Track,
    ) -> TrackId {
        let track = describe(self);
        let id = self.events.add_track(
            if place.kind.is_thread() || place.kind == TrackKind::FoldedThread {
                Stacking::Nested
            } else {
                Stacking::Flat
            },
        );
        self.tracks.push(track);
        self.events_by_track.push(DomainCounts::default());
        self.track_ids.insert(place, id);
        id
    }

    pub fn name(&mut self, text: &str) -> u32 {
        if let Some(&name) = self.names.get(text) {
            return name;
        }
        let name = self.names.len() as u32;
        self.names.insert(text.into(), name);
        self.call_roles.push(if is_launch(text) {
            Role::Launch
        } else {
            Role::Call
        });
        name
    }

    #[inline]
    pub fn role_of_call(&self, name: u32) -> Role {
        self.call_roles
            .get(name as usize)
            .copied()
            .unwrap_or(Role::Call)
    }

    #[inline]
    pub fn slice(&mut self, slice: Slice) -> io::Result<()> {
        self.slice_at_depth(slice, 0)
    }

    /// Of slices with one span on one track, the one of less `depth` lies on top.
    #[inline]
    pub fn slice_at_depth(&mut self, slice: Slice, depth: u8) -> io::Result<()> {
        let Slice {
            track,
            stream,
            span,
            name,
            domain,
            record,
        } = slice;
        let event = Event {
            start: span.start,
            duration: span.length(),
            name,
            class: domain as u32,
            ..Event::default()
        };
        let tag = |twin: Option<TrackId>| Tag {
            detail_table: record.detail_table.0 as u32,
            row: record.row,
            twin,
            depth,
        };
        self.events_by_track[track.0][domain as usize] += 1;
        self.sketch.add([span.start.0, span.end.0], || {
            // A file that is cut may lack the names of its tracks, but not their numbers.
            let track = &self.tracks[track.0];
            let branch = self.branches.get(track.branch);
            (
                name,
                [&track.process, &branch.name, &track.label].map(|text| number_in(text)),
            )
        });
        self.recorded = Some(self.recorded.map_or(span, |all| all.hull(span)));
        if let Some(stream) = stream {
            self.streams.insert((stream, track));
            self.events.push_tagged(stream, event, tag(Some(track)))?;
        }
        self.events.push_tagged(track, event, tag(stream))
    }

    /// The name of the host that a source's first track is on.
    pub fn host_of_source(&self, source: usize) -> Option<&str> {
        let track = self
            .tracks
            .iter()
            .rev()
            .take_while(|track| track.place.source >= source)
            .last()?;
        Some(
            &self
                .branches
                .get(self.branches.get(track.branch).parent?)
                .name,
        )
    }

    pub fn has_events(&self) -> bool {
        self.recorded.is_some()
    }

    /// Without any event, sample or counter value.
    pub fn is_empty(&self) -> bool {
        !self.has_events() && self.sample_count == 0 && self.pc_samples == 0
    }

    pub fn site(&mut self, site: Site) -> usize {
        let next = self.sites.len();
        *self.sites.entry(site).or_insert(next)
    }

    pub fn pc_sample(
        &mut self,
        track: TrackId,
        start: Time,
        name: u32,
        record: Record,
    ) -> io::Result<()> {
        self.pc_samples += 1;
        let event = Event {
            start,
            name,
            class: Domain::PcSample as u32,
            ..Event::default()
        };
        self.events.push_tagged(
            track,
            event,
            Tag {
                detail_table: record.detail_table.0 as u32,
                row: record.row,
                ..Tag::default()
            },
        )
    }

    /// The value is finite.
    #[inline]
    pub fn sample(&mut self, track: TrackId, time: Time, value: f64) -> io::Result<()> {
        self.sample_count += 1;
        self.samples.push([
            track.0 as i64,
            time.0,
            self.sample_count,
            value.to_bits().cast_signed(),
        ])
    }
}
