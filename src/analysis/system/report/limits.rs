//! How many waves of a launch fit a SIMD.

use crate::isa::Architecture;
use crate::trace::system::Figures;

/// That a workgroup can spread over.
const SIMDS: u64 = 4;

/// On one SIMD.
pub struct WaveLimits {
    pub by_registers: f64,
    pub by_lds: f64,
    /// What the grid would supply.
    pub by_grid: f64,
}

impl WaveLimits {
    /// `None` without the size of a workgroup.
    pub fn of(
        architecture: &Architecture,
        launch: &Figures<'_>,
        workgroups: u64,
        compute_units: u64,
    ) -> Option<Self> {
        let wave_size = architecture.wave_size;
        let waves_in_a_group = launch.workgroup?.div_ceil(wave_size.into()) as f64;
        let groups_by_lds = architecture.workgroups_in_lds(launch.lds_bytes);
        // A compute unit of RDNA has two SIMDs.
        let simds = compute_units as f64 * (SIMDS * u64::from(wave_size) / 64) as f64;
        Some(Self {
            by_registers: architecture
                .waves_in_register_file(registers_of(architecture, launch), wave_size)
                as f64,
            by_lds: groups_by_lds as f64 * waves_in_a_group / SIMDS as f64,
            by_grid: workgroups as f64 * waves_in_a_group / simds,
        })
    }
}

pub fn registers_of(architecture: &Architecture, launch: &Figures<'_>) -> u64 {
    let [vgprs, agprs] = launch.vgprs;
    architecture.registers_taken(vgprs, agprs)
}
