//! What is open, seen and selected. It changes only by commands.

mod answers;
mod command;
mod dock;
mod document;
mod focus;
mod listing;
mod memo;
mod options;
mod rows;
mod scroll;
mod selection;
mod settings;
mod source_view;
mod timeline;
mod viewport;
mod views;
mod workspace;

pub use command::{
    Command, DocumentCommand, Job, List, Loaded, Request, SelectionCommand, Ticket, TimelineCommand,
};
pub use dock::{Dock, Pane};
pub use document::Document;
pub use focus::Reach;
pub use listing::{Column, CostMode, Listing, ListingOptions};
pub use options::{ValueRange, ViewOptions};
pub use rows::{PlacedRow, RowZoom, Rows};
pub use scroll::Scroll;
pub use selection::Hovered;
pub use settings::{Settings, ThemeName};
pub use timeline::{Axis, Timeline};
pub use viewport::Viewport;
pub use views::{AxisKind, Stack, ViewKind};
pub use workspace::{State, Tab};
