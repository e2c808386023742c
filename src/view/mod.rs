//! A trace and a state become `DrawList`s, and a point becomes what lies under it.

mod ahead;
mod arrows;
mod bars;
mod columns;
mod curve_outline;
mod density;
mod flame;
mod gutter;
mod heat_map;
mod look;
mod pick;
mod roofline;
mod rows;
mod ruler;
mod scale;
mod scene;
mod selection;
mod shade;
mod system;
pub mod thread;
mod time_area;
mod value_axis;
mod value_range;

pub use density::DensityStrip;
pub use flame::{FlameScene, FrameStyle};
pub use heat_map::{HeatMap, HeatMapScene};
pub use look::Look;
pub use pick::Pick;
pub use roofline::{LogWindow, RooflineScene, group_color};
pub use scale::Scale;
pub use scene::{Scene, gutter_width};
pub use system::{MemoryScene, SystemScene, domain_color, event_color};
pub use time_area::{TimeArea, VALUE_GUTTER};
pub use value_range::ValueRange;
