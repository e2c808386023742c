//! Where the time of the traced SIMDs went.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cause::{ByCause, Cause, RowModels};
use super::changes::changes_in;
use super::sweep::{Rules, Sweep};
use crate::analysis::thread::flow::Flow;
use crate::analysis::thread::pipes::PipeLoad;
use crate::isa::{PerPipe, Pipe};
use crate::trace::thread::Isa;
use crate::trace::thread::{
    Slot, Subset, ThreadTrace, Totals, by_engine, cut_into_pieces, estimate_tokens,
};
use crate::trace::{Progress, Span, Ticks};

/// Of the wave slots.
const FULL_OF_WAVES: f64 = 0.75;
/// Of a larger trace, windows are swept that lie evenly apart and hold about so many.
const MOST_TOKENS_SWEPT: u64 = 1 << 22;
const WINDOW_TOKENS: u64 = 1 << 15;
/// A pipe other than those for arithmetic covers waits only if it is this busy, in percent.
const LEAST_COVERING_PERCENT: f64 = 70.0;

/// Cycles are added up over the traced SIMDs, unless they are said to be a CU's.
#[derive(Clone, Debug, Default)]
pub struct TimeUse {
    /// From the first traced wave of each CU to its last.
    pub simd_cycles: f64,
    /// The pipes whose work hides waits, the busiest first.
    pub covering: Vec<Pipe>,
    /// In which a covering pipe works, and none before it.
    pub covered: PerPipe<f64>,
    pub without_waves: f64,
    /// The rest, by row and by what held the wave there.
    pub rows: FxHashMap<(u32, Cause), RowTime>,
    pub wave_cycles: f64,
    pub barrier_wave_cycles: f64,
    /// What the waves that came last to a barrier did while others waited. Only the ratios count.
    pub work_of_late_waves: ByCause,
    /// Of a CU, in which the LDS refused an instruction.
    pub lds_full_cycles: f64,
    /// What the instructions that it took meanwhile need without bank conflicts.
    pub lds_work_while_full: f64,
    pub loops: Vec<LoopTime>,
    /// Whether only a part of the time was swept.
    pub is_sampled: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct RowTime {
    /// Of the wave's own SIMD.
    pub exposed: f64,
    /// Of other SIMDs, whose waves all stood at a barrier meanwhile.
    pub late: f64,
}

/// Those inside it included.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoopTime {
    /// In which any wave of a SIMD is in the loop.
    pub simd_cycles: f64,
    pub cu_cycles: f64,
    pub held: PerPipe<f64>,
    pub iterations: u64,
}

impl LoopTime {
    pub fn busy_share(&self, pipe: Pipe) -> f64 {
        let cycles = if pipe.is_shared() {
            self.cu_cycles
        } else {
            self.simd_cycles
        };
        (self.held[pipe] / cycles.max(1.0)).min(1.0)
    }

    fn add_held(&mut self, other: &Self) {
        self.held = PerPipe::from_fn(|pipe| self.held[pipe] + other.held[pipe]);
    }
}

/// A stretch of one engine's time, on the shared clock.
struct Window<'a> {
    slots: &'a [Slot],
    span: Span,
}

impl TimeUse {
    /// One wave stands for its engine while it runs. Once `progress` is cancelled, the result is
    /// incomplete.
    pub fn of(
        thread: &ThreadTrace,
        flow: &Flow,
        subset: Subset,
        totals: &Totals,
        loads: &PerPipe<PipeLoad>,
        progress: &Progress,
    ) -> Self {
        let models = RowModels::new(thread, totals);
        let covering = covering_pipes(loads);
        let rules = Rules {
            models: &models,
            loops: &flow.loops,
            covering: &covering,
            simds: thread.details.isa.target.traced_simds() as usize,
        };
        let (windows, is_sampled) = choose_windows(thread, subset);
        let empty = || Self {
            loops: vec![LoopTime::default(); flow.loops.all.len()],
            ..Self::default()
        };
        let sweep = |windows: &[Window<'_>]| {
            let mut sums = empty();
            for window in windows.iter().take_while(|_| !progress.is_cancelled()) {
                let span = window.span - thread.trace.node(window.slots[0].node).offset;
                let changes = changes_in(thread, &models, window.slots, span);
                Sweep::run(rules, window.slots, span, &changes, &mut sums);
            }
            sums
        };
        // Added in order, so that rounding does not depend on the number of cores.
        let parts: Vec<Self> = windows.par_chunks(4).map(sweep).collect();
        let mut sums = parts.into_iter().fold(empty(), Self::plus);
        flow.loops
            .add_to_parents(&mut sums.loops, LoopTime::add_held);
        Self {
            covering,
            is_sampled,
            ..sums
        }
    }

    pub fn share(&self, cycles: f64) -> f64 {
        cycles / self.simd_cycles.max(1.0)
    }

    pub fn is_full_of_waves(&self, isa: &Isa) -> bool {
        let architecture = isa.target.architecture();
        architecture
            .is_some_and(|gpu| self.resident_waves() >= FULL_OF_WAVES * f64::from(gpu.wave_slots))
    }

    /// The mean number on a SIMD.
    pub fn resident_waves(&self) -> f64 {
        self.share(self.wave_cycles)
    }

    /// A figure of the rows, added up by cause.
    pub fn by_cause(&self, figure_of: impl Fn(&RowTime) -> f64) -> ByCause {
        let mut sums = ByCause::default();
        for (&(_, cause), time) in &self.rows {
            sums[cause as usize] += figure_of(time);
        }
        sums
    }

    fn plus(mut self, other: Self) -> Self {
        self.simd_cycles += other.simd_cycles;
        self.covered = PerPipe::from_fn(|pipe| self.covered[pipe] + other.covered[pipe]);
        self.without_waves += other.without_waves;
        self.wave_cycles += other.wave_cycles;
        self.barrier_wave_cycles += other.barrier_wave_cycles;
        self.lds_full_cycles += other.lds_full_cycles;
        self.lds_work_while_full += other.lds_work_while_full;
        for (sum, more) in self
            .work_of_late_waves
            .iter_mut()
            .zip(other.work_of_late_waves)
        {
            *sum += more;
        }
        for (key, more) in other.rows {
            let time = self.rows.entry(key).or_default();
            time.exposed += more.exposed;
            time.late += more.late;
        }
        for (time, more) in self.loops.iter_mut().zip(&other.loops) {
            time.simd_cycles += more.simd_cycles;
            time.cu_cycles += more.cu_cycles;
            time.iterations += more.iterations;
            time.add_held(more);
        }
        self
    }
}

fn covering_pipes(loads: &PerPipe<PipeLoad>) -> Vec<Pipe> {
    let percent = |pipe: Pipe| loads[pipe].busy_percent.unwrap_or(0.0);
    let covers = |&pipe: &Pipe| {
        matches!(pipe, Pipe::Matrix | Pipe::Valu) || percent(pipe) >= LEAST_COVERING_PERCENT
    };
    let mut pipes = Vec::from_iter(Pipe::ALL.into_iter().filter(covers));
    pipes.sort_by(|&left, &right| percent(right).total_cmp(&percent(left)));
    pipes
}

/// Returns the windows, and whether they leave any time out.
fn choose_windows(thread: &ThreadTrace, subset: Subset) -> (Vec<Window<'_>>, bool) {
    let (only, span) = thread.engine_and_span(subset);
    let mut engines = Vec::new();
    for slots in by_engine(&thread.details.slots)
        .filter(|slots| only.is_none_or(|engine| engine == slots[0].place.engine))
    {
        let ends = slots
            .iter()
            .flat_map(|slot| [slot.wave_ids().next(), slot.wave_ids().next_back()])
            .flatten();
        let lives = ends.map(|id| {
            let (slot, wave) = thread.wave(id);
            wave.span() + thread.trace.node(slot.node).offset
        });
        let span = lives
            .reduce(Span::hull)
            .unwrap_or_default()
            .intersection(span)
            .intersection(thread.details.bulk);
        if !span.is_empty() {
            engines.push(Window { slots, span });
        }
    }
    let tokens_of = |engine: &Window<'_>| estimate_tokens(&thread.trace, engine.slots, engine.span);
    let stride = engines
        .iter()
        .map(tokens_of)
        .sum::<u64>()
        .div_ceil(MOST_TOKENS_SWEPT)
        .max(1);

    let mut windows = Vec::new();
    let mut skipped = stride / 2;
    for engine in &engines {
        let count = tokens_of(engine).div_ceil(WINDOW_TOKENS).max(1);
        let edge = |nth: u64| {
            engine.span.start
                + Ticks(
                    (i128::from(engine.span.length().0) * i128::from(nth) / i128::from(count))
                        as i64,
                )
        };
        let mut nth = skipped;
        while nth < count {
            let pieces = cut_into_pieces(
                &thread.trace,
                engine.slots,
                Span::new(edge(nth), edge(nth + 1)),
                4 * WINDOW_TOKENS,
            );
            windows.extend(pieces.into_iter().map(|span| Window {
                slots: engine.slots,
                span,
            }));
            nth += stride;
        }
        skipped = nth - count;
    }
    (windows, stride > 1)
}
