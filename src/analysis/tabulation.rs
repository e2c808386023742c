//! A finished table, which the window, the terminal and the report page all show.

use std::cmp::Ordering;

use serde_json::Value;

use super::format::{decimal, grouped, seconds};
use super::names;
use crate::trace::system::EventId;
use crate::trace::thread::WaveId;
use crate::trace::{Span, TrackId};

/// Where in a trace something is. Spans are on the shared clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Event(EventId),
    Span(Span, Option<TrackId>),
    Lines {
        first: u32,
        last: u32,
    },
    Wave(WaveId),
    /// In the occupancy of a thread trace.
    Occupancy(Span),
    PcSamples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Text,
    /// Of a kernel, which people get demangled and short.
    Kernel,
    Code,
    /// `path:line`, of which people get the file's name.
    Source,
    Number,
    /// Not grouped in thousands.
    Id,
    Nanoseconds,
    Cycles,
    /// From 0 to 1.
    Share,
    /// In percent, and worse above 0.
    Change,
    /// Whatever a query returned.
    Any,
}

#[derive(Clone, Debug)]
pub struct Heading {
    /// In JSON and CSV.
    pub key: String,
    /// Empty for a column that only programs get.
    pub title: String,
    pub unit: Unit,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub cells: Vec<Value>,
    pub spot: Option<Spot>,
}

#[derive(Clone, Debug, Default)]
pub struct Tabulation {
    pub key: &'static str,
    pub title: &'static str,
    /// What its figures mean.
    pub note: &'static str,
    pub headings: Vec<Heading>,
    pub lines: Vec<Line>,
}

/// The cells of a line, from values of any type.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$(serde_json::Value::from($cell)),*] };
}
pub(crate) use cells;

impl Unit {
    pub fn is_text(self) -> bool {
        matches!(self, Self::Text | Self::Kernel | Self::Code | Self::Source)
    }

    pub fn readable(self, cell: &Value) -> String {
        let number = cell.as_f64().unwrap_or_default();
        match (self, cell) {
            (_, Value::Null) => "-".to_owned(),
            (_, &Value::Bool(flag)) => if flag { "yes" } else { "no" }.to_owned(),
            (Self::Kernel, Value::String(name)) => names::short(name),
            (Self::Source, Value::String(reference)) => names::short_source(reference).to_owned(),
            (_, Value::String(text)) => text.clone(),
            (Self::Id | Self::Any, _) => cell.to_string(),
            (Self::Nanoseconds, _) => seconds(number * 1e-9),
            (Self::Cycles, _) if number.abs() >= 100.0 => grouped(number.round() as i128),
            (Self::Cycles, _) => decimal((number * 10.0).round() / 10.0),
            (Self::Share, _) => format!("{:.1}%", 100.0 * number),
            (Self::Change, _) => format!("{number:+.1}%"),
            _ => cell.as_i64().map_or_else(|| decimal(number), grouped),
        }
    }
}

impl Tabulation {
    /// `headings` are keys, titles and units.
    pub fn new(
        key: &'static str,
        title: &'static str,
        note: &'static str,
        headings: &[(&str, &str, Unit)],
    ) -> Self {
        let headings = headings.iter().map(|&(key, title, unit)| Heading {
            key: key.into(),
            title: title.into(),
            unit,
        });
        Self {
            key,
            title,
            note,
            headings: headings.collect(),
            lines: Vec::new(),
        }
    }

    pub fn push(&mut self, cells: Vec<Value>, spot: Option<Spot>) {
        debug_assert_eq!(cells.len(), self.headings.len());
        self.lines.push(Line { cells, spot });
    }

    /// The columns for people, each with its position.
    pub fn shown(&self) -> impl Iterator<Item = (usize, &Heading)> + Clone {
        self.headings
            .iter()
            .enumerate()
            .filter(|(_, heading)| !heading.title.is_empty())
    }

    /// The positions of the lines: numbers from the largest down, then texts from the first up.
    pub fn order_by(&self, column: usize) -> Vec<usize> {
        let mut order = Vec::from_iter(0..self.lines.len());
        let rank = |cell: &Value| {
            (
                !cell.is_number(),
                cell.as_bool() != Some(true),
                cell.is_null(),
            )
        };
        order.sort_by(|&left, &right| {
            let [left, right] = [left, right].map(|line| &self.lines[line].cells[column]);
            let by_size = right
                .as_f64()
                .partial_cmp(&left.as_f64())
                .unwrap_or(Ordering::Equal);
            rank(left)
                .cmp(&rank(right))
                .then(by_size)
                .then(right.as_i64().cmp(&left.as_i64()))
                .then(left.as_str().cmp(&right.as_str()))
        });
        order
    }

    /// A list of objects.
    pub fn to_json(&self) -> Value {
        let object = |line: &Line| {
            Value::from_iter(
                self.headings
                    .iter()
                    .map(|it| it.key.clone())
                    .zip(line.cells.clone()),
            )
        };
        self.lines.iter().map(object).collect()
    }
}
