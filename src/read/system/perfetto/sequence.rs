//! What a writer of Perfetto packets leaves out of each: interned texts, defaults and clocks.

use std::borrow::Cow;
use std::io::Write;

use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use super::messages::{Annotation, CLEARS_STATE, ClockSnapshot, Packet};
use super::piece::{Contents, Decoded, Event, Note, Text, Value};
use crate::read::system::members::respace;
use crate::trace::Argument;
use crate::trace::system::lossy;

const BOOT_CLOCK: u32 = 6;
/// Clocks from this id on belong to one sequence.
const FIRST_OWN_CLOCK: u32 = 64;
/// They are a slice's times.
pub const TIME_ANNOTATIONS: [&str; 3] = ["begin_ns", "end_ns", "delta_ns"];

/// A clock against the boot clock.
#[derive(Clone, Copy)]
pub struct Clock {
    reading: i128,
    boot_time: i128,
    unit_ns: i128,
    /// The latest reading, where each packet has only a step.
    running: Option<i128>,
}

pub type Clocks = FxHashMap<u32, Clock>;

/// Texts by their interned id.
type Table = FxHashMap<u64, String>;

#[derive(Default)]
pub struct Sequence {
    categories: Table,
    names: Table,
    annotation_names: Table,
    annotation_texts: Table,
    pub default_track: Option<u64>,
    default_clock: Option<u32>,
    clocks: Clocks,
}

#[inline(always)]
fn text<'a>(text: Text, contents: &'a Contents, table: &'a Table) -> &'a str {
    match text {
        Text::Missing => "",
        Text::Inline { start, end } => &contents.text[start as usize..end as usize],
        Text::Interned(iid) => table.get(&iid).map_or("", String::as_str),
    }
}

fn nested_text<'a>(inline: Option<&'a Bytes>, iid: Option<u64>, table: &'a Table) -> Cow<'a, str> {
    match inline {
        Some(bytes) => lossy(bytes),
        None => iid
            .and_then(|iid| table.get(&iid))
            .map_or("", String::as_str)
            .into(),
    }
}

impl Sequence {
    /// Takes over what a packet defines, and returns its time on the boot clock.
    #[inline]
    pub fn advance(&mut self, packet: &mut Decoded, shared: &mut Clocks) -> Option<i64> {
        let is_cleared = packet
            .rest
            .as_ref()
            .is_some_and(|rest| rest.state_cleared == Some(true));
        if packet.sequence_flags & CLEARS_STATE != 0 || is_cleared {
            *self = Self {
                clocks: std::mem::take(&mut self.clocks),
                ..Self::default()
            };
        }
        if let Some(rest) = &mut packet.rest {
            self.define(rest);
            if let Some(snapshot) = &rest.clock_snapshot {
                self.synchronise(snapshot, shared);
                return None;
            }
        }
        let id = packet.clock.or(self.default_clock).unwrap_or(BOOT_CLOCK);
        let mut reading = i128::from(packet.timestamp?);
        if id == BOOT_CLOCK {
            return reading.try_into().ok();
        }
        let clocks = if id >= FIRST_OWN_CLOCK {
            &mut self.clocks
        } else {
            shared
        };
        if let Some(clock) = clocks.get_mut(&id) {
            clock.running = clock.running.map(|before| before + reading);
            reading = (clock.running.unwrap_or(reading) - clock.reading)
                .checked_mul(clock.unit_ns)?
                .checked_add(clock.boot_time)?;
        }
        reading.try_into().ok()
    }

    fn define(&mut self, packet: &mut Packet) {
        if let Some(data) = packet.interned.take() {
            let tables = [
                &mut self.categories,
                &mut self.names,
                &mut self.annotation_names,
                &mut self.annotation_texts,
            ];
            for (table, entries) in tables.into_iter().zip([
                data.categories,
                data.names,
                data.annotation_names,
                data.annotation_texts,
            ]) {
                for entry in entries {
                    table.insert(
                        entry.iid.unwrap_or(0),
                        lossy(&entry.text.unwrap_or_default()).into_owned(),
                    );
                }
            }
        }
        if let Some(defaults) = &packet.defaults {
            self.default_clock = defaults.clock;
            self.default_track = defaults.event.as_ref().and_then(|event| event.track);
        }
    }

    fn synchronise(&mut self, snapshot: &ClockSnapshot, shared: &mut Clocks) {
        let boot_time = snapshot
            .clocks
            .iter()
            .find(|clock| clock.id == Some(BOOT_CLOCK))
            .and_then(|clock| clock.timestamp);
        for own in &snapshot.clocks {
            let id = own.id.unwrap_or(0);
            let reading = i128::from(own.timestamp.unwrap_or(0));
            let unit_ns = own.unit_ns.unwrap_or(1).max(1).into();
            let running = (own.is_incremental == Some(true)).then_some(reading);
            let clock = Clock {
                reading,
                boot_time: boot_time.map_or(reading.saturating_mul(unit_ns), i128::from),
                unit_ns,
                running,
            };
            if id >= FIRST_OWN_CLOCK {
                self.clocks.insert(id, clock);
            } else if boot_time.is_some() {
                shared.insert(id, clock);
            }
        }
    }

    pub fn name<'a>(&'a self, event: &Event, contents: &'a Contents) -> &'a str {
        text(event.name, contents, &self.names)
    }

    pub fn category<'a>(&'a self, event: &Event, contents: &'a Contents) -> &'a str {
        text(event.category, contents, &self.categories)
    }

    /// The JSON of each value that is no plain number or text, in order.
    pub fn written_values(&self, notes: &[Note]) -> serde_json::Result<Vec<String>> {
        let mut values = Vec::new();
        for note in notes {
            match &note.value {
                Value::Unsigned(large) if i64::try_from(*large).is_err() => {
                    values.push(large.to_string())
                }
                Value::Nested(annotation) => {
                    let mut compact = Vec::new();
                    self.write_value(annotation, &mut compact)?;
                    respace(&lossy(&compact), values.push_mut(String::new()));
                }
                _ => {}
            }
        }
        Ok(values)
    }

    /// `written` is from [`Self::written_values`].
    pub fn arguments<'a>(
        &'a self,
        notes: &[Note],
        contents: &'a Contents,
        written: &'a [String],
    ) -> Vec<(&'a str, Argument<'a>)> {
        let mut written = written.iter().map(|json| Argument::of_json(json));
        let null = Argument::Json("null");
        let argument = |note: &Note| {
            let value = match note.value {
                Value::Unsigned(number) if let Ok(number) = number.try_into() => {
                    Argument::Whole(number)
                }
                Value::Unsigned(_) | Value::Nested(_) => written.next().unwrap_or(null),
                Value::Signed(number) => Argument::Whole(number),
                Value::Real(number) if number.is_finite() => Argument::Real(number),
                Value::Real(_) => null,
                Value::Flag(flag) => Argument::Json(if flag { "true" } else { "false" }),
                Value::Text(own) => Argument::Text(text(own, contents, &self.annotation_texts)),
            };
            (text(note.name, contents, &self.annotation_names), value)
        };
        notes.iter().map(argument).collect()
    }

    fn name_of<'a>(&'a self, annotation: &'a Annotation) -> Cow<'a, str> {
        nested_text(
            annotation.name.as_ref(),
            annotation.name_iid,
            &self.annotation_names,
        )
    }

    fn write_members(
        &self,
        annotations: &[Annotation],
        out: &mut Vec<u8>,
    ) -> serde_json::Result<()> {
        let mut opening = b'{';
        for annotation in annotations
            .iter()
            .filter(|it| !TIME_ANNOTATIONS.contains(&&*self.name_of(it)))
        {
            out.push(std::mem::replace(&mut opening, b','));
            serde_json::to_writer(&mut *out, &self.name_of(annotation))?;
            out.push(b':');
            self.write_value(annotation, out)?;
        }
        out.extend((opening == b',').then_some(b'}'));
        Ok(())
    }

    fn write_value(&self, value: &Annotation, out: &mut Vec<u8>) -> serde_json::Result<()> {
        match *value {
            Annotation {
                unsigned: Some(number),
                ..
            } => serde_json::to_writer(out, &number),
            Annotation {
                signed: Some(number),
                ..
            } => serde_json::to_writer(out, &number),
            Annotation {
                real: Some(number), ..
            } => serde_json::to_writer(out, &number),
            Annotation {
                flag: Some(flag), ..
            } => serde_json::to_writer(out, &flag),
            Annotation {
                pointer: Some(address),
                ..
            } => write!(out, "\"{address:#x}\"").map_err(serde_json::Error::io),
            _ if value
                .members
                .iter()
                .any(|it| !TIME_ANNOTATIONS.contains(&&*self.name_of(it))) =>
            {
                self.write_members(&value.members, out)
            }
            _ if !value.items.is_empty() => {
                for (index, item) in value.items.iter().enumerate() {
                    out.push(if index == 0 { b'[' } else { b',' });
                    self.write_value(item, out)?;
                }
                out.push(b']');
                Ok(())
            }
            _ => serde_json::to_writer(
                out,
                &nested_text(
                    value.text.as_ref().or(value.json.as_ref()),
                    value.text_iid,
                    &self.annotation_texts,
                ),
            ),
        }
    }
}
