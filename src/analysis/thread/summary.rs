//! Where the cycles went, and how busy each kind of pipe was.

use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::counters::{Counters, Ending};
use super::pipes::{PipeLoad, pipe_loads};
use crate::isa::PerPipe;
use crate::table::{Column, Table, Unit};
use crate::trace::Progress;
use crate::trace::thread::{Cut, Subset, ThreadTrace, unit_name};

const BUSY: &str = "BUSY_CU_CYCLES";

/// Each pipe's name and counter, and the share of a CU's busy cycle that one count stands for.
const PIPES: [(&str, &str, f64); 7] = [
    ("MFMA", "VALU_MFMA_BUSY_CYCLES", 0.25),
    ("VALU", "ACTIVE_INST_VALU", 1.0),
    ("LDS", "ACTIVE_INST_LDS", 2.0),
    ("VMEM", "ACTIVE_INST_VMEM", 2.0),
    ("FLAT", "ACTIVE_INST_FLAT", 2.0),
    ("SCA", "ACTIVE_INST_SCA", 1.0),
    ("MISC", "ACTIVE_INST_MISC", 1.0),
];

/// A percentage for each pipe whose counter was recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Percents(pub Vec<(&'static str, f64)>);

impl Serialize for Percents {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(
            self.0
                .iter()
                .map(|&(pipe, percent)| (pipe, (percent * 1e4).round() / 1e4)),
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Summary {
    pub idle: u64,
    pub stall: u64,
    pub issue: u64,
    pub pipes: PerPipe<PipeLoad>,
    #[serde(flatten)]
    pub activity: Option<Activity>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Activity {
    /// Between two samples, in cycles.
    pub period: i64,
    pub busy_cycles: u64,
    pub utilization: Percents,
    pub peak: Percents,
    /// Of all counters, in the order of `peak_counts` and of each unit's `counts`.
    #[serde(skip)]
    pub counter_names: Vec<String>,
    #[serde(skip)]
    pub peak_counts: Vec<u64>,
    /// The CUs that counted anything.
    #[serde(skip)]
    pub units: Vec<UnitActivity>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct UnitActivity {
    pub engine: u32,
    pub cu: u32,
    pub utilization: Percents,
    pub counts: Vec<u64>,
}

pub fn summary(thread: &ThreadTrace, subset: Subset, progress: &Progress) -> Summary {
    let totals = thread.totals(subset, Cut::Tokens, progress);
    let sum = totals.sum();
    let mut counters = Counters::of(thread);
    let (engine, span) = thread.engine_and_span(subset);
    counters.retain(span, |place| {
        engine.is_none_or(|engine| engine == place.engine)
    });
    Summary {
        idle: sum.idle,
        stall: sum.stall,
        issue: sum.issue(),
        pipes: pipe_loads(thread, subset, &totals.by_row(&thread.details.isa)),
        activity: activity(&counters),
    }
}

/// A figure for each counter, by number.
type Figures = BTreeMap<u32, f64>;

fn activity(counters: &Counters) -> Option<Activity> {
    let busy = counters.number_of(BUSY)?;
    let mut totals = Figures::new();
    let mut units = BTreeMap::<(u32, u32), Figures>::new();
    for series in &counters.series {
        let place = series.place;
        let total = series
            .samples
            .iter()
            .map(|sample| sample.value)
            .sum::<f64>();
        *totals.entry(place.number).or_default() += total;
        units
            .entry((place.engine, place.cu))
            .or_default()
            .insert(place.number, total);
    }
    let peak = |&number| {
        (
            number,
            counters
                .curve(number, Ending::LastValue)
                .overall()
                .max
                .into(),
        )
    };
    let peaks: Figures = counters.names.keys().map(peak).collect();

    let figure = |figures: &Figures, number| figures.get(&number).copied().unwrap_or(0.0);
    let percents = |figures: &Figures| {
        let percent = |&(pipe, counter, scale): &(_, _, f64)| {
            let percent = 100.0 * scale * figure(figures, counters.number_of(counter)?)
                / figure(figures, busy);
            Some((pipe, if percent.is_finite() { percent } else { 0.0 }))
        };
        Percents(PIPES.iter().filter_map(percent).collect())
    };
    // Where a count stands for two cycles, the table shows cycles.
    let counts = |figures: &Figures| {
        let scale = |name: &str| {
            PIPES
                .iter()
                .find(|pipe| pipe.1 == name)
                .map_or(1.0, |pipe| pipe.2.max(1.0))
        };
        counters
            .names
            .iter()
            .map(|(&number, name)| (scale(name) * figure(figures, number)) as u64)
            .collect()
    };
    units.retain(|_, figures| figures.values().any(|&total| total > 0.0));
    let unit = |(&(engine, cu), figures)| UnitActivity {
        engine,
        cu,
        utilization: percents(figures),
        counts: counts(figures),
    };
    Some(Activity {
        period: counters.period.0,
        busy_cycles: figure(&totals, busy) as u64,
        utilization: percents(&totals),
        peak: percents(&peaks),
        counter_names: counters.names.values().cloned().collect(),
        peak_counts: counts(&peaks),
        units: units.iter().map(unit).collect(),
    })
}

impl Activity {
    /// The peaks, and then each CU.
    pub fn table(&self, gfxip: u32) -> Table {
        let mut table = Table::new(
            "compute-units",
            "Each CU",
            "",
            &[("place", "Place", Unit::Text)],
        );
        for (pipe, _) in &self.peak.0 {
            table.columns.push(Column::new(
                &format!("{pipe}_percent"),
                &format!("{pipe} %"),
                Unit::Number,
            ));
        }
        for name in &self.counter_names {
            table.columns.push(Column::new(name, name, Unit::Number));
        }
        let mut add = |place: String, percents: &Percents, counts: &[u64]| {
            let mut cells = vec![place.into()];
            cells.extend(
                percents
                    .0
                    .iter()
                    .map(|(_, percent)| Value::from(percent.round())),
            );
            cells.extend(counts.iter().map(|&count| Value::from(count)));
            table.push(cells, None);
        };
        add("Peak".to_owned(), &self.peak, &self.peak_counts);
        for unit in &self.units {
            add(
                format!("SE {} {}", unit.engine, unit_name(unit.cu, gfxip)),
                &unit.utilization,
                &unit.counts,
            );
        }
        table
    }
}
