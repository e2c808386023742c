//! Finding the files of a profile, and opening them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{database, folder};
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::{SEARCH_DEPTH, entries, file_name, has_extension, is_hidden, is_pipe};
use crate::read::source::Opening;
use crate::read::system::{Capture, open_system};
use crate::read::unpacked::Unpacked;
use crate::trace::profile::{Profile, Workload};
use crate::trace::{BuildError, Problem, Progress, Stage, Warnings};

const UNREADABLE_WORKLOAD: Problem = Problem {
    kind: "unreadable_file",
    effect: "Workloads could not be read, and were left out",
    remedy: "Open one by itself for the cause.",
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProfileSource {
    /// What was opened. It is absolute, as are all paths here.
    pub path: PathBuf,
    files: ProfileFiles,
    /// Keeps the files of an archive or a pipe in being.
    pub unpacked: Option<Arc<Unpacked>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum ProfileFiles {
    Workloads(Vec<PathBuf>),
    Databases(Vec<PathBuf>),
    /// A system trace, for the counters of its dispatches.
    Counters(Capture),
}

pub fn is_workload(folder: &Path) -> bool {
    folder::file_named(folder, "sysinfo.csv").is_some()
}

fn is_database(file: &Path) -> bool {
    has_extension(file, "db")
        && !is_pipe(file)
        && Head::of(file).is_ok_and(|head| database::is_analysis(file, &head))
}

fn walk(folder: &Path, depth: usize, workloads: &mut Vec<PathBuf>, databases: &mut Vec<PathBuf>) {
    if is_workload(folder) {
        return workloads.push(folder.to_owned());
    }
    for entry in entries(folder).filter(|entry| !is_hidden(entry)) {
        if !entry.is_dir() {
            databases.extend(is_database(&entry).then_some(entry));
        } else if depth > 0 {
            walk(&entry, depth - 1, workloads, databases);
        }
    }
}

impl ProfileSource {
    fn new(path: &Path, files: ProfileFiles) -> Self {
        Self {
            path: path.to_owned(),
            files,
            unpacked: None,
        }
    }

    /// Its workloads, or else its databases, which are made from workloads and hold less.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        let mut workloads = Vec::new();
        let mut databases = Vec::new();
        walk(folder, SEARCH_DEPTH, &mut workloads, &mut databases);
        workloads.sort();
        databases.sort();
        if !workloads.is_empty() {
            return Some(Self::new(folder, ProfileFiles::Workloads(workloads)));
        }
        (!databases.is_empty()).then(|| Self::new(folder, ProfileFiles::Databases(databases)))
    }

    /// A table of a workload stands for its folder. Only the run for its times has a timeline.
    pub fn of_file(file: &Path, head: &Head) -> Option<Self> {
        if database::is_analysis(file, head) {
            return Some(Self::new(
                file,
                ProfileFiles::Databases(vec![file.to_owned()]),
            ));
        }
        let name = file_name(file);
        let is_table = name.contains(".csv") && !name.starts_with(folder::TIMESTAMPS);
        let folder = file
            .parent()
            .filter(|folder| is_table && is_workload(folder))?;
        Self::in_folder(folder)
    }

    pub fn of_counters(capture: Capture) -> Self {
        Self {
            path: capture.path.clone(),
            unpacked: capture.unpacked.clone(),
            files: ProfileFiles::Counters(capture),
        }
    }

    /// Whether a file at this path would be, or would change, a part of it.
    pub fn has_file(&self, path: &Path) -> bool {
        let is_among = |files: &[PathBuf]| {
            files
                .iter()
                .any(|file| file == path || file.canonicalize().is_ok_and(|file| file == path))
        };
        match &self.files {
            ProfileFiles::Workloads(folders) => {
                folders.iter().any(|folder| path.starts_with(folder))
            }
            ProfileFiles::Databases(files) => is_among(files),
            ProfileFiles::Counters(capture) => is_among(&capture.files),
        }
    }

    pub fn open(&self, opening: Opening<'_>) -> Result<Profile, ReadError> {
        let progress = opening.progress;
        match &self.files {
            ProfileFiles::Workloads(folders) => {
                progress.begin(
                    Stage::Reading,
                    folders
                        .iter()
                        .map(|folder| folder::bytes_to_read(folder))
                        .sum(),
                );
                read_each(folders, progress, |path, warnings| {
                    Ok(vec![folder::read(path, warnings, progress)?])
                })
            }
            ProfileFiles::Databases(files) => read_each(files, progress, |path, warnings| {
                database::read(path, warnings, progress)
            }),
            ProfileFiles::Counters(capture) => {
                let system = open_system(&[capture], opening.cache, opening.trust, progress)?;
                Ok(Profile::of_system(&system, &file_name(&self.path))
                    .ok_or(BuildError::NoCounters)?)
            }
        }
    }
}

/// Fails only if none can be read.
fn read_each(
    paths: &[PathBuf],
    progress: &Progress,
    read: impl Fn(&Path, &Warnings) -> Result<Vec<Workload>, ReadError> + Sync,
) -> Result<Profile, ReadError> {
    let warnings = Warnings::default();
    let results: Vec<_> = paths.par_iter().map(|path| read(path, &warnings)).collect();
    if progress.is_cancelled() {
        return Err(BuildError::Cancelled.into());
    }
    let mut workloads = Vec::new();
    let mut first_error = None;
    for (path, result) in paths.iter().zip(results) {
        match result {
            Ok(read) => workloads.extend(read),
            Err(error) => {
                warnings.add(UNREADABLE_WORKLOAD, 1, folder::name_of(path));
                first_error.get_or_insert(error);
            }
        }
    }
    if let Some(error) = first_error.filter(|_| workloads.is_empty()) {
        return Err(error);
    }
    shorten_names(&mut workloads);
    Ok(Profile {
        workloads: workloads.into_iter().map(Arc::new).collect(),
        warnings: warnings.list(),
        is_synthetic: false,
    })
}

/// A name is `NAME/GPU` or `NAME/RANK`, and keeps its second part only where it needs that.
fn shorten_names(workloads: &mut [Workload]) {
    let first_part = |workload: &Workload| {
        workload
            .name
            .split('/')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    let first_parts = Vec::from_iter(workloads.iter().map(first_part));
    for (workload, own) in workloads.iter_mut().zip(&first_parts) {
        if first_parts.iter().filter(|&other| other == own).count() == 1 {
            workload.name.clone_from(own);
        }
    }
}
