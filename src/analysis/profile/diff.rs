//! Two workloads, or two kernels of one, metric by metric.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::limiter::limiter;
use super::metrics::{Metrics, Per, Reading};
use super::roofline::{ChartBuilder, ChartOptions};
use super::tables::whole_ns;
use crate::analysis::diff::{Comparison, change, signed};
use crate::analysis::rank_test;
use crate::analysis::roofline::Roofline;
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::seconds;
use crate::text::names::canonical;
use crate::trace::profile::{Kernel, Subject, Workload};

/// A kernel with less of the time on both sides cannot fail a limit.
const REAL_SHARE: f64 = 0.05;
/// A change is held against at least this share of the metric's peak, so that one from next to
/// nothing to twice that does not lead the list.
const LEAST_BASE_SHARE: f64 = 0.05;

/// The kernels of A and B that stand for each other.
pub struct Matching<'a> {
    pub sides: [&'a Metrics; 2],
    /// The longest first. One that came or went has only one side.
    pairs: Vec<[Option<usize>; 2]>,
}

/// The kernel with this name, or else the only one with this own name, or else the only one whose
/// name holds it.
pub fn find_kernel(metrics: &Metrics, wanted: &str) -> Option<usize> {
    let names = Vec::from_iter(
        metrics
            .workload
            .kernels
            .iter()
            .map(|kernel| canonical(&kernel.name)),
    );
    let wanted = canonical(wanted);
    let only = |fits: &dyn Fn(usize) -> bool| match Vec::from_iter(
        (0..names.len()).filter(|&kernel| fits(kernel)),
    )[..]
    {
        [only] => Some(only),
        _ => None,
    };
    only(&|kernel| names[kernel] == wanted)
        .or_else(|| only(&|kernel| metrics.kernel_names[kernel] == wanted))
        .or_else(|| only(&|kernel| names[kernel].contains(&wanted)))
}

fn find_pair(sides: [&Metrics; 2], pair: &str) -> Result<[usize; 2], String> {
    // A name may hold an `=` itself.
    let mut splits = pair.match_indices('=');
    let found = splits.find_map(|(at, _)| {
        Some([
            find_kernel(sides[0], &pair[..at])?,
            find_kernel(sides[1], &pair[at + 1..])?,
        ])
    });
    found.ok_or_else(|| format!("The pair {pair} is not a kernel of A, `=` and a kernel of B. A part of a name will do if no other has it."))
}

impl<'a> Matching<'a> {
    /// Kernels match by name, but for `named` pairs, each `NAME_A=NAME_B`. Within one workload only
    /// those pairs count.
    pub fn new(sides: [&'a Metrics; 2], named: &[String]) -> Result<Self, String> {
        let named = named
            .iter()
            .map(|pair| find_pair(sides, pair))
            .collect::<Result<Vec<_>, _>>()?;
        Ok(Self::with_pairs(sides, &named))
    }

    pub fn with_pairs(sides: [&'a Metrics; 2], named: &[[usize; 2]]) -> Self {
        let mut matching = Self {
            sides,
            pairs: named.iter().map(|pair| pair.map(Some)).collect(),
        };
        if matching.is_within_one() {
            return matching;
        }
        let mut by_name = FxHashMap::<String, usize>::default();
        for (side, metrics) in sides.into_iter().enumerate() {
            let kernels = metrics.workload.kernels.iter().enumerate();
            for (position, kernel) in
                kernels.filter(|(position, _)| named.iter().all(|pair| pair[side] != *position))
            {
                let name = canonical(&kernel.name);
                let known = by_name
                    .get(&name)
                    .copied()
                    .filter(|&row| matching.pairs[row][side].is_none());
                let row = known.unwrap_or_else(|| {
                    matching.pairs.push([None; 2]);
                    matching.pairs.len() - 1
                });
                matching.pairs[row][side] = Some(position);
                by_name.insert(name, row);
            }
        }
        let mut pairs = std::mem::take(&mut matching.pairs);
        let time_of = |pair: &[Option<usize>; 2]| {
            matching
                .kernels(*pair)
                .into_iter()
                .flatten()
                .filter_map(|kernel| kernel.totals.time_ns)
                .fold(0.0, f64::max)
        };
        pairs.sort_by(|left, right| time_of(right).total_cmp(&time_of(left)));
        Self { sides, pairs }
    }

    fn is_within_one(&self) -> bool {
        Arc::ptr_eq(&self.sides[0].workload, &self.sides[1].workload)
    }

    fn workloads(&self) -> [&'a Workload; 2] {
        self.sides.map(|metrics| &*metrics.workload)
    }

    fn kernels(&self, pair: [Option<usize>; 2]) -> [Option<&'a Kernel>; 2] {
        [0, 1].map(|side| pair[side].map(|kernel| &self.workloads()[side].kernels[kernel]))
    }

    fn matched(&self) -> impl Iterator<Item = [usize; 2]> {
        self.pairs
            .iter()
            .filter_map(|pair| Some([pair[0]?, pair[1]?]))
    }

    /// With an arrow from each kernel of A to its partner.
    pub fn chart(&self, options: ChartOptions) -> Roofline {
        let mut builder = ChartBuilder::new(ChartOptions {
            by_dispatch: false,
            ..options
        });
        let [before, after] = [0, 1].map(|side| {
            let kernels = Vec::from_iter(self.pairs.iter().filter_map(|pair| pair[side]));
            let subjects = Vec::from_iter(kernels.iter().copied().map(Subject::kernel));
            let points = builder.add(self.sides[side], &subjects, Some(["A", "B"][side]));
            FxHashMap::from_iter(kernels.into_iter().zip(points))
        });
        let arrows = self
            .matched()
            .filter_map(|[a, b]| Some([before[&a]?, after[&b]?]));
        let mut chart = builder.finish(arrows.collect());
        // A click chooses among the kernels of B.
        for &point in before.values().flatten() {
            chart.points[point].spot = None;
        }
        chart
    }

    pub fn compare(&self) -> Comparison {
        let mut comparison = Comparison {
            leading_table: Some("metric"),
            ..Comparison::default()
        };
        let (what, times) = match self.matched().next().filter(|_| self.is_within_one()) {
            Some(pair) => (
                "The time of a dispatch",
                self.kernels(pair.map(Some)).map(mean_ns),
            ),
            None => (
                "Kernel time",
                self.workloads()
                    .map(|workload| Some(workload.time_ns()).filter(|&time| time > 0.0)),
            ),
        };
        if let [Some(before), Some(after)] = times {
            let change = change(before, after);
            comparison.headline = format!(
                "{what} goes from {} to {}{}.",
                seconds(before * 1e-9),
                seconds(after * 1e-9),
                signed(change)
            );
            comparison
                .gauges
                .extend(change.map(|change| (what.to_owned(), change)));
        } else {
            comparison.headline = "Only their counters can be compared.".to_owned();
            comparison.doubt = Some("one has no times".to_owned());
        }
        let [gpu_a, gpu_b] = self.workloads().map(|workload| workload.machine.describe());
        if gpu_a != gpu_b {
            comparison
                .explanation
                .push(format!("A ran on {gpu_a}, and B on {gpu_b}."));
        }
        let kernels = self.kernel_table(&mut comparison);
        comparison.tables = vec![kernels, self.metric_table()];
        comparison
    }

    fn kernel_table(&self, comparison: &mut Comparison) -> Table {
        let mut table = Table::new(
            "kernels",
            "Kernels",
            "Significance is by a Mann-Whitney test of the dispatches' times, at 5%.",
            &[
                ("name", "Kernel", Unit::Kernel),
                ("name_b", "", Unit::Kernel),
                ("calls_a", "Dispatches A", Unit::Number),
                ("calls_b", "Dispatches B", Unit::Number),
                ("total_ns_a", "Total A", Unit::Nanoseconds),
                ("total_ns_b", "Total B", Unit::Nanoseconds),
                ("total_change_percent", "Total", Unit::Change),
                ("mean_change_percent", "Mean", Unit::Change),
                ("significant", "Significant", Unit::Number),
                ("limiter_a", "Limiter A", Unit::Text),
                ("limiter_b", "Limiter B", Unit::Text),
            ],
        );
        let workloads = self.workloads();
        let whole = workloads.map(Workload::time_ns);
        for &pair in &self.pairs {
            let kernels = self.kernels(pair);
            let names = kernels.map(|kernel| kernel.map(|kernel| &*kernel.name));
            let calls = kernels.map(|kernel| kernel.map_or(0, |kernel| kernel.totals.dispatches));
            let totals = kernels.map(|kernel| kernel?.totals.time_ns);
            let durations = [0, 1].map(|side| {
                kernels[side]
                    .map(|kernel| workloads[side].durations_of(kernel))
                    .unwrap_or_default()
            });
            let limiters = [0, 1].map(|side| {
                let readings = self.sides[side].read(Subject::kernel(pair[side]?), Per::Dispatch);
                Some(limiter(&readings)?.verdict.kind)
            });
            let is_significant = rank_test::differ(&durations[0], &durations[1]);
            let of_total = change_of(totals);
            let of_mean = change_of(kernels.map(mean_ns));
            let is_real = [0, 1]
                .iter()
                .any(|&side| totals[side].is_some_and(|total| total >= REAL_SHARE * whole[side]));
            // Fewer dispatches may each do more of the work, so their sum must have grown too.
            if let (Some(kernel), Some(of_mean), Some(of_total)) = (pair[1], of_mean, of_total)
                && is_real
                && is_significant
            {
                let growth = if calls[1] < calls[0] {
                    of_mean.min(of_total)
                } else {
                    of_mean
                };
                comparison.gauges.push((
                    format!("The mean of {}", self.sides[1].kernel_names[kernel]),
                    growth,
                ));
            }
            let cells = cells![
                names[0].or(names[1]),
                names[1],
                calls[0],
                calls[1],
                whole_ns(totals[0]),
                whole_ns(totals[1]),
                of_total,
                of_mean,
                is_significant,
                limiters[0],
                limiters[1]
            ];
            table.push(
                cells,
                pair[1].map(|kernel| Spot::Kernel {
                    kernel,
                    dispatch: None,
                }),
            );
        }
        table
    }

    fn metric_table(&self) -> Table {
        let mut table = Table::new(
            "metric",
            "Metrics",
            "The longest kernel first, and within each the metrics that changed most. Counts are of one dispatch.",
            &[
                ("kernel", "Kernel", Unit::Kernel),
                ("metric", "Metric", Unit::Code),
                ("value_a", "A", Unit::Ratio),
                ("value_b", "B", Unit::Ratio),
                ("unit", "Unit", Unit::Text),
                ("change_percent", "Change, %", Unit::Ratio),
            ],
        );
        let [before, after] = self.sides;
        for [a, b] in self.matched() {
            let of_a = before.read(Subject::kernel(a), Per::Dispatch);
            let of_b = after.read(Subject::kernel(b), Per::Dispatch);
            let both = after
                .list
                .iter()
                .map(|metric| (metric, [of_a.get(&metric.name), of_b.of(metric)]));
            let mut changed = Vec::from_iter(both.filter_map(|(metric, readings)| {
                Some((size_of_change(readings)?, metric, readings))
            }));
            changed.sort_by(|left, right| right.0.total_cmp(&left.0));
            for (_, metric, readings) in changed {
                let values = readings.map(|reading| reading.value);
                let name = &*after.workload.kernels[b].name;
                let cells = cells![
                    name,
                    metric.name.as_str(),
                    values[0],
                    values[1],
                    metric.unit(Per::Dispatch),
                    change_of(values)
                ];
                table.push(cells, Some(of_b.spot()));
            }
        }
        table
    }
}

fn mean_ns(kernel: Option<&Kernel>) -> Option<f64> {
    let totals = &kernel?.totals;
    Some(totals.time_ns? / totals.dispatches as f64)
}

fn change_of([before, after]: [Option<f64>; 2]) -> Option<f64> {
    change(before?, after?)
}

/// From 0 to 1. `None` unless both have a value, and one of those is not 0.
fn size_of_change([before, after]: [Reading; 2]) -> Option<f64> {
    let least_base = after.peak.map_or(0.0, |peak| LEAST_BASE_SHARE * peak);
    let before = before.value?;
    let after = after.value?;
    let greater = before.abs().max(after.abs());
    (greater > 0.0).then(|| (after - before).abs() / greater.max(least_base))
}
