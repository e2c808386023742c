//! What the thread trace records when an instruction runs.

use super::{Kind, Space, mnemonic_of};

/// They steer the issue of other instructions, and never reach a pipe.
const SILENT: [&str; 4] = ["s_delay_alu", "s_wait_alu", "s_wait_dep", "buffer_nop"];
/// These are parsed as scalar arithmetic, but the sequencer handles them.
const IMMEDIATE_SCALARS: [&str; 7] = [
    "s_sendmsg",
    "s_setkill",
    "s_version",
    "s_setvskip",
    "s_incperflevel",
    "s_decperflevel",
    "s_set_gpr_idx_off",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    /// It leaves no token.
    Silent,
    ScalarMemory,
    ScalarAlu,
    VectorMemory,
    Flat,
    Lds,
    RayTracing,
    VectorAlu,
    /// The scale and the MFMA of gfx950, which share a token.
    ScaledMatrix,
    /// The `v_mov_b64` of gfx12, whose token is a cycle too short.
    WideMove,
    /// To an offset in the code. Other jumps are scalar instructions, and record their address.
    Branch,
    /// It needs no pipe, like `s_nop`.
    Immediate,
    /// An `s_waitcnt`.
    Wait,
    /// On gfx9 it leaves a token as the wave arrives, and one as it leaves.
    TwoPartBarrier,
    /// The hardware of gfx12 may be told to leave its token out.
    BarrierWait,
}

impl TokenClass {
    pub fn of(text: &str, generation: u32) -> Self {
        let mnemonic = mnemonic_of(text);
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        match Kind::of_text(text) {
            Kind::Label | Kind::Unknown => Self::Silent,
            _ if starts(&SILENT) => Self::Silent,
            _ if starts(&["v_mfma_scale_"]) => Self::ScaledMatrix,
            _ if generation >= 12 && starts(&["v_mov_b64"]) => Self::WideMove,
            Kind::Matrix(_) | Kind::Vector(_) => Self::VectorAlu,
            _ if starts(&["image_bvh"]) || (generation >= 12 && starts(&["ds_bvh"])) => {
                Self::RayTracing
            }
            _ if starts(&["flat_"]) => Self::Flat,
            Kind::Memory(memory) => match memory.space {
                Space::Scalar => Self::ScalarMemory,
                Space::Lds => Self::Lds,
                Space::Global | Space::Scratch => Self::VectorMemory,
            },
            Kind::Branch(_) if mnemonic.contains("branch") => Self::Branch,
            Kind::Scalar if starts(&IMMEDIATE_SCALARS) => Self::Immediate,
            Kind::Branch(_) | Kind::Scalar => Self::ScalarAlu,
            Kind::Barrier if generation <= 9 => Self::TwoPartBarrier,
            _ if starts(&["s_barrier_wait"]) => Self::BarrierWait,
            _ if starts(&["s_waitcnt"]) => Self::Wait,
            Kind::Wait | Kind::Barrier | Kind::End | Kind::Control => Self::Immediate,
        }
    }
}
