//! Ending a system trace's store: lanes, counters, the hosts' clocks, and the names of tracks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;

use super::builder::{Feed, SystemBuilder};
use super::clocks::relate;
use super::cold::write_text;
use super::domain::DomainCounts;
use super::model::{CounterTrack, SystemDetails, SystemTrace, Unmeasured};
use super::projection::project;
use super::topology::{Branch, BranchId, BranchKind, Track, TrackKind};
use super::{Header, Recorder, Run, far_times, lost, runs};
use crate::trace::index::IndexWriter;
use crate::trace::pyramid::HIGHEST_LEVEL;
use crate::trace::store_writer::lock;
use crate::trace::tracks::Packed;
use crate::trace::{
    BuildError, Counter, Node, Progress, Sample, Span, Ticks, Time, Trace, TraceBuilder, TrackId,
};

const DEEP_STACK: usize = 14;
const LARGE_TRACE_EVENTS: u64 = 100;

impl SystemBuilder {
    pub fn finish(
        self,
        feed: Feed,
        header: Header,
        progress: &Progress,
    ) -> Result<File, BuildError> {
        let Feed {
            branches,
            mut tracks,
            names,
            events,
            samples,
            events_by_track,
            recorded,
            streams,
            pc_samples,
            sites,
            open_ended,
            ..
        } = feed;
        let branches = branches.finish();
        let events_by_source = events_by_source(&tracks, &events_by_track);
        let unjoined = lock(&self.unjoined).take();
        let join_and_count = || {
            unjoined.map(|flows| self.join_flows(flows)).transpose()?;
            write_counters(&self.builder, samples, &mut tracks)
        };
        let (counters, packed) = rayon::join(join_and_count, || {
            events.pack_tagged(&self.builder, progress)
        });
        let packed = packed?;
        let counters = counters?;
        let mut builder = self.builder;
        add_nodes(&mut builder, &mut tracks, packed);
        for counter in counters {
            builder.add_counter(counter);
        }
        for (stream, queue) in streams {
            tracks[stream.0].queues.push(queue);
        }
        let mut entries = vec![0; names.len()];
        for (text, id) in names {
            entries[id as usize] = write_text(&builder.store, &text)? << 8
                | i64::from(crc32fast::hash(text.as_bytes()) as u8);
        }
        let flows = lock(&self.flows);
        let mut sites = Vec::from_iter(sites);
        sites.sort_unstable_by_key(|&(_, id)| id);
        let details = SystemDetails {
            pc_samples,
            unmeasured: BTreeMap::new(),
            lost_launches: BTreeMap::new(),
            runs: Vec::new(),
            sites: sites.into_iter().map(|(site, _)| site).collect(),
            link_tables: std::mem::take(&mut lock(&self.links)),
            order: first_order(&builder, &header, &branches, &tracks),
            clocks: BTreeMap::new(),
            span: Span::default(),
            extent: Span::default(),
            bulk: Span::default(),
            recorded,
            events_by_domain: runs::sum(events_by_source.values()),
            events_by_source,
            flows: header.further_flows + flows.iter().map(|(_, pairs)| pairs).sum::<u64>(),
            header,
            names: builder.store.append_array(&entries)?,
            detail_tables: std::mem::take(&mut lock(&self.detail_tables)),
            flow_tables: flows.iter().map(|(tables, _)| *tables).collect(),
            branches,
            tracks,
        };
        let mut system = SystemTrace::new(builder.snapshot()?, details);
        for (track, start, record) in open_ended {
            let id = system.find(track, start, record).map(|found| found.id);
            system
                .details
                .unmeasured
                .extend(id.map(|id| (id, Unmeasured::NeverEnds)));
        }
        far_times::find(&mut system, &self.warnings);
        let suspects = std::mem::take(&mut *lock(&self.suspects));
        let derive = || {
            rayon::join(
                || project(&system, &self.cache, progress),
                || relate(&system),
            )
        };
        let summarize = || {
            rayon::join(
                || builder.summarize(progress),
                || lost::find(&system, suspects, &self.warnings),
            )
        };
        let ((projected, clocks), (summarized, lost_launches)) = rayon::join(derive, summarize);
        summarized?;
        let (mut ranges, events) = projected?;
        let mut details = SystemDetails {
            clocks,
            lost_launches,
            ..system.details
        };
        details.runs = runs_of(&details);
        let packed = events.pack_tagged(&builder, progress)?;
        add_nodes(&mut builder, &mut ranges, packed);
        details.tracks.extend(ranges);
        details.order = first_order(
            &builder,
            &details.header,
            &details.branches,
            &details.tracks,
        );
        name_tracks(&details.branches, &mut details.tracks);

        builder.summarize(progress)?;
        let trace = builder.snapshot()?;
        for track in &mut details.tracks {
            track.busy = busy_time(&trace, track);
        }
        Ok(builder.finish(self.warnings, &details)?)
    }
}

fn add_nodes(builder: &mut TraceBuilder, tracks: &mut [Track], packed: Vec<Packed>) {
    for (track, (lanes, tags)) in tracks
        .iter_mut()
        .zip(packed)
        .filter(|(_, (lanes, _))| !lanes.is_empty())
    {
        let node = builder.add_track(String::new(), &lanes, Ticks(0));
        let Node {
            children, extent, ..
        } = builder.node(node);
        track.lanes = if children.is_empty() {
            vec![node]
        } else {
            children.clone()
        };
        track.node = Some(node);
        track.tags = tags;
        track.extent = *extent;
    }
}

fn events_by_source(tracks: &[Track], by_track: &[DomainCounts]) -> BTreeMap<usize, DomainCounts> {
    let mut by_source = BTreeMap::<usize, DomainCounts>::new();
    for (track, counts) in tracks.iter().zip(by_track) {
        let sum = by_source.entry(track.place.source).or_default();
        *sum = runs::sum([&*sum, counts].into_iter());
    }
    by_source
}

fn runs_of(details: &SystemDetails) -> Vec<Run> {
    let extent_of = |track: &Track| {
        let offset = details
            .clocks
            .get(&host_of(&details.branches, track))?
            .offset;
        Some((track.place.source, track.usual_extent()? + offset))
    };
    runs::find(&details.header, details.tracks.iter().filter_map(extent_of))
}

/// Holds one counter's samples in memory at a time.
fn write_counters(
    builder: &TraceBuilder,
    samples: IndexWriter<[i64; 4]>,
    tracks: &mut [Track],
) -> io::Result<Vec<Counter>> {
    let mut counters = Vec::new();
    for rows in samples
        .finish()?
        .rows()
        .chunk_by(|left, right| left[0] == right[0])
    {
        let sample = |&[_, time, _, bits]: &[i64; 4]| Sample {
            time: Time(time),
            value: f64::from_bits(bits.cast_unsigned()),
        };
        let id = TrackId(rows[0][0] as usize);
        let mut samples = Vec::from_iter(rows.iter().map(sample));
        let track = &mut tracks[id.0];
        let values = || samples.iter().map(|sample| sample.value);
        let mean = values().sum::<f64>() / samples.len() as f64;
        let squares: f64 = values().map(|value| (value - mean).powi(2)).sum();
        track.counter = Some(CounterTrack {
            index: counters.len(),
            min: values().fold(f64::MAX, f64::min),
            max: values().fold(f64::MIN, f64::max),
            mean,
            deviation: (squares / (samples.len() as f64 - 1.0).max(1.0)).sqrt(),
            ..track.counter.take().unwrap_or_default()
        });
        track.extent = Some(
            Span::instant(samples[0].time).hull(Span::instant(samples[samples.len() - 1].time)),
        );
        counters.push(builder.write_counter(&track.label, "", &mut samples)?);
    }
    Ok(counters)
}

fn host_of(branches: &[Branch], track: &Track) -> BranchId {
    branches[track.branch.0].parent.unwrap_or(track.branch)
}

fn name_tracks(branches: &[Branch], tracks: &mut [Track]) {
    let count = |kind| branches.iter().filter(|branch| branch.kind == kind).count();
    let hosts = count(BranchKind::Host);
    let processes = count(BranchKind::Process);
    let users = BTreeSet::from_iter(
        tracks
            .iter()
            .map(|track| (track.branch, track.place.source)),
    );
    let mut keys = BTreeMap::new();
    let mut names = BTreeMap::new();
    for track in tracks {
        let branch = &branches[track.branch.0];
        let host = &branches[host_of(branches, track).0];
        let owner = &track.process;
        let is_shared = users
            .range((track.branch, 0)..=(track.branch, usize::MAX))
            .nth(1)
            .is_some();
        let shows_branch = branch.kind == BranchKind::Agent
            || (branch.kind == BranchKind::Process && processes > 1);
        let parts = [
            (hosts > 1, &host.name),
            (shows_branch, &branch.name),
            (is_shared, owner),
            (true, &track.label),
        ];
        track.name = Vec::from_iter(
            parts
                .into_iter()
                .filter(|part| part.0)
                .map(|part| part.1.as_str()),
        )
        .join(" · ");
        let [_, id] = track.place.ids;
        let key = format!(
            "{}/{}/{owner}/{} {id}",
            host.name,
            branch.name_in(track.place.source),
            track.kind().name()
        );
        let earlier = keys
            .entry(key.clone())
            .and_modify(|count| *count += 1)
            .or_insert(0);
        track.key = if *earlier == 0 {
            key
        } else {
            format!("{key}/{earlier}")
        };
        // Processes in containers can have one id.
        if let count @ 2.. = *names
            .entry(track.name.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1)
        {
            track.name += &format!(" ({count})");
        }
    }
}

/// A process's threads lie next to its queues, so that flows are short. Counters come last. Of
/// compared runs, the queues come first, so that both show without scrolling.
fn first_order(
    builder: &TraceBuilder,
    header: &Header,
    branches: &[Branch],
    tracks: &[Track],
) -> Vec<TrackId> {
    let events_of = |track: &Track| track.node.map_or(0, |node| builder.node(node).events);
    let is_large = tracks.iter().map(events_of).sum::<u64>() >= LARGE_TRACE_EVENTS;
    let is_of_framework = header.recorder.is_some_and(Recorder::is_framework);
    let mut order: Vec<TrackId> = (0..tracks.len()).map(TrackId).collect();
    order.sort_by_key(|id| {
        let track = &tracks[id.0];
        let kind = track.kind();
        let source = track.place.source;
        let is_flat = track
            .counter
            .as_ref()
            .is_some_and(|counter| counter.min == counter.max);
        let is_on_gpu = kind.is_thread() && branches[track.branch.0].kind == BranchKind::Agent;
        // Ranges lie over the queue of their work, and samples under it.
        let beside = match kind {
            TrackKind::PcSamples | TrackKind::Ranges => TrackKind::Queue,
            TrackKind::FoldedThread => TrackKind::Thread,
            _ if is_on_gpu => TrackKind::Queue,
            _ => kind,
        };
        let has_work = matches!(beside, TrackKind::Queue | TrackKind::Copies);
        // A deep thread would push the queues off the screen, and a framework's threads all would.
        let is_below = if is_of_framework {
            !has_work
        } else {
            beside.is_thread() && track.lanes.len() > DEEP_STACK
        };
        let is_behind = !header.sides.is_empty() && !has_work;
        let run = (
            header.side_of(source),
            header.ranks.get(&source),
            host_of(branches, track),
            source,
        );
        // PyTorch notes the start and end of its recording on threads of their own.
        let is_slight = is_large && beside.is_thread() && events_of(track) == 1;
        let rank = (!kind.is_counter()).then_some((
            kind == TrackKind::Stream,
            is_slight,
            is_below,
            beside,
        ));
        // The low bits of a track's second id are a hash, in which a folded thread differs.
        let ids = match track
            .queues
            .first()
            .filter(|_| kind == TrackKind::FoldedThread)
        {
            Some(thread) => tracks[thread.0].place.ids,
            None => track.place.ids,
        };
        (
            (kind.is_counter(), is_flat, is_behind),
            run,
            rank,
            ids,
            kind != TrackKind::Ranges,
            kind,
        )
    });
    order
}

fn busy_time(trace: &Trace, track: &Track) -> Ticks {
    let Some(node) = track.node else {
        return Ticks(0);
    };
    let summary = trace.summary(node, HIGHEST_LEVEL, track.extent.unwrap_or_default());
    Ticks(
        if track.lanes.len() > 1 {
            summary.union_ticks
        } else {
            summary.total_ticks()
        }
        .cast_signed(),
    )
}
