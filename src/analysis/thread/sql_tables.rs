//! The SQL tables of a thread trace.

use std::iter::empty;

use rusqlite::types::ValueRef;

use crate::analysis::sql::tables::{
    ResultRow, SqlRows, SqlTables, counter_sample_count, events_of, int, row, samples_of, text,
};
use crate::table::Spot;
use crate::text::names::innermost_source;
use crate::trace::WaveId;
use crate::trace::thread::{ThreadTrace, TokenType};

impl SqlTables for ThreadTrace {
    fn table_names(&self) -> &'static [&'static str] {
        &["counters", "samples", "tokens", "waves", "isa"]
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
            "isa" | "samples" => self.details.isa.rows().len() as u64,
            _ => 0,
        }
    }

    /// Each engine has its own clock, so a row of a trace with several must also name its engine.
    fn spot_of(&self, row: &ResultRow<'_>) -> Option<Spot> {
        let Some(span) = row.span() else {
            let line = u32::try_from(row.number(&["line"])?).ok()?;
            return Some(Spot::Lines {
                first: line,
                last: line,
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
