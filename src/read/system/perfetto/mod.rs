//! Perfetto's protobuf traces, as rocprofv3, rocprofiler-systems and omnitrace write them.

mod framing;
mod losses;
pub mod messages;
mod sequence;
mod tracks;

use std::collections::hash_map::Entry;
use std::io::Read;
use std::path::Path;

use prost::bytes::Bytes;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::framing::{PIECE_BYTES, decode, take_pieces};
use self::losses::Losses;
use self::messages::{Annotation, BEGIN, COUNTER, END, INSTANT, PACKET_TAG, Packet, TrackEvent};
use self::sequence::{Clocks, Sequence};
use self::tracks::{Tracks, agent_named, number_in};
use super::exported::ExportedTrack;
use super::import::Import;
use super::json_stream::CUT_FILE;
use super::members::{self, Member};
use super::slices::{Phase, SliceFacts, Slices, domain_of};
use crate::read::bytes;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::file_names::FileName;
use crate::read::system::format::SystemFormat;
use crate::trace::system::{Binding, Domain, LinkPoint, LinkRole, Recorder, TrackKind, lossy};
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
    arguments: Vec<u8>,
    /// `arguments`, once they are split.
    members: Vec<Member>,
    member_text: String,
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
        arguments: Vec::new(),
        members: Vec::new(),
        member_text: String::new(),
    };
    reader.read_packets(&mut input, false)?;
    if !reader.is_trace {
        return Err(ReadError::NoTrace(path.into()));
    }
    reader.finish(source)
}

/// Whether the first bytes of a file have a packet of a trace.
fn begins_trace(head: &[u8]) -> bool {
    decode(Bytes::copy_from_slice(head))
        .iter()
        .flatten()
        .any(is_of_trace)
}

/// Other protobuf files begin with a message in field 1 too.
fn is_of_trace(packet: &Packet) -> bool {
    packet.sequence.is_some()
        || packet.event.is_some()
        || packet.track.is_some()
        || packet.statistics.is_some()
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

fn number_of(annotation: &Annotation) -> Option<i64> {
    let in_text = || number_in(str::from_utf8(annotation.text.as_ref()?).ok()?);
    annotation
        .unsigned
        .map(u64::cast_signed)
        .or(annotation.signed)
        .or_else(in_text)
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
            let (pieces, is_broken) = take_pieces(&mut unframed);
            let previous = std::mem::take(&mut decoded);
            rayon::in_place_scope(|scope| {
                scope.spawn(|_| decoded = pieces.into_par_iter().map(decode).collect());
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

    fn add_all(
        &mut self,
        mut pieces: Vec<Vec<Option<Packet>>>,
        is_nested: bool,
    ) -> Result<(), ReadError> {
        for packet in pieces.iter_mut().flatten() {
            self.packets += 1;
            match packet {
                Some(
                    Packet {
                        zlib_packets: Some(_),
                        ..
                    }
                    | Packet {
                        zstd_packets: Some(_),
                        ..
                    },
                ) if is_nested => {
                    return Err(self.refusal("it has compressed packets inside compressed ones"));
                }
                Some(Packet {
                    zlib_packets: Some(packed),
                    ..
                }) => {
                    self.read_compressed(flate2::read::ZlibDecoder::new(&packed[..]))?;
                }
                Some(Packet {
                    zstd_packets: Some(packed),
                    ..
                }) => {
                    self.read_compressed(zstd::Decoder::with_buffer(&packed[..])?)?;
                }
                Some(packet) => self.add(packet)?,
                None => self
                    .import
                    .builder
                    .warnings
                    .add(BROKEN_PACKET, 1, self.place()),
            }
        }
        Ok(())
    }

    fn add(&mut self, packet: &mut Packet) -> Result<(), ReadError> {
        let id = packet.sequence.unwrap_or(0);
        self.is_trace |= is_of_trace(packet);
        if packet.ftrace_events.is_some() {
            self.import
                .builder
                .warnings
                .add(KERNEL_EVENTS, 1, file_name(self.path));
        }
        let entry = self.sequences.entry(id);
        self.losses.add(packet, matches!(entry, Entry::Vacant(_)));
        let sequence = entry.or_default();
        let time = sequence.advance(packet, &mut self.clocks);
        let default_track = sequence.default_track;
        if let Some(descriptor) = packet.track.take() {
            self.tracks.describe(*descriptor);
        }
        let Some(event) = packet
            .event
            .as_ref()
            .filter(|event| matches!(event.kind, Some(BEGIN..=COUNTER)))
        else {
            return Ok(());
        };
        let lane = self.tracks.lane(event.track.or(default_track).unwrap_or(0));
        let value = event
            .real_counter_value
            .unwrap_or(event.counter_value.unwrap_or(0) as f64);
        self.import.header.counter_samples += u64::from(event.kind == Some(COUNTER));
        // rocprofv3 opens a counter with a 0 whose time has wrapped around.
        if event.kind == Some(COUNTER) && time.is_none() && value == 0.0 {
            return Ok(());
        }
        // A value that is no number is counted and left out, as a sample without a time is.
        let usable_time = time.filter(|_| value.is_finite());
        let Some(span) = self.import.builder.span(usable_time, time, || self.place()) else {
            return Ok(());
        };
        match event.kind {
            Some(COUNTER) => Ok(self.samples.push([
                lane as i64,
                span.start.0,
                self.packets,
                value.to_bits().cast_signed(),
            ])?),
            Some(INSTANT) => self.add_slice(id, lane, span.start, Phase::Whole(span.end), event),
            Some(END) => match self.tracks.close(lane) {
                Some(lane) => self.add_slice(id, lane, span.start, Phase::End, event),
                None => Ok(()),
            },
            _ => self.add_slice(id, lane, span.start, Phase::Begin, event),
        }
    }

    fn add_slice(
        &mut self,
        sequence: u32,
        track_lane: usize,
        mut time: Time,
        mut phase: Phase,
        event: &TrackEvent,
    ) -> Result<(), ReadError> {
        let sequence = &self.sequences[&sequence];
        let [name, category] = [sequence.name(event), sequence.category(event)].map(lossy);
        let find = |names: &[&[u8]]| {
            event
                .annotations
                .iter()
                .find(|annotation| names.contains(&sequence.name_of(annotation)))
        };
        let number = |names: &[&[u8]]| number_of(find(names)?);
        self.arguments.clear();
        sequence
            .write_arguments(&event.annotations, &mut self.arguments)
            .map_err(std::io::Error::from)?;
        // An end has the domain of its begin.
        let domain = if phase == Phase::End {
            Domain::Host
        } else {
            domain_of(&category, &name)
        };
        let facts = SliceFacts {
            name: self.import.feed.name(&name),
            domain,
            category: &category,
            correlation: event
                .flows
                .first()
                .map(|id| id.cast_signed() & FLOW_ID_MASK),
            bytes: domain
                .is_device_work()
                .then(|| number(&[b"copy_bytes", b"bytes"]))
                .flatten(),
        };
        if self.import.header.recorder.is_none() && phase != Phase::End {
            self.import.header.recorder = recorder_of(&category);
        }
        let mut lane = track_lane;
        let is_begin = phase == Phase::Begin;
        if matches!(domain, Domain::Kernel | Domain::Collective | Domain::Copy)
            && !self.tracks.is_export()
        {
            // rocprofv3 puts the streams of one number on one track, whatever GPU they belong to.
            if let Some(agent) = find(&[b"agent", b"dst_agent"]) {
                lane = self.tracks.lane_on(
                    track_lane,
                    agent_named(number_of(agent), sequence.text_of(agent)),
                );
            }
            // It also moves the edges of work that overlaps, since slices must nest. These are the
            // true times.
            if let (true, Some(start), Some(end)) =
                (is_begin, number(&[b"begin_ns"]), number(&[b"end_ns"]))
            {
                let Some(span) = self
                    .import
                    .builder
                    .span(Some(start), Some(end), || self.place())
                else {
                    self.tracks.open(track_lane, None);
                    return Ok(());
                };
                time = span.start;
                phase = Phase::Whole(span.end);
            }
        }
        if is_begin {
            self.tracks
                .open(track_lane, (phase == Phase::Begin).then_some(lane));
        }
        for (role, ids) in [
            (LinkRole::Member, [&event.flows, &event.old_flows]),
            (
                LinkRole::LastMember,
                [&event.ending_flows, &event.old_ending_flows],
            ),
        ] {
            for id in ids.into_iter().flatten() {
                self.slices.link(
                    lane,
                    LinkPoint {
                        key: id.cast_signed(),
                        role,
                        time,
                        binding: Binding::Enclosing,
                    },
                )?;
            }
        }
        self.member_text.clear();
        self.members.clear();
        members::split(
            &lossy(&self.arguments),
            &mut self.member_text,
            &mut self.members,
        );
        let arguments = self
            .members
            .iter()
            .map(|member| member.read(&self.member_text));
        Ok(self.slices.add(lane, time, phase, facts, arguments)?)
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
