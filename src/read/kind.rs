//! Telling the format of a file from its first bytes.

use std::io::Read;
use std::path::Path;

use super::rocprofv3::Layout;
use super::{ReadError, bytes, sqlite};
use crate::trace::Progress;

/// Enough for the keys that Kineto writes before its events.
const HEAD_BYTES: u64 = 1 << 16;

/// Near the start of an export, and as the application id of a trimmed database. A folder's other files have their events.
pub const DERIVED_MARK: &str = "exported by wavelens";
pub const TRIMMED_ID: u32 = u32::from_be_bytes(*b"wlns");
const APPLICATION_ID_AT: usize = 68;

/// As text, where it is that.
pub fn head_of(path: &Path) -> Result<Vec<u8>, ReadError> {
    let mut head = Vec::new();
    let read = bytes::open_text(path, &Progress::default())?.take(HEAD_BYTES).read_to_end(&mut head);
    read.map(|_| head).map_err(|cause| bytes::failure(path, cause))
}

pub fn is_derived(path: &Path) -> bool {
    head_of(path).is_ok_and(|head| {
        let is_trimmed =
            head.get(APPLICATION_ID_AT..APPLICATION_ID_AT + 4) == Some(&TRIMMED_ID.to_be_bytes());
        is_trimmed || memchr::memmem::find(&head[..head.len().min(256)], DERIVED_MARK.as_bytes()).is_some()
    })
}

/// Where a run comes in several, the first is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Rocprofv3Json,
    Rocprofv3Csv,
    Sqlite,
    Perfetto,
    ChromeJson,
}

impl Kind {
    /// `None` for any other file. With `is_named`, any JSON is taken for a trace, whose reader then says what it lacks.
    pub fn of(path: &Path, is_named: bool) -> Result<Option<Self>, ReadError> {
        let head = head_of(path)?;
        let holds = |text: &str, within: usize| {
            memchr::memmem::find(&head[..head.len().min(within)], text.as_bytes()).is_some()
        };
        // A newline is also the tag of a Perfetto packet, and `{` or `[` may be that packet's length.
        let mut marks = head.iter().filter(|byte| !byte.is_ascii_whitespace());
        let opening = (marks.next(), marks.next());
        let is_json =
            matches!(opening, (Some(b'{'), Some(b'"' | b'}')) | (Some(b'['), Some(b'{' | b']' | b'[')));
        Ok(match () {
            () if head.starts_with(sqlite::MAGIC) => Some(Self::Sqlite),
            () if is_json && holds("\"rocprofiler-sdk-tool\"", 256) => Some(Self::Rocprofv3Json),
            () if is_json => {
                (is_named || holds("\"traceEvents\"", head.len()) || holds("\"ph\"", head.len()))
                    .then_some(Self::ChromeJson)
            }
            () if Layout::find(&head).is_some() => Some(Self::Rocprofv3Csv),
            () => (head.first() == Some(&b'\n') && head.iter().any(|&byte| byte < b'\t'))
                .then_some(Self::Perfetto),
        })
    }
}
