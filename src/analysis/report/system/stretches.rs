//! Stretches in a GPU's work, which is in order of start: runs of short kernels, the steady loop, and processes.

use rustc_hash::FxHashMap;

use super::stakes::{Rule, Stakes};
use super::work::{Part, Work};
use crate::analysis::format::nanoseconds;
use crate::analysis::tabulation::Spot;
use crate::trace::system::SystemTrace;
use crate::trace::{Span, Time};

/// A launch-bound run has so many short pieces of work in a row, and idles a quarter of its time.
const LEAST_RUN: usize = 12;
const SHORT_WORK_NS: i64 = 25_000;
const SHORT_GAP_NS: i64 = 150_000;
const LEAST_PAUSE_NS: i64 = 10_000_000;
const LEAST_LOOP_CALLS: usize = 5;

/// Each piece of work with the gap before it, which may be empty.
pub fn with_gaps(work: &[Work]) -> impl Iterator<Item = (&Work, Span)> {
    work.iter().scan(work.first().map_or(Time(0), |it| it.span.start), |reached, own| {
        let gap = Span::new(own.span.start.min(*reached), own.span.start);
        *reached = own.span.end.max(*reached);
        Some((own, gap))
    })
}

/// The positions before which all processes so far have done their last work.
pub fn firsts_of_runs(system: &SystemTrace, work: &[Work]) -> Vec<usize> {
    let source = |own: &Work| system.track(own.id.track).place.source;
    let (mut lasts, mut reached) =
        (vec![0; system.details.tracks.iter().map(|it| it.place.source + 1).max().unwrap_or(0)], 0);
    work.iter().enumerate().for_each(|(at, own)| lasts[source(own)] = at);
    let is_first = |&at: &usize| {
        let is_first = at > reached;
        reached = reached.max(lasts[source(&work[at])]);
        is_first
    };
    (0..work.len()).filter(is_first).collect()
}

/// Where a few long pauses take most of the time: the stretch between them that has most kernel time.
pub fn busiest_stretch(work: &[Work], span: Span) -> Option<Span> {
    let (least_pause, mut stretches, mut paused) =
        ((span.length().0 / 50).max(LEAST_PAUSE_NS), Vec::<(i64, Span)>::new(), 0);
    for (own, gap) in with_gaps(work) {
        let compute = if own.part == Part::Copy { 0 } else { own.span.length().0 };
        match stretches.last_mut().filter(|_| gap.length().0 < least_pause) {
            Some((busy, stretch)) => {
                (*busy, *stretch) = (busy.saturating_add(compute), stretch.hull(own.span))
            }
            None => {
                stretches.push((compute, own.span));
                paused += gap.length().0;
            }
        }
    }
    stretches
        .into_iter()
        .max_by_key(|&(busy, _)| busy)
        .filter(|_| paused > span.length().0 / 2)
        .map(|(_, stretch)| stretch)
}

/// As positions in `work`. Also puts their gaps at stake.
pub fn launch_bound_runs(work: &[Work], stakes: &mut Stakes) -> Vec<std::ops::Range<usize>> {
    let (mut runs, mut first, mut idle, mut launched) = (Vec::new(), 0, 0, 0);
    for (at, next) in with_gaps(work).map(Some).chain([None]).enumerate() {
        let short = next.filter(|(own, _)| own.span.length().0 < SHORT_WORK_NS);
        if let Some((own, gap)) = short.filter(|(_, gap)| at > first && gap.length().0 < SHORT_GAP_NS) {
            idle += gap.length().0;
            launched += u64::from(own.origin.and_then(|it| it.call).is_some_and(|(_, end)| end <= gap.start));
            continue;
        }
        if let Some(span) = work[first..at].iter().map(|it| it.span).reduce(Span::hull)
            && at - first >= LEAST_RUN
            && idle >= span.length().0 / 4
        {
            let count = (at - first) as i64;
            let queued =
                if launched * 2 > count.cast_unsigned() { ", though they were queued already" } else { "" };
            let detail = || {
                format!(
                    "in its longest run, {count} of {} each lie {} apart{queued}",
                    nanoseconds((span.length().0 - idle) / count),
                    nanoseconds(idle / (count - 1))
                )
            };
            stakes.add(
                Rule::LaunchBound,
                Some(work[first].name),
                idle,
                Spot::Span(span, Some(work[first].id.track)),
                detail,
            );
            runs.push(first..at);
        }
        (first, idle, launched) = (at + usize::from(short.is_none()), 0, 0);
    }
    runs
}

/// From a fifth of the way through the calls of the costliest repeated kernel, to the last of them.
pub fn steady_span(work: &[Work]) -> Span {
    let (mut sums, kernels) =
        (FxHashMap::<u32, (i64, usize)>::default(), || work.iter().filter(|it| it.part == Part::Compute));
    for own in kernels() {
        let (ticks, calls) = sums.entry(own.name).or_default();
        (*ticks, *calls) = (ticks.saturating_add(own.span.length().0), *calls + 1);
    }
    let costliest = sums
        .into_iter()
        .filter(|(_, (_, calls))| *calls >= LEAST_LOOP_CALLS)
        .map(|(name, sum)| (sum, name))
        .max();
    let hull = |((_, calls), name): ((_, usize), u32)| {
        kernels().filter(|it| it.name == name).skip(calls / 5).map(|it| it.span).reduce(Span::hull)
    };
    costliest.and_then(hull).unwrap_or_default()
}
