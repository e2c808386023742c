//! What an instruction is, and what each GPU has and can do. Only this layer reads instruction text.

mod access;
mod architecture;
mod disassembler;
mod elf_image;
mod encoding;
mod instruction_set;
mod kind;
mod matrix;
mod memory;
mod operation;
mod pipe;
mod product;
mod register;
mod target;
mod token_class;
mod wait_rules;

pub use access::Access;
pub use architecture::{Architecture, Rates, are_vgprs_halved};
pub use disassembler::Disassembler;
pub use elf_image::{ElfImage, ExtraSection, FunctionSymbol, gpu_of_elf_flags};
pub use encoding::Encoding;
pub use instruction_set::{Decoded, INSTRUCTION_SETS, InstructionSet, WORD_BYTES};
pub use kind::{Branch, Destination, Kind, VectorKind};
pub use matrix::MatrixShape;
pub use memory::{Direction, MemoryAccess, Space};
pub use operation::{Operand, Operation, mnemonic_of, outline_of};
pub use pipe::{Hold, PerPipe, Pipe};
pub use product::{DataType, GpuFacts, Peaks, Product, Throughput};
pub use register::{Bank, RegisterSet, Registers, is_special_register};
pub use target::Target;
pub use token_class::TokenClass;
pub use wait_rules::{QUEUES, Role};
