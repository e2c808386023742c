//! What the first lines of a CSV file tell.

use std::path::Path;

use super::layout::{Layout, Table};
use crate::read::confidence::Confidence;
use crate::read::head::Head;
use crate::read::system::format::{Contents, Holds};

pub const EXTENSIONS: &[&str] = &["csv", "tsv"];

/// `is_own` says whether a layout is that of the asking profiler.
pub fn confidence(head: &Head, is_own: impl Fn(&Layout) -> bool) -> Confidence {
    let may_be_table = !head.is_json_object() && !head.is_archive();
    match may_be_table.then(|| Layout::find(&head.0)).flatten() {
        Some(layout) if is_own(&layout) && head.is_text() => Confidence::Certain,
        Some(layout) if is_own(&layout) => Confidence::Likely,
        _ => Confidence::None,
    }
}

pub fn inspect(file: &Path, head: &Head) -> Contents {
    let Some(layout) = Layout::of_head(file, head) else {
        return Contents::default();
    };
    let lines = head.0.trim_ascii_end().split(|&byte| byte == b'\n').count();
    let holds = match layout.table {
        Table::Agents => Holds::Agents,
        Table::Statistics => Holds::Statistics,
        _ if lines <= layout.header_line + 1 => Holds::NoRecords,
        _ => Holds::Records,
    };
    Contents {
        holds,
        is_derived: layout.is_export,
        is_converted: layout.is_converted,
        has_log: false,
    }
}
