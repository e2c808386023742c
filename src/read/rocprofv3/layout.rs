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

impl Layout {
    pub fn of_file(path: &Path) -> Option<Self> {
        Self::find(&head_of(path).ok()?)
    }

    pub fn find(head: &[u8]) -> Option<Self> {
        let mut lines = head.split(|&byte| byte == b'\n').take(LINES_SEARCHED).enumerate();
        lines.find_map(|(index, line)| {
            [b',', b';', b'\t', b'|']
                .into_iter()
                .find_map(|delimiter| Self::of_header(line, index, delimiter))
        })
    }

    fn of_header(line: &[u8], header_line: usize, delimiter: u8) -> Option<Self> {
        let name = |bytes| {
            String::from_utf8_lossy(bytes).trim().trim_matches('"').trim().to_lowercase().replace(' ', "_")
        };
        let columns: Vec<String> = line.split(|&byte| byte == delimiter).map(name).collect();
        let has = |names: &str| names.split(' ').all(|name| columns.iter().any(|column| column == name));
        let table = match () {
            () if has("sample_timestamp exec_mask instruction instruction_comment") => Table::Samples,
            () if has("dispatch_id agent_id kernel_name counter_name counter_value") && !has("timestamp") => {
                Table::Counters
            }
            () if has("start_timestamp end_timestamp domain function process_id") => Table::Calls,
            () if has("start_timestamp end_timestamp kind") => Table::Work,
            () if has("name calls totaldurationns minns maxns") => Table::Statistics,
            () if has("node_id agent_type") => Table::Agents,
            () => return None,
        };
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
