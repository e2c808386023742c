//! Where a result goes. It arrives whole or not at all, and destroys nothing of another kind.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use flate2::write::GzEncoder;
use rusqlite::Connection;

use super::file_kind::FileKind;
use crate::read::{Sqlite, SystemFormat, is_export_folder};
use crate::trace::Scratch;

const BUFFER_BYTES: usize = 1 << 16;
const OTHER_COMPRESSIONS: [&str; 4] = ["zst", "xz", "bz2", "zip"];
/// As many as Linux follows.
const MOST_LINKS: usize = 40;
/// Files below these are descriptors that the process has open already.
const DESCRIPTOR_FOLDERS: [&str; 2] = ["/dev/fd", "/proc"];

#[derive(Clone, Debug)]
pub struct Output {
    /// `-` is standard output, and a name in `.gz` is gzipped.
    pub path: PathBuf,
    /// Replaces a file of any kind.
    pub force: bool,
}

/// What lies at the end of the links.
enum Destination {
    StandardOutput,
    /// A pipe, a device or an open descriptor.
    Stream,
    /// With what it replaces.
    File(PathBuf, Option<Box<Metadata>>),
}

impl Output {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self {
            path: path.into(),
            force: false,
        }
    }

    pub fn is_standard_output(&self) -> bool {
        self.path.as_os_str() == "-"
    }

    pub fn write_bytes(&self, kind: FileKind, bytes: &[u8]) -> io::Result<()> {
        self.write(kind, |out| out.write_all(bytes))
    }

    pub(in crate::write) fn write(
        &self,
        kind: FileKind,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>,
    ) -> io::Result<()> {
        let destination = self.destination(kind)?;
        // A file without a name goes away with a process that is killed.
        let content = tempfile::tempfile_in(destination.folder())?;
        let mut buffered = BufWriter::with_capacity(BUFFER_BYTES, content);
        fill(&mut buffered)?;
        self.deliver(buffered.into_inner()?, &destination)
    }

    pub(in crate::write) fn write_database<E: From<io::Error> + From<rusqlite::Error>>(
        &self,
        fill: impl FnOnce(&Connection) -> Result<(), E>,
    ) -> Result<(), E> {
        let destination = self.destination(FileKind::Trace(Sqlite.name()))?;
        let scratch = Scratch::new_in(&destination.folder())?;
        let name = scratch.path().join("database");
        let content = File::create_new(&name)?;
        let database = Connection::open(&name)?;
        database.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        // Without a journal SQLite needs the name no longer, so a kill leaves nothing behind.
        #[cfg(unix)]
        drop(scratch);
        fill(&database)?;
        database.close().map_err(|(_, cause)| cause)?;
        self.deliver(content, &destination)?;
        if let Destination::File(path, _) = &destination {
            remove_logs(path)?;
        }
        Ok(())
    }

    /// Takes the place of an empty folder or of an earlier export, but of no other.
    pub(in crate::write) fn write_folder(
        &self,
        fill: impl FnOnce(&Path) -> io::Result<()>,
    ) -> io::Result<()> {
        if self.is_standard_output() || self.is_gzipped() {
            return Err(io::Error::other(
                "this format is a folder of files, and cannot be one stream",
            ));
        }
        let path = follow_links(&self.path)?;
        let earlier = fs::metadata(&path).ok();
        let is_empty = fs::read_dir(&path).is_ok_and(|mut entries| entries.next().is_none());
        if earlier.is_some() && !is_empty && !is_export_folder(&path) {
            let cause =
                "it exists already, and is neither an empty folder nor an earlier export alone";
            return Err(io::Error::new(io::ErrorKind::AlreadyExists, cause));
        }
        fs::create_dir_all(folder_of(&path))?;
        let scratch = Scratch::new_in(folder_of(&path))?;
        let content = scratch.path().join("new");
        fs::create_dir(&content)?;
        fill(&content)?;
        if let Some(earlier) = earlier {
            copy_access(&earlier, &content)?;
            fs::rename(&path, scratch.path().join("old"))?;
        }
        fs::rename(content, path)
    }

    fn is_gzipped(&self) -> bool {
        self.path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
    }

    fn destination(&self, kind: FileKind) -> io::Result<Destination> {
        if self.is_standard_output() {
            return Ok(Destination::StandardOutput);
        }
        if self
            .path
            .to_string_lossy()
            .ends_with(std::path::is_separator)
        {
            return Err(io::Error::other(
                "that is the name of a folder, and this result is one file",
            ));
        }
        if self
            .path
            .extension()
            .is_some_and(|extension| OTHER_COMPRESSIONS.iter().any(|other| extension == *other))
        {
            return Err(io::Error::other(
                "wavelens compresses only with gzip, for a name in .gz",
            ));
        }
        let path = follow_links(&self.path)?;
        let earlier = match fs::metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                return Ok(Destination::File(path, None));
            }
            other => other?,
        };
        if earlier.is_dir() {
            return Err(io::Error::other("it is a folder"));
        }
        let objection = if is_disk(&earlier) {
            Some("is a disk".to_owned())
        } else if earlier.is_file() && earlier.len() > 0 && !is_descriptor(&path) {
            kind.objection_to(&path)
        } else {
            None
        };
        if let Some(objection) = objection.filter(|_| !self.force) {
            return Err(io::Error::new(
                io::ErrorKind::AlreadyExists,
                Occupied(objection),
            ));
        }
        if earlier.is_file() && !is_descriptor(&path) {
            Ok(Destination::File(path, Some(Box::new(earlier))))
        } else {
            Ok(Destination::Stream)
        }
    }

    fn deliver(&self, mut content: File, destination: &Destination) -> io::Result<()> {
        content.rewind()?;
        if self.is_gzipped() {
            let packed = tempfile::tempfile_in(destination.folder())?;
            let mut encoder = GzEncoder::new(packed, flate2::Compression::default());
            io::copy(&mut content, &mut encoder)?;
            content = encoder.finish()?;
            content.rewind()?;
        }
        match destination {
            Destination::StandardOutput => {
                let mut out = io::stdout().lock();
                io::copy(&mut content, &mut out)?;
                out.flush()
            }
            Destination::Stream => {
                let mut stream = File::options().append(true).open(&self.path)?;
                io::copy(&mut content, &mut stream).map(drop)
            }
            Destination::File(path, earlier) => {
                let scratch = Scratch::new_in(folder_of(path))?;
                let name = scratch.path().join("new");
                let mut file = File::create_new(&name)?;
                io::copy(&mut content, &mut file)?;
                file.sync_all()?;
                if let Some(earlier) = earlier {
                    copy_access(earlier, &name)?;
                }
                fs::rename(name, path)
            }
        }
    }
}

/// A file of another kind has the name. The text says what that file is.
#[derive(Debug, thiserror::Error)]
#[error("a file of that name exists, and {0}")]
pub struct Occupied(String);

impl Destination {
    /// Where its content is put together.
    fn folder(&self) -> PathBuf {
        match self {
            Self::File(path, _) => folder_of(path).to_owned(),
            Self::StandardOutput | Self::Stream => std::env::temp_dir(),
        }
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

fn is_descriptor(path: &Path) -> bool {
    DESCRIPTOR_FOLDERS
        .iter()
        .any(|folder| path.starts_with(folder))
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    // Without a slash at its end, the name of a link to a folder is that of the link.
    let mut path = PathBuf::from_iter(path.components());
    for _ in 0..MOST_LINKS {
        if !path.is_symlink() || is_descriptor(&path) {
            return Ok(path);
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Err(io::Error::other("its links form a circle"))
}

#[cfg(unix)]
fn is_disk(metadata: &Metadata) -> bool {
    std::os::unix::fs::FileTypeExt::is_block_device(&metadata.file_type())
}

#[cfg(not(unix))]
fn is_disk(_: &Metadata) -> bool {
    false
}

fn copy_access(earlier: &Metadata, path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, chown};
        // Only root may give a file away, and only a member may give it to a group.
        let _ = chown(path, None, Some(earlier.gid()));
        let _ = chown(path, Some(earlier.uid()), None);
    }
    fs::set_permissions(path, earlier.permissions())
}

/// SQLite would apply the logs of the file that was replaced to the new one.
fn remove_logs(database: &Path) -> io::Result<()> {
    for ending in ["-wal", "-shm", "-journal"] {
        let mut log = database.as_os_str().to_owned();
        log.push(ending);
        match fs::remove_file(log) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(())
}
