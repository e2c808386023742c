//! How many traced waves are in each state at each time.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;

use crate::analysis::curve::{Curve, Spread};
use crate::trace::thread::{Scope, ThreadTrace, WaveState};
use crate::trace::{NodeId, Progress, Span, Ticks, Time, Trace, lock};

pub const PLOTTED_STATES: [WaveState; 4] = [
    WaveState::Idle,
    WaveState::Exec,
    WaveState::Wait,
    WaveState::Stall,
];

/// Above this many states, the whole trace is kept only as the extremes of buckets of time.
pub const MOST_EXACT_STATES: u64 = 1 << 20;

/// A longer span with more states is split, which bounds the memory and the sorting of each part.
const PART_SIZE: u64 = 1 << 16;

/// Drawn curves reach out to multiples of this many buckets, so that a zoom or a pan can use them
/// again.
const MARGIN_BITS: u32 = 7;

pub type Curves = [Curve; PLOTTED_STATES.len()];
type Counts = [i32; PLOTTED_STATES.len()];
type Steps = Vec<(Time, [Spread; PLOTTED_STATES.len()])>;

pub struct WaveStates {
    lanes: Vec<NodeId>,
    span: Span,
    /// The length of the buckets of `curves`. They are exact if this is 1.
    pub resolution: Ticks,
    pub curves: Curves,
    /// The exact curves that were drawn last, and their span.
    latest: Mutex<(Span, Arc<Curves>)>,
}

impl WaveStates {
    /// `most_steps` bounds the length of the curves. Once `progress` is cancelled, they are
    /// incomplete.
    pub fn of(thread: &ThreadTrace, scope: Scope, most_steps: u64, progress: &Progress) -> Self {
        let trace = &thread.trace;
        let slots = thread.slots_in(scope);
        let lanes: Vec<_> = slots
            .iter()
            .filter_map(|(slot, _)| trace.node(slot.node).companion)
            .collect();
        let span = if let Scope::Wave(wave) = scope {
            thread.wave_span(wave)
        } else {
            thread.details.span
        };
        let extent = trace
            .aligned_extent(&lanes)
            .unwrap_or_default()
            .intersection(span);
        let bucket = extent
            .length()
            .0
            .max(1)
            .cast_unsigned()
            .div_ceil(most_steps)
            .next_power_of_two();
        let level = if trace.events_under(&lanes) <= most_steps {
            0
        } else {
            bucket.ilog2()
        };
        let curves = curves(
            &Counter {
                trace,
                lanes: &lanes,
                level,
                progress,
            },
            span,
        );
        Self {
            lanes,
            span,
            resolution: Ticks(1 << level),
            curves,
            latest: Mutex::default(),
        }
    }

    /// Exact curves that cover at least `span`, and are kept for the next call.
    pub fn exact_around(&self, trace: &Trace, span: Span) -> Arc<Curves> {
        self.kept(span).unwrap_or_else(|| {
            let bits = self.resolution.0.ilog2() + MARGIN_BITS;
            let within = span.intersection(self.span);
            let wider = Span::new(
                within.start.rounded_down(bits),
                within.end.rounded_down(bits) + Ticks(1 << bits),
            );
            let curves = Arc::new(self.exact(trace, wider));
            *lock(&self.latest) = (wider.hull(span), Arc::clone(&curves));
            curves
        })
    }

    /// Those of [`Self::exact_around`], if they cover `span`.
    pub fn kept(&self, span: Span) -> Option<Arc<Curves>> {
        let latest = lock(&self.latest);
        latest.0.contains(span).then(|| Arc::clone(&latest.1))
    }

    /// The curves within `span` alone, from the states themselves.
    pub fn exact(&self, trace: &Trace, span: Span) -> Curves {
        let counter = Counter {
            trace,
            lanes: &self.lanes,
            level: 0,
            progress: &Progress::default(),
        };
        curves(&counter, span.intersection(self.span))
    }
}

fn curves(counter: &Counter<'_>, span: Span) -> Curves {
    let steps = counter.steps(span);
    let end = (span.end, Spread::NONE);
    std::array::from_fn(|state| {
        steps
            .iter()
            .map(|(time, all)| (*time, all[state]))
            .chain([end])
            .collect()
    })
}

struct Counter<'a> {
    trace: &'a Trace,
    lanes: &'a [NodeId],
    level: u32,
    progress: &'a Progress,
}

impl Counter<'_> {
    fn steps(&self, span: Span) -> Steps {
        if span.is_empty() || self.progress.is_cancelled() {
            return Vec::new();
        }
        if span.length().0.cast_unsigned() <= PART_SIZE {
            return self.envelope(span, self.dense_changes(span));
        }
        let estimate = |&id: &NodeId| {
            Some(
                self.trace
                    .lane(id)?
                    .estimate(span - self.trace.node(id).offset),
            )
        };
        if self.lanes.iter().filter_map(estimate).sum::<u64>() <= PART_SIZE {
            return self.envelope(span, self.sparse_changes(span));
        }
        let middle = span.start + Ticks(span.length().0 / 2);
        let (mut early, late) = rayon::join(
            || self.steps(Span::new(span.start, middle)),
            || self.steps(Span::new(middle, span.end)),
        );
        early.extend(late);
        early
    }

    /// Calls `visit` with the index of each state's curve, and its part of `span`.
    fn for_each_state(&self, lane: NodeId, span: Span, mut visit: impl FnMut(usize, Span)) {
        let offset = self.trace.node(lane).offset;
        self.trace
            .for_each_event(lane, span - offset, &mut |_, state| {
                if let Some(index) = (state.class as usize).checked_sub(WaveState::Idle as usize) {
                    visit(
                        index % PLOTTED_STATES.len(),
                        (state.footprint() + offset).intersection(span),
                    );
                }
            });
    }

    fn dense_changes(&self, span: Span) -> impl Iterator<Item = (Time, Counts)> {
        let at = move |time: Time| (time - span.start).0 as usize;
        let add_lanes = |lanes: &[NodeId]| {
            let mut changes = vec![Counts::default(); at(span.end) + 1];
            for &lane in lanes {
                self.for_each_state(lane, span, |state, part| {
                    changes[at(part.start)][state] += 1;
                    changes[at(part.end)][state] -= 1;
                });
            }
            changes
        };
        let add = |mut sum: Vec<Counts>, more: Vec<Counts>| {
            for (sum, more) in sum.as_flattened_mut().iter_mut().zip(more.as_flattened()) {
                *sum += more;
            }
            sum
        };
        let share = self
            .lanes
            .len()
            .div_ceil(rayon::current_num_threads())
            .max(16);
        let changes = self
            .lanes
            .par_chunks(share)
            .map(add_lanes)
            .reduce_with(add)
            .unwrap_or_default();
        (0..)
            .map(move |tick| span.start + Ticks(tick))
            .zip(changes)
            .filter(|(_, it)| *it != Counts::default())
    }

    fn sparse_changes(&self, span: Span) -> impl Iterator<Item = (Time, Counts)> {
        let mut changes = Vec::new();
        for &lane in self.lanes {
            self.for_each_state(lane, span, |state, part| {
                let only =
                    |change| std::array::from_fn(|other| if other == state { change } else { 0 });
                changes.extend([(part.start, only(1)), (part.end, only(-1))]);
            });
        }
        changes.sort_unstable_by_key(|&(time, _)| time);
        changes.dedup_by(|(time, more): &mut (Time, Counts), (first, sum)| {
            (time == first)
                .then(|| {
                    for (sum, more) in sum.iter_mut().zip(more) {
                        *sum += *more;
                    }
                })
                .is_some()
        });
        changes.into_iter()
    }

    /// A step with the extremes of each bucket in which a count changes, and one for the calm after
    /// it.
    fn envelope(&self, span: Span, changes: impl Iterator<Item = (Time, Counts)>) -> Steps {
        let mut counts = Counts::default();
        let spreads = |counts: Counts| counts.map(|count| Spread::of(count as f32));
        let mut steps = vec![(span.start, spreads(counts))];
        for (time, change) in changes.take_while(|&(time, _)| time < span.end) {
            let bucket = time.rounded_down(self.level).max(span.start);
            steps.pop_if(|(calm, _)| *calm > bucket);
            let so_far = steps
                .pop_if(|(start, _)| *start == bucket)
                .map_or(spreads(counts), |(_, it)| it);
            counts = std::array::from_fn(|state| counts[state] + change[state]);
            let now = spreads(counts);
            let joined = std::array::from_fn(|state| so_far[state].join(now[state]));
            steps.push((bucket, if time == bucket { now } else { joined }));
            let calm = time.rounded_down(self.level) + Ticks(1 << self.level);
            steps.extend((self.level > 0 && calm < span.end).then_some((calm, now)));
        }
        steps
    }
}
