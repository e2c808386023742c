//! What the report learns from each GPU.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::framework::Cases;
use super::idle::{Activity, Idle};
use super::losses::{Losses, Rule};
use super::messages::{Messages, messages_of};
use super::ranges::{RangeSums, range_sums};
use super::{kernels, stretches};
use crate::analysis::report::GpuTime;
use crate::analysis::system::breakdown::StudiedGpu;
use crate::analysis::system::operators::Labeller;
use crate::analysis::system::work::{self, Work};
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

impl Evidence {
    pub fn of(gpu: &StudiedGpu<'_>) -> Self {
        let system = gpu.system;
        let work = &*gpu.in_range();
        let leaves_out_work = gpu.leaves_out_work();
        let steady = leaves_out_work.then(|| work::only(work, |own| gpu.is_steady(own)));
        let judged_work = steady.as_deref().unwrap_or(work);
        let messages = messages_of(system, &gpu.work, &gpu.tree, &gpu.steps);
        let use_of_time = || {
            let whole = TimeUse::of(system, &gpu.name, work);
            (
                whole,
                steady
                    .as_deref()
                    .map(|steady| TimeUse::of(system, &gpu.name, steady)),
            )
        };
        let judge_work = || {
            let mut judged = Judged::default();
            kernels::check(
                system,
                system.branch(gpu.branch),
                judged_work,
                &mut judged.losses,
            );
            if gpu.has_operators {
                judged.cases = Cases::of(
                    &mut Labeller::new(system, &gpu.tree, &gpu.contexts),
                    judged_work,
                    &messages,
                );
            }
            judged.most_steps =
                BTreeSet::from_iter(judged_work.iter().filter_map(|own| own.step)).len();
            (judged, range_sums(work, &gpu.tree))
        };
        let ((mut whole, mut of_steady), (mut judged, ranges)) =
            rayon::join(use_of_time, judge_work);
        let time_use = of_steady.as_mut().unwrap_or(&mut whole);
        judged.ticks = time_use.gpu.as_ref().map_or(0, GpuTime::length).into();
        judged.losses.join(std::mem::take(&mut time_use.losses));
        judged.gaps_by_rule = time_use.idle.gaps_by_rule.clone();
        Self {
            busiest: whole
                .gpu
                .as_ref()
                .and_then(|gpu| stretches::busiest_stretch(work, gpu.length())),
            gpus: Vec::from_iter(whole.gpu),
            idle: whole.idle,
            ranges,
            messages,
            judged,
            leaves_out_work,
        }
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
