//! A synthetic training run as a rocpd database, with a table set for each rank.

use std::io;
use std::path::Path;

use rusqlite::{Connection, Params, params};
use rustc_hash::FxHashMap;

use super::trim::TrimError;
use crate::synth::system::training::{self, Item, Kind, Training};
use crate::trace::system::Domain;
use crate::trace::{Progress, Stage};
use crate::write::Output;

/// The stem of each table, and the columns after its `id`. Those that end in `:` hold text.
const TABLES: [(&str, &str); 20] = [
    ("metadata", "tag: value:"),
    ("string", "string:"),
    (
        "info_node",
        "hash machine_id: system_name: hostname: release: version: hardware_name: domain_name:",
    ),
    (
        "info_process",
        "nid ppid pid init fini start end command: environment:",
    ),
    ("info_thread", "nid ppid pid tid name: start end"),
    (
        "info_agent",
        "nid pid type: absolute_index logical_index type_index uuid name: model_name: vendor_name: product_name: user_name:",
    ),
    ("info_queue", "nid pid name:"),
    ("info_stream", "nid pid name:"),
    (
        "info_pmc",
        "nid pid agent_id target_arch: event_code instance_id name: symbol: description: long_description: component: units: value_type: block: expression: is_constant is_derived",
    ),
    (
        "info_code_object",
        "nid pid agent_id uri: load_base load_size load_delta storage_type:",
    ),
    (
        "info_kernel_symbol",
        "nid pid code_object_id kernel_name: display_name: kernel_object kernarg_segment_size kernarg_segment_alignment group_segment_size private_segment_size sgpr_count arch_vgpr_count accum_vgpr_count",
    ),
    (
        "event",
        "category_id stack_id parent_stack_id correlation_id call_stack: line_info:",
    ),
    ("arg", "event_id position type: name: value:"),
    ("region", "nid pid tid start end name_id event_id"),
    (
        "kernel_dispatch",
        "nid pid tid agent_id kernel_id dispatch_id queue_id stream_id start end private_segment_size group_segment_size workgroup_size_x workgroup_size_y workgroup_size_z grid_size_x grid_size_y grid_size_z region_name_id event_id",
    ),
    (
        "memory_copy",
        "nid pid tid start end name_id dst_agent_id dst_address src_agent_id src_address size queue_id stream_id region_name_id event_id",
    ),
    (
        "memory_allocate",
        "nid pid tid agent_id type: level: start end address size queue_id stream_id event_id",
    ),
    ("track", "nid pid tid name_id"),
    ("sample", "track_id timestamp event_id"),
    ("pmc_event", "event_id pmc_id value"),
];

/// `path` must not exist.
pub fn write_rocpd(training: &Training, path: &Path, progress: &Progress) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        return Err(io::Error::new(
            io::ErrorKind::AlreadyExists,
            "it exists already",
        ));
    }
    std::fs::create_dir_all(std::path::absolute(path)?.with_file_name(""))?;
    progress.begin(Stage::Writing, training.events);
    let fill = |database: &Connection| Ok::<_, TrimError>(write(training, database, progress)?);
    Output::new(path)
        .write_database(fill)
        .map_err(io::Error::other)
}

fn write(training: &Training, database: &Connection, progress: &Progress) -> rusqlite::Result<()> {
    database.set_prepared_statement_cache_capacity(TABLES.len());
    database.execute_batch("BEGIN")?;
    let suffix = |rank: usize| format!("_{:024x}{rank:08x}", training.seed);
    for rank in 0..training.ranks {
        let mut set = SetWriter {
            database,
            suffix: suffix(rank),
            strings: FxHashMap::default(),
            statements: FxHashMap::default(),
        };
        set.create_tables(rank)?;
        set.describe(rank)?;
        training.run_rank(rank, |item| set.add(item))?;
        let _ = progress.advance(training.events / training.ranks as u64);
    }
    for (stem, _) in TABLES {
        let selects = Vec::from_iter(
            (0..training.ranks).map(|rank| format!("SELECT * FROM rocpd_{stem}{}", suffix(rank))),
        );
        database.execute(
            &format!(
                "CREATE VIEW rocpd_{stem} AS {}",
                selects.join(" UNION ALL ")
            ),
            [],
        )?;
    }
    database.execute_batch("COMMIT")
}

struct SetWriter<'a> {
    database: &'a Connection,
    suffix: String,
    strings: FxHashMap<&'static str, i64>,
    /// By stem.
    statements: FxHashMap<&'static str, String>,
}

impl SetWriter<'_> {
    /// The set has one node, process and agent, which the columns' defaults name.
    fn create_tables(&self, rank: usize) -> rusqlite::Result<()> {
        let define = |column: &str| match column.strip_suffix(':') {
            Some(name @ ("environment" | "call_stack" | "line_info" | "extdata")) => {
                format!("{name} TEXT DEFAULT '{{}}'")
            }
            Some(name) => format!("\"{name}\" TEXT"),
            None if column == "nid" => {
                format!("nid INTEGER DEFAULT {}", training::host_of(rank) + 1)
            }
            None if matches!(
                column,
                "pid" | "agent_id" | "dst_agent_id" | "code_object_id"
            ) =>
            {
                format!("{column} INTEGER DEFAULT 1")
            }
            None if column == "value" => "value REAL".to_owned(),
            None => format!("\"{column}\" INTEGER"),
        };
        for (stem, columns) in TABLES {
            let columns =
                Vec::from_iter(columns.split(' ').chain(["extdata:"]).map(define)).join(", ");
            let suffix = &self.suffix;
            let guid = format!("guid TEXT DEFAULT '{}'", &suffix[1..]);
            self.database.execute(
                &format!(
                    "CREATE TABLE rocpd_{stem}{suffix} (id INTEGER PRIMARY KEY, {guid}, {columns})"
                ),
                [],
            )?;
        }
        Ok(())
    }

    /// All rows of one table have the same `columns`. Returns the row's id.
    fn insert(
        &mut self,
        stem: &'static str,
        columns: &str,
        values: impl Params,
    ) -> rusqlite::Result<i64> {
        let statement = self.statements.entry(stem).or_insert_with(|| {
            let (names, marks): (Vec<_>, Vec<_>) = columns
                .split(' ')
                .map(|name| (format!("\"{name}\""), "?"))
                .unzip();
            format!(
                "INSERT INTO rocpd_{stem}{} ({}) VALUES ({})",
                self.suffix,
                names.join(", "),
                marks.join(", ")
            )
        });
        self.database.prepare_cached(statement)?.insert(values)
    }

    fn string(&mut self, text: &'static str) -> rusqlite::Result<i64> {
        if !self.strings.contains_key(text) {
            let id = self.insert("string", "string", [text])?;
            self.strings.insert(text, id);
        }
        Ok(self.strings[text])
    }

    fn describe(&mut self, rank: usize) -> rusqlite::Result<()> {
        let host = training::host_name(rank);
        let gpu = training::gpu_of(rank);
        let pid = training::pid_of(rank);
        let node = training::host_of(rank) + 1;
        self.insert("metadata", "tag value", ["schema_version", "3"])?;
        self.insert("metadata", "tag value", ["synthetic", "true"])?;
        self.insert(
            "info_node",
            "id hash machine_id hostname",
            params![node, node, host, host],
        )?;
        self.insert(
            "info_process",
            "pid command",
            params![pid, training::COMMAND],
        )?;
        let agent = params!["GPU", gpu, gpu, gpu, "gfx942", training::PRODUCT];
        self.insert(
            "info_agent",
            "type absolute_index logical_index type_index name product_name",
            agent,
        )?;
        self.insert("info_code_object", "storage_type", ["MEMORY"])?;
        self.insert("track", "tid", [1])?;
        for (name, tid) in training::THREADS.into_iter().zip(pid..) {
            self.insert("info_thread", "tid name", params![tid, name])?;
        }
        for queue in 1..=training::QUEUES {
            self.insert("info_queue", "name", [format!("Queue {queue}")])?;
            self.insert("info_stream", "name", [format!("Stream {queue}")])?;
        }
        for (name, unit) in training::COUNTERS {
            self.insert(
                "info_pmc",
                "name symbol units value_type",
                [name, name, unit, "ABS"],
            )?;
        }
        for kernel in &training::KERNELS {
            self.insert(
                "info_kernel_symbol",
                "kernel_name display_name arch_vgpr_count",
                params![kernel.name, kernel.name, kernel.vgprs],
            )?;
        }
        Ok(())
    }

    fn add(
        &mut self,
        Item {
            span,
            correlation,
            kind,
        }: Item,
    ) -> rusqlite::Result<()> {
        let (category, extra) = match kind {
            Kind::Call {
                name,
                domain: Domain::Marker,
                ..
            } => (
                "MARKER_CORE_RANGE_API",
                serde_json::json!({ "message": name }).to_string(),
            ),
            Kind::Call {
                domain: Domain::Rccl,
                ..
            } => ("RCCL_API", "{}".to_owned()),
            Kind::Call { .. } => ("HIP_RUNTIME_API", "{}".to_owned()),
            Kind::Kernel { .. } => ("KERNEL_DISPATCH", "{}".to_owned()),
            Kind::Copy { .. } => ("MEMORY_COPY", "{}".to_owned()),
            Kind::Sample { .. } => ("amd_smi", "{}".to_owned()),
        };
        let category = self.string(category)?;
        let event = self.insert(
            "event",
            "category_id stack_id extdata",
            params![category, correlation, extra],
        )?;
        let start = span.start.0;
        let end = span.end.0;
        match kind {
            Kind::Call {
                thread,
                name,
                domain,
            } => {
                let name = self.string(if domain == Domain::Marker {
                    "roctxThreadRangeA"
                } else {
                    name
                })?;
                self.insert(
                    "region",
                    "tid start end name_id event_id",
                    [thread as i64 + 1, start, end, name, event],
                )
            }
            Kind::Kernel { queue, kernel } => {
                let training::Kernel {
                    grid, lds_bytes, ..
                } = training::KERNELS[kernel];
                let columns = "kernel_id dispatch_id queue_id stream_id start end event_id \
                    group_segment_size grid_size_x grid_size_y grid_size_z \
                    workgroup_size_x workgroup_size_y workgroup_size_z";
                let id = kernel as i64 + 1;
                let group = training::WORKGROUP;
                let values = [
                    id, event, queue, queue, start, end, event, lds_bytes, grid, 1, 1, group, 1, 1,
                ];
                self.insert("kernel_dispatch", columns, values)
            }
            Kind::Copy { bytes } => {
                let name = self.string(training::COPY_NAME)?;
                self.insert(
                    "memory_copy",
                    "start end name_id size stream_id event_id",
                    [start, end, name, bytes, 1, event],
                )
            }
            Kind::Sample { counter, value } => {
                self.insert("sample", "track_id timestamp event_id", [1, start, event])?;
                self.insert(
                    "pmc_event",
                    "event_id pmc_id value",
                    params![event, counter as i64 + 1, value],
                )
            }
        }
        .map(drop)
    }
}
