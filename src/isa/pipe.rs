//! The pipes that instructions go through, and how long each holds its pipe.

use std::ops::{Index, IndexMut};

use serde::{Serialize, Serializer};

use super::{Direction, Kind, MemoryAccess, Rates, Space, Target, VectorKind};

/// A SIMD of gfx9 issues in every fourth cycle, and works on a quarter of a wave in each.
const ISSUE_CYCLES: u32 = 4;
const LANES: u32 = 64;
const DOUBLE_TRANSCENDENTAL_CYCLES: u32 = 16;
/// The two buses from the SIMDs to the LDS carry one register of a wave in this time.
const LDS_BUS_CYCLES: u32 = 2;
/// The path to the vector cache takes a dword from each of 16 lanes in a cycle.
const VMEM_BYTES_PER_CYCLE: u32 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pipe {
    Matrix,
    Valu,
    Scalar,
    Lds,
    Vmem,
}

impl Pipe {
    pub const ALL: [Self; 5] = [
        Self::Matrix,
        Self::Valu,
        Self::Scalar,
        Self::Lds,
        Self::Vmem,
    ];

    /// In JSON.
    pub fn key(self) -> &'static str {
        match self {
            Self::Matrix => "matrix",
            Self::Valu => "valu",
            Self::Scalar => "scalar",
            Self::Lds => "lds",
            Self::Vmem => "vmem",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Matrix => "Matrix",
            Self::Valu => "Vector ALU",
            Self::Scalar => "Scalar",
            Self::Lds => "LDS",
            Self::Vmem => "Vector memory",
        }
    }

    /// As a sentence names it.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Matrix => "the matrix pipe",
            Self::Valu => "the vector ALU",
            Self::Scalar => "the scalar unit",
            Self::Lds => "the LDS",
            Self::Vmem => "the path to vector memory",
        }
    }

    /// Whether the SIMDs of a CU have one between them.
    pub fn is_shared(self) -> bool {
        matches!(self, Self::Lds | Self::Vmem)
    }
}

/// A value for each pipe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerPipe<T>([T; Pipe::ALL.len()]);

impl<T> PerPipe<T> {
    pub fn from_fn(value_of: impl FnMut(Pipe) -> T) -> Self {
        Self(Pipe::ALL.map(value_of))
    }
}

impl<T> Index<Pipe> for PerPipe<T> {
    type Output = T;

    fn index(&self, pipe: Pipe) -> &T {
        &self.0[pipe as usize]
    }
}

impl<T> IndexMut<Pipe> for PerPipe<T> {
    fn index_mut(&mut self, pipe: Pipe) -> &mut T {
        &mut self.0[pipe as usize]
    }
}

impl<T: Serialize> Serialize for PerPipe<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Pipe::ALL.map(|pipe| (pipe.key(), &self[pipe])))
    }
}

/// How long an instruction keeps others out of its pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Cycles(u32),
    /// As long as its token lasts after its stall.
    Recorded,
}

impl Hold {
    /// `recorded` is the time after the stall, added up over `hits` tokens.
    pub fn cycles(self, hits: u64, recorded: u64) -> u64 {
        match self {
            Self::Cycles(cycles) => hits.saturating_mul(cycles.into()),
            Self::Recorded => recorded,
        }
    }
}

impl Kind {
    pub fn pipe(self) -> Option<Pipe> {
        match self {
            Self::Matrix(_) => Some(Pipe::Matrix),
            Self::Vector(_) => Some(Pipe::Valu),
            Self::Scalar => Some(Pipe::Scalar),
            Self::Memory(memory) => Some(match memory.space {
                Space::Scalar => Pipe::Scalar,
                Space::Lds => Pipe::Lds,
                Space::Global | Space::Scratch => Pipe::Vmem,
            }),
            _ => None,
        }
    }

    /// Its pipe, or what it does if it has none.
    pub fn family(self) -> &'static str {
        match self {
            Self::Wait => "Wait",
            Self::Barrier => "Barrier",
            Self::Branch(_) | Self::End | Self::Control => "Control",
            _ => self.pipe().map_or("Unknown", Pipe::title),
        }
    }

    /// Memory instructions get the least that their width allows: that of an access without bank
    /// conflicts, which hits the cache.
    pub fn hold(self, target: &Target) -> Hold {
        // Its longer tokens overlap those of other waves, so they tell a latency.
        if target.generation >= 10 && self.pipe() == Some(Pipe::Scalar) {
            return Hold::Cycles(1);
        }

        let Some(rates) = target
            .architecture()
            .and_then(|architecture| architecture.rates)
        else {
            return Hold::Recorded;
        };
        Hold::Cycles(match self {
            Self::Matrix(Some(shape)) => shape.cycles(&rates),
            Self::Matrix(None) => return Hold::Recorded,
            // MI300 and MI350 differ here, and their tokens show it.
            Self::Vector(VectorKind::Transcendental) if target.name.is_none() => {
                return Hold::Recorded;
            }
            Self::Vector(VectorKind::Transcendental) => rates.transcendental_cycles,
            Self::Vector(VectorKind::DoubleTranscendental) => DOUBLE_TRANSCENDENTAL_CYCLES,
            Self::Vector(VectorKind::Double) => rates.double_cycles,
            Self::Memory(memory) => memory_cycles(memory, &rates),
            _ => ISSUE_CYCLES,
        })
    }

    /// An MFMA also takes one turn of the vector ALU, through which it issues.
    pub fn valu_cycles_beside(self, target: &Target) -> u32 {
        if matches!(self, Self::Matrix(_)) && target.generation <= 9 {
            ISSUE_CYCLES
        } else {
            0
        }
    }
}

fn memory_cycles(memory: MemoryAccess, rates: &Rates) -> u32 {
    let dwords = u32::from(memory.bytes).div_ceil(4).max(1);
    let bytes = 4 * dwords * LANES;
    match (memory.space, memory.direction) {
        (Space::Scalar, _) => ISSUE_CYCLES,
        (Space::Lds, Direction::Load) => (bytes / rates.lds_bytes_per_cycle).max(LDS_BUS_CYCLES),
        // The address and each dword of the data cross the bus.
        (Space::Lds, _) => LDS_BUS_CYCLES * (1 + dwords),
        (Space::Global | Space::Scratch, _) => bytes / VMEM_BYTES_PER_CYCLE,
    }
}
