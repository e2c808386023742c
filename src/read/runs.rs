//! Choosing the files of a folder, so that a run which was written in several formats opens once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::ReadError;
use super::kind::{Kind, is_derived};
use super::rocprofv3::{Layout, prefix_of};
use super::sqlite::Database;

const EXTENSIONS: [&str; 7] = ["db", "rpd", "csv", "json", "pftrace", "proto", "gz"];
/// Where `rocpd convert` writes.
const CONVERTED_FOLDER: &str = "rocpd-output-data";

/// Its folder, and the part of its name that the run's files share.
pub fn run_of(file: &Path) -> (&Path, String) {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let stem = name.trim_end_matches(".gz").rsplit_once('.').map_or(&*name, |(stem, _)| stem);
    let of_systems = ["perfetto-trace-", "rocpd-"].into_iter().find_map(|start| stem.strip_prefix(start));
    (file.parent().unwrap_or(file), of_systems.unwrap_or(prefix_of(stem)).to_owned())
}

/// Canonical and sorted. A file of another kind is passed over, but not a damaged trace.
pub fn traces_among(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_foreign = |path: &Path| {
        matches!(Kind::of(path, false), Ok(Some(Kind::Sqlite)))
            && matches!(Database::open(path).map(|it| it.format()), Ok(Err(ReadError::Foreign { .. })))
    };
    let named = files.into_iter().filter(|path| {
        path.extension().is_some_and(|own| EXTENSIONS.iter().any(|it| own.eq_ignore_ascii_case(it)))
    });
    // A killed process can leave an empty database, which the import then reports.
    let is_database = |path: &Path| path.extension().is_some_and(|it| it == "db" || it == "rpd");
    let (mut found, mut unknown) = (Vec::new(), Vec::new());
    for path in named {
        let Ok(canonical) = path.canonicalize() else { continue };
        match Kind::of(&path, false).ok().flatten().or(is_database(&path).then_some(Kind::Sqlite)) {
            Some(kind) => found.push((kind, canonical)),
            None => unknown.push(canonical),
        }
    }
    for is_spare in [&is_foreign as &dyn Fn(&Path) -> bool, &is_derived] {
        let (spare, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|(_, path)| is_spare(path));
        found = if others.is_empty() { spare } else { others };
    }

    let layout =
        |kind: Kind, path: &Path| (kind == Kind::Rocprofv3Csv).then(|| Layout::of_file(path)).flatten();
    if found.iter().any(|(kind, _)| *kind == Kind::Sqlite) {
        let is_converted = |kind, path: &Path| {
            layout(kind, path).is_some_and(|it| it.is_converted) || run_of(path).0.ends_with(CONVERTED_FOLDER)
        };
        found.retain(|(kind, path)| *kind == Kind::Sqlite || !is_converted(*kind, path));
    }
    // Statistics and agents alone are the poorest form of a run.
    let rank = |kind, path: &Path| (layout(kind, path).is_some_and(|it| !it.has_records()), kind);
    let mut best = BTreeMap::new();
    for (kind, path) in &found {
        let own = rank(*kind, path);
        best.entry(run_of(path)).and_modify(|best| *best = own.min(*best)).or_insert(own);
    }
    // rocprofiler-systems also joins the files of its ranks into one.
    let is_rank = |folder: &Path, other: &Path| {
        other.parent() == Some(folder)
            && other.file_name().is_some_and(|it| it.to_string_lossy().starts_with("perfetto-trace-"))
    };
    let repeats_ranks = |path: &Path| {
        let (folder, prefix) = run_of(path);
        prefix == "merged" && found.iter().any(|(_, other)| is_rank(folder, other))
    };
    let chosen = found.iter().filter(|(kind, path)| best[&run_of(path)].1 == *kind && !repeats_ranks(path));
    let mut chosen: Vec<PathBuf> = chosen.map(|(_, path)| path.clone()).collect();
    // A run that is read from CSV would otherwise lose a table without a word.
    let is_read_from_csv =
        |path: &PathBuf| best.get(&run_of(path)).is_some_and(|it| it.1 == Kind::Rocprofv3Csv);
    chosen
        .extend(unknown.into_iter().filter(is_read_from_csv).filter(|path| Layout::flaw_of(path).is_some()));
    chosen.sort();
    // A packed copy sorts after its original.
    chosen.dedup_by(|later, earlier| later == earlier || *later == earlier.with_added_extension("gz"));
    chosen
}
