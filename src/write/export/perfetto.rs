//! Perfetto's protobuf. Its slices must nest, so those that overlap go to sibling tracks of one
//! name.

use std::io::{self, Write};

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::listing::{ListedEvent, ListedTrack, Listing};
use crate::read::DERIVED_MARK;
use crate::read::perfetto_messages::{
    Annotation, BEGIN, CLEARS_STATE, COUNTER, Counter, END, Interned, InternedData, PACKET_TAG,
    Packet, Process, TrackDescriptor, TrackEvent,
};
use crate::trace::{Span, Time};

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
        listing.for_each_event(listed, |event| {
            let level = levels
                .iter()
                .position(|&(_, free)| free <= event.span.start)
                .unwrap_or(levels.len());
            if level == levels.len() {
                levels.push((writer.add_track(listed, None)?, event.span.end));
            }
            levels[level].1 = if event.never_ends {
                Span::ALL.end
            } else {
                event.span.end
            };
            writer.slice(levels[level].0, &event)
        })?;
        if let Some(unit) = listed.unit {
            let track = Some(writer.add_track(
                listed,
                Some(Counter {
                    unit_name: bytes(unit),
                    ..Counter::default()
                }),
            )?);
            for sample in listing.samples(listed) {
                writer.event(
                    sample.time,
                    TrackEvent {
                        kind: Some(COUNTER),
                        track,
                        real_counter_value: Some(sample.value),
                        ..TrackEvent::default()
                    },
                    None,
                )?;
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

    fn event(
        &mut self,
        time: Time,
        event: TrackEvent,
        interned: Option<InternedData>,
    ) -> io::Result<()> {
        let timestamp = Some(
            time.0
                .try_into()
                .map_err(|_| io::Error::other("Perfetto's format has no times before 0"))?,
        );
        self.put(Packet {
            timestamp,
            event: Some(event),
            interned: interned.map(Box::new),
            sequence_flags: Some(NEEDS_STATE),
            ..Packet::default()
        })
    }

    fn slice(&mut self, track: u64, event: &ListedEvent<'b>) -> io::Result<()> {
        let next = self.names.len() as u64 + 1;
        let iid = *self.names.entry(event.name).or_insert(next);
        let interned = (iid == next).then(|| InternedData {
            names: vec![Interned {
                iid: Some(iid),
                text: bytes(event.name),
            }],
            ..InternedData::default()
        });
        let begin = TrackEvent {
            kind: Some(BEGIN),
            track: Some(track),
            name_iid: Some(iid),
            categories: Vec::from_iter(bytes(event.category)),
            annotations: event
                .arguments
                .iter()
                .map(|(name, value)| annotation(name, value))
                .collect(),
            flows: Vec::from_iter(event.flow.map(|(id, _)| id.cast_unsigned())),
            ..TrackEvent::default()
        };
        self.event(event.span.start, begin, interned)?;
        if event.never_ends {
            return Ok(());
        }
        self.event(
            event.span.end,
            TrackEvent {
                kind: Some(END),
                track: Some(track),
                ..TrackEvent::default()
            },
            None,
        )
    }
}

fn annotation(name: &str, value: &Value) -> Annotation {
    let named = Annotation {
        name: bytes(name),
        ..Annotation::default()
    };
    match value {
        Value::Number(number) if number.is_i64() => Annotation {
            signed: number.as_i64(),
            ..named
        },
        Value::Number(number) if number.is_f64() => Annotation {
            real: number.as_f64(),
            ..named
        },
        Value::String(text) => Annotation {
            text: bytes(text),
            ..named
        },
        other => Annotation {
            text: bytes(&other.to_string()),
            ..named
        },
    }
}
