//! What is open, seen and selected. It changes only by commands.

mod answers;
mod command;
mod content;
mod dock;
mod document;
mod export_target;
mod focus;
mod inquiry;
mod links;
mod listing;
mod memo;
mod options;
mod project;
mod rows;
mod saving;
mod scroll;
mod selection;
mod settings;
mod source_view;
pub mod system;
mod tab;
mod timeline;
mod viewport;
mod views;
mod workspace;

pub use command::{
    Browsing, Command, DocumentCommand, Job, List, Loaded, Request, SelectionCommand, Ticket, TimelineCommand,
};
pub use content::{Content, Outlook, row_key};
pub use dock::{Dock, Pane};
pub use document::Document;
pub use export_target::Target;
pub use focus::Reach;
pub use inquiry::{Inquiry, InquiryCommand, MOST_QUERY_ROWS, Topic};
pub use listing::{Column, CostMode, Listing, ListingOptions};
pub use options::{ValueRange, ViewOptions};
pub use project::{Annotation, Pin, Project, ProjectCommand, Snapshot, host_offsets};
pub use rows::{PlacedRow, RowZoom, Rows};
pub use saving::{FileCommand, Purpose, Question, Saved, Saving};
pub use scroll::Scroll;
pub use selection::Hovered;
pub use settings::{Settings, ThemeName};
pub use tab::Tab;
pub use timeline::{Axis, Timeline};
pub use viewport::Viewport;
pub use views::{AxisKind, Stack, ViewKind};
pub use workspace::State;
