//! Step curves that tell their least and greatest value over any span, so that no zoom loses a peak.

use std::ops::Range;

use crate::trace::{Span, Ticks, Time};

const FAN_OUT: usize = 8;

/// Where a curve has no value, both are NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub min: f32,
    pub max: f32,
}

impl Spread {
    pub const NONE: Self = Self::of(f32::NAN);

    pub const fn of(value: f32) -> Self {
        Self { min: value, max: value }
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn is_none(self) -> bool {
        self.max.is_nan()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// Each step lasts until the next.
    times: Vec<Time>,
    /// The steps' values, and then each level joins [`FAN_OUT`] of the one before.
    levels: Vec<Vec<Spread>>,
}

impl FromIterator<(Time, Spread)> for Curve {
    /// Steps come in order of time.
    fn from_iter<I: IntoIterator<Item = (Time, Spread)>>(steps: I) -> Self {
        let mut latest = Spread::NONE;
        let changes = steps.into_iter().filter(|&(_, value)| std::mem::replace(&mut latest, value) != value);
        let (times, values): (Vec<_>, Vec<_>) = changes.unzip();
        let coarser = |finer: &Vec<Spread>| {
            (finer.len() > 1).then(|| finer.chunks(FAN_OUT).map(joined).collect::<Vec<_>>())
        };
        Self { times, levels: std::iter::successors(Some(values), coarser).collect() }
    }
}

fn joined(values: &[Spread]) -> Spread {
    values.iter().copied().fold(Spread::NONE, Spread::join)
}

impl Curve {
    /// The running sum of `changes` from 0, within `span`. A point within `blur` of the one before replaces it.
    pub fn of_changes(mut changes: Vec<(Time, f64)>, blur: Ticks, span: Span) -> Self {
        changes.sort_unstable_by_key(|&(time, _)| time);
        let (mut steps, mut value) = (vec![(span.start, Spread::of(0.0))], 0.0);
        for (time, change) in changes.into_iter().take_while(|&(time, _)| time < span.end) {
            value += change;
            let time = time.max(span.start);
            let replaced = steps.pop_if(|(before, _)| time - *before <= blur);
            steps.push((replaced.map_or(time, |(before, _)| before), Spread::of(value as f32)));
        }
        steps.into_iter().chain([(span.end, Spread::NONE)]).collect()
    }

    pub fn overall(&self) -> Spread {
        self.levels.last().map_or(Spread::NONE, |level| joined(level))
    }

    pub fn over(&self, span: Span) -> Spread {
        self.over_each(std::iter::once(span)).fold(Spread::NONE, Spread::join)
    }

    /// The spans start in order of time, and lie close together.
    pub fn over_each(&self, spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Spread> {
        let mut first = 0;
        spans.map(move |span| {
            first = self.steps_before(span.start + Ticks(1), first).saturating_sub(1);
            self.over_steps(first..self.steps_before(span.end, first))
        })
    }

    /// Gallops from `at_least`, since the answer is usually near.
    fn steps_before(&self, time: Time, at_least: usize) -> usize {
        let rest = &self.times[at_least..];
        let mut reach = 2;
        while rest.get(reach).is_some_and(|&other| other < time) {
            reach *= 4;
        }
        at_least + rest[..reach.min(rest.len())].partition_point(|&other| other < time)
    }

    fn over_steps(&self, Range { mut start, mut end }: Range<usize>) -> Spread {
        let mut found = Spread::NONE;
        for level in &self.levels {
            let (inner_start, inner_end) = (start.div_ceil(FAN_OUT), end / FAN_OUT);
            if inner_start >= inner_end {
                return found.join(joined(&level[start..end]));
            }
            found = found
                .join(joined(&level[start..inner_start * FAN_OUT]))
                .join(joined(&level[inner_end * FAN_OUT..end]));
            (start, end) = (inner_start, inner_end);
        }
        found
    }
}
