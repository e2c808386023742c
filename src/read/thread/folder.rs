//! The files of an input folder. Links among them are followed, but a name from
//! inside a trace reaches only what the folder lists.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use serde::de::DeserializeOwned;

use crate::read::error::ReadError;
use crate::read::stamp::FileStamp;

/// A file is held in memory whole.
const MOST_FILE_BYTES: u64 = 2 << 30;

/// Why one file of a folder gave nothing.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("is missing")]
    Missing,
    #[error("lies outside the folder")]
    Outside,
    #[error("could not be read: {0}")]
    Io(#[from] io::Error),
    #[error("is larger than {} GiB, which is past wavelens's limit", MOST_FILE_BYTES >> 30)]
    TooLarge,
    #[error("is empty")]
    Empty,
    #[error("is cut short")]
    Cut,
    #[error("is damaged: {0}")]
    Malformed(String),
}

impl From<serde_json::Error> for FileError {
    fn from(error: serde_json::Error) -> Self {
        if error.is_eof() {
            Self::Cut
        } else {
            Self::Malformed(error.to_string())
        }
    }
}

pub struct Folder {
    path: PathBuf,
    files: BTreeMap<String, FileStamp>,
    met_read_error: AtomicBool,
}

impl Folder {
    /// `path` is canonical.
    pub fn list(path: &Path) -> Result<Self, ReadError> {
        let entries = fs::read_dir(path).map_err(|cause| ReadError::of_path(path, cause))?;
        let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
        Ok(Self::with_files(path, names.collect()))
    }

    /// The folder as if it held this file alone, which spares listing the others.
    pub fn with_only(path: &Path, name: &str) -> Self {
        Self::with_files(path, vec![name.to_owned()])
    }

    pub fn with_files(path: &Path, names: Vec<String>) -> Self {
        let describe = |name: String| {
            let metadata = fs::metadata(path.join(&name))
                .ok()
                .filter(fs::Metadata::is_file)?;
            Some((name, FileStamp::of(&metadata)))
        };
        Self {
            path: path.to_owned(),
            files: names
                .into_par_iter()
                .with_min_len(2048)
                .filter_map(describe)
                .collect(),
            met_read_error: AtomicBool::new(false),
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    pub fn size_of(&self, name: &str) -> u64 {
        self.files.get(name).map_or(0, |entry| entry.bytes)
    }

    /// Such an error can pass, as when permissions are mended, without changing the fingerprint.
    pub fn met_read_error(&self) -> bool {
        self.met_read_error.load(Relaxed)
    }

    pub fn note_read_error(&self) {
        self.met_read_error.store(true, Relaxed);
    }

    pub fn may_miss_a_change(&self) -> bool {
        self.files.values().any(FileStamp::may_miss_a_change)
    }

    /// A hash of every name and stamp.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.files.hash(&mut hasher);
        hasher.finish()
    }

    /// Reads a file into `buffer`. A byte-order mark decides the encoding; without one it is UTF-8.
    pub fn text<'a>(&self, name: &str, buffer: &'a mut Vec<u8>) -> Result<Cow<'a, str>, FileError> {
        self.read(name, buffer)?;
        Ok(encoding_rs::UTF_8.decode(buffer).0)
    }

    /// Replaces the content of `buffer` with that of a file.
    pub fn read(&self, name: &str, buffer: &mut Vec<u8>) -> Result<(), FileError> {
        let is_plain = Path::new(name)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        match self.files.get(name) {
            Some(entry) if entry.bytes > MOST_FILE_BYTES => return Err(FileError::TooLarge),
            Some(_) => {}
            None if is_plain => return Err(FileError::Missing),
            None => return Err(FileError::Outside),
        }
        buffer.clear();
        let read = File::open(self.path.join(name)).and_then(|mut file| file.read_to_end(buffer));
        read.inspect_err(|_| self.note_read_error())?;
        Ok(())
    }

    /// Like [`Self::text`], for a file that must hold something.
    pub fn content<'a>(
        &self,
        name: &str,
        buffer: &'a mut Vec<u8>,
    ) -> Result<Cow<'a, str>, FileError> {
        let text = self.text(name, buffer)?;
        if text.trim_start().is_empty() {
            Err(FileError::Empty)
        } else {
            Ok(text)
        }
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T, FileError> {
        Ok(serde_json::from_str(&self.content(name, &mut Vec::new())?)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listed_file_that_cannot_be_read_is_remembered_but_an_absent_one_is_not() {
        let path = tempfile::tempdir().unwrap();
        fs::write(path.path().join("a.json"), "1").unwrap();
        let folder = Folder::list(path.path()).unwrap();
        assert!(
            matches!(folder.json::<u8>("b.json"), Err(FileError::Missing))
                && !folder.met_read_error()
        );
        fs::remove_file(path.path().join("a.json")).unwrap();
        assert!(
            matches!(folder.json::<u8>("a.json"), Err(FileError::Io(_))) && folder.met_read_error()
        );
    }
}
