//! The CSV files of one run, with columns found by name.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::json;

use super::run::{Dispatch, LAUNCH_FIGURES, Run, Timed};
use super::tree::{Agent, Tree, UNKNOWN};
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::agents::identity_of;
use crate::read::system::csv::{self, CsvRow, Layout, Table, for_each_row, read_statistics};
use crate::read::system::exported::{MANIFEST_FILE, Manifest};
use crate::read::system::format::{Contents, SystemFormat};
use crate::read::system::import::Import;
use crate::trace::system::{Domain, Feed, PcSample, Recorder, Site, stored};
use crate::trace::{Problem, Span};

const NO_AGENTS: Problem = Problem {
    kind: "no_agents",
    effect: "Kernel traces lack the column Agent_Id, so the kernels of all GPUs are shown as those of one",
    remedy: "Open the profiler's own files.",
};

/// By [`Dispatch::figures`]. A counter file has only the products of the extents.
const FIGURES: [&str; LAUNCH_FIGURES] = [
    "grid_size_x grid_size",
    "grid_size_y",
    "grid_size_z",
    "workgroup_size_x workgroup_size",
    "workgroup_size_y",
    "workgroup_size_z",
    "group_segment_size",
    "lds_block_size",
    "scratch_size private_segment_size",
    "vgpr_count",
    "accum_vgpr_count",
    "sgpr_count",
    "kernel_id",
    "thread_id",
    "graph_exec_id",
];

macro_rules! columns {
    ($($field:ident: $names:literal,)*) => {
        struct Columns {
            $($field: Option<usize>,)*
            figures: [Option<usize>; LAUNCH_FIGURES],
        }

        impl Columns {
            fn of(layout: &Layout) -> Self {
                Self { $($field: layout.column($names),)* figures: FIGURES.map(|names| layout.column(names)) }
            }
        }
    };
}

columns! {
    guid: "guid",
    start: "start_timestamp sample_timestamp",
    end: "end_timestamp sample_timestamp",
    name: "kernel_name function direction operation kind instruction name",
    kernel: "kernel_name",
    category: "domain kind",
    correlation: "correlation_id",
    process: "process_id",
    thread: "thread_id",
    agent: "agent_id destination_agent_id",
    source_agent: "source_agent_id",
    queue: "queue_id",
    stream: "stream_id",
    dispatch: "dispatch_id",
    size: "allocation_size bytes size",
    address: "address",
    counter: "counter_name",
    value: "counter_value",
    mask: "exec_mask",
    comment: "instruction_comment",
    issued: "wave_issued_instruction",
    kind: "instruction_type",
    reason: "stall_reason",
    waves: "wave_count",
}

pub struct Rocprofv3Csv;

impl SystemFormat for Rocprofv3Csv {
    fn name(&self) -> &'static str {
        "rocprofv3-csv"
    }

    fn extensions(&self) -> &'static [&'static str] {
        csv::EXTENSIONS
    }

    fn confidence(&self, head: &Head) -> Confidence {
        csv::confidence(head, Layout::is_of_rocprofv3)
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

    fn flaw_in(&self, head: &Head) -> Option<String> {
        Layout::flaw_in(&head.0)
    }

    fn companions(&self, file: &Path) -> Vec<std::path::PathBuf> {
        vec![file.with_file_name(MANIFEST_FILE)]
    }

    fn is_companion(&self, name: &str) -> bool {
        name == MANIFEST_FILE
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
    let builder = import.builder;
    let remembers = tables
        .iter()
        .any(|(layout, _)| matches!(layout.table, Table::Counters | Table::Samples));
    let exported = Manifest::process_of(first);
    import.recorded_by(exported.is_none().then_some(Recorder::Rocprofv3));
    let new_run = |import: &mut Import<'_>| {
        let source = import.add_source(first, "", Rocprofv3Csv.name());
        if let Some(process) = &exported {
            import.header.is_aligned = true;
            import
                .header
                .ranks
                .extend(process.rank.map(|rank| (source, rank)));
        }
        Run::new(
            Tree {
                source,
                exported: exported.clone(),
                ..Tree::of_file(first)
            },
            builder,
            remembers,
        )
    };
    // By guid, since a converted file can hold many processes.
    let mut runs = BTreeMap::<Option<String>, Run<'_>>::new();
    for (layout, path) in &tables {
        if layout.table == Table::Statistics {
            read_statistics(path, layout, import)?;
            continue;
        }
        let columns = Columns::of(layout);
        if columns.kernel.is_some() && columns.agent.is_none() {
            builder.warnings.add(NO_AGENTS, 1, file_name(path));
        }
        let sketch = for_each_row(path, layout, &builder.warnings, import.progress, |row| {
            let guid = columns
                .guid
                .map(|column| row.text(Some(column)).into_owned());
            let run = runs.entry(guid).or_insert_with(|| new_run(import));
            if layout.table == Table::Agents {
                add_agent(&mut run.tree, layout, row);
                return Ok(());
            }
            add_record(run, import, layout.table, &columns, row)
        })?;
        import.add_table(path, sketch);
    }
    if runs.is_empty() {
        import.add_source(first, "", Rocprofv3Csv.name());
    }
    Ok(runs
        .into_values()
        .try_for_each(|run| run.finish(&mut import.feed))?)
}

fn add_agent(tree: &mut Tree, layout: &Layout, row: CsvRow<'_>) {
    let number = |name| row.int(layout.column(name));
    let value = |name: &str| {
        let column = layout.column(name);
        row.int(column).map_or_else(
            || row.text(column).into_owned(),
            |number| number.to_string(),
        )
    };
    let identity =
        identity_of(&json!({ "domain": number("domain"), "location_id": number("location_id") }));
    let agent = Agent::new(value("agent_type").contains("GPU"), value, identity);
    tree.agents
        .insert(number("logical_node_id").unwrap_or(agent.node), agent);
}

/// Older versions write a bare number, which a script may have turned into `1.0`.
#[inline]
fn agent_in(tree: &mut Tree, row: CsvRow<'_>, column: Option<usize>) -> i64 {
    let text = row.text(column);
    let number = text.contains(['.', ',']).then(|| row.int(column)).flatten();
    tree.agent_of(&number.map_or(text, |number| number.to_string().into()))
}

fn add_record(
    run: &mut Run<'_>,
    import: &mut Import<'_>,
    table: Table,
    columns: &Columns,
    row: CsvRow<'_>,
) -> Result<(), ReadError> {
    let place = || row.place();
    let builder = import.builder;
    let feed = &mut import.feed;
    let id = |column| row.int(column).unwrap_or(UNKNOWN);
    let name = row.text(columns.name);
    let agent = agent_in(&mut run.tree, row, columns.agent);
    let span = || builder.span(row.int(columns.start), row.int(columns.end), place);
    let timed = |feed: &mut Feed, span: Span| Timed {
        span,
        name: feed.name(&name),
        correlation: row.int(columns.correlation),
        stream: row.int(columns.stream),
    };
    let dispatch = |timed| {
        let domain = Domain::of_kernel(&name);
        let figures = columns.figures.map(|column| row.int(column));
        Dispatch {
            timed,
            domain,
            id: row.int(columns.dispatch),
            agent,
            queue: id(columns.queue),
            figures,
        }
    };
    // A row of sums without a label has figures, and nothing else.
    if table != Table::Samples
        && name.is_empty()
        && agent == UNKNOWN
        && row.text(columns.category).is_empty()
    {
        builder.skip(place());
        return Ok(());
    }
    if table == Table::Counters {
        import.header.counter_samples += 1;
        run.tree.pid = run.tree.pid.or(row.int(columns.process));
        let event = || Some(dispatch(timed(feed, (id(columns.end) > 0).then(span)??)));
        let Some(value) = row.real(columns.value)? else {
            run.count_dispatch(id(columns.dispatch), event);
            builder.skip(place());
            return Ok(());
        };
        return Ok(run.counter(
            id(columns.dispatch),
            agent,
            &row.text(columns.counter),
            value,
            event,
        )?);
    }
    let Some(span) = span() else { return Ok(()) };
    if table == Table::Samples {
        let [dispatch, correlation, issued, waves_on_cu] = [
            columns.dispatch,
            columns.correlation,
            columns.issued,
            columns.waves,
        ]
        .map(|it| stored(row.int(it)));
        let mask = row.int(columns.mask);
        let sample = PcSample {
            time: span.start.0,
            exec_mask: mask.unwrap_or(0),
            dispatch,
            correlation,
            issued,
            waves_on_cu,
            ..PcSample::default()
        };
        let site = Site {
            instruction: name.into_owned(),
            comment: row.text(columns.comment).into_owned(),
            ..Site::default()
        };
        return Ok(run.sample(
            feed,
            sample,
            site,
            [&row.text(columns.kind), &row.text(columns.reason)],
            mask.is_some(),
        )?);
    }
    let timed = timed(feed, span);
    let category = row.text(columns.category);
    if columns.kernel.is_none() && category == "KERNEL_DISPATCH" {
        return Err(row.refusal("is a kernel, but the file lacks the column Kernel_Name"));
    }
    Ok(if columns.kernel.is_some() {
        run.dispatch(feed, dispatch(timed))
    } else if columns.source_agent.is_some() {
        let source = agent_in(&mut run.tree, row, columns.source_agent);
        run.copy(feed, timed, [source, agent], row.int(columns.size))
    } else if table == Table::Work && category.contains("MEMORY") {
        run.allocation(
            timed,
            &name,
            [agent, id(columns.queue)],
            row.int(columns.address),
            row.int(columns.size),
        )
    } else {
        run.call(
            feed,
            timed,
            &category,
            [id(columns.process), id(columns.thread)],
            b"",
        )
    }?)
}
