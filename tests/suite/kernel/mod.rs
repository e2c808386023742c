//! The ISA model, and all that is worked out with it.
mod isa;
mod limiter;
mod loops;
mod registers;
