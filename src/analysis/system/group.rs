//! The figures of a group of rows.

use super::column::{Column, Subject};
use super::row::{Cell, Cells, EventRow};
use crate::trace::system::RecordedStatistic;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Group {
    /// Stands for what all its rows share.
    pub first: EventRow,
    pub count: u64,
    /// Of amounts.
    pub total: i128,
    pub least: i64,
    pub most: i64,
    pub percent: f64,
    /// The profilers' own statistics may lack `least` and `most`, or the deviation.
    pub has_extremes: bool,
    has_deviation: bool,
    /// The sums are of differences from this, so that a small spread of large values is not lost.
    pivot: f64,
    sum: f64,
    squares: f64,
}

impl Group {
    #[inline]
    pub(super) fn of(row: EventRow, subject: Subject) -> Self {
        let amount = row.amount;
        let pivot = Cell::of_amount(subject, row.amount).as_f64();
        Self {
            first: row,
            count: 1,
            total: amount.into(),
            least: amount,
            most: amount,
            has_extremes: true,
            has_deviation: true,
            percent: 0.0,
            pivot,
            sum: 0.0,
            squares: 0.0,
        }
    }

    pub(super) fn of_recorded(row: &RecordedStatistic) -> Self {
        let count = row.calls as f64;
        let deviation = row.spread.and_then(|spread| spread.deviation);
        Self {
            first: EventRow {
                name: row.name,
                class: row.class,
                ..EventRow::default()
            },
            count: row.calls,
            total: row.total.into(),
            least: row.spread.map_or(0, |spread| spread.least),
            most: row.spread.map_or(0, |spread| spread.most),
            percent: 0.0,
            has_extremes: row.spread.is_some(),
            has_deviation: deviation.is_some(),
            pivot: row.total as f64 / count,
            sum: 0.0,
            squares: deviation.unwrap_or(0.0).powi(2) * (count - 1.0),
        }
    }

    #[inline]
    pub(super) fn join(&mut self, other: &Self) {
        let shift = other.pivot - self.pivot;
        let count = other.count as f64;
        self.squares += other.squares + shift * (2.0 * other.sum + count * shift);
        self.sum += other.sum + count * shift;
        self.count += other.count;
        self.total += other.total;
        self.least = self.least.min(other.least);
        self.most = self.most.max(other.most);
        self.has_extremes &= other.has_extremes;
        self.has_deviation &= other.has_deviation;
    }

    /// That of a sample, as `rocprofv3 --stats` gives it.
    pub fn deviation(&self) -> Option<f64> {
        let count = self.count as f64;
        let variance =
            (self.squares - self.sum * self.sum / count).max(0.0) / (count - 1.0).max(1.0);
        self.has_deviation.then_some(variance.sqrt())
    }

    pub(super) fn cell<'a>(&self, cells: Cells<'a>, column: Column) -> Cell<'a> {
        let count = self.count as f64;
        let total = match cells.subject {
            Subject::Events => Cell::Whole(self.total),
            Subject::Samples => Cell::Real(self.pivot * count + self.sum),
        };
        match column {
            Column::Count => Cell::Whole(self.count.into()),
            Column::Total => total,
            Column::Mean => Cell::Real(total.as_f64() / count),
            Column::Percent => Cell::Real(self.percent),
            Column::Min | Column::Max if !self.has_extremes => Cell::Unknown,
            Column::Min => Cell::of_amount(cells.subject, self.least),
            Column::Max => Cell::of_amount(cells.subject, self.most),
            Column::Deviation => self.deviation().map_or(Cell::Unknown, Cell::Real),
            _ => cells.of(&self.first, column),
        }
    }
}
