//! The SQL tables, and what a trace must give to fill them.

use rusqlite::types::ValueRef;
use serde_json::Value;

use crate::table::{Column, Spot, Table};
use crate::trace::{Counter, Event, LaneReader, Progress, Span, Time, Trace};

/// Each with its columns.
pub const TABLES: [(&str, &str); 10] = [
    (
        "events",
        "name, domain, track, start_ns, end_ns, duration_ns, process, id",
    ),
    ("arguments", "id, key, value"),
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
    (
        "isa",
        "line, text, hits, latency, stall, idle, source, code_object, address",
    ),
    (
        "loops",
        "first_line, last_line, depth, iterations, waves, cycles, cycles_per_iteration",
    ),
    ("registers", "line, vgprs, agprs, sgprs, spill"),
    ("pipes", "pipe, instructions, busy_cycles, busy_percent"),
];
const WIDEST: usize = 10;
const EVENTS_READ_AT_ONCE: u64 = 1024;

pub type SqlRow<'a> = [ValueRef<'a>; WIDEST];
pub type SqlRows<'a> = Box<dyn Iterator<Item = SqlRow<'a>> + 'a>;

/// The rows of each of [`TABLES`], straight from a store.
pub trait SqlTables: Send + Sync + std::panic::RefUnwindSafe {
    /// The tables that this kind of trace can fill. The others are empty.
    fn table_names(&self) -> &'static [&'static str];

    /// Queries that a newcomer can start from.
    fn examples(&self) -> &'static [&'static str];

    fn rows(&self, table: &str) -> SqlRows<'_>;

    /// An estimate is enough.
    fn row_count(&self, table: &str) -> u64;

    /// The tables that are worked out when a query first names them.
    fn computed_names(&self) -> &'static [&'static str] {
        &[]
    }

    /// That of one of those names, and any others that come of the same work.
    fn computed(&self, _name: &str, _progress: &Progress) -> Vec<Table> {
        Vec::new()
    }

    /// An argument of the event with this id.
    fn argument(&self, _id: i64, _key: &str) -> Option<ValueRef<'_>> {
        None
    }

    /// Where a row of a result leads.
    fn spot_of(&self, row: &ResultRow<'_>) -> Option<Spot>;
}

/// A row of a result, whose cells are looked up by the names of their columns.
pub struct ResultRow<'a> {
    pub columns: &'a [Column],
    pub cells: &'a [Value],
}

impl ResultRow<'_> {
    pub fn cell(&self, name: &str) -> Option<&Value> {
        let position = self.columns.iter().position(|column| column.key == name)?;
        self.cells.get(position)
    }

    /// The first of these columns that holds a whole number.
    pub fn number(&self, names: &[&str]) -> Option<i64> {
        let number = names.iter().find_map(|name| self.cell(name)?.as_i64())?;
        (number.unsigned_abs() < Time::LIMIT.unsigned_abs()).then_some(number)
    }

    /// As recorded, without the offset of its clock.
    pub fn start(&self) -> Option<Time> {
        self.number(&["start_ns", "time_ns", "begin", "time"])
            .map(Time)
    }

    pub fn end(&self) -> Option<Time> {
        if let Some(end) = self.number(&["end_ns", "end"]) {
            return Some(Time(end));
        }
        let duration = self.number(&["duration_ns", "duration"])?;
        self.start()?.0.checked_add(duration).map(Time)
    }

    pub fn span(&self) -> Option<Span> {
        let start = self.start()?;
        Some(Span::between(start, self.end().unwrap_or(start)))
    }
}

pub fn counter_sample_count(trace: &Trace) -> u64 {
    trace.counters().iter().map(|counter| counter.samples).sum()
}

pub fn row<const N: usize>(cells: [ValueRef<'_>; N]) -> SqlRow<'_> {
    std::array::from_fn(|column| cells.get(column).copied().unwrap_or(ValueRef::Null))
}

pub fn text(text: &str) -> ValueRef<'_> {
    ValueRef::Text(text.as_bytes())
}

pub fn int(number: impl TryInto<i64>) -> ValueRef<'static> {
    number.try_into().map_or(ValueRef::Null, ValueRef::Integer)
}

pub fn events_of(
    lane: Option<LaneReader<'_>>,
    ordinals: std::ops::Range<u64>,
) -> impl Iterator<Item = Event> {
    ordinals
        .clone()
        .step_by(EVENTS_READ_AT_ONCE as usize)
        .flat_map(move |first| {
            let mut events = Vec::new();
            for lane in lane.iter() {
                lane.for_each_of(
                    first..ordinals.end.min(first + EVENTS_READ_AT_ONCE),
                    |_, event| events.push(event),
                );
            }
            events
        })
}

/// `words` are its name, track and unit.
pub fn samples_of<'a>(
    trace: &'a Trace,
    counter: &'a Counter,
    words: [&'a str; 3],
) -> impl Iterator<Item = SqlRow<'a>> {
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
