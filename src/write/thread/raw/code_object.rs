//! The code object of the synthetic kernels.

use std::io;

use crate::isa::{ElfImage, ExtraSection, FunctionSymbol};
use crate::read::thread::raw::SYNTHETIC_SECTION;
use crate::synth::thread::KERNEL_NAMES;

pub const GPU: &str = "gfx942";
pub const OBJECT_ID: u32 = 1;
const GEMM: &str = include_str!("../../../../assets/demo/gemm.hex");
const S_ENDPGM: u32 = 0xbf81_0000;
const FIRST_ADDRESS: u64 = 0x1600;
/// A wave can start only at a multiple of this.
const KERNEL_ALIGNMENT: usize = 256;

pub struct SyntheticCode {
    code: Vec<u8>,
    /// In the order of the kernels' ids, from 1.
    pub kernels: Vec<FunctionSymbol<'static>>,
}

impl SyntheticCode {
    pub fn new() -> Self {
        let lines = GEMM.lines().filter(|line| !line.starts_with('#'));
        let words = lines
            .flat_map(str::split_whitespace)
            .filter_map(|word| u32::from_str_radix(word, 16).ok());
        let mut object = Self {
            code: Vec::new(),
            kernels: Vec::new(),
        };
        object.add(KERNEL_NAMES[1], words);
        // Their waves are never traced.
        for name in &KERNEL_NAMES[2..] {
            object.add(name, [S_ENDPGM].into_iter());
        }
        object
    }

    /// Of all that is loaded.
    pub fn bytes(&self) -> u64 {
        FIRST_ADDRESS + self.code.len() as u64
    }

    pub fn to_elf(&self) -> io::Result<Vec<u8>> {
        let mark = ExtraSection {
            name: SYNTHETIC_SECTION,
            content: &[],
        };
        ElfImage {
            gpu: GPU,
            address: FIRST_ADDRESS,
            code: &self.code,
            functions: &self.kernels,
            extra_sections: &[mark],
        }
        .to_bytes()
    }

    fn add(&mut self, name: &'static str, words: impl Iterator<Item = u32>) {
        let start = self.code.len().next_multiple_of(KERNEL_ALIGNMENT);
        self.code.resize(start, 0);
        self.code.extend(words.flat_map(u32::to_le_bytes));
        self.kernels.push(FunctionSymbol {
            name,
            address: FIRST_ADDRESS + start as u64,
            bytes: (self.code.len() - start) as u64,
        });
    }
}
