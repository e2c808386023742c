//! One open thread trace, with its views, its listing and its selection.

mod answers;
mod asking;
mod command;
mod dock;
mod document;
mod focus;
mod listing;
mod options;
mod selecting;
mod selection;
mod source_view;
mod views;

pub use command::{DocumentCommand, List, SelectionCommand};
pub use dock::{Dock, Pane};
pub use document::Document;
pub use listing::{Column, CostMode, ListingOptions};
pub use options::{Reach, ValueRange, ViewOptions};
pub use selection::Hovered;
pub use views::{AxisKind, Stack, ViewKind};
