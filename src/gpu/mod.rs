//! The pipelines that draw a `DrawList`, and the density pass.

mod buffer;
mod canvas;
mod density;
mod device;
mod pipelines;
mod strokes;
pub mod system_fonts;
mod target;
mod text;

pub use canvas::{CanvasId, CanvasRenderer};
pub use density::{DensityPass, Histogram};
pub use device::{Gpu, GpuError, new_instance};
pub use target::{Target, begin_pass};
