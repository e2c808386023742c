//! The raw streams of `rocprofv3 --att`, one for each shader engine, with the code objects beside
//! them.

mod code;
mod draft;
mod engine;
mod engine_records;
mod files;
pub mod gfx9;
mod header;
mod import;
mod load_map;
mod names;
mod omitted_waits;
mod rdna;
mod record;
pub mod registers;
mod sources;
mod stitch;
mod stream;
mod survey;
mod wave_store;

use std::fs::File;
use std::hash::{DefaultHasher, Hash};
use std::path::{Path, PathBuf};

pub use code::SYNTHETIC_SECTION;
pub(super) use files::{RawTrace, are_of_one_trace, is_stream, traces_in};
pub(super) use names::CodeObjectName;

use self::code::Library;
use self::files::{files_of, streams_in};
use self::stream::Stream;
use self::survey::Survey;
use super::ThreadFormat;
use super::folder::Folder;
use crate::isa::Disassembler;
use crate::read::ReadError;
use crate::read::confidence::Confidence;
use crate::trace::cache::Cache;
use crate::trace::thread::{Stamp, Unsummarized};
use crate::trace::{Progress, Warnings};

/// The path of a trace is that of one of its streams.
pub struct RawCapture;

impl ThreadFormat for RawCapture {
    fn index_file(&self, trace: &Path) -> Option<PathBuf> {
        is_stream(trace).then(|| trace.to_owned())
    }

    fn confidence(&self, file: &Path) -> Confidence {
        if is_stream(file) {
            Confidence::Likely
        } else {
            Confidence::None
        }
    }

    fn files(&self, trace: &Path) -> Result<Folder, ReadError> {
        Ok(files_of(trace))
    }

    fn hash_surroundings(&self, _: &Path, hasher: &mut DefaultHasher) {
        Disassembler::installed().hash(hasher);
    }

    fn has_file(&self, trace: &Path, file: &Path) -> bool {
        let is_code = CodeObjectName::parse(&crate::read::file_name(file)).is_some();
        file.parent() == trace.parent() && (is_stream(file) || is_code)
    }

    fn has_waves(&self, trace: &Path) -> bool {
        first_survey_where(&files_of(trace), |survey| !survey.entries.is_empty()).is_some()
    }

    fn kernels(&self, trace: &Path) -> Vec<String> {
        let folder = files_of(trace);
        let Some((generation, survey)) =
            first_survey_where(&folder, |survey| !survey.kernels.is_empty())
        else {
            return Vec::new();
        };
        let warnings = Warnings::default();
        let library = Library::read(&folder, survey.kernels.keys(), &warnings);
        let objects = library.parse(generation, &warnings);
        survey
            .kernels
            .keys()
            .filter_map(|&entry| objects.function_at(entry))
            .map(str::to_owned)
            .collect()
    }

    fn kernel_files(&self, trace: &Path) -> Vec<PathBuf> {
        vec![trace.to_owned()]
    }

    fn import(
        &self,
        folder: &Folder,
        stamp: Stamp,
        file: File,
        cache: &Cache,
        progress: &Progress,
    ) -> Result<Unsummarized, ReadError> {
        import::import(folder, stamp, file, cache, progress)
    }
}

/// The generation of the first stream that passes a test, and its survey up to where it does.
fn first_survey_where(folder: &Folder, test: fn(&Survey) -> bool) -> Option<(u32, Survey)> {
    streams_in(folder).into_iter().find_map(|file| {
        let stream = Stream::open(&folder.path().join(file.name)).ok()?;
        let generation = stream.header.generation;
        let survey = Survey::of(stream, test, &Progress::default()).ok()?;
        test(&survey).then_some((generation, survey))
    })
}
