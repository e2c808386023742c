//! The window of a thread trace: its side bar, its panels, and its instructions and source.

mod actions;
mod advice;
mod code_list;
mod isa_columns;
pub mod isa_heading;
mod isa_pane;
mod isa_row;
pub mod limiter_line;
pub mod operands;
pub mod selection_panel;
mod side_panel;
mod source_pane;
pub mod tooltip;
mod wave_picker;
mod window;

pub use actions::{FIT_ROWS, FOLD_ALL, fit_or_unfit, fold_or_unfold};
pub use advice::{NO_DEBUG_INFORMATION, NO_WORK_ON_TARGET_CU};
pub use code_list::LONGEST_TEXT;
pub use isa_row::part_colors;
pub use window::ThreadWindow;
