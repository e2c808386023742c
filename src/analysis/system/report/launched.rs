//! The GPU time behind a trace's ranges, for a comparison.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::ranges::{Launcher, range_sums};
use crate::analysis::system::work::{self, Gpu, GpuWork};
use crate::trace::Span;
use crate::trace::system::{Domain, SystemTrace};

#[derive(Default)]
pub struct Launched {
    /// By the name of a range: the time of the work that was launched inside it.
    pub by_range: FxHashMap<u32, i64>,
    /// The time of the kernels that were launched before the recording began.
    pub earlier_kernel_ns: i64,
}

impl Launched {
    pub fn of(system: &SystemTrace, range: Span) -> Self {
        if !system.has_domain(Domain::Marker) {
            return Self::default();
        }
        work::gpus(system)
            .par_iter()
            .map(|gpu| Self::on(system, gpu, range))
            .reduce(Self::default, Self::join)
    }

    fn on(system: &SystemTrace, gpu: &Gpu, range: Span) -> Self {
        let GpuWork { work, tree, .. } = gpu.work(system, range);
        let ranges = range_sums(&work, &tree);
        let mut launched = Self::default();
        for (launcher, sum) in ranges {
            if let Launcher::Range(name) = launcher {
                launched.by_range.insert(name, sum.inclusive_ns);
            }
        }
        let first_launched = work
            .iter()
            .position(|own| own.origin.is_some())
            .unwrap_or(0);
        let earlier = work[..first_launched]
            .iter()
            .filter_map(|own| Some(system.locate(own.id)?.event));
        let kernels = earlier.filter(|event| Domain::from_class(event.class) <= Domain::Collective);
        launched.earlier_kernel_ns = kernels
            .map(|event| event.duration.0)
            .fold(0, i64::saturating_add);
        launched
    }

    fn join(mut self, other: Self) -> Self {
        for (name, time) in other.by_range {
            let sum = self.by_range.entry(name).or_default();
            *sum = sum.saturating_add(time);
        }
        self.earlier_kernel_ns = self
            .earlier_kernel_ns
            .saturating_add(other.earlier_kernel_ns);
        self
    }
}
