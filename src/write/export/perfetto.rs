//! Perfetto's protobuf. Its slices must nest, so those that overlap go to sibling tracks of one
//! name.

use std::io::{self, Write};

use prost::Message;
use prost::bytes::Bytes;
use prost::encoding::{WireType, encode_key, encode_varint, encoded_len_varint};
use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{ListedEvent, ListedTrack, Listing};
use crate::read::DERIVED_MARK;
use crate::read::perfetto_messages::{
    BEGIN, CLEARS_STATE, COUNTER, Counter, END, Interned, InternedData, PACKET_TAG, Packet,
    Process, TrackDescriptor, TrackEvent,
};
use crate::trace::{Argument, Span, Time};

/// In `sequence_flags`.
const NEEDS_STATE: u32 = 2;
/// The uuids of processes are their numbers, and those of other tracks follow.
const FIRST_TRACK: u64 = 1 << 32;

struct Writer<'a, 'b> {
    out: &'a mut dyn Write,
    buffer: Vec<u8>,
    names: FxHashMap<&'b str, u64>,
    tracks: u64,
}

fn bytes(text: &str) -> Option<Bytes> {
    Some(Bytes::copy_from_slice(text.as_bytes()))
}

pub fn write(listing: &Listing<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut writer = Writer {
        out,
        buffer: Vec::new(),
        names: FxHashMap::default(),
        tracks: FIRST_TRACK,
    };
    let mut groups = FxHashSet::default();
    // No event has this name. It comes first so that the file is known by its head.
    let mark = Interned {
        iid: Some(u64::MAX),
        text: bytes(DERIVED_MARK),
    };
    let interned = Some(Box::new(InternedData {
        names: vec![mark],
        ..InternedData::default()
    }));
    writer.put(Packet {
        sequence_flags: Some(CLEARS_STATE),
        interned,
        ..Packet::default()
    })?;
    for listed in &listing.tracks {
        if groups.insert(listed.group) {
            let process = Some(Process {
                pid: Some(listed.group as i32),
                name: bytes(&listed.group_name),
                command: Vec::new(),
            });
            writer.describe(TrackDescriptor {
                uuid: Some(listed.group as u64),
                process,
                ..TrackDescriptor::default()
            })?;
        }
        // Each with the time from which it is free.
        let mut levels: Vec<(u64, Time)> = Vec::new();
        listing.for_each_chunk(listed, Chunk::add, |chunk| {
            let mut start = 0;
            for slice in &chunk.slices {
                let level = levels
                    .iter()
                    .position(|&(_, free)| free <= slice.span.start)
                    .unwrap_or(levels.len());
                if level == levels.len() {
                    levels.push((writer.add_track(listed, None)?, slice.span.end));
                }
                levels[level].1 = if slice.never_ends {
                    Span::ALL.end
                } else {
                    slice.span.end
                };
                writer.slice(
                    levels[level].0,
                    slice,
                    &chunk.fields[start..slice.fields_end],
                )?;
                start = slice.fields_end;
            }
            Ok(())
        })?;
        if let Some(unit) = listed.unit {
            let counter = Counter {
                unit_name: bytes(unit),
                ..Counter::default()
            };
            let track = writer.add_track(listed, Some(counter))?;
            for sample in listing.samples(listed) {
                let value = TrackEvent {
                    real_counter_value: Some(sample.value),
                    ..TrackEvent::default()
                };
                writer.event(sample.time, COUNTER, track, None, &value.encode_to_vec())?;
            }
        }
    }
    Ok(())
}

impl<'b> Writer<'_, 'b> {
    fn put(&mut self, packet: Packet) -> io::Result<()> {
        self.buffer.clear();
        self.buffer.push(PACKET_TAG);
        Packet {
            sequence: Some(1),
            ..packet
        }
        .encode_length_delimited(&mut self.buffer)?;
        self.out.write_all(&self.buffer)
    }

    fn describe(&mut self, track: TrackDescriptor) -> io::Result<()> {
        self.put(Packet {
            track: Some(track.into()),
            ..Packet::default()
        })
    }

    fn add_track(&mut self, listed: &ListedTrack<'_>, counter: Option<Counter>) -> io::Result<u64> {
        self.tracks += 1;
        let uuid = Some(self.tracks);
        let parent = Some(listed.group as u64);
        self.describe(TrackDescriptor {
            uuid,
            parent,
            name: bytes(&listed.label),
            description: listed
                .metadata
                .as_ref()
                .map(|metadata| metadata.to_string().into()),
            counter,
            ..TrackDescriptor::default()
        })
        .map(|()| self.tracks)
    }

    /// `fields` are the event's other fields, encoded already. The numbers are those of
    /// [`Packet`] and [`TrackEvent`].
    fn event(
        &mut self,
        time: Time,
        kind: u32,
        track: u64,
        name: Option<u64>,
        fields: &[u8],
    ) -> io::Result<()> {
        let timestamp = time
            .0
            .try_into()
            .map_err(|_| io::Error::other("Perfetto's format has no times before 0"))?;
        self.buffer.clear();
        put_message(1, &mut self.buffer, |packet| {
            put_number(8, timestamp, packet);
            put_number(10, 1, packet);
            put_number(13, NEEDS_STATE.into(), packet);
            put_message(11, packet, |event| {
                put_number(9, kind.into(), event);
                put_number(11, track, event);
                if let Some(iid) = name {
                    put_number(10, iid, event);
                }
                event.extend_from_slice(fields);
            });
        });
        self.out.write_all(&self.buffer)
    }

    fn slice(&mut self, track: u64, slice: &Slice<'b>, fields: &[u8]) -> io::Result<()> {
        let next = self.names.len() as u64 + 1;
        let iid = *self.names.entry(slice.name).or_insert(next);
        if iid == next {
            let names = vec![Interned {
                iid: Some(iid),
                text: bytes(slice.name),
            }];
            let interned = Some(Box::new(InternedData {
                names,
                ..InternedData::default()
            }));
            self.put(Packet {
                interned,
                sequence_flags: Some(NEEDS_STATE),
                ..Packet::default()
            })?;
        }
        self.event(slice.span.start, BEGIN, track, Some(iid), fields)?;
        if slice.never_ends {
            Ok(())
        } else {
            self.event(slice.span.end, END, track, None, &[])
        }
    }
}

struct Slice<'a> {
    name: &'a str,
    span: Span,
    never_ends: bool,
    fields_end: usize,
}

/// Some slices, with the fields of each that do not depend on those before it.
#[derive(Default)]
struct Chunk<'a> {
    slices: Vec<Slice<'a>>,
    fields: Vec<u8>,
}

impl<'a> Chunk<'a> {
    fn add(&mut self, event: &ListedEvent<'a>) -> io::Result<()> {
        let out = &mut self.fields;
        put_text(22, event.category, out);
        for (key, value) in &event.arguments {
            value.with_plain(|value| {
                put_message(4, out, |annotation| put_annotation(key, value, annotation))
            });
        }
        if let Some((id, _)) = event.flow {
            put_word(47, id.cast_unsigned(), out);
        }
        self.slices.push(Slice {
            name: event.name,
            span: event.span,
            never_ends: event.never_ends,
            fields_end: out.len(),
        });
        Ok(())
    }
}

fn put_annotation(key: &str, value: Argument<'_>, out: &mut Vec<u8>) {
    put_text(10, key, out);
    match value {
        Argument::Whole(number) => put_number(4, number.cast_unsigned(), out),
        Argument::Real(number) => put_word(5, number.to_bits(), out),
        Argument::Text(text) | Argument::Json(text) => put_text(6, text, out),
    }
}

#[inline]
fn put_number(field: u32, number: u64, out: &mut Vec<u8>) {
    encode_key(field, WireType::Varint, out);
    encode_varint(number, out);
}

#[inline]
fn put_word(field: u32, word: u64, out: &mut Vec<u8>) {
    encode_key(field, WireType::SixtyFourBit, out);
    out.extend(word.to_le_bytes());
}

#[inline]
fn put_text(field: u32, text: &str, out: &mut Vec<u8>) {
    encode_key(field, WireType::LengthDelimited, out);
    encode_varint(text.len() as u64, out);
    out.extend_from_slice(text.as_bytes());
}

/// Its length comes first, and is known last. Most lengths take one byte.
#[inline]
fn put_message(field: u32, out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
    encode_key(field, WireType::LengthDelimited, out);
    out.push(0);
    let start = out.len();
    fill(out);
    let length = out.len() - start;
    let further = encoded_len_varint(length as u64) - 1;
    if further > 0 {
        out.resize(out.len() + further, 0);
        out.copy_within(start..start + length, start + further);
    }
    encode_varint(length as u64, &mut &mut out[start - 1..]);
}
