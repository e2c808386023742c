//! The counters of a thread trace: their samples, their period, and their curves.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use crate::analysis::counter_row::CounterRow;
use crate::analysis::curve::Curve;
use crate::trace::thread::{CounterPlace, ThreadTrace, UNNAMED_COUNTER};
use crate::trace::{Counter, Sample, Span, Ticks, Time, Trace};

const UNNAMED_ACTIVITY: &str = "Utilisation needs the activity counters by name, and this trace does not name its counters. The ui_output folder that rocprofv3 decodes does.";
const HOW_TO_RECORD_ACTIVITY: &str = "Utilisation needs the activity counters, which this trace lacks. Record it with `rocprofv3 --att --att-activity 10`.";
pub const HOW_TO_RECORD_COUNTERS: &str = "This trace has no counters. Record it with `rocprofv3 --att --att-activity 10`, or choose up to eight with `--att-perfcounter-ctrl 3 --att-perfcounters \"SQ_INST_LEVEL_VMEM\"`.";

const SHORTEST_PERIOD: Ticks = Ticks(32);
const LONGEST_PERIOD: Ticks = Ticks(4096);

/// For a trace whose activity counters are not found.
pub fn why_no_activity(thread: &ThreadTrace) -> &'static str {
    let counters = thread.trace.counters();
    let are_unnamed = !counters.is_empty()
        && counters
            .iter()
            .all(|counter| counter.name.starts_with(UNNAMED_COUNTER));
    if are_unnamed {
        UNNAMED_ACTIVITY
    } else {
        HOW_TO_RECORD_ACTIVITY
    }
}

/// The CUs of an engine are sampled one after another, within this many cycles of the next.
const SAME_MOMENT: Ticks = Ticks(4);

/// Of the recorded samples, in order of name and place.
pub fn counter_rows(trace: &Trace) -> Vec<CounterRow<'_>> {
    let mut rows: Vec<_> = trace
        .counters()
        .iter()
        .filter_map(|counter| counter_row(trace, counter))
        .collect();
    rows.sort_by_key(|row| row.name);
    rows
}

fn counter_row<'a>(trace: &Trace, counter: &'a Counter) -> Option<CounterRow<'a>> {
    let extremes = trace.extremes(counter, Span::ALL)?;
    let sum: f64 = trace
        .samples(counter, Span::ALL)
        .map(|sample| sample.value)
        .sum();
    Some(CounterRow {
        name: &counter.name,
        track: &counter.track,
        unit: if counter.name.contains("_LEVEL") {
            "level"
        } else {
            "count"
        },
        samples: counter.samples,
        min: extremes.min,
        max: extremes.max,
        mean: sum / counter.samples as f64,
    })
}

/// The name that plots and derived counters use.
pub fn short_name(name: &str) -> &str {
    name.strip_prefix("SQ_").unwrap_or(name)
}

/// The samples of one counter on one CU, on the shared clock.
pub struct Series {
    pub place: CounterPlace,
    pub samples: Vec<Sample>,
}

/// What a CU counts after its last sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Zero,
    /// As ROCprof Compute Viewer has it, whose peaks the Summary gives.
    LastValue,
}

pub struct Counters {
    /// Short names, by number.
    pub names: BTreeMap<u32, String>,
    pub series: Vec<Series>,
    /// It is not recorded, but measured from the gaps between all samples.
    pub period: Ticks,
    /// From the first sample to one period after the last.
    pub span: Span,
}

impl Counters {
    pub fn of(thread: &ThreadTrace) -> Self {
        let trace = &thread.trace;
        let places = &thread.details.counter_places;
        let load = |(counter, &place): (&Counter, &CounterPlace)| {
            let aligned = |sample: Sample| Sample {
                time: sample.time + counter.offset,
                ..sample
            };
            Series {
                place,
                samples: trace.samples(counter, Span::ALL).map(aligned).collect(),
            }
        };
        let series: Vec<Series> = trace.counters().par_iter().zip(places).map(load).collect();
        let names = places.iter().zip(trace.counters());
        let period = period(&series);
        let extents = series
            .iter()
            .filter_map(|it| Some(Span::new(it.samples.first()?.time, it.samples.last()?.time)));
        let span = extents
            .reduce(Span::hull)
            .map(|span| Span::new(span.start, span.end + period));
        Self {
            names: names
                .map(|(place, it)| (place.number, short_name(&it.name).to_owned()))
                .collect(),
            series,
            period,
            span: span.unwrap_or_default(),
        }
    }

    /// Drops the other samples. The period and the span stay those of the whole trace.
    pub fn retain(&mut self, span: Span, is_wanted: impl Fn(CounterPlace) -> bool) {
        self.series.retain(|series| is_wanted(series.place));
        for series in &mut self.series {
            series
                .samples
                .retain(|sample| span.overlaps(Span::instant(sample.time)));
        }
    }

    pub fn number_of(&self, name: &str) -> Option<u32> {
        self.names
            .iter()
            .find(|(_, other)| *other == short_name(name))
            .map(|(&number, _)| number)
    }

    pub fn series_of(&self, number: u32) -> impl Iterator<Item = &Series> {
        self.series
            .iter()
            .filter(move |series| series.place.number == number)
    }

    /// The sum over all CUs of each one's latest value.
    pub fn curve(&self, number: u32, ending: Ending) -> Curve {
        let mut changes = Vec::new();
        for series in self.series_of(number) {
            let mut latest = 0.0;
            for (time, value) in with_zeros(&series.samples, self.period, ending) {
                changes.push((time, value - std::mem::replace(&mut latest, value)));
            }
        }
        Curve::of_changes(changes, SAME_MOMENT, self.span)
    }
}

/// Files leave out samples that are all zeros. This puts one at the start of each such gap.
pub fn with_zeros(
    samples: &[Sample],
    period: Ticks,
    ending: Ending,
) -> impl Iterator<Item = (Time, f64)> {
    samples.iter().enumerate().flat_map(move |(index, sample)| {
        let due = sample.time + period;
        let is_missing = samples
            .get(index + 1)
            .map_or(ending == Ending::Zero, |next| next.time > due);
        [(sample.time, sample.value)]
            .into_iter()
            .chain(is_missing.then_some((due, 0.0)))
    })
}

fn period(series: &[Series]) -> Ticks {
    let mut shortest = BTreeMap::<u32, BTreeMap<u32, Ticks>>::new();
    for Series { place, samples } in series {
        let gaps = samples.windows(2).map(|pair| pair[1].time - pair[0].time);
        let of_engine = shortest
            .entry(place.number / 4)
            .or_default()
            .entry(place.engine)
            .or_insert(LONGEST_PERIOD);
        *of_engine = gaps
            .filter(|&gap| gap >= SHORTEST_PERIOD)
            .fold(*of_engine, Ticks::min);
    }
    likelier(
        shortest
            .into_values()
            .map(|engines| likelier(engines.into_values().collect()))
            .collect(),
    )
}

/// One late sample makes the next gap a little short, so a slightly longer runner-up wins.
fn likelier(periods: BTreeSet<Ticks>) -> Ticks {
    let mut periods = periods.into_iter();
    let shortest = periods.next().unwrap_or(LONGEST_PERIOD);
    periods
        .next()
        .filter(|next| next.0 * 7 <= shortest.0 * 8)
        .unwrap_or(shortest)
}
