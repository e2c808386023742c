//! `filenames.json`: the generation of the GPU, and the list of wave files.

use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::lenient::Numbered;
use crate::read::error::ReadError;
use crate::read::thread::folder::Folder;
use crate::trace::thread::SlotPlace;

pub const INDEX_FILE: &str = "filenames.json";

/// The name in `[name, begin, end]`. The times are read from the file itself.
#[derive(Deserialize)]
#[serde(from = "Value")]
struct ListedFile(String);

impl From<Value> for ListedFile {
    /// An entry without a name is reported as a missing file, under its own text.
    fn from(entry: Value) -> Self {
        Self(entry[0].as_str().map_or_else(
            || format!("the index's entry {:.40}", entry.to_string()),
            str::to_owned,
        ))
    }
}

type Engines = Numbered<Numbered<Numbered<Numbered<ListedFile>>>>;

type FilesByEngine = Numbered<Option<Vec<ListedFile>>>;

#[derive(Deserialize)]
pub struct Index {
    version: Option<IgnoredAny>,
    gfxip: Option<u32>,
    gfxv: Option<String>,
    wave_filenames: Option<Engines>,
    other_simd_filenames: Option<FilesByEngine>,
    shaderdata_filenames: Option<FilesByEngine>,
    counter_names: Option<Vec<String>>,
    thread_trace: Option<bool>,
    pc_sampling: Option<bool>,
    /// Written by `wavelens generate` only.
    #[serde(default)]
    pub synthetic: bool,
}

impl Index {
    pub fn read(folder: &Folder) -> Result<Self, ReadError> {
        let refusal = |cause| ReadError::BadIndex {
            path: folder.path().join(INDEX_FILE),
            cause,
        };
        let index: Self = folder
            .json(INDEX_FILE)
            .map_err(|error| refusal(format!("it {error}")))?;
        if index.gfxip.is_none() && index.gfxv.is_none() && index.wave_filenames.is_none() {
            return Err(refusal(
                "it has none of the keys wave_filenames, gfxip and gfxv".to_owned(),
            ));
        }
        Ok(index)
    }

    /// Only rocprofv2 writes neither key.
    pub fn is_rocprofv2(&self) -> bool {
        self.version.is_none() && self.gfxip.is_none()
    }

    pub fn is_pc_sampling(&self) -> bool {
        self.pc_sampling == Some(true)
            && self.thread_trace != Some(true)
            && self.slots().next().is_none()
    }

    pub fn gfxip(&self) -> u32 {
        self.gfxip
            .unwrap_or(if self.gfxv.as_deref() == Some("navi") {
                10
            } else {
                9
            })
    }

    pub fn counter_names(&self) -> &[String] {
        self.counter_names.as_deref().unwrap_or_default()
    }

    pub fn other_simd_files(&self) -> impl Iterator<Item = (u32, Vec<&str>)> {
        names_by_engine(self.other_simd_filenames.as_ref())
    }

    pub fn shader_data_files(&self) -> impl Iterator<Item = (u32, Vec<&str>)> {
        names_by_engine(self.shaderdata_filenames.as_ref())
    }

    /// Each slot with the number and file name of its waves, in order.
    pub fn slots(&self) -> impl Iterator<Item = (SlotPlace, Vec<(u32, &str)>)> {
        self.wave_filenames
            .iter()
            .flat_map(|engines| &engines.0)
            .flat_map(|(&engine, simds)| {
                simds.0.iter().flat_map(move |(&simd, slots)| {
                    slots.0.iter().map(move |(&slot, waves)| {
                        let files = waves.0.iter().map(|(&wid, file)| (wid, file.0.as_str()));
                        (SlotPlace { engine, simd, slot }, files.collect())
                    })
                })
            })
    }
}

fn names_by_engine(files: Option<&FilesByEngine>) -> impl Iterator<Item = (u32, Vec<&str>)> {
    let engines = files.into_iter().flat_map(|engines| &engines.0);
    engines.map(|(&engine, files)| {
        (
            engine,
            files.iter().flatten().map(|file| file.0.as_str()).collect(),
        )
    })
}

pub fn lists_waves(folder: &Path) -> bool {
    let index = Index::read(&Folder::with_only(folder, INDEX_FILE));
    index.is_ok_and(|index| index.slots().any(|(_, waves)| !waves.is_empty()))
}
