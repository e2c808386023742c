//! Two thread traces, instruction by instruction.

mod kernel_span;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use self::kernel_span::kernel_span;
use crate::analysis::diff::{Comparison, change, signed};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::{counted, grouped};
use crate::text::names::short_source;
use crate::trace::Progress;
use crate::trace::thread::{Cost, Cut, Instruction, Subset, ThreadTrace};

/// Listings that have nothing in common could take minutes. Past this, the rest is aligned roughly.
const LONGEST_ALIGNMENT: Duration = Duration::from_secs(5);

/// In percent. The clock of one GPU varies by less from run to run.
const MOST_CLOCK_EFFECT: f64 = 10.0;

struct Run<'a> {
    rows: &'a [Instruction],
    costs: Vec<Cost>,
    by_type: Vec<(String, u64)>,
    waves: u64,
    /// From begin to end, on average.
    wave_cycles: f64,
}

impl<'a> Run<'a> {
    fn of(thread: &'a ThreadTrace, subset: Subset, progress: &Progress) -> Self {
        let totals = thread.totals(subset, Cut::WholeWaves, progress);
        let isa = &thread.details.isa;
        let waves = thread
            .waves_in(subset)
            .into_iter()
            .flat_map(|(_, waves)| waves)
            .map(|wave| thread.wave(wave).1.span().length().as_f64());
        let (waves, cycles) =
            waves.fold((0, 0.0), |(count, sum), cycles| (count + 1, sum + cycles));
        let by_type = totals
            .lines()
            .map(|(_, kind, cost)| (kind.name().to_owned(), cost.latency))
            .collect();
        Self {
            rows: isa.rows(),
            costs: totals.by_row(isa),
            by_type,
            waves,
            wave_cycles: cycles / waves.max(1) as f64,
        }
    }

    fn for_a_wave(&self, cycles: u64) -> f64 {
        cycles as f64 / self.waves.max(1) as f64
    }
}

/// The mnemonic and the kinds of its operands, without the numbers of registers, offsets and
/// addresses.
fn shape(row: &Instruction) -> String {
    let text = row
        .text
        .as_deref()
        .filter(|_| row.label().is_none())
        .unwrap_or(";")
        .trim();
    let (mnemonic, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let kinds = operands
        .split(',')
        .filter_map(|operand| operand.trim().chars().next())
        .map(|first| if first.is_alphabetic() { first } else { '#' });
    mnemonic
        .trim_end_matches("_e32")
        .trim_end_matches("_e64")
        .chars()
        .chain([' '])
        .chain(kinds)
        .collect()
}

pub fn compare_threads(sides: [(&ThreadTrace, Subset); 2], progress: &Progress) -> Comparison {
    let runs = sides.map(|(thread, subset)| Run::of(thread, subset, progress));
    let [a, b] = &runs;
    let by_source = runs.each_ref().map(|run| {
        Vec::from_iter(
            run.rows
                .iter()
                .zip(&run.costs)
                .map(|(row, cost)| (short_source(&row.source).to_owned(), cost.latency)),
        )
    });
    let waves = format!(
        "A wave goes from {} to {} cycles, over {} and {}.",
        grouped(a.wave_cycles.round() as i128),
        grouped(b.wave_cycles.round() as i128),
        grouped(a.waves),
        counted(b.waves, "wave")
    );
    let mut comparison = Comparison {
        tables: vec![
            aligned(&runs),
            grouped_by(
                "source",
                "Source lines",
                &runs,
                by_source.each_ref().map(Vec::as_slice),
            ),
            grouped_by("type", "Instruction types", &runs, [&a.by_type, &b.by_type]),
        ],
        ..Comparison::default()
    };
    match kernel_spans(sides) {
        Ok([before, after]) => {
            let change = change(before as f64, after as f64);
            comparison.headline = format!(
                "The kernel goes from {} to {} cycles{}. {waves}",
                grouped(before),
                grouped(after),
                signed(change)
            );
            comparison
                .gauges
                .extend(change.map(|change| ("The time of the kernel".to_owned(), change)));
        }
        Err(doubt) => {
            comparison.headline = waves;
            comparison.doubt = Some(doubt);
        }
    }
    comparison
}

fn kernel_spans(
    [(a, subset_a), (b, subset_b)]: [(&ThreadTrace, Subset); 2],
) -> Result<[i64; 2], String> {
    let before = kernel_span(a, subset_a).map_err(|cause| format!("A {cause}"))?;
    let after = kernel_span(b, subset_b).map_err(|cause| format!("B {cause}"))?;
    if a.details.gfxip != b.details.gfxip {
        return Err(
            "the runs are of different architectures, whose cycles are not alike".to_owned(),
        );
    }
    if let Some((hz_a, hz_b)) = a.details.shader_hz.zip(b.details.shader_hz) {
        let of_cycles = change(before as f64, after as f64).unwrap_or(0.0);
        let of_time = change(before as f64 / hz_a, after as f64 / hz_b).unwrap_or(0.0);
        if of_cycles * of_time < 0.0 && (of_cycles - of_time).abs() > MOST_CLOCK_EFFECT {
            return Err(format!(
                "the clocks differ, so that cycles change by {of_cycles:+.1}% and time by {of_time:+.1}%"
            ));
        }
    }
    Ok([before, after])
}

fn aligned(runs: &[Run<'_>; 2]) -> Table {
    let mut table = Table::new(
        "instructions",
        "Instructions",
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
    let [of_a, of_b] = runs
        .each_ref()
        .map(|run| Vec::from_iter(run.rows.iter().map(shape)));
    for step in similar::capture_diff_slices_deadline(
        Algorithm::Myers,
        &of_a,
        &of_b,
        Some(Instant::now() + LONGEST_ALIGNMENT),
    ) {
        let positions: Vec<[Option<usize>; 2]> = match step.as_tag_tuple() {
            (DiffTag::Equal, a, b) => a.zip(b).map(|(a, b)| [Some(a), Some(b)]).collect(),
            (_, a, b) => a
                .map(|a| [Some(a), None])
                .chain(b.map(|b| [None, Some(b)]))
                .collect(),
        };
        for both in positions {
            let [a, b] = [0, 1].map(|side| {
                both[side].map(|at| {
                    (
                        &runs[side].rows[at],
                        runs[side].costs[at],
                        runs[side].for_a_wave(runs[side].costs[at].latency),
                    )
                })
            });
            let [line_a, line_b] = [a, b].map(|it| it.map(|it| it.0.line));
            let [wave_a, wave_b] = [a, b].map(|it| it.map(|it| it.2));
            let [latency_a, latency_b, hits_a, hits_b] = [
                a.map(|it| it.1.latency),
                b.map(|it| it.1.latency),
                a.map(|it| it.1.hits),
                b.map(|it| it.1.hits),
            ];
            let [each_a, each_b] = [a, b].map(|it| {
                it.filter(|it| it.1.hits > 0)
                    .map(|it| it.1.latency as f64 / it.1.hits as f64)
            });
            let [text_a, text_b] = [a, b].map(|it| it?.0.text.as_deref());
            let difference = wave_b.unwrap_or(0.0) - wave_a.unwrap_or(0.0);
            let status = if a.is_none() {
                "came"
            } else if b.is_none() {
                "went"
            } else {
                ""
            };
            let cells = cells![
                text_b.or(text_a),
                line_a,
                text_a,
                line_b,
                text_b,
                latency_a,
                latency_b,
                hits_a,
                hits_b,
                each_a,
                each_b,
                wave_a,
                wave_b,
                difference,
                status
            ];
            table.push(
                cells,
                line_b.map(|line| Spot::Lines {
                    first: line,
                    last: line,
                }),
            );
        }
    }
    table
}

/// The largest change first.
fn grouped_by(
    key: &'static str,
    title: &'static str,
    runs: &[Run<'_>; 2],
    cycles: [&[(String, u64)]; 2],
) -> Table {
    let mut table = Table::new(
        key,
        title,
        "Cycles are for a wave. Source lines are matched by file name and number.",
        &[
            (key, title, Unit::Text),
            ("wave_a", "A wave, A", Unit::Cycles),
            ("wave_b", "A wave, B", Unit::Cycles),
            ("wave_change", "Difference", Unit::Cycles),
            ("change_percent", "Change", Unit::Change),
        ],
    );
    let mut sums = BTreeMap::<&str, [u64; 2]>::new();
    for side in [0, 1] {
        for (name, cycles) in cycles[side]
            .iter()
            .filter(|(name, cycles)| *cycles > 0 && !name.is_empty())
        {
            let sum = &mut sums.entry(name).or_default()[side];
            *sum = sum.saturating_add(*cycles);
        }
    }
    let mut rows = Vec::from_iter(
        sums.into_iter()
            .map(|(name, [a, b])| (name, runs[0].for_a_wave(a), runs[1].for_a_wave(b))),
    );
    rows.sort_by(|left, right| {
        (right.2 - right.1)
            .abs()
            .total_cmp(&(left.2 - left.1).abs())
    });
    for (name, a, b) in rows {
        table.push(cells![name, a, b, b - a, change(a, b)], None);
    }
    table
}
