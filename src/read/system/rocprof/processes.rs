//! What the CSV files and the database share: columns, and a run for each process.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::read::error::ReadError;
use crate::read::system::import::Import;
use crate::read::system::rocprofv3::run::{LAUNCH_FIGURES, Run, Timed};
use crate::read::system::rocprofv3::tree::{BARRIERS, Tree, UNKNOWN};
use crate::trace::system::Feed;

/// The columns of a table of dispatches, in the order of a launch's figures. Its sizes are products
/// of x, y and z.
pub(super) const FIGURES: [&str; LAUNCH_FIGURES] = [
    "grd grid_size",
    "",
    "",
    "wgr workgroup_size",
    "",
    "",
    "lds lds_per_workgroup",
    "",
    "scr scratch_per_workitem",
    "arch_vgpr vgpr",
    "accum_vgpr",
    "sgpr",
    "",
    "tid",
    "",
];

/// Its other columns that are no counters.
const PROPERTIES: &str = "index dispatch_id kernelname kernel_name gpu-id gpu_id queue-id queue_id queue-index queue_index pid \
    wave_size fbar sig obj dispatchns beginns endns completens durationns start_timestamp end_timestamp correlation_id xcc_index";

pub(super) fn is_counter(column: &str) -> bool {
    let mut known = FIGURES
        .into_iter()
        .chain([PROPERTIES])
        .flat_map(str::split_whitespace);
    let column = column.replace(' ', "_");
    // pandas leaves a column of row numbers without a name.
    !column.is_empty()
        && !column.starts_with("Unnamed")
        && !known.any(|name| {
            column.eq_ignore_ascii_case(&name.replace('-', "_"))
                || column.eq_ignore_ascii_case(name)
        })
}

/// The processes of one recording. rocprof v1 puts all into one table.
pub(super) struct Processes<'a, 'b> {
    path: &'a Path,
    format: &'static str,
    pub(super) import: &'a mut Import<'b>,
    /// Whether counters will ask for their dispatches.
    has_counters: bool,
    runs: BTreeMap<Option<i64>, Run<'b>>,
}

impl<'a, 'b> Processes<'a, 'b> {
    pub(super) fn new(
        path: &'a Path,
        format: &'static str,
        has_counters: bool,
        import: &'a mut Import<'b>,
    ) -> Self {
        Self {
            path,
            format,
            import,
            has_counters,
            runs: BTreeMap::new(),
        }
    }

    pub(super) fn run(&mut self, pid: Option<i64>) -> (&mut Run<'b>, &mut Feed) {
        let run = self.runs.entry(pid).or_insert_with(|| {
            let source = self.import.add_source(self.path, "", self.format);
            Run::new(
                Tree::new(source, pid),
                self.import.builder,
                self.has_counters,
            )
        });
        (run, &mut self.import.feed)
    }

    pub(super) fn finish(self) -> Result<(), ReadError> {
        if self.runs.is_empty() {
            self.import.add_source(self.path, "", self.format);
        }
        Ok(self
            .runs
            .into_values()
            .try_for_each(|run| run.finish(&mut self.import.feed))?)
    }
}

/// It is no work, and so goes on a track of its own.
pub(super) fn add_barrier(run: &mut Run<'_>, feed: &mut Feed, timed: Timed) -> io::Result<()> {
    run.call(
        feed,
        Timed {
            correlation: None,
            ..timed
        },
        "barrier",
        [UNKNOWN, BARRIERS],
        b"",
    )
}
