//! Unpacking a zip or tar archive. Only folders and plain files are made, so no entry can leave its
//! folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::{Component, Path, PathBuf};

use super::bytes::{self, GREATEST_DEFLATE_RATIO, GREATEST_RATIO};
use super::error::ReadError;
use super::head::Head;
use crate::trace::{Progress, Stage};

/// What an entry counts against the limit of expansion, beside its content.
const ENTRY_BYTES: u64 = 512;
const TAR_BLOCK_BYTES: u64 = 512;
const LONGEST_LINK_BYTES: u64 = 4096;
/// So many links in a row are followed.
const LONGEST_CHAIN: usize = 8;

/// Both paths are below the folder. A link whose target lies outside has none.
struct Link {
    path: PathBuf,
    target: Option<PathBuf>,
}

struct Unpacker<'a> {
    folder: &'a Path,
    progress: &'a Progress,
    packed_bytes: u64,
    ratio: u64,
    bytes: u64,
    links: Vec<Link>,
    buffer: Vec<u8>,
}

/// Returns the links that lead to no file of the archive, which are left out.
pub fn unpack(
    archive: &Path,
    head: &Head,
    folder: &Path,
    progress: &Progress,
) -> Result<Vec<PathBuf>, ReadError> {
    let packed_bytes = archive
        .metadata()
        .map_err(|cause| ReadError::of_path(archive, cause))?
        .len();
    progress.begin(Stage::Unpacking, packed_bytes);
    let ratio = if head.is_zip() {
        GREATEST_DEFLATE_RATIO
    } else {
        GREATEST_RATIO
    };
    let mut unpacker = Unpacker {
        folder,
        progress,
        packed_bytes,
        ratio,
        bytes: 0,
        links: Vec::new(),
        buffer: vec![0; 1 << 16],
    };
    let unpacked = if head.is_zip() {
        unpacker.read_zip(archive)
    } else {
        unpacker.read_tar(archive)
    };
    match unpacked {
        Ok(()) => Ok(unpacker.make_links()),
        Err(cause) if cause.kind() == io::ErrorKind::StorageFull => Err(ReadError::NoRoom {
            path: archive.into(),
            cause,
        }),
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => Err(ReadError::Refused {
            path: archive.into(),
            cause: "it is cut short. Copy it again".to_owned(),
        }),
        Err(cause) => Err(bytes::failure(archive, cause)),
    }
}

/// `name` from `base` on, with `..` worked out. `None` if that leads out of the archive.
fn resolve(base: &Path, name: &Path) -> Option<PathBuf> {
    let mut path = base.to_owned();
    for part in name.components() {
        match part {
            Component::Normal(part) => path.push(part),
            Component::ParentDir if !path.pop() => return None,
            _ => {}
        }
    }
    Some(path)
}

impl Unpacker<'_> {
    fn read_zip(&mut self, path: &Path) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(BufReader::new(File::open(path)?))?;
        for index in 0..archive.len() {
            let mut entry = archive.by_index(index)?;
            // PowerShell parts the names by backslashes.
            let name = entry.name()?.replace('\\', "/");
            let path = self.admit(Path::new(&name))?;
            if entry.is_symlink() {
                let mut target = String::new();
                (&mut entry)
                    .take(LONGEST_LINK_BYTES)
                    .read_to_string(&mut target)?;
                self.add_symbolic_link(path, Path::new(&target));
            } else if !name.ends_with('/') {
                self.write_file(&path, &mut entry)?;
            }
            self.progress
                .advance(entry.compressed_size())
                .map_err(io::Error::other)?;
        }
        Ok(())
    }

    fn read_tar(&mut self, path: &Path) -> io::Result<()> {
        let mut archive = tar::Archive::new(bytes::open_whole(path, self.progress)?.take(u64::MAX));
        // Archives that were joined with `cat` have their closing zeros in between.
        archive.set_ignore_zeros(true);
        let mut end_of_entries = 0;
        for entry in archive.entries()? {
            let mut entry = entry?;
            let stored_bytes = if entry.header().entry_type().is_gnu_sparse() {
                entry.header().entry_size()?
            } else {
                entry.size()
            };
            end_of_entries = entry.raw_file_position().saturating_add(stored_bytes);
            let path = self.admit(&entry.path()?)?;
            let target = entry.link_name()?.unwrap_or_default().into_owned();
            let kind = entry.header().entry_type();
            if kind.is_symlink() {
                self.add_symbolic_link(path, &target);
            } else if kind.is_hard_link() {
                self.links.push(Link {
                    path,
                    target: resolve(Path::new(""), &target),
                });
            } else if kind.is_file() || kind.is_gnu_sparse() {
                let written = self.write_file(&path, &mut entry)?;
                if written < entry.size() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
        }
        // Without a block of zeros at its end, it was cut between two entries.
        let length = u64::MAX - archive.into_inner().limit();
        if length.saturating_sub(end_of_entries) < TAR_BLOCK_BYTES {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(())
    }

    /// Counts an entry, and gives its path below the folder.
    fn admit(&mut self, name: &Path) -> io::Result<PathBuf> {
        self.count(ENTRY_BYTES)?;
        let refusal = || {
            io::Error::other(format!(
                "its entry {} would lie outside the archive's folder",
                name.display()
            ))
        };
        resolve(Path::new(""), name).ok_or_else(refusal)
    }

    fn count(&mut self, bytes: u64) -> io::Result<()> {
        self.bytes += bytes;
        self.progress.check().map_err(io::Error::other)?;
        bytes::check_expansion(self.bytes, self.packed_bytes, self.ratio)
    }

    fn add_symbolic_link(&mut self, path: PathBuf, target: &Path) {
        let base = path.parent().filter(|_| !target.has_root());
        let target = base.and_then(|base| resolve(base, target));
        self.links.push(Link { path, target });
    }

    /// Returns its length.
    fn write_file(&mut self, path: &Path, content: &mut dyn Read) -> io::Result<u64> {
        let mut file = File::create(self.make_room_for(path)?)?;
        let before = self.bytes;
        loop {
            let length = content.read(&mut self.buffer)?;
            if length == 0 {
                return Ok(self.bytes - before);
            }
            self.count(length as u64)?;
            file.write_all(&self.buffer[..length])?;
        }
    }

    fn make_room_for(&self, path: &Path) -> io::Result<PathBuf> {
        let path = self.folder.join(path);
        fs::create_dir_all(path.parent().unwrap_or(self.folder))?;
        Ok(path)
    }

    /// A link becomes another name of its file. The files behind a link to a folder are there
    /// already.
    fn make_links(mut self) -> Vec<PathBuf> {
        let mut links = std::mem::take(&mut self.links);
        let make = |link: &Link| {
            let target = self.folder.join(link.target.as_ref()?);
            if target.is_dir() {
                return Some(());
            }
            fs::hard_link(target, self.make_room_for(&link.path).ok()?).ok()
        };
        for _ in 0..LONGEST_CHAIN {
            links.retain(|link| make(link).is_none());
        }
        links
            .into_iter()
            .map(|link| self.folder.join(link.path))
            .collect()
    }
}
