//! Workloads, their kernels and their dispatches.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::counters::CounterNames;
use super::machine::Machine;
use crate::trace::Warning;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// Never empty.
    pub workloads: Vec<Arc<Workload>>,
    pub warnings: Vec<Warning>,
    pub is_synthetic: bool,
}

/// One profiled program on one kind of GPU.
#[derive(Clone, Debug, Default)]
pub struct Workload {
    pub name: String,
    pub machine: Machine,
    /// What its roofline benchmark measured, by the tool's name for it in lower case.
    pub benchmark: BTreeMap<String, f64>,
    /// The longest first.
    pub kernels: Vec<Kernel>,
    pub dispatches: Vec<Dispatch>,
    pub counters: CounterNames,
    /// Whether it has the results that an analysis stored for each kernel, in place of counters.
    pub is_analysed: bool,
    /// What a reader must know before believing its figures.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub name: Arc<str>,
    /// Positions among the workload's dispatches.
    pub dispatches: Vec<usize>,
    pub totals: Totals,
}

/// By counter. One that was not collected is NaN, or lies past the end.
#[derive(Clone, Debug, Default)]
pub struct Values(pub Vec<f64>);

impl Values {
    pub fn get(&self, counter: usize) -> Option<f64> {
        self.0.get(counter).copied().filter(|value| !value.is_nan())
    }

    pub fn set(&mut self, counter: usize, value: f64) {
        if self.0.len() <= counter {
            self.0.resize(counter + 1, f64::NAN);
        }
        self.0[counter] = value;
    }

    pub fn collected(&self) -> impl Iterator<Item = (usize, f64)> {
        let all = self.0.iter().copied().enumerate();
        all.filter(|(_, value)| !value.is_nan())
    }
}

#[derive(Clone, Debug, Default)]
pub struct Dispatch {
    pub id: i64,
    pub gpu: i64,
    pub kernel: Arc<str>,
    pub size: LaunchSize,
    pub duration_ns: Option<f64>,
    /// The least and the greatest of its durations in all passes, where those are recorded.
    pub pass_durations_ns: Option<[f64; 2]>,
    pub values: Values,
}

/// A size that was not recorded is 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LaunchSize {
    /// In work-items, as is `workgroup`.
    pub grid: u64,
    pub workgroup: u64,
    /// Of one workgroup.
    pub lds_bytes: u64,
    /// Of one work-item.
    pub scratch_bytes: u64,
    pub vgprs: u64,
    pub agprs: u64,
    pub sgprs: u64,
}

/// The sums of some dispatches of one kernel.
#[derive(Clone, Debug, Default)]
pub struct Totals {
    pub dispatches: usize,
    pub time_ns: Option<f64>,
    /// The one that takes most of their time.
    pub size: LaunchSize,
    pub values: Values,
}

/// A kernel, or one dispatch of it. Both are positions in their workload.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subject {
    pub kernel: usize,
    pub dispatch: Option<usize>,
}

impl Subject {
    pub fn kernel(kernel: usize) -> Self {
        Self {
            kernel,
            dispatch: None,
        }
    }
}

impl Workload {
    pub fn totals(&self, subject: Subject) -> Cow<'_, Totals> {
        let Some(dispatch) = subject.dispatch.map(|position| &self.dispatches[position]) else {
            return Cow::Borrowed(&self.kernels[subject.kernel].totals);
        };
        Cow::Owned(Totals {
            dispatches: 1,
            time_ns: dispatch.duration_ns,
            size: dispatch.size,
            values: dispatch.values.clone(),
        })
    }

    pub fn time_ns(&self) -> f64 {
        self.kernels
            .iter()
            .filter_map(|kernel| kernel.totals.time_ns)
            .sum()
    }

    /// Each kernel, or each dispatch of each kernel.
    pub fn subjects(&self, by_dispatch: bool) -> Vec<Subject> {
        let kernels = 0..self.kernels.len();
        if !by_dispatch {
            return kernels.map(Subject::kernel).collect();
        }
        let dispatches_of = |kernel: usize| {
            let positions = self.kernels[kernel].dispatches.iter();
            positions.map(move |&position| Subject {
                kernel,
                dispatch: Some(position),
            })
        };
        kernels.flat_map(dispatches_of).collect()
    }

    /// Those that are known, from the shortest up.
    pub fn durations_of(&self, kernel: &Kernel) -> Vec<i64> {
        let known = kernel
            .dispatches
            .iter()
            .filter_map(|&position| self.dispatches[position].duration_ns);
        let mut durations = Vec::from_iter(known.map(|duration| duration.round() as i64));
        durations.sort_unstable();
        durations
    }
}
