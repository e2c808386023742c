//! One open system trace, with its timeline, its selection and its tables.

mod command;
mod document;
mod interfaces;
mod kept_study;
mod project_json;
mod runs;
mod selection;
mod tracks;
mod tree;
mod writers;

pub use command::{SystemCommand, SystemOptions};
pub use document::{COMPARISON, OPERATORS, PC_SAMPLES, SystemDocument};
pub use project_json::host_offsets;
pub use tracks::{Arrangement, Coloring, PlacedTrack, TrackList, TrackStyle};
pub use tree::TreeRow;
