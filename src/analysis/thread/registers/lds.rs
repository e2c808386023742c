//! How many waves fit beside each other, going by the LDS that their workgroups take.

use crate::isa::Architecture;
use crate::text::format::{bytes, counted};
use crate::trace::thread::KernelResources;

/// They share one LDS.
const SIMDS: f64 = 4.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LdsOccupancy {
    /// Of one workgroup.
    bytes: u32,
    waves_of_workgroup: u32,
    /// How many fit the LDS.
    workgroups: u64,
    /// The most bytes with which one more fits.
    for_one_more: u64,
}

impl LdsOccupancy {
    /// `None` if the size of a workgroup is not known.
    pub(super) fn of(kernel: KernelResources, architecture: &Architecture) -> Option<Self> {
        let workgroups = architecture.workgroups_in_lds(kernel.lds_bytes.into());
        (kernel.workgroup_threads > 0).then(|| Self {
            bytes: kernel.lds_bytes,
            waves_of_workgroup: kernel.workgroup_threads.div_ceil(kernel.wave_size.max(1)),
            workgroups,
            for_one_more: architecture.lds_bytes_for(workgroups.saturating_add(1)),
        })
    }

    /// Of one SIMD, on average.
    pub fn waves(self) -> f64 {
        self.workgroups as f64 * f64::from(self.waves_of_workgroup) / SIMDS
    }

    pub(super) fn in_words(self) -> String {
        format!(
            "The LDS holds only {} of {}, so the waves of a SIMD are at most {}. With {}, one more workgroup fits.",
            counted(self.workgroups, "workgroup"),
            bytes(self.bytes.into()),
            self.waves(),
            bytes(self.for_one_more)
        )
    }
}
