//! A JSON file of any size, whose lists are read one element at a time by `serde_json`.

mod cursor;
mod mend;
mod pieces;

use std::io::Read;
use std::path::Path;

use serde::de::DeserializeOwned;

use self::mend::mended;
use crate::read::bytes;
use crate::read::error::ReadError;
use crate::read::paths::file_name;
use crate::trace::{Problem, Progress, Warnings};

pub use cursor::{Cursor, Form, Token};
pub use pieces::Piece;

const WINDOW_BYTES: usize = 1 << 20;
const LARGEST_VALUE_BYTES: usize = 256 << 20;
const DEEPEST: usize = 128;
/// A search for the next record tries to mend none that is longer.
const LONGEST_MENDED_BYTES: usize = 8 << 10;

pub const BROKEN_RECORD: Problem = Problem {
    kind: "broken_record",
    effect: "Records that cannot be parsed were left out",
    remedy: "A name in them may hold a bare quote, or a program may have rounded their numbers.",
};
pub const CUT_FILE: Problem = Problem {
    kind: "cut_file",
    effect: "Files end early, and were read as far as they go",
    remedy: "Copy or record them again.",
};

/// Parses one value from the start of some bytes, and says how many it took.
pub fn parse<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> serde_json::Result<(T, usize)> {
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter();
    let value = values
        .next()
        .unwrap_or_else(|| serde_json::from_slice(b""))?;
    Ok((value, values.byte_offset()))
}

/// What a reader makes of the bytes from an element on: how many it took, unless it could not parse
/// them.
pub type Element = Result<serde_json::Result<usize>, ReadError>;

pub struct JsonStream<'a> {
    path: &'a Path,
    input: Box<dyn Read + 'a>,
    warnings: &'a Warnings,
    buffer: Vec<u8>,
    at: usize,
    /// The bytes of the file before `buffer`.
    passed: u64,
    is_drained: bool,
    /// The file ended inside something.
    pub is_cut: bool,
    pub may_end_in_a_list: bool,
}

/// Follows brackets and strings through any bytes.
#[derive(Default)]
struct Nesting {
    depth: usize,
    deepest: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Returns the length of the value, once it has ended.
    fn advance(&mut self, bytes: &[u8]) -> Option<usize> {
        for (at, &byte) in bytes.iter().enumerate() {
            match (self.in_string, byte) {
                (true, _) if self.is_escaped => self.is_escaped = false,
                (true, b'\\') => self.is_escaped = true,
                (_, b'"') => self.in_string = !self.in_string,
                (false, b'{' | b'[') => {
                    self.depth += 1;
                    self.deepest = self.deepest.max(self.depth);
                }
                (false, b'}' | b']' | b',') if self.depth == 0 => return Some(at),
                (false, b'}' | b']') if self.depth == 1 => return Some(at + 1),
                (false, b'}' | b']') => self.depth -= 1,
                _ => {}
            }
        }
        None
    }
}

impl<'a> JsonStream<'a> {
    pub fn open(
        path: &'a Path,
        warnings: &'a Warnings,
        progress: &'a Progress,
    ) -> Result<Self, ReadError> {
        let input = Box::new(bytes::open_text(path, progress)?);
        Ok(Self {
            path,
            input,
            warnings,
            buffer: Vec::new(),
            at: 0,
            passed: 0,
            is_drained: false,
            is_cut: false,
            may_end_in_a_list: false,
        })
    }

    pub fn refusal(&self, cause: impl ToString) -> ReadError {
        ReadError::Refused {
            path: self.path.into(),
            cause: cause.to_string(),
        }
    }

    pub fn place(&self) -> String {
        format!(
            "{}, byte {}",
            file_name(self.path),
            self.passed + self.at as u64
        )
    }

    pub fn finish(mut self) -> Result<(), ReadError> {
        if matches!(self.peek()?, Some(b'{' | b'[')) {
            return Err(self.refusal(format!("a second JSON document begins at byte {}. Put each into a file of its own, and open their folder", self.passed + self.at as u64)));
        }
        self.warnings
            .add(CUT_FILE, self.is_cut.into(), file_name(self.path));
        Ok(())
    }

    /// Says whether there was more to read.
    fn grow(&mut self) -> Result<bool, ReadError> {
        self.passed += self.buffer.drain(..std::mem::take(&mut self.at)).len() as u64;
        if self.buffer.len() > LARGEST_VALUE_BYTES {
            return Err(self.refusal(format!(
                "the value at byte {} is over {} MiB long",
                self.passed,
                LARGEST_VALUE_BYTES >> 20
            )));
        }
        let wanted = if self.is_drained {
            0
        } else {
            WINDOW_BYTES.max(self.buffer.len())
        };
        let read = (&mut self.input)
            .take(wanted as u64)
            .read_to_end(&mut self.buffer);
        self.is_drained = read.map_err(|cause| bytes::failure(self.path, cause))? == 0;
        Ok(!self.is_drained)
    }

    /// The next byte that is neither white space nor a comma or colon, which a stream has no need
    /// of.
    pub fn peek(&mut self) -> Result<Option<u8>, ReadError> {
        loop {
            match self.buffer.get(self.at).copied() {
                Some(b' ' | b'\n' | b'\r' | b'\t' | b',' | b':') => self.at += 1,
                None if self.grow()? => {}
                next => return Ok(next),
            }
        }
    }

    /// Steps into a list or an object, or else over the value.
    fn enter(&mut self, opening: u8) -> Result<bool, ReadError> {
        let is_there = self.peek()? == Some(opening);
        if is_there {
            self.at += 1
        } else {
            self.skip()?
        }
        Ok(is_there)
    }

    fn has_more(&mut self) -> Result<bool, ReadError> {
        let next = self.peek()?;
        self.is_cut |= next.is_none() && !self.may_end_in_a_list;
        self.at += usize::from(matches!(next, Some(b']' | b'}')));
        Ok(!matches!(next, None | Some(b']' | b'}')))
    }

    /// `member` must read or skip the value of its key.
    pub fn object(
        &mut self,
        mut member: impl FnMut(&mut Self, &str) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let is_object = self.enter(b'{')?;
        while is_object && self.has_more()? {
            let Some(key) = self.value::<String>()? else {
                break;
            };
            member(self, &key)?;
        }
        Ok(())
    }

    /// `item` must read or skip one value.
    pub fn list(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), ReadError>,
    ) -> Result<(), ReadError> {
        let is_list = self.enter(b'[')?;
        while is_list && self.has_more()? {
            item(self)?;
        }
        Ok(())
    }

    /// `None` if the file ends first.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<Option<T>, ReadError> {
        let mut value = None;
        self.peek()?;
        let mut parse_value = |bytes: &[u8]| {
            Ok(parse(bytes).map(|(read, length)| {
                value = Some(read);
                length
            }))
        };
        match self.attempt(&mut parse_value)? {
            Err(cause) if cause.is_eof() => self.stop_at_cut(),
            Err(cause) => {
                return Err(self.refusal(format!(
                    "the value at byte {} is unexpected ({cause})",
                    self.passed + self.at as u64
                )));
            }
            Ok(_) => {}
        }
        Ok(value)
    }

    pub fn skip(&mut self) -> Result<(), ReadError> {
        let mut nesting = Nesting::default();
        self.peek()?;
        loop {
            let length = nesting.advance(&self.buffer[self.at..]);
            self.check_depth(&nesting)?;
            self.at = length.map_or(self.buffer.len(), |length| self.at + length);
            if length.is_some() {
                return Ok(());
            } else if !self.grow()? {
                break;
            }
        }
        self.is_cut = true;
        Ok(())
    }

    fn check_depth(&self, nesting: &Nesting) -> Result<(), ReadError> {
        let refusal = || {
            self.refusal(format!(
                "its JSON is nested more than {DEEPEST} levels deep after byte {}",
                self.passed + self.at as u64
            ))
        };
        if nesting.deepest > DEEPEST {
            Err(refusal())
        } else {
            Ok(())
        }
    }

    /// Reads on until the value is whole, and steps over it if it could be parsed.
    fn attempt(&mut self, read: &mut impl FnMut(&[u8]) -> Element) -> Element {
        loop {
            let rest = &self.buffer[self.at..];
            let mut nesting = Nesting::default();
            let result = read(rest)?;
            let seen = &rest[..*result.as_ref().unwrap_or(&rest.len().min(WINDOW_BYTES))];
            if result.is_err() || may_be_too_deep(seen) {
                nesting.advance(seen);
                self.check_depth(&nesting)?;
            }
            self.at += result.as_ref().unwrap_or(&0);
            if !(result.as_ref().is_err_and(serde_json::Error::is_eof) && self.grow()?) {
                return Ok(result);
            }
        }
    }

    /// Hands each element of a list to `read`. One that cannot be parsed is counted, and the list
    /// goes on at the next object that has `key`.
    pub fn records(
        &mut self,
        key: &str,
        mut read: impl FnMut(&[u8]) -> Element,
    ) -> Result<(), ReadError> {
        self.list(|stream| stream.record(key, &mut read))
    }

    fn record(
        &mut self,
        key: &str,
        read: &mut impl FnMut(&[u8]) -> Element,
    ) -> Result<(), ReadError> {
        match self.attempt(read)? {
            Ok(_) => Ok(()),
            Err(cause) if cause.is_eof() => {
                self.stop_at_cut();
                Ok(())
            }
            Err(cause) => self.recover(key, cause.is_data(), read),
        }
    }

    fn stop_at_cut(&mut self) {
        self.is_cut = true;
        self.at = self.buffer.len();
    }

    fn recover(
        &mut self,
        key: &str,
        is_valid_json: bool,
        read: &mut impl FnMut(&[u8]) -> Element,
    ) -> Result<(), ReadError> {
        if self.buffer.len() - self.at < WINDOW_BYTES / 2 {
            self.grow()?;
        }
        let rest = &self.buffer[self.at..];
        let length = Nesting::default().advance(rest);
        if let Some(length) = length
            && read(mended(&rest[..length]).as_bytes())?.is_ok()
        {
            self.at += length;
            return Ok(());
        }
        let quoted_key = format!("\"{key}\"");
        let keys_in = |bytes: &[u8]| memchr::memmem::find_iter(bytes, &quoted_key).count();
        // A lost quote or bracket makes a record seem to end elsewhere.
        let stands_alone = length
            .is_some_and(|length| keys_in(&rest[..length]) <= 1 && ends_record(&rest[length..]));
        let next = if is_valid_json || stands_alone {
            None
        } else {
            next_record(rest, key)
        };
        let lost = next.map_or(1, |next| {
            keys_in(&rest[..next])
                .min(record_starts(&rest[..next]).count() + 1)
                .max(1)
        });
        self.warnings.add(BROKEN_RECORD, lost as u64, self.place());
        match next {
            Some(next) => {
                self.at += next;
                Ok(())
            }
            None => self.skip(),
        }
    }
}

/// Whether the end of the list or another object comes next.
fn ends_record(after: &[u8]) -> bool {
    match after.trim_ascii_start() {
        [b',', rest @ ..] => rest.trim_ascii_start().starts_with(b"{"),
        rest => rest.starts_with(b"]"),
    }
}

/// Where an object seems to follow another.
fn record_starts(bytes: &[u8]) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'{', bytes).filter(|&at| {
        let before = bytes[..at].trim_ascii_end().strip_suffix(b",");
        before.is_some_and(|before| before.trim_ascii_end().ends_with(b"}"))
    })
}

/// The first object with `key` that follows another, and is sound or can be mended.
fn next_record(bytes: &[u8], key: &str) -> Option<usize> {
    let has_key = |text: &[u8]| {
        parse::<serde_json::Map<_, _>>(text).map(|(record, _)| record.contains_key(key))
    };
    record_starts(bytes).find(|&at| {
        has_key(&bytes[at..]).unwrap_or_else(|_| {
            let near = &bytes[at..bytes.len().min(at + LONGEST_MENDED_BYTES)];
            let record = Nesting::default()
                .advance(near)
                .map(|length| mended(&near[..length]));
            record.is_some_and(|record| has_key(record.as_bytes()).unwrap_or(false))
        })
    })
}

/// `| 0x20` makes a square bracket a curly one. Counting is far quicker than following.
fn may_be_too_deep(value: &[u8]) -> bool {
    value.len() > 2 * DEEPEST && value.iter().filter(|&&byte| byte | 0x20 == b'{').count() > DEEPEST
}
