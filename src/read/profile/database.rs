//! The analysis database, which has results for each kernel and no counters.
//!
//! A result is kept as a counter named by its block and its name, such as `b2_valu_utilization`.
//! The numbers within a block shift from version to version.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::csv::refusal;
use super::sysinfo::{self, Facts};
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::sqlite::{Database, MAGIC, SqliteRow};
use crate::trace::profile::{Dispatch, LaunchSize, Recording, Values, Workload};
use crate::trace::system::plain_key;
use crate::trace::{Problem, Progress, Warnings};

/// Before this version, the roofline took every cache line for 64 bytes.
const FIRST_WITH_TRUE_LINES: [u32; 2] = [3, 7];
const ROOFLINE_COLUMNS: [&str; 5] = [
    "total_flops",
    "hbm_cache_data",
    "l2_cache_data",
    "l1_cache_data",
    "lds_cache_data",
];
/// In the order of the fields of [`LaunchSize`].
const SIZES: [&str; 7] = [
    "b7_grid_size",
    "b7_workgroup_size",
    "b7_lds_allocation",
    "b7_scratch_allocation",
    "b7_vgprs",
    "b7_agprs",
    "b7_sgprs",
];

const EMPTY_WORKLOAD: Problem = Problem {
    kind: "empty_workload",
    effect: "Workloads have no dispatches, and were left out",
    remedy: "Their filter may have matched no kernel.",
};

/// Its schema may lie anywhere in the file. That of a trace is near the start, which spares opening it.
pub fn is_analysis(file: &Path, head: &Head) -> bool {
    head.0.starts_with(MAGIC)
        && !head.holds("rocpd_string")
        && Database::open(file).is_ok_and(|database| database.has("compute_workload"))
}

#[derive(Default)]
struct Stored {
    name: String,
    machine: Facts,
    benchmark: Facts,
    recording: Recording,
    /// By kernel.
    results: FxHashMap<String, Values>,
    /// Whether its counts are of one dispatch, and not of a wave or a cycle.
    counts_by_dispatch: bool,
}

impl Stored {
    fn add_result(&mut self, kernel: String, name: &str, value: Option<f64>) {
        let counter = self.recording.counters.add(name);
        self.results
            .entry(kernel)
            .or_default()
            .set(counter, value.unwrap_or(f64::NAN));
    }
}

struct Reader<'a> {
    database: Database,
    progress: &'a Progress,
    /// By their ids.
    workloads: BTreeMap<i64, Stored>,
}

pub fn read(
    path: &Path,
    warnings: &Warnings,
    progress: &Progress,
) -> Result<Vec<Workload>, ReadError> {
    let mut reader = Reader {
        database: Database::open(path)?,
        progress,
        workloads: BTreeMap::new(),
    };
    reader.read_workloads()?;
    reader.read_dispatches()?;
    reader.read_metrics()?;
    reader.read_roofline()?;
    let has_true_lines = reader.version()? >= FIRST_WITH_TRUE_LINES;
    let (empty, stored): (Vec<_>, Vec<_>) = reader
        .workloads
        .into_values()
        .partition(|stored| stored.recording.dispatches.is_empty());
    if stored.is_empty() {
        return Err(refusal(path, "this analysis has no dispatches"));
    }
    warnings.add(EMPTY_WORKLOAD, empty.len() as u64, file_name(path));
    Ok(stored
        .into_iter()
        .map(|stored| workload_of(stored, has_true_lines))
        .collect())
}

impl Reader<'_> {
    /// The query's first column is the id of a workload.
    fn scan(
        &mut self,
        query: &str,
        mut visit: impl FnMut(&mut Stored, SqliteRow<'_>),
    ) -> Result<(), ReadError> {
        self.database.scan(query, self.progress, |row| {
            if let Some(workload) = self.workloads.get_mut(&row.id(0)) {
                visit(workload, row);
            }
            Ok(())
        })
    }

    /// The first schema names the kernel in each table, and later ones have a table of kernels.
    fn with_kernels(&self, table: &str) -> String {
        if self.database.has_column(table, "kernel_name") {
            table.to_owned()
        } else {
            format!("{table} JOIN compute_kernel USING (kernel_uuid)")
        }
    }

    fn version(&self) -> Result<[u32; 2], ReadError> {
        let mut version = [0; 2];
        self.database.scan_table(
            "compute_metadata",
            "compute_version?",
            "",
            |_| None,
            self.progress,
            |row| {
                for (number, part) in version.iter_mut().zip(row.text(0).split('.')) {
                    *number = part.parse().unwrap_or(0);
                }
                Ok(())
            },
        )?;
        Ok(version)
    }

    fn read_workloads(&mut self) -> Result<(), ReadError> {
        let columns = "workload_id name sub_name? sys_info_extdata? roofline_bench_extdata?";
        self.database.scan_table(
            "compute_workload",
            columns,
            "",
            |_| None,
            self.progress,
            |row| {
                let stored = Stored {
                    name: format!("{}/{}", row.text(1), row.text(2)),
                    machine: facts_of(&row.text(3)),
                    benchmark: facts_of(&row.text(4)),
                    ..Stored::default()
                };
                self.workloads.insert(row.id(0), stored);
                Ok(())
            },
        )
    }

    fn read_dispatches(&mut self) -> Result<(), ReadError> {
        let table = "compute_dispatch";
        let duration = if self.database.has_column(table, "duration") {
            "duration"
        } else {
            "end_timestamp - start_timestamp"
        };
        let query = format!(
            "SELECT workload_id, kernel_name, dispatch_id, gpu_id, {duration} FROM {}",
            self.with_kernels(table)
        );
        let mut names = FxHashMap::<String, Arc<str>>::default();
        self.scan(&query, |workload, row| {
            let kernel = names
                .entry(row.text(1))
                .or_insert_with_key(|name| name.as_str().into());
            workload.recording.dispatches.push(Dispatch {
                id: row.id(2),
                gpu: row.id(3),
                kernel: Arc::clone(kernel),
                duration_ns: row.real(4).filter(|&duration| duration > 0.0),
                ..Dispatch::default()
            });
        })
    }

    /// The first schema has none for single kernels.
    fn read_metrics(&mut self) -> Result<(), ReadError> {
        let database = &self.database;
        let tables = match ["compute_kernel_metric_value", "compute_metric_value"]
            .into_iter()
            .find(|table| database.has(table))
        {
            Some(values) => {
                format!("{values} JOIN compute_metric_definition m USING (metric_uuid)")
            }
            None if database.has_column("compute_metric", "kernel_uuid") => {
                "compute_value JOIN compute_metric m USING (metric_uuid)".to_owned()
            }
            None => return Ok(()),
        };
        let query = format!(
            "SELECT k.workload_id, k.kernel_name, m.metric_id, m.name, m.unit, value \
             FROM {tables} JOIN compute_kernel k USING (kernel_uuid) WHERE value_name IN ('Avg', 'Value')"
        );
        self.scan(&query, |workload, row| {
            let id = row.text(2);
            let block = id.split('.').next().unwrap_or_default();
            workload.counts_by_dispatch |= row.text(4).to_lowercase().ends_with("per kernel");
            workload.add_result(
                row.text(1),
                &format!("b{block}_{}", plain_key(&row.text(3))),
                row.real(5),
            );
        })
    }

    fn read_roofline(&mut self) -> Result<(), ReadError> {
        let Some(table) = ["compute_kernel_roofline_data", "compute_roofline_data"]
            .into_iter()
            .find(|table| self.database.has(table))
        else {
            return Ok(());
        };
        let columns = Vec::from_iter(
            ROOFLINE_COLUMNS
                .into_iter()
                .filter(|column| self.database.has_column(table, column)),
        );
        let listed = String::from_iter(columns.iter().map(|column| format!(", {column}")));
        let query = format!(
            "SELECT workload_id, kernel_name{listed} FROM {}",
            self.with_kernels(table)
        );
        self.scan(&query, |workload, row| {
            for (column, position) in columns.iter().zip(2..) {
                workload.add_result(
                    row.text(1),
                    &format!("roofline_{column}"),
                    row.real(position),
                );
            }
        })
    }
}

/// Python writes a missing number as `NaN`, which is no JSON.
fn facts_of(json: &str) -> Facts {
    let members: Map<String, Value> =
        serde_json::from_str(&json.replace(": NaN", ": null")).unwrap_or_default();
    let fact = |(key, value): (String, Value)| {
        let text = match value {
            Value::String(text) => text,
            Value::Null => String::new(),
            other => other.to_string(),
        };
        (key.to_lowercase(), text)
    };
    members.into_iter().map(fact).collect()
}

fn workload_of(mut stored: Stored, has_true_lines: bool) -> Workload {
    let machine = sysinfo::machine_of(&stored.machine).checked();
    let has_long_lines = ["gfx94", "gfx95"]
        .iter()
        .any(|start| machine.architecture.starts_with(start));
    let has_half_the_bytes = has_long_lines && !has_true_lines;
    let mut counters = std::mem::take(&mut stored.recording.counters);
    let line_factor = counters.add("stored_line_factor");
    let count_factor = counters.add("stored_count_factor");
    let mut workload = stored.recording.into_workload(stored.name, machine);
    for kernel in &mut workload.kernels {
        let totals = &mut kernel.totals;
        totals.values = stored.results.remove(&*kernel.name).unwrap_or_default();
        totals
            .values
            .set(line_factor, if has_half_the_bytes { 2.0 } else { 1.0 });
        if stored.counts_by_dispatch {
            totals.values.set(count_factor, totals.dispatches as f64);
        }
        let size = |name| {
            counters
                .position(name)
                .and_then(|counter| totals.values.get(counter))
                .unwrap_or(0.0) as u64
        };
        let [
            grid,
            workgroup,
            lds_bytes,
            scratch_bytes,
            vgprs,
            agprs,
            sgprs,
        ] = SIZES.map(size);
        totals.size = LaunchSize {
            grid,
            workgroup,
            lds_bytes,
            scratch_bytes,
            vgprs,
            agprs,
            sgprs,
        };
    }
    if has_half_the_bytes {
        let note = "This analysis took cache lines for 64 bytes, so its traffic of L1 and L2 is doubled here, and their intensities are halved.";
        workload.notes.push(note.to_owned());
    }
    Workload {
        benchmark: sysinfo::benchmark_of(stored.benchmark),
        counters,
        is_analysed: true,
        ..workload
    }
}
