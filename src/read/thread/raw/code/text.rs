//! The whole text of instructions, from LLVM where it is installed.

use super::functions::MachineInstruction;
use crate::isa::{Disassembler, Target};
use crate::trace::{Problem, Warnings};

const NO_DISASSEMBLER: Problem = Problem {
    kind: "no_disassembler",
    effect: "Instructions are listed without their operands, so live registers and spills are not known",
    remedy: "Install llvm-objdump, from ROCm or LLVM 20 or later, or name it in WAVELENS_OBJDUMP.",
};

/// One for each instruction. All come from one source, since an analysis of registers needs all
/// operands or none.
pub fn texts_of(
    instructions: &[&MachineInstruction<'_>],
    target: &Target,
    wave_size: Option<u32>,
    warnings: &Warnings,
) -> Vec<String> {
    if instructions.is_empty() {
        return Vec::new();
    }
    let code = Vec::from_iter(
        instructions
            .iter()
            .flat_map(|instruction| instruction.code)
            .copied(),
    );
    let is_wave64 = target.generation >= 10 && wave_size == Some(64);
    let from_llvm = |disassembler: &Disassembler| {
        let mut by_offset = disassembler.disassemble(target.name.as_deref()?, is_wave64, &code)?;
        let mut texts = Vec::new();
        let mut offset = 0;
        for instruction in instructions {
            let text = by_offset.remove(&offset)?;
            // A version that is too old takes new instructions for data.
            if is_data(&text) && has_a_name(&instruction.text) {
                return None;
            }
            texts.push(text);
            offset += instruction.code.len();
        }
        Some(texts)
    };
    Disassembler::installed()
        .iter()
        .find_map(from_llvm)
        .unwrap_or_else(|| {
            warnings.add(
                NO_DISASSEMBLER,
                1,
                format_args!("no disassembler knows {}", target.describe()),
            );
            instructions
                .iter()
                .map(|instruction| instruction.text.clone())
                .collect()
        })
}

fn is_data(text: &str) -> bool {
    text.starts_with('.')
}

fn has_a_name(own_text: &str) -> bool {
    !is_data(own_text) && !own_text.contains("_opcode_")
}
