//! The pictures of a thread trace.

mod arrow_gutter;
mod colors;
mod flame;
mod hotspot;
mod plot;
mod rows;

pub use arrow_gutter::ArrowGutter;
pub use colors::{hue_color, kernel_color, mark_color, state_color, token_color, token_swatch};
pub use flame::FlameScene;
pub use hotspot::HotspotScene;
pub use plot::{PlotScene, Reading, Readout};
pub use rows::{rows_scene, shared_gutter};
