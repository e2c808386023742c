//! What a writer of Perfetto packets leaves out of each: interned texts, defaults and clocks.

use std::io::Write;

use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use super::messages::{Annotation, CLEARS_STATE, ClockSnapshot, Packet, TrackEvent};
use crate::trace::system::lossy;

const BOOT_CLOCK: u32 = 6;
/// Clocks from this id on belong to one sequence.
const FIRST_OWN_CLOCK: u32 = 64;
/// They are a slice's times.
const TIME_ANNOTATIONS: [&[u8]; 3] = [b"begin_ns", b"end_ns", b"delta_ns"];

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

#[derive(Default)]
pub struct Sequence {
    categories: FxHashMap<u64, Bytes>,
    names: FxHashMap<u64, Bytes>,
    annotation_names: FxHashMap<u64, Bytes>,
    annotation_texts: FxHashMap<u64, Bytes>,
    pub default_track: Option<u64>,
    default_clock: Option<u32>,
    clocks: Clocks,
}

fn text<'a>(
    inline: Option<&'a Bytes>,
    iid: Option<u64>,
    table: &'a FxHashMap<u64, Bytes>,
) -> &'a [u8] {
    inline
        .or_else(|| table.get(&iid?))
        .map_or(&[], |bytes| bytes)
}

impl Sequence {
    /// Takes over what a packet defines, and returns its time on the boot clock.
    pub fn advance(&mut self, packet: &mut Packet, shared: &mut Clocks) -> Option<i64> {
        if packet.sequence_flags.unwrap_or(0) & CLEARS_STATE != 0
            || packet.state_cleared == Some(true)
        {
            *self = Self {
                clocks: std::mem::take(&mut self.clocks),
                ..Self::default()
            };
        }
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
                // A copy lets go of the buffer that the packet came in.
                table.extend(entries.into_iter().map(|it| {
                    (
                        it.iid.unwrap_or(0),
                        Bytes::copy_from_slice(&it.text.unwrap_or_default()),
                    )
                }));
            }
        }
        if let Some(defaults) = &packet.defaults {
            self.default_clock = defaults.clock;
            self.default_track = defaults.event.as_ref().and_then(|event| event.track);
        }
        if let Some(snapshot) = &packet.clock_snapshot {
            self.synchronise(snapshot, shared);
            return None;
        }
        let id = packet.clock.or(self.default_clock).unwrap_or(BOOT_CLOCK);
        let mut reading = i128::from(packet.timestamp?);
        let clocks = if id >= FIRST_OWN_CLOCK {
            &mut self.clocks
        } else {
            shared
        };
        if let Some(clock) = clocks.get_mut(&id).filter(|_| id != BOOT_CLOCK) {
            clock.running = clock.running.map(|before| before + reading);
            reading = (clock.running.unwrap_or(reading) - clock.reading)
                .checked_mul(clock.unit_ns)?
                .checked_add(clock.boot_time)?;
        }
        reading.try_into().ok()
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

    pub fn name<'a>(&'a self, event: &'a TrackEvent) -> &'a [u8] {
        text(event.name.as_ref(), event.name_iid, &self.names)
    }

    pub fn category<'a>(&'a self, event: &'a TrackEvent) -> &'a [u8] {
        text(
            event.categories.first(),
            event.category_iids.first().copied(),
            &self.categories,
        )
    }

    pub fn name_of<'a>(&'a self, annotation: &'a Annotation) -> &'a [u8] {
        text(
            annotation.name.as_ref(),
            annotation.name_iid,
            &self.annotation_names,
        )
    }

    /// Empty for a value of another type.
    pub fn text_of<'a>(&'a self, annotation: &'a Annotation) -> &'a [u8] {
        text(
            annotation.text.as_ref(),
            annotation.text_iid,
            &self.annotation_texts,
        )
    }

    /// Appends them as a JSON object, unless none says anything new.
    pub fn write_arguments(
        &self,
        annotations: &[Annotation],
        out: &mut Vec<u8>,
    ) -> serde_json::Result<()> {
        let mut opening = b'{';
        for annotation in annotations
            .iter()
            .filter(|it| !TIME_ANNOTATIONS.contains(&self.name_of(it)))
        {
            out.push(std::mem::replace(&mut opening, b','));
            serde_json::to_writer(&mut *out, &lossy(self.name_of(annotation)))?;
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
                .any(|it| !TIME_ANNOTATIONS.contains(&self.name_of(it))) =>
            {
                self.write_arguments(&value.members, out)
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
                &lossy(text(
                    value.text.as_ref().or(value.json.as_ref()),
                    value.text_iid,
                    &self.annotation_texts,
                )),
            ),
        }
    }
}
