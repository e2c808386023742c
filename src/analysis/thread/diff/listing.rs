//! Two listings, side by side.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::Run;
use crate::analysis::report::ratio;
use crate::isa::outline_of;
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::thread::Isa;

/// Listings that have nothing in common could take minutes. Past this, the rest is aligned roughly.
const LONGEST_ALIGNMENT: Duration = Duration::from_secs(5);

/// A row of A, a row of B, or one of each that are alike.
#[derive(Clone, Copy)]
pub struct Aligned {
    pub a: Option<usize>,
    pub b: Option<usize>,
}

impl Aligned {
    pub fn status(self) -> &'static str {
        match (self.a, self.b) {
            (None, _) => "came",
            (_, None) => "went",
            _ => "",
        }
    }
}

/// Aligns some rows of each listing by mnemonic and kinds of operand.
pub fn align([isa_a, isa_b]: [&Isa; 2], [rows_a, rows_b]: [Range<usize>; 2]) -> Vec<Aligned> {
    let outlines = |isa: &Isa, rows: &Range<usize>| {
        Vec::from_iter(
            isa.rows()[rows.clone()]
                .iter()
                .map(|row| outline_of(row.trimmed_text())),
        )
    };
    let deadline = Some(Instant::now() + LONGEST_ALIGNMENT);
    let steps = similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &outlines(isa_a, &rows_a),
        &outlines(isa_b, &rows_b),
        deadline,
    );
    let mut aligned = Vec::new();
    for step in steps {
        let of_a = step
            .old_range()
            .map(|position| Some(rows_a.start + position));
        let of_b = step
            .new_range()
            .map(|position| Some(rows_b.start + position));
        if step.tag() == DiffTag::Equal {
            aligned.extend(of_a.zip(of_b).map(|(a, b)| Aligned { a, b }));
        } else {
            aligned.extend(of_a.map(|a| Aligned { a, b: None }));
            aligned.extend(of_b.map(|b| Aligned { a: None, b }));
        }
    }
    aligned
}

/// One side of a row of the table.
#[derive(Default)]
struct Side<'a> {
    line: Option<u32>,
    text: Option<&'a str>,
    latency: Option<u64>,
    hits: Option<u64>,
    each: Option<f64>,
    for_a_wave: Option<f64>,
}

impl<'a> Side<'a> {
    fn of(run: &Run<'a>, row: Option<usize>) -> Self {
        let Some(row) = row else {
            return Self::default();
        };
        let cost = run.costs[row];
        Self {
            line: Some(run.isa.rows()[row].line),
            text: run.isa.rows()[row].text.as_deref(),
            latency: Some(cost.latency),
            hits: Some(cost.hits),
            each: (cost.hits > 0).then(|| ratio(cost.latency, cost.hits)),
            for_a_wave: Some(run.for_a_wave(cost.latency)),
        }
    }
}

pub(super) fn listing_table(
    key: &'static str,
    title: &'static str,
    [run_a, run_b]: &[Run<'_>; 2],
    rows: [Range<usize>; 2],
) -> Table {
    let mut table = Table::new(
        key,
        title,
        "Lines are aligned by mnemonic and kinds of operand. Cycles are for each execution, and for a wave.",
        &[
            ("text", "", Unit::Code),
            ("line_a", "Line A", Unit::Id),
            ("text_a", "Instruction A", Unit::Code),
            ("line_b", "Line B", Unit::Id),
            ("text_b", "Instruction B", Unit::Code),
            ("latency_a", "", Unit::Number),
            ("latency_b", "", Unit::Number),
            ("hits_a", "", Unit::Number),
            ("hits_b", "", Unit::Number),
            ("each_a", "Each, A", Unit::Cycles),
            ("each_b", "Each, B", Unit::Cycles),
            ("wave_a", "A wave, A", Unit::Cycles),
            ("wave_b", "A wave, B", Unit::Cycles),
            ("wave_change", "Difference", Unit::Cycles),
            ("status", "Status", Unit::Text),
        ],
    );
    for aligned in align([run_a.isa, run_b.isa], rows) {
        let a = Side::of(run_a, aligned.a);
        let b = Side::of(run_b, aligned.b);
        let difference = b.for_a_wave.unwrap_or(0.0) - a.for_a_wave.unwrap_or(0.0);
        let cells = cells![
            b.text.or(a.text),
            a.line,
            a.text,
            b.line,
            b.text,
            a.latency,
            b.latency,
            a.hits,
            b.hits,
            a.each,
            b.each,
            a.for_a_wave,
            b.for_a_wave,
            difference,
            aligned.status()
        ];
        table.push(
            cells,
            b.line.map(|line| Spot::Lines {
                first: line,
                last: line,
            }),
        );
    }
    table
}
