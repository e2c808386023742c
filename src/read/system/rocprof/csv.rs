//! The CSV files of one run of rocprof v1 or rocprofv2.

use std::collections::BTreeMap;
use std::path::Path;

use super::processes::{FIGURES, Processes, add_barrier, is_counter};
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::system::csv::{self, CsvRow, Layout, Table, for_each_row, read_statistics};
use crate::read::system::format::{Contents, SystemFormat};
use crate::read::system::import::Import;
use crate::read::system::rocprofv3::run::{Dispatch, LAUNCH_FIGURES, Timed};
use crate::read::system::rocprofv3::tree::{ALL_GPUS, UNKNOWN};
use crate::trace::system::{Domain, Recorder};
use crate::trace::{Problem, Span, Time};

const UNPAIRED_MARKERS: Problem = Problem {
    kind: "unpaired_markers",
    effect: "ROCTx records were shown as instants, since their pushes and pops do not pair up",
    remedy: "rocprofv2 writes a mark like a push, and names no threads.",
};

struct Reader<'a, 'b> {
    processes: Processes<'a, 'b>,
    /// The files of rocprofv2 are of one process, which only the table of dispatches names.
    only_pid: Option<Option<i64>>,
    /// Its table of work then repeats the kernels, with less about each.
    has_dispatches: bool,
}

/// Of rocprof v1 or rocprofv2.
pub struct RocprofCsv;

impl SystemFormat for RocprofCsv {
    fn name(&self) -> &'static str {
        "rocprof-csv"
    }

    fn extensions(&self) -> &'static [&'static str] {
        csv::EXTENSIONS
    }

    fn confidence(&self, head: &Head) -> Confidence {
        csv::confidence(head, |layout| !layout.is_of_rocprofv3())
    }

    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
        read(files, import)
    }

    fn is_split(&self) -> bool {
        true
    }

    fn inspect(&self, file: &Path, head: &Head) -> Result<Contents, ReadError> {
        Ok(csv::inspect(file, head))
    }
}

fn read(files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
    let mut tables = Vec::from_iter(
        files
            .iter()
            .filter_map(|&file| Some((Layout::of_file(file)?, file))),
    );
    tables.sort_by_key(|(layout, _)| layout.table);
    let Some(&(_, first)) = tables.first() else {
        return Ok(());
    };
    let has = |wanted: &dyn Fn(&Layout) -> bool| tables.iter().any(|(layout, _)| wanted(layout));
    let is_v2 = has(&|layout| layout.column("correlation_id roctx_id").is_some());
    let has_counters = has(&|layout| {
        layout.table == Table::OldDispatches && layout.titles.iter().any(|title| is_counter(title))
    });
    let has_calls = has(&|layout| (Table::OldCalls..=Table::OldMarkers).contains(&layout.table));
    import.recorded_by(Some(if is_v2 {
        Recorder::RocprofV2
    } else {
        Recorder::RocprofV1
    }));
    let format = if is_v2 {
        "rocprofv2-csv"
    } else {
        "rocprof-csv"
    };
    let processes = Processes::new(first, format, has_counters, import);
    let mut reader = Reader {
        processes,
        only_pid: None,
        has_dispatches: false,
    };
    for (layout, path) in &tables {
        match layout.table {
            Table::OldDispatches => reader.read_dispatches(path, layout, has_calls)?,
            Table::OldCalls => reader.read_calls(path, layout)?,
            Table::OldWork => reader.read_work(path, layout)?,
            Table::OldMarkers => reader.read_markers(path, layout)?,
            _ => read_statistics(path, layout, reader.processes.import)?,
        }
    }
    reader.processes.finish()
}

/// Where a table has what all timed records have.
struct TimeColumns {
    start: Option<usize>,
    end: Option<usize>,
    correlation: Option<usize>,
}

impl TimeColumns {
    fn of(layout: &Layout) -> Self {
        Self {
            start: layout.column("start_timestamp beginns"),
            end: layout.column("end_timestamp stop_timestamp endns"),
            correlation: layout.column("correlation_id"),
        }
    }

    fn timed(&self, row: CsvRow<'_>, name: &str, import: &mut Import<'_>) -> Option<Timed> {
        let span = import
            .builder
            .span(row.int(self.start), row.int(self.end), || row.place())?;
        Some(Timed {
            span,
            name: import.feed.name(name),
            correlation: row.int(self.correlation),
            stream: None,
        })
    }
}

impl Reader<'_, '_> {
    fn for_each_row(
        &mut self,
        path: &Path,
        layout: &Layout,
        mut visit: impl FnMut(&mut Self, CsvRow<'_>) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let builder = self.processes.import.builder;
        let sketch = for_each_row(
            path,
            layout,
            &builder.warnings,
            self.processes.import.progress,
            |row| visit(self, row),
        )?;
        self.processes.import.add_table(path, sketch);
        Ok(())
    }

    fn pid(&self) -> Option<i64> {
        self.only_pid.flatten()
    }

    fn read_dispatches(
        &mut self,
        path: &Path,
        layout: &Layout,
        is_one_process: bool,
    ) -> Result<(), ReadError> {
        let times = TimeColumns::of(layout);
        let [index, name, gpu, queue, pid, die] = [
            "index dispatch_id",
            "kernelname kernel_name",
            "gpu-id gpu_id",
            "queue-id queue_id",
            "pid",
            "xcc_index",
        ]
        .map(|names| layout.column(names));
        let figures = FIGURES.map(|names| layout.column(names).filter(|_| !names.is_empty()));
        let counters = Vec::from_iter(
            layout
                .titles
                .iter()
                .enumerate()
                .filter(|(_, title)| is_counter(title)),
        );
        if times.start.is_none() && counters.is_empty() {
            let cause = "it lists kernels without times or counters. Record with rocprof --stats or --timestamp on";
            return Err(ReadError::Refused {
                path: path.into(),
                cause: cause.to_owned(),
            });
        }
        self.for_each_row(path, layout, |reader, row| {
            let builder = reader.processes.import.builder;
            let (Some(id), Some(gpu)) = (row.int(index), row.int(gpu)) else {
                builder.skip(row.place());
                return Ok(());
            };
            let name = row.text(name);
            // With counters for each die, a dispatch has a row for each.
            let is_first_row = row.int(die).unwrap_or(0) == 0;
            let is_timed = times.start.is_some() && is_first_row;
            let timed = is_timed
                .then(|| times.timed(row, &name, reader.processes.import))
                .flatten();
            let pid = if is_one_process {
                *reader.only_pid.get_or_insert(row.int(pid))
            } else {
                row.int(pid)
            };
            let (run, feed) = reader.processes.run(pid);
            let agent = run.tree.agent_of(&format!("GPU {gpu}"));
            if let Some(timed) = timed {
                let figures = figures.map(|column| row.int(column));
                let queue = row.int(queue).unwrap_or(UNKNOWN);
                run.dispatch(
                    feed,
                    Dispatch {
                        timed,
                        domain: Domain::of_kernel(&name),
                        id: Some(id),
                        agent,
                        queue,
                        figures,
                    },
                )?;
                reader.has_dispatches = true;
            }
            let mut values = 0;
            for &(column, title) in &counters {
                let counter = row
                    .int(die)
                    .map_or_else(|| title.clone(), |die| format!("{title} of XCC {die}"));
                match row.real(Some(column))? {
                    Some(value) => {
                        run.counter(id, agent, &counter, value, || None)?;
                        values += 1;
                    }
                    // A pass did not collect it for this dispatch.
                    None if matches!(&*row.text(Some(column)), "" | "None") => {}
                    None => builder.skip(row.place()),
                }
            }
            reader.processes.import.header.counter_samples += values;
            Ok(())
        })
    }

    fn read_calls(&mut self, path: &Path, layout: &Layout) -> Result<(), ReadError> {
        let times = TimeColumns::of(layout);
        let [domain, function] = ["domain", "function"].map(|name| layout.column(name));
        self.for_each_row(path, layout, |reader, row| {
            let Some(timed) = times.timed(row, &row.text(function), reader.processes.import) else {
                return Ok(());
            };
            let (run, feed) = reader.processes.run(reader.pid());
            Ok(run.call(feed, timed, &row.text(domain), [UNKNOWN; 2], b"")?)
        })
    }

    /// The table names no GPU and no queue.
    fn read_work(&mut self, path: &Path, layout: &Layout) -> Result<(), ReadError> {
        let times = TimeColumns::of(layout);
        let [operation, kernel] = ["operation", "kernel_name"].map(|name| layout.column(name));
        self.for_each_row(path, layout, |reader, row| {
            let operation = row.text(operation);
            let kernel = row.text(kernel);
            let is = |words: &[&str]| {
                words
                    .iter()
                    .any(|word| operation.to_lowercase().contains(word))
            };
            let is_copy = is(&["copy", "fill"]);
            let is_barrier = is(&["marker", "barrier"]);
            if reader.has_dispatches && !is_copy && !is_barrier {
                return Ok(());
            }
            let name = if kernel.is_empty() || is_copy {
                &operation
            } else {
                &kernel
            };
            let Some(timed) = times.timed(row, name, reader.processes.import) else {
                return Ok(());
            };
            // Beside numbered GPUs, a copy goes to its process, and counts for the GPU if there is
            // only one.
            let agent = if reader.has_dispatches {
                UNKNOWN
            } else {
                ALL_GPUS
            };
            let (run, feed) = reader.processes.run(reader.pid());
            if is_copy {
                run.copy(feed, timed, [UNKNOWN, agent], None)?;
            } else if is_barrier {
                add_barrier(run, feed, timed)?;
            } else {
                let figures = [None; LAUNCH_FIGURES];
                run.dispatch(
                    feed,
                    Dispatch {
                        timed,
                        domain: Domain::of_kernel(name),
                        id: None,
                        agent,
                        queue: UNKNOWN,
                        figures,
                    },
                )?;
            }
            Ok(())
        })
    }

    /// A row with a message begins a range or is a mark, and one without ends a range.
    fn read_markers(&mut self, path: &Path, layout: &Layout) -> Result<(), ReadError> {
        let [id, message, time] =
            ["roctx_id", "message", "timestamp"].map(|name| layout.column(name));
        let mut by_id = BTreeMap::<i64, Vec<Marker>>::new();
        self.for_each_row(path, layout, |reader, row| {
            let import = &mut *reader.processes.import;
            let Some(span) = import
                .builder
                .span(row.int(time), row.int(time), || row.place())
            else {
                return Ok(());
            };
            let message = row.text(message);
            let name = (!message.is_empty()).then(|| import.feed.name(&message));
            by_id
                .entry(row.int(id).unwrap_or(0))
                .or_default()
                .push(Marker {
                    time: span.start,
                    name,
                });
            Ok(())
        })?;
        for mut markers in by_id.into_values() {
            markers.sort_by_key(|marker| marker.time);
            let spans = ranges_of(&markers).unwrap_or_else(|| {
                let ends = markers
                    .iter()
                    .filter(|marker| marker.name.is_none())
                    .count();
                self.processes.import.builder.warnings.add(
                    UNPAIRED_MARKERS,
                    ends as u64,
                    crate::read::paths::file_name(path),
                );
                markers
                    .iter()
                    .filter_map(|marker| Some((Span::new(marker.time, marker.time), marker.name?)))
                    .collect()
            });
            let (run, feed) = self.processes.run(self.pid());
            for (span, name) in spans {
                run.call(
                    feed,
                    Timed {
                        span,
                        name,
                        correlation: None,
                        stream: None,
                    },
                    "ROCTX",
                    [UNKNOWN; 2],
                    b"",
                )?;
            }
        }
        Ok(())
    }
}

struct Marker {
    time: Time,
    /// `None` for an end.
    name: Option<u32>,
}

/// `None` unless each begin has its end.
fn ranges_of(markers: &[Marker]) -> Option<Vec<(Span, u32)>> {
    let mut open = Vec::new();
    let mut ranges = Vec::new();
    for marker in markers {
        match marker.name {
            Some(name) => open.push((marker.time, name)),
            None => {
                let (start, name) = open.pop()?;
                ranges.push((Span::new(start, marker.time), name));
            }
        }
    }
    open.is_empty().then_some(ranges)
}
