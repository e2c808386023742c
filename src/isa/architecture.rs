//! The table of GPUs: their limits, and the rates of their pipes.
//!
//! | Figure | Source |
//! |---|---|
//! | Register files, LDS sizes | "AMD GPU specifications" in the ROCm documentation |
//! | Wave slots, granules of registers and LDS | LLVM, `AMDGPUBaseInfo.cpp` |
//! | Cycles of 64-bit, transcendental and matrix instructions | LLVM, `SISchedule.td` |
//! | Transcendentals on gfx950 | Thread traces of an MI350X, where `v_exp_f32` takes 8 cycles |
//! | LDS bytes in a cycle | AMD's CDNA 3 and CDNA 4 white papers |

/// GPUs that differ in none of these figures.
#[derive(Debug, PartialEq, Eq)]
pub struct Architecture {
    pub names: &'static [&'static str],
    /// 9 for gfx942, and 12 for gfx1200.
    pub generation: u32,
    /// The usual one. From gfx10 on, a kernel may ask for 64.
    pub wave_size: u32,
    /// For each lane of a SIMD, at the usual wave size.
    pub vgprs: u32,
    /// A wave takes VGPRs in multiples of this.
    pub vgpr_granule: u32,
    /// Whether AGPRs come out of the same file as VGPRs.
    pub has_unified_agprs: bool,
    /// Of one SIMD.
    pub wave_slots: u32,
    /// Of the four SIMDs that a workgroup can spread over.
    pub lds_kib: u32,
    /// A workgroup takes LDS in multiples of this.
    pub lds_granule_bytes: u32,
    /// `None` from gfx10 on, where a token records how long it executes.
    pub rates: Option<Rates>,
}

/// Cycles are those of one instruction of a whole wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rates {
    pub transcendental_cycles: u32,
    pub double_cycles: u32,
    /// Of `v_mfma_f64_16x16x4_f64`.
    pub double_matrix_cycles: u32,
    /// That the LDS of one CU can read.
    pub lds_bytes_per_cycle: u32,
}

const CDNA3_RATES: Rates = Rates {
    transcendental_cycles: 16,
    double_cycles: 4,
    double_matrix_cycles: 32,
    lds_bytes_per_cycle: 128,
};

const VEGA: Architecture = Architecture {
    names: &["gfx900", "gfx906", "gfx908"],
    generation: 9,
    wave_size: 64,
    vgprs: 256,
    vgpr_granule: 4,
    has_unified_agprs: false,
    wave_slots: 10,
    lds_kib: 64,
    lds_granule_bytes: 512,
    rates: Some(Rates {
        double_cycles: 8,
        ..CDNA3_RATES
    }),
};

/// MI200 and MI300.
pub(super) const CDNA3: Architecture = Architecture {
    names: &["gfx90a", "gfx940", "gfx941", "gfx942"],
    vgprs: 512,
    vgpr_granule: 8,
    has_unified_agprs: true,
    wave_slots: 8,
    rates: Some(CDNA3_RATES),
    ..VEGA
};

/// MI350.
const CDNA4: Architecture = Architecture {
    names: &["gfx950"],
    lds_kib: 160,
    lds_granule_bytes: 1280,
    rates: Some(Rates {
        transcendental_cycles: 8,
        double_matrix_cycles: 64,
        lds_bytes_per_cycle: 256,
        ..CDNA3_RATES
    }),
    ..CDNA3
};

const RDNA2: Architecture = Architecture {
    names: &["gfx1030", "gfx1031", "gfx1032"],
    generation: 10,
    wave_size: 32,
    vgprs: 1024,
    vgpr_granule: 16,
    has_unified_agprs: false,
    wave_slots: 16,
    lds_kib: 128,
    lds_granule_bytes: 512,
    rates: None,
};

const SMALL_RDNA3: Architecture = Architecture {
    names: &["gfx1102", "gfx1103", "gfx1150"],
    generation: 11,
    ..RDNA2
};

const LARGE_RDNA3: Architecture = Architecture {
    names: &["gfx1100", "gfx1101", "gfx1151"],
    vgprs: 1536,
    vgpr_granule: 24,
    ..SMALL_RDNA3
};

const RDNA4: Architecture = Architecture {
    names: &["gfx1200", "gfx1201"],
    generation: 12,
    ..LARGE_RDNA3
};

static ARCHITECTURES: [Architecture; 7] =
    [VEGA, CDNA3, CDNA4, RDNA2, SMALL_RDNA3, LARGE_RDNA3, RDNA4];

/// A wave of gfx950 takes registers in steps of 8. Before mid-2026, rocprofv3 counted those steps
/// as 4, and gave no kernel any accumulation registers. `counts` has both kinds for each kernel.
pub fn are_vgprs_halved(architecture: &str, counts: &[[u64; 2]]) -> bool {
    architecture.starts_with("gfx950")
        && counts.iter().all(|&[_, accumulation]| accumulation == 0)
        && counts.iter().any(|&[plain, _]| plain % 8 == 4)
}

impl Architecture {
    /// `name` may have features after it, as in `gfx942:xnack-`.
    pub fn named(name: &str) -> Option<&'static Self> {
        let bare = name.split(':').next()?;
        ARCHITECTURES
            .iter()
            .find(|architecture| architecture.names.contains(&bare))
    }

    /// What a wave takes of the file that limits it, before rounding to the granule.
    pub fn registers_taken(&self, vgprs: u64, agprs: u64) -> u64 {
        if self.has_unified_agprs {
            vgprs.saturating_add(agprs)
        } else {
            vgprs.max(agprs)
        }
    }

    /// How many waves that each take `registers` fit the file of one SIMD, slots aside.
    pub fn waves_in_register_file(&self, registers: u64, wave_size: u32) -> u64 {
        let granule = u64::from(self.granule_at(wave_size));
        let granules = u64::from(self.vgprs / self.vgpr_granule);
        (granules / registers.div_ceil(granule).max(1)).max(1)
    }

    /// The most registers that each of so many waves can have.
    pub fn registers_for(&self, waves: u32, wave_size: u32) -> u32 {
        self.vgprs / self.vgpr_granule / waves.max(1) * self.granule_at(wave_size)
    }

    /// How many workgroups that each take `bytes` fit the LDS. `u64::MAX` if they take none.
    pub fn workgroups_in_lds(&self, bytes: u64) -> u64 {
        let taken = bytes.div_ceil(self.lds_granule_bytes.into());
        self.lds_granules()
            .checked_div(taken)
            .unwrap_or(u64::MAX)
            .max(1)
    }

    /// The most bytes of LDS that each of so many workgroups can have.
    pub fn lds_bytes_for(&self, workgroups: u64) -> u64 {
        self.lds_granules() / workgroups.max(1) * u64::from(self.lds_granule_bytes)
    }

    fn lds_granules(&self) -> u64 {
        u64::from(self.lds_kib * 1024 / self.lds_granule_bytes)
    }

    /// A register of a wave of twice the usual size takes two of the file.
    fn granule_at(&self, wave_size: u32) -> u32 {
        self.vgpr_granule * self.wave_size / wave_size.max(self.wave_size)
    }
}
