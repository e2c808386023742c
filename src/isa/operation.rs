//! One line of a listing, parsed.

use std::ops::Range;

use super::access::Results;
use super::{Access, Bank, Kind, RegisterSet, Registers, Role, Space};

/// No instruction is longer. The rest of a line is not read.
const LONGEST_LINE: usize = 1024;
/// Parts the two halves of a dual instruction of RDNA 3.
const DUAL_SEPARATOR: &str = "::";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operation {
    pub kind: Kind,
    /// Those that are numbered registers, in the order of the text.
    pub operands: Box<[Operand]>,
    /// What it does to the counters that waits look at.
    pub role: Role,
    /// It stores a register that did not fit its file, or loads one back.
    pub is_spill: bool,
    /// It makes its wave pause on purpose.
    pub is_sleep: bool,
    /// It names half of `vcc` or `exec`, as only code for waves of 32 lanes does.
    pub names_half_mask: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Operand {
    pub registers: Registers,
    pub access: Access,
    /// In the bytes of the line, once that is trimmed.
    pub text: Range<u16>,
}

/// The first word of a line.
pub fn mnemonic_of(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default()
}

impl Operation {
    pub fn parse(text: &str, generation: u32) -> Self {
        let text = text.trim();
        let text = &text[..text.floor_char_boundary(LONGEST_LINE)];
        let mnemonic = mnemonic_of(text);
        let rest = without_comment(&text[mnemonic.len()..]);
        let code = &text[..mnemonic.len() + rest.len()];
        let kind = Kind::of(mnemonic, rest);

        let mut operands = Vec::new();
        let mut start = 0;
        if kind != Kind::Label {
            for half in code.split(DUAL_SEPARATOR) {
                add_operands(kind, half, start, generation, &mut operands);
                start += half.len() + DUAL_SEPARATOR.len();
            }
        }
        Self {
            kind,
            role: Role::of(code, generation),
            is_spill: is_spill(kind, mnemonic, &operands),
            is_sleep: mnemonic.starts_with("s_sleep"),
            names_half_mask: rest.contains("vcc_lo") || rest.contains("exec_lo"),
            operands: operands.into(),
        }
    }

    /// The registers of the operands whose access passes a test.
    pub fn registers(&self, is_wanted: impl Fn(Access) -> bool) -> RegisterSet {
        let mut set = RegisterSet::default();
        for operand in self
            .operands
            .iter()
            .filter(|operand| is_wanted(operand.access))
        {
            set.insert(operand.registers);
        }
        set
    }
}

fn without_comment(text: &str) -> &str {
    let text = text.split(';').next().unwrap_or_default();
    text.split("//").next().unwrap_or_default()
}

/// `instruction` begins `start` bytes into its line.
fn add_operands(
    kind: Kind,
    instruction: &str,
    start: usize,
    generation: u32,
    operands: &mut Vec<Operand>,
) {
    let mnemonic = mnemonic_of(instruction);
    let rest = &instruction.trim_start()[mnemonic.len()..];
    let results = Results::of(kind, mnemonic, rest, generation);
    let mut offset = start + instruction.len() - rest.len();
    for (position, part) in rest.split(',').enumerate() {
        // Signs and functions may stand around a register, as in `-|v1|` and `sext(v1)`. What
        // follows it after a space is a modifier.
        let bare = part.trim_start_matches([' ', '\t', '-', '|', '[']);
        let inner = ["sext(", "neg(", "abs("]
            .iter()
            .find_map(|function| bare.strip_prefix(function));
        let name = inner.unwrap_or(bare);
        if let Some((registers, length)) = Registers::at_start_of(name) {
            let first = offset + part.len() - name.len();
            operands.push(Operand {
                registers,
                access: results.access_at(position),
                text: first as u16..(first + length) as u16,
            });
        }
        offset += part.len() + 1;
    }
}

/// A spill has a fixed place: in scratch memory for a VGPR, and in a lane of a VGPR for an SGPR.
/// A private array has an address in a VGPR.
fn is_spill(kind: Kind, mnemonic: &str, operands: &[Operand]) -> bool {
    let vectors = operands
        .iter()
        .filter(|operand| operand.registers.bank != Bank::Scalar)
        .count();
    match kind {
        Kind::Memory(memory) => memory.space == Space::Scratch && vectors == 1,
        _ => mnemonic.starts_with("v_writelane_") && operands.len() == 2,
    }
}

/// The mnemonic and the kinds of its operands, without the numbers of registers, offsets and
/// addresses. It is what two builds of one instruction have in common.
pub fn outline_of(text: &str) -> String {
    if text.starts_with(';') {
        return ";".to_owned();
    }
    let (mnemonic, operands) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    let mut outline = format!(
        "{} ",
        mnemonic.trim_end_matches("_e32").trim_end_matches("_e64")
    );
    for first in operands
        .split(',')
        .filter_map(|operand| operand.trim().chars().next())
    {
        outline.push(if first.is_alphabetic() { first } else { '#' });
    }
    outline
}
