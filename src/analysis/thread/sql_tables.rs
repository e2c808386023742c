//! The SQL tables of a thread trace.

use std::iter::empty;

use rusqlite::types::ValueRef;
use serde_json::Value;

use super::flow::{Flow, loop_costs, loop_table};
use super::isa::{IsaColumn, isa_rows};
use super::pipes::pipe_loads;
use super::registers::RegisterUse;
use crate::analysis::sql::tables::{
    ResultRow, SqlRows, SqlTables, counter_sample_count, events_of, int, row, samples_of, text,
};
use crate::isa::Pipe;
use crate::table::Spot;
use crate::text::names::innermost_source;
use crate::trace::thread::{Subset, ThreadTrace, TokenType};
use crate::trace::{Progress, WaveId};

impl SqlTables for ThreadTrace {
    fn table_names(&self) -> &'static [&'static str] {
        &[
            "counters",
            "samples",
            "tokens",
            "waves",
            "isa",
            "loops",
            "registers",
            "pipes",
        ]
    }

    fn examples(&self) -> &'static [&'static str] {
        &[
            "SELECT * FROM tokens ORDER BY stall DESC LIMIT 20",
            "SELECT type, count(*), sum(duration), sum(stall) FROM tokens GROUP BY 1 ORDER BY 3 DESC",
        ]
    }

    fn rows(&self, table: &str) -> SqlRows<'_> {
        rows_of(self, table)
    }

    fn row_count(&self, table: &str) -> u64 {
        match table {
            "counters" => counter_sample_count(&self.trace),
            "tokens" => self.token_count(),
            "waves" => self.wave_count().into(),
            "isa" | "samples" | "registers" => self.details.isa.rows().len() as u64,
            _ => 0,
        }
    }

    /// Each engine has its own clock, so a row of a trace with several must also name its engine.
    fn spot_of(&self, row: &ResultRow<'_>) -> Option<Spot> {
        let Some(span) = row.span() else {
            let line_in = |names: &[&str]| u32::try_from(row.number(names)?).ok();
            let first = line_in(&["line", "first_line"])?;
            return Some(Spot::Lines {
                first,
                last: line_in(&["last_line"]).unwrap_or(first),
            });
        };
        let engine = match row.number(&["se"]) {
            Some(engine) => u32::try_from(engine).ok()?,
            None if self.details.token_roots.len() == 1 => self.details.slots[0].place.engine,
            None => return None,
        };
        Some(Spot::Span(
            span + self.details.alignment.offset(engine),
            None,
        ))
    }
}

fn rows_of<'a>(thread: &'a ThreadTrace, table: &str) -> SqlRows<'a> {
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
            isa_rows(isa, &thread.details.totals, IsaColumn::Line)
                .into_iter()
                .map(move |own| {
                    row([
                        int(own.line),
                        own.text.map_or(null, text),
                        int(own.hits),
                        int(own.latency),
                        int(own.stall),
                        int(own.idle),
                        text(own.source),
                        own.code_object.map_or(null, int),
                        own.address.map_or(null, int),
                    ])
                }),
        ),
        "loops" => loop_rows(thread),
        "registers" => register_rows(thread),
        "pipes" => pipe_rows(thread),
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

fn loop_rows(thread: &ThreadTrace) -> SqlRows<'_> {
    let flow = Flow::of(thread);
    let costs = loop_costs(thread, &flow, Subset::ALL, &Progress::default());
    let number_of = |cell: &Value| match cell.as_i64() {
        Some(whole) => int(whole),
        None => cell.as_f64().map_or(ValueRef::Null, ValueRef::Real),
    };
    // The SQL table has the first columns of this one.
    let rows = loop_table(thread, &flow, &costs).rows.into_iter();
    Box::new(
        rows.map(move |own| row::<7>(std::array::from_fn(|column| number_of(&own.cells[column])))),
    )
}

fn register_rows(thread: &ThreadTrace) -> SqlRows<'_> {
    let registers = RegisterUse::of(thread, &Flow::of(thread));
    Box::new((0..registers.live.len()).map(move |position| {
        let live = registers.live[position];
        let line = thread.details.isa.rows()[position].line;
        row([
            int(line),
            int(live.vgprs),
            int(live.agprs),
            int(live.sgprs),
            int(registers.is_spill(position)),
        ])
    }))
}

fn pipe_rows(thread: &ThreadTrace) -> SqlRows<'_> {
    let loads = pipe_loads(
        thread,
        Subset::ALL,
        &thread.details.totals.by_row(&thread.details.isa),
    );
    Box::new(Pipe::ALL.into_iter().map(move |pipe| {
        let load = loads[pipe];
        row([
            text(pipe.key()),
            int(load.instructions),
            int(load.busy_cycles),
            load.busy_percent.map_or(ValueRef::Null, ValueRef::Real),
        ])
    }))
}
