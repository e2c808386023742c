//! The streams of gfx10, gfx11 and gfx12.

mod layouts;
mod operations;
pub mod packets;
mod records;
mod slots;
mod wave;

pub use slots::Slots;
