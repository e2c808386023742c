//! The `ui_output_*` folders of `rocprofv3 --att`, and those of rocprofv2 before it.

mod code;
mod counters;
mod events;
mod index;
mod kernels;
mod lenient;
mod occupancy;
mod realtime;
mod side_records;
mod sources;
mod wave_file;
mod waves;

use std::fs::File;

pub use index::{INDEX_FILE, lists_waves};
pub use kernels::{KERNEL_FILES, kernels_in};
pub use wave_file::parse_wave;

use super::error::ReadError;
use super::folder::{FileError, Folder};
use crate::trace::cache::Cache;
use crate::trace::thread::{Header, Origin, Stamp, ThreadBuilder, Token, Unsummarized};
use crate::trace::{BuildError, Problem, Progress, Stage, Time, Warnings};
use index::Index;

const UNREADABLE_FILE: Problem = Problem {
    kind: "unreadable_file",
    effect: "Files could not be read, or only in part",
    remedy: "Copy or record the trace again.",
};
const INVALID_RECORD: Problem = Problem {
    kind: "invalid_record",
    effect: "Records with impossible values were left out",
    remedy: "The files may be damaged.",
};

/// What the reader of each file needs.
struct Import<'a> {
    folder: &'a Folder,
    index: &'a Index,
    warnings: &'a Warnings,
    progress: &'a Progress,
}

impl Import<'_> {
    /// Turns the failure of one file into a warning.
    fn or_warn<T>(&self, name: &str, result: Result<T, FileError>) -> Option<T> {
        result.map_err(|error| self.warnings.add(UNREADABLE_FILE, 1, format_args!("{name} {error}"))).ok()
    }

    /// A file that a sound trace may lack.
    fn optional_json<T: serde::de::DeserializeOwned>(&self, name: &str) -> Option<T> {
        self.folder.contains(name).then(|| self.or_warn(name, self.folder.json(name))).flatten()
    }
}

fn checked_time(value: i64) -> Option<Time> {
    (value.unsigned_abs() < Token::TIME_LIMIT.unsigned_abs()).then_some(Time(value))
}

/// Builds the store of `folder` in `file`, but for its summaries.
pub fn import(
    folder: &Folder,
    stamp: Stamp,
    file: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<Unsummarized, ReadError> {
    let index = Index::read(folder)?;
    let warnings = Warnings::default();
    let import = Import { folder, index: &index, warnings: &warnings, progress };
    let (isa, markers) = code::read(&import);
    let builder = ThreadBuilder::new(file, isa, index.gfxip(), progress).map_err(BuildError::from)?;
    builder.set_marker_map(markers);

    progress.begin(
        Stage::Reading,
        index.slots().flat_map(|(_, waves)| waves).map(|(_, name)| folder.size_of(name)).sum(),
    );
    let read_the_rest = || {
        occupancy::read(&import, &builder, cache)?;
        counters::read(&import, &builder)?;
        side_records::read(&import, &builder)?;
        sources::read(&import, &builder)
    };
    let (the_rest, waves) = rayon::join(read_the_rest, || waves::read(&import, &builder));
    waves.and(the_rest)?;

    let header = Header {
        origin: Origin::Files(stamp),
        synthetic: index.synthetic,
        records_stall: !index.is_rocprofv2(),
        pc_sampling: index.is_pc_sampling(),
        listed_waves: index.slots().map(|(_, waves)| waves.len()).sum(),
        clocks: realtime::read(&import),
    };
    Ok(builder.assemble(header, cache, warnings)?)
}
