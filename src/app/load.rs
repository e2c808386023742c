//! Loading what a request names.

use std::sync::Arc;

use crate::read::{self, Capture, Preference, ProjectFile, ReadError, Source, Trust};
use crate::state::{Loaded, Request};
use crate::synth::training::Training;
use crate::synth::{self, Gemm};
use crate::trace::cache::Cache;
use crate::trace::thread::{FirstRows, ThreadTrace};
use crate::trace::{AnyTrace, Progress};

type Preview<'a> = (FirstRows, &'a dyn Fn(Loaded));

pub fn load(
    request: Request,
    preference: Preference,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Loaded {
    load_with_preview(request, preference, cache, trust, progress, None)
}

/// `preview` gets a large thread trace ahead of its summaries, unless it is compared with another.
pub fn load_with_preview(
    request: Request,
    preference: Preference,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
    preview: Option<Preview<'_>>,
) -> Loaded {
    let mut loader = Loader {
        cache,
        trust,
        progress,
        preview,
        source: None,
        project: None,
        baseline: None,
    };
    let result = loader.load(request, preference);
    let Loader {
        source,
        project,
        baseline,
        ..
    } = loader;
    let result = result.map_err(|error| match &source {
        Some(source) => source.outer_error(error).to_string(),
        None => error.to_string(),
    });
    Loaded {
        source,
        project,
        baseline,
        result,
    }
}

/// Keeps what it has found out, which a failed load still needs.
struct Loader<'a> {
    cache: &'a Cache,
    trust: Trust,
    progress: &'a Progress,
    preview: Option<Preview<'a>>,
    source: Option<Source>,
    project: Option<ProjectFile>,
    baseline: Option<Arc<ThreadTrace>>,
}

impl Loader<'_> {
    fn load(&mut self, request: Request, preference: Preference) -> Result<AnyTrace, ReadError> {
        let Self {
            cache, progress, ..
        } = *self;
        let source = match request {
            Request::Demo => {
                return Ok(AnyTrace::Thread(Arc::new(synth::build(
                    &Gemm::demo(),
                    cache,
                    progress,
                )?)));
            }
            Request::TrainingDemo => {
                return Ok(AnyTrace::System(Arc::new(
                    Training::demo().build(cache, progress)?,
                )));
            }
            Request::SampledCode(rows) => {
                return Ok(AnyTrace::Thread(Arc::new(ThreadTrace::of_sampled_code(
                    &rows, cache, progress,
                )?)));
            }
            Request::Source(source) => source,
            Request::Compare(paths) => {
                let sides = paths
                    .iter()
                    .map(|path| read::recognise(path, preference, progress));
                Source::compared(sides.collect::<Result<_, _>>()?)?
            }
            Request::Path(path) if !ProjectFile::is_at(&path) => {
                read::recognise(&path, preference, progress)?
            }
            Request::Path(path) => self
                .project
                .insert(ProjectFile::read(&path)?)
                .recognise_trace(None, progress)?,
            Request::Relocated(file, path) => self
                .project
                .insert(file)
                .recognise_trace(Some(path), progress)?,
        };
        self.open(source)
    }

    fn open(&mut self, source: Source) -> Result<AnyTrace, ReadError> {
        self.source = Some(source.clone());
        let captures = Vec::from_iter(source.sides().iter().filter_map(|side| match side {
            Source::System(capture) => Some(capture),
            _ => None,
        }));
        if captures.is_empty() {
            return self.open_threads(source.sides()).map(AnyTrace::Thread);
        }
        let system = read::open_system(&captures, self.cache, self.trust, self.progress)?;
        // `rocprofv3 --att` also writes the files of a system trace, with nothing but the agents in
        // them.
        let is_empty =
            system.details.tracks.is_empty() && system.details.header.statistics.is_empty();
        if is_empty && let Some(threads) = thread_traces_of(&captures)? {
            return self.open(threads);
        }
        Ok(AnyTrace::System(Arc::new(system)))
    }

    /// Thread traces are compared two at a time.
    fn open_threads(&mut self, sides: &[Source]) -> Result<Arc<ThreadTrace>, ReadError> {
        let Self {
            cache, progress, ..
        } = *self;
        if let [baseline, changed, ..] = sides {
            // Nothing checks a baseline behind the picture.
            let trust = if self.trust == Trust::SameIndex {
                Trust::SameFiles
            } else {
                self.trust
            };
            self.baseline = Some(Arc::new(read::open(
                baseline.working_path(),
                cache,
                trust,
                progress,
            )?));
            return Ok(Arc::new(read::open(
                changed.working_path(),
                cache,
                trust,
                progress,
            )?));
        }
        let preview = self.preview.map(|(rows, show)| {
            let source = self.source.clone();
            let project = self.project.clone();
            let show_thread = move |thread| {
                show(Loaded {
                    source,
                    project,
                    baseline: None,
                    result: Ok(AnyTrace::Thread(Arc::new(thread))),
                });
            };
            (rows, show_thread)
        });
        Ok(Arc::new(read::open_with_preview(
            sides[0].working_path(),
            cache,
            self.trust,
            progress,
            preview,
        )?))
    }
}

/// `None` unless all have one. Fails where one was recorded and never decoded.
fn thread_traces_of(captures: &[&Capture]) -> Result<Option<Source>, ReadError> {
    let mut sides = Vec::new();
    for capture in captures {
        match capture.thread_traces() {
            Some(located) => sides.push(Source::Threads(located)),
            None if capture.has_raw_thread_trace => {
                return Err(ReadError::Undecoded(capture.path.clone()));
            }
            None => return Ok(None),
        }
    }
    Ok(if sides.len() == 1 {
        sides.pop()
    } else {
        Some(Source::Compared(sides))
    })
}
