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
use std::hash::{DefaultHasher, Hash};
use std::path::{Path, PathBuf};

use self::context::Import;
use self::index::{INDEX_FILE, Index, lists_waves};
use super::format::ThreadFormat;
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::paths::has_extension;
use crate::read::thread::folder::Folder;
use crate::read::thread::gpu_name::gpu_beside;
use crate::trace::cache::Cache;
use crate::trace::thread::{Header, Origin, Stamp, ThreadBuilder, Unsummarized};
use crate::trace::{BuildError, Progress, Stage, Warnings};

pub use wave_file::parse_wave;

pub struct UiOutput;

impl ThreadFormat for UiOutput {
    fn index_file(&self, trace: &Path) -> Option<PathBuf> {
        Some(trace.join(INDEX_FILE))
    }

    fn confidence(&self, file: &Path) -> Confidence {
        let is_in_a_trace = file.parent().is_some_and(|folder| self.is_trace(folder));
        if is_in_a_trace && has_extension(file, "json") {
            Confidence::Likely
        } else {
            Confidence::None
        }
    }

    fn files(&self, trace: &Path) -> Result<Folder, ReadError> {
        Folder::list(trace)
    }

    fn hash_surroundings(&self, trace: &Path, hasher: &mut DefaultHasher) {
        gpu_beside(trace).hash(hasher);
    }

    fn has_file(&self, trace: &Path, file: &Path) -> bool {
        file.starts_with(trace)
    }

    fn has_waves(&self, trace: &Path) -> bool {
        lists_waves(trace)
    }

    fn kernels(&self, trace: &Path) -> Vec<String> {
        kernels::kernels_in(trace)
    }

    fn kernel_files(&self, trace: &Path) -> Vec<PathBuf> {
        kernels::KERNEL_FILES.map(|name| trace.join(name)).into()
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
