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
use crate::trace::system::SystemTrace;
use crate::trace::thread::ThreadTrace;
use crate::trace::{AnyTrace, Progress, Span, Stage};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// A folder of the files that rocprofv3 7 writes
    Rocprofv3Csv,
    ChromeJson,
    Perfetto,
}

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

impl Target {
    /// The nearest to a format that was read, unless that is a database.
    pub fn of_format(format: &str) -> Option<Self> {
        match format {
            "chrome-json" => Some(Self::ChromeJson),
            "perfetto" => Some(Self::Perfetto),
            _ => format.starts_with("rocprofv3").then_some(Self::Rocprofv3Csv),
        }
    }

    pub fn ending(self) -> &'static str {
        match self {
            Self::Rocprofv3Csv => "-csv",
            Self::ChromeJson => ".json",
            Self::Perfetto => ".pftrace",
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
