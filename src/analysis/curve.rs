//! Step curves that tell their least and greatest value over any span, so that no zoom loses a
//! peak.

use std::ops::Range;

use crate::trace::{Span, Ticks, Time};

const FAN_OUT: usize = 8;

/// A curve with more steps also keeps its values in about so many buckets of one length.
const BUCKETS: usize = 1 << 15;

/// Where a curve has no value, both are NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spread {
    pub min: f32,
    pub max: f32,
}

impl Spread {
    pub const NONE: Self = Self::of(f32::NAN);

    pub const fn of(value: f32) -> Self {
        Self {
            min: value,
            max: value,
        }
    }

    #[inline]
    pub fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
        }
    }

    pub fn is_none(self) -> bool {
        self.max.is_nan()
    }
}

/// A [`Spread`] without NaN, which makes joining two of them two instructions.
#[derive(Clone, Copy, Debug)]
struct Bounds {
    min: f32,
    negated_max: f32,
}

impl Bounds {
    const NONE: Self = Self {
        min: f32::INFINITY,
        negated_max: f32::INFINITY,
    };

    #[inline]
    fn join(self, other: Self) -> Self {
        let lesser = |own: f32, other: f32| if other < own { other } else { own };
        Self {
            min: lesser(self.min, other.min),
            negated_max: lesser(self.negated_max, other.negated_max),
        }
    }

    #[inline]
    fn join_all(self, others: &[Self]) -> Self {
        others.iter().copied().fold(self, Self::join)
    }

    #[inline]
    fn spread(self) -> Spread {
        if self.min > -self.negated_max {
            Spread::NONE
        } else {
            Spread {
                min: self.min,
                max: -self.negated_max,
            }
        }
    }
}

impl From<Spread> for Bounds {
    fn from(spread: Spread) -> Self {
        Self::NONE.join(Self {
            min: spread.min,
            negated_max: -spread.max,
        })
    }
}

#[derive(Clone, Debug, Default)]
pub struct Curve {
    /// Each step lasts until the next.
    times: Vec<Time>,

    levels: Levels,
    buckets: Option<Buckets>,
}

/// Values, and then each level joins [`FAN_OUT`] of the one before.
#[derive(Clone, Debug, Default)]
struct Levels(Vec<Vec<Bounds>>);

/// Spares a wide view the search for each pixel's steps, which misses the CPU's cache every time.
#[derive(Clone, Debug)]
struct Buckets {
    start: Time,
    /// A bucket is `1 << level` ticks long.
    level: u32,
    levels: Levels,
}

impl FromIterator<(Time, Spread)> for Curve {
    /// Steps come in order of time.
    fn from_iter<I: IntoIterator<Item = (Time, Spread)>>(steps: I) -> Self {
        let mut latest = Spread::NONE;
        let changes = steps
            .into_iter()
            .filter(|&(_, value)| std::mem::replace(&mut latest, value) != value);
        let (times, values): (Vec<_>, Vec<_>) =
            changes.map(|(time, it)| (time, Bounds::from(it))).unzip();
        let mut curve = Self {
            times,
            levels: Levels::of(values),
            buckets: None,
        };
        curve.buckets = curve.in_buckets();
        curve
    }
}

impl Curve {
    /// The running sum of `changes` from 0, within `span`. A point within `blur` of the one before
    /// replaces it.
    pub fn of_changes(mut changes: Vec<(Time, f64)>, blur: Ticks, span: Span) -> Self {
        changes.sort_unstable_by_key(|&(time, _)| time);
        let mut steps = vec![(span.start, Spread::of(0.0))];
        let mut value = 0.0;
        for (time, change) in changes.into_iter().take_while(|&(time, _)| time < span.end) {
            value += change;
            let time = time.max(span.start);
            let replaced = steps.pop_if(|(before, _)| time - *before <= blur);
            steps.push((
                replaced.map_or(time, |(before, _)| before),
                Spread::of(value as f32),
            ));
        }
        steps
            .into_iter()
            .chain([(span.end, Spread::NONE)])
            .collect()
    }

    pub fn overall(&self) -> Spread {
        self.levels
            .0
            .last()
            .map_or(Spread::NONE, |level| Bounds::NONE.join_all(level).spread())
    }

    pub fn over(&self, span: Span) -> Spread {
        self.over_each(std::iter::once(span))
            .fold(Spread::NONE, Spread::join)
    }

    /// The spans start in order of time, and lie close together.
    pub fn over_each(&self, spans: impl Iterator<Item = Span>) -> impl Iterator<Item = Spread> {
        let mut first = 0;
        let mut done_until = Time(i64::MIN);
        let mut done_steps = 0;
        spans.map(move |span| {
            // A span most often begins where the one before ended.
            let at_least = if done_until <= span.start {
                done_steps
            } else {
                first
            };
            first = self
                .steps_before(span.start + Ticks(1), at_least)
                .saturating_sub(1);
            done_until = span.end;
            done_steps = self.steps_before(span.end, first);
            self.levels.over(first..done_steps)
        })
    }

    /// Like [`Self::over_each`] for the columns of a picture. Each may take in a little of its
    /// neighbours, but no more than its own length.
    pub fn over_columns(&self, columns: &[Span]) -> Vec<Spread> {
        let shortest = columns
            .iter()
            .map(|column| column.length().0)
            .min()
            .unwrap_or(0);
        match &self.buckets {
            Some(buckets) if shortest >> buckets.level > 0 => {
                columns.iter().map(|&column| buckets.over(column)).collect()
            }
            _ => self.over_each(columns.iter().copied()).collect(),
        }
    }

    fn in_buckets(&self) -> Option<Buckets> {
        let start = *self.times.first().filter(|_| self.times.len() > BUCKETS)?;
        let length = (*self.times.last()? - start).0;
        let level = (length / BUCKETS as i64 + 1)
            .cast_unsigned()
            .next_power_of_two()
            .ilog2();
        let edge = |bucket: i64| start + Ticks(bucket << level);
        // The last bucket lies past all steps, and stands for all time from there on.
        let spans =
            (0..(length >> level) + 2).map(|bucket| Span::new(edge(bucket), edge(bucket + 1)));
        let levels = Levels::of(self.over_each(spans).map(Bounds::from).collect());
        Some(Buckets {
            start,
            level,
            levels,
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
}

impl Buckets {
    fn over(&self, span: Span) -> Spread {
        if span.end <= self.start {
            return Spread::NONE;
        }
        let last = self.levels.0[0].len() as i64 - 1;
        let bucket = |time: Time| ((time - self.start).0 >> self.level).clamp(0, last) as usize;
        self.levels
            .over(bucket(span.start)..bucket(span.end - Ticks(1)) + 1)
    }
}

impl Levels {
    fn of(values: Vec<Bounds>) -> Self {
        let coarser = |finer: &Vec<Bounds>| {
            (finer.len() > 1)
                .then(|| Vec::from_iter(finer.chunks(FAN_OUT).map(|it| Bounds::NONE.join_all(it))))
        };
        Self(std::iter::successors(Some(values), coarser).collect())
    }

    fn over(&self, Range { mut start, mut end }: Range<usize>) -> Spread {
        let mut found = Bounds::NONE;
        for level in &self.0 {
            let inner_start = start.div_ceil(FAN_OUT);
            let inner_end = end / FAN_OUT;
            if inner_start >= inner_end {
                return found.join_all(&level[start..end]).spread();
            }
            let before = Bounds::NONE.join_all(&level[start..inner_start * FAN_OUT]);
            found = found
                .join(before)
                .join(Bounds::NONE.join_all(&level[inner_end * FAN_OUT..end]));
            start = inner_start;
            end = inner_end;
        }
        found.spread()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_column_has_all_its_own_values_and_none_from_far_away() {
        let mut random = fastrand::Rng::with_seed(5);
        let steps = (0..100_000).map(|step| (Time(1000 + 7 * step), Spread::of(random.f32())));
        let curve = Curve::from_iter(steps);
        assert!(curve.buckets.is_some());
        let columns = Vec::from_iter(
            (0..15_000).map(|column| Span::new(Time(50 * column), Time(50 * column + 50))),
        );
        for (column, drawn) in columns.iter().zip(curve.over_columns(&columns)) {
            let exact = curve.over(*column);
            let near = curve.over(column.with_margin(column.length()));
            assert_eq!(drawn.is_none(), exact.is_none());
            assert!(
                exact.is_none() || drawn.join(exact) == drawn && near.join(drawn) == near,
                "{column:?}"
            );
        }
    }
}
