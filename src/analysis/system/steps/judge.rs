//! Telling the steady steps from warm-up, outliers and those that the capture cuts short.

use std::collections::BTreeSet;

use super::{Phase, Status, Step};
use crate::trace::system::{Domain, SystemTrace, TrackKind, is_launch};
use crate::trace::{Span, Ticks};

/// A first or last step with less of the usual number of kernels and copies is cut.
const LEAST_WORK_SHARE: f64 = 0.9;
/// A step stands out if it is further from the median than both of these allow: a share of the
/// median, and a multiple of the median distance.
const USUAL_SHARE: f64 = 0.25;
const USUAL_DISTANCES: f64 = 5.0;
/// Of only two steps, the first is warm-up if it takes this many times as long.
const WARM_UP_OF_TWO: f64 = 1.5;

/// `steps` are those of one process on one GPU.
pub fn judge(system: &SystemTrace, steps: &mut [Step]) {
    let last_with_work = steps.iter().rposition(|step| step.pieces > 0);
    for (position, step) in steps.iter_mut().enumerate() {
        let is_at_end = Some(position) >= last_with_work;
        step.status =
            if has_lost_kernels(system, step) || is_at_end && has_further_launches(system, step) {
                Status::Cut
            } else if step.pieces == 0 {
                Status::NoWork
            } else {
                Status::Steady
            };
    }
    for phase in BTreeSet::from_iter(steps.iter().map(|step| step.phase)) {
        // These differ with their prompts, so none of them is unusual.
        if matches!(phase, None | Some(Phase::Decode)) {
            let is_alike = |step: &&mut Step| step.phase == phase && step.status == Status::Steady;
            let mut alike = Vec::from_iter(steps.iter_mut().filter(is_alike));
            mark_cut_ends(&mut alike);
            alike.retain(|step| step.status == Status::Steady);
            mark_unusual(&mut alike);
        }
    }
}

fn has_lost_kernels(system: &SystemTrace, step: &Step) -> bool {
    let (Some(host), Some(range)) = (step.host, step.range) else {
        return false;
    };
    let recorded = host - system.track(range.track).offset;
    let lost = system
        .details
        .lost_launches
        .get(&step.source)
        .map_or(&[][..], Vec::as_slice);
    let in_step = lost.partition_point(|&time| time < recorded.end)
        - lost.partition_point(|&time| time < recorded.start);
    in_step as f64 > step.pieces as f64 * (1.0 - LEAST_WORK_SHARE)
}

/// Whether the recording stopped before the kernels of its last launches ran.
fn has_further_launches(system: &SystemTrace, step: &Step) -> bool {
    let Some(host) = step.host else {
        return false;
    };
    let rest = Span::new(
        step.last_launch.map_or(host.start, |time| time + Ticks(1)),
        host.end,
    );
    let mut has_more = false;
    let threads = system.tracks().filter(|(_, track)| {
        Some(track.branch) == step.process && track.kind() == TrackKind::Thread
    });
    for (thread, track) in threads {
        system.for_each_on(thread, rest, |id, event, record| {
            let is_launch = event.class == Domain::Hip as u32
                && event.start + track.offset >= rest.start
                && is_launch(system.name(event.name));
            // A launch for another GPU has its work there.
            let has_work = || {
                system.first_call(record).is_some()
                    || system
                        .locate(id)
                        .is_some_and(|call| !system.flows(&call, 2).work.is_empty())
            };
            has_more = has_more || is_launch && !has_work();
        });
    }
    has_more
}

fn mark_cut_ends(steps: &mut [&mut Step]) {
    if steps.len() < 2 {
        return;
    }
    let usual = median(steps.iter().map(|step| step.pieces as f64));
    // Of two steps, the first may have more work for being the first.
    let ends = if steps.len() == 2 {
        vec![0]
    } else {
        vec![0, steps.len() - 1]
    };
    for end in ends {
        if (steps[end].pieces as f64) < usual * LEAST_WORK_SHARE {
            steps[end].status = Status::Cut;
        }
    }
}

fn mark_unusual(steps: &mut [&mut Step]) {
    let lengths = Vec::from_iter(steps.iter().map(|step| step.length() as f64));
    match lengths[..] {
        [] | [_] => {}
        [first, second] => {
            if first > second * WARM_UP_OF_TWO {
                steps[0].status = Status::WarmUp;
            }
        }
        _ => {
            let usual = median(lengths.iter().copied());
            let distance = median(lengths.iter().map(|length| (length - usual).abs()));
            let tolerance = (usual * USUAL_SHARE).max(distance * USUAL_DISTANCES);
            let mut is_warming_up = true;
            for (step, length) in steps.iter_mut().zip(lengths) {
                is_warming_up &= length - usual > tolerance;
                if is_warming_up {
                    step.status = Status::WarmUp;
                } else if (length - usual).abs() > tolerance {
                    step.status = Status::Outlier;
                }
            }
        }
    }
}

/// Of an even number, the upper of the two in the middle. There is at least one value.
pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}
