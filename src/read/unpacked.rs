//! An archive, a pipe or the files of another host, as files in a private folder for as long as its trace is open.
//!
//! The folder is not in the cache, because a database holds the environment of its process.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use super::error::ReadError;
use super::head::Head;
use super::paths::{entries, is_pipe, resolved_but_for_its_name};
use super::registry::Reader;
use super::remote::{Address, FileStream};
use super::{archive, foreign};
use crate::trace::{Progress, Scratch};

/// After so many bytes, a pipe must look like a trace. An endless one would otherwise fill the
/// disk.
const JUDGED_BYTES: u64 = 4 << 20;
const STANDARD_INPUT: &str = "standard input";

#[derive(Debug)]
pub struct Unpacked {
    _scratch: Scratch,
    /// What the user named.
    origin: PathBuf,
    /// What stands for that: the folder of an archive, or the file of a pipe.
    root: PathBuf,
    /// What to open at or below `root`.
    pub chosen: PathBuf,
    /// Links of the archive that lead out of it.
    pub broken_links: Vec<PathBuf>,
    /// Or from another host. No path on this machine leads to it again.
    pub is_pipe: bool,
}

impl PartialEq for Unpacked {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root
    }
}

impl Eq for Unpacked {}

impl Unpacked {
    /// `None` for a plain file or folder. A path may lead into an archive, as `out.zip/run2` does.
    pub fn of(path: &Path, progress: &Progress) -> Result<Option<Self>, ReadError> {
        if is_pipe(path) {
            return Self::of_pipe(path, progress).map(Some);
        }
        if let Some(address) = Address::of(path) {
            return Self::of_host(&address, progress).map(Some);
        }
        let Some(file) = path
            .ancestors()
            .find(|ancestor| ancestor.exists())
            .filter(|found| found.is_file())
        else {
            return Ok(None);
        };
        let head = Head::of(file)?;
        if !head.is_archive() {
            return Ok(None);
        }
        let mut unpacked = Self::empty(resolved_but_for_its_name(file)?)?;
        unpacked.unpack(file, &head, progress)?;
        if let Ok(inside) = path.strip_prefix(file)
            && !inside.as_os_str().is_empty()
        {
            unpacked.chosen = unpacked.root.join(inside);
        }
        Ok(Some(unpacked))
    }

    fn empty(origin: PathBuf) -> Result<Self, ReadError> {
        let no_room = |cause| ReadError::NoRoom {
            path: origin.clone(),
            cause,
        };
        let scratch = Scratch::new().map_err(no_room)?;
        let folder = scratch.path().canonicalize().map_err(no_room)?;
        let root = folder.join(origin.file_name().unwrap_or(STANDARD_INPUT.as_ref()));
        Ok(Self {
            _scratch: scratch,
            origin,
            chosen: root.clone(),
            root,
            broken_links: Vec::new(),
            is_pipe: false,
        })
    }

    fn of_pipe(path: &Path, progress: &Progress) -> Result<Self, ReadError> {
        let is_standard_input = path.as_os_str() == "-";
        let origin = if is_standard_input {
            Path::new(STANDARD_INPUT)
        } else {
            path
        };
        let mut pipe: Box<dyn Read> = if !is_standard_input {
            Box::new(File::open(path).map_err(|cause| ReadError::of_path(path, cause))?)
        } else if io::stdin().is_terminal() {
            return Err(ReadError::Foreign {
                path: origin.into(),
                what: "a terminal. Pipe a trace into wavelens",
            });
        } else {
            Box::new(io::stdin())
        };
        let mut unpacked = Self::empty(origin.to_owned())?;
        unpacked.is_pipe = true;
        unpacked
            .fill_from(&mut pipe, progress)
            .map_err(|error| unpacked.outer_error(error))?;
        Ok(unpacked)
    }

    fn of_host(address: &Address, progress: &Progress) -> Result<Self, ReadError> {
        let mut unpacked = Self::empty(address.path_on_host().into())?;
        unpacked.origin = address.shown();
        unpacked.is_pipe = true;
        unpacked
            .fill_from(&mut FileStream::new(address, progress), progress)
            .map_err(|error| unpacked.outer_error(error))?;
        Ok(unpacked)
    }

    fn fill_from(&mut self, pipe: &mut dyn Read, progress: &Progress) -> Result<(), ReadError> {
        let path = self.root.clone();
        // The stream of another host fails with errors of its own.
        let no_room = |cause: io::Error| {
            cause.downcast().unwrap_or_else(|cause| ReadError::NoRoom {
                path: path.clone(),
                cause,
            })
        };
        let mut file = File::create_new(&path).map_err(no_room)?;
        io::copy(&mut pipe.take(JUDGED_BYTES), &mut file).map_err(no_room)?;
        let head = Head::of(&path)?;
        if !head.is_archive() {
            Reader::of(&path, &head)?;
        }
        while io::copy(&mut pipe.take(JUDGED_BYTES), &mut file).map_err(no_room)? > 0 {
            progress.check()?;
        }
        if head.is_archive() {
            let packed = path.with_added_extension("packed");
            fs::rename(&path, &packed).map_err(no_room)?;
            self.unpack(&packed, &head, progress)?;
            fs::remove_file(packed).map_err(no_room)?;
        }
        Ok(())
    }

    fn unpack(&mut self, file: &Path, head: &Head, progress: &Progress) -> Result<(), ReadError> {
        if head.is_zip() && head.holds("[Content_Types].xml") {
            return Err(ReadError::Foreign {
                path: file.into(),
                what: foreign::OFFICE_DOCUMENT,
            });
        }
        fs::create_dir(&self.root).map_err(|cause| ReadError::NoRoom {
            path: file.into(),
            cause,
        })?;
        self.broken_links = archive::unpack(file, head, &self.root, progress)?;
        // An archive often holds the whole way to its trace, which is deeper than a folder is
        // searched.
        while let [only] =
            &Vec::from_iter(entries(&self.chosen).filter(|entry| !entry.ends_with("__MACOSX")))[..]
            && (only.is_dir() || self.broken_links.is_empty())
        {
            self.chosen.clone_from(only);
        }
        Ok(())
    }

    /// An archive of a folder of links holds none of their files.
    pub fn with_broken_link(&self, error: ReadError) -> ReadError {
        match (error, self.broken_links.first()) {
            (ReadError::NoTrace(_), Some(link)) => ReadError::LeftOut {
                path: link.clone(),
                reason:
                    "is a link to no file of the archive. `tar -h` packs the files behind links"
                        .to_owned(),
            },
            (error, _) => error,
        }
    }

    pub fn origin(&self) -> &Path {
        &self.origin
    }

    /// A path in the private folder, as the user knows it.
    pub fn outer_path(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.root) {
            Ok(inside) => self
                .origin
                .components()
                .chain(inside.components())
                .collect(),
            Err(_) => path.to_owned(),
        }
    }

    /// An error about a file in the private folder, with the name that the user knows.
    pub fn outer_error(&self, error: ReadError) -> ReadError {
        let message = error.to_string();
        let root = self.root.to_string_lossy();
        if !message.contains(&*root) {
            return error;
        }
        ReadError::InArchive(message.replace(&*root, &self.origin.to_string_lossy()))
    }
}
