//! Writes `assets/opcodes`: it shows LLVM's disassembler every opcode of every encoding, and keeps
//! the mnemonics. `make opcodes` runs it, and needs LLVM 20 or later.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;

use wavelens::isa::{
    Disassembler, Encoding, INSTRUCTION_SETS, InstructionSet, WORD_BYTES, mnemonic_of,
};

const S_NOP: u32 = 0xbf80_0000;
/// The no-ops after a probe bring the disassembler back in step, whatever it made of it.
const PROBE_WORDS: usize = 8;
const V0: u32 = 0x100;

/// An opcode is decoded only with operands that suit it, so each is tried with all of these.
#[rustfmt::skip]
const OPERANDS: [[u32; 2]; 19] = [
    [0, 0],
    // One, two and three vector sources.
    [V0, 0], [V0, V0], [0, V0], [0, V0 | V0 << 9], [0, V0 | V0 << 9 | V0 << 18],
    // Packed sources with their usual halves.
    [1 << 14, V0 | 3 << 27], [1 << 14, V0 | V0 << 9 | 3 << 27], [1 << 14, V0 | V0 << 9 | V0 << 18 | 3 << 27],
    // No scalar address, as each generation spells that.
    [0, 0x7f << 16], [0, 0x7d << 16], [0, 0x7c << 16], [0x7c, 0],
    // Comparisons that write `exec`, and the global data share.
    [0x7e, 0], [1 << 16, 0], [1 << 17, 0],
    // The channels of an image.
    [0x1 << 8, 0], [0xf << 8 | 0x9080, 0], [0xf << 22 | 0x10, 0],
];

struct Opcode {
    encoding: &'static Encoding,
    number: u32,
}

impl Opcode {
    fn first_word(&self) -> u32 {
        self.encoding.pattern | self.number << self.encoding.opcode_bits.start()
    }

    fn probe(&self, [first, second]: [u32; 2]) -> [u32; PROBE_WORDS] {
        let opcode_mask = self.encoding.opcode(u32::MAX) << self.encoding.opcode_bits.start();
        let operands = first & !(self.encoding.mask | opcode_mask);
        let mut words = [S_NOP; PROBE_WORDS];
        words[..3].copy_from_slice(&[self.first_word() | operands, second, 0]);
        words
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    for set in &INSTRUCTION_SETS {
        let opcodes = opcodes_of(set);
        let probes = opcodes
            .iter()
            .flat_map(|opcode| OPERANDS.map(|operands| opcode.probe(operands)));
        let code = Vec::from_iter(probes.flatten().flat_map(u32::to_le_bytes));
        let texts = Disassembler::installed()
            .iter()
            .find_map(|disassembler| disassembler.disassemble(set.gpu, false, &code))
            .ok_or_else(|| format!("No llvm-objdump that is installed knows {}.", set.gpu))?;
        let mut table = String::new();
        for (position, opcode) in opcodes.iter().enumerate() {
            if let Some(mnemonic) = mnemonic_at(position, &texts) {
                writeln!(
                    table,
                    "{} {} {mnemonic}",
                    opcode.encoding.name, opcode.number
                )?;
            }
        }
        std::fs::write(format!("assets/opcodes/{}.txt", set.gpu), table)?;
    }
    Ok(())
}

/// Without the numbers that stand for another encoding.
fn opcodes_of(set: &InstructionSet) -> Vec<Opcode> {
    let mut opcodes = Vec::new();
    for encoding in Encoding::all_of(set.generation) {
        opcodes.extend((0..=encoding.opcode(u32::MAX)).map(|number| Opcode { encoding, number }));
    }
    opcodes.retain(|opcode| {
        Encoding::of(opcode.first_word(), set.generation)
            .is_some_and(|found| std::ptr::eq(found, opcode.encoding))
    });
    opcodes
}

fn mnemonic_at(position: usize, texts: &BTreeMap<usize, String>) -> Option<&str> {
    let probes = position * OPERANDS.len()..(position + 1) * OPERANDS.len();
    let text = probes
        .filter_map(|probe| texts.get(&(probe * PROBE_WORDS * WORD_BYTES)))
        .find(|text| !text.starts_with('.'))?;
    Some(
        mnemonic_of(text)
            .trim_end_matches("_e32")
            .trim_end_matches("_e64"),
    )
}
