//! The egui overlay: panels, tabs and lists. It reads the state, and turns input into commands.

mod actions;
mod annotation_list;
mod annotations;
mod canvas;
mod code_list;
mod controls;
mod dialogs;
mod grid;
mod icons;
mod inquiry;
mod intents;
mod key_pointer;
mod keyboard;
mod open_dialog;
mod pages;
mod palette;
mod placement;
mod plot_input;
mod project_bar;
mod questions;
mod sample_shares;
mod shell;
mod status_bar;
mod style;
mod system;
mod tabs;
mod thread;
mod timeline_input;
mod top_bar;
mod widgets;

pub use canvas::Canvas;
pub use placement::{Layout, Placement};
pub use shell::Shell;
pub use style::install;
pub use system::SystemPlacement;
