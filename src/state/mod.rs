//! What is open, seen and selected. It changes only by commands.

mod command;
mod document;
mod rows;
mod settings;
mod timeline;
mod viewport;
mod workspace;

pub use command::{Command, DocumentCommand, Job, Loaded, Request, Ticket, TimelineCommand};
pub use document::{Document, ViewKind};
pub use rows::{PlacedRow, RowZoom, Rows};
pub use settings::{Settings, ThemeName};
pub use timeline::Timeline;
pub use viewport::Viewport;
pub use workspace::{State, Tab};
