//! The figures of one counter, as either kind of trace lists them.

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct CounterRow<'a> {
    pub name: &'a str,
    pub track: &'a str,
    pub unit: &'a str,
    pub samples: u64,
    pub min: f64,
    pub max: f64,
    pub mean: f64,
}
