//! Finding the few times that lie so far from the rest that they would squeeze it into a pixel.

use super::catalog::{NodeId, Trace};
use super::counter::Counter;
use super::time::{Clock, Span, Ticks, Time};
use super::warnings::{Problem, Warnings};

pub const FAR_TIME: Problem = Problem {
    kind: "far_time",
    effect: "Times lie far from all others, so views open without them and the gaps to them are no idle time",
    remedy: "A clock may have been reset or misread.",
};

/// A time is far if the gap before it is this many times as long as all the rest.
const GAP_FACTOR: i64 = 500;
/// At each end, of the times of a large trace, and as one in so many of a small one.
const MOST_OUTLIERS: u64 = 200;
const RARITY: u64 = 20;
/// So few times say little of how long the whole should be.
const FEW_TIMES: u64 = 20;

/// A shorter gap is an ordinary pause, however short the rest is.
fn least_gap(clock: Clock, times: u64) -> i64 {
    match clock {
        Clock::Nanoseconds if times < FEW_TIMES => 60_000_000_000,
        Clock::Nanoseconds => 500_000_000,
        Clock::Cycles if times < FEW_TIMES => 1_000_000,
        Clock::Cycles => 1,
    }
}

/// The earliest and the latest times of some places, which are on one clock.
pub struct Fringes<Place> {
    times: Vec<(Time, Place)>,
    total: u64,
}

impl<Place: Copy> Fringes<Place> {
    pub fn new() -> Self {
        Self {
            times: Vec::new(),
            total: 0,
        }
    }

    /// Adds the events below a node, on the shared clock.
    pub fn add_events(&mut self, trace: &Trace, node: NodeId, place: Place) {
        let offset = trace.node(node).offset;
        trace.for_each_lane(node, Span::ALL, &mut |lane| {
            let first = self.times.len();
            self.total += 2 * lane.events();
            for ordinals in ends_of(lane.events()) {
                lane.for_each_of(ordinals, |_, event| {
                    self.times.extend(
                        [event.start, event.footprint().end].map(|time| (time + offset, place)),
                    );
                });
            }
            // Tokens are in issue order, so the farthest may be any of them.
            lane.lane
                .extent
                .into_iter()
                .for_each(|extent| self.add_unless_among(first, extent + offset, place));
        });
    }

    pub fn add_samples(&mut self, trace: &Trace, counter: &Counter, place: Place) {
        self.total += counter.samples;
        let samples = ends_of(counter.samples)
            .into_iter()
            .flat_map(|it| trace.samples_at(counter, it));
        self.times
            .extend(samples.map(|sample| (sample.time + counter.offset, place)));
    }

    pub fn add_span(&mut self, span: Span, place: Place) {
        self.add_unless_among(self.times.len(), span, place);
    }

    fn add_unless_among(&mut self, first: usize, span: Span, place: Place) {
        for time in [span.start, span.end] {
            if self.times[first..].iter().all(|(known, _)| *known != time) {
                self.times.push((time, place));
            }
        }
    }

    /// All time but that of the outliers, which are warned of. A side that has none is open.
    pub fn bulk(
        mut self,
        warnings: &Warnings,
        clock: Clock,
        name_of: impl Fn(Place) -> String,
    ) -> Span {
        // One event has two times.
        let most = (self.total / RARITY).clamp(2, MOST_OUTLIERS) as usize;
        if self.times.len() < 3 * most {
            return Span::ALL;
        }
        // Only the ends need an order, since all between them stay in the bulk.
        let time_of = |&(time, _): &(Time, Place)| time;
        let (earliest, _, rest) = self.times.select_nth_unstable_by_key(most, time_of);
        let (_, _, latest) = rest.select_nth_unstable_by_key(rest.len() - most - 1, time_of);
        [earliest, latest]
            .into_iter()
            .for_each(|end| end.sort_by_key(time_of));
        let times = &self.times;
        let mut kept = most..self.times.len() - most;
        let bulk = loop {
            let bulk = Span::new(times[kept.start].0, times[kept.end - 1].0);
            let gap = bulk
                .length()
                .0
                .max(1)
                .saturating_mul(GAP_FACTOR)
                .max(least_gap(clock, self.total));
            let reach = bulk.with_margin(Ticks(gap));
            let grown = times.partition_point(|it| it.0 < reach.start)
                ..times.partition_point(|it| it.0 <= reach.end);
            if std::mem::replace(&mut kept, grown) == kept {
                break bulk;
            }
        };
        let unit = if clock == Clock::Cycles {
            "cycles"
        } else {
            "ns"
        };
        for &(time, place) in times[..kept.start].iter().chain(&times[kept.end..]) {
            warnings.add(
                FAR_TIME,
                1,
                format_args!("{} at {} {unit}", name_of(place), time.0),
            );
        }
        Span::new(
            if kept.start > 0 {
                bulk.start
            } else {
                Span::ALL.start
            },
            if kept.end < times.len() {
                bulk.end + Ticks(1)
            } else {
                Span::ALL.end
            },
        )
    }
}

/// The first and the last positions of so many, each once, and more of them than can be outliers.
fn ends_of(count: u64) -> [std::ops::Range<u64>; 2] {
    let head = count.min(2 * MOST_OUTLIERS);
    [
        0..head,
        count.saturating_sub(2 * MOST_OUTLIERS).max(head)..count,
    ]
}
