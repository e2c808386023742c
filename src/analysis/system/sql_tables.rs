//! The SQL tables of a system trace.

use std::iter::empty;

use rusqlite::types::ValueRef;

use crate::analysis::sql::tables::{
    ResultRow, SqlRow, SqlRows, SqlTables, counter_sample_count, events_of, int, row, samples_of,
    text,
};
use crate::table::Spot;
use crate::text::names::innermost_source;
use crate::trace::system::{Domain, SystemTrace, unstored};
use crate::trace::{EventId, TrackId};

impl SqlTables for SystemTrace {
    fn table_names(&self) -> &'static [&'static str] {
        &["events", "counters", "samples"]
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
        ])
    })
}

fn rows_of<'a>(system: &'a SystemTrace, table: &str) -> SqlRows<'a> {
    let trace = &system.trace;
    let tracks = system.tracks().map(|(_, track)| track);
    match table {
        "events" => {
            let own = system
                .tracks()
                .filter(|(_, track)| track.kind().has_own_events());
            Box::new(own.flat_map(move |(id, track)| {
                (0..track.lanes.len()).flat_map(move |lane| event_rows(system, id, lane))
            }))
        }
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
