//! The program of the synthetic GEMM: a prologue, a loop over K, and an epilogue.

use std::ops::Range;

use super::plan::GFXIP;
use crate::isa::Target;
use crate::trace::thread::{Instruction, Isa};

pub const SOURCE_PATH: &str = "/synthetic/gemm.hip";
pub const SOURCE_TEXT: &str = include_str!("../../../assets/demo/gemm.hip");
const INSTRUCTION_BYTES: u64 = 8;
pub const MANGLED_NAME: &str = "_Z8gemm_f16PK6__halfS1_Pfii";

/// How an instruction behaves in the simulation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Label,
    Scalar,
    Vector,
    Matrix,
    ScalarLoad,
    BufferLoad,
    GlobalStore,
    Lds,
    /// Until at most this many vector memory operations are outstanding.
    WaitVm(usize),
    /// Likewise for LDS and scalar memory.
    WaitLgkm(usize),
    Barrier,
    LoopBranch,
    End,
}

#[derive(Default)]
pub struct Kernel {
    /// One for each row.
    pub ops: Vec<Op>,
    pub main_loop: Range<usize>,
    rows: Vec<Instruction>,
    source_line: usize,
}

impl Kernel {
    /// Its loop is unrolled until it has at least `least_lines` lines.
    pub fn gemm(least_lines: usize) -> Self {
        let mut kernel = Self::default();
        kernel.emit(Op::Label, format!("; {MANGLED_NAME}"));
        kernel.rows[0].source.clear();
        kernel.prologue();
        let loop_start = kernel.ops.len();
        kernel.loop_body();
        while kernel.ops.len() < least_lines {
            kernel.loop_body();
        }
        kernel.branch_back_to(loop_start);
        kernel.main_loop = loop_start..kernel.ops.len();
        kernel.epilogue();
        kernel
    }

    pub fn isa(&self) -> Isa {
        Isa::new(self.rows.clone(), Target::of_generation(GFXIP))
    }

    /// The lines that a wave executes.
    pub fn path(&self, iterations: u32) -> impl Iterator<Item = usize> {
        let looped = (0..iterations).flat_map(|_| self.main_loop.clone());
        (1..self.main_loop.start)
            .chain(looped)
            .chain(self.main_loop.end..self.ops.len())
    }

    pub fn path_len(&self, iterations: u32) -> u64 {
        let once = self.ops.len() - 1 - self.main_loop.len();
        once as u64 + self.main_loop.len() as u64 * u64::from(iterations)
    }

    fn prologue(&mut self) {
        self.at("__global__");
        self.emit(Op::ScalarLoad, "s_load_dwordx4 s[4:7], s[0:1], 0x0");
        self.emit(Op::ScalarLoad, "s_load_dwordx4 s[8:11], s[0:1], 0x10");
        self.at("lane_of");
        self.emit(Op::Vector, "v_and_b32_e32 v1, 63, v0");
        self.emit(Op::Vector, "v_lshrrev_b32_e32 v2, 6, v0");
        self.emit(Op::Vector, "v_lshlrev_b32_e32 v3, 4, v1");
        self.emit(Op::Vector, "v_lshl_or_b32 v4, v2, 10, v3");
        self.at("tile_of");
        self.wait_lgkm(0);
        self.emit(Op::Scalar, "s_lshr_b32 s12, s10, 7");
        self.emit(Op::Scalar, "s_mul_hi_u32 s13, s2, s12");
        self.emit(Op::Scalar, "s_mul_i32 s14, s13, s12");
        self.emit(Op::Scalar, "s_sub_i32 s15, s2, s14");
        self.emit(Op::Vector, "v_mad_u32_u24 v5, s13, v2, v3");
        self.emit(Op::Vector, "v_mad_u32_u24 v6, s15, v2, v3");
        self.at("Accumulator sum");
        for register in 0..16 {
            self.emit(Op::Vector, format!("v_accvgpr_write_b32 a{register}, 0"));
        }
        self.at("for (int k");
        self.emit(Op::Scalar, "s_mov_b32 s3, 0");
    }

    fn loop_body(&mut self) {
        for (source, registers, address, descriptor) in
            [("next_a = ", 8, 5, 16), ("next_b = ", 16, 6, 20)]
        {
            self.at(source);
            self.emit(
                Op::Vector,
                format!("v_add_u32_e32 v{address}, 64, v{address}"),
            );
            for part in 0..2 {
                let data = range(registers + 4 * part, 4);
                let descriptor = range(descriptor, 4);
                let offset = 1024 * part;
                self.emit(
                    Op::BufferLoad,
                    format!(
                        "buffer_load_dwordx4 v{data}, v{address}, s{descriptor}, 0 offen offset:{offset}"
                    ),
                );
            }
        }
        for half_step in 0..2 {
            self.multiply(half_step);
        }
        self.at("__syncthreads");
        self.emit(Op::Barrier, "s_barrier");
        for (source, outstanding, registers) in [
            ("store_shared(stage_a", 2, 8),
            ("store_shared(stage_b", 0, 16),
        ] {
            self.at(source);
            self.emit(
                Op::WaitVm(outstanding),
                format!("s_waitcnt vmcnt({outstanding})"),
            );
            for first in [registers, registers + 4] {
                self.emit(
                    Op::Lds,
                    format!(
                        "ds_write_b128 v4, v{} offset:{}",
                        range(first, 4),
                        (first - 8) * 1024
                    ),
                );
            }
        }
        self.source_line += 1;
        self.wait_lgkm(0);
        self.emit(Op::Barrier, "s_barrier");
        self.at("for (int k");
        self.emit(Op::Scalar, "s_add_i32 s3, s3, 32");
        self.emit(Op::Scalar, "s_cmp_lt_i32 s3, s11");
    }

    fn multiply(&mut self, half_step: usize) {
        for (source, registers, base) in [("left = ", 24, 0), ("right = ", 32, 8192)] {
            self.at(source);
            for part in 0..2 {
                let offset = base + 4096 * half_step + 2048 * part;
                self.emit(
                    Op::Lds,
                    format!(
                        "ds_read_b128 v{}, v3 offset:{offset}",
                        range(registers + 4 * part, 4)
                    ),
                );
            }
        }
        self.at("mfma_16x16x16");
        for product in 0..16 {
            if product % 8 == 0 {
                self.wait_lgkm(1 - product / 8);
            }
            let sum = range(4 * (product % 4), 4);
            let left = range(24 + 2 * (product % 4), 2);
            let right = range(32 + 2 * (product / 4), 2);
            self.emit(
                Op::Matrix,
                format!("v_mfma_f32_16x16x16_f16 a{sum}, v{left}, v{right}, a{sum}"),
            );
        }
    }

    fn epilogue(&mut self) {
        self.at("store_global");
        for quad in 0..4 {
            for register in 4 * quad..4 * quad + 4 {
                self.emit(
                    Op::Vector,
                    format!("v_accvgpr_read_b32 v{}, a{register}", 8 + register),
                );
            }
            self.emit(
                Op::GlobalStore,
                format!(
                    "global_store_dwordx4 v5, v{}, s[8:9] offset:{}",
                    range(8 + 4 * quad, 4),
                    64 * quad
                ),
            );
        }
        self.source_line += 1;
        self.emit(Op::End, "s_endpgm");
    }

    /// A branch reaches 2^15 words. A longer loop jumps through a register.
    fn branch_back_to(&mut self, line: usize) {
        let words = -((self.ops.len() - line) as i64 * INSTRUCTION_BYTES as i64 / 4) - 1;
        let text = match i16::try_from(words) {
            Ok(words) => format!("s_cbranch_scc1 {}", words.cast_unsigned()),
            Err(_) => "s_setpc_b64 s[14:15]".to_owned(),
        };
        self.emit(Op::LoopBranch, text);
    }

    fn wait_lgkm(&mut self, outstanding: usize) {
        self.emit(
            Op::WaitLgkm(outstanding),
            format!("s_waitcnt lgkmcnt({outstanding})"),
        );
    }

    /// Attributes what follows to the first source line with this text.
    fn at(&mut self, text: &str) {
        self.source_line = SOURCE_TEXT
            .lines()
            .position(|line| line.contains(text))
            .map_or(0, |index| index + 1);
    }

    fn emit(&mut self, op: Op, text: impl Into<String>) {
        let line = self.rows.len() as u32;
        self.ops.push(op);
        self.rows.push(Instruction {
            line,
            text: Some(text.into()),
            source: format!("{SOURCE_PATH}:{}", self.source_line),
            code_object: 1,
            address: 0x1600 + INSTRUCTION_BYTES * u64::from(line.saturating_sub(1)),
            samples: None,
        });
    }
}

fn range(first: usize, count: usize) -> String {
    format!("[{first}:{}]", first + count - 1)
}
