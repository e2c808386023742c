//! The tables of a workload.

use rayon::prelude::*;
use serde_json::{Value, json};

use super::ceilings::Ceilings;
use super::limiter::{UNITS, limiter};
use super::metrics::{Metric, Metrics, Per, Readings};
use crate::analysis::counter_row::CounterRow;
use crate::table::{Column, Row, Table, Unit, cells};
use crate::trace::profile::{Profile, Subject, Workload};
use crate::trace::system::Domain;

fn percent(share: Option<f64>) -> Option<f64> {
    share.map(|share| 100.0 * share)
}

pub(super) fn whole_ns(time_ns: Option<f64>) -> Option<i64> {
    time_ns.map(|time| time.round() as i64)
}

pub(super) fn dispatch_id(workload: &Workload, subject: Subject) -> Option<i64> {
    subject
        .dispatch
        .map(|position| workload.dispatches[position].id)
}

/// A column that is empty for whole kernels is not shown for them.
pub(super) fn dispatch_column(subjects: &[Subject]) -> (&'static str, &'static str, Unit) {
    let has_dispatches = subjects.iter().any(|subject| subject.dispatch.is_some());
    (
        "dispatch",
        if has_dispatches { "Dispatch" } else { "" },
        Unit::Id,
    )
}

pub fn info(profile: &Profile) -> Value {
    let describe = |workload: &Workload| {
        let machine = &workload.machine;
        let known = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        json!({
            "name": workload.name,
            "gpu": known(&machine.name),
            "arch": known(&machine.architecture),
            "cus": machine.compute_units,
            "xcds": machine.dies,
            "clock_mhz": machine.mhz,
            "kernels": workload.kernels.len(),
            "dispatches": workload.dispatches.len(),
            "counters": (!workload.is_analysed).then(|| workload.counters.names().len()),
            "has_measured_ceilings": !workload.benchmark.is_empty(),
            "notes": workload.notes,
        })
    };
    json!({
        "kind": "profile",
        "synthetic": profile.is_synthetic,
        "workloads": Vec::from_iter(profile.workloads.iter().map(|workload| describe(workload))),
        "warnings": profile.warnings,
    })
}

/// With the columns that the statistics of a system trace have.
pub fn statistics(workload: &Workload) -> Table {
    let mut table = Table::new(
        "stats",
        "Kernels",
        "",
        &[
            ("domain", "Domain", Unit::Text),
            ("name", "Name", Unit::Kernel),
            ("calls", "Calls", Unit::Number),
            ("total_ns", "Total", Unit::Nanoseconds),
            ("mean_ns", "Mean", Unit::Nanoseconds),
            ("percent", "Share", Unit::Percent),
            ("min_ns", "Least", Unit::Nanoseconds),
            ("max_ns", "Greatest", Unit::Nanoseconds),
            ("stddev_ns", "Deviation", Unit::Nanoseconds),
        ],
    );
    let all_ns = workload.time_ns();
    for kernel in &workload.kernels {
        let totals = &kernel.totals;
        let durations = workload.durations_of(kernel);
        let mean = totals.time_ns.map(|time| time / totals.dispatches as f64);
        let deviation = mean.map(|mean| {
            let squares: f64 = durations
                .iter()
                .map(|&duration| (duration as f64 - mean).powi(2))
                .sum();
            (squares / (durations.len() - 1).max(1) as f64).sqrt()
        });
        let cells = cells![
            Domain::Kernel.name(),
            &*kernel.name,
            totals.dispatches,
            whole_ns(totals.time_ns),
            mean,
            percent(totals.time_ns.map(|time| time / all_ns)),
            durations.first().copied(),
            durations.last().copied(),
            deviation
        ];
        table.push(cells, None);
    }
    table
}

/// Each counter over all dispatches.
pub fn counter_rows(workload: &Workload) -> Vec<CounterRow<'_>> {
    let names = workload.counters.names().iter().enumerate();
    let rows = names.filter_map(|(counter, name)| {
        let values = Vec::from_iter(
            workload
                .dispatches
                .iter()
                .filter_map(|dispatch| dispatch.values.get(counter)),
        );
        Some(CounterRow {
            name,
            track: &workload.name,
            unit: "",
            samples: values.len() as u64,
            min: values.iter().copied().reduce(f64::min)?,
            max: values.iter().copied().reduce(f64::max)?,
            mean: values.iter().sum::<f64>() / values.len() as f64,
        })
    });
    rows.collect()
}

/// The kernels or the dispatches, with a further column for each of the metrics named in `extra`.
pub fn summary(metrics: &Metrics, by_dispatch: bool, extra: &[String], per: Per) -> Table {
    let workload = &metrics.workload;
    let subjects = workload.subjects(by_dispatch);
    let mut table = Table::new(
        "kernels",
        "Kernels",
        "The roof is the lower of HBM's at the kernel's intensity, and that of its types of operation.",
        &[
            ("name", "Kernel", Unit::Kernel),
            dispatch_column(&subjects),
            (
                "calls",
                if by_dispatch { "" } else { "Dispatches" },
                Unit::Number,
            ),
            ("total_ns", "Time", Unit::Nanoseconds),
            ("percent", "Share", Unit::Percent),
            ("limiter", "", Unit::Text),
            ("limited_by", "Limiter", Unit::Text),
            ("percent_of_roof", "Of its roof", Unit::Percent),
            ("flops_per_s", "Arithmetic", Unit::FlopsPerSecond),
            ("bytes_per_s", "HBM", Unit::BytesPerSecond),
        ],
    );
    let extra = Vec::from_iter(extra.iter().filter_map(|name| metrics.find(name)));
    let column = |metric: &&Metric| {
        Column::new(
            &metric.name,
            &format!("{}, {}", metric.name, metric.unit(per)),
            Unit::Ratio,
        )
    };
    table.columns.extend(extra.iter().map(column));
    let ceilings = Ceilings::of(metrics);
    let all_ns = workload.time_ns();
    let row = |&subject: &Subject| {
        let kernel = &workload.kernels[subject.kernel];
        let readings = metrics.read(subject, per);
        let limiter = limiter(&readings);
        let rate = |name| readings.value(name).map(|billions| billions * 1e9);
        let mut cells = cells![
            &*kernel.name,
            dispatch_id(workload, subject),
            if by_dispatch {
                1
            } else {
                kernel.totals.dispatches
            },
            whole_ns(readings.time_ns),
            percent(readings.time_ns.map(|time| time / all_ns)),
            limiter.as_ref().map(|limiter| limiter.verdict.kind),
            limiter.as_ref().map(|limiter| limiter.name),
            percent(ceilings.share_of_roof(&readings)),
            rate("flops_total"),
            rate("hbm_bandwidth")
        ];
        cells.extend(
            extra
                .iter()
                .map(|metric| Value::from(readings.of(metric).value)),
        );
        Row {
            cells,
            spot: Some(readings.spot()),
        }
    };
    table.rows = subjects.par_iter().map(row).collect();
    table
}

pub fn speed_of_light(readings: &Readings<'_>) -> Table {
    let mut table = Table::new(
        "speed_of_light",
        "Speed of light",
        "Each unit's share of its peak, for the kernel whose limiter is named.",
        &[
            ("unit", "Unit", Unit::Text),
            ("metric", "Metric", Unit::Code),
            ("percent_of_peak", "Of its peak", Unit::Percent),
        ],
    );
    for unit in &UNITS {
        table.push(
            cells![unit.name, unit.metric, percent(readings.share(unit.metric))],
            None,
        );
    }
    table
}

/// A row for each of `chosen`, for each subject.
pub fn metric_table(
    metrics: &Metrics,
    chosen: &[&Metric],
    subjects: &[Subject],
    per: Per,
) -> Table {
    let workload = &metrics.workload;
    let is_of_one = subjects.len() == 1;
    let mut table = Table::new(
        "metrics",
        "Metrics",
        "Counters are added up over a kernel's dispatches before they are divided.",
        &[
            (
                "kernel",
                if is_of_one { "" } else { "Kernel" },
                Unit::Kernel,
            ),
            dispatch_column(if is_of_one { &[] } else { subjects }),
            ("group", "Group", Unit::Text),
            ("metric", "Metric", Unit::Code),
            ("value", "Value", Unit::Ratio),
            ("unit", "Unit", Unit::Text),
            ("peak", "Peak", Unit::Ratio),
            ("percent_of_peak", "Of its peak", Unit::Percent),
            (
                "meaning",
                if is_of_one { "Meaning" } else { "" },
                Unit::Text,
            ),
            ("note", "Why it is empty", Unit::Text),
        ],
    );
    let rows_of = |&subject: &Subject| {
        let readings = metrics.read(subject, per);
        let row = |metric: &&Metric| {
            let reading = readings.of(metric);
            let cells = cells![
                &*workload.kernels[subject.kernel].name,
                dispatch_id(workload, subject),
                metric.group.as_str(),
                metric.name.as_str(),
                reading.value,
                metric.unit(per),
                reading.peak,
                percent(reading.share()),
                metric.meaning.as_str(),
                readings.why_empty(metric)
            ];
            Row { cells, spot: None }
        };
        Vec::from_iter(chosen.iter().map(row))
    };
    table.rows = subjects.par_iter().flat_map_iter(rows_of).collect();
    table
}

pub fn dispatch_table(workload: &Workload) -> Table {
    let sizes = [
        "grid",
        "workgroup",
        "lds_bytes",
        "scratch_bytes",
        "vgprs",
        "agprs",
        "sgprs",
    ];
    let mut columns = vec![
        ("dispatch", "Dispatch", Unit::Id),
        ("kernel", "Kernel", Unit::Kernel),
        ("gpu", "GPU", Unit::Id),
        ("duration_ns", "Time", Unit::Nanoseconds),
    ];
    columns.extend(sizes.map(|key| (key, key, Unit::Number)));
    let mut table = Table::new("dispatches", "Dispatches", "", &columns);
    for dispatch in &workload.dispatches {
        let size = dispatch.size;
        let mut cells = cells![
            dispatch.id,
            &*dispatch.kernel,
            dispatch.gpu,
            whole_ns(dispatch.duration_ns)
        ];
        let sizes = [
            size.grid,
            size.workgroup,
            size.lds_bytes,
            size.scratch_bytes,
            size.vgprs,
            size.agprs,
            size.sgprs,
        ];
        cells.extend(sizes.map(|figure| Value::from((size.workgroup > 0).then_some(figure))));
        table.push(cells, None);
    }
    table
}

/// The sum of each counter over the dispatches of each kernel.
pub fn counter_totals(workload: &Workload) -> Table {
    let columns = [
        ("kernel", "Kernel", Unit::Kernel),
        ("name", "Name", Unit::Code),
        ("value", "Value", Unit::Number),
    ];
    let mut table = Table::new("counter_totals", "Counters", "", &columns);
    for kernel in &workload.kernels {
        for (counter, value) in kernel.totals.values.collected() {
            table.push(
                cells![
                    &*kernel.name,
                    workload.counters.names()[counter].as_str(),
                    value
                ],
                None,
            );
        }
    }
    table
}
