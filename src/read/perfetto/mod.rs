//! Perfetto's protobuf traces, as rocprofv3, rocprofiler-systems and omnitrace write them.

pub mod messages;
mod sequence;
mod tracks;

use std::io::Read;
use std::path::Path;

use prost::Message;
use prost::bytes::{Buf, Bytes};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::messages::{BEGIN, COUNTER, END, INSTANT, PACKET_TAG, Packet, TrackEvent};
use self::sequence::{Clocks, Sequence};
use self::tracks::{Tracks, number_in};
use super::json_stream::CUT_FILE;
use super::slices::{Mark, Phase, Slices, domain_of};
use super::system::{Import, file_name};
use super::{ReadError, bytes};
use crate::trace::system::{Binding, LinkPoint, LinkRole, TrackKind};
use crate::trace::{IndexWriter, Problem, Time};

/// The packets of so many bytes are decoded side by side.
const BATCH_BYTES: usize = 1 << 16;
const LARGEST_PACKET_BYTES: usize = 256 << 20;

const BROKEN_PACKET: Problem = Problem {
    kind: "broken_record",
    effect: "Packets that cannot be decoded were left out",
    remedy: "Copy or record the trace again.",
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
    arguments: Vec<u8>,
}

pub fn read(path: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let (builder, mut input, source) =
        (import.builder, bytes::open(path, import.progress)?, import.add_source(path, "", "perfetto"));
    let mut reader = Reader {
        path,
        import,
        slices: Slices::new(builder),
        tracks: Tracks::default(),
        sequences: FxHashMap::default(),
        clocks: Clocks::default(),
        samples: IndexWriter::new(&builder.cache),
        packets: 0,
        arguments: Vec::new(),
    };
    reader.read_packets(&mut input, false)?;
    reader.finish(source)
}

/// Takes the whole packets off the front of `bytes`. Says whether what follows them is no packet.
fn split_packets(bytes: &mut Bytes, packets: &mut Vec<Bytes>) -> bool {
    loop {
        // omnitrace leaves zeros between packets.
        bytes.advance(bytes.iter().take_while(|&&byte| byte == 0).count());
        let Some((&tag, mut rest)) = bytes.split_first() else { return false };
        match prost::encoding::decode_varint(&mut rest).ok().map(|length| length as usize) {
            _ if tag != PACKET_TAG => return true,
            Some(length) if length <= rest.len() => {
                bytes.advance(bytes.len() - rest.len());
                packets.push(bytes.split_to(length));
            }
            length => return length.map_or(bytes.len() > 11, |length| length > LARGEST_PACKET_BYTES),
        }
    }
}

impl Reader<'_, '_> {
    fn place(&self) -> String {
        format!("{}, packet {}", file_name(self.path), self.packets)
    }

    fn refusal(&self, cause: &str) -> ReadError {
        ReadError::Refused { path: self.path.into(), cause: cause.to_owned() }
    }

    fn read_packets(&mut self, input: &mut dyn Read, is_nested: bool) -> Result<(), ReadError> {
        let (warnings, mut rest, mut batch) = (&self.import.builder.warnings, Bytes::new(), Vec::new());
        loop {
            let mut buffer = Vec::with_capacity(rest.len() + BATCH_BYTES);
            buffer.extend_from_slice(&rest);
            let read = (&mut *input).take(BATCH_BYTES.max(rest.len()) as u64).read_to_end(&mut buffer);
            if read.map_err(|cause| bytes::failure(self.path, cause))? == 0 {
                warnings.add(CUT_FILE, (!rest.is_empty()).into(), self.place());
                return Ok(());
            }
            rest = buffer.into();
            let is_lost = split_packets(&mut rest, &mut batch);
            for packet in batch.par_drain(..).with_min_len(64).map(Packet::decode).collect::<Vec<_>>() {
                self.packets += 1;
                match packet {
                    Ok(Packet { zstd_packets: Some(_), .. }) => {
                        return Err(
                            self.refusal("its packets are compressed with zstd. Record it with zlib or none")
                        );
                    }
                    Ok(Packet { zlib_packets: Some(_), .. }) if is_nested => {
                        return Err(self.refusal("it has compressed packets inside compressed ones"));
                    }
                    Ok(Packet { zlib_packets: Some(packed), .. }) => {
                        self.read_packets(
                            &mut flate2::read::ZlibDecoder::new(&packed[..]).take(bytes::FREE_BYTES),
                            true,
                        )?;
                    }
                    Ok(packet) => self.add(packet)?,
                    Err(_) => warnings.add(BROKEN_PACKET, 1, self.place()),
                }
            }
            if is_lost && self.packets == 0 {
                return Err(ReadError::NoTrace(self.path.into()));
            } else if is_lost {
                warnings.add(BROKEN_PACKET, 1, format!("{} and all after it", self.place()));
                return Ok(());
            }
        }
    }

    fn add(&mut self, mut packet: Packet) -> Result<(), ReadError> {
        let id = packet.sequence.unwrap_or(0);
        let sequence = self.sequences.entry(id).or_default();
        let (time, default_track) = (sequence.advance(&mut packet, &mut self.clocks), sequence.default_track);
        packet.track.into_iter().for_each(|descriptor| self.tracks.describe(descriptor));
        let Some(event) = packet.event.filter(|event| matches!(event.kind, Some(BEGIN..=COUNTER))) else {
            return Ok(());
        };
        let lane = self.tracks.lane(event.track.or(default_track).unwrap_or(0));
        let value = event.real_counter_value.unwrap_or(event.counter_value.unwrap_or(0) as f64);
        self.import.header.counter_samples += u64::from(event.kind == Some(COUNTER));
        // rocprofv3 opens a counter with a 0 whose time has wrapped around.
        if event.kind == Some(COUNTER) && time.is_none() && value == 0.0 {
            return Ok(());
        }
        let Some(span) = self.import.builder.span(time.filter(|_| value.is_finite()), time, || self.place())
        else {
            return Ok(());
        };
        match event.kind {
            Some(COUNTER) => Ok(self.samples.push([
                lane as i64,
                span.start.0,
                self.packets,
                value.to_bits().cast_signed(),
            ])?),
            Some(INSTANT) => self.add_slice(id, lane, span.start, Phase::Whole(span.end), &event),
            Some(END) => self.add_slice(id, lane, span.start, Phase::End, &event),
            _ => self.add_slice(id, lane, span.start, Phase::Begin, &event),
        }
    }

    fn add_slice(
        &mut self,
        sequence: u32,
        lane: usize,
        time: Time,
        phase: Phase,
        event: &TrackEvent,
    ) -> Result<(), ReadError> {
        let sequence = &self.sequences[&sequence];
        let [name, category] = [sequence.name(event), sequence.category(event)].map(String::from_utf8_lossy);
        let number = |names: &[&[u8]]| {
            let found = event.annotations.iter().find(|it| names.contains(&sequence.name_of(it)))?;
            found
                .unsigned
                .map(u64::cast_signed)
                .or(found.signed)
                .or_else(|| number_in(str::from_utf8(found.text.as_ref()?).ok()?))
        };
        self.arguments.clear();
        sequence.write_arguments(&event.annotations, &mut self.arguments).map_err(std::io::Error::from)?;
        let domain = domain_of(&category, &name);
        let mark = Mark {
            name: self.import.feed.name(&name),
            domain,
            category: self.slices.texts.add(category.as_bytes())?,
            arguments: self.slices.texts.add(&self.arguments)?,
            correlation: event.flows.first().map(|id| id.cast_signed() & i64::MAX >> 1),
            bytes: domain.is_device_work().then(|| number(&[b"copy_bytes", b"bytes"])).flatten(),
        };
        if let agent @ None = self.tracks.agent_mut(lane)
            && domain.is_device_work()
        {
            *agent = number(&[b"agent", b"dst_agent"]);
        }
        for (role, ids) in [
            (LinkRole::Member, [&event.flows, &event.old_flows]),
            (LinkRole::LastMember, [&event.ending_flows, &event.old_ending_flows]),
        ] {
            for id in ids.into_iter().flatten() {
                self.slices.link(
                    lane,
                    LinkPoint { key: id.cast_signed(), role, time, binding: Binding::Enclosing },
                )?;
            }
        }
        Ok(self.slices.add(lane, time, phase, mark)?)
    }

    fn finish(self, source: usize) -> Result<(), ReadError> {
        let Self { import, slices, tracks, samples, .. } = self;
        import.header.further_flows +=
            slices.place(import, source, false, |lane, has_work| tracks.seat(lane, has_work))?.links;
        for rows in samples.finish()?.rows().chunk_by(|left, right| left[0] == right[0]) {
            let (lane, mut level) = (rows[0][0] as usize, 0.0);
            let (counter, unit) = tracks.counter(lane);
            let track = tracks.seat(lane, false).track(
                &mut import.feed,
                source,
                TrackKind::PolledCounter,
                Some(&unit),
            );
            for &[_, time, _, bits] in rows {
                let step = f64::from_bits(bits.cast_unsigned())
                    * counter.multiplier.filter(|&it| it != 0).unwrap_or(1) as f64;
                level = if counter.is_incremental == Some(true) { level + step } else { step }
                    .clamp(f64::MIN, f64::MAX);
                import.feed.sample(track, Time(time), level)?;
            }
        }
        Ok(())
    }
}
