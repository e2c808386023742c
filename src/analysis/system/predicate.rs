//! A filter made ready for millions of rows: each text is tested once.

use rayon::prelude::*;

use super::column::Column;
use super::filter::{Filter, Test};
use super::row::{Cell, Cells, EventRow};

pub(super) enum Predicate<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    /// By [`Cells::text_index`].
    Texts(Column, Vec<bool>),
    Figure(Column, &'a Test),
}

impl<'a> Predicate<'a> {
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
