//! The tracks and events of either kind of trace, as every export needs them.

use std::io;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::Exportable;
use crate::read::exported::ExportedTrack;
use crate::trace::system::{
    Domain, Field, Located, Record, SystemTrace, Track, Unmeasured, number_in, unstored,
};
use crate::trace::thread::TokenType;
use crate::trace::{Event, NodeId, Progress, Sample, Span, Trace};

/// The key among an event's arguments that the trace's own correlation id has.
pub const CORRELATION: &str = "correlation";

pub struct Line<'a> {
    /// Counted from 1. Lines of one process or agent share it.
    pub group: usize,
    pub group_name: String,
    pub label: String,
    pub track: Option<&'a Track>,
    pub exported: Option<ExportedTrack>,
    lanes: &'a [NodeId],
}

pub struct Listed<'a> {
    pub name: &'a str,
    pub category: &'static str,
    pub domain: Domain,
    /// On the shared clock.
    pub span: Span,
    pub never_ends: bool,
    /// `None` in a thread trace.
    pub located: Option<Located>,
    /// The number of its flow, and whether it begins that.
    pub flow: Option<(i64, bool)>,
    pub arguments: Map<String, Value>,
    /// The name and value of each counter of a dispatch.
    pub counters: Vec<(&'a str, f64)>,
}

pub struct Listing<'a> {
    trace: Exportable<'a>,
    pub span: Span,
    pub lines: Vec<Line<'a>>,
    progress: &'a Progress,
    chain_starts: FxHashMap<i64, i64>,
}

impl<'a> Listing<'a> {
    pub fn new(trace: Exportable<'a>, span: Span, progress: &'a Progress) -> Self {
        let lines = match trace {
            Exportable::System(system) => {
                let line = |track: &'a Track| {
                    let branch = system.branch(track.branch);
                    let host = branch
                        .parent
                        .filter(|_| system.has_several_hosts())
                        .map(|host| format!(" on {}", system.branch(host).name));
                    let group_name = format!("{}{}", branch.name, host.unwrap_or_default());
                    let label = track
                        .name
                        .rsplit_once(&format!("{} · ", branch.name))
                        .map_or(&*track.label, |(_, own)| own)
                        .to_owned();
                    Line {
                        group: track.branch.0 + 1,
                        group_name,
                        label,
                        track: Some(track),
                        exported: Some(ExportedTrack::of(system, track)),
                        lanes: &track.lanes,
                    }
                };
                system
                    .tracks()
                    .map(|(_, track)| track)
                    .filter(|track| track.kind().has_own_events())
                    .map(line)
                    .collect()
            }
            Exportable::Thread(thread) => {
                Vec::from_iter(thread.details.slots.iter().map(|slot| Line {
                    group: slot.place.engine as usize + 1,
                    group_name: format!("SE {}", slot.place.engine),
                    label: format!("SIMD {} slot {}", slot.place.simd, slot.place.slot),
                    track: None,
                    exported: None,
                    lanes: std::slice::from_ref(&slot.node),
                }))
            }
        };
        let chain_starts = if let Exportable::System(system) = trace {
            system.chain_starts()
        } else {
            FxHashMap::default()
        };
        Self {
            trace,
            span,
            lines,
            progress,
            chain_starts,
        }
    }

    fn store(&self) -> &'a Trace {
        match self.trace {
            Exportable::System(system) => &system.trace,
            Exportable::Thread(thread) => &thread.trace,
        }
    }

    pub fn event_count(&self) -> u64 {
        self.lines
            .iter()
            .map(|line| self.store().events_under(line.lanes))
            .sum()
    }

    /// Lane by lane, from the top down.
    pub fn for_each_event(
        &self,
        line: &Line<'a>,
        mut visit: impl FnMut(Listed<'a>) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut result = Ok(());
        for &lane in line.lanes {
            self.store().for_each_event(
                lane,
                self.span - self.store().node(lane).offset,
                &mut |ordinal, event| {
                    if result.is_ok() {
                        result = self
                            .progress
                            .advance(1)
                            .map_err(io::Error::other)
                            .and_then(|()| visit(self.listed(lane, ordinal, event)));
                    }
                },
            );
        }
        // What was read from a damaged store is wrong, and must not become a file.
        result.and(if self.store().is_damaged() {
            Err(io::Error::other("the trace's store was damaged"))
        } else {
            Ok(())
        })
    }

    /// On the shared clock.
    pub fn samples(&self, line: &Line<'a>) -> impl Iterator<Item = Sample> {
        let counter = if let Exportable::System(system) = self.trace {
            line.track.and_then(|track| system.counter_of(track))
        } else {
            None
        };
        counter.into_iter().flat_map(|it| {
            self.store()
                .samples(it, self.span - it.offset)
                .map(|sample| Sample {
                    time: sample.time + it.offset,
                    ..sample
                })
        })
    }

    fn listed(&self, lane: NodeId, ordinal: u64, event: Event) -> Listed<'a> {
        let span =
            Span::new(event.start, event.start + event.duration) + self.store().node(lane).offset;
        let plain = |name, category, domain| Listed {
            name,
            category,
            domain,
            span,
            never_ends: false,
            located: None,
            flow: None,
            arguments: Map::new(),
            counters: Vec::new(),
        };
        match self.trace {
            Exportable::Thread(thread) => {
                let text = thread
                    .details
                    .isa
                    .get(event.name)
                    .and_then(|row| row.text.as_deref())
                    .unwrap_or_default()
                    .trim();
                let arguments = [("line", event.name.into()), ("stall", event.stall.0.into())]
                    .map(|(key, value)| (key.to_owned(), value));
                Listed {
                    arguments: arguments.into_iter().collect(),
                    ..plain(
                        text,
                        TokenType::from_class(event.class).name(),
                        Domain::Host,
                    )
                }
            }
            Exportable::System(system) => {
                let domain = Domain::from_class(event.class);
                let mut listed = plain(system.name(event.name), domain.name(), domain);
                system
                    .locate(system.id_at(lane, ordinal))
                    .into_iter()
                    .for_each(|found| listed.add_details(system, &found, &self.chain_starts));
                listed
            }
        }
    }
}

impl<'a> Listed<'a> {
    fn add_details(
        &mut self,
        system: &'a SystemTrace,
        event: &Located,
        chain_starts: &FxHashMap<i64, i64>,
    ) {
        self.located = Some(*event);
        self.never_ends = system.details.unmeasured.get(&event.id) == Some(&Unmeasured::NeverEnds);
        let own = event.record.number();
        let call = system.first_call(event.record);
        let start = call
            .map(Record::number)
            .or_else(|| chain_starts.get(&own).copied());
        self.flow = start.map(|start| (start, start == own));
        let arguments = &mut self.arguments;
        let mut row_name = "";
        for cell in system.values(event.record) {
            let number = unstored(cell.value);
            let text = || Some(system.text(cell.value)).filter(|text| !text.is_empty());
            let (key, value): (&str, Option<Value>) = match cell.field {
                Field::Number(key) | Field::Bytes(key) => (key, number.map(Value::from)),
                Field::Moved => ("bytes", number.map(Value::from)),
                Field::Flow(_) => (CORRELATION, number.map(Value::from)),
                Field::Address(key) => {
                    (key, number.map(|address| format!("{address:#018x}").into()))
                }
                Field::Text(key) if key.is_empty() => {
                    (std::mem::take(&mut row_name), text().map(Value::from))
                }
                Field::Text(key) => (key, text().map(Value::from)),
                Field::Extent(key) => {
                    let earlier = arguments
                        .get(key)
                        .and_then(Value::as_array)
                        .into_iter()
                        .flatten()
                        .cloned();
                    (
                        key,
                        number.map(|size| earlier.chain([size.into()]).collect()),
                    )
                }
                Field::Object(_) => {
                    arguments.extend(
                        text()
                            .and_then(|text| serde_json::from_str::<Map<_, _>>(text).ok())
                            .unwrap_or_default(),
                    );
                    continue;
                }
                Field::Name => {
                    row_name = system.text(cell.value);
                    continue;
                }
                Field::Real => {
                    self.counters
                        .push((row_name, f64::from_bits(cell.value.cast_unsigned())));
                    (
                        row_name,
                        Some(f64::from_bits(cell.value.cast_unsigned()).into()),
                    )
                }
                _ => continue,
            };
            arguments.extend(
                value
                    .filter(|_| !key.is_empty())
                    .map(|value| (key.to_owned(), value)),
            );
        }
        if let Some(stream) = event
            .twin
            .and_then(|twin| number_in(&system.track(twin).label))
        {
            arguments.insert("stream".to_owned(), stream.into());
        }
        // The profilers' exact times would overrule those of the export.
        arguments
            .retain(|key, _| !matches!(key.as_str(), "BeginNs" | "EndNs" | "begin_ns" | "end_ns"));
    }
}
