//! The `results.db` of rocprof v1, which has a table for each kind of record.

use super::processes::{FIGURES, Processes, add_barrier, is_counter};
use crate::read::error::ReadError;
use crate::read::system::import::Import;
use crate::read::system::rocprofv3::run::{Dispatch, LAUNCH_FIGURES, Timed};
use crate::read::system::rocprofv3::tree::UNKNOWN;
use crate::read::system::sqlite::{Database, SqliteRow, quoted};
use crate::trace::system::{Domain, Recorder};

/// The table of dispatches, and the name that earlier versions gave it.
const KERNEL_TABLES: [&str; 2] = ["KERN", "A"];
const TRACE_TABLES: [&str; 5] = ["HIP", "HSA", "rocTX", "OPS", "COPY"];
/// SQLite hands only so many values of a row over at once.
const COUNTERS_IN_A_SCAN: usize = 100;
/// Every scan of timed records begins with these.
const TIMED: [&str; 5] = ["BeginNs", "EndNs", "Index", "pid", "Name KernelName"];

pub fn has_its_tables(database: &Database) -> bool {
    KERNEL_TABLES
        .iter()
        .any(|table| database.has_column(table, "KernelName"))
        || TRACE_TABLES
            .iter()
            .any(|table| database.has_column(table, "BeginNs"))
}

struct Reader<'a, 'b> {
    database: &'a Database,
    processes: Processes<'a, 'b>,
}

pub fn read(database: &Database, import: &mut Import<'_>) -> Result<(), ReadError> {
    import.recorded_by(Some(Recorder::RocprofV1));
    let kernels = KERNEL_TABLES
        .into_iter()
        .find(|table| database.has_column(table, "KernelName"))
        .unwrap_or_default();
    let counters = Vec::from_iter(
        database
            .tables
            .get(kernels)
            .into_iter()
            .flatten()
            .map(String::as_str)
            .filter(|name| is_counter(name)),
    );
    let processes = Processes::new(&database.path, "rocprof-db", !counters.is_empty(), import);
    let mut reader = Reader {
        database,
        processes,
    };
    // HIP and HSA each number their calls from 1, so only one of them can be linked to work.
    let links_hsa = !reader.has_rows("HIP")?;
    reader.read_calls("HIP", "HIP_API", true)?;
    reader.read_calls("HSA", "HSA_API", links_hsa)?;
    reader.read_calls("rocTX", "ROCTX", false)?;
    reader.read_copies(links_hsa)?;
    // Both tables may have the same kernels: one with their calls, and the other with their
    // counters.
    let has_dispatches = database.has_column(kernels, "BeginNs") && reader.has_rows(kernels)?;
    let takes_dispatches = has_dispatches && (!counters.is_empty() || !reader.has_rows("OPS")?);
    if takes_dispatches {
        reader.read_dispatches(kernels)?;
    }
    reader.read_operations(!takes_dispatches)?;
    for some in counters.chunks(COUNTERS_IN_A_SCAN) {
        reader.read_counters(kernels, some)?;
    }
    reader.processes.finish()
}

/// The profiler stores some names in quotes.
fn name_in(row: SqliteRow<'_>) -> String {
    let name = row.text(4);
    name.strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .unwrap_or(&name)
        .to_owned()
}

impl Reader<'_, '_> {
    fn has_rows(&self, table: &str) -> Result<bool, ReadError> {
        let mut has_rows = false;
        if self.database.has(table) {
            self.database.scan(
                &format!("SELECT 1 FROM (SELECT 1 FROM {} LIMIT 1)", quoted(table)),
                self.processes.import.progress,
                |_| {
                    has_rows = true;
                    Ok(())
                },
            )?;
        }
        Ok(has_rows)
    }

    /// Each of `columns` is the names that it can have, parted by spaces. A missing one is NULL.
    fn scan(
        &mut self,
        table: &str,
        columns: &[&str],
        mut visit: impl FnMut(&mut Self, SqliteRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let database = self.database;
        if !database.has(table) {
            return Ok(());
        }
        let expression = |names: &&str| {
            let found = names
                .split(' ')
                .chain([*names])
                .find(|name| database.has_column(table, name));
            found.map_or("NULL".to_owned(), quoted)
        };
        let expressions = Vec::from_iter(columns.iter().map(expression));
        let query = format!("SELECT {} FROM {}", expressions.join(", "), quoted(table));
        database.scan(&query, self.processes.import.progress, |row| {
            visit(self, row)
        })
    }

    /// `own` are the columns after [`TIMED`].
    fn scan_timed(
        &mut self,
        table: &str,
        own: &[&str],
        mut visit: impl FnMut(&mut Self, SqliteRow<'_>, Timed) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        self.scan(table, &[&TIMED, own].concat(), |reader, row| {
            let import = &mut *reader.processes.import;
            let place = || reader.database.place(table, row.int(2));
            let Some(span) = import.builder.span(row.int(0), row.int(1), place) else {
                return Ok(());
            };
            let name = import.feed.name(&name_in(row));
            visit(
                reader,
                row,
                Timed {
                    span,
                    name,
                    correlation: row.int(2),
                    stream: None,
                },
            )
        })
    }

    fn read_calls(
        &mut self,
        table: &str,
        category: &str,
        is_linked: bool,
    ) -> Result<(), ReadError> {
        self.scan_timed(table, &["tid", "args"], |reader, row, timed| {
            let arguments = match row.text(6) {
                text if text.is_empty() => text,
                text => serde_json::json!({ "args": text }).to_string(),
            };
            let timed = Timed {
                correlation: timed.correlation.filter(|_| is_linked),
                ..timed
            };
            let (run, feed) = reader.processes.run(row.int(3));
            Ok(run.call(
                feed,
                timed,
                category,
                [row.id(3), row.id(5)],
                arguments.as_bytes(),
            )?)
        })
    }

    /// Those that HSA traced name no GPU.
    fn read_copies(&mut self, links_hsa: bool) -> Result<(), ReadError> {
        self.scan_timed("COPY", &["dev-id"], |reader, row, timed| {
            let gpu = row.int(5);
            let timed = Timed {
                correlation: timed.correlation.filter(|_| gpu.is_some() || links_hsa),
                ..timed
            };
            let (run, feed) = reader.processes.run(row.int(3));
            let agent = gpu.map_or(UNKNOWN, |gpu| run.tree.agent_of(&format!("GPU {gpu}")));
            Ok(run.copy(feed, timed, [UNKNOWN, agent], None)?)
        })
    }

    fn read_operations(&mut self, takes_kernels: bool) -> Result<(), ReadError> {
        self.scan_timed("OPS", &["dev-id", "queue-id"], |reader, row, timed| {
            let name = name_in(row);
            let (run, feed) = reader.processes.run(row.int(3));
            if name == "<barrier packet>" {
                add_barrier(run, feed, timed)?;
            } else if takes_kernels {
                let agent = run.tree.agent_of(&format!("GPU {}", row.id(5).max(0)));
                let figures = [None; LAUNCH_FIGURES];
                run.dispatch(
                    feed,
                    Dispatch {
                        timed,
                        domain: Domain::of_kernel(&name),
                        id: None,
                        agent,
                        queue: row.id(6),
                        figures,
                    },
                )?;
            }
            Ok(())
        })
    }

    fn read_dispatches(&mut self, table: &str) -> Result<(), ReadError> {
        let columns = [&["gpu-id", "queue-id"][..], &FIGURES].concat();
        self.scan_timed(table, &columns, |reader, row, timed| {
            let (run, feed) = reader.processes.run(row.int(3));
            let dispatch = Dispatch {
                timed: Timed {
                    correlation: None,
                    ..timed
                },
                domain: Domain::of_kernel(&name_in(row)),
                id: row.int(2),
                agent: run.tree.agent_of(&format!("GPU {}", row.id(5).max(0))),
                queue: row.id(6),
                figures: std::array::from_fn(|figure| row.int(7 + figure)),
            };
            Ok(run.dispatch(feed, dispatch)?)
        })
    }

    fn read_counters(&mut self, table: &str, counters: &[&str]) -> Result<(), ReadError> {
        self.scan(
            table,
            &[&["Index", "pid", "gpu-id"], counters].concat(),
            |reader, row| {
                let (run, _) = reader.processes.run(row.int(1));
                let agent = run.tree.agent_of(&format!("GPU {}", row.id(2).max(0)));
                let mut values = 0;
                for (name, column) in counters.iter().zip(3..) {
                    if let Some(value) = row.real(column) {
                        run.counter(row.id(0), agent, name, value, || None)?;
                        values += 1;
                    }
                }
                reader.processes.import.header.counter_samples += values;
                Ok(())
            },
        )
    }
}
