//! Giving one GPU's work and idle time to the steps.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Step, StepSource, judge, repeats};
use crate::analysis::system::work::{Part, Work, distinct, with_gaps};
use crate::trace::system::{BranchId, SystemTrace};
use crate::trace::{Span, Time};

const IDLE: usize = 3;

/// The steps of the processes that use this GPU. Sets the step of each piece of work, which is in
/// order of start.
pub fn steps_on_gpu(
    system: &SystemTrace,
    marked: &BTreeMap<BranchId, Vec<Step>>,
    may_guess: bool,
    work: &mut [Work],
) -> Vec<Step> {
    let process_of = |own: &Work| Some(system.track(own.origin?.thread).branch);
    let mut steps = Vec::new();
    for process in distinct(work, process_of) {
        let Some(own_steps) = marked.get(&process) else {
            continue;
        };
        let of_process = work
            .par_iter_mut()
            .filter(|own| process_of(own) == Some(process));
        of_process.for_each(|own| {
            let position = own
                .launch_time(system)
                .and_then(|time| step_at(own_steps, time));
            own.step = position.map(|position| (steps.len() + position) as u32);
        });
        add(system, own_steps.clone(), work, &mut steps);
    }
    if steps.is_empty() && may_guess {
        for source in distinct(work, |own| Some(system.track(own.id.track).place.source)) {
            let own_steps = from_kernels(system, source, steps.len(), work);
            add(system, own_steps, work, &mut steps);
        }
    }
    steps
}

fn step_at(steps: &[Step], time: Time) -> Option<usize> {
    let position = steps
        .partition_point(|step| step.host.is_some_and(|host| host.start <= time))
        .checked_sub(1)?;
    (time < steps[position].host?.end).then_some(position)
}

/// `first` is the position that the first of them will have.
fn from_kernels(system: &SystemTrace, source: usize, first: usize, work: &mut [Work]) -> Vec<Step> {
    let is_own = |own: &Work| system.track(own.id.track).place.source == source;
    let kernels = Vec::from_iter(
        (0..work.len()).filter(|&at| is_own(&work[at]) && work[at].part != Part::Copy),
    );
    let boundaries = repeats::boundaries(&Vec::from_iter(kernels.iter().map(|&at| work[at].name)));
    let mut steps = Vec::new();
    for (position, &[start, end]) in boundaries.array_windows().enumerate() {
        // The copies between two repeats go with the earlier one.
        let is_last = position + 2 == boundaries.len();
        let last = if is_last {
            kernels[end - 1]
        } else {
            kernels[end] - 1
        };
        for own in work[kernels[start]..=last]
            .iter_mut()
            .filter(|own| is_own(own))
        {
            own.step = Some((first + position) as u32);
        }
        steps.push(Step {
            number: position as i64 + 1,
            ..Step::new(source, None, StepSource::Kernels)
        });
    }
    steps
}

/// Measures and judges the steps of one process, and puts them after the `earlier` ones.
fn add(system: &SystemTrace, mut steps: Vec<Step>, work: &[Work], earlier: &mut Vec<Step>) {
    let first = earlier.len();
    let position_of = |own: &Work| (own.step? as usize).checked_sub(first);
    // By step: up to when compute alone, with communication, and with copies too has run.
    let mut reached = vec![[Time(i64::MIN); 3]; steps.len()];
    for own in work {
        let Some(position) = position_of(own) else {
            continue;
        };
        let step = &mut steps[position];
        step.pieces += 1;
        step.gpus = 1;
        step.gpu = Some(step.gpu.map_or(own.span, |span| span.hull(own.span)));
        step.queue.get_or_insert(own.id.track);
        step.last_launch = step.last_launch.max(own.launch_time(system));
        let unions = step.parts.iter_mut().zip(&mut reached[position]);
        for (length, until) in unions.skip(own.part as usize) {
            let from = own.span.start.max(*until);
            *length += (own.span.end - from).0.max(0);
            *until = own.span.end.max(from);
        }
    }
    // Communication counts where no kernel computes, and copies where neither runs.
    for step in &mut steps {
        step.parts[2] -= step.parts[1];
        step.parts[1] -= step.parts[0];
    }
    add_idle(&mut steps, work, position_of);
    judge::judge(system, &mut steps);
    earlier.extend(steps);
}

/// A gap belongs to the step whose work ends it, from the time that the host began that step. What
/// lies before belongs to the steps that the host was in.
fn add_idle(steps: &mut [Step], work: &[Work], position_of: impl Fn(&Work) -> Option<usize>) {
    let mut end = None;
    for (nth, (next, mut gap)) in with_gaps(work).enumerate() {
        end = end.max(Some(next.span.end));
        if nth == 0 {
            gap.start = Span::ALL.start;
        }
        if gap.is_empty() || !next.gap.counts() {
            continue;
        }
        match position_of(next) {
            Some(position) => {
                let step = &mut steps[position];
                let is_first_work = step.gpu.is_some_and(|span| span.start == next.span.start);
                let without_host = if position == 0 && is_first_work {
                    gap.end
                } else {
                    gap.start
                };
                let from = step
                    .host
                    .map_or(without_host, |host| host.start)
                    .clamp(gap.start, gap.end);
                step.parts[IDLE] += (gap.end - from).0;
                share_out(&mut steps[..position], Span::new(gap.start, from));
            }
            // It was queued before the recording, so the host is not what it waits for.
            None if next.origin.is_none() => {}
            None => share_out(steps, gap),
        }
    }
    if let Some(end) = end {
        share_out(steps, Span::new(end, Span::ALL.end));
    }
}

fn share_out(steps: &mut [Step], gap: Span) {
    let first = steps.partition_point(|step| step.host.is_none_or(|host| host.end <= gap.start));
    for step in &mut steps[first..] {
        let Some(host) = step.host.filter(|host| host.start < gap.end) else {
            break;
        };
        step.parts[IDLE] += host.intersection(gap).length().0.max(0);
    }
}
