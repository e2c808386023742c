//! The first bytes of a file, which tell what it is.

use std::io::Read;
use std::path::Path;

use super::bytes;
use super::error::ReadError;
use crate::trace::Progress;

/// Enough for the first keys of a trace in JSON, and for the header and some rows of a CSV file.
const HEAD_BYTES: u64 = 1 << 16;

/// Near the start of an export.
pub const DERIVED_MARK: &str = "exported by wavelens";
/// The application id of a trimmed database.
pub const TRIMMED_ID: u32 = u32::from_be_bytes(*b"wlns");
const APPLICATION_ID_AT: usize = 68;
const TAR_MAGIC_AT: usize = 257;

/// Unpacked, and in UTF-8 where it is text.
pub struct Head(pub Vec<u8>);

impl Head {
    pub fn of(path: &Path) -> Result<Self, ReadError> {
        let mut head = Vec::new();
        let read = bytes::open_text(path, &Progress::default())?
            .take(HEAD_BYTES)
            .read_to_end(&mut head);
        read.map_err(|cause| bytes::failure(path, cause))?;
        Ok(Self(head))
    }

    pub fn holds(&self, text: &str) -> bool {
        self.holds_within(text, usize::MAX)
    }

    pub fn holds_within(&self, text: &str, bytes: usize) -> bool {
        memchr::memmem::find(&self.0[..self.0.len().min(bytes)], text.as_bytes()).is_some()
    }

    fn has_at(&self, position: usize, bytes: &[u8]) -> bool {
        self.0
            .get(position..)
            .is_some_and(|rest| rest.starts_with(bytes))
    }

    /// The first two bytes that are no white space.
    pub fn opening(&self) -> [Option<u8>; 2] {
        let mut marks = self
            .0
            .iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace());
        [marks.next(), marks.next()]
    }

    /// A newline is also the tag of a Perfetto packet, and `{` may be that packet's length.
    pub fn is_json_object(&self) -> bool {
        matches!(self.opening(), [Some(b'{'), Some(b'"' | b'}')])
    }

    pub fn is_text(&self) -> bool {
        self.0.iter().all(|&byte| byte >= b'\t')
    }

    /// Whether wavelens trimmed or exported it. Its events then come from another file.
    pub fn is_derived(&self) -> bool {
        self.has_at(APPLICATION_ID_AT, &TRIMMED_ID.to_be_bytes())
            || self.holds_within(DERIVED_MARK, 256)
    }

    pub fn is_zip(&self) -> bool {
        self.has_at(0, b"PK\x03\x04")
    }

    pub fn is_archive(&self) -> bool {
        self.is_zip()
            || self.has_at(TAR_MAGIC_AT, b"ustar\0")
            || self.has_at(TAR_MAGIC_AT, b"ustar  \0")
    }

    pub fn is_picture(&self) -> bool {
        self.has_at(0, b"\x89PNG")
    }

    pub fn is_web_page(&self) -> bool {
        let text = self.0.trim_ascii_start();
        let begins_with = |tag: &[u8]| {
            text.get(..tag.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(tag))
        };
        begins_with(b"<!doctype html") || begins_with(b"<html")
    }
}
