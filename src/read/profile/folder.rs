//! One workload folder. Its files tell what it holds, whichever version wrote it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::csv::{CsvFile, refusal};
use super::{passes, sysinfo};
use crate::read::error::ReadError;
use crate::read::paths::{entries, file_name};
use crate::trace::profile::{Recording, Workload};
use crate::trace::{Problem, Progress, Warnings};

/// Of a run without counters, which has the true times.
pub const TIMESTAMPS: &str = "timestamps.csv";
const JOINED: &str = "pmc_perf.csv";
const PACKED_ENDINGS: [&str; 4] = ["", ".gz", ".zst", ".xz"];

const UNREADABLE_FILE: Problem = Problem {
    kind: "unreadable_file",
    effect: "Files of a workload could not be read, and what they hold is missing",
    remedy: "Copy or record it again.",
};
const WITHOUT_TIME: Problem = Problem {
    kind: "without_time",
    effect: "Dispatches have no duration, and count at the mean of their kernel where it has one",
    remedy: "Rates need the times of a run that launched the same kernels.",
};

/// Compressed or not.
pub fn file_named(folder: &Path, name: &str) -> Option<PathBuf> {
    PACKED_ENDINGS
        .iter()
        .map(|ending| folder.join(format!("{name}{ending}")))
        .find(|path| path.is_file())
}

/// `NAME/GPU`
pub fn name_of(folder: &Path) -> String {
    let parent = folder.parent().map(file_name).unwrap_or_default();
    format!("{parent}/{}", file_name(folder))
}

/// The tables whose names begin so, each once.
fn tables_named(folder: &Path, beginning: &str) -> Vec<PathBuf> {
    let plain_name = |path: PathBuf| {
        let name = file_name(&path);
        let (stem, _) = name.split_once(".csv")?;
        // A copy, such as `results_0 (1).csv`, would only repeat its counters.
        (stem.starts_with(beginning) && !stem.contains(' ')).then(|| format!("{stem}.csv"))
    };
    let names = BTreeSet::from_iter(entries(folder).filter_map(plain_name));
    names
        .iter()
        .filter_map(|name| file_named(folder, name))
        .collect()
}

/// The joined table, or else those of the passes.
fn counter_tables(folder: &Path) -> Vec<PathBuf> {
    let choices = [
        Vec::from_iter(file_named(folder, JOINED)),
        tables_named(folder, "results_"),
        tables_named(folder, "pmc_perf_"),
    ];
    choices
        .into_iter()
        .find(|tables| !tables.is_empty())
        .unwrap_or_default()
}

pub fn bytes_to_read(folder: &Path) -> u64 {
    let files = counter_tables(folder)
        .into_iter()
        .chain(file_named(folder, TIMESTAMPS));
    files
        .filter_map(|file| file.metadata().ok())
        .map(|metadata| metadata.len())
        .sum()
}

pub fn read(
    folder: &Path,
    warnings: &Warnings,
    progress: &Progress,
) -> Result<Workload, ReadError> {
    let sysinfo = file_named(folder, "sysinfo.csv")
        .ok_or_else(|| ReadError::Missing(folder.join("sysinfo.csv")))?;
    let facts = CsvFile::open(&sysinfo, "gpu_arch gpu_soc", progress)?.first_row(warnings)?;
    let tables = counter_tables(folder);
    let tables = Vec::from_iter(tables.iter().map(PathBuf::as_path));
    let mut recording = passes::read(&tables, warnings, progress)?;
    if recording.dispatches.is_empty() {
        let cause = "this workload has no dispatch in a pmc_perf.csv or results_*.csv. Its filter may have matched no kernel";
        return Err(refusal(folder, cause));
    }
    let reader = Reader {
        folder,
        warnings,
        progress,
    };
    reader.add_levels(&mut recording);
    reader.add_times(&mut recording);
    let mut workload =
        recording.into_workload(name_of(folder), sysinfo::machine_of(&facts).checked());
    let benchmark = reader.optional("roofline.csv", |path| {
        CsvFile::open(path, "HBMBw device", progress)?.first_row(warnings)
    });
    workload.benchmark = sysinfo::benchmark_of(benchmark.unwrap_or_default());
    Ok(workload)
}

/// Reads the files that a workload can do without.
struct Reader<'a> {
    folder: &'a Path,
    warnings: &'a Warnings,
    progress: &'a Progress,
}

impl Reader<'_> {
    fn optional<T>(
        &self,
        name: &str,
        read: impl FnOnce(&Path) -> Result<T, ReadError>,
    ) -> Option<T> {
        let result = read(&file_named(self.folder, name)?);
        result
            .inspect_err(|error| {
                self.warnings.add(
                    UNREADABLE_FILE,
                    1,
                    format_args!("{name} {}", error.reason()),
                )
            })
            .ok()
    }

    fn pass(&self, name: &str) -> Option<Recording> {
        self.optional(name, |path| {
            passes::read(&[path], self.warnings, self.progress)
        })
    }

    /// Each level counter has a pass of its own, which some versions leave out of the joined table.
    fn add_levels(&self, recording: &mut Recording) {
        for table in tables_named(self.folder, "SQ") {
            let name = file_name(&table);
            let level = name.split('.').next().unwrap_or_default();
            if recording
                .counters
                .position(&format!("{level}_ACCUM"))
                .is_none()
                && let Some(pass) = self.pass(&format!("{level}.csv"))
            {
                recording.join(&pass, self.warnings, &name);
            }
        }
    }

    /// The tool pastes these into the joined table by row, which is wrong once that has lost a row.
    fn add_times(&self, recording: &mut Recording) {
        if let Some(timed) = self.pass(TIMESTAMPS).filter(|timed| {
            timed
                .dispatches
                .iter()
                .any(|dispatch| dispatch.duration_ns.is_some())
        }) {
            let partners = recording.partners_in(&timed, self.warnings, TIMESTAMPS);
            for (dispatch, partner) in recording.dispatches.iter_mut().zip(partners) {
                dispatch.duration_ns =
                    partner.and_then(|position| timed.dispatches[position].duration_ns);
                dispatch.pass_durations_ns = None;
            }
        }
        let untimed = recording
            .dispatches
            .iter()
            .filter(|dispatch| dispatch.duration_ns.is_none());
        self.warnings
            .add(WITHOUT_TIME, untimed.count() as u64, name_of(self.folder));
    }
}
