//! Joining the passes of a workload, and adding its dispatches up by kernel.

use std::collections::VecDeque;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::counters::CounterNames;
use super::machine::Machine;
use super::model::{Dispatch, Kernel, LaunchSize, Totals, Values, Workload};
use crate::isa::are_vgprs_halved;
use crate::trace::{Problem, Warnings};

pub const PASSES_DISAGREE: Problem = Problem {
    kind: "passes_disagree",
    effect: "Dispatches differ from pass to pass, and were matched by kernel, grid and order where they could be",
    remedy: "The program should launch the same kernels in each run.",
};

/// The dispatches of one pass, or of several that are joined.
#[derive(Clone, Debug, Default)]
pub struct Recording {
    pub counters: CounterNames,
    pub dispatches: Vec<Dispatch>,
}

/// What the dispatches that do the same work share.
type Likeness = (Arc<str>, u64, u64);

fn likeness(dispatch: &Dispatch) -> Likeness {
    (
        Arc::clone(&dispatch.kernel),
        dispatch.size.grid,
        dispatch.size.workgroup,
    )
}

impl Recording {
    /// For each of its dispatches, the position of the same one in another pass. Where ids and
    /// names disagree, the nth dispatch of a kernel and grid is taken for the nth.
    pub fn partners_in(
        &self,
        other: &Self,
        warnings: &Warnings,
        place: &str,
    ) -> Vec<Option<usize>> {
        // Some passes count from 0 and others from 1.
        let is_alike = |(own, other): (&Dispatch, &Dispatch)| {
            own.kernel == other.kernel && own.size.grid == other.size.grid
        };
        if self.dispatches.len() == other.dispatches.len()
            && self.dispatches.iter().zip(&other.dispatches).all(is_alike)
        {
            return (0..self.dispatches.len()).map(Some).collect();
        }
        let ids = other
            .dispatches
            .iter()
            .map(|dispatch| (dispatch.id, &*dispatch.kernel));
        let by_id = FxHashMap::from_iter(ids.zip(0..));
        let partner = |dispatch: &Dispatch| by_id.get(&(dispatch.id, &*dispatch.kernel)).copied();
        let partners = Vec::from_iter(self.dispatches.iter().map(partner));
        let unmatched = partners.iter().filter(|partner| partner.is_none()).count();
        if unmatched == 0 && by_id.len() == other.dispatches.len() {
            return partners;
        }
        warnings.add(PASSES_DISAGREE, unmatched as u64, place);
        let mut waiting = FxHashMap::<_, VecDeque<usize>>::default();
        for (position, dispatch) in other.dispatches.iter().enumerate() {
            waiting
                .entry(likeness(dispatch))
                .or_default()
                .push_back(position);
        }
        let next_alike = |dispatch| waiting.get_mut(&likeness(dispatch))?.pop_front();
        self.dispatches.iter().map(next_alike).collect()
    }

    /// Adds the counters that only the other pass has.
    pub fn join(&mut self, other: &Self, warnings: &Warnings, place: &str) {
        let partners = self.partners_in(other, warnings, place);
        let known = self.counters.names().len();
        let positions = Vec::from_iter(
            other
                .counters
                .names()
                .iter()
                .map(|name| self.counters.add(name)),
        );
        for (dispatch, partner) in self.dispatches.iter_mut().zip(partners) {
            let Some(partner) = partner.map(|position| &other.dispatches[position]) else {
                continue;
            };
            dispatch.add_pass_duration(partner.duration_ns);
            for (counter, value) in partner.values.collected() {
                if positions[counter] >= known {
                    dispatch.values.set(positions[counter], value);
                }
            }
        }
    }

    /// Gives the counters of each stray to the first like dispatch that lacks them.
    pub fn attach(&mut self, strays: Vec<Dispatch>) {
        let mut alike = FxHashMap::<_, Vec<usize>>::default();
        for (position, dispatch) in self.dispatches.iter().enumerate() {
            alike.entry(likeness(dispatch)).or_default().push(position);
        }
        // Each search for a counter goes on where the one before it ended.
        let mut searched = FxHashMap::<_, usize>::default();
        for stray in strays {
            let Some(candidates) = alike.get(&likeness(&stray)) else {
                continue;
            };
            for (counter, value) in stray.values.collected() {
                let next = searched.entry((candidates[0], counter)).or_default();
                while let Some(&position) = candidates.get(*next) {
                    *next += 1;
                    if self.dispatches[position].values.get(counter).is_none() {
                        self.dispatches[position].values.set(counter, value);
                        break;
                    }
                }
            }
        }
    }

    pub fn into_workload(mut self, name: String, machine: Machine) -> Workload {
        let mut notes = machine.corrections.clone();
        if self.double_halved_vgprs(&machine.architecture) {
            notes.push(
                "This profiler recorded half the VGPRs of each kernel, so they are doubled here."
                    .to_owned(),
            );
        }
        if self.fill_gaps() {
            notes.push(
                "Some dispatches lack counters, as when they take turns with the sets. Those are filled with the mean of the kernel's like dispatches."
                    .to_owned(),
            );
        }
        let kernels = kernels_of(&self.dispatches);
        Workload {
            name,
            machine,
            kernels,
            dispatches: self.dispatches,
            counters: self.counters,
            notes,
            ..Workload::default()
        }
    }

    fn double_halved_vgprs(&mut self, architecture: &str) -> bool {
        let counts = self
            .dispatches
            .iter()
            .map(|dispatch| [dispatch.size.vgprs, dispatch.size.agprs]);
        let are_halved = are_vgprs_halved(architecture, &Vec::from_iter(counts));
        for dispatch in self.dispatches.iter_mut().filter(|_| are_halved) {
            dispatch.size.vgprs = dispatch.size.vgprs.saturating_mul(2);
        }
        are_halved
    }

    /// Says whether there were any.
    fn fill_gaps(&mut self) -> bool {
        let count = self.counters.names().len();
        let is_whole = |dispatch: &Dispatch| dispatch.values.collected().count() == count;
        if self.dispatches.par_iter().all(is_whole) {
            return false;
        }
        let mut of_kernels = FxHashMap::<_, Means>::default();
        let mut of_alike = FxHashMap::<_, Means>::default();
        for dispatch in &self.dispatches {
            of_kernels
                .entry(Arc::clone(&dispatch.kernel))
                .or_default()
                .add(&dispatch.values);
            of_alike
                .entry(likeness(dispatch))
                .or_default()
                .add(&dispatch.values);
        }
        let mut has_filled = false;
        for dispatch in &mut self.dispatches {
            let of_kernel = &of_kernels[&dispatch.kernel];
            let of_alike = &of_alike[&likeness(dispatch)];
            for counter in 0..count {
                if dispatch.values.get(counter).is_none()
                    && let Some(mean) = of_alike.get(counter).or_else(|| of_kernel.get(counter))
                {
                    dispatch.values.set(counter, mean);
                    has_filled = true;
                }
            }
        }
        has_filled
    }
}

impl Dispatch {
    pub fn add_pass_duration(&mut self, duration_ns: Option<f64>) {
        let own = self.duration_ns.map(|own| [own; 2]);
        if let Some(([least, greatest], other)) = self.pass_durations_ns.or(own).zip(duration_ns) {
            self.pass_durations_ns = Some([least.min(other), greatest.max(other)]);
        }
    }
}

/// By counter.
#[derive(Default)]
struct Means {
    sums: Vec<f64>,
    counts: Vec<u32>,
}

impl Means {
    fn add(&mut self, values: &Values) {
        let length = self.sums.len().max(values.0.len());
        self.sums.resize(length, 0.0);
        self.counts.resize(length, 0);
        for (counter, value) in values.collected() {
            self.sums[counter] += value;
            self.counts[counter] += 1;
        }
    }

    fn get(&self, counter: usize) -> Option<f64> {
        let count = self.counts.get(counter).filter(|&&count| count > 0)?;
        Some(self.sums[counter] / f64::from(*count))
    }
}

/// The longest first.
fn kernels_of(dispatches: &[Dispatch]) -> Vec<Kernel> {
    let mut by_name = FxHashMap::<&Arc<str>, Vec<usize>>::default();
    for (position, dispatch) in dispatches.iter().enumerate() {
        by_name.entry(&dispatch.kernel).or_default().push(position);
    }
    let kernel = |(name, positions): (&Arc<str>, Vec<usize>)| Kernel {
        name: Arc::clone(name),
        totals: totals_of(&Vec::from_iter(
            positions.iter().map(|&position| &dispatches[position]),
        )),
        dispatches: positions,
    };
    let mut kernels: Vec<Kernel> = by_name.into_par_iter().map(kernel).collect();
    let time_of = |kernel: &Kernel| kernel.totals.time_ns.unwrap_or(0.0);
    kernels.sort_by(|left, right| {
        time_of(right)
            .total_cmp(&time_of(left))
            .then(left.name.cmp(&right.name))
    });
    kernels
}

fn totals_of(dispatches: &[&Dispatch]) -> Totals {
    let mut means = Means::default();
    let mut time_by_size = FxHashMap::<LaunchSize, f64>::default();
    for dispatch in dispatches {
        means.add(&dispatch.values);
        *time_by_size.entry(dispatch.size).or_default() += dispatch.duration_ns.unwrap_or(1.0);
    }
    let sum_of = |(&sum, &count): (&f64, &u32)| if count > 0 { sum } else { f64::NAN };
    let durations = Vec::from_iter(
        dispatches
            .iter()
            .filter_map(|dispatch| dispatch.duration_ns),
    );
    // Counters are of all dispatches, so one without a time counts at the mean.
    let scale = dispatches.len() as f64 / durations.len() as f64;
    let longest = time_by_size
        .into_iter()
        .max_by(|left, right| left.1.total_cmp(&right.1));
    Totals {
        dispatches: dispatches.len(),
        time_ns: (!durations.is_empty()).then(|| durations.iter().sum::<f64>() * scale),
        size: longest.map(|(size, _)| size).unwrap_or_default(),
        values: Values(means.sums.iter().zip(&means.counts).map(sum_of).collect()),
    }
}

impl Workload {
    /// The same with only some dispatches. The kernels of an analysis keep all of their totals.
    pub fn only(&self, is_wanted: impl Fn(&Dispatch) -> bool) -> Self {
        let dispatches = Vec::from_iter(
            self.dispatches
                .iter()
                .filter(|dispatch| is_wanted(dispatch))
                .cloned(),
        );
        let mut kernels = kernels_of(&dispatches);
        if self.is_analysed {
            let stored = FxHashMap::from_iter(
                self.kernels
                    .iter()
                    .map(|kernel| (&kernel.name, &kernel.totals)),
            );
            for kernel in &mut kernels {
                kernel.totals = stored[&kernel.name].clone();
            }
        }
        Self {
            name: self.name.clone(),
            machine: self.machine.clone(),
            benchmark: self.benchmark.clone(),
            kernels,
            dispatches,
            counters: self.counters.clone(),
            is_analysed: self.is_analysed,
            notes: self.notes.clone(),
        }
    }
}
