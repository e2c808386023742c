//! The pictures of a thread trace.

mod arrow_gutter;
mod colors;
mod flame;
mod hotspot;
mod iteration;
mod plot;
mod registers;
mod rows;

pub use arrow_gutter::ArrowGutter;
pub use colors::{hue_color, kernel_color, mark_color, state_color, token_color, token_swatch};
pub use flame::frame_style;
pub use hotspot::HotspotScene;
pub use plot::{PlotScene, Reading, Readout};
pub use rows::{rows_scene, shared_gutter};

pub use colors::cause_color;
pub use iteration::{ITERATION_GUTTER, IterationPick, IterationScene, READABLE_RUN_HEIGHT};
pub use registers::{RegisterScene, register_legend};
