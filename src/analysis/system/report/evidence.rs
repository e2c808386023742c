//! What the report learns from each GPU.

use rustc_hash::FxHashMap;

use super::framework::Cases;
use super::idle::{Activity, Idle};
use super::losses::{Losses, Rule};
use super::messages::{Messages, messages_of};
use super::ranges::{RangeSums, range_sums};
use super::{kernels, stretches};
use crate::analysis::report::GpuTime;
use crate::analysis::system::breakdown::{Breakdown, StudiedGpu};
use crate::analysis::system::operators::Labeller;
use crate::analysis::system::work::{Work, distinct};
use crate::trace::Span;
use crate::trace::system::SystemTrace;

#[derive(Default)]
pub struct Evidence {
    pub gpus: Vec<GpuTime>,
    pub idle: Idle,
    pub ranges: RangeSums,
    pub busiest: Option<Span>,
    pub messages: Messages,
    pub judged: Judged,
    /// Whether `judged` is of the steady steps alone.
    pub leaves_out_work: bool,
}

/// What findings are made of.
#[derive(Default)]
pub struct Judged {
    /// The time of the GPUs.
    pub ticks: i128,
    pub losses: Losses,
    pub gaps_by_rule: FxHashMap<Rule, u64>,
    pub cases: Cases,
    /// On one GPU.
    pub most_steps: usize,
}

/// Where the time of some work went.
struct TimeUse {
    gpu: Option<GpuTime>,
    idle: Idle,
    losses: Losses,
}

impl TimeUse {
    fn of(system: &SystemTrace, name: &str, work: &[Work]) -> Self {
        let mut losses = Losses::default();
        let mut gpu = GpuTime::of(name.to_owned(), work, &mut losses);
        let idle = Idle::of(system, work, &mut losses);
        if let Some(gpu) = &mut gpu {
            gpu.unknown = idle
                .sums
                .get(&Activity::LostKernels)
                .map_or(0, |sum| sum.ticks);
        }
        Self { gpu, idle, losses }
    }
}

impl Judged {
    /// `whole` is of all work in the range. It holds unless `leaves_out_work`.
    fn of(
        gpu: &StudiedGpu<'_>,
        whole: &mut TimeUse,
        messages: &Messages,
        leaves_out_work: bool,
    ) -> Self {
        let system = gpu.system;
        let work = &*gpu.in_range();
        let mut judged = Self::default();
        let mut of_steady = None;
        rayon::scope(|scope| {
            if leaves_out_work {
                scope.spawn(|_| of_steady = Some(TimeUse::of(system, &gpu.name, work)));
            }
            if gpu.has_operators {
                let mut labeller = Labeller::new(system, &gpu.tree, &gpu.contexts);
                let cases = &mut judged.cases;
                scope.spawn(move |_| *cases = Cases::of(&mut labeller, work, messages));
            }
            kernels::check(system, system.branch(gpu.branch), work, &mut judged.losses);
            judged.most_steps = distinct(work, |own| own.step).len();
        });
        let time_use = of_steady.as_mut().unwrap_or(whole);
        judged.ticks = time_use.gpu.as_ref().map_or(0, GpuTime::length).into();
        judged.losses.join(std::mem::take(&mut time_use.losses));
        judged.gaps_by_rule = time_use.idle.gaps_by_rule.clone();
        judged
    }
}

impl Evidence {
    pub fn of(mut gpu: StudiedGpu<'_>) -> (Breakdown<'_>, Self) {
        let system = gpu.system;
        let work = gpu.in_range();
        let mut evidence = Self::default();
        let time_use = || {
            let whole = TimeUse::of(system, &gpu.name, &work);
            evidence.busiest = whole
                .gpu
                .as_ref()
                .and_then(|gpu| stretches::busiest_stretch(&work, gpu.length()));
            whole
        };
        let (mut whole, breakdown) = rayon::scope(|scope| {
            scope.spawn(|_| evidence.ranges = range_sums(&work, &gpu.tree));
            scope.spawn(|_| {
                evidence.messages = messages_of(system, &gpu.work, &gpu.tree, &gpu.steps)
            });
            rayon::join(time_use, || gpu.breakdown())
        });
        drop(work);
        // A copy of the steady work would double the memory, so it is picked in place, and last.
        evidence.leaves_out_work = gpu.keep_steady();
        evidence.judged = Judged::of(
            &gpu,
            &mut whole,
            &evidence.messages,
            evidence.leaves_out_work,
        );
        evidence.gpus.extend(whole.gpu);
        evidence.idle = whole.idle;
        (breakdown, evidence)
    }

    pub fn join(mut self, other: Self) -> Self {
        self.gpus.extend(other.gpus);
        self.busiest = self.busiest.or(other.busiest);
        self.idle.join(other.idle);
        for (name, sum) in other.ranges {
            self.ranges.entry(name).or_default().join(sum);
        }
        self.messages.extend(other.messages);
        self.leaves_out_work |= other.leaves_out_work;
        let judged = &mut self.judged;
        judged.ticks += other.judged.ticks;
        judged.losses.join(other.judged.losses);
        for (rule, gaps) in other.judged.gaps_by_rule {
            *judged.gaps_by_rule.entry(rule).or_default() += gaps;
        }
        judged.cases.join(other.judged.cases);
        judged.most_steps = judged.most_steps.max(other.judged.most_steps);
        self
    }
}
