//! The egui overlay: panels, tabs and lists. It reads the state, and turns input into commands.

mod actions;
mod canvas;
mod dialogs;
mod isa_list;
mod open_dialog;
mod pages;
mod palette;
mod shell;
mod side_panel;
mod status_bar;
mod style;
mod timeline_input;
mod timeline_panel;
mod tooltip;
mod top_bar;
mod widgets;

pub use shell::Shell;
pub use style::install;
pub use timeline_panel::{Placement, scene};
