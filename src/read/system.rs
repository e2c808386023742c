//! Importing the files of a system trace, each by the reader of its format.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::file_names::run_of;
use super::survey::{LeftOut, Omission};
use super::{Capture, Head, Kind, ReadError, chrome, csv, perfetto, rocprof, rocprofv3, sqlite, thread};
use crate::trace::cache::Cache;
use crate::trace::system::{Feed, Header, LeftOutFile, Recorder, SystemBuilder, TracedCode};
use crate::trace::{BuildError, Problem, Progress, Stage};

/// Of files in several formats, the trace reports the first of these.
const FORMATS: [&str; 9] = [
    "rocprofv3-csv",
    "rocprofv3-json",
    "rocpd",
    "rpd",
    "rocprof-db",
    "perfetto",
    "chrome-json",
    "rocprofv2-csv",
    "rocprof-csv",
];
/// The kinds of warning that tell of lost records.
const LOSSES: [&str; 6] =
    ["broken_record", "cut_file", "invalid_record", "unfit_row", "unread_table", "never_begins"];

const UNFIT_TABLE: Problem = Problem {
    kind: "unfit_table",
    effect: "CSV files that cannot be read were left out",
    remedy: "Open the profiler's own files.",
};
const UNREADABLE_FILE: Problem = Problem {
    kind: "unreadable_file",
    effect: "Files that cannot be read were left out",
    remedy: "All other files were read.",
};
const REPEATED_FILE: Problem = Problem {
    kind: "repeated_file",
    effect: "Copies of other files were left out",
    remedy: "Their records count once.",
};

/// What every reader fills.
pub struct Import<'a> {
    pub builder: &'a SystemBuilder,
    pub progress: &'a Progress,
    pub feed: Feed,
    pub header: Header,
    /// What tells apart the processes that have been read from the databases of this run.
    pub processes: BTreeSet<Vec<String>>,
    /// The files whose records all came from an earlier one.
    pub repeated: Vec<PathBuf>,
}

impl Import<'_> {
    /// Begins a set of rows with ids of their own, which is usually a process.
    pub fn add_source(&mut self, file: &Path, suffix: &str, format: &str) -> usize {
        let known = FORMATS.into_iter().find(|&it| it == format || it == self.header.format);
        self.header.format = known.unwrap_or(format).to_owned();
        self.header.sources.push((file.to_owned(), suffix.to_owned()));
        self.header.sources.len() - 1
    }

    /// The first file that tells decides.
    pub fn recorded_by(&mut self, recorder: Option<Recorder>) {
        self.header.recorder = self.header.recorder.or(recorder);
    }

    /// Notes a file in the header, and warns of one that the user would miss.
    fn leave_out(&mut self, capture: &Capture, file: &LeftOut) {
        let relative = file.path.strip_prefix(&capture.path).ok().filter(|name| !name.as_os_str().is_empty());
        let name = relative.map_or_else(|| file_name(&file.path), |name| name.to_string_lossy().into_owned());
        let problem = match file.omission {
            Omission::Unreadable => Some(UNREADABLE_FILE),
            Omission::UnfitTable => Some(UNFIT_TABLE),
            Omission::Copy => Some(REPEATED_FILE),
            Omission::Separate | Omission::Redundant | Omission::Unrelated => None,
        };
        if let Some(problem) = problem {
            self.builder.warnings.add(problem, 1, format_args!("{name} {}", file.reason));
        }
        self.header.left_out.push(LeftOutFile {
            path: name,
            reason: file.reason.clone(),
            is_warned_of: problem.is_some(),
        });
    }
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// `None` if some files turned out to be damaged. They have then moved to `left_out`, and the others need a new store.
pub fn import(
    captures: &mut [Capture],
    fingerprint: u64,
    store: File,
    cache: &Cache,
    progress: &Progress,
) -> Result<Option<File>, ReadError> {
    let files = captures.iter().flat_map(|capture| &capture.files);
    progress.begin(Stage::Reading, files.filter_map(|file| Some(file.metadata().ok()?.len())).sum());
    let (builder, feed) = SystemBuilder::new(store, cache)?;
    let header = Header { fingerprint, ..Header::default() };
    let mut import = Import {
        builder: &builder,
        progress,
        feed,
        header,
        processes: BTreeSet::new(),
        repeated: Vec::new(),
    };
    let is_comparison = captures.len() > 1;
    let mut is_sound = true;
    for (capture, letter) in captures.iter_mut().zip(('A'..='Z').cycle()) {
        if is_comparison {
            import.header.sides.push((file_name(&capture.path), import.header.sources.len()));
            import.feed.side = Some(letter);
            import.processes.clear();
        }
        let failures = read_capture(capture, &mut import)?;
        is_sound &= failures.is_empty();
        leave_out_damaged(capture, failures)?;
    }
    if !is_sound {
        return Ok(None);
    }
    csv::warn_of_deviations(&import);
    let Import { feed, header, .. } = import;
    let Some(last) = captures.last() else { return Ok(Some(builder.finish(feed, header, progress)?)) };
    let has_nothing = feed.is_empty() && header.statistics.is_empty() && last.dispatches.is_empty();
    let loss = builder.warnings.list().into_iter().find(|warning| LOSSES.contains(&warning.kind.as_str()));
    if let Some(loss) = loss.filter(|_| has_nothing) {
        let cause = format!("nothing in it could be used. {}", loss.message.trim_end_matches('.'));
        return Err(ReadError::Refused { path: last.path.clone(), cause });
    }
    match builder.finish(feed, header, progress) {
        Ok(store) => Ok(Some(store)),
        Err(error @ BuildError::TooManyLanes) => {
            Err(ReadError::Refused { path: last.path.clone(), cause: error.to_string() })
        }
        Err(error) => Err(error.into()),
    }
}

/// Fails with the first error if no file with records is left.
fn leave_out_damaged(capture: &mut Capture, mut failures: Vec<ReadError>) -> Result<(), ReadError> {
    for error in &failures {
        let position = capture.files.iter().position(|file| Some(file.as_path()) == error.file());
        let Some(position) = position else { return Err(failures.remove(0)) };
        let file = capture.files.remove(position);
        capture.left_out.push(LeftOut::new(file, Omission::Unreadable, error.reason()));
    }
    let lists_agents =
        |file: &PathBuf| csv::Layout::of_file(file).is_some_and(|layout| layout.table == csv::Table::Agents);
    if !failures.is_empty() && capture.files.iter().all(lists_agents) {
        return Err(failures.remove(0));
    }
    Ok(())
}

/// Returns the errors that are the fault of single files.
fn read_capture(capture: &Capture, import: &mut Import<'_>) -> Result<Vec<ReadError>, ReadError> {
    let mut failures = Vec::new();
    let mut note = |result: Result<(), ReadError>| match result {
        Err(error) if error.file().is_some() => {
            failures.push(error);
            Ok(())
        }
        other => other,
    };
    let mut tables_by_run = BTreeMap::<_, Vec<&Path>>::new();
    for file in &capture.files {
        log::debug!("reading {}", file.display());
        let kind = Head::of(file)
            .and_then(|head| Kind::of_named(&head).ok_or_else(|| ReadError::no_trace_in(file, &head)));
        note(kind.and_then(|kind| match kind {
            Kind::Sqlite => sqlite::read(file, import),
            Kind::ChromeJson => chrome::read(file, import),
            Kind::Perfetto => perfetto::read(file, import),
            Kind::Rocprofv3Json => rocprofv3::read_json(file, import),
            Kind::Rocprofv3Csv | Kind::RocprofCsv => {
                tables_by_run.entry((run_of(file), kind)).or_default().push(file);
                Ok(())
            }
        }))?;
    }
    for ((_, kind), files) in tables_by_run {
        let read = if kind == Kind::Rocprofv3Csv { rocprofv3::read_csv } else { rocprof::read_csv };
        note(read(&files, import))?;
    }
    for file in &capture.left_out {
        import.leave_out(capture, file);
    }
    for file in std::mem::take(&mut import.repeated) {
        import.leave_out(
            capture,
            &LeftOut::new(file, Omission::Redundant, "holds only processes that another database has too"),
        );
    }
    import.header.thread_traces.par_extend(capture.dispatches.par_iter().map(|dispatch| TracedCode {
        folder: dispatch.folder.clone(),
        path: capture.outer_path(&dispatch.folder),
        name: dispatch.name.clone(),
        number: dispatch.number(),
        kernels: thread::kernels_in(&dispatch.folder),
    }));
    Ok(failures)
}
