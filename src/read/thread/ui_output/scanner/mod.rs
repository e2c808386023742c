//! A JSON cursor that reads long lists of integers itself, and leaves all else to `serde_json`.
//!
//! Such lists are nearly all the bytes of a thread trace.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod token_row;

use serde::de::{DeserializeOwned, IgnoredAny};

use crate::read::digits::leading_number;
use crate::read::thread::folder::FileError;
use crate::read::whole_number::WholeNumber;

/// Any integer of this many digits fits an `i64`.
const SAFE_DIGITS: usize = 18;

pub struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            bytes: text.as_bytes(),
            at: 0,
        }
    }

    /// Reads any value through `serde_json`.
    pub fn value<T: DeserializeOwned>(&mut self) -> Result<T, FileError> {
        let mut values = serde_json::Deserializer::from_slice(&self.bytes[self.at..]).into_iter();
        let value = values
            .next()
            .ok_or(FileError::Cut)?
            .map_err(|_| self.fault_of_value())?;
        self.at += values.byte_offset();
        Ok(value)
    }

    pub fn skip(&mut self) -> Result<(), FileError> {
        self.value().map(|IgnoredAny| ())
    }

    /// Calls `member` at the value of each key. It must read or skip that value.
    pub fn object<E: From<FileError>>(
        &mut self,
        mut member: impl FnMut(&mut Self, &str) -> Result<(), E>,
    ) -> Result<(), E> {
        self.expect(b'{', "an object")?;
        let mut more = !self.take(b'}');
        while more {
            let key: String = self.value()?;
            self.expect(b':', "a colon")?;
            member(self, &key)?;
            more = self.continues(b'}')?;
        }
        Ok(())
    }

    /// Calls `item` at each item of a list, which may be `null`.
    #[inline]
    pub fn list(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Result<(), FileError>,
    ) -> Result<(), FileError> {
        if self.peek() == Some(b'n') {
            return self.value();
        }
        self.expect(b'[', "a list")?;
        let mut more = !self.take(b']');
        while more {
            item(self)?;
            more = self.continues(b']')?;
        }
        Ok(())
    }

    /// Reads a list that begins with `N` integers, and ignores any further columns.
    /// Any other value gives `None`, so that it costs one record and not the rest of the file.
    #[inline]
    pub fn row<const N: usize>(&mut self) -> Result<Option<[i64; N]>, FileError> {
        if let Some(row) = self.compact_row() {
            return Ok(Some(row));
        }
        self.or_skip(Self::spaced_row)
    }

    /// Like [`Self::row`] for each item of a list, and quicker for rows such as those of tokens.
    #[inline]
    pub fn token_rows(&mut self, mut visit: impl FnMut(Option<[i64; 5]>)) -> Result<(), FileError> {
        self.list(|scanner| {
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            {
                scanner.at += token_row::leading_rows(&scanner.bytes[scanner.at..], &mut |row| {
                    visit(Some(row))
                });
            }
            scanner.row().map(&mut visit)
        })
    }

    /// Skips the value, and gives `None`, if it is not what `read` expects.
    pub fn or_skip<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, FileError>,
    ) -> Result<Option<T>, FileError> {
        let start = self.at;
        read(self).map(Some).or_else(|_| {
            self.at = start;
            self.skip().map(|()| None)
        })
    }

    fn spaced_row<const N: usize>(&mut self) -> Result<[i64; N], FileError> {
        let mut row = [0; N];
        for (column, value) in row.iter_mut().enumerate() {
            if column == 0 {
                self.expect(b'[', "a row of numbers")?;
            } else {
                self.expect(b',', "another number")?;
            }
            *value = self.integer()?;
        }
        while self.continues(b']')? {
            if self.plain_integer().is_none() {
                self.skip()?;
            }
        }
        Ok(row)
    }

    pub fn integer(&mut self) -> Result<i64, FileError> {
        if let Some(value) = self.plain_integer() {
            return Ok(value);
        }
        let complaint = self.complaint("a whole number");
        self.value::<serde_json::Value>()?
            .whole_i64()
            .ok_or(complaint)
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\n' | b'\r' | b'\t') = self.bytes.get(self.at) {
            self.at += 1;
        }
        self.bytes.get(self.at).copied()
    }

    pub fn finish(mut self) -> Result<(), FileError> {
        self.peek()
            .map_or(Ok(()), |_| Err(self.complaint("the end of the file")))
    }

    /// A row exactly as the profiler writes it: `N` unsigned integers and no spaces.
    #[inline(always)]
    fn compact_row<const N: usize>(&mut self) -> Option<[i64; N]> {
        let window: &[u8; 256] = self.bytes[self.at..].first_chunk()?;
        let mut row = [0; N];
        let mut at = 0;
        for (column, value) in row.iter_mut().enumerate() {
            let (number, digits) = leading_number(&window[at + 1..]);
            if window[at] != if column == 0 { b'[' } else { b',' } || digits == 0 {
                return None;
            }
            *value = number.cast_signed();
            at += 1 + digits;
        }
        (window[at] == b']').then(|| {
            self.at += at + 1;
            row
        })
    }

    #[inline]
    fn plain_integer(&mut self) -> Option<i64> {
        self.peek();
        let mut value = 0_i64;
        let mut end = self.at;
        while let Some(digit @ b'0'..=b'9') = self.bytes.get(end) {
            value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
            end += 1;
        }
        let is_whole = !matches!(self.bytes.get(end), Some(b'.' | b'e' | b'E'));
        (is_whole && (1..=SAFE_DIGITS).contains(&(end - self.at))).then(|| {
            self.at = end;
            value
        })
    }

    /// Steps over a comma, or over the `close` that ends the list or object.
    #[inline]
    fn continues(&mut self, close: u8) -> Result<bool, FileError> {
        if self.take(b',') {
            Ok(true)
        } else {
            self.expect(close, "a comma or a closing bracket")
                .map(|()| false)
        }
    }

    #[inline]
    fn take(&mut self, byte: u8) -> bool {
        let found = self.bytes.get(self.at) == Some(&byte) || self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    #[inline]
    fn expect(&mut self, byte: u8, what: &str) -> Result<(), FileError> {
        if self.take(byte) {
            Ok(())
        } else {
            Err(self.complaint(what))
        }
    }

    /// Skipping takes a number that is cut after its sign for a wrong one; reading it does not.
    #[cold]
    fn fault_of_value(&self) -> FileError {
        match serde_json::from_slice::<serde_json::Value>(&self.bytes[self.at..]) {
            Err(error) if error.is_eof() => FileError::Cut,
            _ => FileError::Malformed(format!("unexpected value after byte {}", self.at)),
        }
    }

    #[cold]
    fn complaint(&self, expected: &str) -> FileError {
        if self.at >= self.bytes.len() {
            return FileError::Cut;
        }
        FileError::Malformed(format!("expected {expected} at byte {}", self.at))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::{Value, json};

    use super::*;

    fn scan(text: &str) -> Result<Vec<[i64; 3]>, FileError> {
        let mut rows = Vec::new();
        let mut scanner = Scanner::new(text);
        scanner.object(|scanner, key| match key {
            "rows" => {
                scanner.list(|scanner| scanner.row().map(|row| rows.push(row.unwrap_or([-1; 3]))))
            }
            _ => scanner.skip(),
        })?;
        scanner.finish().map(|()| rows)
    }

    fn document() -> impl Strategy<Value = String> {
        let number = || prop_oneof![6 => 0..100_000_i64, 1 => any::<i64>(), 1 => (0..63_u32).prop_map(|bit| 1 << bit)];
        let extra = prop_oneof![6 => Just(None), 1 => Just(Some(json!(7))), 1 => Just(Some(json!({"a": ["]", 1.5]})))];
        let row = ([number(), number(), number()], extra).prop_map(|(row, extra)| {
            row.into_iter()
                .map(Value::from)
                .chain(extra)
                .collect::<Value>()
        });
        (prop::collection::vec(row, 0..60), any::<bool>(), ".*").prop_map(
            |(rows, indented, text)| {
                let document = json!({"before": text, "rows": rows, "after": {"rows": null}});
                if indented {
                    format!("{document:#}")
                } else {
                    document.to_string()
                }
            },
        )
    }

    fn digits(most: usize) -> impl Strategy<Value = String> {
        prop::string::string_regex(&format!("[0-9]{{1,{most}}}")).unwrap()
    }

    proptest! {
        #[test]
        fn agrees_with_serde_json(text in document()) {
            let parsed: Value = serde_json::from_str(&text).unwrap();
            let rows = parsed["rows"].as_array().unwrap().iter();
            let expected: Vec<_> = rows.map(|row| [0, 1, 2].map(|column| row[column].as_i64().unwrap())).collect();
            prop_assert_eq!(scan(&text).unwrap(), expected);
        }

        #[test]
        fn rows_of_tokens_read_like_any_rows_even_if_damaged(
            rows in prop::collection::vec((digits(18), prop::array::uniform4(prop_oneof![5 => digits(3), 1 => digits(10)])), 0..30),
            damage in prop::option::of((any::<prop::sample::Index>(), "[-0-9,.e/: \\[\\]é]{0,2}")),
        ) {
            let rows = Vec::from_iter(rows.iter().map(|(time, rest)| format!("[{time},{}]", rest.join(","))));
            let mut text = format!("[{}]", rows.join(","));
            if let Some((at, bytes)) = damage {
                let at = at.index(text.len());
                text.replace_range(at..=at, &bytes);
            }
            let mut found = Vec::new();
            let mut expected = Vec::new();
            let outcome = Scanner::new(&text).token_rows(|row| found.push(row));
            let plainly = Scanner::new(&text).list(|it| it.or_skip(Scanner::spaced_row).map(|row| expected.push(row)));
            prop_assert_eq!((found, format!("{outcome:?}")), (expected, format!("{plainly:?}")));
        }

        #[test]
        fn a_document_cut_anywhere_is_called_cut(text in document(), at in any::<prop::sample::Index>()) {
            let result = scan(&text[..text.floor_char_boundary(at.index(text.len()))]);
            prop_assert!(matches!(result, Err(FileError::Cut)), "{:?}", result);
        }
    }

    #[test]
    fn takes_null_for_no_rows_and_whole_floats_for_integers() {
        assert!(scan(r#"{"rows": null}"#).unwrap().is_empty());
        assert_eq!(
            scan(r#"{"rows": [[40.0, 1e3, -2]]}"#).unwrap(),
            [[40, 1000, -2]]
        );
    }

    #[test]
    fn a_value_that_is_no_row_costs_only_itself() {
        for odd in [
            "[1,2.5,3]",
            "[1,2]",
            "[1,2,99999999999999999999]",
            "[1,null,3]",
            "null",
            "7",
        ] {
            assert_eq!(
                scan(&format!(r#"{{"rows":[{odd},[4,5,6]]}}"#)).unwrap(),
                [[-1; 3], [4, 5, 6]]
            );
        }
    }

    #[test]
    fn names_the_byte_at_which_json_ends() {
        for (text, message) in [
            (
                r#"{"rows":[[1,2,3]x]}"#,
                "is damaged: expected a comma or a closing bracket at byte 16",
            ),
            (
                r#"{"rows":[[1,x,3]]}"#,
                "is damaged: unexpected value after byte 9",
            ),
            (
                r#"{"rows":[]}{}"#,
                "is damaged: expected the end of the file at byte 11",
            ),
        ] {
            assert_eq!(scan(text).unwrap_err().to_string(), message);
        }
    }
}
