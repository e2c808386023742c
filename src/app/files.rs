//! Loading what a request names, and saving what the state hands over.

use std::path::Path;
use std::sync::Arc;

use crate::analysis::report::Report;
use crate::read::{self, Preference, ProjectFile, ReadError, Source, Trust};
use crate::state::{Loaded, Question, Request, Saving, Snapshot, State, Tab};
use crate::synth::training::Training;
use crate::synth::{self, Gemm};
use crate::trace::cache::Cache;
use crate::trace::thread::{FirstRows, ThreadTrace};
use crate::trace::{AnyTrace, Progress};
use crate::write::{self, ProjectError};

pub fn load(
    request: Request,
    preference: Preference,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
) -> Loaded {
    load_with_preview(request, preference, cache, trust, progress, None)
}

/// `show` gets a large thread trace ahead of its summaries, unless it is compared with another.
pub fn load_with_preview(
    request: Request,
    preference: Preference,
    cache: &Cache,
    trust: Trust,
    progress: &Progress,
    show: Option<(FirstRows, &dyn Fn(Loaded))>,
) -> Loaded {
    let (mut source, mut project, mut baseline) = (None, None, None);
    let read = || -> Result<AnyTrace, ReadError> {
        let found = match request {
            Request::Demo => {
                return Ok(AnyTrace::Thread(Arc::new(synth::build(&Gemm::demo(), cache, progress)?)));
            }
            Request::TrainingDemo => {
                return Ok(AnyTrace::System(Arc::new(Training::demo().build(cache, progress)?)));
            }
            Request::SampledCode(rows) => {
                return Ok(AnyTrace::Thread(Arc::new(ThreadTrace::of_sampled_code(&rows, cache, progress)?)));
            }
            Request::Source(source) => source,
            Request::Compare(paths) => Source::compared(
                paths.iter().map(|path| read::recognise(path, preference)).collect::<Result<_, _>>()?,
            )?,
            Request::Path(path) if !ProjectFile::is_at(&path) => read::recognise(&path, preference)?,
            Request::Path(path) => project.insert(ProjectFile::read(&path)?).recognise_trace(None)?,
            Request::Relocated(file, path) => project.insert(file).recognise_trace(Some(path))?,
        };
        let (mut captures, mut threads, is_comparison) = (Vec::new(), Vec::new(), found.sides().len() > 1);
        for side in source.insert(found).sides() {
            match side {
                Source::System(capture) => captures.push(capture),
                // Nothing checks a baseline behind the picture.
                other if threads.len() < 2 => {
                    let trust =
                        if is_comparison && trust == Trust::SameIndex { Trust::SameFiles } else { trust };
                    let show = show.filter(|_| !is_comparison).map(|(rows, show)| {
                        let (source, project) = (Some(other.clone()), project.clone());
                        (rows, move |thread| {
                            let result = Ok(AnyTrace::Thread(Arc::new(thread)));
                            show(Loaded { source, project, baseline: None, result });
                        })
                    });
                    threads.push(Arc::new(read::open_with_preview(
                        other.path(),
                        cache,
                        trust,
                        progress,
                        show,
                    )?));
                }
                _ => {}
            }
        }
        let latest = threads.pop();
        baseline = threads.pop();
        Ok(match latest {
            Some(thread) => AnyTrace::Thread(thread),
            None => AnyTrace::System(Arc::new(read::open_system(&captures, cache, trust, progress)?)),
        })
    };
    let result = read().map_err(|error| error.to_string());
    Loaded { source, project, baseline, result }
}

pub fn save(path: &Path, what: Saving) -> Result<Option<Snapshot>, Question> {
    let progress = &Progress::default();
    let failed = |cause: &dyn std::fmt::Display| Question::Failed(write::failure(path, cause));
    match what {
        Saving::Project { json, snapshot, traces, may_replace_newer } => {
            match write::write_project(path, json, &traces, may_replace_newer) {
                Err(ProjectError::Newer) => Err(Question::ReplaceNewer(path.to_owned())),
                written => written.map(|()| Some(snapshot)).map_err(|cause| failed(&cause)),
            }
        }
        Saving::Selection(system, span) => {
            write::trim(&system, span, path, progress).map(|()| None).map_err(|cause| failed(&cause))
        }
        Saving::Export(trace, target, span) => {
            write::export::export((&trace).into(), target, span, path, progress)
                .map(|()| None)
                .map_err(|cause| failed(&cause))
        }
        Saving::Report(trace, subset, title) => {
            write::write_report(path, &title, &trace, &Report::of(&trace, subset, progress))
                .map(|()| None)
                .map_err(|cause| failed(&cause))
        }
        Saving::Table(system, query, columns) => {
            let table = query.run(&system, progress).map_err(|cause| failed(&cause))?;
            let text = write::table::csv(
                &table.keys(&columns),
                table.lines(&system, &columns, 0..table.listed()),
                b',',
            );
            if system.trace.is_damaged() {
                return Err(failed(&"the trace's store was damaged; save again once it is rebuilt"));
            }
            text.and_then(|text| write::write_file(path, &text))
                .map(|()| None)
                .map_err(|cause| failed(&cause))
        }
    }
}

/// Writes the unsaved projects into `folder`, for a window that cannot go on. Says where, if there were any.
pub fn rescue(state: &State, folder: &Path) -> Option<String> {
    let rescue = |tab: &Tab| {
        let mut names = (1..).map(|number| folder.join(format!("rescued-{number}.rpv")));
        let (path, what) = (names.find(|path| !path.exists())?, tab.project_to_save(false)?);
        // A folder that cannot be made fails the save.
        let _ = std::fs::create_dir_all(folder);
        Some(match save(&path, what) {
            Err(Question::Failed(cause)) => format!("The unsaved work on {} is lost: {cause}", tab.title),
            _ => format!("The unsaved work on {} is in {}.", tab.title, path.display()),
        })
    };
    let accounts = Vec::from_iter(state.tabs.iter().filter(|tab| tab.is_unsaved()).filter_map(rescue));
    (!accounts.is_empty()).then(|| accounts.join(" "))
}
