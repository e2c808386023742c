//! The CSV files of one run, with columns found by name.

use std::collections::BTreeMap;
use std::path::Path;

use super::layout::{Layout, Table, domain_in_name};
use super::lines::{Row, for_each_row};
use super::run::{Dispatch, LAUNCH_FIGURES, Run, Timed};
use super::tree::{Agent, Tree, UNKNOWN};
use crate::read::ReadError;
use crate::read::system::{Import, file_name};
use crate::trace::system::{Domain, Feed, PcSample, RecordedStatistic, Site, stored};
use crate::trace::{Problem, Span};

const WRONG_DEVIATION: Problem = Problem {
    kind: "wrong_deviation",
    effect: "The profiler's deviation is wrong for names that took over 4.29 s in all",
    remedy: "Open the trace files, from which it is worked out anew.",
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

pub fn read(files: Vec<&Path>, import: &mut Import<'_>) -> Result<(), ReadError> {
    let mut tables =
        Vec::from_iter(files.into_iter().filter_map(|file| Some((Layout::of_file(file)?, file))));
    tables.sort_by_key(|(layout, _)| layout.table);
    let Some(&(_, first)) = tables.first() else { return Ok(()) };
    let (builder, progress) = (import.builder, import.progress);
    let remembers = tables.iter().any(|(layout, _)| matches!(layout.table, Table::Counters | Table::Samples));
    let new_run = |import: &mut Import<'_>| {
        Run::new(
            Tree { source: import.add_source(first, "", "rocprofv3-csv"), ..Tree::of_file(first) },
            builder,
            remembers,
        )
    };
    // By guid, since a converted file can hold many processes.
    let mut runs = BTreeMap::<Option<String>, Run<'_>>::new();
    for (layout, path) in &tables {
        let columns = Columns::of(layout);
        for_each_row(path, layout, &builder.warnings, progress, |row| {
            let guid = columns.guid.map(|column| row.text(Some(column)).into_owned());
            let run = runs.entry(guid).or_insert_with(|| new_run(import));
            match layout.table {
                Table::Agents => {
                    add_agent(&mut run.tree, layout, row);
                    Ok(())
                }
                Table::Statistics => {
                    add_statistic(import, path, layout, row);
                    Ok(())
                }
                table => add_record(run, import, table, &columns, row, || {
                    format!("{}, line {}", file_name(path), row.number)
                }),
            }
        })?;
    }
    if runs.is_empty() {
        import.add_source(first, "", "rocprofv3-csv");
    }
    Ok(runs.into_values().try_for_each(|run| run.finish(&mut import.feed))?)
}

fn add_agent(tree: &mut Tree, layout: &Layout, row: Row<'_>) {
    let agent = Agent::new(row.text(layout.column("agent_type")).contains("GPU"), |name| {
        row.text(layout.column(name)).into_owned()
    });
    tree.agents.insert(row.int(layout.column("logical_node_id")).unwrap_or(agent.node), agent);
}

fn add_statistic(import: &mut Import<'_>, path: &Path, layout: &Layout, row: Row<'_>) {
    let name = row.text(layout.column("name"));
    let domain = match domain_in_name(path).as_deref() {
        Some("domain") => return,
        Some("kernel") => Domain::of_kernel(&name),
        Some("memory_copy") => Domain::Copy,
        Some("memory_allocation") => Domain::Allocation,
        Some("scratch_memory") => Domain::Scratch,
        other => other.and_then(Domain::of_category).unwrap_or(Domain::of_call(&name)),
    };
    let figures = ["calls", "totaldurationns", "minns", "maxns"]
        .map(|name| row.int(layout.column(name)).filter(|&it| it >= 0));
    let [Some(calls @ 1..), Some(total), Some(least), Some(most)] = figures else {
        return import.builder.skip(format!("{}, line {}", file_name(path), row.number));
    };
    let (name, deviation) = (import.feed.name(&name), row.real(layout.column("stddev")).unwrap_or(0.0));
    let (calls, total) = (calls.cast_unsigned(), total.cast_unsigned());
    import.header.statistics.push(RecordedStatistic {
        side: import.header.sides.len().saturating_sub(1),
        name,
        class: domain as u32,
        calls,
        total,
        least,
        most: most.max(least),
        deviation,
    });
}

/// Only where the statistics are all that there is to show.
pub fn warn_of_deviations(import: &Import<'_>) {
    let wrong = import
        .header
        .statistics
        .iter()
        .filter(|row| row.total >> 32 > 0 && row.calls > 1 && !import.feed.has_events());
    import.builder.warnings.add(WRONG_DEVIATION, wrong.count() as u64, "the statistics");
}

fn add_record(
    run: &mut Run<'_>,
    import: &mut Import<'_>,
    table: Table,
    columns: &Columns,
    row: Row<'_>,
    place: impl Fn() -> String,
) -> Result<(), ReadError> {
    let (builder, feed, id) = (import.builder, &mut import.feed, |column| row.int(column).unwrap_or(UNKNOWN));
    let (name, agent) = (row.text(columns.name), run.tree.agent_of(&row.text(columns.agent)));
    let span = || builder.span(row.int(columns.start), row.int(columns.end), &place);
    let timed = |feed: &mut Feed, span: Span| Timed {
        span,
        name: feed.name(&name),
        correlation: row.int(columns.correlation),
        stream: row.int(columns.stream),
    };
    let dispatch = |timed| {
        let (domain, figures) = (Domain::of_kernel(&name), columns.figures.map(|column| row.int(column)));
        Dispatch { timed, domain, id: row.int(columns.dispatch), agent, queue: id(columns.queue), figures }
    };
    if table == Table::Counters {
        import.header.counter_samples += 1;
        run.tree.pid = run.tree.pid.or(row.int(columns.process));
        let event = || Some(dispatch(timed(feed, (id(columns.end) > 0).then(span)??)));
        let Some(value) = row.real(columns.value) else {
            run.count_dispatch(id(columns.dispatch), event);
            builder.skip(place());
            return Ok(());
        };
        return Ok(run.counter(id(columns.dispatch), agent, &row.text(columns.counter), value, event)?);
    }
    // A spreadsheet's row of totals has times, and nothing else.
    if table != Table::Samples && name.is_empty() && row.int(columns.correlation).is_none() {
        builder.skip(place());
        return Ok(());
    }
    let Some(span) = span() else { return Ok(()) };
    if table == Table::Samples {
        let [dispatch, correlation, issued, waves_on_cu] =
            [columns.dispatch, columns.correlation, columns.issued, columns.waves]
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
    let (timed, category) = (timed(feed, span), row.text(columns.category));
    Ok(match () {
        () if columns.kernel.is_some() => run.dispatch(feed, dispatch(timed)),
        () if columns.source_agent.is_some() => run.copy(
            feed,
            timed,
            [run.tree.agent_of(&row.text(columns.source_agent)), agent],
            row.int(columns.size),
        ),
        () if table == Table::Work && category.contains("MEMORY") => run.allocation(
            timed,
            &name,
            [agent, id(columns.queue)],
            row.int(columns.address),
            row.int(columns.size),
        ),
        () => run.call(feed, timed, &category, [id(columns.process), id(columns.thread)], b""),
    }?)
}
