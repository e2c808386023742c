//! Which operands of an instruction are read, and which are written.

use super::{Direction, Kind, Space};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Written,
    /// Like the sum of `v_fmac_f32`.
    ReadAndWritten,
    /// Some lanes or bits keep their value.
    PartlyWritten,
}

impl Access {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadAndWritten)
    }

    pub fn writes(self) -> bool {
        self != Self::Read
    }
}

const SCALARS_WITHOUT_RESULT: [&str; 6] = [
    "s_cmp",
    "s_bitcmp",
    "s_setreg",
    "s_set_gpr_idx",
    "s_setvskip",
    "s_rfe",
];
const ACCUMULATING: [&str; 14] = [
    "v_fmac_",
    "v_mac_",
    "v_pk_fmac_",
    "v_dual_fmac_",
    "v_dual_dot2acc_",
    "v_dot2acc_",
    "v_dot2c_",
    "v_dot4c_",
    "v_dot8c_",
    "v_smfmac_",
    "v_swmmac_",
    "s_addk_",
    "s_mulk_",
    "s_fmac_",
];
const PARTLY_WRITING: [&str; 14] = [
    "v_writelane_",
    "v_cvt_pk_fp8_",
    "v_cvt_pk_bf8_",
    "v_cvt_sr_",
    "v_cvt_scalef32_pk_fp8",
    "v_cvt_scalef32_pk_bf8",
    "v_cvt_scalef32_pk_fp4",
    "v_cvt_scalef32_sr_",
    "v_fma_mixlo_",
    "v_fma_mixhi_",
    "v_mad_mixlo_",
    "v_mad_mixhi_",
    "s_cmov",
    "s_bitset",
];
/// Their second operand takes a carry or a flag, as does that of any mnemonic with `_co_`.
const WITH_TWO_RESULTS: [&str; 3] = ["v_div_scale_", "v_mad_u64_u32", "v_mad_i64_i32"];
/// These leave lanes without a source, which keep their value unless `bound_ctrl` is set.
const LANE_SHIFTS: [&str; 3] = ["row_sh", "wave_sh", "row_bcast"];
pub(super) const ATOMIC_RETURNS: [&str; 3] = [" glc", " sc0", "TH_ATOMIC_RETURN"];

/// The leading operands, which are not only read.
pub(super) struct Results {
    count: usize,
    access: Access,
}

impl Results {
    const NONE: Self = Self {
        count: 0,
        access: Access::Read,
    };

    /// `operands` is all the text after the mnemonic.
    pub fn of(kind: Kind, mnemonic: &str, operands: &str, generation: u32) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        let one = |access| Self { count: 1, access };
        match kind {
            Kind::Label
            | Kind::Unknown
            | Kind::Wait
            | Kind::Barrier
            | Kind::End
            | Kind::Control => Self::NONE,
            Kind::Branch(branch) if branch.is_call => one(Access::Written),
            Kind::Branch(_) => Self::NONE,
            Kind::Memory(memory) => match memory.direction {
                Direction::Load if memory.lands_in_lds => Self::NONE,
                Direction::Load if mnemonic.contains("_d16") => one(Access::PartlyWritten),
                Direction::Load | Direction::Exchange => one(Access::Written),
                Direction::Atomic if memory.space == Space::Lds && mnemonic.contains("_rtn") => {
                    one(Access::Written)
                }
                Direction::Atomic if ATOMIC_RETURNS.iter().any(|flag| operands.contains(flag)) => {
                    // Only these have an operand of their own for the old value.
                    let is_apart = starts(&["global_", "flat_"]);
                    one(if is_apart {
                        Access::Written
                    } else {
                        Access::ReadAndWritten
                    })
                }
                Direction::Atomic | Direction::Store | Direction::Cache => Self::NONE,
            },
            _ if starts(&SCALARS_WITHOUT_RESULT) => Self::NONE,
            // From gfx10 on it writes only the mask of active lanes, and does not name that.
            _ if generation >= 10 && starts(&["v_cmpx_"]) => Self::NONE,
            _ if mnemonic.starts_with("v_") && mnemonic.contains("swap") => Self {
                count: 2,
                access: Access::ReadAndWritten,
            },
            _ if starts(&ACCUMULATING) => one(Access::ReadAndWritten),
            _ if starts(&PARTLY_WRITING) || keeps_some_lanes_or_bits(operands) => {
                one(Access::PartlyWritten)
            }
            Kind::Vector(_) if starts(&WITH_TWO_RESULTS) || mnemonic.contains("_co_") => Self {
                count: 2,
                access: Access::Written,
            },
            _ => one(Access::Written),
        }
    }

    pub fn access_at(&self, position: usize) -> Access {
        if position < self.count {
            self.access
        } else {
            Access::Read
        }
    }
}

fn keeps_some_lanes_or_bits(operands: &str) -> bool {
    let result = operands.split(',').next().unwrap_or_default();
    if result.ends_with(".l") || result.ends_with(".h") || operands.contains("UNUSED_PRESERVE") {
        return true;
    }
    if !operands.contains("row_mask:") {
        return false;
    }
    let has_all_lanes = operands.contains("row_mask:0xf") && operands.contains("bank_mask:0xf");
    let shifts = LANE_SHIFTS.iter().any(|shift| operands.contains(shift));
    !has_all_lanes || (shifts && !operands.contains("bound_ctrl"))
}
