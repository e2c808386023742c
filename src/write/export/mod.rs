//! A trace, or a range of one, in the formats of other tools.

mod chrome;
pub mod listing;
mod perfetto;
mod target;
pub mod value;

use std::io;

use self::listing::Listing;
use super::{FileKind, Output};
use crate::read::{CHROME_JSON, PERFETTO};
use crate::trace::Stage;

pub use target::Target;

pub(super) fn write_chrome_json(listing: &Listing<'_>, output: &Output) -> io::Result<()> {
    listing
        .progress
        .begin(Stage::Writing, listing.event_count());
    output.write(FileKind::Trace(CHROME_JSON), |out| {
        chrome::write(listing, out)
    })
}

pub(super) fn write_perfetto(listing: &Listing<'_>, output: &Output) -> io::Result<()> {
    listing
        .progress
        .begin(Stage::Writing, listing.event_count());
    output.write(FileKind::Trace(PERFETTO), |out| {
        perfetto::write(listing, out)
    })
}
