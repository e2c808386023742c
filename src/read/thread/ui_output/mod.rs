//! The `ui_output_*` folders of `rocprofv3 --att`, and those of rocprofv2 before it.

mod budget;
mod code;
mod context;
mod counters;
mod events;
mod index;
mod kernels;
mod lenient;
mod occupancy;
mod realtime;
mod scanner;
mod side_records;
mod sources;
mod wave_file;
mod waves;

use std::fs::File;
use std::path::Path;

use self::context::Import;
use self::index::{INDEX_FILE, Index, lists_waves};
use super::format::ThreadFormat;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::paths::has_extension;
use crate::read::thread::folder::Folder;
use crate::trace::cache::Cache;
use crate::trace::thread::{Header, Origin, Stamp, ThreadBuilder, Unsummarized};
use crate::trace::{BuildError, Progress, Stage, Warnings};

pub use kernels::{KERNEL_FILES, kernels_in};
pub use wave_file::parse_wave;

pub struct UiOutput;

impl ThreadFormat for UiOutput {
    fn index_file(&self) -> &'static str {
        INDEX_FILE
    }

    fn confidence(&self, file: &Path) -> Confidence {
        let is_in_a_trace = file.parent().is_some_and(|folder| self.is_trace(folder));
        if is_in_a_trace && has_extension(file, "json") {
            Confidence::Likely
        } else {
            Confidence::None
        }
    }

    fn has_waves(&self, folder: &Path) -> bool {
        lists_waves(folder)
    }

    fn import(
        &self,
        folder: &Folder,
        stamp: Stamp,
        file: File,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Unsummarized, ReadError> {
        import(folder, stamp, file, cache, progress)
    }
}

fn import(
    folder: &Folder,
    stamp: Stamp,
    file: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<Unsummarized, ReadError> {
    let index = Index::read(folder)?;
    let warnings = Warnings::default();
    let import = Import {
        folder,
        index: &index,
        warnings: &warnings,
        progress,
    };
    let (isa, markers) = code::read(&import);
    let builder = ThreadBuilder::new(file, isa, progress).map_err(BuildError::from)?;
    builder.set_marker_map(markers);

    progress.begin(
        Stage::Reading,
        index
            .slots()
            .flat_map(|(_, waves)| waves)
            .map(|(_, name)| folder.size_of(name))
            .sum(),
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
