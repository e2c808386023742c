//! A trace, or a range of one, in the formats of other tools.

mod chrome;
mod listing;
mod perfetto;
mod rocprofv3;

use std::io;

use self::listing::Listing;
use super::{FileKind, Output};
use crate::read::{ChromeJson, Format, Perfetto};
use crate::trace::system::SystemTrace;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, Progress, Span, Stage};

pub use crate::state::Target;

#[derive(Clone, Copy)]
pub enum Exportable<'a> {
    System(&'a SystemTrace),
    Thread(&'a ThreadTrace),
}

impl<'a> From<&'a AnyTrace> for Exportable<'a> {
    fn from(trace: &'a AnyTrace) -> Self {
        match trace {
            AnyTrace::System(system) => Self::System(system),
            AnyTrace::Thread(thread) => Self::Thread(thread),
        }
    }
}

/// Writes what overlaps `span`, which is on the shared clock.
pub fn export(
    trace: Exportable<'_>,
    target: Target,
    span: Span,
    output: &Output,
    progress: &Progress,
) -> io::Result<()> {
    let listing = Listing::new(trace, span, progress);
    progress.begin(Stage::Writing, listing.event_count());
    match (target, trace) {
        (Target::Rocprofv3Csv, Exportable::System(system)) => {
            output.write_folder(|folder| rocprofv3::write(system, &listing, folder))
        }
        (Target::Rocprofv3Csv, Exportable::Thread(_)) => Err(io::Error::other(
            "rocprofv3's CSV files have no place for a thread trace",
        )),
        (Target::ChromeJson, _) => output.write(FileKind::Trace(ChromeJson.name()), |out| {
            chrome::write(&listing, out)
        }),
        (Target::Perfetto, _) => output.write(FileKind::Trace(Perfetto.name()), |out| {
            perfetto::write(&listing, out)
        }),
    }
}
