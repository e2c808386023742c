//! Which table a CSV file is, which only its header tells.

use std::path::Path;

use crate::read::head::Head;
use crate::read::system::exported::MANIFEST_FILE;

/// A spreadsheet may have put a title above the header.
const LINES_SEARCHED: usize = 8;

/// In the order in which a run's files are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Agents,
    Calls,
    /// Kernels, copies or allocations.
    Work,
    Counters,
    Samples,
    /// Of rocprof v1 or rocprofv2, with a column for each counter.
    OldDispatches,
    /// This and the next two are of rocprofv2.
    OldCalls,
    OldWork,
    OldMarkers,
    Statistics,
}

/// The first that a header has decides. Bars part the names that one column can have.
const NEEDED_COLUMNS: [(Table, &str); 10] = [
    (
        Table::Samples,
        "sample_timestamp exec_mask instruction instruction_comment",
    ),
    (
        Table::Counters,
        "dispatch_id agent_id kernel_name counter_name counter_value",
    ),
    (
        Table::Calls,
        "start_timestamp end_timestamp domain function process_id",
    ),
    (Table::Work, "start_timestamp end_timestamp kind"),
    (Table::Statistics, "name calls totaldurationns"),
    (Table::Agents, "node_id agent_type"),
    (
        Table::OldDispatches,
        "index|dispatch_id kernelname|kernel_name gpu-id|gpu_id grd|grid_size",
    ),
    (
        Table::OldCalls,
        "start_timestamp end_timestamp domain function correlation_id",
    ),
    (
        Table::OldWork,
        "start_timestamp stop_timestamp domain operation",
    ),
    (Table::OldMarkers, "domain roctx_id message timestamp"),
];

/// By a column that only one kind of work has: those that it needs as well.
const NEEDED_BY_WORK: [(&str, &str); 2] = [
    (
        "kernel_name|kernel_id|dispatch_id|grid_size_x",
        "kernel_name",
    ),
    (
        "direction|source_agent_id|destination_agent_id",
        "direction source_agent_id destination_agent_id",
    ),
];

#[derive(Clone, Debug)]
pub struct Layout {
    pub table: Table,
    /// As they are written.
    pub titles: Vec<String>,
    /// In lower case.
    pub columns: Vec<String>,
    pub delimiter: u8,
    /// Counted from 0.
    pub header_line: usize,
    /// Written by `rocpd convert`.
    pub is_converted: bool,
    /// Written by `wavelens export`.
    pub is_export: bool,
    /// The profiler itself does not; `rocpd convert` and spreadsheets do.
    pub doubles_quotes: bool,
}

struct Header<'a> {
    line: &'a [u8],
    number: usize,
    delimiter: u8,
    titles: Vec<String>,
    columns: Vec<String>,
}

/// The first lines, each with each delimiter.
fn possible_headers(head: &[u8]) -> impl Iterator<Item = Header<'_>> {
    let lines = head
        .split(|&byte| byte == b'\n')
        .take(LINES_SEARCHED)
        .enumerate();
    lines.flat_map(|(number, line)| {
        b",;\t|"
            .iter()
            .map(move |&delimiter| Header::new(line, number, delimiter))
    })
}

impl<'a> Header<'a> {
    fn new(line: &'a [u8], number: usize, delimiter: u8) -> Self {
        let title = |bytes| {
            String::from_utf8_lossy(bytes)
                .trim()
                .trim_matches('"')
                .trim()
                .to_owned()
        };
        let titles = Vec::from_iter(line.split(|&byte| byte == delimiter).map(title));
        let columns = titles
            .iter()
            .map(|title| title.to_lowercase().replace(' ', "_"))
            .collect();
        Self {
            line,
            number,
            delimiter,
            titles,
            columns,
        }
    }

    fn has(&self, names: &str) -> bool {
        names
            .split('|')
            .any(|name| self.columns.iter().any(|column| column == name))
    }

    fn missing<'b>(&self, needed: &'b str) -> Vec<&'b str> {
        needed.split(' ').filter(|names| !self.has(names)).collect()
    }

    /// The table that its columns make it, whether or not that can be read.
    fn table(&self) -> Option<Table> {
        let is_ruled_out = |table| match table {
            Table::Counters => self.has("timestamp"),
            Table::OldDispatches => self.has("counter_name"),
            // These are calls of rocprofv3 that have lost their process.
            Table::OldCalls => self.has("thread_id"),
            _ => false,
        };
        let mut fitting = NEEDED_COLUMNS
            .into_iter()
            .filter(|(_, needed)| self.missing(needed).is_empty());
        fitting
            .find(|&(table, _)| !is_ruled_out(table))
            .map(|(table, _)| table)
    }

    /// Why it cannot be read as that table.
    fn flaw_as(&self, table: Table) -> Option<String> {
        let missing = match table {
            Table::Work => self.missing(
                NEEDED_BY_WORK
                    .into_iter()
                    .find(|(sign, _)| self.has(sign))?
                    .1,
            ),
            Table::OldDispatches if self.has("beginns|start_timestamp|endns|end_timestamp") => {
                self.missing("beginns|start_timestamp endns|end_timestamp")
            }
            _ => return None,
        };
        missing.first().map(|names| lacks(names))
    }

    fn into_layout(self) -> Option<Layout> {
        let table = self
            .table()
            .filter(|&table| self.flaw_as(table).is_none())?;
        let is_converted = self.has("guid");
        Some(Layout {
            table,
            doubles_quotes: is_converted || self.delimiter != b',' || !self.line.starts_with(b"\""),
            is_converted,
            is_export: false,
            header_line: self.number,
            delimiter: self.delimiter,
            titles: self.titles,
            columns: self.columns,
        })
    }
}

fn lacks(names: &str) -> String {
    format!(
        "as a CSV file of a ROCm profiler, it lacks the column {}",
        names.replace('|', " or ")
    )
}

impl Layout {
    pub fn of_file(path: &Path) -> Option<Self> {
        Self::of_head(path, &Head::of(path).ok()?)
    }

    pub fn of_head(path: &Path, head: &Head) -> Option<Self> {
        let mut layout = Self::find(&head.0)?;
        layout.is_export = path.with_file_name(MANIFEST_FILE).is_file();
        layout.doubles_quotes |= layout.is_export;
        Some(layout)
    }

    pub fn find(head: &[u8]) -> Option<Self> {
        // With CR alone for line ends, the whole file would pass for a header, with no rows.
        possible_headers(head)
            .filter(|header| !header.line.trim_ascii().contains(&b'\r'))
            .find_map(Header::into_layout)
    }

    /// Why a file that comes close to being one of these tables is none.
    pub fn flaw_in(head: &[u8]) -> Option<String> {
        if head
            .split(|&byte| byte == b'\r')
            .take(LINES_SEARCHED)
            .any(|line| Self::find(line).is_some())
        {
            return Some(
                "its lines end in a carriage return alone. Save it with LF or CRLF line ends"
                    .into(),
            );
        }
        possible_headers(head).find_map(|header| {
            if let Some(table) = header.table() {
                return header.flaw_as(table);
            }
            let mut near = NEEDED_COLUMNS
                .into_iter()
                .filter(|&(table, _)| table != Table::Agents);
            near.find_map(|(_, needed)| match header.missing(needed)[..] {
                [only] => Some(lacks(only)),
                _ => None,
            })
        })
    }

    /// The statistics of rocprof v1 have no extremes.
    pub fn is_of_rocprofv3(&self) -> bool {
        self.table < Table::OldDispatches
            || (self.table == Table::Statistics && self.column("minns maxns stddev").is_some())
    }

    /// That of the first of these names, parted by spaces, that the table has.
    pub fn column(&self, names: &str) -> Option<usize> {
        names
            .split(' ')
            .find_map(|name| self.columns.iter().position(|column| column == name))
    }
}
