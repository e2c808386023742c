//! The cost of each line of the ISA.

use std::cmp::Reverse;

use serde::Serialize;

use crate::trace::Span;
use crate::trace::thread::{Cost, Instruction, ThreadTrace};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct IsaRow<'a> {
    pub line: u32,
    pub text: Option<&'a str>,
    pub hits: u64,
    pub latency: u64,
    pub stall: u64,
    pub idle: u64,
    pub source: &'a str,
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

/// Over all waves. Figures sort from the largest down, all else from the first up.
pub fn isa_rows(thread: &ThreadTrace, range: Option<Span>, order: IsaColumn) -> Vec<IsaRow<'_>> {
    let in_range = range.map(|span| thread.costs_in(span));
    let costs = in_range.as_ref().unwrap_or(&thread.details.costs);
    let mut rows: Vec<_> = thread.details.isa.rows().iter().zip(costs).map(row).collect();
    match order {
        IsaColumn::Line => {}
        IsaColumn::Text => rows.sort_by_key(|row| row.text),
        IsaColumn::Source => rows.sort_by_key(|row| row.source),
        IsaColumn::Hits => rows.sort_by_key(|row| Reverse(row.hits)),
        IsaColumn::Latency => rows.sort_by_key(|row| Reverse(row.latency)),
        IsaColumn::Stall => rows.sort_by_key(|row| Reverse(row.stall)),
        IsaColumn::Idle => rows.sort_by_key(|row| Reverse(row.idle)),
    }
    rows
}

fn row<'a>((instruction, cost): (&'a Instruction, &Cost)) -> IsaRow<'a> {
    let Cost { hits, latency, stall, idle } = *cost;
    let (line, text, source) = (instruction.line, instruction.text.as_deref(), &instruction.source);
    IsaRow { line, text, hits, latency, stall, idle, source }
}
