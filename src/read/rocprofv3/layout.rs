//! Which table a CSV file is, which only its header tells.

use std::path::Path;

use crate::read::kind::head_of;

/// A spreadsheet may have put a title above the header.
const LINES_SEARCHED: usize = 8;
const SUFFIXES: [&str; 7] = [
    "_trace",
    "_stats",
    "agent_info",
    "counter_collection",
    "pc_sampling_host_trap",
    "pc_sampling_stochastic",
    "results",
];
/// What stands before `_trace` or `_stats`. Of two that end alike, the longer comes first.
const DOMAINS: [&str; 19] = [
    "kernel",
    "hip_api",
    "hsa_api",
    "marker_api",
    "rccl_api",
    "rocdecode_api",
    "rocjpeg_api",
    "memory_copy",
    "memory_allocation",
    "scratch_memory",
    "regions",
    "spm_counter_collection",
    "counter_collection",
    "graph_launch",
    "hip_event",
    "domain",
    "hip",
    "hsa",
    "marker",
];

/// In the order in which a run's files are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Table {
    Agents,
    Calls,
    /// Kernels, copies or allocations.
    Work,
    Counters,
    Samples,
    Statistics,
}

/// The first that a header has decides.
const NEEDED_COLUMNS: [(Table, &str); 6] = [
    (Table::Samples, "sample_timestamp exec_mask instruction instruction_comment"),
    (Table::Counters, "dispatch_id agent_id kernel_name counter_name counter_value"),
    (Table::Calls, "start_timestamp end_timestamp domain function process_id"),
    (Table::Work, "start_timestamp end_timestamp kind"),
    (Table::Statistics, "name calls totaldurationns minns maxns"),
    (Table::Agents, "node_id agent_type"),
];

#[derive(Clone, Debug)]
pub struct Layout {
    pub table: Table,
    /// In lower case.
    pub columns: Vec<String>,
    pub delimiter: u8,
    /// Counted from 0.
    pub header_line: usize,
    /// Written by `rocpd convert`.
    pub is_converted: bool,
    /// The profiler itself does not; `rocpd convert` and spreadsheets do.
    pub doubles_quotes: bool,
}

fn split_name(stem: &str) -> Option<(&str, &str)> {
    let suffix = SUFFIXES.into_iter().find(|suffix| stem.ends_with(suffix))?;
    let rest = &stem[..stem.len() - suffix.len()];
    let domain =
        if suffix.starts_with('_') { DOMAINS.into_iter().find(|domain| rest.ends_with(domain))? } else { "" };
    let prefix = &rest[..rest.len() - domain.len()];
    Some((prefix.strip_suffix('_').unwrap_or(prefix), domain))
}

/// What the files of one run share, from a file's name without its extension.
pub fn prefix_of(stem: &str) -> &str {
    split_name(stem).map_or(stem, |(prefix, _)| prefix)
}

pub(super) fn domain_in_name(path: &Path) -> Option<String> {
    Some(split_name(path.file_name()?.to_str()?.trim_end_matches(".gz").rsplit_once('.')?.0)?.1.to_owned())
}

/// The first lines, each with its number and with each delimiter.
fn possible_headers(head: &[u8]) -> impl Iterator<Item = (usize, &[u8], u8)> {
    let lines = head.split(|&byte| byte == b'\n').take(LINES_SEARCHED).enumerate();
    lines.flat_map(|(index, line)| b",;\t|".map(|delimiter| (index, line, delimiter)))
}

fn column_names(line: &[u8], delimiter: u8) -> Vec<String> {
    let name = |bytes| {
        String::from_utf8_lossy(bytes).trim().trim_matches('"').trim().to_lowercase().replace(' ', "_")
    };
    line.split(|&byte| byte == delimiter).map(name).collect()
}

impl Layout {
    pub fn of_file(path: &Path) -> Option<Self> {
        Self::find(&head_of(path).ok()?)
    }

    pub fn find(head: &[u8]) -> Option<Self> {
        // With CR alone for line ends, the whole file would pass for a header, with no rows.
        possible_headers(head)
            .filter(|(_, line, _)| !line.trim_ascii().contains(&b'\r'))
            .find_map(|(index, line, delimiter)| Self::of_header(line, index, delimiter))
    }

    /// Why a file that comes close to being one of these tables is none.
    pub fn flaw_of(path: &Path) -> Option<String> {
        let head = head_of(path).ok().filter(|head| Self::find(head).is_none())?;
        if head.split(|&byte| byte == b'\r').take(LINES_SEARCHED).any(|line| Self::find(line).is_some()) {
            return Some(
                "its lines end in a carriage return alone. Save it with LF or CRLF line ends".into(),
            );
        }
        possible_headers(&head).find_map(|(_, line, delimiter)| {
            let columns = column_names(line, delimiter);
            let mut near = NEEDED_COLUMNS.into_iter().filter(|&(table, _)| table != Table::Agents);
            let column = near.find_map(|(_, names)| {
                let mut missing =
                    names.split(' ').filter(|&name| !columns.iter().any(|column| column == name));
                missing.next().filter(|_| missing.next().is_none())
            })?;
            Some(format!("as a CSV file of rocprofv3, it lacks the column {column}"))
        })
    }

    fn of_header(line: &[u8], header_line: usize, delimiter: u8) -> Option<Self> {
        let columns = column_names(line, delimiter);
        let has = |names: &str| names.split(' ').all(|name| columns.iter().any(|column| column == name));
        let (table, _) = NEEDED_COLUMNS
            .into_iter()
            .find(|&(table, names)| has(names) && !(table == Table::Counters && has("timestamp")))?;
        let is_converted = has("guid");
        let doubles_quotes = is_converted || delimiter != b',' || !line.starts_with(b"\"");
        Some(Self { table, columns, delimiter, header_line, is_converted, doubles_quotes })
    }

    pub fn has_records(&self) -> bool {
        !matches!(self.table, Table::Agents | Table::Statistics)
    }

    /// That of the first of these names, parted by spaces, that the table has.
    pub(super) fn column(&self, names: &str) -> Option<usize> {
        names.split(' ').find_map(|name| self.columns.iter().position(|column| column == name))
    }
}
