//! The SQL tables of a system trace.

use std::iter::empty;

use rusqlite::types::ValueRef;

use super::breakdown::{Breakdown, Scope};
use super::memory::MemoryUse;
use super::operators::Grouping;
use super::steps::step_table;
use crate::analysis::sql::tables::{
    ResultRow, SqlRow, SqlRows, SqlTables, counter_sample_count, events_of, int, row, samples_of,
    text,
};
use crate::table::{Spot, Table};
use crate::text::names::innermost_source;
use crate::trace::system::{ArgumentReader, Domain, Record, SystemTrace, unstored};
use crate::trace::{Argument, EventId, Progress, Span, TrackId};

/// Of one event, for the planner.
const USUAL_ARGUMENTS: u64 = 4;

impl SqlTables for SystemTrace {
    fn table_names(&self) -> &'static [&'static str] {
        &["events", "arguments", "counters", "samples"]
    }

    fn computed_names(&self) -> &'static [&'static str] {
        &[
            "steps",
            "operators",
            "shapes",
            "categories",
            "modules",
            "sources",
            "memory",
            "memory_holders",
        ]
    }

    fn computed(&self, name: &str, progress: &Progress) -> Vec<Table> {
        if name.starts_with("memory") {
            return MemoryUse::of(self, Span::ALL).tables.into();
        }
        let breakdown = Breakdown::of(self, &Scope::of(Span::ALL), progress);
        let mut tables = Vec::from(Grouping::ALL.map(|grouping| breakdown.table(self, grouping)));
        tables.push(step_table(self, &breakdown.steps));
        tables
    }

    fn argument(&self, id: i64, key: &str) -> Option<ValueRef<'_>> {
        ArgumentReader::of_single_rows(self)
            .get(Record::numbered(id)?, key)
            .map(sql_value)
    }

    fn examples(&self) -> &'static [&'static str] {
        &[
            "SELECT * FROM events WHERE domain = 'kernel' ORDER BY duration_ns DESC LIMIT 20",
            "SELECT name, count(*), sum(duration_ns) FROM events WHERE domain = 'hip' GROUP BY 1 ORDER BY 3 DESC",
        ]
    }

    fn rows(&self, table: &str) -> SqlRows<'_> {
        rows_of(self, table)
    }

    fn row_count(&self, table: &str) -> u64 {
        match table {
            "events" => self.event_count(),
            "arguments" => self.event_count() * USUAL_ARGUMENTS,
            "counters" => counter_sample_count(&self.trace),
            "samples" => self.details.pc_samples,
            _ => 0,
        }
    }

    /// Where the clocks of hosts differ, a row must also name its track.
    fn spot_of(&self, row: &ResultRow<'_>) -> Option<Spot> {
        let span = row.span()?;
        let named = row
            .cell("track")
            .and_then(|name| self.tracks().find(|(_, track)| track.name == *name));
        let Some((id, track)) = named else {
            return (!self.has_several_hosts()).then_some(Spot::Span(span, None));
        };
        let has_end = row.end().is_some();
        let event = self.running_at(id, span.start).find(|found| {
            found.event.start == span.start && (!has_end || found.event.end() == span.end)
        });
        Some(match event {
            Some(found) => Spot::Event(found.id),
            None => Spot::Span(span + track.offset, Some(id)),
        })
    }
}

fn event_rows(system: &SystemTrace, id: TrackId, lane: usize) -> impl Iterator<Item = SqlRow<'_>> {
    let track = system.track(id);
    let node = track.lanes[lane];
    let events = events_of(system.trace.lane(node), 0..system.trace.node(node).events);
    let mut record_of = system.records(id, lane);
    events.zip(0..).map(move |(event, ordinal)| {
        let is_measured = system.is_measured(EventId {
            track: id,
            lane,
            ordinal,
        });
        let measured = |number: i64| {
            if is_measured {
                int(number)
            } else {
                ValueRef::Null
            }
        };
        row([
            text(system.name(event.name)),
            text(Domain::from_class(event.class).name()),
            text(&track.name),
            int(event.start.0),
            measured(event.end().0),
            measured(event.duration.0),
            text(&track.process),
            int(record_of(ordinal).number()),
        ])
    })
}

fn argument_rows(
    system: &SystemTrace,
    id: TrackId,
    lane: usize,
) -> impl Iterator<Item = SqlRow<'_>> {
    let mut record_of = system.records(id, lane);
    let mut arguments = ArgumentReader::new(system);
    let count = system.trace.node(system.track(id).lanes[lane]).events;
    (0..count).flat_map(move |ordinal| {
        let record = record_of(ordinal);
        let mut rows = Vec::new();
        arguments.for_each(record, |key, value| {
            rows.push(row([int(record.number()), text(key), sql_value(value)]))
        });
        rows
    })
}

fn sql_value(argument: Argument<'_>) -> ValueRef<'_> {
    match argument {
        Argument::Whole(number) => int(number),
        Argument::Real(number) => ValueRef::Real(number),
        Argument::Text(words) | Argument::Json(words) => text(words),
    }
}

fn rows_of<'a>(system: &'a SystemTrace, table: &str) -> SqlRows<'a> {
    let trace = &system.trace;
    let tracks = system.tracks().map(|(_, track)| track);
    let with_events = system
        .tracks()
        .filter(|(_, track)| track.kind().has_own_events());
    let lanes =
        with_events.flat_map(|(id, track)| (0..track.lanes.len()).map(move |lane| (id, lane)));
    match table {
        "events" => Box::new(lanes.flat_map(move |(id, lane)| event_rows(system, id, lane))),
        "arguments" => Box::new(lanes.flat_map(move |(id, lane)| argument_rows(system, id, lane))),
        "counters" => Box::new(
            tracks
                .filter_map(move |track| {
                    Some(samples_of(
                        trace,
                        system.counter_of(track)?,
                        [&track.label, &track.name, &track.counter.as_ref()?.unit],
                    ))
                })
                .flatten(),
        ),
        "samples" => Box::new(system.pc_samples().filter_map(|sample| {
            let site = system.details.sites.get(sample.site as usize)?;
            let track = system.track(TrackId(sample.track as usize));
            let stall = unstored(sample.issued).map_or(ValueRef::Null, |issued| {
                text(if issued == 0 {
                    system.text(sample.reason)
                } else {
                    "ISSUED"
                })
            });
            let kernel = site
                .kernel
                .map_or(ValueRef::Null, |name| text(system.name(name)));
            let dispatch = unstored(sample.dispatch).map_or(ValueRef::Null, int);
            let source = text(innermost_source(&site.comment));
            Some(row([
                text(&site.instruction),
                stall,
                source,
                kernel,
                int(sample.time),
                text(&track.name),
                dispatch,
                text(system.text(sample.kind)),
                int(1),
            ]))
        })),
        _ => Box::new(empty()),
    }
}
