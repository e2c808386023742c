//! The rows of each table, straight from the store. A table that a trace has nothing for is empty.

use std::iter::empty;

use rusqlite::types::ValueRef;

use crate::text::names::innermost_source;
use crate::trace::system::{Domain, EventId, SystemTrace, unstored};
use crate::trace::thread::{ThreadTrace, TokenType, WaveId};
use crate::trace::{AnyTrace, Counter, Event, LaneReader, Trace, TrackId};

/// Each with its columns.
pub const TABLES: [(&str, &str); 6] = [
    (
        "events",
        "name, domain, track, start_ns, end_ns, duration_ns, process",
    ),
    ("counters", "name, track, unit, time_ns, value"),
    (
        "samples",
        "instruction, stall, source, kernel, time_ns, track, dispatch_id, type, samples",
    ),
    (
        "tokens",
        "se, cu, simd, slot, wid, time, duration, stall, type, line",
    ),
    ("waves", "se, cu, simd, slot, wid, begin, end, tokens"),
    ("isa", "line, text, hits, latency, stall, idle, source"),
];
const WIDEST: usize = 10;
const EVENTS_READ_AT_ONCE: u64 = 1024;

pub type Row<'a> = [ValueRef<'a>; WIDEST];
pub type Rows<'a> = Box<dyn Iterator<Item = Row<'a>> + 'a>;

fn row<const N: usize>(cells: [ValueRef<'_>; N]) -> Row<'_> {
    std::array::from_fn(|column| cells.get(column).copied().unwrap_or(ValueRef::Null))
}

fn text(text: &str) -> ValueRef<'_> {
    ValueRef::Text(text.as_bytes())
}

fn int(number: impl TryInto<i64>) -> ValueRef<'static> {
    number.try_into().map_or(ValueRef::Null, ValueRef::Integer)
}

fn events_of(
    lane: Option<LaneReader<'_>>,
    ordinals: std::ops::Range<u64>,
) -> impl Iterator<Item = Event> {
    ordinals
        .clone()
        .step_by(EVENTS_READ_AT_ONCE as usize)
        .flat_map(move |first| {
            let mut events = Vec::new();
            lane.iter().for_each(|lane| {
                lane.for_each_of(
                    first..ordinals.end.min(first + EVENTS_READ_AT_ONCE),
                    |_, event| events.push(event),
                )
            });
            events
        })
}

/// `words` are its name, track and unit.
fn samples_of<'a>(
    trace: &'a Trace,
    counter: &'a Counter,
    words: [&'a str; 3],
) -> impl Iterator<Item = Row<'a>> {
    let [name, track, unit] = words.map(text);
    trace
        .samples_at(counter, 0..counter.samples)
        .map(move |sample| {
            row([
                name,
                track,
                unit,
                int(sample.time.0),
                ValueRef::Real(sample.value),
            ])
        })
}

pub fn rows<'a>(trace: &'a AnyTrace, table: &str) -> Rows<'a> {
    match trace {
        AnyTrace::System(system) => of_system(system, table),
        AnyTrace::Thread(thread) => of_thread(thread, table),
    }
}

fn event_rows(system: &SystemTrace, id: TrackId, lane: usize) -> impl Iterator<Item = Row<'_>> {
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

fn of_system<'a>(system: &'a SystemTrace, table: &str) -> Rows<'a> {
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

fn of_thread<'a>(thread: &'a ThreadTrace, table: &str) -> Rows<'a> {
    let trace = &thread.trace;
    let isa = &thread.details.isa;
    let null = ValueRef::Null;
    let waves = (0..thread.wave_count())
        .map(|id| thread.wave(WaveId(id)))
        .map(move |(slot, wave)| {
            (
                slot,
                wave,
                [
                    int(slot.place.engine),
                    wave.cu().map_or(null, int),
                    int(slot.place.simd),
                    int(slot.place.slot),
                    int(wave.wid),
                ],
            )
        });
    match table {
        "waves" => Box::new(waves.map(|(_, wave, [se, cu, simd, slot, wid])| {
            row([
                se,
                cu,
                simd,
                slot,
                wid,
                int(wave.begin.0),
                int(wave.end.0),
                int(wave.tokens),
            ])
        })),
        "tokens" => Box::new(waves.flat_map(|(own, wave, [se, cu, simd, slot, wid])| {
            events_of(trace.lane(own.node), wave.ordinals()).map(move |it| {
                [
                    se,
                    cu,
                    simd,
                    slot,
                    wid,
                    int(it.start.0),
                    int(it.duration.0),
                    int(it.stall.0),
                    text(TokenType::from_class(it.class).name()),
                    int(it.name),
                ]
            })
        })),
        "isa" => Box::new(
            isa.rows()
                .iter()
                .zip(thread.details.totals.by_row(isa))
                .map(move |(own, cost)| {
                    row([
                        int(own.line),
                        own.text.as_deref().map_or(null, text),
                        int(cost.hits),
                        int(cost.latency),
                        int(cost.stall),
                        int(cost.idle),
                        text(&own.source),
                    ])
                }),
        ),
        "counters" => Box::new(
            trace
                .counters()
                .iter()
                .flat_map(|it| samples_of(trace, it, [&it.name, &it.track, ""])),
        ),
        // A folder has counts, not single samples.
        "samples" => Box::new(
            crate::analysis::system::sampled_code::counts_of_code(isa).map(
                move |(own, kernel, state, count)| {
                    row([
                        text(own.text.as_deref().unwrap_or_default().trim()),
                        text(state),
                        text(innermost_source(&own.source)),
                        text(kernel),
                        null,
                        null,
                        null,
                        null,
                        int(count),
                    ])
                },
            ),
        ),
        _ => Box::new(empty()),
    }
}

/// Roughly.
pub fn row_count(trace: &AnyTrace, table: &str) -> u64 {
    match (trace, table) {
        (_, "counters") => trace
            .trace()
            .counters()
            .iter()
            .map(|counter| counter.samples)
            .sum(),
        (AnyTrace::System(system), "events") => system.event_count(),
        (AnyTrace::System(system), "samples") => system.details.pc_samples,
        (AnyTrace::Thread(thread), "tokens") => thread.token_count(),
        (AnyTrace::Thread(thread), "waves") => thread.wave_count().into(),
        (AnyTrace::Thread(thread), "isa" | "samples") => thread.details.isa.rows().len() as u64,
        _ => 0,
    }
}
