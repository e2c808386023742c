//! Decoding the functions of one code object that waves reached.

use std::collections::{BTreeMap, BTreeSet};

use super::object::{CodeObject, Region};
use crate::isa::{InstructionSet, Kind, WORD_BYTES, mnemonic_of};

/// Linkers fill the room between functions with these. The last is a word of zeros on gfx9.
const PADDING: [&str; 4] = ["s_nop", "s_code_end", ".long", "v_cndmask_b32"];

pub struct MachineInstruction<'a> {
    pub address: u64,
    pub code: &'a [u8],
    /// From our own tables, without most operands.
    pub text: String,
}

impl MachineInstruction<'_> {
    pub fn end(&self) -> u64 {
        self.address + self.code.len() as u64
    }

    pub fn branch_target(&self) -> Option<u64> {
        match Kind::of_text(&self.text) {
            Kind::Branch(branch) => branch.target_from(self.address),
            _ => None,
        }
    }
}

pub struct Function<'a> {
    pub name: Option<&'a str>,
    pub address: u64,
    /// Past its padding.
    end: u64,
    pub instructions: Vec<MachineInstruction<'a>>,
}

/// Those that hold `entries`, and those that they branch or run on into, in order of address.
pub fn functions_reached<'a>(
    object: &CodeObject<'a>,
    set: &InstructionSet,
    mut entries: BTreeSet<u64>,
) -> Vec<Function<'a>> {
    let mut functions = BTreeMap::<u64, Function<'a>>::new();
    while let Some(address) = entries.pop_first() {
        let before = functions.range(..=address).next_back();
        if before.is_some_and(|(_, function)| address < function.end) {
            continue;
        }
        let Some(mut region) = object.region_at(address) else {
            continue;
        };
        // Code without symbols may have been entered further on already.
        if let Some((&next, _)) = functions.range(region.address..).next() {
            region.code = &region.code[..region.code.len().min((next - region.address) as usize)];
        }
        if address >= region.address + region.code.len() as u64 {
            continue;
        }
        let function = decode(&region, set);
        entries.extend(
            function
                .instructions
                .iter()
                .filter_map(MachineInstruction::branch_target),
        );
        let last = function.instructions.last();
        entries.extend(
            last.filter(|last| Kind::of_text(&last.text).falls_through())
                .map(MachineInstruction::end),
        );
        functions.insert(function.address, function);
    }
    functions.into_values().collect()
}

fn decode<'a>(region: &Region<'a>, set: &InstructionSet) -> Function<'a> {
    let mut instructions = Vec::new();
    let mut offset = 0;
    while offset + WORD_BYTES <= region.code.len() {
        let decoded = set.decode(&region.code[offset..]);
        instructions.push(MachineInstruction {
            address: region.address + offset as u64,
            code: &region.code[offset..offset + decoded.bytes],
            text: decoded.text,
        });
        offset += decoded.bytes;
    }
    // What looks like padding is that only if no wave can run into it.
    let last = instructions
        .iter()
        .rposition(|instruction| !PADDING.contains(&mnemonic_of(&instruction.text)));
    if let Some(last) =
        last.filter(|&last| !Kind::of_text(&instructions[last].text).falls_through())
    {
        instructions.truncate(last + 1);
    }
    Function {
        name: region.name,
        address: region.address,
        end: region.address + region.code.len() as u64,
        instructions,
    }
}
