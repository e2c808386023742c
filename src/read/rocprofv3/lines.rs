//! Splitting the lines of a CSV file into rows. The profiler escapes nothing in a name, so a
//! standard parser would lose its place.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use super::layout::{Layout, Table};
use crate::read::system::file_name;
use crate::read::{ReadError, bytes};
use crate::trace::system::lossy;
use crate::trace::{Problem, Progress, Warnings};

const MOST_LINES_IN_A_ROW: usize = 64;
const LONGEST_LINE_BYTES: u64 = 16 << 20;
/// A spreadsheet keeps 15 digits. So many longer times in a row do not end in 0 by chance.
const ROUND_TIMES_BY_CHANCE: u64 = 6;

const UNFIT_ROW: Problem = Problem {
    kind: "unfit_row",
    effect: "Lines that do not fit their header, or whose times are not whole numbers, were left out",
    remedy: "The file may be cut short, or have been edited.",
};
const ROUNDED_TIMES: Problem = Problem {
    kind: "rounded_times",
    effect: "Times of over 15 digits all end in 0, so a spreadsheet has probably rounded them",
    remedy: "Open the profiler's own file for exact durations.",
};

#[derive(Clone, Copy)]
pub struct Row<'a> {
    line: &'a [u8],
    fields: &'a [Range<usize>],
    layout: &'a Layout,
    /// Of its last line, from 1.
    pub number: usize,
}

impl<'a> Row<'a> {
    /// Empty for a column that the table lacks.
    #[inline]
    fn bytes(self, column: Option<usize>) -> &'a [u8] {
        let field = column.map_or(&[][..], |column| self.line[self.fields[column].clone()].trim_ascii());
        field.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")).unwrap_or(field)
    }

    pub fn text(self, column: Option<usize>) -> Cow<'a, str> {
        let text = lossy(self.bytes(column));
        if self.layout.doubles_quotes && text.contains("\"\"") {
            text.replace("\"\"", "\"").into()
        } else {
            text
        }
    }

    /// Any 64 bits, in decimal or after `0x`. A script may have added `.0`.
    #[inline]
    pub fn int(self, column: Option<usize>) -> Option<i64> {
        let field = self.bytes(column);
        if let Some(hex) = field.strip_prefix(b"0x") {
            return u64::from_str_radix(str::from_utf8(hex).ok()?, 16).ok().map(u64::cast_signed);
        }
        let digits = Some(field.strip_suffix(b".0").unwrap_or(field)).filter(|digits| !digits.is_empty())?;
        let add = |value: u64, digit: &u8| {
            value.checked_mul(10)?.checked_add(digit.checked_sub(b'0').filter(|&it| it < 10)?.into())
        };
        // Nineteen digits cannot overflow, and need no check each.
        let (safe, rest) = digits.split_at(digits.len().min(19));
        let is_number = safe.iter().fold(true, |all, digit| all & digit.is_ascii_digit());
        let head =
            is_number.then(|| safe.iter().fold(0, |value, digit| value * 10 + u64::from(digit - b'0')))?;
        rest.iter().try_fold(head, add).map(u64::cast_signed)
    }

    /// Where fields are not parted by commas, a comma is the decimal point.
    pub fn real(self, column: Option<usize>) -> Option<f64> {
        let text = self.text(column);
        let text = if self.layout.delimiter == b';' { text.replace(',', ".").into() } else { text };
        text.parse().ok().filter(|value: &f64| value.is_finite())
    }
}

struct Splitter<'a> {
    layout: &'a Layout,
    /// The columns that may hold anything.
    free: Option<Range<usize>>,
    times: Vec<usize>,
    fields: Vec<Range<usize>>,
}

impl Splitter<'_> {
    fn fits(&mut self, line: &[u8]) -> bool {
        (self.split_at_quotes(line) && self.has_times(line))
            || (self.split_from_both_ends(line) && self.has_times(line))
    }

    fn row<'a>(&'a self, line: &'a [u8], number: usize) -> Row<'a> {
        Row { line, fields: &self.fields, layout: self.layout, number }
    }

    fn has_times(&self, line: &[u8]) -> bool {
        self.times.iter().all(|&column| self.row(line, 0).int(Some(column)).is_some())
    }

    /// A quoted field ends at the first quote before a delimiter. That is right for nearly every row.
    fn split_at_quotes(&mut self, line: &[u8]) -> bool {
        let (delimiter, mut start) = (self.layout.delimiter, 0);
        self.fields.clear();
        while start <= line.len() {
            let rest = &line[start..];
            let length = if rest.first() == Some(&b'"') {
                let closes = |&(nth, at): &(usize, usize)| {
                    at > 0
                        && rest.get(at + 1).is_none_or(|&next| next == delimiter)
                        && (nth % 2 == 1 || !self.layout.doubles_quotes)
                };
                let Some((_, at)) = memchr::memchr_iter(b'"', rest).enumerate().find(closes) else {
                    return false;
                };
                at + 1
            } else {
                rest.iter().position(|&byte| byte == delimiter).unwrap_or(rest.len())
            };
            self.fields.push(start..start + length);
            start += length + 1;
        }
        self.fields.len() == self.layout.columns.len()
    }

    fn split_from_both_ends(&mut self, line: &[u8]) -> bool {
        let (Some(free), count) = (self.free.clone(), self.layout.columns.len()) else { return false };
        let mut start = 0;
        self.fields.clear();
        for end in memchr::memchr_iter(self.layout.delimiter, line).chain([line.len()]) {
            self.fields.push(std::mem::replace(&mut start, end + 1)..end);
        }
        let Some(excess) = self.fields.len().checked_sub(count) else { return false };
        let text = self.fields[free.start].start..self.fields[free.end - 1 + excess].end;
        let seam = memchr::memmem::find(&line[text.clone()], &[b'"', self.layout.delimiter, b'"'])
            .map(|at| text.start + at + 1);
        let parts = match (free.len(), seam) {
            (1, _) => vec![text.clone()],
            (_, Some(seam)) => vec![text.start..seam, seam + 1..text.end],
            _ => return false,
        };
        self.fields.splice(free.start..free.end + excess, parts);
        text.len() >= 2 && line[text.start] == b'"' && line[text.end - 1] == b'"'
    }
}

pub fn for_each_row(
    path: &Path,
    layout: &Layout,
    warnings: &Warnings,
    progress: &Progress,
    mut visit: impl FnMut(Row<'_>) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    let free = match layout.table {
        Table::Samples => layout
            .column("instruction")
            .map(|first| first..first + 2)
            .filter(|it| layout.column("instruction_comment") == Some(it.start + 1)),
        _ => layout.column("kernel_name function name").map(|only| only..only + 1),
    };
    let times = ["start_timestamp", "end_timestamp", "sample_timestamp"]
        .into_iter()
        .filter_map(|name| layout.column(name))
        .collect();
    let mut splitter = Splitter { layout, free, times, fields: Vec::new() };
    let mut input = BufReader::with_capacity(1 << 16, bytes::open_text(path, progress)?);
    let (mut buffer, mut pending, mut pending_lines, mut round_times) =
        (Vec::new(), Vec::new(), Vec::new(), Some(0));
    let give_up = |lines: &mut Vec<usize>| {
        lines
            .drain(..)
            .for_each(|it| warnings.add(UNFIT_ROW, 1, format_args!("{}, line {it}", file_name(path))))
    };
    for number in 1.. {
        buffer.clear();
        if (&mut input)
            .take(LONGEST_LINE_BYTES)
            .read_until(b'\n', &mut buffer)
            .map_err(|cause| bytes::failure(path, cause))?
            == 0
        {
            break;
        }
        let mut line = buffer.strip_suffix(b"\n").unwrap_or(&buffer);
        line = line.strip_suffix(b"\r").unwrap_or(line);
        let is_blank =
            line.iter().all(|&byte| byte == layout.delimiter || byte == b'"' || byte.is_ascii_whitespace());
        if number <= layout.header_line + 1 || (is_blank && pending_lines.is_empty()) {
            continue;
        } else if is_blank || !splitter.fits(line) {
            check_rounding(path, &mut splitter, line, number)?;
            if pending_lines.is_empty() || pending_lines.len() >= MOST_LINES_IN_A_ROW {
                give_up(&mut pending_lines);
                pending.clear();
            }
            pending
                .extend((!pending_lines.is_empty()).then_some(b'\n').into_iter().chain(line.iter().copied()));
            pending_lines.push(number);
            if !splitter.fits(&pending) {
                continue;
            }
            pending_lines.clear();
            line = &pending;
        }
        give_up(&mut pending_lines);
        let row = splitter.row(line, number);
        let is_round = |&column: &usize| {
            row.int(Some(column)).is_some_and(|time| time >= 10_i64.pow(15) && time % 10 == 0)
        };
        round_times = round_times
            .filter(|_| splitter.times.iter().all(is_round))
            .map(|count| count + splitter.times.len() as u64);
        visit(row)?;
    }
    give_up(&mut pending_lines);
    // Some clocks tick in tens, and a spreadsheet does not keep the profiler's own quoting.
    let may_be_resaved = layout.doubles_quotes && !layout.is_converted;
    warnings.add(
        ROUNDED_TIMES,
        round_times.filter(|&count| count >= ROUND_TIMES_BY_CHANCE && may_be_resaved).unwrap_or(0),
        file_name(path),
    );
    Ok(())
}

/// Of a time such as 1.23457E+14, nothing of use is left.
fn check_rounding(
    path: &Path,
    splitter: &mut Splitter<'_>,
    line: &[u8],
    number: usize,
) -> Result<(), ReadError> {
    let row = splitter.split_at_quotes(line).then(|| splitter.row(line, number));
    let is_rounded =
        |row: &Row<'_>, column| row.real(column).is_some() && row.text(column).contains(['e', 'E']);
    match row.and_then(|row| {
        Some(row.text(splitter.times.iter().map(|&it| Some(it)).find(|&it| is_rounded(&row, it))?))
    }) {
        Some(time) => Err(ReadError::Refused {
            path: path.into(),
            cause: format!(
                "line {number} has the time {time}, which a spreadsheet has rounded. Open the profiler's own file"
            ),
        }),
        None => Ok(()),
    }
}
