//! The figures of one counter, as either kind of trace lists them.

use serde_json::Value;

use crate::table::{Record, Unit, cells};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CounterRow<'a> {
    pub name: &'a str,
    pub track: &'a str,
    pub unit: &'a str,
    pub samples: u64,
    pub min: f64,
    pub max: f64,
    pub mean: f64,
}

impl Record for CounterRow<'_> {
    const COLUMNS: &'static [(&'static str, Unit)] = &[
        ("name", Unit::Text),
        ("track", Unit::Text),
        ("unit", Unit::Text),
        ("samples", Unit::Number),
        ("min", Unit::Number),
        ("max", Unit::Number),
        ("mean", Unit::Number),
    ];

    fn cells(&self) -> Vec<Value> {
        cells![
            self.name,
            self.track,
            self.unit,
            self.samples,
            self.min,
            self.max,
            self.mean
        ]
    }
}
