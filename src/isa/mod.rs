//! What an instruction is, and what each GPU has and can do. Only this layer reads instruction text.

mod access;
mod architecture;
mod kind;
mod matrix;
mod memory;
mod operation;
mod pipe;
mod register;
mod target;
mod wait_rules;

pub use access::Access;
pub use architecture::{Architecture, Rates};
pub use kind::{Branch, Destination, Kind, VectorKind};
pub use matrix::MatrixShape;
pub use memory::{Direction, MemoryAccess, Space};
pub use operation::{Operand, Operation, mnemonic_of, outline_of};
pub use pipe::{Hold, PerPipe, Pipe};
pub use register::{Bank, RegisterSet, Registers, is_special_register};
pub use target::Target;
pub use wait_rules::{QUEUES, Role};
