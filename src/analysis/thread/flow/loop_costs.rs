//! What each loop costs in a part of the trace.

use rayon::prelude::*;

use super::{Flow, Phase, spot_of_rows};
use crate::analysis::report::ratio;
use crate::analysis::thread::line_costs::sample_costs;
use crate::isa::Kind;
use crate::table::{Table, Unit, cells};
use crate::trace::thread::{Subset, ThreadTrace};
use crate::trace::{Progress, Span, Time, WaveId};

/// Those inside it included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LoopCost {
    /// Tokens on its head.
    pub iterations: u64,
    /// With such a token.
    pub waves: u64,
    /// From the start of each of its tokens to that of the wave's next. For PC samples, the samples.
    pub cycles: i64,
}

#[derive(Clone, Debug, Default)]
pub struct LoopCosts {
    pub loops: Vec<LoopCost>,
    /// Counted like those of a loop, in the order of [`Phase::ALL`]. Without a main loop, all are
    /// in the first.
    phase_cycles: [i64; Phase::ALL.len()],
    are_samples: bool,
}

/// Once `progress` is cancelled, the result is incomplete.
pub fn loop_costs(
    thread: &ThreadTrace,
    flow: &Flow,
    subset: Subset,
    progress: &Progress,
) -> LoopCosts {
    let empty = || LoopCosts {
        loops: vec![LoopCost::default(); flow.loops.all.len()],
        are_samples: thread.details.pc_sampling,
        ..LoopCosts::default()
    };
    let mut costs = empty();
    if thread.details.pc_sampling {
        for (row, line) in sample_costs(&thread.details.isa).iter().enumerate() {
            costs.add_cycles(flow, row, line.cost.hits.try_into().unwrap_or(i64::MAX));
        }
    } else if !flow.loops.all.is_empty() {
        let waves = thread.wave_ids_in(subset);
        let add_waves = |waves: &[WaveId]| {
            let mut own = empty();
            let mut last_wave_in = vec![None; own.loops.len()];
            for &wave in waves.iter().take_while(|_| !progress.is_cancelled()) {
                own.add_wave(thread, flow, wave, subset.span, &mut last_wave_in);
            }
            own
        };
        let share = waves
            .len()
            .div_ceil(4 * rayon::current_num_threads())
            .max(1);
        costs = waves
            .par_chunks(share)
            .map(add_waves)
            .reduce(empty, LoopCosts::plus);
    }
    flow.loops.add_to_parents(&mut costs.loops, |outer, inner| {
        outer.cycles = outer.cycles.saturating_add(inner.cycles)
    });
    costs
}

/// A token that counts, whose cycles are known once the next one starts.
struct OpenToken {
    row: usize,
    start: Time,
    duration: i64,
}

impl LoopCosts {
    pub fn share_of(&self, index: usize) -> f64 {
        ratio(self.loops[index].cycles, self.whole())
    }

    pub fn cycles_per_iteration(&self, index: usize) -> Option<f64> {
        let cost = self.loops[index];
        (cost.iterations > 0).then(|| ratio(cost.cycles, cost.iterations))
    }

    fn whole(&self) -> i128 {
        self.phase_cycles
            .iter()
            .map(|&cycles| i128::from(cycles))
            .sum()
    }

    fn add_wave(
        &mut self,
        thread: &ThreadTrace,
        flow: &Flow,
        wave: WaveId,
        span: Span,
        last_wave_in: &mut [Option<WaveId>],
    ) {
        let isa = &thread.details.isa;
        let span = span - thread.trace.node(thread.wave(wave).0.node).offset;
        let mut open = None::<OpenToken>;
        thread.for_each_token(wave, |_, token| {
            let Some(row) = isa.position_of(token.name).filter(|_| token.name != 0) else {
                return;
            };
            let is_second_token = open.as_ref().is_some_and(|before| before.row == row)
                && isa.kind(row) == Kind::Barrier;
            if let Some(before) = open.take() {
                self.add_cycles(flow, before.row, (token.start - before.start).0);
            }
            if !token.footprint().overlaps(span) {
                return;
            }
            open = Some(OpenToken {
                row,
                start: token.start,
                duration: token.duration.0,
            });
            if let Some(index) = flow
                .loops
                .innermost(row)
                .filter(|&index| flow.loops.all[index].head == row && !is_second_token)
            {
                self.loops[index].iterations += 1;
                if last_wave_in[index] != Some(wave) {
                    last_wave_in[index] = Some(wave);
                    self.loops[index].waves += 1;
                }
            }
        });
        if let Some(last) = open {
            self.add_cycles(flow, last.row, last.duration);
        }
    }

    #[inline]
    fn add_cycles(&mut self, flow: &Flow, row: usize, cycles: i64) {
        let phase = &mut self.phase_cycles[flow.phase_of(row).unwrap_or(Phase::Prologue) as usize];
        *phase = phase.saturating_add(cycles);
        if let Some(index) = flow.loops.innermost(row) {
            self.loops[index].cycles = self.loops[index].cycles.saturating_add(cycles);
        }
    }

    fn plus(mut self, other: Self) -> Self {
        for (cost, more) in self.loops.iter_mut().zip(other.loops) {
            cost.iterations += more.iterations;
            cost.waves += more.waves;
            cost.cycles = cost.cycles.saturating_add(more.cycles);
        }
        for (cycles, more) in self.phase_cycles.iter_mut().zip(other.phase_cycles) {
            *cycles = cycles.saturating_add(more);
        }
        self
    }
}

pub fn loop_table(thread: &ThreadTrace, flow: &Flow, costs: &LoopCosts) -> Table {
    let isa = &thread.details.isa;
    // People get the columns that the trace has figures for.
    let of_tokens = |title| if costs.are_samples { "" } else { title };
    let of_samples = |title| if costs.are_samples { title } else { "" };
    let mut table = Table::new(
        "loops",
        "Loops",
        "A loop's figures include the loops inside it. Cycles are added up over the waves.",
        &[
            ("first_line", "First line", Unit::Id),
            ("last_line", "Last line", Unit::Id),
            ("depth", "Depth", Unit::Id),
            ("iterations", of_tokens("Iterations"), Unit::Number),
            ("waves", of_tokens("Waves"), Unit::Number),
            ("cycles", of_tokens("Cycles"), Unit::Cycles),
            (
                "cycles_per_iteration",
                of_tokens("An iteration"),
                Unit::Cycles,
            ),
            ("samples", of_samples("Samples"), Unit::Number),
            ("share", "Share", Unit::Share),
            ("is_main", "Main loop", Unit::Text),
        ],
    );
    for (index, (own, cost)) in flow.loops.all.iter().zip(&costs.loops).enumerate() {
        let traced = (!costs.are_samples).then_some(cost);
        let cells = cells![
            isa.rows()[own.rows.start].line,
            isa.rows()[own.rows.end - 1].line,
            own.depth,
            traced.map(|cost| cost.iterations),
            traced.map(|cost| cost.waves),
            traced.map(|cost| cost.cycles),
            costs.cycles_per_iteration(index),
            costs.are_samples.then_some(cost.cycles),
            costs.share_of(index),
            flow.main_loop == Some(index),
        ];
        table.push(cells, Some(spot_of_rows(isa, &own.rows)));
    }
    table
}

/// Without rows unless there is a main loop.
pub fn phase_table(flow: &Flow, costs: &LoopCosts) -> Table {
    let mut table = Table::new(
        "phases",
        "Phases",
        "The prologue is what leads to the main loop, and the epilogue is the rest.",
        &[
            ("phase", "Phase", Unit::Text),
            ("share", "Share", Unit::Share),
        ],
    );
    if flow.main_loop.is_some() {
        for (phase, cycles) in Phase::ALL.into_iter().zip(costs.phase_cycles) {
            table.push(cells![phase.title(), ratio(cycles, costs.whole())], None);
        }
    }
    table
}
