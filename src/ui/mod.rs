//! The egui overlay: panels, tabs and lists. It reads the state, and turns input into commands.

mod actions;
mod canvas;
mod chart_tooltips;
mod code_list;
mod controls;
mod derived_editor;
mod dialogs;
mod dock;
mod explorer;
mod isa_columns;
mod isa_pane;
mod isa_row;
mod open_dialog;
mod pages;
mod palette;
mod placement;
mod plot_input;
mod selection_panel;
mod shell;
mod side_panel;
mod source_pane;
mod status_bar;
mod style;
mod summary;
mod timeline_input;
mod tooltip;
mod top_bar;
mod view_header;
mod views_pane;
mod wave_picker;
mod widgets;

pub use placement::{Layout, Placement};
pub use shell::Shell;
pub use style::install;
