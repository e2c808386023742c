//! The disassembly that tokens point into.

use serde::{Deserialize, Serialize};

const MATRIX_PREFIXES: [&str; 4] = ["v_mfma", "v_smfma", "v_wmma", "v_swmma"];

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

    pub fn is_matrix(&self) -> bool {
        let text = self.text.as_deref().unwrap_or_default().trim_start();
        MATRIX_PREFIXES
            .iter()
            .any(|prefix| text.starts_with(prefix))
    }
}

/// Rows in order of their line.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Isa {
    rows: Vec<Instruction>,
    /// The usual case, in which finding a line needs no search.
    lines_are_positions: bool,
}

impl Isa {
    pub fn new(mut rows: Vec<Instruction>) -> Self {
        rows.sort_by_key(|row| row.line);
        let lines_are_positions = rows
            .iter()
            .zip(0..)
            .all(|(row, position)| row.line == position);
        Self {
            rows,
            lines_are_positions,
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

    pub(super) fn with_unlisted_lines(mut self, lines: impl IntoIterator<Item = u32>) -> Self {
        self.rows.extend(lines.into_iter().map(|line| Instruction {
            line,
            ..Instruction::default()
        }));
        Self::new(self.rows)
    }
}
