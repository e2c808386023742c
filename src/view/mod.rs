//! A trace and a state become `DrawList`s, and a point becomes what lies under it.

mod bars;
mod density;
mod gutter;
mod look;
mod pick;
mod rows;
mod ruler;
mod scale;
mod scene;
mod shade;

pub use density::DensityStrip;
pub use look::{Look, kernel_color, state_color, token_color, token_swatch};
pub use pick::Pick;
pub use scale::Scale;
pub use scene::{Scene, gutter_width};
