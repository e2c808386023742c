//! One open thread trace, with its views, its listing and its selection.

mod command;
mod costs;
mod document;
mod focus;
mod interfaces;
mod listing;
mod order;
mod selecting;
mod selection;
mod source_view;
mod views;

pub use command::{Folding, List, Reach, SelectionCommand, ThreadCommand};
pub use document::ThreadDocument;
pub use listing::{Column, CostMode, ListingOptions};
pub use order::Entry;
pub use selection::Hovered;
pub use views::{
    COMPARISON, COMPUTE_UNIT, FINDINGS, GLOBAL, GLOBAL_AXIS, PIPE_ROWS, PLOT_AXIS, TOKEN_ROWS,
    UTILIZATION, WAVE_AXIS, WAVE_ROWS,
};
