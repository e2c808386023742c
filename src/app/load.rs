//! Loading what a request names.

use crate::read::{
    self, FirstRows, Opening, Preference, ProjectFile, Source, Traces, Trust, recognise,
    recognise_files,
};
use crate::state::{Loaded, Request};
use crate::synth::{gemm_demo, profile_demo, training_demo};
use crate::trace::Progress;
use crate::trace::cache::Cache;

/// The rows that the trace will open on, and what shows it.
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

/// `preview` gets a large trace before it is whole.
pub fn load_with_preview(
    request: Request,
    preference: Preference,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
    preview: Option<Preview<'_>>,
) -> Loaded {
    let mut project = None;
    let found = match request {
        Request::Demo => return Loaded::without_source(gemm_demo(cache, progress)),
        Request::TrainingDemo => return Loaded::without_source(training_demo(cache, progress)),
        Request::ProfileDemo => return Loaded::without_source(Ok(profile_demo())),
        Request::Derived(derived) => {
            return Loaded::without_source((derived.build)(cache, progress));
        }
        Request::Source(source) => Ok(source),
        Request::Compare(paths) => {
            let sides = paths
                .iter()
                .map(|path| recognise_files(path, preference, progress));
            sides.collect::<Result<_, _>>().and_then(Source::compared)
        }
        Request::Path(path) if !ProjectFile::is_at(&path) => recognise(&path, preference, progress),
        Request::Path(path) => ProjectFile::read(&path)
            .and_then(|file| project.insert(file).recognise_trace(None, progress)),
        Request::Relocated(file, path) => {
            project.insert(file).recognise_trace(Some(path), progress)
        }
    };
    let mut source = match found {
        Ok(source) => source,
        Err(error) => {
            return Loaded {
                source: None,
                project,
                result: Err(error.to_string()),
            };
        }
    };
    let show = |source: &Source, trace| {
        if let Some((_, show)) = preview {
            show(Loaded {
                source: Some(source.clone()),
                project: project.clone(),
                result: Ok(Traces {
                    trace,
                    baseline: None,
                }),
            });
        }
    };
    let preview = preview.map(|(first_rows, _)| read::Preview {
        first_rows,
        show: &show,
    });
    let result = source.open(Opening {
        cache,
        trust,
        progress,
        preview,
    });
    Loaded {
        result: result.map_err(|error| source.outer_error(error).to_string()),
        source: Some(source),
        project,
    }
}
