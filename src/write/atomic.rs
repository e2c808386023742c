//! Writing under a temporary name, then renaming.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::read::PARTIAL_PREFIX;

/// Replaces any file at `path`.
pub fn write_file(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_through(path, |partial| fs::write(partial, bytes))
}

/// Replaces any file at `path` by what `fill` writes into an empty one.
pub fn write_through<E: From<io::Error>>(
    path: &Path,
    fill: impl FnOnce(&Path) -> Result<(), E>,
) -> Result<(), E> {
    // Made by `File::create_new`, it gets the usual permissions instead of a temporary file's private ones.
    let file = tempfile::Builder::new()
        .prefix(PARTIAL_PREFIX)
        .make_in(folder_of(path), |name| File::create_new(name))?;
    fill(file.path())?;
    file.as_file().sync_all()?;
    file.persist(path).map_err(io::Error::from)?;
    Ok(())
}

/// Creates the folder `path`, which must not exist, from what `fill` writes into another.
pub fn write_folder(path: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok() {
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, "it exists already"));
    }
    fs::create_dir_all(folder_of(path))?;
    let partial = tempfile::TempDir::with_prefix_in(PARTIAL_PREFIX, folder_of(path))?;
    let content = partial.path().join("content");
    fs::create_dir(&content)?;
    fill(&content)?;
    fs::rename(content, path)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
