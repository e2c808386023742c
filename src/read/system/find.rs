//! The files of the system trace that a path names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::capture::Capture;
use super::left_out::{LeftOut, Omission};
use super::sqlite::{PACKAGE_INDEX, databases_of_index};
use super::survey;
use crate::read::error::ReadError;
use crate::read::paths::has_extension;
use crate::read::unpacked::Unpacked;

impl Capture {
    /// It has no files if the folder holds no system trace.
    pub(in crate::read) fn of_folder(folder: &Path) -> Result<Self, ReadError> {
        let mut capture = survey::capture_in(folder);
        let index = folder.join(PACKAGE_INDEX);
        if index.is_file() {
            keep_only_listed(&mut capture, databases_of_index(&index)?);
        }
        Ok(capture)
    }

    pub(in crate::read) fn of_file(file: &Path) -> Self {
        Self {
            path: file.to_owned(),
            files: vec![file.to_owned()],
            ..Self::default()
        }
    }

    /// `None` unless the file is the index of a package of databases.
    pub(in crate::read) fn of_package(file: &Path) -> Result<Option<Self>, ReadError> {
        if !has_extension(file, "yaml") && !has_extension(file, "yml") {
            return Ok(None);
        }
        Ok(Some(Self {
            files: databases_of_index(file)?,
            ..Self::of_file(file)
        }))
    }

    pub(in crate::read) fn came_from(&mut self, unpacked: Arc<Unpacked>) {
        for link in &unpacked.broken_links {
            let reason = "is a link to no file of the archive";
            self.left_out
                .push(LeftOut::new(link.clone(), Omission::Unreadable, reason));
        }
        self.unpacked = Some(unpacked);
    }

    /// For a capture without files: what the most telling of the others is.
    pub(in crate::read) fn why_empty(self, path: &Path) -> ReadError {
        let related = self
            .left_out
            .into_iter()
            .filter(|file| file.omission != Omission::Unrelated);
        match related.min_by_key(|file| file.omission) {
            Some(file) => ReadError::LeftOut {
                path: file.path,
                reason: file.reason,
            },
            None => ReadError::NoTrace(path.into()),
        }
    }
}

/// The index of a package decides which databases count.
fn keep_only_listed(capture: &mut Capture, listed: Vec<PathBuf>) {
    let is_listed =
        |file: &Path| listed.contains(&file.canonicalize().unwrap_or_else(|_| file.to_owned()));
    capture.left_out.retain(|file| !is_listed(&file.path));
    for file in capture.files.drain(..).filter(|file| !is_listed(file)) {
        capture.left_out.push(LeftOut::new(
            file,
            Omission::Separate,
            format_args!("is not listed in {PACKAGE_INDEX}"),
        ));
    }
    capture.files = listed;
}
