//! What the cells of a column are, and so how they are written.

use serde_json::Value;

use crate::text::format::{self, decimal, grouped, seconds};
use crate::text::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Text,
    /// Of a kernel, which people get demangled and short.
    Kernel,
    Code,
    /// `path:line`, of which people get the file's name.
    Source,
    /// Parts with slashes between them, of which the last tell most.
    Path,
    Number,
    /// Not grouped in thousands.
    Id,
    /// A point in time, in nanoseconds.
    Instant,
    Nanoseconds,
    Cycles,
    /// From 0 to 1.
    Share,
    /// From 0 to 100.
    Percent,
    /// Shown with three digits.
    Ratio,
    Bytes,
    BytesPerSecond,
    FlopsPerSecond,
    /// In percent, and worse above 0.
    Change,
    /// Whatever a query returned.
    Any,
}

impl Unit {
    pub fn is_text(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Kernel | Self::Code | Self::Source | Self::Path
        )
    }

    /// Unscaled, for a column whose key names the unit.
    pub fn exact(self, cell: &Value) -> String {
        match cell {
            Value::Null => "-".to_owned(),
            Value::String(text) => text.clone(),
            Value::Number(number) => match number.as_i128() {
                Some(whole) if matches!(self, Self::Id | Self::Instant) => whole.to_string(),
                Some(whole) => grouped(whole),
                None => decimal(number.as_f64().unwrap_or_default()),
            },
            other => other.to_string(),
        }
    }

    /// Scaled and shortened.
    pub fn readable(self, cell: &Value) -> String {
        let number = cell.as_f64().unwrap_or_default();
        match (self, cell) {
            (_, Value::Null) => "-".to_owned(),
            (_, &Value::Bool(flag)) => if flag { "yes" } else { "no" }.to_owned(),
            (Self::Kernel, Value::String(name)) => names::short(name),
            (Self::Source, Value::String(reference)) => names::short_source(reference).to_owned(),
            (Self::Path, Value::String(path)) => names::last_parts(path),
            (_, Value::String(text)) => text.clone(),
            (Self::Id | Self::Any, _) => cell.to_string(),
            (Self::Instant | Self::Nanoseconds, _) => seconds(number * 1e-9),
            (Self::Cycles, _) if number.abs() >= 100.0 => grouped(number.round() as i128),
            (Self::Cycles, _) => decimal((number * 10.0).round() / 10.0),
            (Self::Share, _) => format!("{:.1}%", 100.0 * number),
            (Self::Percent, _) => format!("{number:.1}%"),
            (Self::Ratio, _) => format::three_digits(number),
            (Self::Bytes, _) => format::bytes(number as u64),
            (Self::BytesPerSecond, _) => format::rate(number, "B/s"),
            (Self::FlopsPerSecond, _) => format::rate(number, "FLOP/s"),
            (Self::Change, _) => format!("{number:+.1}%"),
            _ => cell.as_i64().map_or_else(|| decimal(number), grouped),
        }
    }
}
