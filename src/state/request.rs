//! What a tab is asked to load, and what comes back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::read::{ProjectFile, Source, file_name};
use crate::trace::AnyTrace;
use crate::trace::thread::ThreadTrace;

/// Names one load. A result whose ticket no tab holds any longer is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

/// What to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Demo,
    TrainingDemo,
    Path(PathBuf),
    Source(Source),
    /// The baseline first.
    Compare(Vec<PathBuf>),
    /// A project, with the place where its trace lies now.
    Relocated(ProjectFile, PathBuf),
    /// The instructions at which a system trace has PC samples.
    SampledCode(Arc<[crate::trace::thread::Instruction]>),
}

#[derive(Clone)]
pub struct Loaded {
    pub source: Option<Source>,
    pub project: Option<ProjectFile>,
    /// What a thread trace is compared with.
    pub baseline: Option<Arc<ThreadTrace>>,
    pub result: Result<AnyTrace, String>,
}

impl Request {
    pub fn title(&self) -> String {
        match self {
            Self::Demo => "Demo GEMM".to_owned(),
            Self::TrainingDemo => "Demo training run".to_owned(),
            Self::SampledCode(_) => "Sampled code".to_owned(),
            Self::Source(Source::Threads(located)) => located.dispatch().name.clone(),
            Self::Source(source) => title_of(source.sides().iter().map(Source::path)),
            Self::Compare(paths) => title_of(paths.iter()),
            Self::Path(path) | Self::Relocated(ProjectFile { path, .. }, _) => file_name(path),
        }
    }
}

fn title_of(paths: impl Iterator<Item = impl AsRef<Path>>) -> String {
    Vec::from_iter(paths.map(|path| file_name(path.as_ref()))).join(" → ")
}
