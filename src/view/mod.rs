//! A trace and a state become `DrawList`s, and a point becomes what lies under it.

mod ahead;
mod arrows;
mod bars;
mod columns;
mod density;
mod flame;
mod gutter;
mod hotspot;
mod look;
mod pick;
mod plot;
mod rows;
mod ruler;
mod scale;
mod scene;
mod selection;
mod shade;
mod system;
mod time_area;
mod value_axis;

pub use arrows::ArrowGutter;
pub use density::DensityStrip;
pub use flame::FlameScene;
pub use hotspot::HotspotScene;
pub use look::{Look, hue_color, kernel_color, mark_color, state_color, token_color, token_swatch};
pub use pick::Pick;
pub use plot::{PlotScene, Reading, Readout};
pub use scale::Scale;
pub use scene::{Scene, gutter_width};
pub use system::{SystemScene, domain_color, event_color};
pub use time_area::TimeArea;
