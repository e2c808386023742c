//! How many waves registers and LDS leave room for.

use crate::trace::system::Figures;

/// Of one architecture, at its usual wave size.
pub struct Limits {
    targets: &'static [&'static str],
    wave_size: u64,
    /// For each lane of a SIMD, and the step in which a wave takes them.
    vgprs: [u64; 2],
    /// Whether accumulation registers come out of the same file.
    is_unified: bool,
    pub waves_on_a_simd: u64,
    /// Of the four SIMDs that a workgroup can spread over.
    lds_kib: u64,
}

const SIMDS: u64 = 4;

const fn limits(
    targets: &'static [&'static str],
    wave_size: u64,
    vgprs: [u64; 2],
    is_unified: bool,
    waves_on_a_simd: u64,
    lds_kib: u64,
) -> Limits {
    Limits {
        targets,
        wave_size,
        vgprs,
        is_unified,
        waves_on_a_simd,
        lds_kib,
    }
}

/// Register files and LDS are from "AMD GPU specifications" in the ROCm documentation, and the
/// steps and wave slots from `AMDGPUBaseInfo.cpp` in LLVM.
const ARCHITECTURES: [Limits; 7] = [
    limits(&["gfx900", "gfx906", "gfx908"], 64, [256, 4], false, 10, 64),
    limits(
        &["gfx90a", "gfx940", "gfx941", "gfx942"],
        64,
        [512, 8],
        true,
        8,
        64,
    ),
    limits(&["gfx950"], 64, [512, 8], true, 8, 160),
    limits(
        &["gfx1030", "gfx1031", "gfx1032"],
        32,
        [1024, 16],
        false,
        16,
        128,
    ),
    limits(
        &["gfx1100", "gfx1101", "gfx1151"],
        32,
        [1536, 24],
        false,
        16,
        128,
    ),
    limits(
        &["gfx1102", "gfx1103", "gfx1150"],
        32,
        [1024, 16],
        false,
        16,
        128,
    ),
    limits(&["gfx1200", "gfx1201"], 32, [1536, 24], false, 16, 128),
];

impl Limits {
    pub fn of(architecture: &str) -> Option<&'static Self> {
        ARCHITECTURES.iter().find(|limits| {
            limits
                .targets
                .contains(&architecture.split(':').next().unwrap_or_default())
        })
    }

    pub fn registers(
        &self,
        Figures {
            vgprs: [plain, accumulation],
            ..
        }: &Figures<'_>,
    ) -> u64 {
        if self.is_unified {
            plain.saturating_add(*accumulation)
        } else {
            *plain.max(accumulation)
        }
    }

    /// On a SIMD: as registers allow, as LDS allows, and as the grid would supply.
    pub fn waves(&self, launch: &Figures<'_>, workgroups: u64, units: u64) -> Option<[f64; 3]> {
        let [all, step] = self.vgprs;
        let in_a_group = launch.workgroup?.div_ceil(self.wave_size) as f64;
        let by_registers = (all / step)
            .checked_div(self.registers(launch).div_ceil(step))
            .unwrap_or(u64::MAX)
            .max(1);
        let groups_by_lds = (self.lds_kib << 10)
            .checked_div(launch.lds_bytes)
            .unwrap_or(u64::MAX)
            .max(1);
        // A compute unit of RDNA has two SIMDs.
        let simds = units as f64 * (SIMDS * self.wave_size / 64) as f64;
        Some([
            by_registers as f64,
            groups_by_lds as f64 * in_a_group / SIMDS as f64,
            workgroups as f64 * in_a_group / simds,
        ])
    }
}
