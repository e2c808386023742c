//! The streams of MI200, MI300 and MI350.

pub mod packets;
pub mod slots;
pub mod wave;

pub use slots::Slots;
