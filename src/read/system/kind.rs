//! Telling the format of a file from its first bytes.

use super::csv::Layout;
use super::sqlite;
use crate::read::foreign;
use crate::read::head::Head;

/// Keys that the writers of Chrome's JSON put before their events.
const CHROME_KEYS: [&str; 4] =
    ["\"traceEvents\"", "\"deviceProperties\"", "\"distributedInfo\"", "\"otherData\""];

/// Where a run comes in several, the first is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Rocprofv3Json,
    Rocprofv3Csv,
    Sqlite,
    Perfetto,
    ChromeJson,
    /// Of rocprof v1 or rocprofv2.
    RocprofCsv,
}

impl Kind {
    /// `None` for any other file.
    pub fn of(head: &Head) -> Option<Self> {
        if head.0.starts_with(sqlite::MAGIC) {
            return Some(Self::Sqlite);
        }
        if head.is_json_object() {
            if head.holds_within("\"rocprofiler-sdk-tool\"", 256) {
                return Some(Self::Rocprofv3Json);
            }
            return CHROME_KEYS.iter().any(|key| head.holds(key)).then_some(Self::ChromeJson);
        }
        if head.opening() == [Some(b'['), Some(b'{')] {
            return head.holds("\"ph\"").then_some(Self::ChromeJson);
        }
        if let Some(layout) = Layout::find(&head.0).filter(|_| !head.is_archive()) {
            return Some(if layout.is_of_rocprofv3() { Self::Rocprofv3Csv } else { Self::RocprofCsv });
        }
        let is_protobuf = head.0.first() == Some(&b'\n') && !head.is_text();
        (is_protobuf && !foreign::is_xplane(head)).then_some(Self::Perfetto)
    }

    /// For a file that the user named. Its events may lie further on, and the reader says if they do not.
    pub fn of_named(head: &Head) -> Option<Self> {
        let may_have_events = head.is_json_object() && foreign::describe(head).is_none();
        Self::of(head).or(may_have_events.then_some(Self::ChromeJson))
    }
}
