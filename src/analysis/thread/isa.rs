//! The cost of each line of the ISA.

use std::cmp::Reverse;

use serde_json::Value;

use crate::table::{Record, Unit, cells};
use crate::text::names::source_order;
use crate::trace::thread::{Cost, Instruction, Isa, Totals};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IsaRow<'a> {
    pub line: u32,
    /// `None` for a line that ran, and that the disassembly lacks.
    pub text: Option<&'a str>,
    pub hits: u64,
    /// Cycles over all hits, with `stall` among them.
    pub latency: u64,
    pub stall: u64,
    /// Cycles between the token before and this one. They are not in `latency`.
    pub idle: u64,
    pub source: &'a str,
    /// `None` where the trace has no addresses, and on a label.
    pub code_object: Option<u64>,
    pub address: Option<u64>,
}

impl Record for IsaRow<'_> {
    const COLUMNS: &'static [(&'static str, Unit)] = &[
        ("line", Unit::Id),
        ("text", Unit::Code),
        ("hits", Unit::Number),
        ("latency", Unit::Cycles),
        ("stall", Unit::Cycles),
        ("idle", Unit::Cycles),
        ("source", Unit::Source),
        ("code_object", Unit::Id),
        ("address", Unit::Id),
    ];

    fn cells(&self) -> Vec<Value> {
        cells![
            self.line,
            self.text,
            self.hits,
            self.latency,
            self.stall,
            self.idle,
            self.source,
            self.code_object,
            self.address
        ]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum IsaColumn {
    Line,
    Text,
    Hits,
    Latency,
    Stall,
    Idle,
    Source,
}

/// Figures sort from the largest down, all else from the first up.
pub fn isa_rows<'a>(isa: &'a Isa, totals: &Totals, order: IsaColumn) -> Vec<IsaRow<'a>> {
    let mut rows: Vec<_> = isa.rows().iter().zip(totals.by_row(isa)).map(row).collect();
    match order {
        IsaColumn::Line => {}
        IsaColumn::Text => rows.sort_by_key(|row| row.text),
        IsaColumn::Source => rows.sort_by_cached_key(|row| source_order(row.source)),
        IsaColumn::Hits => rows.sort_by_key(|row| Reverse(row.hits)),
        IsaColumn::Latency => rows.sort_by_key(|row| Reverse(row.latency)),
        IsaColumn::Stall => rows.sort_by_key(|row| Reverse(row.stall)),
        IsaColumn::Idle => rows.sort_by_key(|row| Reverse(row.idle)),
    }
    rows
}

fn row((instruction, cost): (&Instruction, Cost)) -> IsaRow<'_> {
    let Cost {
        hits,
        latency,
        stall,
        idle,
        ..
    } = cost;
    let line = instruction.line;
    let text = instruction.text.as_deref();
    let source = &instruction.source;
    let is_placed = instruction.has_address() && instruction.label().is_none();
    IsaRow {
        line,
        text,
        hits,
        latency,
        stall,
        idle,
        source,
        code_object: is_placed.then_some(instruction.code_object),
        address: is_placed.then_some(instruction.address),
    }
}
