//! A trace, or a range of one, in the formats of other tools.

mod chrome;
mod listing;
mod perfetto;
mod rocprofv3;

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use self::listing::Listing;
use super::atomic::{write_folder, write_through};
pub use crate::state::Target;
use crate::trace::system::SystemTrace;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, Progress, Span, Stage};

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
    out: &Path,
    progress: &Progress,
) -> io::Result<()> {
    let listing = Listing::new(trace, span, progress);
    progress.begin(Stage::Writing, listing.event_count());
    let write = match (target, trace) {
        (Target::Rocprofv3Csv, Exportable::System(system)) => {
            return write_folder(out, |folder| rocprofv3::write(system, &listing, folder));
        }
        (Target::Rocprofv3Csv, Exportable::Thread(_)) => {
            return Err(io::Error::other("rocprofv3's CSV files have no place for a thread trace"));
        }
        (Target::ChromeJson, _) => chrome::write,
        (Target::Perfetto, _) => perfetto::write,
    };
    write_through(out, |partial| {
        let mut file = BufWriter::with_capacity(1 << 16, File::create(partial)?);
        write(&listing, &mut file)?;
        file.flush()
    })
}
