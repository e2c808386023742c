//! The kinds of instruction, told by their mnemonics.

use super::operation::mnemonic_of;
use super::pipe::Pipe;
use super::{MatrixShape, MemoryAccess};

const MATRIX_FAMILIES: [&str; 4] = ["v_mfma", "v_smfma", "v_wmma", "v_swmma"];
const TRANSCENDENTALS: [&str; 8] = ["exp", "log", "rcp", "rsq", "sqrt", "sin", "cos", "tanh"];
const CONTROLS: [&str; 17] = [
    "s_nop",
    "s_setprio",
    "s_sleep",
    "s_wakeup",
    "s_sendmsg",
    "s_ttracedata",
    "s_trap",
    "s_sethalt",
    "s_icache_inv",
    "s_clause",
    "s_delay_alu",
    "s_wait_alu",
    "s_waitcnt_depctr",
    "s_inst_prefetch",
    "s_set_inst_prefetch",
    "s_code_end",
    "s_barrier_signal",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The line that opens a function, or a comment.
    Label,
    /// Of no family that gfx9 to gfx12 have.
    Unknown,
    /// Without a shape if its mnemonic names none.
    Matrix(Option<MatrixShape>),
    Vector(VectorKind),
    Scalar,
    Memory(MemoryAccess),
    /// For memory operations to finish.
    Wait,
    Barrier,
    Branch(Branch),
    End,
    /// Needs no pipe, like `s_nop`.
    Control,
}

/// What a vector instruction works out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VectorKind {
    Float,
    /// Two values a lane at once.
    Packed,
    Double,
    Transcendental,
    DoubleTranscendental,
    Conversion,
    /// A comparison, or a choice by its result.
    Selection,
    Move,
    Integer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Branch {
    pub destination: Destination,
    pub is_conditional: bool,
    /// It returns to the next instruction.
    pub is_call: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    /// In words of four bytes, from the instruction after the branch.
    Offset(i16),
    /// A register holds it, or a name stands for it.
    Unknown,
}

impl Branch {
    /// `None` where the listing does not tell it.
    pub fn target_from(self, address: u64) -> Option<u64> {
        match self.destination {
            Destination::Offset(words) => address.checked_add_signed(4 + 4 * i64::from(words)),
            Destination::Unknown => None,
        }
    }

    fn of(mnemonic: &str, operands: &str) -> Option<Self> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        let is_relative = starts(&["s_branch", "s_cbranch_", "s_call_"]);
        if !is_relative && !starts(&["s_setpc_", "s_set_pc_", "s_swappc_", "s_swap_pc_"]) {
            return None;
        }
        // The disassembler prints the 16 bits without their sign.
        let last_operand = operands.rsplit(',').next()?.split_whitespace().next();
        let words = last_operand
            .and_then(|text| text.parse::<i32>().ok())
            .filter(|_| is_relative);
        Some(Self {
            destination: words.map_or(Destination::Unknown, |words| {
                Destination::Offset(words as i16)
            }),
            is_conditional: starts(&["s_cbranch_"]),
            is_call: starts(&["s_call_", "s_swap"]),
        })
    }
}

impl Kind {
    /// `operands` is all the text after the mnemonic.
    pub(super) fn of(mnemonic: &str, operands: &str) -> Self {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        if starts(&MATRIX_FAMILIES) {
            Self::Matrix(MatrixShape::of(mnemonic, operands))
        } else if starts(&["v_"]) {
            Self::Vector(VectorKind::of(mnemonic))
        } else if starts(&[";"]) {
            Self::Label
        } else if let Some(memory) = MemoryAccess::of(mnemonic, operands) {
            Self::Memory(memory)
        } else if let Some(branch) = Branch::of(mnemonic, operands) {
            Self::Branch(branch)
        } else if starts(&["s_sendmsg_rtn"]) {
            Self::Scalar
        } else if starts(&CONTROLS) || matches!(mnemonic, "exp" | "export") {
            Self::Control
        } else if starts(&["s_wait"]) {
            Self::Wait
        } else if starts(&["s_barrier"]) {
            Self::Barrier
        } else if starts(&["s_endpgm"]) {
            Self::End
        } else if starts(&["s_"]) {
            Self::Scalar
        } else {
            Self::Unknown
        }
    }

    pub fn of_text(text: &str) -> Self {
        let mnemonic = mnemonic_of(text);
        Self::of(mnemonic, &text.trim_start()[mnemonic.len()..])
    }

    /// Whether it works on each active lane.
    pub fn has_lanes(self) -> bool {
        self.pipe().is_some_and(|pipe| pipe != Pipe::Scalar)
    }

    pub fn memory(self) -> Option<MemoryAccess> {
        match self {
            Self::Memory(memory) => Some(memory),
            _ => None,
        }
    }

    /// Whether a wave can go on to the next line of the listing.
    pub fn falls_through(self) -> bool {
        match self {
            Self::End => false,
            Self::Branch(branch) => branch.is_conditional || branch.is_call,
            _ => true,
        }
    }
}

impl VectorKind {
    fn of(mnemonic: &str) -> Self {
        let name = mnemonic
            .trim_start_matches("v_")
            .trim_start_matches("dual_")
            .trim_start_matches("s_");
        let verb = name.split('_').next().unwrap_or_default();
        let is_double = name.contains("f64");
        match verb {
            _ if TRANSCENDENTALS.contains(&verb) && is_double => Self::DoubleTranscendental,
            _ if TRANSCENDENTALS.contains(&verb) => Self::Transcendental,
            _ if is_double => Self::Double,
            "pk" => Self::Packed,
            "cvt" => Self::Conversion,
            "cmp" | "cmpx" | "cndmask" => Self::Selection,
            "mov" | "accvgpr" | "swap" | "readlane" | "writelane" | "readfirstlane" | "nop" => {
                Self::Move
            }
            _ if verb.starts_with("permlane") => Self::Move,
            _ if name.contains("f32") || name.contains("f16") => Self::Float,
            _ => Self::Integer,
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Float => "floating-point arithmetic",
            Self::Packed => "packed arithmetic",
            Self::Double => "64-bit arithmetic",
            Self::Transcendental => "transcendentals",
            Self::DoubleTranscendental => "64-bit transcendentals",
            Self::Conversion => "conversions",
            Self::Selection => "comparisons and selects",
            Self::Move => "moves",
            Self::Integer => "integer and bit operations",
        }
    }
}
