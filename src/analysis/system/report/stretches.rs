//! Stretches in a GPU's work, which is in order of start: runs of short kernels, and the steady
//! loop.

use rustc_hash::FxHashMap;

use super::losses::{Losses, Rule};
use crate::analysis::system::work::{GapKind, Part, Work, with_gaps};
use crate::table::Spot;
use crate::text::format::nanoseconds;
use crate::trace::Span;

/// A launch-bound run has so many short pieces of work in a row, and idles a quarter of its time.
const LEAST_RUN: usize = 12;
const SHORT_WORK_NS: i64 = 25_000;
const SHORT_GAP_NS: i64 = 150_000;
const LEAST_PAUSE_NS: i64 = 10_000_000;
const LEAST_LOOP_CALLS: usize = 5;

/// Where a few long pauses take most of the time: the stretch between them that has most kernel
/// time.
pub fn busiest_stretch(work: &[Work], length: i64) -> Option<Span> {
    let least_pause = (length / 50).max(LEAST_PAUSE_NS);
    let mut stretches = Vec::<(i64, Span)>::new();
    let mut paused = 0;
    for (own, gap) in with_gaps(work) {
        let compute = if own.part == Part::Copy {
            0
        } else {
            own.span.length().0
        };
        match stretches
            .last_mut()
            .filter(|_| gap.length().0 < least_pause)
        {
            Some((busy, stretch)) => {
                *busy = busy.saturating_add(compute);
                *stretch = stretch.hull(own.span);
            }
            None => {
                stretches.push((compute, own.span));
                paused += if own.gap.counts() { gap.length().0 } else { 0 };
            }
        }
    }
    stretches
        .into_iter()
        .max_by_key(|&(busy, _)| busy)
        .filter(|_| paused > length / 2)
        .map(|(_, stretch)| stretch)
}

/// As positions in `work`. Also adds their gaps to `losses`.
pub fn launch_bound_runs(work: &[Work], losses: &mut Losses) -> Vec<std::ops::Range<usize>> {
    let mut runs = Vec::new();
    let mut first = 0;
    let mut idle = 0;
    let mut launched = 0;
    for (at, next) in with_gaps(work).map(Some).chain([None]).enumerate() {
        let short = next.filter(|(own, _)| own.span.length().0 < SHORT_WORK_NS);
        let is_short_idle = |own: &Work, gap: Span| {
            gap.length().0 < SHORT_GAP_NS && own.gap.counts() && own.gap != GapKind::LostKernels
        };
        if let Some((own, gap)) = short.filter(|&(own, gap)| at > first && is_short_idle(own, gap))
        {
            idle += gap.length().0;
            launched += u64::from(
                own.origin
                    .and_then(|it| it.call)
                    .is_some_and(|(_, end)| end <= gap.start),
            );
            continue;
        }
        if let Some(span) = work[first..at].iter().map(|it| it.span).reduce(Span::hull)
            && at - first >= LEAST_RUN
            && idle >= span.length().0 / 4
        {
            let count = (at - first) as i64;
            let queued = if launched * 2 > count.cast_unsigned() {
                ", though they were queued already"
            } else {
                ""
            };
            let detail = || {
                format!(
                    "in its longest run, {count} of {} each lie {} apart{queued}",
                    nanoseconds((span.length().0 - idle) / count),
                    nanoseconds(idle / (count - 1))
                )
            };
            losses.add(
                Rule::LaunchBound,
                Some(work[first].name),
                idle,
                Spot::Span(span, Some(work[first].id.track)),
                detail,
            );
            runs.push(first..at);
        }
        first = at + usize::from(short.is_none());
        idle = 0;
        launched = 0;
    }
    runs
}

/// From a fifth of the way through the calls of the costliest repeated kernel, to the last of them.
pub fn steady_span(work: &[Work]) -> Span {
    let mut sums = FxHashMap::<u32, (i64, usize)>::default();
    let kernels = || work.iter().filter(|it| it.part == Part::Compute);
    for own in kernels() {
        let (ticks, calls) = sums.entry(own.name).or_default();
        *ticks = ticks.saturating_add(own.span.length().0);
        *calls += 1;
    }
    let costliest = sums
        .into_iter()
        .filter(|(_, (_, calls))| *calls >= LEAST_LOOP_CALLS)
        .map(|(name, sum)| (sum, name))
        .max();
    let hull = |((_, calls), name): ((_, usize), u32)| {
        kernels()
            .filter(|it| it.name == name)
            .skip(calls / 5)
            .map(|it| it.span)
            .reduce(Span::hull)
    };
    costliest.and_then(hull).unwrap_or_default()
}
