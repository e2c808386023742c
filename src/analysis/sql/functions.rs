//! The statistics and maths that SQLite leaves out unless it is built with them. Names and
//! arguments are those of its own versions.

use std::sync::Arc;

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Value, ValueRef};
use rusqlite::{Connection, Error, Result};

use super::SqlTables;

const FLAGS: FunctionFlags = FunctionFlags::SQLITE_UTF8.union(FunctionFlags::SQLITE_DETERMINISTIC);

type OfOne = fn(f64) -> f64;
type OfTwo = fn(f64, f64) -> f64;

const OF_ONE_NUMBER: [(&str, OfOne); 6] = [
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("ln", f64::ln),
    ("log", f64::log10),
    ("log10", f64::log10),
    ("log2", f64::log2),
];
const OF_TWO_NUMBERS: [(&str, OfTwo); 3] = [
    ("pow", f64::powf),
    ("power", f64::powf),
    ("log", |base, number| number.log(base)),
];
const ROUNDINGS: [(&str, OfOne); 4] = [
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("ceiling", f64::ceil),
    ("trunc", f64::trunc),
];

/// A result that is no finite number is NULL.
pub fn register(connection: &Connection) -> Result<()> {
    for (name, function) in OF_ONE_NUMBER {
        connection.create_scalar_function(name, 1, FLAGS, move |call| {
            Ok(number(call, 0)?.map(function).and_then(finite))
        })?;
    }
    for (name, function) in OF_TWO_NUMBERS {
        connection.create_scalar_function(name, 2, FLAGS, move |call| {
            let arguments = number(call, 0)?.zip(number(call, 1)?);
            Ok(arguments.and_then(|(left, right)| finite(function(left, right))))
        })?;
    }
    for (name, function) in ROUNDINGS {
        connection.create_scalar_function(name, 1, FLAGS, move |call| match call.get_raw(0) {
            // As a float, a time in nanoseconds would lose its last digits.
            ValueRef::Integer(whole) => Ok(Value::Integer(whole)),
            _ => Ok(number(call, 0)?.map(function).into()),
        })?;
    }
    connection.create_aggregate_function("median", 1, FLAGS, Percentile)?;
    connection.create_aggregate_function("percentile", 2, FLAGS, Percentile)?;
    connection.create_aggregate_function("stddev", 1, FLAGS, Deviation)
}

/// `arg(id, key)` is an argument of an event.
pub fn register_arguments(connection: &Connection, trace: Arc<dyn SqlTables>) -> Result<()> {
    connection.create_scalar_function("arg", 2, FLAGS, move |call| {
        let (ValueRef::Integer(id), Ok(key)) = (call.get_raw(0), call.get_raw(1).as_str()) else {
            return Err(refusal(
                "arg takes the id of an event and a key, as in arg(id, 'Input Dims')",
            ));
        };
        Ok(match trace.argument(id, key) {
            Some(ValueRef::Integer(whole)) => Value::Integer(whole),
            Some(ValueRef::Real(real)) => Value::Real(real),
            Some(ValueRef::Text(text)) => Value::Text(String::from_utf8_lossy(text).into_owned()),
            _ => Value::Null,
        })
    })
}

fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}

/// `None` for NULL.
fn number(call: &Context<'_>, argument: usize) -> Result<Option<f64>> {
    match call.get_raw(argument) {
        ValueRef::Null => Ok(None),
        ValueRef::Integer(whole) => Ok(Some(whole as f64)),
        ValueRef::Real(real) => Ok(Some(real)),
        ValueRef::Text(_) | ValueRef::Blob(_) => {
            Err(refusal("a function got text in place of a number"))
        }
    }
}

fn refusal(cause: &str) -> Error {
    Error::UserFunctionError(cause.into())
}

/// Between two values it interpolates. Without a second argument it is the median.
struct Percentile;

struct Sample {
    percent: f64,
    values: Vec<f64>,
}

fn percent_of(call: &Context<'_>) -> Result<f64> {
    let percent = if call.len() > 1 {
        number(call, 1)?
    } else {
        Some(50.0)
    };
    percent
        .filter(|percent| (0.0..=100.0).contains(percent))
        .ok_or_else(|| refusal("a percentile must be from 0 to 100"))
}

impl Aggregate<Sample, Option<f64>> for Percentile {
    fn init(&self, call: &mut Context<'_>) -> Result<Sample> {
        Ok(Sample {
            percent: percent_of(call)?,
            values: Vec::new(),
        })
    }

    fn step(&self, call: &mut Context<'_>, sample: &mut Sample) -> Result<()> {
        if percent_of(call)? != sample.percent {
            return Err(refusal("a percentile must be the same for all rows"));
        }
        sample.values.extend(number(call, 0)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, sample: Option<Sample>) -> Result<Option<f64>> {
        let Some(mut sample) = sample.filter(|sample| !sample.values.is_empty()) else {
            return Ok(None);
        };
        let rank = sample.percent * (sample.values.len() - 1) as f64 / 100.0;
        let (_, &mut below, greater) = sample
            .values
            .select_nth_unstable_by(rank as usize, f64::total_cmp);
        let above = greater.iter().copied().reduce(f64::min).unwrap_or(below);
        Ok(finite(below + (above - below) * rank.fract()))
    }
}

/// Of a sample, by Welford's method, which large values do not upset.
struct Deviation;

#[derive(Default)]
struct Moments {
    count: f64,
    mean: f64,
    squared_distances: f64,
}

impl Aggregate<Moments, Option<f64>> for Deviation {
    fn init(&self, _: &mut Context<'_>) -> Result<Moments> {
        Ok(Moments::default())
    }

    fn step(&self, call: &mut Context<'_>, moments: &mut Moments) -> Result<()> {
        if let Some(value) = number(call, 0)? {
            let distance = value - moments.mean;
            moments.count += 1.0;
            moments.mean += distance / moments.count;
            moments.squared_distances += distance * (value - moments.mean);
        }
        Ok(())
    }

    fn finalize(&self, _: &mut Context<'_>, moments: Option<Moments>) -> Result<Option<f64>> {
        let enough = moments.filter(|moments| moments.count > 1.0);
        Ok(enough
            .and_then(|moments| finite((moments.squared_distances / (moments.count - 1.0)).sqrt())))
    }
}
