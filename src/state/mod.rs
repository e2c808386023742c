//! What is open, seen and selected. It changes only by commands.

mod command;
mod content;
mod file_command;
mod inquiry;
mod job;
mod links;
mod memo;
mod project;
mod request;
mod rows;
mod saving;
mod scroll;
mod settings;
pub mod system;
mod tab;
pub mod thread;
mod timeline;
mod viewport;
mod workspace;

pub use command::Command;
pub use content::{Content, ViewPosition, row_key};
pub use file_command::{FileCommand, Purpose, Question, Saved, Saving};
pub use inquiry::{Inquiry, InquiryCommand, MOST_QUERY_ROWS, Topic};
pub use job::{Browsing, Job};
pub use project::{Annotation, Pin, Project, ProjectCommand, Snapshot, host_offsets};
pub use request::{Derived, Loaded, Request, Ticket};
pub use rows::{PlacedRow, RowZoom, Rows};
pub use scroll::Scroll;
pub use settings::{Settings, ThemeName};
pub use tab::Tab;
pub use timeline::{Axis, Timeline, TimelineCommand};
pub use viewport::Viewport;
pub use workspace::State;
