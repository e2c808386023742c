//! The code objects of a capture, and the listing of what ran in them.

mod functions;
mod kernel_metadata;
mod library;
mod listing;
mod markers;
mod object;
mod source_lines;
mod text;

pub use library::{Library, SYNTHETIC_SECTION};
pub use listing::{Listing, NO_LINE, Step};
