//! What a tab is asked to load, and what comes back.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::read::{ProjectFile, Source, Traces, file_name};
use crate::trace::cache::Cache;
use crate::trace::{AnyTrace, BuildError, Progress};

/// Names one load. A result whose ticket no tab holds any longer is dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ticket(pub u64);

/// What to load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Demo,
    TrainingDemo,
    ProfileDemo,
    Path(PathBuf),
    Source(Source),
    /// The baseline first.
    Compare(Vec<PathBuf>),
    /// A project, with the place where its trace lies now.
    Relocated(ProjectFile, PathBuf),
    Derived(Derived),
}

type Build = dyn Fn(&Cache, &Progress) -> Result<AnyTrace, BuildError> + Send + Sync;

/// A trace that is made from another which is open, and has no file.
#[derive(Clone)]
pub struct Derived {
    pub title: &'static str,
    pub build: Arc<Build>,
}

impl PartialEq for Derived {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.build, &other.build)
    }
}

impl Eq for Derived {}

impl fmt::Debug for Derived {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.title)
    }
}

#[derive(Clone)]
pub struct Loaded {
    pub source: Option<Source>,
    pub project: Option<ProjectFile>,
    pub result: Result<Traces, String>,
}

impl Loaded {
    pub fn without_source(built: Result<AnyTrace, BuildError>) -> Self {
        let traces = built.map(|trace| Traces {
            trace,
            baseline: None,
        });
        Self {
            source: None,
            project: None,
            result: traces.map_err(|error| error.to_string()),
        }
    }
}

impl Request {
    pub fn title(&self) -> String {
        match self {
            Self::Demo => "Demo GEMM".to_owned(),
            Self::TrainingDemo => "Demo training run".to_owned(),
            Self::ProfileDemo => "Demo counter profile".to_owned(),
            Self::Derived(derived) => derived.title.to_owned(),
            Self::Source(source) if let Some(located) = source.located() => {
                located.dispatch().name.clone()
            }
            Self::Source(source) => title_of(source.sides().iter().map(Source::path)),
            Self::Compare(paths) => title_of(paths.iter()),
            Self::Path(path) | Self::Relocated(ProjectFile { path, .. }, _) => file_name(path),
        }
    }
}

fn title_of(paths: impl Iterator<Item = impl AsRef<Path>>) -> String {
    Vec::from_iter(paths.map(|path| file_name(path.as_ref()))).join(" → ")
}
