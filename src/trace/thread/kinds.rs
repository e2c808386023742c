//! Token types and wave states. The store keeps either as the class of an event.

/// Keep the order: the discriminant is the type in a wave file, and the class in the store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenType {
    None,
    Smem,
    Salu,
    Vmem,
    Flat,
    Lds,
    Valu,
    Jump,
    Next,
    Immed,
    Trap,
    Msg,
    Bvh,
    /// Never in a file, where matrix instructions are `Valu`.
    Matrix,
}

impl TokenType {
    pub const ALL: [Self; 14] = [
        Self::None,
        Self::Smem,
        Self::Salu,
        Self::Vmem,
        Self::Flat,
        Self::Lds,
        Self::Valu,
        Self::Jump,
        Self::Next,
        Self::Immed,
        Self::Trap,
        Self::Msg,
        Self::Bvh,
        Self::Matrix,
    ];

    pub fn from_class(class: u32) -> Self {
        Self::ALL.get(class as usize).copied().unwrap_or(Self::None)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "NONE",
            Self::Smem => "SMEM",
            Self::Salu => "SALU",
            Self::Vmem => "VMEM",
            Self::Flat => "FLAT",
            Self::Lds => "LDS",
            Self::Valu => "VALU",
            Self::Jump => "JUMP",
            Self::Next => "NEXT",
            Self::Immed => "IMMED",
            Self::Trap => "TRAP",
            Self::Msg => "MSG",
            Self::Bvh => "BVH",
            Self::Matrix => "MATRIX",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::None => "An instruction of unknown type",
            Self::Smem => "Scalar memory: s_load and s_store",
            Self::Salu => "Scalar arithmetic",
            Self::Vmem => "Vector memory through a buffer",
            Self::Flat => "Flat and global memory",
            Self::Lds => "Local data share: the ds instructions",
            Self::Valu => "Vector arithmetic",
            Self::Jump => "A branch that was taken",
            Self::Next => "A branch that was not taken",
            Self::Immed => "Waits, barriers and no-ops",
            Self::Trap => "A context switch",
            Self::Msg => "Messages, and s_endpgm while stores drain",
            Self::Bvh => "Ray tracing",
            Self::Matrix => "Matrix arithmetic: MFMA and WMMA",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaveState {
    Empty,
    Idle,
    Exec,
    Wait,
    Stall,
}

impl WaveState {
    pub const ALL: [Self; 5] = [Self::Empty, Self::Idle, Self::Exec, Self::Wait, Self::Stall];

    pub fn from_class(class: u32) -> Self {
        Self::ALL
            .get(class as usize)
            .copied()
            .unwrap_or(Self::Empty)
    }

    pub fn name(self) -> &'static str {
        ["EMPTY", "IDLE", "EXEC", "WAIT", "STALL"][self as usize]
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Empty => "No wave is in the slot",
            Self::Idle => "The wave has no instruction to issue yet",
            Self::Exec => "The wave is issuing instructions",
            Self::Wait => "The wave waits for memory, a barrier or its own end",
            Self::Stall => "The pipe does not accept the instruction yet",
        }
    }
}
