//! One open system trace, with its timeline, its selection and its tables.

mod answers;
mod asking;
mod command;
mod document;
mod runs;
mod selection;
mod tracks;
mod tree;

pub use asking::ROW_LIMITS;
pub use command::{SystemCommand, SystemOptions, SystemTab, TableOptions};
pub use document::{RangeFilter, SystemDocument};
pub use tracks::{Arrangement, Coloring, PlacedTrack, TrackList, TrackStyle};
pub use tree::TreeRow;
