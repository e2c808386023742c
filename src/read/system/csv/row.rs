//! One row of a CSV file, and its fields as texts and numbers.

use std::borrow::Cow;
use std::ops::Range;
use std::path::Path;

use super::layout::Layout;
use crate::read::error::ReadError;
use crate::read::numbers::{Ambiguous, NumberStyle};
use crate::read::paths::file_name;
use crate::read::system::exported::unguarded;
use crate::trace::system::lossy;

/// What all rows of a file share.
pub(super) struct CsvFile<'a> {
    pub path: &'a Path,
    pub layout: &'a Layout,
    pub numbers: NumberStyle,
}

#[derive(Clone, Copy)]
pub struct CsvRow<'a> {
    pub(super) line: &'a [u8],
    pub(super) fields: &'a [Range<usize>],
    pub(super) csv_file: &'a CsvFile<'a>,
    /// Of its last line, from 1.
    pub(super) number: usize,
}

impl<'a> CsvRow<'a> {
    /// Names it in a warning.
    pub fn place(self) -> String {
        format!("{}, line {}", file_name(self.csv_file.path), self.number)
    }

    /// `cause` follows the number of its line.
    pub fn refusal(self, cause: impl std::fmt::Display) -> ReadError {
        ReadError::Refused {
            path: self.csv_file.path.into(),
            cause: format!("line {} {cause}", self.number),
        }
    }

    /// Empty for a column that the table lacks.
    #[inline]
    fn bytes(self, column: Option<usize>) -> &'a [u8] {
        let field = column.map_or(&[][..], |column| {
            self.line[self.fields[column].clone()].trim_ascii()
        });
        field
            .strip_prefix(b"\"")
            .and_then(|rest| rest.strip_suffix(b"\""))
            .unwrap_or(field)
    }

    pub fn text(self, column: Option<usize>) -> Cow<'a, str> {
        let layout = self.csv_file.layout;
        let mut text = lossy(self.bytes(column));
        if text.contains('"') && (layout.doubles_quotes || has_doubled_quotes(&text)) {
            text = text.replace("\"\"", "\"").into();
        }
        if layout.is_export
            && let Some(name) = unguarded(&text)
        {
            text = name.to_owned().into();
        }
        text
    }

    /// Any 64 bits, in decimal or after `0x`.
    #[inline]
    pub fn int(self, column: Option<usize>) -> Option<i64> {
        let field = Some(self.bytes(column)).filter(|field| !field.is_empty())?;
        // Nineteen digits cannot overflow, and need no check each.
        if field.len() <= 19
            && field
                .iter()
                .fold(true, |all, digit| all & digit.is_ascii_digit())
        {
            return Some(
                field
                    .iter()
                    .fold(0, |value, digit| value * 10 + u64::from(digit - b'0'))
                    .cast_signed(),
            );
        }
        self.int_in_other_form(field)
    }

    #[cold]
    fn int_in_other_form(self, field: &[u8]) -> Option<i64> {
        let text = str::from_utf8(field)
            .ok()
            .filter(|text| text.starts_with(|first: char| first.is_ascii_digit()))?;
        let value = match text.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16).ok(),
            None => text
                .parse()
                .ok()
                .or_else(|| self.csv_file.numbers.whole(text)),
        };
        value.map(u64::cast_signed)
    }

    /// `None` for what is no finite number.
    pub fn real(self, column: Option<usize>) -> Result<Option<f64>, ReadError> {
        let text = lossy(self.bytes(column));
        self.csv_file.numbers.real(&text).map_err(|Ambiguous| {
            self.refusal(format_args!(
                "has the number {text}, and nothing shows whether that mark parts thousands or decimals. \
                 Save the file with a decimal point and without grouping"
            ))
        })
    }
}

/// A script that quotes all text leaves a file that looks like the profiler's own, but for its
/// doubled quotes. The profiler's names have a pair only as an empty string, as in `f("")` or
/// `operator""_ms`.
fn has_doubled_quotes(text: &str) -> bool {
    if text.replace("\"\"", "").contains('"') {
        return false;
    }
    let is_empty_string = |(at, _): (usize, &str)| {
        let before = &text[..at];
        let after = &text[at + 2..];
        let stands_alone =
            before.ends_with(['(', '[', '=', ',', ' ']) && after.starts_with([')', ']', ',', ' ']);
        stands_alone || before.ends_with("operator")
    };
    !text.match_indices("\"\"").all(is_empty_string)
}
