//! The disassembly that tokens point into.

use crate::isa::Kind;
use crate::isa::Operation;
use crate::isa::Target;
use crate::isa::mnemonic_of;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;
use std::sync::OnceLock;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instruction {
    /// The number that tokens use.
    pub line: u32,
    /// `None` for a line that was executed but is not in the disassembly.
    pub text: Option<String>,
    /// `path:line`, several joined by ` -> ` where inlined. On a label, the demangled name.
    pub source: String,
    pub code_object: u64,
    pub address: u64,
    /// Where the folder holds PC samples.
    pub samples: Option<Box<Sampled>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sampled {
    pub issued: u64,
    pub stalled: u64,
    /// The stalled samples, by the hardware's number for their reason.
    pub reasons: Vec<u64>,
    /// Host-trap samples, which tell neither.
    pub unexplained: u64,
}

impl Sampled {
    pub fn count(&self) -> u64 {
        self.issued
            .saturating_add(self.stalled)
            .saturating_add(self.unexplained)
    }
}

impl Instruction {
    /// The function's name, if this row opens one.
    pub fn label(&self) -> Option<&str> {
        self.text.as_deref()?.strip_prefix(';').map(str::trim)
    }

    /// Empty for a line that the disassembly lacks.
    pub fn trimmed_text(&self) -> &str {
        self.text.as_deref().unwrap_or_default().trim()
    }

    /// rocprofv2 records none.
    pub fn has_address(&self) -> bool {
        self.code_object != 0 || self.address != 0
    }

    pub fn mnemonic(&self) -> &str {
        mnemonic_of(self.trimmed_text())
    }
}

/// What a kernel takes of a CU, from its metadata and its dispatch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelResources {
    /// VGPRs, with the AGPRs where those share their file.
    pub registers: u32,
    /// Of one workgroup.
    pub lds_bytes: u32,
    /// 0 if the trace began after the dispatch.
    pub workgroup_threads: u32,
    pub wave_size: u32,
}

/// Rows in order of their line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Isa {
    rows: Vec<Instruction>,
    /// The usual case, in which finding a line needs no search.
    lines_are_positions: bool,
    pub target: Target,
    /// Of each traced kernel. Only a raw capture tells them.
    pub resources: Vec<KernelResources>,
    /// One for each row. Parsing is quicker than storing them.
    #[serde(skip)]
    operations: OnceLock<Arc<[Operation]>>,
}

impl Isa {
    pub fn new(mut rows: Vec<Instruction>, mut target: Target) -> Self {
        rows.sort_by_key(|row| row.line);
        target.narrow_by(
            rows.iter()
                .filter(|row| row.label().is_none())
                .map(Instruction::trimmed_text),
        );
        let lines_are_positions = rows
            .iter()
            .zip(0..)
            .all(|(row, position)| row.line == position);
        Self {
            rows,
            lines_are_positions,
            target,
            resources: Vec::new(),
            operations: OnceLock::new(),
        }
    }

    /// One for each row.
    pub fn operations(&self) -> &[Operation] {
        self.operations.get_or_init(|| {
            let parse =
                |row: &Instruction| Operation::parse(row.trimmed_text(), self.target.generation);
            self.rows.iter().map(parse).collect()
        })
    }

    /// Any other label is the target of a branch in hand-written assembly.
    pub fn opens_function(&self, row: usize) -> bool {
        self.rows[row]
            .label()
            .is_some_and(|name| !name.starts_with("label_") && !name.starts_with(".L"))
    }

    /// The rows of each function, its label first.
    pub fn functions(&self) -> impl Iterator<Item = Range<usize>> {
        let mut starts = (0..self.rows.len())
            .filter(|&row| row == 0 || self.opens_function(row))
            .peekable();
        std::iter::from_fn(move || {
            Some(starts.next()?..starts.peek().copied().unwrap_or(self.rows.len()))
        })
    }

    pub fn kind(&self, row: usize) -> Kind {
        self.operations()[row].kind
    }

    /// How many rows have a text that is no known instruction.
    pub fn unknown_count(&self) -> usize {
        let rows = self.rows.iter().zip(self.operations());
        rows.filter(|(row, operation)| row.text.is_some() && operation.kind == Kind::Unknown)
            .count()
    }

    /// The lanes of a wave. From gfx10 on, the code shows whether it has 32.
    pub fn wave_size(&self) -> u32 {
        if let Some(kernel) = self
            .resources
            .first()
            .filter(|kernel| matches!(kernel.wave_size, 32 | 64))
        {
            return kernel.wave_size;
        }

        let names_half_mask = || {
            self.operations()
                .iter()
                .any(|operation| operation.names_half_mask)
        };
        if self.target.generation >= 10 && names_half_mask() {
            32
        } else {
            64
        }
    }

    pub fn rows(&self) -> &[Instruction] {
        &self.rows
    }

    /// Of rows that share a line, as a label may with its first instruction, the last.
    #[inline]
    pub fn position_of(&self, line: u32) -> Option<usize> {
        if self.lines_are_positions {
            return Some(line as usize).filter(|&position| position < self.rows.len());
        }
        let last = self
            .rows
            .partition_point(|row| row.line <= line)
            .checked_sub(1);
        last.filter(|&position| self.rows[position].line == line)
    }

    pub fn get(&self, line: u32) -> Option<&Instruction> {
        self.position_of(line).map(|position| &self.rows[position])
    }

    /// Whether tokens on line 0 are those that the decoder could not match to an address.
    pub fn line_zero_is_unmatched(&self) -> bool {
        self.get(0).is_some_and(|row| row.label().is_some())
    }

    /// The name of the function whose instructions span this address.
    pub fn function_at(&self, code_object: u64, address: u64) -> Option<&str> {
        let spans_address = |rows: &&[Instruction]| {
            let addresses = || {
                rows.iter()
                    .filter(|row| row.code_object == code_object)
                    .map(|row| row.address)
            };
            addresses().any(|other| other <= address) && addresses().any(|other| other >= address)
        };
        self.rows
            .chunk_by(|_, next| next.label().is_none())
            .rfind(spans_address)?[0]
            .label()
    }

    pub(super) fn with_unlisted_lines(mut self, lines: &BTreeSet<u32>) -> Self {
        if lines.is_empty() {
            return self;
        }
        self.rows.extend(lines.iter().map(|&line| Instruction {
            line,
            ..Instruction::default()
        }));
        Self {
            resources: self.resources,
            ..Self::new(self.rows, self.target)
        }
    }
}
