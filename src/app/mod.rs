//! The window's loop, the same frame without a window, and background jobs.

pub mod bench;
mod files;
mod headless;
mod jobs;
pub mod load;
mod look_ahead;
pub mod memory;
mod overlay_mesh;
mod painter;
mod screen;
mod session;
mod settings_file;
mod window;

pub use files::rescue;
pub use headless::Headless;
pub use jobs::bin_density;
pub use load::{load, load_with_preview};
pub use painter::Painter;
pub use session::Session;
pub use settings_file::SettingsFile;
pub use window::{WindowError, run_window};
