//! Pairing the loops of two kernels, and their figures side by side.

use serde_json::Value;

use super::profile::{KernelProfile, LoopProfile};
use crate::analysis::diff::change;
use crate::isa::Pipe;
use crate::table::{Column, Spot, Table, Unit, cells};

/// Loops whose mixes of instructions are less alike do other work.
const LEAST_LIKENESS: f64 = 0.7;

/// Something that is known of a loop.
struct Figure {
    key: String,
    title: String,
    unit: Unit,
    /// Whether people get it in the table of all pairs, which has little room.
    is_brief: bool,
    value_of: Box<ValueOf>,
}

type ValueOf = dyn Fn(&LoopProfile) -> Option<f64>;

impl Figure {
    fn new(
        key: &str,
        title: &str,
        unit: Unit,
        value_of: impl Fn(&LoopProfile) -> Option<f64> + 'static,
    ) -> Self {
        Self {
            key: key.to_owned(),
            title: title.to_owned(),
            unit,
            is_brief: false,
            value_of: Box::new(value_of),
        }
    }

    fn brief(self) -> Self {
        Self {
            is_brief: true,
            ..self
        }
    }

    fn cell(&self, own: Option<&LoopProfile>) -> Value {
        match own.and_then(&self.value_of) {
            Some(value) if value.fract() == 0.0 => Value::from(value as i64),
            value => Value::from(value),
        }
    }
}

fn figures() -> Vec<Figure> {
    let tenths = |value: f64| Some((10.0 * value).round() / 10.0);
    let mut figures = vec![
        Figure::new("first_line", "First line", Unit::Id, |own| {
            Some(own.first_line.into())
        })
        .brief(),
        Figure::new("last_line", "Last line", Unit::Id, |own| {
            Some(own.last_line.into())
        }),
        Figure::new("share", "Share", Unit::Share, |own| Some(own.share)).brief(),
        Figure::new("iterations", "Iterations", Unit::Number, |own| {
            Some(own.iterations? as f64)
        }),
        Figure::new(
            "cycles_per_iteration",
            "An iteration",
            Unit::Cycles,
            |own| own.cycles_per_iteration,
        )
        .brief(),
        Figure::new(
            "cycles_per_mflop",
            "An MFLOP",
            Unit::Cycles,
            LoopProfile::cycles_per_mflop,
        )
        .brief(),
        Figure::new(
            "cycles_per_kib",
            "A KiB",
            Unit::Cycles,
            LoopProfile::cycles_per_kib,
        )
        .brief(),
        Figure::new(
            "flops_per_byte",
            "FLOPs for a byte",
            Unit::Number,
            move |own| tenths(own.flops_per_byte()?),
        ),
        Figure::new("peak_registers", "Registers", Unit::Number, |own| {
            own.peak_registers.map(f64::from)
        })
        .brief(),
        Figure::new("spills", "Spills", Unit::Number, move |own| {
            tenths(own.spills)
        })
        .brief(),
    ];
    for pipe in Pipe::ALL {
        let key = format!("{}_busy", pipe.key());
        figures.push(Figure::new(
            &key,
            &format!("{}, busy", pipe.title()),
            Unit::Share,
            move |own| own.busy_share(pipe),
        ));
    }
    for pipe in Pipe::ALL {
        let key = format!("{}_instructions", pipe.key());
        figures.push(Figure::new(
            &key,
            &format!("{}, instructions", pipe.title()),
            Unit::Number,
            move |own| tenths(own.instructions[pipe]),
        ));
    }
    figures
}

const NOTE: &str = "An iteration is in the cycles of a wave. An MFLOP of matrix work and a KiB of global memory are in those of a SIMD. \
    Instructions and spills are for an iteration, and registers are live VGPRs and AGPRs at the peak.";

/// A row for each pair, the costliest first.
pub fn loop_pair_table([a, b]: &[KernelProfile; 2]) -> Table {
    let mut table = Table::new("loop", "Loops", NOTE, &[]);
    let figures = figures();
    let pairs = pair_loops(&a.loops, &b.loops);
    for figure in &figures {
        let is_known = pairs
            .iter()
            .flatten()
            .flatten()
            .any(|own| (figure.value_of)(own).is_some());
        for side in ["A", "B"] {
            let title = if figure.is_brief && is_known {
                format!("{}, {side}", figure.title)
            } else {
                String::new()
            };
            table.columns.push(Column::new(
                &format!("{}_{}", figure.key, side.to_lowercase()),
                &title,
                figure.unit,
            ));
        }
    }
    for pair in pairs {
        let cells = figures
            .iter()
            .flat_map(|figure| pair.map(|own| figure.cell(own)));
        table.push(
            cells.collect(),
            pair[1].map(|own| Spot::Lines {
                first: own.first_line,
                last: own.last_line,
            }),
        );
    }
    table
}

/// A row for each figure of one pair.
pub fn figure_table([a, b]: [&LoopProfile; 2]) -> Table {
    let mut table = Table::new(
        "main-loop",
        "Main loop",
        NOTE,
        &[
            ("figure", "Figure", Unit::Text),
            ("a", "A", Unit::Number),
            ("b", "B", Unit::Number),
            ("change_percent", "Change", Unit::Change),
        ],
    );
    for figure in figures()
        .into_iter()
        .filter(|figure| figure.unit != Unit::Id)
    {
        let before = (figure.value_of)(a);
        let after = (figure.value_of)(b);
        let text_of = |own| figure.unit.readable(&figure.cell(Some(own)));
        if before.or(after).is_some() {
            let change = before
                .zip(after)
                .and_then(|(before, after)| change(before, after));
            table.push(
                cells![figure.title.as_str(), text_of(a), text_of(b), change],
                None,
            );
        }
    }
    table
}

/// The main loops belong together. Of the others, those most alike pair first.
fn pair_loops<'a>(
    of_a: &'a [LoopProfile],
    of_b: &'a [LoopProfile],
) -> Vec<[Option<&'a LoopProfile>; 2]> {
    let mut candidates = Vec::new();
    for (index_a, a) in of_a.iter().enumerate() {
        for (index_b, b) in of_b.iter().enumerate() {
            let likeness = if a.is_main && b.is_main {
                f64::INFINITY
            } else {
                likeness(a, b)
            };
            if likeness >= LEAST_LIKENESS {
                candidates.push((likeness, index_a, index_b));
            }
        }
    }
    candidates.sort_by(|left, right| right.0.total_cmp(&left.0));
    let mut unpaired_a = Vec::from_iter(of_a.iter().map(Some));
    let mut unpaired_b = Vec::from_iter(of_b.iter().map(Some));
    let mut pairs = Vec::new();
    for (_, index_a, index_b) in candidates {
        if unpaired_a[index_a].is_some() && unpaired_b[index_b].is_some() {
            pairs.push([unpaired_a[index_a].take(), unpaired_b[index_b].take()]);
        }
    }
    pairs.extend(unpaired_a.into_iter().flatten().map(|a| [Some(a), None]));
    pairs.extend(unpaired_b.into_iter().flatten().map(|b| [None, Some(b)]));
    let share_of =
        |pair: &[Option<&LoopProfile>; 2]| pair.iter().flatten().map(|own| own.share).sum::<f64>();
    pairs.sort_by(|left, right| share_of(right).total_cmp(&share_of(left)));
    pairs
}

/// How much of their mixes of instructions two loops have in common, from 0 to 1.
fn likeness(a: &LoopProfile, b: &LoopProfile) -> f64 {
    const FOR_ANOTHER_DEPTH: f64 = 0.9;
    let share = |own: &LoopProfile, pipe: Pipe| {
        own.instructions[pipe]
            / Pipe::ALL
                .iter()
                .map(|&pipe| own.instructions[pipe])
                .sum::<f64>()
                .max(1.0)
    };
    let common: f64 = Pipe::ALL
        .into_iter()
        .map(|pipe| share(a, pipe).min(share(b, pipe)))
        .sum();
    if a.depth == b.depth {
        common
    } else {
        FOR_ANOTHER_DEPTH * common
    }
}
