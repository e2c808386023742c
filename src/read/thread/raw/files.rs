//! Which files of a folder make up one traced dispatch.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::names::{CodeObjectName, StreamName, TraceName};
use crate::read::paths::{entries, file_name, has_extension, is_hidden};
use crate::read::thread::folder::Folder;
use crate::read::thread::gpu_name::AGENTS_SUFFIX;

#[derive(Clone, Copy, Debug)]
pub struct StreamFile<'a> {
    pub name: &'a str,
    pub engine: u32,
}

/// A dispatch among the streams of a folder.
pub struct RawTrace {
    /// That of its lowest engine stands for all.
    pub first_stream: PathBuf,
    pub name: String,
    /// Whether its files have the profiler's names. Any other stream is a trace by itself.
    pub has_usual_name: bool,
}

pub fn is_stream(path: &Path) -> bool {
    has_extension(path, "att")
}

pub fn traces_in(folder: &Path) -> Vec<RawTrace> {
    let streams =
        entries(folder).filter(|entry| is_stream(entry) && !is_hidden(entry) && entry.is_file());
    let names = BTreeSet::from_iter(streams.map(|stream| file_name(&stream)));
    let mut traces = Vec::new();
    let mut first_streams = BTreeMap::<TraceName<'_>, StreamFile<'_>>::new();
    for name in &names {
        let Some(StreamName { trace, engine }) = StreamName::parse(name) else {
            traces.push(RawTrace {
                first_stream: folder.join(name),
                name: name.clone(),
                has_usual_name: false,
            });
            continue;
        };
        let first = first_streams
            .entry(trace)
            .or_insert(StreamFile { name, engine });
        if engine < first.engine {
            *first = StreamFile { name, engine };
        }
    }
    for (
        TraceName {
            run,
            agent,
            dispatch,
        },
        first,
    ) in first_streams
    {
        let name = format!("{run}_agent_{agent}_dispatch_{dispatch}");
        traces.push(RawTrace {
            first_stream: folder.join(first.name),
            name: name.trim_start_matches('_').to_owned(),
            has_usual_name: true,
        });
    }
    traces
}

pub fn are_of_one_trace(stream: &str, other: &str) -> bool {
    let trace_of = |name| StreamName::parse(name).map(|name| name.trace);
    stream == other || trace_of(stream).is_some_and(|trace| trace_of(other) == Some(trace))
}

/// The folder of `stream`, without the streams of other dispatches and the files of other runs.
pub fn files_of(stream: &Path) -> Folder {
    let folder = stream.parent().unwrap_or(stream);
    let own = file_name(stream);
    let mut names = Vec::from_iter(
        entries(folder)
            .filter(|entry| !is_hidden(entry))
            .map(|entry| file_name(&entry)),
    );
    // A stream that was renamed belongs to the only run whose code lies beside it.
    let runs = BTreeSet::from_iter(
        names
            .iter()
            .filter_map(|name| Some(CodeObjectName::parse(name)?.run)),
    );
    let only_run = runs.first().copied().filter(|_| runs.len() == 1);
    let run = StreamName::parse(&own)
        .map(|name| name.trace.run)
        .or(only_run)
        .map(str::to_owned);
    names.retain(|name| {
        let of_code = CodeObjectName::parse(name).map(|name| name.run);
        let of_agents = name
            .strip_suffix(AGENTS_SUFFIX)
            .map(|run| run.trim_end_matches('_'));
        match of_code.or(of_agents) {
            Some(of_file) => Some(of_file) == run.as_deref(),
            None => are_of_one_trace(&own, name) || !is_stream(Path::new(name)),
        }
    });
    Folder::with_files(folder, names)
}

/// In order of engine. `folder` is from [`files_of`].
pub fn streams_in(folder: &Folder) -> Vec<StreamFile<'_>> {
    let names = folder.names().filter(|name| is_stream(Path::new(name)));
    let file = |name| StreamFile {
        name,
        engine: StreamName::parse(name).map_or(0, |name| name.engine),
    };
    let mut streams = Vec::from_iter(names.map(file));
    streams.sort_by_key(|stream| stream.engine);
    streams.dedup_by_key(|stream| stream.engine);
    streams
}
