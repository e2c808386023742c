//! The egui overlay: the shell, widgets, and the host of panels. It reads the state, and turns input
//! into commands.

mod action;
mod canvas;
mod catalog;
mod counted_run;
mod intents;
mod notices;
pub mod panel;
mod panel_host;
pub mod profile;
mod shared_actions;
mod shell;
mod side_bar;
mod style;
pub mod system;
mod tab_bar;
pub mod thread;
pub mod timeline;
pub mod widgets;
mod window;

pub use action::Action;
pub use canvas::{Canvas, px_of};
pub use catalog::{Catalog, PanelEntry};
pub use counted_run::show_counted_run;
pub use intents::Intents;
pub use notices::show_warning_notices;
pub use panel::{Panel, PanelContext};
pub use shared_actions::RESET_ZOOM;
pub use shell::Shell;
pub use style::{BODY, CAPTION, CODE, LARGE, MEDIUM, ROW, SMALL, install};
