//! The PC samples of two runs. They tell shares of the time, and not how long a run took.

use std::collections::BTreeMap;

use serde_json::Value;

use super::listing::align;
use super::loops::loop_pair_table;
use super::profile::KernelProfile;
use crate::analysis::diff::Comparison;
use crate::analysis::report::ratio;
use crate::analysis::system::sampled_code::ranking_of_code;
use crate::analysis::system::samples::{By, Ranked, ranked};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::{counted, grouped};
use crate::trace::thread::{Instruction, Isa, Sampled};

const NOTE: &str = "Shares are of each run's own samples. A change is significant if chance explains it in fewer than 1 of 20 cases.";
/// Of the normal distribution, for 5% on two sides.
const SIGNIFICANT_DEVIATIONS: f64 = 1.96;

pub fn compare_samples(isas: [&Isa; 2]) -> Comparison {
    let totals = isas.map(|isa| {
        (0..isa.rows().len())
            .map(|row| samples_at(isa, row))
            .fold(0, u64::saturating_add)
    });
    let table_by = |key, title, unit, by: By| {
        share_table(key, title, unit, isas.map(|isa| ranking_of_code(isa, by)))
    };
    let by_pipe = isas.map(|isa| {
        let counts =
            (0..isa.rows().len()).map(|row| (isa.kind(row).family(), [samples_at(isa, row), 0]));
        ranked(counts)
    });
    Comparison {
        headline: format!(
            "A has {}, and B {}.",
            counted(totals[0], "PC sample"),
            grouped(totals[1])
        ),
        tables: vec![
            sampled_listing(isas, totals),
            table_by("source", "Samples by source", Unit::Source, By::Source),
            share_table("type", "Samples by type", Unit::Text, by_pipe),
            table_by("stall", "Samples by stall", Unit::Text, By::Stall),
            loop_pair_table(&isas.map(KernelProfile::of_samples)),
        ],
        doubt: Some("PC samples give shares of the time, and not its length".to_owned()),
        ..Comparison::default()
    }
}

fn samples_at(isa: &Isa, row: usize) -> u64 {
    isa.rows()[row].samples.as_deref().map_or(0, Sampled::count)
}

const SHARE_COLUMNS: [(&str, &str, Unit); 6] = [
    ("samples_a", "Samples A", Unit::Number),
    ("samples_b", "Samples B", Unit::Number),
    ("share_a", "Share A", Unit::Share),
    ("share_b", "Share B", Unit::Share),
    ("share_change", "Difference", Unit::Share),
    ("significant", "Significant", Unit::Number),
];

/// For [`SHARE_COLUMNS`].
fn share_cells([a, b]: [u64; 2], [all_a, all_b]: [u64; 2]) -> Vec<Value> {
    let difference = ratio(b, all_b) - ratio(a, all_a);
    let pooled = ratio(a.saturating_add(b), all_a.saturating_add(all_b));
    let deviation = (pooled * (1.0 - pooled) * (ratio(1, all_a) + ratio(1, all_b))).sqrt();
    cells![
        a,
        b,
        ratio(a, all_a),
        ratio(b, all_b),
        difference,
        difference.abs() > SIGNIFICANT_DEVIATIONS * deviation
    ]
}

/// The largest change first.
fn share_table(
    key: &'static str,
    title: &'static str,
    unit: Unit,
    rankings: [Vec<Ranked>; 2],
) -> Table {
    let mut table = Table::new(
        key,
        title,
        NOTE,
        &[&[(key, "Name", unit)][..], &SHARE_COLUMNS].concat(),
    );
    let mut by_name = BTreeMap::<&str, [u64; 2]>::new();
    let mut totals = [0_u64; 2];
    for (side, ranking) in rankings.iter().enumerate() {
        for ranked in ranking {
            by_name.entry(&ranked.name).or_default()[side] = ranked.samples;
            totals[side] = totals[side].saturating_add(ranked.samples);
        }
    }
    let size_of_change = |[a, b]: [u64; 2]| (ratio(b, totals[1]) - ratio(a, totals[0])).abs();
    let mut rows = Vec::from_iter(by_name);
    rows.sort_by(|left, right| size_of_change(right.1).total_cmp(&size_of_change(left.1)));
    for (name, samples) in rows {
        table.push([cells![name], share_cells(samples, totals)].concat(), None);
    }
    table
}

fn sampled_listing(isas: [&Isa; 2], totals: [u64; 2]) -> Table {
    let [isa_a, isa_b] = isas;
    let listing = [
        ("line_a", "Line A", Unit::Id),
        ("text_a", "Instruction A", Unit::Code),
        ("line_b", "Line B", Unit::Id),
        ("text_b", "Instruction B", Unit::Code),
    ];
    let mut table = Table::new(
        "instructions",
        "Sampled instructions",
        NOTE,
        &[&listing[..], &SHARE_COLUMNS].concat(),
    );
    for aligned in align(isas, isas.map(|isa| 0..isa.rows().len())) {
        let a = aligned.a.map(|row| &isa_a.rows()[row]);
        let b = aligned.b.map(|row| &isa_b.rows()[row]);
        let samples = [
            aligned.a.map_or(0, |row| samples_at(isa_a, row)),
            aligned.b.map_or(0, |row| samples_at(isa_b, row)),
        ];
        let mut cells = cells![
            a.map(|row| row.line),
            a.map(Instruction::trimmed_text),
            b.map(|row| row.line),
            b.map(Instruction::trimmed_text)
        ];
        cells.extend(share_cells(samples, totals));
        table.push(
            cells,
            b.map(|row| Spot::Lines {
                first: row.line,
                last: row.line,
            }),
        );
    }
    table
}
