//! Perfetto's protobuf traces, as rocprofv3, rocprofiler-systems and omnitrace write them.

mod framing;
mod losses;
pub mod messages;
mod piece;
mod sequence;
mod tracks;
mod wire;

use std::collections::hash_map::Entry;
use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashMap;

use self::framing::{PIECE_BYTES, decode, take_pieces};
use self::losses::Losses;
use self::messages::{BEGIN, COUNTER, END, INSTANT, PACKET_TAG, Packet};
use self::piece::{Contents, Decoded, Event, Piece};
use self::sequence::{Clocks, Sequence, TIME_ANNOTATIONS};
use self::tracks::{Tracks, agent_named, number_of};
use super::exported::ExportedTrack;
use super::import::Import;
use super::json_stream::CUT_FILE;
use super::slices::{Phase, SliceFacts, Slices, domain_of};
use crate::read::bytes;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::file_names::FileName;
use crate::read::system::format::SystemFormat;
use crate::trace::system::{Binding, Domain, LinkPoint, LinkRole, Recorder, TrackKind};
use crate::trace::{IndexWriter, Problem, Time};

const PIECES_FOR_A_THREAD: usize = 4;

const BROKEN_PACKET: Problem = Problem {
    kind: "broken_record",
    effect: "Packets that cannot be decoded were left out",
    remedy: "Copy or record the trace again.",
};

const KERNEL_EVENTS: Problem = Problem {
    kind: "unread_table",
    effect: "Packets with events of the Linux kernel are not read",
    remedy: "Slices, flows and counters are shown.",
};

struct Reader<'a, 'b> {
    path: &'a Path,
    import: &'a mut Import<'b>,
    slices: Slices<'b>,
    tracks: Tracks,
    sequences: FxHashMap<u32, Sequence>,
    clocks: Clocks,
    /// Lane, time, count, and the bits of the value.
    samples: IndexWriter<[i64; 4]>,
    packets: i64,
    /// Whether any packet had what only those of a trace have.
    is_trace: bool,
    losses: Losses,
    /// By name: the category that it had last, and the domain that follows.
    domains: FxHashMap<u32, (String, Domain)>,
}

/// The begin or the end of a slice, or a whole one.
struct Edge {
    lane: usize,
    time: Time,
    phase: Phase,
}

pub struct Perfetto;

pub const PERFETTO: &str = "perfetto";

impl SystemFormat for Perfetto {
    fn name(&self) -> &'static str {
        PERFETTO
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["pftrace", PERFETTO, "perfetto-trace", "proto", "pb"]
    }

    fn confidence(&self, head: &Head) -> Confidence {
        let may_be_packet =
            head.0.first() == Some(&PACKET_TAG) && !head.is_text() && !head.is_json_object();
        if !may_be_packet || super::xplane::is_xplane(head) {
            Confidence::None
        } else if begins_trace(&head.0) {
            Confidence::Certain
        } else {
            Confidence::Likely
        }
    }

    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
        read(files[0], import)
    }

    /// rocprofiler-systems writes a file for each rank, and one with all of them.
    fn is_join_of(&self, file: &Path, others: &[&Path]) -> bool {
        let is_rank = |other: &&Path| {
            other.parent() == file.parent() && file_name(other).starts_with("perfetto-trace-")
        };
        FileName::of(file).prefix() == "merged" && others.iter().any(is_rank)
    }
}

fn read(path: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let builder = import.builder;
    let mut input = bytes::open(path, import.progress)?;
    let source = import.add_source(path, "", PERFETTO);
    let mut reader = Reader {
        path,
        import,
        slices: Slices::new(builder),
        tracks: Tracks::default(),
        sequences: FxHashMap::default(),
        clocks: Clocks::default(),
        samples: IndexWriter::new(&builder.cache),
        packets: 0,
        is_trace: false,
        losses: Losses::default(),
        domains: FxHashMap::default(),
    };
    reader.read_packets(&mut input, false)?;
    if !reader.is_trace {
        return Err(ReadError::NoTrace(path.into()));
    }
    reader.finish(source)
}

/// Whether the first bytes of a file have a packet of a trace.
fn begins_trace(head: &[u8]) -> bool {
    decode(head).packets.iter().flatten().any(is_of_trace)
}

/// Other protobuf files begin with a message in field 1 too.
fn is_of_trace(packet: &Decoded) -> bool {
    let describes = |rest: &Packet| rest.track.is_some() || rest.statistics.is_some();
    packet.sequence.is_some()
        || packet.event.is_some()
        || packet.rest.as_deref().is_some_and(describes)
}

/// From the category of a slice.
fn recorder_of(category: &str) -> Option<Recorder> {
    match category {
        "hip_api" | "hsa_api" | "marker_api" | "rccl_api" | "kernel_dispatch" | "memory_copy" => {
            Some(Recorder::Rocprofv3)
        }
        _ if category.starts_with("rocm_") || category == "pthread" => {
            Some(Recorder::RocprofSystems)
        }
        _ => None,
    }
}

/// Ids are stored as signed numbers, whose extremes stand for a missing one.
const FLOW_ID_MASK: i64 = (1 << 62) - 1;

impl Reader<'_, '_> {
    fn place(&self) -> String {
        format!("{}, packet {}", file_name(self.path), self.packets)
    }

    fn refusal(&self, cause: &str) -> ReadError {
        ReadError::Refused {
            path: self.path.into(),
            cause: cause.to_owned(),
        }
    }

    /// Each batch is decoded on the pool while the one before it is added, in order, on this thread.
    fn read_packets(&mut self, input: &mut dyn Read, is_nested: bool) -> Result<(), ReadError> {
        let warnings = &self.import.builder.warnings;
        let mut unframed = Vec::new();
        let mut decoded = Vec::new();
        let is_broken = loop {
            let wanted = unframed
                .len()
                .max(PIECE_BYTES * PIECES_FOR_A_THREAD * rayon::current_num_threads());
            let read = (&mut *input).take(wanted as u64).read_to_end(&mut unframed);
            let has_ended = read.map_err(|cause| bytes::failure(self.path, cause))? == 0;
            let previous = std::mem::take(&mut decoded);
            let mut is_broken = false;
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| (decoded, is_broken) = take_pieces(&mut unframed));
                self.add_all(previous, is_nested)
            })?;
            if has_ended || is_broken {
                break is_broken;
            }
        };
        self.add_all(decoded, is_nested)?;
        if !is_broken {
            warnings.add(CUT_FILE, (!unframed.is_empty()).into(), self.place());
        } else if self.packets == 0 {
            return Err(ReadError::NoTrace(self.path.into()));
        } else {
            let extent = if is_nested {
                "the rest of its compressed block"
            } else {
                "all after it"
            };
            warnings.add(BROKEN_PACKET, 1, format!("{} and {extent}", self.place()));
        }
        Ok(())
    }

    /// A block that cannot be unpacked is a broken packet, and the file goes on after it.
    fn read_compressed(&mut self, decoder: impl Read) -> Result<(), ReadError> {
        let mut packets = Vec::new();
        if decoder
            .take(bytes::FREE_BYTES + 1)
            .read_to_end(&mut packets)
            .is_err()
        {
            self.import
                .builder
                .warnings
                .add(BROKEN_PACKET, 1, self.place());
            return Ok(());
        }
        if packets.len() as u64 > bytes::FREE_BYTES {
            return Err(self.refusal("one of its compressed packets expands to over 64 MiB"));
        }
        self.read_packets(&mut packets.as_slice(), true)
    }

    fn add_all(&mut self, pieces: Vec<Piece>, is_nested: bool) -> Result<(), ReadError> {
        for Piece {
            mut packets,
            contents,
        } in pieces
        {
            for packet in &mut packets {
                self.packets += 1;
                let Some(packet) = packet else {
                    self.import
                        .builder
                        .warnings
                        .add(BROKEN_PACKET, 1, self.place());
                    continue;
                };
                let zlib = packet
                    .rest
                    .as_ref()
                    .and_then(|rest| rest.zlib_packets.as_deref());
                let zstd = packet
                    .rest
                    .as_ref()
                    .and_then(|rest| rest.zstd_packets.as_deref());
                if is_nested && zlib.or(zstd).is_some() {
                    return Err(self.refusal("it has compressed packets inside compressed ones"));
                }
                match (zlib, zstd) {
                    (Some(packed), _) => {
                        self.read_compressed(flate2::read::ZlibDecoder::new(packed))?
                    }
                    (_, Some(packed)) => {
                        self.read_compressed(zstd::Decoder::with_buffer(packed)?)?
                    }
                    _ => self.add(packet, &contents)?,
                }
            }
        }
        Ok(())
    }

    fn add(&mut self, packet: &mut Decoded, contents: &Contents) -> Result<(), ReadError> {
        let id = packet.sequence.unwrap_or(0);
        self.is_trace |= is_of_trace(packet);
        let entry = self.sequences.entry(id);
        let is_new_sequence = matches!(entry, Entry::Vacant(_));
        let sequence = entry.or_default();
        let time = sequence.advance(packet, &mut self.clocks);
        let default_track = sequence.default_track;
        if let Some(rest) = &mut packet.rest {
            self.losses.add(rest, is_new_sequence);
            if rest.ftrace_events.is_some() {
                self.import
                    .builder
                    .warnings
                    .add(KERNEL_EVENTS, 1, file_name(self.path));
            }
            if let Some(descriptor) = rest.track.take() {
                self.tracks.describe(*descriptor);
            }
        }
        let Some(event) = packet
            .event
            .as_ref()
            .filter(|event| matches!(event.kind, BEGIN..=COUNTER))
        else {
            return Ok(());
        };
        let lane = self.tracks.lane(event.track.or(default_track).unwrap_or(0));
        let value = event.counter_value;
        self.import.header.counter_samples += u64::from(event.kind == COUNTER);
        // rocprofv3 opens a counter with a 0 whose time has wrapped around.
        if event.kind == COUNTER && time.is_none() && value == 0.0 {
            return Ok(());
        }
        // A value that is no number is counted and left out, as a sample without a time is.
        let usable_time = time.filter(|_| value.is_finite());
        let Some(span) = self.import.builder.span(usable_time, time, || self.place()) else {
            return Ok(());
        };
        let mut edge = Edge {
            lane,
            time: span.start,
            phase: Phase::Begin,
        };
        match event.kind {
            COUNTER => {
                return Ok(self.samples.push([
                    lane as i64,
                    span.start.0,
                    self.packets,
                    value.to_bits().cast_signed(),
                ])?);
            }
            INSTANT => edge.phase = Phase::Whole(span.end),
            END => {
                let Some(lane) = self.tracks.close(lane) else {
                    return Ok(());
                };
                edge.lane = lane;
                edge.phase = Phase::End;
            }
            _ => {}
        }
        self.add_slice(id, edge, event, contents)
    }

    fn add_slice(
        &mut self,
        sequence: u32,
        mut edge: Edge,
        event: &Event,
        contents: &Contents,
    ) -> Result<(), ReadError> {
        let sequence = &self.sequences[&sequence];
        let category = sequence.category(event, contents);
        let notes = contents.notes(event);
        let written = sequence
            .written_values(notes)
            .map_err(std::io::Error::from)?;
        let mut arguments = sequence.arguments(notes, contents, &written);
        let find = |keys: &[&str]| Some(arguments.iter().find(|(key, _)| keys.contains(key))?.1);
        let number = |keys: &[&str]| number_of(find(keys)?);
        let flows = contents.flows(event);
        let first_flow = flows.iter().find(|flow| !flow.ends && !flow.is_old);
        // An end has the name and the domain of its begin.
        let mut facts = SliceFacts {
            name: 0,
            domain: Domain::Host,
            category,
            correlation: first_flow.map(|flow| flow.id.cast_signed() & FLOW_ID_MASK),
            bytes: None,
        };
        if edge.phase != Phase::End {
            let name = sequence.name(event, contents);
            facts.name = self.import.feed.name(name);
            facts.domain = match self.domains.get(&facts.name) {
                Some((earlier, domain)) if earlier == category => *domain,
                _ => {
                    let domain = domain_of(category, name);
                    self.domains
                        .insert(facts.name, (category.to_owned(), domain));
                    self.import.recorded_by(recorder_of(category));
                    domain
                }
            };
        }
        if facts.domain.is_device_work() {
            facts.bytes = number(&["copy_bytes", "bytes"]);
        }
        let track_lane = edge.lane;
        let is_begin = edge.phase == Phase::Begin;
        if matches!(
            facts.domain,
            Domain::Kernel | Domain::Collective | Domain::Copy
        ) && !self.tracks.is_export()
        {
            // rocprofv3 puts the streams of one number on one track, whatever GPU they belong to.
            if let Some(agent) = find(&["agent", "dst_agent"]) {
                edge.lane = self.tracks.lane_on(track_lane, agent_named(agent));
            }
            // It also moves the edges of work that overlaps, since slices must nest. These are the
            // true times.
            if is_begin
                && let Some(start) = number(&["begin_ns"])
                && let Some(end) = number(&["end_ns"])
            {
                let Some(span) = self
                    .import
                    .builder
                    .span(Some(start), Some(end), || self.place())
                else {
                    self.tracks.open(track_lane, None);
                    return Ok(());
                };
                edge.time = span.start;
                edge.phase = Phase::Whole(span.end);
            }
        }
        if is_begin {
            self.tracks.open(
                track_lane,
                (edge.phase == Phase::Begin).then_some(edge.lane),
            );
        }
        for flow in flows {
            let point = LinkPoint {
                key: flow.id.cast_signed(),
                role: if flow.ends {
                    LinkRole::LastMember
                } else {
                    LinkRole::Member
                },
                time: edge.time,
                binding: Binding::Enclosing,
            };
            self.slices.link(edge.lane, point)?;
        }
        arguments.retain(|(key, _)| !TIME_ANNOTATIONS.contains(key));
        Ok(self.slices.add(
            edge.lane,
            edge.time,
            edge.phase,
            facts,
            arguments.iter().copied(),
        )?)
    }

    fn finish(self, source: usize) -> Result<(), ReadError> {
        let Self {
            path,
            import,
            slices,
            mut tracks,
            samples,
            losses,
            ..
        } = self;
        losses.warn(&import.builder.warnings, &file_name(path));
        ExportedTrack::add_sources(tracks.exported.values_mut(), source, import);
        // Perfetto's flows join two slices that are both there, so a launch whose kernel was lost has no
        // flow to show it by.
        import.builder.look_for_lost_kernels(source);
        slices.place(import, source, false, |lane, has_work| {
            tracks.track_spec(lane, has_work)
        })?;
        for rows in samples
            .finish()?
            .rows()
            .chunk_by(|left, right| left[0] == right[0])
        {
            let lane = rows[0][0] as usize;
            let mut level = 0.0;
            let (counter, unit) = tracks.counter(lane);
            let track = tracks.track_spec(lane, false).track(
                &mut import.feed,
                source,
                TrackKind::PolledCounter,
                Some(&unit),
            );
            for &[_, time, _, bits] in rows {
                let step = f64::from_bits(bits.cast_unsigned())
                    * counter.multiplier.filter(|&it| it != 0).unwrap_or(1) as f64;
                level = if counter.is_incremental == Some(true) {
                    level + step
                } else {
                    step
                }
                .clamp(f64::MIN, f64::MAX);
                import.feed.sample(track, Time(time), level)?;
            }
        }
        Ok(())
    }
}
