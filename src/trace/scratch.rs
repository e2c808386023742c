//! Folders for unfinished work, which do not outlast a killed process for long.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use tempfile::TempDir;

/// Begins the name of a folder that wavelens is still working in, or was when it was killed.
pub const SCRATCH_PREFIX: &str = ".wavelens-partial-";

/// A folder that only this user can read. It is removed when dropped.
#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    /// Tells other processes that the folder is in use. Not every system can lock a folder.
    _lock: Option<File>,
}

impl Scratch {
    /// Also removes the folders that killed processes left in `parent`.
    pub fn new_in(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        let mut builder = tempfile::Builder::new();
        builder.prefix(SCRATCH_PREFIX);
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        loop {
            let folder = builder.tempdir_in(parent)?;
            let lock = File::open(folder.path())
                .ok()
                .filter(|file| file.lock().is_ok());
            // Another process may have taken it for abandoned before it was locked.
            if folder.path().exists() {
                return Ok(Self {
                    folder,
                    _lock: lock,
                });
            }
        }
    }

    /// In the system's folder for temporary files.
    pub fn new() -> io::Result<Self> {
        Self::new_in(&std::env::temp_dir())
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let is_scratch = entry
            .file_name()
            .as_encoded_bytes()
            .starts_with(SCRATCH_PREFIX.as_bytes());
        if is_scratch
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && let Ok(folder) = File::open(entry.path())
            && folder.try_lock().is_ok()
        {
            // It may belong to another user, who will remove it.
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

/// Whether the path is that of a file which goes away with this process.
pub fn is_in_scratch(path: &Path) -> bool {
    path.iter().any(|part| {
        part.as_encoded_bytes()
            .starts_with(SCRATCH_PREFIX.as_bytes())
    })
}
