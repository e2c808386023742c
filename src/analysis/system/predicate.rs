//! A filter made ready for millions of rows: each text is tested once.

use multiversion::multiversion;
use rayon::prelude::*;

use super::batch::Batch;
use super::column::Column;
use super::filter::{Filter, Test};
use super::row::{Cell, Cells, EventRow};
use crate::trace::{BLOCK_ROWS, RowSet, bits, rows_where};

pub(super) enum Predicate<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// By [`Cells::text_index`].
    Texts(Column, Vec<bool>),
    Figure(Column, &'a Test),
}

impl<'a> Predicate<'a> {
    pub const ALL: Self = Self::All(Vec::new());

    pub fn new(filter: &'a Filter, cells: Cells<'_>) -> Self {
        let each = |parts: &'a [Filter]| parts.iter().map(|part| Self::new(part, cells)).collect();
        match filter {
            Filter::All(parts) => Self::All(each(parts)),
            Filter::Any(parts) => Self::Any(each(parts)),
            Filter::Not(inner) => Self::Not(Box::new(Self::new(inner, cells))),
            Filter::Test(column, test) if column.is_text() => Self::Texts(
                *column,
                cells
                    .texts(*column)
                    .into_par_iter()
                    .map(|text| test.passes(Cell::Text(text)))
                    .collect(),
            ),
            Filter::Test(column, test) => Self::Figure(*column, test),
        }
    }

    /// Those of `rows` that pass. [`Self::passes`] is its slow twin.
    pub fn rows(&self, batch: &Batch<'_>, rows: RowSet, cells: &Cells<'_>) -> RowSet {
        match self {
            _ if rows == 0 => 0,
            Self::All(parts) => parts
                .iter()
                .fold(rows, |rows, part| part.rows(batch, rows, cells)),
            Self::Any(parts) => parts.iter().fold(0, |passed, part| {
                passed | part.rows(batch, rows & !passed, cells)
            }),
            Self::Not(inner) => rows & !inner.rows(batch, rows, cells),
            Self::Texts(Column::Name, passing) => rows & rows_listed(&batch.columns.name, passing),
            Self::Texts(Column::Domain, passing) => {
                rows & rows_listed(&batch.columns.class, passing)
            }
            // The other texts are those of the track.
            Self::Texts(..) => {
                if self.passes(&batch.row(0), cells) {
                    rows
                } else {
                    0
                }
            }
            Self::Figure(
                Column::Amount,
                Test::Number {
                    accepted,
                    floor,
                    value,
                },
            ) if batch.is_all_measured => {
                let [less, equal, greater] = *accepted;
                let on_the_floor = if value.fract() == 0.0 { equal } else { less };
                let floor = (*floor).clamp(i64::MIN.into(), i64::MAX.into()) as i64;
                rows & rows_compared(
                    &batch.columns.duration,
                    floor,
                    [less, on_the_floor, greater],
                )
            }
            Self::Figure(..) => bits(rows).fold(0, |passed, row| {
                passed | RowSet::from(self.passes(&batch.row(row), cells)) << row
            }),
        }
    }

    #[inline]
    pub fn passes(&self, row: &EventRow, cells: &Cells<'_>) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.passes(row, cells)),
            Self::Any(parts) => parts.iter().any(|part| part.passes(row, cells)),
            Self::Not(inner) => !inner.passes(row, cells),
            Self::Texts(column, passing) => {
                passing.get(cells.text_index(row, *column)) == Some(&true)
            }
            Self::Figure(column, test) => test.passes(cells.of(row, *column)),
        }
    }
}

/// The rows whose value is a position at which `passing` is true.
#[inline]
pub(super) fn rows_listed(values: &[u64; BLOCK_ROWS], passing: &[bool]) -> RowSet {
    rows_where(|row| {
        passing
            .get(values[row] as usize)
            .is_some_and(|&passes| passes)
    })
}

#[multiversion(targets("x86_64+avx2"))]
fn rows_compared(values: &[u64; BLOCK_ROWS], limit: i64, accepted: [bool; 3]) -> RowSet {
    let [less, equal, greater] = accepted;
    rows_where(|row| {
        let value = values[row].cast_signed();
        less & (value < limit) | equal & (value == limit) | greater & (value > limit)
    })
}
