//! The window of a thread trace: its views, its code and its side panel.

pub mod chart_tooltips;
pub mod derived_editor;
pub mod dock;
mod explorer;
mod isa_columns;
pub mod isa_pane;
mod isa_row;
mod selection_panel;
pub mod side_panel;
pub mod source_pane;
mod summary;
pub mod tooltip;
mod view_header;
pub mod views_pane;
mod wave_picker;

pub use isa_row::part_colors;
