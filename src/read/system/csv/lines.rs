//! Splitting the lines of a CSV file into rows. The profiler escapes nothing in a name, so a
//! standard parser would lose its place.

use std::io::{BufRead, BufReader, Read};
use std::ops::Range;
use std::path::Path;

use super::layout::{Layout, Table};
use super::row::{CsvFile, CsvRow};
use crate::read::bytes;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::numbers::NumberStyle;
use crate::read::paths::file_name;
use crate::read::system::json_stream::CUT_FILE;
use crate::trace::system::Sketch;
use crate::trace::{Problem, Progress, Warnings};

/// With its times, these tell a record from all others.
const TELLING_COLUMNS: [&str; 4] = [
    "kernel_name kernelname function direction operation instruction",
    "counter_name",
    "agent_id gpu-id gpu_id",
    "process_id pid",
];
const MOST_LINES_IN_A_ROW: usize = 64;
const LONGEST_LINE_BYTES: u64 = 16 << 20;
/// A spreadsheet keeps so many digits of a number.
const KEPT_DIGITS: u32 = 15;
/// So many longer times in a row do not end in 0 by chance.
const ROUND_TIMES_BY_CHANCE: u64 = 6;
const TIME_COLUMNS: [&str; 7] = [
    "start_timestamp",
    "end_timestamp",
    "sample_timestamp",
    "stop_timestamp",
    "timestamp",
    "beginns",
    "endns",
];
/// What people call a row of sums.
const TOTALS: [&str; 8] = [
    "total",
    "totals",
    "total:",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "ergebnis",
];

pub const UNFIT_ROW: Problem = Problem {
    kind: "unfit_row",
    effect: "Lines that do not fit their header, or whose times are not whole numbers, were left out",
    remedy: "The file may be cut short, or have been edited.",
};
const ROUNDED_TIMES: Problem = Problem {
    kind: "rounded_times",
    effect: "Times of over 15 digits all end in 0, so a spreadsheet has probably rounded them",
    remedy: "Open the profiler's own file for exact durations.",
};

struct Splitter<'a> {
    csv_file: &'a CsvFile<'a>,
    layout: &'a Layout,
    /// The columns that may hold anything.
    free: Option<Range<usize>>,
    times: Vec<usize>,
    fields: Vec<Range<usize>>,
    /// Of the latest line that fits.
    latest_times: [i64; 2],
}

impl<'a> Splitter<'a> {
    fn new(csv_file: &'a CsvFile<'a>) -> Self {
        let layout = csv_file.layout;
        let free = match layout.table {
            Table::Samples => layout
                .column("instruction")
                .map(|first| first..first + 2)
                .filter(|it| layout.column("instruction_comment") == Some(it.start + 1)),
            _ => layout
                .column("kernel_name kernelname function name message")
                .map(|only| only..only + 1),
        };
        let times = TIME_COLUMNS
            .into_iter()
            .filter_map(|name| layout.column(name))
            .collect();
        Self {
            csv_file,
            layout,
            free,
            times,
            fields: Vec::new(),
            latest_times: [0; 2],
        }
    }

    fn fits(&mut self, line: &[u8]) -> bool {
        (self.split_at_quotes(line) && self.has_times(line))
            || (self.split_from_both_ends(line) && self.has_times(line))
    }

    fn row<'b>(&'b self, line: &'b [u8], number: usize) -> CsvRow<'b> {
        CsvRow {
            line,
            fields: &self.fields,
            csv_file: self.csv_file,
            number,
        }
    }

    fn has_times(&mut self, line: &[u8]) -> bool {
        for position in 0..self.times.len() {
            let Some(time) = self.row(line, 0).int(Some(self.times[position])) else {
                return false;
            };
            self.latest_times[position % 2] = time;
        }
        true
    }

    /// Whether the line is a spreadsheet's row of sums. Where names come first, only its figures
    /// can tell.
    fn is_row_of_totals(&self, line: &[u8]) -> bool {
        let is_mark = |byte: &u8| *byte == self.layout.delimiter || *byte == b'"';
        let Some(start) = line.iter().position(|byte| !is_mark(byte)) else {
            return false;
        };
        // This runs for every row, and nearly all begin with another letter.
        if !TOTALS
            .iter()
            .any(|word| word.as_bytes()[0].eq_ignore_ascii_case(&line[start]))
            && line[start] != b' '
        {
            return false;
        }
        let label = line[start..].split(is_mark).next().unwrap_or_default();
        is_label_of_totals(label) && self.free.as_ref().is_none_or(|free| free.start > 0)
    }

    /// A quoted field ends at the first quote before a delimiter. That is right for nearly every
    /// row.
    fn split_at_quotes(&mut self, line: &[u8]) -> bool {
        let delimiter = self.layout.delimiter;
        let mut start = 0;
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
                rest.iter()
                    .position(|&byte| byte == delimiter)
                    .unwrap_or(rest.len())
            };
            self.fields.push(start..start + length);
            start += length + 1;
        }
        self.fields.len() == self.layout.columns.len()
    }

    fn split_from_both_ends(&mut self, line: &[u8]) -> bool {
        let (Some(free), count) = (self.free.clone(), self.layout.columns.len()) else {
            return false;
        };
        let mut start = 0;
        self.fields.clear();
        for end in memchr::memchr_iter(self.layout.delimiter, line).chain([line.len()]) {
            self.fields
                .push(std::mem::replace(&mut start, end + 1)..end);
        }
        let Some(excess) = self.fields.len().checked_sub(count) else {
            return false;
        };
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

pub(super) fn is_label_of_totals(label: &[u8]) -> bool {
    TOTALS
        .iter()
        .any(|word| label.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
}

/// Returns a sketch of the rows that have times.
pub fn for_each_row(
    path: &Path,
    layout: &Layout,
    warnings: &Warnings,
    progress: &Progress,
    visit: impl FnMut(CsvRow<'_>) -> Result<(), ReadError>,
) -> Result<Sketch, ReadError> {
    let csv_file = CsvFile {
        path,
        layout,
        numbers: NumberStyle::of(&Head::of(path)?.0, layout.delimiter),
    };
    let input = BufReader::with_capacity(1 << 16, bytes::open_text(path, progress)?);
    read_rows(input, &csv_file, warnings, visit)
}

/// Lines that are no row by themselves, and may be one together because a name has line breaks.
#[derive(Default)]
struct Pending {
    text: Vec<u8>,
    numbers: Vec<usize>,
}

impl Pending {
    fn give_up(&mut self, path: &Path, warnings: &Warnings) {
        for number in self.numbers.drain(..) {
            warnings.add(
                UNFIT_ROW,
                1,
                format_args!("{}, line {number}", file_name(path)),
            );
        }
    }
}

fn has_odd_quotes(text: &[u8]) -> bool {
    memchr::memchr_iter(b'"', text).count() % 2 == 1
}

fn without_line_end(line: &[u8]) -> &[u8] {
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    line.strip_suffix(b"\r").unwrap_or(line)
}

fn read_rows(
    mut input: impl BufRead,
    csv_file: &CsvFile<'_>,
    warnings: &Warnings,
    mut visit: impl FnMut(CsvRow<'_>) -> Result<(), ReadError>,
) -> Result<Sketch, ReadError> {
    let CsvFile { path, layout, .. } = *csv_file;
    let mut splitter = Splitter::new(csv_file);
    let mut buffer = Vec::new();
    let mut pending = Pending::default();
    let mut round_times = Some(0);
    let mut ends_in_crlf = false;
    let mut ends_in_a_line = false;
    let mut sketch = Sketch::default();
    let telling_columns = TELLING_COLUMNS.map(|names| layout.column(names));
    for number in 1.. {
        buffer.clear();
        let read = (&mut input)
            .take(LONGEST_LINE_BYTES)
            .read_until(b'\n', &mut buffer);
        if read.map_err(|cause| bytes::failure(path, cause))? == 0 {
            break;
        }
        ends_in_a_line = !buffer.ends_with(b"\n");
        if number <= layout.header_line + 1 {
            ends_in_crlf = buffer.ends_with(b"\r\n");
            continue;
        }
        let mut line = without_line_end(&buffer);
        let is_blank = line
            .iter()
            .all(|&byte| byte == layout.delimiter || byte == b'"' || byte.is_ascii_whitespace());
        if pending.numbers.is_empty() && (is_blank || splitter.is_row_of_totals(line)) {
            continue;
        }
        // Where a name comes first, the end of one with a line break would pass for a row.
        let ends_a_name =
            !pending.numbers.is_empty() && has_odd_quotes(&pending.text) && has_odd_quotes(line);
        if is_blank || ends_a_name || !splitter.fits(line) {
            check_rounding(&mut splitter, line, number)?;
            if pending.numbers.is_empty() || pending.numbers.len() >= MOST_LINES_IN_A_ROW {
                pending.give_up(path, warnings);
                pending.text.clear();
            }
            // A carriage return belongs to the name, unless all lines of the file end so.
            pending.text.extend(if ends_in_crlf {
                line
            } else {
                buffer.strip_suffix(b"\n").unwrap_or(&buffer)
            });
            pending.text.push(b'\n');
            pending.numbers.push(number);
            if !splitter.fits(without_line_end(&pending.text)) {
                continue;
            }
            pending.numbers.clear();
        } else {
            pending.give_up(path, warnings);
            pending.text.clear();
        }
        if !pending.text.is_empty() {
            line = without_line_end(&pending.text);
        }
        let row = splitter.row(line, number);
        let is_round = |&column: &usize| row.int(Some(column)).is_some_and(has_lost_digits);
        round_times = round_times
            .filter(|_| splitter.times.iter().all(is_round))
            .map(|count| count + splitter.times.len() as u64);
        if !splitter.times.is_empty() {
            sketch.add(splitter.latest_times, || {
                telling_columns.map(|column| row.text(column))
            });
        }
        visit(row)?;
    }
    if ends_in_a_line && !pending.numbers.is_empty() {
        warnings.add(CUT_FILE, 1, file_name(path));
    }
    pending.give_up(path, warnings);
    // Some clocks tick in tens, and a spreadsheet does not keep the profiler's own quoting.
    let may_be_resaved = layout.doubles_quotes && !layout.is_converted && !layout.is_export;
    let suspect = round_times.filter(|&count| count >= ROUND_TIMES_BY_CHANCE && may_be_resaved);
    warnings.add(ROUNDED_TIMES, suspect.unwrap_or(0), file_name(path));
    Ok(sketch)
}

/// Whether it has more digits than a spreadsheet keeps, and all of those are 0.
fn has_lost_digits(time: i64) -> bool {
    let digits = time.checked_ilog10().map_or(0, |power| power + 1);
    digits > KEPT_DIGITS && time % 10_i64.pow(digits - KEPT_DIGITS) == 0
}

/// Of a time such as 1.23457E+14, nothing of use is left.
fn check_rounding(
    splitter: &mut Splitter<'_>,
    line: &[u8],
    number: usize,
) -> Result<(), ReadError> {
    if !splitter.split_at_quotes(line) {
        return Ok(());
    }
    let row = splitter.row(line, number);
    for column in splitter.times.iter().map(|&column| Some(column)) {
        let time = row.text(column);
        if time.contains(['e', 'E']) && row.real(column)?.is_some() {
            return Err(row.refusal(format_args!(
                "has the time {time}, which a spreadsheet has rounded. Open the profiler's own file"
            )));
        }
    }
    Ok(())
}
