//! Figures and names as people read them.

pub mod format;
pub mod names;

pub mod distinct;
