//! Two thread traces, instruction by instruction and loop by loop.

mod explanation;
mod kernel_span;
mod listing;
mod loops;
mod profile;
mod samples;

pub use kernel_span::kernel_span;
pub use samples::compare_samples;

use std::collections::BTreeMap;

use crate::analysis::diff::{Comparison, change, signed};
use crate::table::{Table, Unit, cells};
use crate::text::format::{counted, grouped};
use crate::text::names::short_source;
use crate::trace::Progress;
use crate::trace::thread::{Cost, Cut, Isa, Subset, ThreadTrace};
use explanation::explain_change;
use listing::listing_table;
use loops::{figure_table, loop_pair_table};
use profile::KernelProfile;

/// In percent. The clock of one GPU varies by less from run to run.
const MOST_CLOCK_EFFECT: f64 = 10.0;

struct Run<'a> {
    isa: &'a Isa,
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
            .wave_ids_in(subset)
            .into_iter()
            .map(|wave| thread.wave(wave).1.span().length().as_f64());
        let (waves, cycles) =
            waves.fold((0, 0.0), |(count, sum), cycles| (count + 1, sum + cycles));
        let by_type = totals
            .lines()
            .map(|(_, kind, cost)| (kind.name().to_owned(), cost.latency))
            .collect();
        Self {
            isa,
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

pub fn compare_threads(sides: [(&ThreadTrace, Subset); 2], progress: &Progress) -> Comparison {
    if sides.iter().all(|(thread, _)| thread.details.pc_sampling) {
        return compare_samples(sides.map(|(thread, _)| &thread.details.isa));
    }
    let runs = sides.map(|(thread, subset)| Run::of(thread, subset, progress));
    let [a, b] = &runs;
    let by_source = runs.each_ref().map(|run| {
        Vec::from_iter(
            run.isa
                .rows()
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
            listing_table(
                "instructions",
                "Instructions",
                &runs,
                [0..a.costs.len(), 0..b.costs.len()],
            ),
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
    let profiles = sides.map(|(thread, subset)| KernelProfile::of(thread, subset, progress));
    comparison.explanation = explain_change(&profiles);
    comparison.tables.push(loop_pair_table(&profiles));
    if let [Some(main_a), Some(main_b)] = profiles.each_ref().map(KernelProfile::main_loop) {
        comparison.tables.push(figure_table([main_a, main_b]));
        comparison.tables.push(listing_table(
            "main-loop-listing",
            "Main loops, side by side",
            &runs,
            [main_a.rows.clone(), main_b.rows.clone()],
        ));
    }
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
