//! The pipelines that draw a `DrawList`, and the density pass.

mod buffer;
mod canvas;
mod density;
mod device;
mod overlay;
mod pipelines;
mod strokes;
pub mod system_fonts;
mod target;
mod text;

pub use canvas::{CanvasId, CanvasRenderer};
pub use density::{DensityPass, Histogram};
pub use device::{Gpu, GpuError, on_any_backend};
pub use overlay::OverlayRenderer;
pub use target::{Target, begin_pass};
