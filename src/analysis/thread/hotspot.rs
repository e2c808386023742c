//! Cost over the lines of the ISA, in bins.

use serde_json::Value;

use crate::table::{Record, Unit, cells};
use crate::trace::thread::{Isa, TokenType, Totals};

/// Lines are those of the ISA, and both ends count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binning {
    pub bins: u32,
    pub first_line: u32,
    pub last_line: u32,
}

impl Record for Bin {
    const COLUMNS: &'static [(&'static str, Unit)] = &[
        ("first_line", Unit::Id),
        ("last_line", Unit::Id),
        ("cycles", Unit::Cycles),
    ];

    fn cells(&self) -> Vec<Value> {
        cells![self.first_line, self.last_line, self.cycles]
    }
}

impl Binning {
    pub const USUAL_BINS: u32 = 32;
    pub const MOST_BINS: u32 = 1_000_000;

    pub fn whole(isa: &Isa) -> Self {
        let [first_line, last_line] =
            [isa.rows().first(), isa.rows().last()].map(|row| row.map_or(0, |it| it.line));
        Self {
            bins: Self::USUAL_BINS,
            first_line,
            last_line,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bin {
    pub first_line: u32,
    pub last_line: u32,
    pub cycles: u64,
    pub by_type: [u64; TokenType::ALL.len()],
}

/// At most `binning.bins` bins, all but the last of one width.
pub fn hotspot(
    totals: &Totals,
    Binning {
        bins,
        first_line,
        last_line,
    }: Binning,
) -> Vec<Bin> {
    let lines = (u64::from(last_line) + 1).saturating_sub(first_line.into());
    let step = lines.div_ceil(bins.max(1).into()).max(1);
    let bin = |first: u32| {
        let last_line = (u64::from(first) + step - 1).min(last_line.into()) as u32;
        Bin {
            first_line: first,
            last_line,
            ..Bin::default()
        }
    };
    let mut bins: Vec<Bin> = (first_line..=last_line)
        .step_by(step as usize)
        .map(bin)
        .collect();
    for (line, kind, cost) in totals
        .lines()
        .filter(|(line, ..)| (first_line..=last_line).contains(line))
    {
        let bin = &mut bins[(u64::from(line - first_line) / step) as usize];
        bin.cycles += cost.cycles;
        bin.by_type[kind as usize] += cost.cycles;
    }
    bins
}
