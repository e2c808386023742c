//! The figures of a kernel's loops that two kernels can be compared by.

use std::ops::Range;

use crate::analysis::report::{Verdict, ratio};
use crate::analysis::thread::flow::{Flow, loop_costs};
use crate::analysis::thread::limiter::{LoopTime, TimeUse, verdict};
use crate::analysis::thread::line_costs::sample_costs;
use crate::analysis::thread::pipes::pipe_loads;
use crate::analysis::thread::registers::RegisterUse;
use crate::isa::{Kind, PerPipe, Pipe, Space};
use crate::trace::Progress;
use crate::trace::thread::{Cut, Isa, Subset, ThreadTrace};

/// The other loops cost too little to be worth a pair.
const MOST_LOOPS: usize = 64;

/// Counts are for one iteration of one wave, with the loops inside it.
pub struct LoopProfile {
    pub rows: Range<usize>,
    pub first_line: u32,
    pub last_line: u32,
    pub depth: u32,
    pub is_main: bool,
    /// `None` for PC samples, as are `cycles_per_iteration` and `time`.
    pub iterations: Option<u64>,
    pub cycles_per_iteration: Option<f64>,
    /// Of the waves' time.
    pub share: f64,
    pub time: Option<LoopTime>,
    pub instructions: PerPipe<f64>,
    pub spills: f64,
    /// Of the matrix instructions.
    pub flops: f64,
    /// To and from global memory, if all lanes are active.
    pub bytes: f64,
    /// VGPRs and AGPRs.
    pub peak_registers: Option<u32>,
}

impl LoopProfile {
    /// The cycles of a SIMD, which unlike those of a wave do not grow with the waves that share it.
    pub fn simd_cycles_per_iteration(&self) -> Option<f64> {
        self.time
            .filter(|time| time.iterations > 0)
            .map(|time| time.simd_cycles / time.iterations as f64)
    }

    pub fn cycles_per_mflop(&self) -> Option<f64> {
        Some(self.simd_cycles_per_iteration()? / self.flops * 1e6).filter(|_| self.flops > 0.0)
    }

    pub fn cycles_per_kib(&self) -> Option<f64> {
        Some(self.simd_cycles_per_iteration()? / self.bytes * 1024.0).filter(|_| self.bytes > 0.0)
    }

    pub fn flops_per_byte(&self) -> Option<f64> {
        (self.flops > 0.0 && self.bytes > 0.0).then(|| self.flops / self.bytes)
    }

    pub fn busy_share(&self, pipe: Pipe) -> Option<f64> {
        self.time.map(|time| time.busy_share(pipe))
    }
}

pub struct KernelProfile {
    /// Those that ran, in the order of the listing.
    pub loops: Vec<LoopProfile>,
    pub limiter: Option<Verdict>,
    /// The mean number on a SIMD.
    pub resident_waves: Option<f64>,
}

impl KernelProfile {
    pub fn of(thread: &ThreadTrace, subset: Subset, progress: &Progress) -> Self {
        let isa = &thread.details.isa;
        let flow = Flow::of(thread);
        let registers = RegisterUse::of(thread, &flow);
        let totals = thread.totals(subset, Cut::Tokens, progress);
        let costs = totals.by_row(isa);
        let loads = pipe_loads(thread, subset, &costs);
        let time = TimeUse::of(thread, &flow, subset, &totals, &loads, progress);
        let loop_costs = loop_costs(thread, &flow, subset, progress);
        let mut loops = Vec::new();
        for index in costliest_loops(|index| loop_costs.share_of(index), &flow) {
            let iterations = loop_costs.loops[index].iterations;
            loops.push(LoopProfile {
                iterations: Some(iterations),
                cycles_per_iteration: loop_costs.cycles_per_iteration(index),
                share: loop_costs.share_of(index),
                time: Some(time.loops[index]),
                ..profile_of_code(isa, &flow, &registers, index, |row| {
                    ratio(costs[row].hits, iterations)
                })
            });
        }
        Self {
            loops,
            limiter: verdict(thread, &flow, subset, &time, &loads),
            resident_waves: Some(time.resident_waves()),
        }
    }

    /// Samples do not count executions, so each line of a loop counts once.
    pub fn of_samples(isa: &Isa) -> Self {
        let flow = Flow::of_samples(isa);
        let costs = sample_costs(isa);
        let samples = flow.loops.sums(|row| costs[row].cost.hits);
        let all: i128 = costs.iter().map(|line| i128::from(line.cost.hits)).sum();
        let share_of = |index: usize| ratio(samples[index], all);
        let profile_of = |index| LoopProfile {
            share: share_of(index),
            ..profile_of_code(isa, &flow, &RegisterUse::default(), index, |_| 1.0)
        };
        Self {
            loops: costliest_loops(share_of, &flow)
                .into_iter()
                .map(profile_of)
                .collect(),
            limiter: None,
            resident_waves: None,
        }
    }

    pub fn main_loop(&self) -> Option<&LoopProfile> {
        self.loops.iter().find(|own| own.is_main)
    }
}

fn costliest_loops(share_of: impl Fn(usize) -> f64, flow: &Flow) -> Vec<usize> {
    let mut indexes =
        Vec::from_iter((0..flow.loops.all.len()).filter(|&index| share_of(index) > 0.0));
    indexes.sort_by(|&left, &right| share_of(right).total_cmp(&share_of(left)));
    indexes.truncate(MOST_LOOPS);
    indexes.sort_unstable();
    indexes
}

/// `runs_of` says how often an iteration runs a row.
fn profile_of_code(
    isa: &Isa,
    flow: &Flow,
    registers: &RegisterUse,
    index: usize,
    runs_of: impl Fn(usize) -> f64,
) -> LoopProfile {
    let own = &flow.loops.all[index];
    let lanes = f64::from(isa.wave_size());
    let mut profile = LoopProfile {
        rows: own.rows.clone(),
        first_line: isa.rows()[own.rows.start].line,
        last_line: isa.rows()[own.rows.end - 1].line,
        depth: own.depth,
        is_main: flow.main_loop == Some(index),
        iterations: None,
        cycles_per_iteration: None,
        share: 0.0,
        time: None,
        instructions: PerPipe::default(),
        spills: 0.0,
        flops: 0.0,
        bytes: 0.0,
        peak_registers: flow
            .loops
            .body(index)
            .filter_map(|row| Some(registers.live.get(row)?.vector()))
            .max(),
    };
    for row in flow.loops.body(index) {
        let runs = runs_of(row);
        let kind = isa.kind(row);
        if let Some(pipe) = kind.pipe() {
            profile.instructions[pipe] += runs;
        }
        match kind {
            _ if registers.is_spill(row) || isa.operations()[row].is_spill => {
                profile.spills += runs
            }
            Kind::Matrix(Some(shape)) => profile.flops += runs * shape.flops() as f64,
            Kind::Memory(memory) if memory.space == Space::Global => {
                profile.bytes += runs * lanes * f64::from(memory.bytes)
            }
            _ => {}
        }
    }
    profile
}
