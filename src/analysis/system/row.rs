//! One event or sample of a table, and its cells.

use std::cmp::Ordering;

use rayon::prelude::*;
use serde_json::Value;

use super::Extract;
use super::column::{ARGUMENT_PREFIX, Column, Subject};
use crate::trace::system::{ArgumentReader, Domain, SystemTrace, Track};
use crate::trace::{Argument, EventId, Progress, Ticks, Time};

/// Rows are ordered by time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct EventRow {
    /// On the shared clock.
    pub start: Time,
    /// A sample has lane 0.
    pub id: EventId,
    /// Nanoseconds, [`Self::UNMEASURED`], or a value through [`amount_of_value`].
    pub amount: i64,
    pub name: u32,
    pub class: u32,
}

impl EventRow {
    /// The amount of an event whose duration is not known.
    pub const UNMEASURED: i64 = -1;
}

/// Flips the bits of negative numbers, after which integers order as the values do.
#[inline]
fn reorder(bits: i64) -> i64 {
    bits ^ ((bits >> 63).cast_unsigned() >> 1).cast_signed()
}

#[inline]
pub(super) fn amount_of_value(value: f64) -> i64 {
    reorder(value.to_bits().cast_signed())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Text(&'a str),
    Whole(i128),
    Real(f64),
    Unknown,
}

impl Cell<'_> {
    #[inline]
    pub fn of_amount(subject: Subject, amount: i64) -> Self {
        match subject {
            Subject::Events if amount == EventRow::UNMEASURED => Self::Unknown,
            Subject::Events => Self::Whole(amount.into()),
            Subject::Samples => Self::Real(f64::from_bits(reorder(amount).cast_unsigned())),
        }
    }

    #[inline]
    pub fn as_f64(self) -> f64 {
        match self {
            Self::Text(_) | Self::Unknown => f64::NAN,
            Self::Whole(number) => {
                i64::try_from(number).map_or_else(|_| number as f64, |small| small as f64)
            }
            Self::Real(number) => number,
        }
    }

    /// Of two cells of one column.
    pub(super) fn order(self, other: Self) -> Ordering {
        match (self, other) {
            (Self::Text(left), Self::Text(right)) => left.cmp(right),
            (Self::Whole(left), Self::Whole(right)) => left.cmp(&right),
            (Self::Unknown, _) | (_, Self::Unknown) => {
                (self != Self::Unknown).cmp(&(other != Self::Unknown))
            }
            // An argument can be a number in one event and a text in another.
            (Self::Text(_), _) => Ordering::Greater,
            (_, Self::Text(_)) => Ordering::Less,
            _ => self.as_f64().total_cmp(&other.as_f64()),
        }
    }
}

impl From<Cell<'_>> for Value {
    fn from(cell: Cell<'_>) -> Self {
        match cell {
            Cell::Text(text) => text.into(),
            Cell::Whole(number) => {
                serde_json::Number::from_i128(number).map_or((number as f64).into(), Self::Number)
            }
            Cell::Real(number) => number.into(),
            Cell::Unknown => Self::Null,
        }
    }
}

/// Gives the cells of rows.
#[derive(Clone, Copy)]
pub(super) struct Cells<'a> {
    pub system: &'a SystemTrace,
    pub subject: Subject,
    /// Times count from here. Without it they are as recorded.
    pub origin: Option<Time>,
}

impl<'a> Cells<'a> {
    /// A row is a group of one.
    #[inline]
    pub fn of(self, row: &EventRow, column: Column) -> Cell<'a> {
        match column {
            Column::Name if self.subject == Subject::Events => {
                Cell::Text(self.system.name(row.name))
            }
            Column::Domain => Cell::Text(Domain::from_class(row.class).name()),
            Column::Name | Column::Track | Column::Process | Column::Unit => {
                Cell::Text(text_of_track(self.system.track(row.id.track), column))
            }
            Column::Argument(key) => self.argument(row, key),
            Column::Start => Cell::Whole(self.time(row, row.start).into()),
            Column::End if row.amount == EventRow::UNMEASURED => Cell::Unknown,
            Column::End => Cell::Whole(self.time(row, row.start + Ticks(row.amount)).into()),
            Column::Count => Cell::Whole(1),
            Column::Percent => Cell::Whole(100),
            Column::Deviation => Cell::Whole(0),
            Column::Amount | Column::Total | Column::Mean | Column::Min | Column::Max => {
                Cell::of_amount(self.subject, row.amount)
            }
        }
    }

    fn argument(self, row: &EventRow, key: &str) -> Cell<'a> {
        let record = self.system.record_of(row.id);
        match ArgumentReader::of_single_rows(self.system).get(record, &key[ARGUMENT_PREFIX.len()..])
        {
            Some(Argument::Whole(number)) => Cell::Whole(number.into()),
            Some(Argument::Real(number)) => Cell::Real(number),
            Some(Argument::Text(text) | Argument::Json(text)) => Cell::Text(text),
            None => Cell::Unknown,
        }
    }

    /// The values that an argument has in some events, each once and in order.
    fn values_of(self, column: Column, extract: &Extract, progress: &Progress) -> Vec<Cell<'a>> {
        let tidy = |values: &mut Vec<Cell<'a>>| {
            values.sort_by(|left, right| left.order(*right));
            values.dedup_by(|left, right| left.order(*right).is_eq());
        };
        let shares = extract.fold(self.system, progress, |values: &mut Vec<Cell<'a>>, row| {
            if values.len() == values.capacity() {
                tidy(values);
                values.reserve(values.len() + 1024);
            }
            values.push(self.of(&row, column));
        });
        let mut values = shares.concat();
        tidy(&mut values);
        values
    }

    #[inline]
    fn time(self, row: &EventRow, time: Time) -> i64 {
        self.origin.map_or_else(
            || (time - self.system.track(row.id.track).offset).0,
            |origin| (time - origin).0,
        )
    }

    /// Every text that a column can hold, each at its [`Self::text_index`].
    pub fn texts(self, column: Column) -> Vec<&'a str> {
        match column {
            Column::Name if self.subject == Subject::Events => (0..self.system.name_count() as u32)
                .map(|name| self.system.name(name))
                .collect(),
            Column::Domain => Domain::NAMES.into(),
            _ => self
                .system
                .details
                .tracks
                .iter()
                .map(|track| text_of_track(track, column))
                .collect(),
        }
    }

    #[inline]
    pub fn text_index(self, row: &EventRow, column: Column) -> usize {
        match column {
            Column::Name if self.subject == Subject::Events => row.name as usize,
            Column::Domain => row.class as usize,
            _ => row.id.track.0,
        }
    }

    /// Gives each row an integer that orders as its cell does.
    pub fn keys(
        self,
        column: Column,
        extract: &Extract,
        progress: &Progress,
    ) -> impl Fn(&EventRow) -> i64 + Sync + use<'a> {
        let values = match column {
            Column::Argument(_) => self.values_of(column, extract, progress),
            _ => Vec::new(),
        };
        let texts = if column.is_text() {
            self.texts(column)
        } else {
            Vec::new()
        };
        let mut ranks = vec![0; texts.len()];
        let mut sorted = Vec::from_iter(texts.into_iter().zip(0..));
        sorted.par_sort_unstable();
        for (rank, equals) in sorted.chunk_by(|left, right| left.0 == right.0).enumerate() {
            equals
                .iter()
                .for_each(|&(_, index): &(_, usize)| ranks[index] = rank);
        }
        #[inline(always)]
        move |row| match column {
            _ if column.is_text() => ranks
                .get(self.text_index(row, column))
                .map_or(0, |&rank| rank as i64),
            Column::Argument(_) => {
                let own = self.of(row, column);
                values.partition_point(|value| value.order(own).is_lt()) as i64
            }
            Column::Start => self.time(row, row.start),
            Column::End => self.time(row, row.start + Ticks(row.amount)),
            _ => row.amount,
        }
    }
}

fn text_of_track(track: &Track, column: Column) -> &str {
    match column {
        Column::Name => &track.label,
        Column::Process => &track.process,
        Column::Unit => track.counter.as_ref().map_or("", |counter| &counter.unit),
        _ => &track.name,
    }
}
