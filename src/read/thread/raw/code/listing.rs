//! The listing of the functions that ran, and the way from each of its lines to the next.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::functions::{Function, MachineInstruction, functions_reached};
use super::kernel_metadata::kernels_of;
use super::library::CodeObjects;
use super::object::CodeObject;
use super::source_lines::SourceLines;
use super::text::texts_of;
use crate::isa::{InstructionSet, TokenClass};
use crate::read::thread::raw::load_map::CodeAddress;
use crate::read::thread::raw::registers::DispatchShape;
use crate::text::names::demangled;
use crate::trace::thread::{Instruction, Isa, KernelResources};
use crate::trace::{Problem, Warnings};

/// It is a label, which no wave runs.
pub const NO_LINE: u32 = 0;

const BAD_DEBUG_INFORMATION: Problem = Problem {
    kind: "bad_debug_information",
    effect: "Debug information could not be read, so some functions have no source lines",
    remedy: "Build without -gz, which compresses it.",
};

/// Lines that leave no token are passed over in `next` and `target`.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub class: TokenClass,
    pub next: u32,
    /// Of a branch that is taken.
    pub target: u32,
}

impl Step {
    const LABEL: Self = Self {
        class: TokenClass::Silent,
        next: NO_LINE,
        target: NO_LINE,
    };
}

#[derive(Default)]
pub struct Listing {
    /// One for each line.
    pub steps: Vec<Step>,
    /// The first line from each address on that leaves a token.
    lines: FxHashMap<CodeAddress, u32>,
    /// The code objects that could be read.
    objects: BTreeSet<u64>,
}

/// A function with its object.
struct Listed<'a> {
    id: u64,
    object: &'a CodeObject<'a>,
    function: Function<'a>,
}

impl Listing {
    /// Also returns what the store keeps of it. `entries` are where traced waves began or jumped to.
    pub fn new(
        objects: &CodeObjects<'_>,
        entries: &BTreeSet<CodeAddress>,
        kernels: &BTreeMap<CodeAddress, DispatchShape>,
        warnings: &Warnings,
    ) -> (Self, Isa) {
        let functions = functions_at(objects, entries);
        let resources = resources_of(objects, entries, kernels);
        let instructions = Vec::from_iter(
            functions
                .iter()
                .flat_map(|listed| &listed.function.instructions),
        );
        let wave_size = resources.first().map(|kernel| kernel.wave_size);
        let mut texts = texts_of(&instructions, &objects.target, wave_size, warnings).into_iter();
        let mut rows = Vec::new();
        for of_object in functions.chunk_by(|left, right| left.id == right.id) {
            add_rows(of_object, &mut texts, &mut rows, warnings);
        }
        if rows.is_empty() && !entries.is_empty() {
            rows.push(Instruction {
                text: Some("; code that is not in the capture".to_owned()),
                ..Instruction::default()
            });
        }
        let mut listing = Self::of_functions(&functions, objects.target.generation);
        listing.objects.extend(objects.by_id.keys());
        let mut isa = Isa::new(rows, objects.target.clone());
        isa.resources = resources;
        (listing, isa)
    }

    pub fn line_at(&self, address: CodeAddress) -> u32 {
        self.lines.get(&address).copied().unwrap_or(NO_LINE)
    }

    pub fn has_object(&self, id: u64) -> bool {
        self.objects.contains(&id)
    }

    fn of_functions(functions: &[Listed<'_>], generation: u32) -> Self {
        // A label has no instruction.
        let mut lines: Vec<Option<(u64, &MachineInstruction<'_>)>> = Vec::new();
        for listed in functions {
            lines.push(None);
            lines.extend(
                listed
                    .function
                    .instructions
                    .iter()
                    .map(|instruction| Some((listed.id, instruction))),
            );
        }
        let place = |id, address| CodeAddress {
            object: Some(id),
            address,
        };
        let mut listing = Self {
            steps: vec![Step::LABEL; lines.len().max(1)],
            ..Self::default()
        };
        // Backwards, so that a line without a token finds the next that has one.
        for (line, &entry) in lines.iter().enumerate().rev() {
            if let Some((id, instruction)) = entry {
                let class = TokenClass::of(&instruction.text, generation);
                let next = listing.line_at(place(id, instruction.end()));
                listing.steps[line] = Step {
                    class,
                    next,
                    target: NO_LINE,
                };
                let own = if class == TokenClass::Silent {
                    next
                } else {
                    line as u32
                };
                listing.lines.insert(place(id, instruction.address), own);
            }
        }
        for (line, &entry) in lines.iter().enumerate() {
            let target =
                entry.and_then(|(id, instruction)| Some(place(id, instruction.branch_target()?)));
            listing.steps[line].target = target.map_or(NO_LINE, |target| listing.line_at(target));
        }
        listing
    }
}

fn functions_at<'a>(
    objects: &'a CodeObjects<'a>,
    entries: &BTreeSet<CodeAddress>,
) -> Vec<Listed<'a>> {
    let Some(set) = InstructionSet::of(&objects.target) else {
        return Vec::new();
    };
    let mut functions = Vec::new();
    for (&id, object) in &objects.by_id {
        let own = entries.range(
            CodeAddress {
                object: Some(id),
                address: 0,
            }..=CodeAddress {
                object: Some(id),
                address: u64::MAX,
            },
        );
        let reached = functions_reached(object, set, own.map(|entry| entry.address).collect());
        functions.extend(reached.into_iter().map(|function| Listed {
            id,
            object,
            function,
        }));
    }
    functions
}

/// `functions` are of one object, and not empty.
fn add_rows(
    functions: &[Listed<'_>],
    texts: &mut impl Iterator<Item = String>,
    rows: &mut Vec<Instruction>,
    warnings: &Warnings,
) {
    let source_lines = SourceLines::of(functions[0].object);
    for Listed { id, function, .. } in functions {
        let name = function
            .name
            .map_or_else(|| format!("code at {:#x}", function.address), str::to_owned);
        let addresses = || {
            function
                .instructions
                .iter()
                .map(|instruction| instruction.address)
        };
        let found = source_lines
            .as_ref()
            .ok()
            .and_then(|lines| lines.of_each(addresses()).ok());
        warnings.add(
            BAD_DEBUG_INFORMATION,
            found.is_none().into(),
            format_args!("code object {id}"),
        );
        let mut sources = found.unwrap_or_default().into_iter();
        let mut push = |text: Option<String>, source: String, address: u64| {
            rows.push(Instruction {
                line: rows.len() as u32,
                text,
                source,
                code_object: *id,
                address,
                samples: None,
            });
        };
        push(
            Some(format!("; {name}")),
            demangled(&name),
            function.address,
        );
        for address in addresses() {
            push(texts.next(), sources.next().unwrap_or_default(), address);
        }
    }
}

/// Of the kernels that have traced waves.
fn resources_of(
    objects: &CodeObjects<'_>,
    entries: &BTreeSet<CodeAddress>,
    kernels: &BTreeMap<CodeAddress, DispatchShape>,
) -> Vec<KernelResources> {
    let mut resources = Vec::new();
    for (&id, object) in &objects.by_id {
        let traced = kernels
            .iter()
            .filter(|(entry, _)| entry.object == Some(id) && entries.contains(entry));
        let shapes = BTreeMap::from_iter(
            traced.filter_map(|(&entry, shape)| Some((objects.function_at(entry)?, shape))),
        );
        if shapes.is_empty() {
            continue;
        }
        for metadata in kernels_of(object) {
            let Some(shape) = shapes.get(metadata.function()) else {
                continue;
            };
            resources.push(KernelResources {
                registers: metadata.registers,
                // The dispatch also has the LDS that the launch asked for.
                lds_bytes: metadata.lds_bytes.max(shape.lds_bytes(&objects.target)),
                workgroup_threads: shape.workgroup.into_iter().fold(1, u32::saturating_mul),
                wave_size: metadata.wave_size,
            });
        }
    }
    resources
}
