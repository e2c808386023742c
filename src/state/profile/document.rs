//! A counter profile as a [`Document`].

use std::sync::Arc;

use super::command::{Baseline, ProfileCommand};
use crate::analysis::profile::diff::Matching;
use crate::analysis::profile::report::report;
use crate::analysis::profile::{Metrics, Per};
use crate::analysis::sql::SqlTables;
use crate::state::document::{Document, KernelLinks};
use crate::state::{PanelId, Purpose, Settings, Stack, StackCommand, Writer};
use crate::table::Spot;
use crate::text::names::canonical;
use crate::trace::profile::{Profile, Subject, Workload};
use crate::trace::{AnyTrace, Warning};
use crate::write::write_report;

pub const COMPARISON: PanelId = PanelId("comparison");
pub const METRICS: PanelId = PanelId("metrics");

pub struct ProfileDocument {
    profile: Arc<Profile>,
    /// Those of the profile that it is compared with come first.
    pub workloads: Vec<Arc<Workload>>,
    /// By workload.
    pub workload_names: Vec<String>,
    pub chosen: usize,
    pub view: View,
    /// The group of metrics that is listed, or all.
    pub group: Option<String>,
    pub caveats: Vec<String>,
    /// By kernel, as all profilers spell it.
    canonical_names: Vec<String>,
    /// The user's definitions that `view` was made with.
    own_metrics: String,
    warnings: Vec<Warning>,
    stack: Stack,
    edition: u64,
}

/// All that the answers of panels depend on.
#[derive(Clone)]
pub struct View {
    pub metrics: Arc<Metrics>,
    pub subject: Subject,
    pub per: Per,
    pub baseline: Baseline,
    /// Those of the baseline's workload.
    baseline_metrics: Arc<Metrics>,
    pub pairs: Vec<String>,
}

impl View {
    /// `None` unless something is compared.
    pub fn matching(&self) -> Option<Result<Matching<'_>, String>> {
        let sides = [&*self.baseline_metrics, &self.metrics];
        match self.baseline {
            Baseline::None => None,
            Baseline::Workload(_) => Some(Matching::new(sides, &self.pairs)),
            Baseline::Kernel(kernel) => Some(Ok(Matching::with_pairs(
                sides,
                &[[kernel, self.subject.kernel]],
            ))),
        }
    }

    pub fn comparison_key(&self) -> ComparisonKey {
        ComparisonKey {
            baseline: self.baseline,
            pairs: self.pairs.clone(),
            kernel: matches!(self.baseline, Baseline::Kernel(_)).then_some(self.subject.kernel),
        }
    }
}

/// Changes whenever the kernels of a comparison do.
#[derive(Clone, PartialEq)]
pub struct ComparisonKey {
    baseline: Baseline,
    pairs: Vec<String>,
    kernel: Option<usize>,
}

impl ProfileDocument {
    pub fn new(profile: Arc<Profile>, baseline: Option<Arc<Profile>>) -> Self {
        let mut workloads = Vec::new();
        let mut workload_names = Vec::new();
        let mut warnings = Vec::new();
        let letters = if baseline.is_some() {
            &["A: ", "B: "][..]
        } else {
            &[""]
        };
        for (side, letter) in baseline.iter().chain([&profile]).zip(letters) {
            workloads.extend(side.workloads.iter().cloned());
            workload_names.extend(
                side.workloads
                    .iter()
                    .map(|workload| format!("{letter}{}", workload.name)),
            );
            warnings.extend(side.warnings.iter().cloned());
        }
        let chosen = workloads.len() - profile.workloads.len();
        let metrics = Arc::new(Metrics::new(Arc::clone(&workloads[chosen]), ""));
        let mut document = Self {
            profile,
            workloads,
            workload_names,
            chosen,
            view: View {
                baseline_metrics: Arc::clone(&metrics),
                metrics,
                subject: Subject::default(),
                per: Per::default(),
                baseline: baseline.map_or(Baseline::None, |_| Baseline::Workload(0)),
                pairs: Vec::new(),
            },
            group: None,
            caveats: Vec::new(),
            canonical_names: Vec::new(),
            own_metrics: String::new(),
            warnings,
            stack: Stack::default(),
            edition: 0,
        };
        document.refresh();
        document
    }

    pub fn workload(&self) -> &Workload {
        &self.workloads[self.chosen]
    }

    pub fn apply(&mut self, command: ProfileCommand) {
        match command {
            ProfileCommand::ChooseWorkload(chosen) if chosen < self.workloads.len() => {
                self.choose_workload(chosen)
            }
            ProfileCommand::ChooseWorkload(_) => {}
            ProfileCommand::SetBaseline(baseline) => {
                self.view.baseline = baseline;
                self.view.pairs.clear();
                self.refresh();
            }
            ProfileCommand::SetPairs(pairs) => self.view.pairs = pairs,
            ProfileCommand::SetPer(per) => self.view.per = per,
            ProfileCommand::ShowGroup(group) => {
                self.group = group;
                if !self.stack.is_shown(METRICS) {
                    self.stack.apply(StackCommand::Show(METRICS));
                }
            }
        }
    }

    /// The chosen kernel stays so, if the other workload has it.
    fn choose_workload(&mut self, chosen: usize) {
        let kernel = self.kernel_in_focus();
        if !matches!(self.view.baseline, Baseline::Workload(other) if other != chosen) {
            self.view.baseline = Baseline::None;
        }
        self.chosen = chosen;
        self.view.subject = Subject::default();
        self.view.pairs.clear();
        self.refresh();
        if let Some(spot) = kernel.and_then(|name| self.spot_of_kernel(&name)) {
            self.go_to(spot);
        }
    }

    fn refresh(&mut self) {
        let metrics_of = |workload: usize| {
            Arc::new(Metrics::new(
                Arc::clone(&self.workloads[workload]),
                &self.own_metrics,
            ))
        };
        self.view.metrics = metrics_of(self.chosen);
        self.view.baseline_metrics = match self.view.baseline {
            Baseline::Workload(workload) => metrics_of(workload),
            _ => Arc::clone(&self.view.metrics),
        };
        self.caveats = self.view.metrics.caveats();
        self.canonical_names = self
            .workload()
            .kernels
            .iter()
            .map(|kernel| canonical(&kernel.name))
            .collect();
        self.edition += 1;
    }
}

impl Document for ProfileDocument {
    fn stack(&self) -> &Stack {
        &self.stack
    }

    fn stack_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }

    fn go_to(&mut self, spot: Spot) {
        if let Spot::Kernel { kernel, dispatch } = spot
            && let Some(known) = self.workload().kernels.get(kernel)
        {
            let dispatch = dispatch.filter(|position| known.dispatches.contains(position));
            self.view.subject = Subject { kernel, dispatch };
        }
    }

    fn kernel_links(&self) -> Option<&dyn KernelLinks> {
        Some(self)
    }

    fn follow_settings(&mut self, settings: &Settings) {
        if self.own_metrics != settings.metrics {
            self.own_metrics.clone_from(&settings.metrics);
            self.refresh();
        }
    }

    fn sql_tables(&self) -> Option<Arc<dyn SqlTables>> {
        Some(self.view.metrics.clone())
    }

    fn opening_panel(&self) -> Option<PanelId> {
        (self.view.baseline != Baseline::None).then_some(COMPARISON)
    }

    fn edition(&self) -> u64 {
        self.edition
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    fn is_synthetic(&self) -> bool {
        self.profile.is_synthetic
    }

    fn can_write(&self, purpose: Purpose) -> bool {
        purpose == Purpose::Report
    }

    fn writer(&self, purpose: Purpose, title: &str) -> Result<Writer, &'static str> {
        if purpose != Purpose::Report {
            return Err(
                "A counter profile has no events to save. Each of its tables saves as CSV.",
            );
        }
        let view = self.view.clone();
        let trace = AnyTrace::Profile(Arc::clone(&self.profile));
        let title = title.to_owned();
        Ok(Arc::new(move |output, _| {
            write_report(&title, &trace, &report(&view.metrics, view.subject), output)
                .map_err(|cause| cause.to_string())
        }))
    }
}

impl KernelLinks for ProfileDocument {
    fn destination(&self) -> &'static str {
        "counters"
    }

    fn kernel_in_focus(&self) -> Option<String> {
        self.canonical_names.get(self.view.subject.kernel).cloned()
    }

    fn has_kernel(&self, name: &str) -> bool {
        self.spot_of_kernel(name).is_some()
    }

    fn spot_of_kernel(&self, name: &str) -> Option<Spot> {
        let kernel = self.canonical_names.iter().position(|own| own == name)?;
        Some(Spot::Kernel {
            kernel,
            dispatch: None,
        })
    }
}
