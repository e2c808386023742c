//! One table set of a rocpd database, which is one process.

mod calls;
mod counters;
mod links;
mod set_reader;
mod tables;
mod topology;
mod work;

use self::set_reader::{Linked, SetReader};
use self::topology::Topology;
use super::database::Database;
use super::strings::Strings;
use crate::read::error::ReadError;
use crate::trace::system::{Feed, SystemBuilder};
use crate::trace::{Problem, Progress};

pub use tables::TableSet;
pub use topology::environment;

const UNREAD_TABLE: Problem = Problem {
    kind: "unread_table",
    effect: "Tables that wavelens does not read have rows",
    remedy: "All other tables are shown.",
};
const MISSING_TABLE: Problem = Problem {
    kind: "missing_table",
    effect: "Tables that every rocpd has are missing",
    remedy: "What they hold is not shown.",
};
const NEEDED_STEMS: [&str; 5] = [
    "string",
    "event",
    "region",
    "kernel_dispatch",
    "info_kernel_symbol",
];
const UNREAD_STEMS: [&str; 4] = ["call_stack", "line_info", "graph_launch", "hip_event"];

/// Returns the number of counter values.
pub fn read(
    database: &Database,
    suffix: &str,
    source: usize,
    builder: &SystemBuilder,
    feed: &mut Feed,
    progress: &Progress,
) -> Result<u64, ReadError> {
    let set = TableSet {
        database,
        suffix,
        progress,
    };
    for stem in NEEDED_STEMS
        .into_iter()
        .filter(|stem| !database.has(&set.table(stem)))
    {
        builder
            .warnings
            .add(MISSING_TABLE, 1, format!("rocpd_{stem}"));
    }
    for stem in UNREAD_STEMS {
        builder
            .warnings
            .add(UNREAD_TABLE, set.count(stem)?, format!("rocpd_{stem}"));
    }
    let arguments = links::argument_detail_table(builder);
    let stacks = links::stack_detail_table(builder);
    let values = builder.counter_detail_table();
    let linked = Linked {
        arguments: arguments.id(),
        stacks: stacks.id(),
        counters: values.id(),
    };
    let read_rest = || {
        let events = links::read_events(set, builder, feed, stacks)?;
        let strings = set.table("string");
        let mut reader = SetReader {
            topology: Topology::read(set, source)?,
            flows: builder.flows(),
            texts: builder.texts(),
            names: Strings::new(database, &strings, "string")?,
            notes: Strings::new(database, &strings, "string")?,
            set,
            builder,
            feed,
            events,
            linked,
        };
        let mut samples = reader.read_samples()?;
        reader.read_regions(&mut samples)?;
        let dispatches = reader.read_dispatches(set.count("pmc_event")? > 0)?;
        reader.read_copies()?;
        reader.read_allocations()?;
        let count = reader.read_counters(&mut samples, &dispatches, values)?;
        reader.read_instants(&samples)?;
        builder.finish_flows(reader.flows)?;
        Ok(count)
    };
    // Arguments are most of a file's rows, and nothing else needs them.
    let (count, arguments) =
        rayon::join(read_rest, || links::read_arguments(set, builder, arguments));
    arguments.and(count)
}
