//! Ending a system trace's store: lanes, counters, the hosts' clocks, and the names of tracks.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;

use super::builder::{Feed, SystemBuilder};
use super::clocks::relate;
use super::cold::write_text;
use super::model::{CounterTrack, Header, SystemDetails, SystemTrace};
use super::projection::project;
use super::topology::{Branch, BranchId, BranchKind, Track, TrackKind};
use crate::trace::index::IndexWriter;
use crate::trace::outliers::Fringes;
use crate::trace::pyramid::HIGHEST_LEVEL;
use crate::trace::store_writer::lock;
use crate::trace::tracks::Packed;
use crate::trace::{
    BuildError, Counter, Node, Progress, Sample, Span, Ticks, Time, Trace, TraceBuilder, TrackId, Warnings,
};

const DEEP_STACK: usize = 14;
const LARGE_TRACE_EVENTS: u64 = 100;

impl SystemBuilder {
    pub fn finish(self, feed: Feed, header: Header, progress: &Progress) -> Result<File, BuildError> {
        let Feed {
            branches,
            mut tracks,
            names,
            events,
            samples,
            events_by_domain,
            recorded,
            streams,
            pc_samples,
            sites,
            open_ended,
            ..
        } = feed;
        let unjoined = lock(&self.unjoined).take();
        let join_and_count = || {
            unjoined.map(|flows| self.join_flows(flows)).transpose()?;
            write_counters(&self.builder, samples, &mut tracks)
        };
        let (counters, packed) = rayon::join(join_and_count, || events.pack_tagged(&self.builder, progress));
        let (packed, counters, mut builder) = (packed?, counters?, self.builder);
        add_nodes(&mut builder, &mut tracks, packed);
        counters.into_iter().for_each(|counter| builder.add_counter(counter));
        streams.into_iter().for_each(|(stream, queue)| tracks[stream.0].queues.push(queue));
        let mut entries = vec![0; names.len()];
        for (text, id) in names {
            entries[id as usize] =
                write_text(&builder.store, &text)? << 8 | i64::from(crc32fast::hash(text.as_bytes()) as u8);
        }
        let (flows, mut sites) = (lock(&self.flows), Vec::from_iter(sites));
        sites.sort_unstable_by_key(|&(_, id)| id);
        let details = SystemDetails {
            pc_samples,
            open_ended,
            sites: sites.into_iter().map(|(site, _)| site).collect(),
            link_tables: std::mem::take(&mut lock(&self.links)),
            order: first_order(&builder, &header, &branches, &tracks),
            clocks: BTreeMap::new(),
            span: Span::default(),
            extent: Span::default(),
            bulk: Span::default(),
            recorded,
            events_by_domain,
            flows: header.further_flows + flows.iter().map(|(_, pairs)| pairs).sum::<u64>(),
            header,
            names: builder.store.append_array(&entries)?,
            sheets: std::mem::take(&mut lock(&self.sheets)),
            flow_tables: flows.iter().map(|(tables, _)| *tables).collect(),
            branches,
            tracks,
        };
        let mut system = SystemTrace::new(builder.snapshot()?, details);
        find_outliers(&mut system, &self.warnings);
        let derive = || rayon::join(|| project(&system, &self.cache, progress), || relate(&system));
        let ((projected, clocks), summarized) = rayon::join(derive, || builder.summarize(progress));
        summarized?;
        let ((mut ranges, events), mut details) = (projected?, SystemDetails { clocks, ..system.details });
        let packed = events.pack_tagged(&builder, progress)?;
        add_nodes(&mut builder, &mut ranges, packed);
        for range in &mut ranges {
            let host = host_of(&details.branches, range);
            let neighbour = details.tracks.iter().find(|track| host_of(&details.branches, track) == host);
            range.bulk = neighbour.map_or(Span::ALL, |track| track.bulk);
        }
        details.tracks.extend(ranges);
        details.order = first_order(&builder, &details.header, &details.branches, &details.tracks);
        name_tracks(&details.branches, &mut details.tracks);

        builder.summarize(progress)?;
        let trace = builder.snapshot()?;
        details.tracks.iter_mut().for_each(|track| track.busy = busy_time(&trace, track));
        Ok(builder.finish(self.warnings, &details)?)
    }
}

fn add_nodes(builder: &mut TraceBuilder, tracks: &mut [Track], packed: Vec<Packed>) {
    for (track, (lanes, tags)) in tracks.iter_mut().zip(packed).filter(|(_, (lanes, _))| !lanes.is_empty()) {
        let node = builder.add_track(String::new(), &lanes, Ticks(0));
        let Node { children, extent, .. } = builder.node(node);
        track.lanes = if children.is_empty() { vec![node] } else { children.clone() };
        (track.node, track.tags, track.extent) = (Some(node), tags, *extent);
    }
}

/// Each host has a clock of its own.
fn find_outliers(system: &mut SystemTrace, warnings: &Warnings) {
    let mut hosts = BTreeMap::new();
    for (id, track) in system.tracks() {
        let fringes = hosts.entry(system.host_of(track)).or_insert_with(Fringes::new);
        track.node.into_iter().for_each(|node| fringes.add_events(&system.trace, node, id));
        system.counter_of(track).into_iter().for_each(|it| fringes.add_samples(&system.trace, it, id));
    }
    let name_of = |id| {
        let track = system.track(id);
        format!("{} of {}", track.label, system.branch(track.branch).name)
    };
    let bulks =
        BTreeMap::from_iter(hosts.into_iter().map(|(host, it)| (host, it.bulk(warnings, "ns", name_of))));
    let SystemDetails { branches, tracks, .. } = &mut system.details;
    tracks.iter_mut().for_each(|track| track.bulk = bulks[&host_of(branches, track)]);
}

/// Holds one counter's samples in memory at a time.
fn write_counters(
    builder: &TraceBuilder,
    samples: IndexWriter<[i64; 4]>,
    tracks: &mut [Track],
) -> io::Result<Vec<Counter>> {
    let mut counters = Vec::new();
    for rows in samples.finish()?.rows().chunk_by(|left, right| left[0] == right[0]) {
        let sample = |&[_, time, _, bits]: &[i64; 4]| Sample {
            time: Time(time),
            value: f64::from_bits(bits.cast_unsigned()),
        };
        let (id, mut samples) = (TrackId(rows[0][0] as usize), Vec::from_iter(rows.iter().map(sample)));
        let (track, values) = (&mut tracks[id.0], || samples.iter().map(|sample| sample.value));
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
        track.extent =
            Some(Span::instant(samples[0].time).hull(Span::instant(samples[samples.len() - 1].time)));
        counters.push(builder.write_counter(&track.label, "", &mut samples)?);
    }
    Ok(counters)
}

fn host_of(branches: &[Branch], track: &Track) -> BranchId {
    branches[track.branch.0].parent.unwrap_or(track.branch)
}

fn name_tracks(branches: &[Branch], tracks: &mut [Track]) {
    let count = |kind| branches.iter().filter(|branch| branch.kind == kind).count();
    let (hosts, processes) = (count(BranchKind::Host), count(BranchKind::Process));
    let users = BTreeSet::from_iter(tracks.iter().map(|track| (track.branch, track.place.source)));
    let (mut keys, mut names) = (BTreeMap::new(), BTreeMap::new());
    for track in tracks {
        let (branch, host) = (&branches[track.branch.0], &branches[host_of(branches, track).0]);
        let owner = &track.process;
        let is_shared = users.range((track.branch, 0)..=(track.branch, usize::MAX)).nth(1).is_some();
        let shows_branch =
            branch.kind == BranchKind::Agent || (branch.kind == BranchKind::Process && processes > 1);
        let parts =
            [(hosts > 1, &host.name), (shows_branch, &branch.name), (is_shared, owner), (true, &track.label)];
        track.name =
            Vec::from_iter(parts.into_iter().filter(|part| part.0).map(|part| part.1.as_str())).join(" · ");
        let [_, id] = track.place.ids;
        let key = format!("{}/{}/{owner}/{} {id}", host.name, branch.name, track.kind().name());
        let earlier = keys.entry(key.clone()).and_modify(|count| *count += 1).or_insert(0);
        track.key = if *earlier == 0 { key } else { format!("{key}/{earlier}") };
        // Processes in containers can have one id.
        if let count @ 2.. = *names.entry(track.name.clone()).and_modify(|count| *count += 1).or_insert(1) {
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
    let mut order: Vec<TrackId> = (0..tracks.len()).map(TrackId).collect();
    order.sort_by_key(|id| {
        let (track, kind, source) = (&tracks[id.0], tracks[id.0].kind(), tracks[id.0].place.source);
        let is_flat = track.counter.as_ref().is_some_and(|counter| counter.min == counter.max);
        // Ranges lie over the queue of their work, and samples under it.
        let is_on_gpu = kind.is_thread() && branches[track.branch.0].kind == BranchKind::Agent;
        let beside = if is_on_gpu || matches!(kind, TrackKind::PcSamples | TrackKind::Ranges) {
            TrackKind::Queue
        } else {
            kind
        };
        // A thread with Python's frames would push the queues off the screen.
        let is_deep = beside.is_thread() && track.lanes.len() > DEEP_STACK;
        let is_behind = !header.sides.is_empty() && !matches!(beside, TrackKind::Queue | TrackKind::Copies);
        let run = (header.side_of(source), header.ranks.get(&source), host_of(branches, track), source);
        // PyTorch notes the start and end of its recording on threads of their own.
        let is_slight = is_large && beside.is_thread() && events_of(track) == 1;
        let rank = (!kind.is_counter()).then_some((kind == TrackKind::Stream, is_slight, is_deep, beside));
        ((kind.is_counter(), is_flat, is_behind), run, rank, track.place.ids, kind != TrackKind::Ranges, kind)
    });
    order
}

fn busy_time(trace: &Trace, track: &Track) -> Ticks {
    let Some(node) = track.node else { return Ticks(0) };
    let summary = trace.summary(node, HIGHEST_LEVEL, track.extent.unwrap_or_default());
    Ticks(if track.lanes.len() > 1 { summary.union_ticks } else { summary.total_ticks() }.cast_signed())
}
