//! The CSV files of a workload, parsed in pieces on all cores.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use csv::ByteRecord;
use rayon::prelude::*;

use crate::read::bytes;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::numbers::{Ambiguous, NumberStyle};
use crate::read::paths::file_name;
use crate::read::system::csv::UNFIT_ROW;
use crate::trace::system::lossy;
use crate::trace::{Progress, Warnings};

const PIECE_BYTES: u64 = 1 << 20;
const LONGEST_LINE_BYTES: u64 = 16 << 20;
/// A spreadsheet may have put a title above the header.
const LINES_SEARCHED: usize = 8;
/// With fewer before its exponent, a time has been rounded for display.
const LEAST_DIGITS_OF_A_TIME: usize = 12;

pub struct CsvFile<'a> {
    pub path: &'a Path,
    pub titles: Vec<String>,
    delimiter: u8,
    numbers: NumberStyle,
    /// What follows the header.
    rest: Box<dyn BufRead + 'a>,
}

fn csv_reader(text: &[u8], delimiter: u8) -> csv::Reader<&[u8]> {
    csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text)
}

fn is_named(title: &str, names: &str) -> bool {
    names
        .split(' ')
        .any(|name| title.replace(' ', "_").eq_ignore_ascii_case(name))
}

impl<'a> CsvFile<'a> {
    /// Its header is the first line with a column of one of these names, which spaces part.
    pub fn open(path: &'a Path, needed: &str, progress: &'a Progress) -> Result<Self, ReadError> {
        let head = Head::of(path)?;
        if head.0.trim_ascii().is_empty() {
            return Err(ReadError::Empty(path.into()));
        }
        let mut rest = BufReader::new(bytes::open_text(path, progress)?);
        for _ in 0..LINES_SEARCHED {
            let mut line = Vec::new();
            read_line(&mut rest, &mut line, path)?;
            if line.trim_ascii().contains(&b'\r') {
                return Err(refusal(
                    path,
                    "its lines end in a carriage return alone. Save it with LF or CRLF line ends",
                ));
            }
            for &delimiter in b",;\t|" {
                let header = csv_reader(&line, delimiter)
                    .into_byte_records()
                    .flatten()
                    .next()
                    .unwrap_or_default();
                let titles = Vec::from_iter(
                    header
                        .iter()
                        .map(|title| lossy(title).trim().trim_matches('"').to_owned()),
                );
                if titles.iter().any(|title| is_named(title, needed)) {
                    let numbers = NumberStyle::of(&head.0, delimiter);
                    return Ok(Self {
                        path,
                        titles,
                        delimiter,
                        numbers,
                        rest: Box::new(rest),
                    });
                }
            }
        }
        Err(refusal(
            path,
            format!("it lacks the column {}", needed.replace(' ', " or ")),
        ))
    }

    /// That of the first of these names, parted by spaces, that the table has.
    pub fn column(&self, names: &str) -> Option<usize> {
        names
            .split(' ')
            .find_map(|name| self.titles.iter().position(|title| is_named(title, name)))
    }

    /// `add` puts a row into its piece, and says whether it was fit. `take` gets the pieces in order.
    pub fn read<Piece: Default + Send>(
        mut self,
        warnings: &Warnings,
        add: impl Fn(&mut Piece, Row<'_>) -> Result<bool, ReadError> + Sync,
        mut take: impl FnMut(Piece),
    ) -> Result<(), ReadError> {
        let Self {
            path,
            delimiter,
            numbers,
            ..
        } = self;
        let width = self.titles.len();
        let parse = |text: &Vec<u8>| {
            let mut piece = Piece::default();
            let mut reader = csv_reader(text, delimiter);
            let mut record = ByteRecord::new();
            while reader
                .read_byte_record(&mut record)
                .map_err(|cause| refusal(path, cause))?
            {
                let is_blank = record.as_slice().trim_ascii().is_empty();
                let row = Row {
                    record: &record,
                    numbers,
                    path,
                };
                if !is_blank && (record.len() != width || !add(&mut piece, row)?) {
                    warnings.add(UNFIT_ROW, 1, file_name(path));
                }
            }
            Ok(piece)
        };
        loop {
            let texts = self.next_texts(4 * rayon::current_num_threads())?;
            if texts.is_empty() {
                return Ok(());
            }
            let pieces: Result<Vec<Piece>, ReadError> = texts.par_iter().map(parse).collect();
            pieces?.into_iter().for_each(&mut take);
        }
    }

    /// Each ends with a line.
    fn next_texts(&mut self, most: usize) -> Result<Vec<Vec<u8>>, ReadError> {
        let mut texts = Vec::new();
        while texts.len() < most {
            let mut text = Vec::with_capacity(2 * PIECE_BYTES as usize);
            let read = (&mut self.rest).take(PIECE_BYTES).read_to_end(&mut text);
            if read.map_err(|cause| bytes::failure(self.path, cause))? == 0 {
                break;
            }
            read_line(&mut self.rest, &mut text, self.path)?;
            texts.push(text);
        }
        Ok(texts)
    }

    /// The first row that fits, by its titles in lower case. Numbers are written plainly.
    pub fn first_row(self, warnings: &Warnings) -> Result<Vec<(String, String)>, ReadError> {
        let path = self.path;
        let titles = Vec::from_iter(
            self.titles
                .iter()
                .map(|title| title.to_lowercase().replace(' ', "_")),
        );
        let add = |first: &mut Vec<String>, row: Row<'_>| {
            for column in (0..titles.len()).map(Some).skip(first.len()) {
                first.push(row.number(column)?.map_or_else(
                    || row.text(column).into_owned(),
                    |number| number.to_string(),
                ));
            }
            Ok(true)
        };
        let mut rows = Vec::new();
        self.read(warnings, add, |first| rows.push(first))?;
        let first = rows
            .into_iter()
            .find(|row| !row.is_empty())
            .ok_or_else(|| refusal(path, "it has no row that fits its header"))?;
        Ok(titles.into_iter().zip(first).collect())
    }
}

fn read_line(input: &mut impl BufRead, text: &mut Vec<u8>, path: &Path) -> Result<(), ReadError> {
    let read = input.take(LONGEST_LINE_BYTES).read_until(b'\n', text);
    if read.map_err(|cause| bytes::failure(path, cause))? as u64 == LONGEST_LINE_BYTES {
        return Err(refusal(path, "a line is longer than 16 MiB"));
    }
    Ok(())
}

pub fn refusal(path: &Path, cause: impl ToString) -> ReadError {
    ReadError::Refused {
        path: path.into(),
        cause: cause.to_string(),
    }
}

/// A column that the table lacks is `None`, and reads as empty.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    record: &'a ByteRecord,
    numbers: NumberStyle,
    path: &'a Path,
}

impl<'a> Row<'a> {
    #[inline]
    pub fn bytes(self, column: Option<usize>) -> &'a [u8] {
        column.map_or(&[], |column| self.record[column].trim_ascii())
    }

    pub fn text(self, column: Option<usize>) -> Cow<'a, str> {
        lossy(self.bytes(column))
    }

    /// `None` for what is no finite number.
    #[inline]
    pub fn number(self, column: Option<usize>) -> Result<Option<f64>, ReadError> {
        if let Some(whole) = plain_whole(self.bytes(column)) {
            return Ok(Some(whole as f64));
        }
        let text = self.text(column);
        self.numbers.real(&text).map_err(|Ambiguous| {
            let cause = format!(
                "it has the number {text}, and nothing shows whether that mark parts thousands or decimals. \
                 Save the file with a decimal point and without grouping"
            );
            refusal(self.path, cause)
        })
    }

    /// From one column of times to another. An `f64` alone would lose their last digits.
    pub fn duration(
        self,
        start: Option<usize>,
        end: Option<usize>,
    ) -> Result<Option<f64>, ReadError> {
        let exact = |column| {
            plain_whole(self.bytes(column)).or_else(|| self.numbers.whole(&self.text(column)))
        };
        if let Some((start, end)) = exact(start).zip(exact(end)) {
            return Ok(end.checked_sub(start).map(|duration| duration as f64));
        }
        if self.has_rounded_time(start) {
            return Ok(None);
        }
        Ok(self
            .number(start)?
            .zip(self.number(end)?)
            .map(|(start, end)| end - start))
    }

    /// As in `8.1097E+14`, of which nothing of use is left.
    pub fn has_rounded_time(self, column: Option<usize>) -> bool {
        let field = self.bytes(column);
        let exponent = field
            .iter()
            .position(|byte| byte.eq_ignore_ascii_case(&b'e'));
        field.first().is_some_and(u8::is_ascii_digit)
            && exponent.is_some_and(|at| at < LEAST_DIGITS_OF_A_TIME)
    }
}

/// Nearly every value is digits, with `.0` after them or not.
#[inline]
fn plain_whole(field: &[u8]) -> Option<u64> {
    let digits = field.strip_suffix(b".0").unwrap_or(field);
    let is_plain = (1..=19).contains(&digits.len()) && digits.iter().all(u8::is_ascii_digit);
    is_plain.then(|| {
        digits
            .iter()
            .fold(0, |value, digit| value * 10 + u64::from(digit - b'0'))
    })
}
