//! The metrics of one workload, and their values for a kernel or a dispatch.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definitions::{Definitions, has_own_table};
use super::formula::{Absence, Lacking, Outcome, Program, Scope};
use super::inputs::Facts;
use crate::analysis::expression::Fault;
use crate::analysis::report::listed;
use crate::table::Spot;
use crate::text::names::clipped;
use crate::text::{distinct, format};
use crate::trace::profile::{Subject, Totals, Workload};

/// rocprofv3 gives the total of these blocks' counters under a name that ends in `_sum`.
const SUMMED_BLOCKS: [&str; 3] = ["TC", "TA_", "TD_"];
/// A kernel whose slowest pass takes so many times its fastest is worth a note.
const UNEVEN_PASSES: f64 = 1.5;
const LONGEST_NAME: usize = 60;
const LEAST_NOTED_SHARE: f64 = 0.05;

/// What counts are divided by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Per {
    #[default]
    #[value(alias = "kernel")]
    Dispatch,
    Wave,
    Cycle,
    Second,
}

impl Per {
    pub const ALL: [Self; 4] = [Self::Dispatch, Self::Wave, Self::Cycle, Self::Second];

    pub fn name(self) -> &'static str {
        ["dispatch", "wave", "cycle", "second"][self as usize]
    }
}

pub struct Metric {
    pub name: String,
    pub group: String,
    pub formula: String,
    unit: String,
    pub meaning: String,
    /// Its position among all definitions.
    definition: usize,
}

impl Metric {
    pub fn unit(&self, per: Per) -> String {
        self.unit.replace("PER", per.name())
    }
}

pub struct Metrics {
    pub workload: Arc<Workload>,
    /// Those that are shown, group by group.
    pub list: Vec<Metric>,
    /// In the user's own text.
    pub faults: Vec<Fault>,
    /// By kernel: as little of its name as tells it from the others.
    pub kernel_names: Vec<String>,
    program: Program,
    /// Of all definitions, the hidden ones too.
    positions: FxHashMap<String, usize>,
}

impl Metrics {
    /// `own` has the user's definitions.
    pub fn new(workload: Arc<Workload>, own: &str) -> Self {
        let Definitions {
            list: definitions,
            mut faults,
        } = Definitions::of(&workload, own);
        let mut program = Program::of(&definitions, &workload.counters);
        faults.append(&mut program.faults);
        faults.sort();
        faults.dedup();
        let positions = definitions
            .iter()
            .map(|definition| definition.name.clone())
            .zip(0..)
            .collect();
        let mut groups = FxHashMap::default();
        let mut list = Vec::new();
        for (position, definition) in definitions.into_iter().enumerate() {
            if !definition.name.starts_with('_') {
                groups.entry(definition.group.clone()).or_insert(position);
                list.push(Metric {
                    name: definition.name,
                    group: definition.group,
                    formula: definition.formula_text,
                    unit: definition.unit,
                    meaning: definition.meaning,
                    definition: position,
                });
            }
        }
        list.sort_by_key(|metric| groups[&metric.group]);
        let names = Vec::from_iter(workload.kernels.iter().map(|kernel| &*kernel.name));
        Self {
            kernel_names: distinct::kernel_names(&names),
            workload,
            list,
            faults,
            program,
            positions,
        }
    }

    pub fn find(&self, name: &str) -> Option<&Metric> {
        self.list.iter().find(|metric| metric.name == name)
    }

    /// `gemm`, or `gemm, dispatch 12`.
    pub fn name_of(&self, subject: Subject) -> String {
        let kernel = clipped(&self.kernel_names[subject.kernel], LONGEST_NAME);
        match subject.dispatch {
            Some(position) => format!(
                "{kernel}, dispatch {}",
                self.workload.dispatches[position].id
            ),
            None => kernel,
        }
    }

    pub fn read(&self, subject: Subject, per: Per) -> Readings<'_> {
        let totals = self.workload.totals(subject);
        let mut scope = self.scope(&totals, Vec::new(), None);
        let divisor = match per {
            Per::Dispatch => Some(totals.dispatches as f64),
            Per::Second => totals.time_ns.map(|time| time * 1e-9),
            Per::Wave | Per::Cycle => {
                self.evaluate(&mut scope);
                let name = if per == Per::Wave {
                    "_waves"
                } else {
                    "_cycles"
                };
                self.positions
                    .get(name)
                    .and_then(|&position| scope.outcomes[position].ok())
            }
        };
        scope.facts.divisor = divisor;
        self.evaluate(&mut scope);
        let peaks = self
            .program
            .peaks
            .iter()
            .map(|peak| peak.as_ref()?.evaluate(&scope).ok());
        Readings {
            metrics: self,
            subject,
            per,
            time_ns: totals.time_ns,
            peaks: peaks.collect(),
            outcomes: scope.outcomes,
            divisor,
        }
    }

    fn scope<'a>(
        &'a self,
        totals: &'a Totals,
        outcomes: Vec<Outcome>,
        divisor: Option<f64>,
    ) -> Scope<'a> {
        let mut facts = Facts::new(&self.workload.machine, totals);
        facts.divisor = divisor;
        Scope {
            facts,
            counters: &totals.values,
            outcomes,
        }
    }

    fn evaluate(&self, scope: &mut Scope<'_>) {
        scope
            .outcomes
            .resize(self.program.formulas.len(), Err(Absence::Undefined));
        for &position in &self.program.order {
            scope.outcomes[position] = self.program.formulas[position].evaluate(scope);
        }
    }

    /// What a reader must know before believing any figure.
    pub fn caveats(&self) -> Vec<String> {
        let workload = &self.workload;
        let mut caveats = workload.notes.clone();
        if !has_own_table(&workload.machine.architecture) {
            caveats.push(format!(
                "There is no table of metrics for {}, so only the launch is shown. Your own metrics can read its counters.",
                workload.machine.describe()
            ));
        }
        caveats.extend(self.note_on_uneven_passes());
        caveats
    }

    fn note_on_uneven_passes(&self) -> Option<String> {
        let workload = &self.workload;
        let least_ns = LEAST_NOTED_SHARE * workload.time_ns();
        let mut kernels = workload.kernels.iter().zip(&self.kernel_names);
        kernels.find_map(|(kernel, name)| {
            let passes = || kernel.dispatches.iter().filter_map(|&position| workload.dispatches[position].pass_durations_ns);
            let fastest: f64 = passes().map(|[least, _]| least).sum();
            let slowest: f64 = passes().map(|[_, greatest]| greatest).sum();
            (kernel.totals.time_ns? >= least_ns && slowest > UNEVEN_PASSES * fastest).then(|| {
                format!(
                    "The passes disagree on time: {name} takes from {} to {}. Rates use the first pass.",
                    format::seconds(fastest * 1e-9),
                    format::seconds(slowest * 1e-9)
                )
            })
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    pub value: Option<f64>,
    pub peak: Option<f64>,
}

impl Reading {
    /// Of its peak, from 0 to about 1.
    pub fn share(self) -> Option<f64> {
        Some(self.value? / self.peak.filter(|&peak| peak > 0.0)?)
    }
}

/// All metrics of one kernel or dispatch.
pub struct Readings<'a> {
    pub metrics: &'a Metrics,
    pub subject: Subject,
    pub per: Per,
    pub time_ns: Option<f64>,
    /// By definition, as is `peaks`.
    outcomes: Vec<Outcome>,
    peaks: Vec<Option<f64>>,
    divisor: Option<f64>,
}

impl Readings<'_> {
    /// It is empty for a metric that this GPU lacks.
    pub fn get(&self, name: &str) -> Reading {
        self.metrics
            .positions
            .get(name)
            .map(|&position| self.at(position))
            .unwrap_or_default()
    }

    pub fn of(&self, metric: &Metric) -> Reading {
        self.at(metric.definition)
    }

    fn at(&self, position: usize) -> Reading {
        Reading {
            value: self.outcomes[position].ok(),
            peak: self.peaks[position],
        }
    }

    pub fn value(&self, name: &str) -> Option<f64> {
        self.get(name).value
    }

    pub fn share(&self, name: &str) -> Option<f64> {
        self.get(name).share()
    }

    pub fn spot(&self) -> Spot {
        Spot::Kernel {
            kernel: self.subject.kernel,
            dispatch: self.subject.dispatch,
        }
    }

    /// `1.23 TB/s`, `70.7%`, `16 cycles`
    pub fn in_words(&self, name: &str) -> Option<String> {
        let value = self.value(name)?;
        Some(match self.metrics.find(name)?.unit(self.per).as_str() {
            "%" => format!("{value:.1}%"),
            "GB/s" => format::rate(value * 1e9, "B/s"),
            "GFLOP/s" => format::rate(value * 1e9, "FLOP/s"),
            unit => format!("{} {unit}", format::three_digits(value)),
        })
    }

    /// Why it has no value, and how to get one. It is empty if it has a value.
    pub fn why_empty(&self, metric: &Metric) -> String {
        match self.outcomes[metric.definition] {
            Ok(_) => return String::new(),
            Err(Absence::Undefined) => return "Its divisor is 0.".to_owned(),
            Err(Absence::NotRecorded) => {}
        }
        let workload = &self.metrics.workload;
        let totals = workload.totals(self.subject);
        let scope = self
            .metrics
            .scope(&totals, self.outcomes.clone(), self.divisor);
        let Lacking { counters, inputs } =
            Lacking::of(metric.definition, &self.metrics.program.formulas, &scope);
        if counters.is_empty() {
            return format!(
                "The profile lacks {}.",
                listed(inputs.into_iter().map(str::to_owned))
            );
        }
        if workload.is_analysed {
            return "The analysis has no value for it. Its workload folder may have.".to_owned();
        }
        if counters
            .iter()
            .all(|name| workload.counters.position(name).is_some())
        {
            return "This kernel had too few dispatches for all sets of counters. Profile without --iteration-multiplexing.".to_owned();
        }
        let spelled = Vec::from_iter(
            counters
                .into_iter()
                .map(|name| option_for(name, &workload.machine.architecture)),
        );
        format!(
            "Collect it with `rocprofv3 --pmc {}`, or with a current `rocprof-compute profile` without --block.",
            spelled.join(" ")
        )
    }
}

/// A counter's name as rocprofv3 takes it.
fn option_for(name: &str, architecture: &str) -> String {
    let name = if architecture.starts_with("gfx90a") {
        name.replace("TCC_EA0_", "TCC_EA_")
    } else {
        name.to_owned()
    };
    let is_summed =
        SUMMED_BLOCKS.iter().any(|block| name.starts_with(block)) && !name.ends_with("_sum");
    if is_summed {
        format!("{name}_sum")
    } else {
        name
    }
}
