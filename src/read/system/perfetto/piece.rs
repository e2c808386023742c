//! Some packets in a row, decoded on any thread. Events are nearly all of a trace, and are read
//! without an allocation for each. `prost` reads the rest. The numbers are those of `messages`.

use std::ops::Range;

use prost::Message;

use super::messages::{Annotation, Packet};
use super::wire::{Wire, for_each_field, take_varint};
use crate::trace::system::lossy;

#[derive(Clone, Copy, Default)]
pub enum Text {
    #[default]
    Missing,
    /// In [`Piece::text`].
    Inline {
        start: u32,
        end: u32,
    },
    Interned(u64),
}

pub enum Value {
    Unsigned(u64),
    Signed(i64),
    Real(f64),
    Flag(bool),
    Text(Text),
    /// A dictionary or a list.
    Nested(Box<Annotation>),
}

pub struct Note {
    pub name: Text,
    pub value: Value,
}

#[derive(Clone, Copy)]
pub struct Flow {
    pub id: u64,
    pub ends: bool,
    /// From the field that older writers use.
    pub is_old: bool,
}

#[derive(Default)]
pub struct Event {
    pub kind: u32,
    pub track: Option<u64>,
    pub name: Text,
    pub category: Text,
    pub counter_value: f64,
    notes: Range<u32>,
    flows: Range<u32>,
}

#[derive(Default)]
pub struct Decoded {
    pub timestamp: Option<u64>,
    pub sequence: Option<u32>,
    pub sequence_flags: u32,
    pub clock: Option<u32>,
    pub event: Option<Event>,
    /// The whole packet, if it has any of the rarer fields.
    pub rest: Option<Box<Packet>>,
}

/// What the events of a piece point into.
#[derive(Default)]
pub struct Contents {
    pub text: String,
    notes: Vec<Note>,
    flows: Vec<Flow>,
}

#[derive(Default)]
pub struct Piece {
    /// `None` for one that is broken.
    pub packets: Vec<Option<Decoded>>,
    pub contents: Contents,
}

impl Piece {
    pub fn with_room_for(bytes: usize) -> Self {
        Self {
            packets: Vec::with_capacity(bytes / 40),
            contents: Contents {
                text: String::with_capacity(bytes),
                notes: Vec::with_capacity(bytes / 32),
                flows: Vec::new(),
            },
        }
    }

    pub fn add(&mut self, packet: &[u8]) {
        self.packets.push(self.contents.read_packet(packet));
    }
}

impl Contents {
    pub fn notes(&self, event: &Event) -> &[Note] {
        &self.notes[event.notes.start as usize..event.notes.end as usize]
    }

    pub fn flows(&self, event: &Event) -> &[Flow] {
        &self.flows[event.flows.start as usize..event.flows.end as usize]
    }

    #[inline]
    fn read_packet(&mut self, bytes: &[u8]) -> Option<Decoded> {
        let mut decoded = Decoded::default();
        let mut has_rest = false;
        for_each_field(bytes, |number, value| {
            match (number, value) {
                (8, Wire::Varint(time)) => decoded.timestamp = Some(time),
                (10, Wire::Varint(id)) => decoded.sequence = Some(id as u32),
                (11, Wire::Bytes(event)) => decoded.event = Some(self.read_event(event)?),
                (13, Wire::Varint(flags)) => decoded.sequence_flags = flags as u32,
                (58, Wire::Varint(id)) => decoded.clock = Some(id as u32),
                // The writer's user and process, which every packet may have.
                (3 | 79, _) => {}
                _ => has_rest = true,
            }
            Some(())
        })?;
        if has_rest {
            decoded.rest = Some(Box::new(Packet::decode(bytes).ok()?));
        }
        Some(decoded)
    }

    #[inline]
    fn read_event(&mut self, bytes: &[u8]) -> Option<Event> {
        let mut event = Event::default();
        event.notes.start = self.notes.len() as u32;
        event.flows.start = self.flows.len() as u32;
        for_each_field(bytes, |number, value| {
            let has_category = !matches!(event.category, Text::Missing);
            match (number, value) {
                (3, Wire::Varint(iid)) if !has_category => event.category = Text::Interned(iid),
                (3, Wire::Bytes(mut iids)) if !has_category => {
                    event.category = take_varint(&mut iids).map_or(Text::Missing, Text::Interned)
                }
                (22, Wire::Bytes(text)) if !matches!(event.category, Text::Inline { .. }) => {
                    event.category = self.inline(text)
                }
                (4, Wire::Bytes(annotation)) => self.read_note(annotation)?,
                (9, Wire::Varint(kind)) => event.kind = kind as u32,
                (10, Wire::Varint(iid)) => event.name = Text::Interned(iid),
                (23, Wire::Bytes(text)) => event.name = self.inline(text),
                (11, Wire::Varint(uuid)) => event.track = Some(uuid),
                (30, Wire::Varint(whole)) => event.counter_value = whole.cast_signed() as f64,
                (44, Wire::Fixed64(bits)) => event.counter_value = f64::from_bits(bits),
                (36 | 42 | 47 | 48, ids) => self.read_flows(number, ids)?,
                _ => {}
            }
            Some(())
        })?;
        event.notes.end = self.notes.len() as u32;
        event.flows.end = self.flows.len() as u32;
        Some(event)
    }

    fn read_flows(&mut self, number: u64, ids: Wire<'_>) -> Option<()> {
        let is_old = matches!(number, 36 | 42);
        let flow = |id| Flow {
            id,
            ends: matches!(number, 42 | 48),
            is_old,
        };
        match ids {
            Wire::Varint(id) | Wire::Fixed64(id) => self.flows.push(flow(id)),
            Wire::Bytes(mut packed) if is_old => {
                while !packed.is_empty() {
                    self.flows.push(flow(take_varint(&mut packed)?));
                }
            }
            Wire::Bytes(packed) => self.flows.extend(
                packed
                    .as_chunks()
                    .0
                    .iter()
                    .map(|&id| flow(u64::from_le_bytes(id))),
            ),
            Wire::Fixed32 => return None,
        }
        Some(())
    }

    #[inline]
    fn read_note(&mut self, bytes: &[u8]) -> Option<()> {
        let mut note = Note {
            name: Text::Missing,
            value: Value::Text(Text::Missing),
        };
        let mut is_nested = false;
        for_each_field(bytes, |number, value| {
            match (number, value) {
                (1, Wire::Varint(iid)) => note.name = Text::Interned(iid),
                (10, Wire::Bytes(text)) => note.name = self.inline(text),
                (2, Wire::Varint(flag)) => note.value = Value::Flag(flag != 0),
                (3, Wire::Varint(whole)) => note.value = Value::Unsigned(whole),
                (4, Wire::Varint(whole)) => note.value = Value::Signed(whole.cast_signed()),
                (5, Wire::Fixed64(bits)) => note.value = Value::Real(f64::from_bits(bits)),
                (6 | 9, Wire::Bytes(text)) => note.value = Value::Text(self.inline(text)),
                (7, Wire::Varint(address)) => {
                    note.value = Value::Text(self.inline(format!("{address:#x}").as_bytes()))
                }
                (17, Wire::Varint(iid)) => note.value = Value::Text(Text::Interned(iid)),
                (11 | 12, _) => is_nested = true,
                _ => {}
            }
            Some(())
        })?;
        if is_nested {
            note.value = Value::Nested(Box::new(Annotation::decode(bytes).ok()?));
        }
        self.notes.push(note);
        Some(())
    }

    #[inline]
    fn inline(&mut self, bytes: &[u8]) -> Text {
        let start = self.text.len() as u32;
        self.text.push_str(&lossy(bytes));
        Text::Inline {
            start,
            end: self.text.len() as u32,
        }
    }
}
