//! What is drawn beside the waves: values that kernels emit, the markers that they may stand for,
//! and the events of an engine.

use std::collections::BTreeMap;
use std::io;

use serde::{Deserialize, Serialize};

use crate::trace::{Event, Problem, Ticks, Time, Warnings};

const UNKNOWN_MARKER: Problem = Problem {
    kind: "unknown_marker",
    effect: "Markers whose id is not in sqtt_funcmap are named by their number",
    remedy: "Check that the code belongs to this dispatch.",
};
const MARKER_NEVER_OPENED: Problem = Problem {
    kind: "marker_without_start",
    effect: "Markers that close a scope while none is open were left out",
    remedy: "The scope began before the trace, or packets were lost.",
};

/// The discriminant is the class in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum MarkKind {
    // The name of these three is the value itself, and of all others an index of `Details::marks`.
    Data,
    ImmediateData,
    TrapData,
    Function,
    Kernel,
    Scope,
    Point,
    Dispatch,
    Event,
    PacketLoss,
}

impl MarkKind {
    pub const ALL: [Self; 10] = [
        Self::Data,
        Self::ImmediateData,
        Self::TrapData,
        Self::Function,
        Self::Kernel,
        Self::Scope,
        Self::Point,
        Self::Dispatch,
        Self::Event,
        Self::PacketLoss,
    ];

    pub fn from_class(class: u32) -> Self {
        Self::ALL.get(class as usize).copied().unwrap_or(Self::Data)
    }

    /// Of a row in a code object's table of markers.
    pub fn of_letter(letter: &str) -> Self {
        match letter {
            "F" => Self::Function,
            "K" => Self::Kernel,
            "P" => Self::Point,
            _ => Self::Scope,
        }
    }

    pub fn is_data(self) -> bool {
        self <= Self::TrapData
    }

    pub fn is_scope(self) -> bool {
        matches!(self, Self::Function | Self::Kernel | Self::Scope)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Data => "Shader data",
            Self::ImmediateData => "Shader data, immediate",
            Self::TrapData => "Shader data, trap handler",
            Self::Function => "Function",
            Self::Kernel => "Kernel scope",
            Self::Scope => "User scope",
            Self::Point => "Point marker",
            Self::Dispatch => "Dispatch",
            Self::Event => "Event",
            Self::PacketLoss => "Packet loss",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Mark {
    pub kind: MarkKind,
    pub name: String,
    pub facts: Vec<(String, String)>,
}

impl Mark {
    /// `source` may be empty.
    pub fn of_marker(kind: MarkKind, name: &str, source: &str) -> Self {
        let fact = (!source.is_empty()).then(|| ("Source".to_owned(), source.to_owned()));
        Self {
            kind,
            name: name.to_owned(),
            facts: fact.into_iter().collect(),
        }
    }
}

/// Numbers the marks, equal ones alike.
#[derive(Default)]
pub struct MarkNames(BTreeMap<Mark, u32>);

impl MarkNames {
    /// An event of no length.
    pub fn event(&mut self, mark: &Mark, start: Time) -> Event {
        let next = self.0.len() as u32;
        let name = self
            .0
            .get(mark)
            .copied()
            .unwrap_or_else(|| *self.0.entry(mark.clone()).or_insert(next));
        Event {
            start,
            name,
            class: mark.kind as u32,
            ..Event::default()
        }
    }

    pub fn into_list(self) -> Vec<Mark> {
        let by_number: BTreeMap<u32, Mark> = self
            .0
            .into_iter()
            .map(|(mark, number)| (number, mark))
            .collect();
        by_number.into_values().collect()
    }
}

/// A value that a wave emitted with `s_ttracedata`.
#[derive(Clone, Copy, Debug)]
pub struct ShaderRecord {
    pub time: Time,
    pub value: u32,
    /// One of the three kinds of data.
    pub kind: MarkKind,
}

/// What the code objects say that shader data mean. Keys are a code object, and a marker's id in it.
#[derive(Clone, Debug, Default)]
pub struct MarkerMap {
    pub markers: BTreeMap<(u64, u32), Mark>,
    /// How many records after a marker are its data.
    pub payloads: BTreeMap<(u64, u32), u64>,
    /// How many of a value's top bits hold a clock.
    pub clock_bits: BTreeMap<u64, u32>,
    /// The code object of each kernel that has markers.
    pub kernels: BTreeMap<String, u64>,
}

/// The records of one slot, and what else decoding them takes.
pub struct SlotRecords<'a> {
    pub place: String,
    /// In order of time.
    pub records: &'a [ShaderRecord],
    pub code_object_at: &'a dyn Fn(Time) -> Option<u64>,
    /// Where scopes that are never closed end.
    pub end: Time,
}

impl MarkerMap {
    /// A scope that is never closed is stored as stalled throughout, which draws it dimmed.
    pub fn decode(
        &self,
        slot: &SlotRecords<'_>,
        names: &mut MarkNames,
        warnings: &Warnings,
        mut push: impl FnMut(Event) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut open = Vec::<Event>::new();
        let mut payload_left = 0;
        let mut unknown = 0;
        let mut unopened = 0;
        for &ShaderRecord { time, value, kind } in slot.records {
            if self.markers.is_empty() || payload_left > 0 || kind == MarkKind::TrapData {
                payload_left -= u64::from(payload_left > 0 && kind != MarkKind::TrapData);
                push(Event {
                    start: time,
                    name: value,
                    class: kind as u32,
                    ..Event::default()
                })?;
                continue;
            }
            let object = (slot.code_object_at)(time);
            let clock_bits = object
                .and_then(|object| self.clock_bits.get(&object))
                .copied()
                .unwrap_or(0);
            let value = value & u32::MAX.checked_shr(clock_bits).unwrap_or(0);
            let id = value >> 2;
            let closes = value & 1 == 1;
            let opens = value & 2 == 2;
            if closes {
                match open.pop() {
                    Some(scope) => push(Event {
                        duration: time - scope.start,
                        ..scope
                    })?,
                    None => unopened += 1,
                }
                if !opens {
                    continue;
                }
            }
            let key = object.map(|object| (object, id));
            payload_left = key
                .and_then(|key| self.payloads.get(&key))
                .copied()
                .unwrap_or(0);
            let mut mark = key
                .and_then(|key| self.markers.get(&key))
                .cloned()
                .unwrap_or_else(|| {
                    unknown += 1;
                    Mark {
                        kind: MarkKind::Scope,
                        name: format!("marker {id}"),
                        facts: Vec::new(),
                    }
                });
            match (opens, mark.kind.is_scope()) {
                (true, false) => mark.kind = MarkKind::Scope,
                (false, true) => mark.kind = MarkKind::Point,
                _ => {}
            }
            let event = names.event(&mark, time);
            if opens {
                open.push(event)
            } else {
                push(event)?
            }
        }
        warnings.add(UNKNOWN_MARKER, unknown, &slot.place);
        warnings.add(MARKER_NEVER_OPENED, unopened, &slot.place);
        open.into_iter().try_for_each(|scope| {
            let duration = (slot.end - scope.start).max(Ticks(1));
            push(Event {
                duration,
                stall: duration,
                ..scope
            })
        })
    }
}
