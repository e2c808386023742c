//! The host of every panel over time: strip, ruler, scrollbars, navigation, pins and painting.

pub use layout::{Layout, Painting};
pub use navigation::Wheel;
pub use placement::Placement;
pub use strip::show_strip;

mod layout;
mod navigation;
pub mod pins;
mod placement;
mod strip;
