//! All that is known of one event or one track, as people read it.

use serde_json::Value as Json;

use super::joins::Passes;
use super::samples::dispatch_of;
use crate::text::format::{self, decimal, exact_nanoseconds, grouped};
use crate::text::names::demangled;
use crate::trace::system::{
    Domain, Facts, Field, Flows, LocatedEvent, PIPES, SystemTrace, TrackKind, Unmeasured, Value,
    unstored,
};
use crate::trace::{Argument, Ticks, TrackId};

/// Of each kind. A graph launch leads to hundreds.
const MOST_LINKED: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Section {
    pub title: String,
    pub facts: Facts,
}

pub struct EventDetails {
    pub event: LocatedEvent,
    /// The same event on its stream or queue.
    pub twin: Option<LocatedEvent>,
    pub flows: Flows,
    pub name: String,
    /// The calls and markers around it, from the outermost in.
    pub enclosing: Vec<LocatedEvent>,
    pub sections: Vec<Section>,
}

#[derive(Default)]
struct Sections(Vec<Section>);

impl Sections {
    fn add(&mut self, title: &str, name: &str, value: String) {
        if value.is_empty() {
            return;
        }
        let fact = (name.to_owned(), value);
        match self.0.iter_mut().find(|section| section.title == title) {
            Some(section) => section.facts.push(fact),
            None => self.0.push(Section {
                title: title.to_owned(),
                facts: vec![fact],
            }),
        }
    }

    /// Nested keys are joined by dots. Profilers put JSON into the strings of JSON.
    fn add_json(&mut self, title: &str, name: &str, json: &Json) {
        let below = |key: &str| {
            if name.is_empty() {
                key.to_owned()
            } else {
                format!("{name}.{key}")
            }
        };
        match json {
            Json::Object(members) => members
                .iter()
                .for_each(|(key, member)| self.add_json(title, &below(key), member)),
            Json::Array(items) => items
                .iter()
                .zip(0..)
                .for_each(|(item, index)| self.add_json(title, &below(&index.to_string()), item)),
            Json::String(text) => match serde_json::from_str(text) {
                Ok(inner @ Json::Object(_)) => self.add_json(title, name, &inner),
                _ => self.add(title, name, text.clone()),
            },
            Json::Null => {}
            other => self.add(title, name, other.to_string()),
        }
    }

    fn add_cells(&mut self, system: &SystemTrace, cells: &[Value<'_>], duration: Ticks) {
        let mut row_name = "";
        for run in cells.chunk_by(|left, right| {
            matches!(left.field, Field::Extent(_)) && left.field == right.field
        }) {
            let Value {
                section,
                field,
                value,
            } = run[0];
            let figure = |show: fn(i64) -> String| unstored(value).map(show).unwrap_or_default();
            match field {
                Field::Key | Field::Link(_) | Field::Flow(_) | Field::Row | Field::Hidden => {}
                Field::Argument(column) => {
                    let title = if column.is_at_end {
                        "Arguments at its end"
                    } else {
                        "Arguments"
                    };
                    match system.argument(column, value) {
                        // A shape reads best in one piece.
                        Argument::Json(list) if list.starts_with('[') && !list.contains('{') => {
                            self.add(title, &column.key, list.to_owned())
                        }
                        other => self.add_json(title, &column.key, &other.to_json()),
                    }
                }
                Field::Mask => self.add(
                    section,
                    "Exec mask",
                    format!(
                        "{value:#x} · {}",
                        format::counted(value.count_ones(), "lane")
                    ),
                ),
                Field::Pipes(name) => self.add(section, name, figure(pipe_names)),
                Field::Site => {
                    for site in system.details.sites.get(value as usize).into_iter() {
                        self.add(
                            section,
                            "Kernel",
                            site.kernel
                                .map(|name| demangled(system.name(name)))
                                .unwrap_or_default(),
                        );
                        self.add(section, "Source", site.comment.clone());
                        self.add(
                            section,
                            "Address",
                            site.address
                                .map(|(object, offset)| {
                                    format!("{offset:#x} in code object {object}")
                                })
                                .unwrap_or_default(),
                        );
                    }
                }
                Field::Name => row_name = system.text(value),
                Field::Number(name) => self.add(section, name, figure(grouped)),
                Field::Bytes(name) => self.add(section, name, figure(size)),
                Field::Address(name) => {
                    self.add(section, name, figure(|address| format!("{address:#x}")))
                }
                Field::Real => self.add(
                    section,
                    row_name,
                    decimal(f64::from_bits(value.cast_unsigned())),
                ),
                Field::Text(name) if name.is_empty() => self.add(
                    section,
                    std::mem::take(&mut row_name),
                    system.text(value).to_owned(),
                ),
                Field::Text(name) => self.add(section, name, system.text(value).to_owned()),
                Field::Extent(name) => {
                    self.add(
                        section,
                        name,
                        Vec::from_iter(
                            run.iter()
                                .filter_map(|cell| unstored(cell.value).map(grouped)),
                        )
                        .join(" × "),
                    );
                }
                Field::Moved => {
                    self.add(section, "Size", figure(size));
                    let rate = unstored(value)
                        .filter(|_| duration.0 > 0)
                        .map(|bytes| bytes as f64 / duration.as_f64());
                    self.add(
                        section,
                        "Bandwidth",
                        rate.map(|rate| format!("{} GB/s", decimal(rate)))
                            .unwrap_or_default(),
                    );
                }
                Field::Object(title) => {
                    let text = system.text(value);
                    self.add_json(
                        title,
                        "",
                        &serde_json::from_str(text).unwrap_or_else(|_| text.into()),
                    );
                }
            }
        }
    }
}

pub(super) fn pipe_names(bits: i64) -> String {
    Vec::from_iter(
        PIPES
            .into_iter()
            .zip(0..)
            .filter(|(_, bit)| bits >> bit & 1 == 1)
            .map(|(name, _)| name),
    )
    .join(" ")
}

fn size(bytes: i64) -> String {
    match bytes {
        1024.. => format!(
            "{} · {} B",
            format::bytes(bytes.cast_unsigned()),
            grouped(bytes)
        ),
        _ => format!("{} B", grouped(bytes)),
    }
}

impl EventDetails {
    /// Adds the counters that the same dispatch has in other passes.
    pub fn with_passes(mut self, system: &SystemTrace, passes: &Passes) -> Self {
        let mut sections = Sections(self.sections);
        let others = dispatch_of(system, &self.event)
            .map(|(source, dispatch)| passes.others(source, dispatch));
        for other in others
            .into_iter()
            .flatten()
            .filter_map(|id| system.locate(id))
        {
            let counters = system
                .values(other.record)
                .into_iter()
                .filter(|cell| matches!(cell.field, Field::Name | Field::Real));
            let cells = Vec::from_iter(counters.map(|cell| Value {
                section: "Counters of the other passes",
                ..cell
            }));
            sections.add_cells(system, &cells, other.span.length());
        }
        self.sections = sections.0;
        self
    }

    pub fn of(system: &SystemTrace, event: LocatedEvent) -> Self {
        let track = system.track(event.id.track);
        let domain = Domain::from_class(event.event.class);
        let flows = system.flows(&event, MOST_LINKED);
        let mut sections = Sections::default();
        let mut fact = |name, value| sections.add("", name, value);
        fact("Domain", domain.name().to_owned());
        fact("Track", track.name.clone());
        fact(
            "Also on",
            event
                .twin
                .map(|twin| system.track(twin).name.clone())
                .unwrap_or_default(),
        );
        fact(
            "Start",
            exact_nanoseconds(event.span.start - system.details.span.start),
        );
        let unmeasured = system.details.unmeasured.get(&event.id);
        if unmeasured.is_none() {
            fact(
                "End",
                exact_nanoseconds(event.span.end - system.details.span.start),
            );
            fact("Duration", exact_nanoseconds(event.span.length()));
        }
        if let Some(call) = flows.calls.last().filter(|_| domain.is_device_work()) {
            fact(
                "After its call began",
                exact_nanoseconds(event.span.start - call.span.start),
            );
        }
        match unmeasured {
            Some(Unmeasured::NeverEnds) => fact("Its end", "was never recorded".to_owned()),
            Some(Unmeasured::FarTime) => fact(
                "Recorded end",
                format!("{}, too far from its start", event.event.end().0),
            ),
            None => {}
        }
        fact("Recorded start", event.event.start.0.to_string());
        sections.add_cells(system, &system.values(event.record), event.span.length());

        let around = system.running_at(event.id.track, event.event.start);
        let encloses = |other: &LocatedEvent| {
            track.kind().is_thread()
                && other.id.lane < event.id.lane
                && other.span.contains(event.span)
        };
        Self {
            twin: system.twin_of(&event),
            name: demangled(system.name(event.event.name)),
            enclosing: around.filter(encloses).collect(),
            sections: sections.0,
            flows,
            event,
        }
    }

    /// The calls, then their work.
    pub fn chain(&self) -> impl Iterator<Item = &LocatedEvent> + Clone {
        self.flows.calls.iter().chain(&self.flows.work)
    }
}

impl SystemTrace {
    /// How long a queue or stream has work, and how long its run takes.
    pub fn busy_time(&self, id: TrackId) -> Option<[u64; 2]> {
        let track = self.track(id);
        let is_queue = matches!(
            track.kind(),
            TrackKind::Queue | TrackKind::Stream | TrackKind::Copies
        );
        if !is_queue
            || self
                .unmeasured_on(id)
                .any(|(_, cause)| cause == Unmeasured::FarTime)
        {
            return None;
        }
        let whole = self.details.runs[self.run_of(track.place.source)?]
            .span
            .length();
        Some([track.busy.min(whole), whole].map(|ticks| ticks.0.cast_unsigned()))
    }
}

/// The track, then each branch above it.
pub fn track_sections(system: &SystemTrace, id: TrackId) -> Vec<Section> {
    let track = system.track(id);
    let mut sections = Sections::default();
    let mut fact = |name: &str, value| sections.add(&track.name, name, value);
    fact("Kind", track.kind().name().to_owned());
    fact(
        if track.counter.is_some() || track.kind() == TrackKind::PcSamples {
            "Samples"
        } else {
            "Events"
        },
        grouped(system.count_of(track)),
    );
    if let Some(counter) = &track.counter {
        for (name, value) in [
            ("Minimum", counter.min),
            ("Maximum", counter.max),
            ("Mean", counter.mean),
            ("Deviation", counter.deviation),
        ] {
            fact(name, format::measured(value, &counter.unit));
        }
    } else {
        let share = system
            .busy_time(id)
            .map(|[busy, whole]| format!(" · {} of the run", format::percent(busy, whole)))
            .unwrap_or_default();
        fact("Busy", format!("{}{share}", exact_nanoseconds(track.busy)));
        fact("Levels", grouped(track.lanes.len() as u64));
    }
    fact(
        "First",
        track
            .extent
            .map(|it| exact_nanoseconds(it.start + track.offset - system.details.span.start))
            .unwrap_or_default(),
    );
    fact(
        "Ran on",
        Vec::from_iter(
            track
                .queues
                .iter()
                .map(|&queue| system.track(queue).name.as_str()),
        )
        .join(", "),
    );
    for (name, value) in &track.facts {
        fact(name, value.clone());
    }
    for branch in std::iter::successors(Some(system.branch(track.branch)), |branch| {
        Some(system.branch(branch.parent?))
    }) {
        for (name, value) in &branch.facts {
            sections.add(&branch.name, name, value.clone());
        }
    }
    sections.0
}
