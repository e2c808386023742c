//! Kernels or dispatches against the ceilings of their GPU.

use std::collections::BTreeSet;

use rayon::prelude::*;
use serde_json::Value;

use super::ceilings::{Ceilings, Roof, RoofKind};
use super::limiter::limiter;
use super::metrics::{Metrics, Per, Readings};
use super::tables::{dispatch_column, dispatch_id, whole_ns};
use crate::analysis::roofline::{Ceiling, Point, Roofline};
use crate::table::{Row, Table, Unit, cells};
use crate::text::format::counted;
use crate::trace::profile::Subject;

/// A type with less of a kernel's operations gets no ceiling on its account.
const LEAST_TYPE_SHARE: f64 = 0.1;

/// Where the bytes of an intensity are counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Level {
    #[default]
    Hbm,
    L2,
    L1,
    Lds,
}

impl Level {
    pub const ALL: [Self; 4] = [Self::Hbm, Self::L2, Self::L1, Self::Lds];

    pub fn name(self) -> &'static str {
        ["HBM", "L2", "L1", "LDS"][self as usize]
    }

    fn intensity(self) -> &'static str {
        [
            "intensity_hbm",
            "intensity_l2",
            "intensity_l1",
            "intensity_lds",
        ][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChartOptions {
    pub level: Level,
    pub by_dispatch: bool,
    /// And not only those of the types that the kernels use.
    pub has_all_ceilings: bool,
}

/// A point, and the metrics of the types that it uses.
struct Placed {
    point: Point,
    group: &'static str,
    types: Vec<&'static str>,
}

fn place(readings: &Readings<'_>, ceilings: &Ceilings, level: Level) -> Option<Placed> {
    let positive = |name| readings.value(name).filter(|&value| value > 0.0);
    let flops = positive("flops_total")?;
    let flops_per_byte = positive(level.intensity())?;
    let is_used = |roof: &&Roof| {
        roof.kind != RoofKind::Memory
            && readings
                .value(roof.metric)
                .is_some_and(|rate| rate >= LEAST_TYPE_SHARE * flops)
    };
    let used = Vec::from_iter(ceilings.0.iter().filter(is_used));
    let mut facts = Vec::new();
    facts.extend(
        ceilings
            .share_of_roof(readings)
            .map(|share| ("Of its roof", format!("{:.1}%", 100.0 * share))),
    );
    facts.extend(limiter(readings).map(|limiter| ("Limiter", limiter.name.to_owned())));
    let point = Point {
        name: readings.metrics.kernel_names[readings.subject.kernel].clone(),
        group: 0,
        flops_per_byte,
        flops_per_s: flops * 1e9,
        time_ns: whole_ns(readings.time_ns).unwrap_or(0),
        facts,
        spot: Some(readings.spot()),
    };
    let uses_matrix = used.iter().any(|roof| roof.kind == RoofKind::Matrix);
    Some(Placed {
        point,
        group: if uses_matrix { "Matrix" } else { "Vector" },
        types: used.iter().map(|roof| roof.metric).collect(),
    })
}

/// Puts a chart together from the points of one workload or two.
#[derive(Default)]
pub struct ChartBuilder {
    chart: Roofline,
    left_out: u64,
    options: ChartOptions,
}

impl ChartBuilder {
    pub fn new(options: ChartOptions) -> Self {
        Self {
            options,
            ..Self::default()
        }
    }

    /// Adds the subjects and their ceilings, and returns the position of each one's point. `side`
    /// names the group of all of them, in a comparison.
    pub fn add(
        &mut self,
        metrics: &Metrics,
        subjects: &[Subject],
        side: Option<&str>,
    ) -> Vec<Option<usize>> {
        let ceilings = Ceilings::of(metrics);
        let level = self.options.level;
        let placed: Vec<_> = subjects
            .par_iter()
            .map(|&subject| place(&metrics.read(subject, Per::Dispatch), &ceilings, level))
            .collect();
        let mut types = BTreeSet::from_iter(
            placed
                .iter()
                .flatten()
                .flat_map(|placed| placed.types.clone()),
        );
        if types.is_empty() {
            types.insert("flops_valu_f32");
        }
        for roof in &ceilings.0 {
            if roof.kind == RoofKind::Memory
                || self.options.has_all_ceilings
                || types.contains(roof.metric)
            {
                let mark = if roof.is_measured() || metrics.workload.benchmark.is_empty() {
                    ""
                } else {
                    " (spec)"
                };
                self.chart.add_ceiling(Ceiling {
                    name: format!("{}{mark}", roof.name),
                    is_bandwidth: roof.kind == RoofKind::Memory,
                    rate: roof.rate * 1e9,
                });
            }
        }
        ceilings.origin_in_words().clone_into(&mut self.chart.note);
        self.left_out += placed.iter().filter(|placed| placed.is_none()).count() as u64;
        let mut add = |placed: Placed| {
            let group = self.chart.group_named(side.unwrap_or(placed.group));
            self.chart.points.push(Point {
                group,
                ..placed.point
            });
            self.chart.points.len() - 1
        };
        placed
            .into_iter()
            .map(|placed| placed.map(&mut add))
            .collect()
    }

    pub fn finish(mut self, arrows: Vec<[usize; 2]>) -> Roofline {
        if self.left_out > 0 {
            let noun = if self.options.by_dispatch {
                "point"
            } else {
                "kernel"
            };
            self.chart.note += &format!(
                " Left out, without counted FLOPs or bytes: {}.",
                counted(self.left_out, noun)
            );
        }
        Roofline {
            arrows,
            ..self.chart
        }
    }
}

pub fn chart(metrics: &Metrics, options: ChartOptions) -> Roofline {
    let mut builder = ChartBuilder::new(options);
    builder.add(
        metrics,
        &metrics.workload.subjects(options.by_dispatch),
        None,
    );
    builder.finish(Vec::new())
}

pub fn ceiling_table(ceilings: &Ceilings) -> Table {
    let mut table = Table::new(
        "ceilings",
        "Ceilings",
        ceilings.origin_in_words(),
        &[
            ("name", "Ceiling", Unit::Text),
            ("metric", "", Unit::Code),
            ("value", "Value", Unit::Ratio),
            ("unit", "Unit", Unit::Text),
            ("source", "Source", Unit::Text),
            ("measured", "Measured", Unit::Ratio),
            ("specified", "Specified", Unit::Ratio),
        ],
    );
    for roof in &ceilings.0 {
        let unit = match roof.kind {
            RoofKind::Memory => "GB/s",
            _ if roof.metric.starts_with("iops") => "GIOP/s",
            _ => "GFLOP/s",
        };
        table.push(
            cells![
                roof.name,
                roof.metric,
                roof.rate,
                unit,
                roof.source(),
                roof.measured,
                roof.specified
            ],
            None,
        );
    }
    table
}

pub fn point_table(metrics: &Metrics, by_dispatch: bool) -> Table {
    let workload = &metrics.workload;
    let subjects = workload.subjects(by_dispatch);
    let mut columns = vec![
        ("kernel", "Kernel", Unit::Kernel),
        dispatch_column(&subjects),
        ("total_ns", "Time", Unit::Nanoseconds),
        ("percent_of_roof", "Of its roof", Unit::Percent),
        ("flops_total", "GFLOP/s", Unit::Ratio),
    ];
    columns.extend(Level::ALL.map(|level| (level.intensity(), level.name(), Unit::Ratio)));
    let mut table = Table::new(
        "points",
        "Points",
        "The last columns are FLOPs for each byte of that level.",
        &columns,
    );
    let ceilings = Ceilings::of(metrics);
    let row = |&subject: &Subject| {
        let readings = metrics.read(subject, Per::Dispatch);
        let mut cells = cells![
            &*workload.kernels[subject.kernel].name,
            dispatch_id(workload, subject),
            whole_ns(readings.time_ns),
            ceilings.share_of_roof(&readings).map(|share| 100.0 * share),
            readings.value("flops_total")
        ];
        cells.extend(Level::ALL.map(|level| Value::from(readings.value(level.intensity()))));
        Row {
            cells,
            spot: Some(readings.spot()),
        }
    };
    table.rows = subjects.par_iter().map(row).collect();
    table
}
