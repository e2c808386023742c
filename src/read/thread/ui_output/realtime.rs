//! `realtime.json`: readings of each engine's clock against a shared one.

use serde_json::{Map, Value};

use super::context::{INVALID_RECORD, Import};
use crate::read::whole_number::WholeNumber;
use crate::trace::thread::{ClockPair, ClockPairs};

const REALTIME_FILE: &str = "realtime.json";

pub fn read(import: &Import<'_>) -> ClockPairs {
    let file = import
        .optional_json::<Option<Map<String, Value>>>(REALTIME_FILE)
        .flatten()
        .unwrap_or_default();
    let engine_pairs = |(key, rows): (&String, &Value)| {
        let engine = key.strip_prefix("SE")?.parse().ok()?;
        let rows = rows.as_array()?;
        let pair = |row: &Value| {
            Some(ClockPair {
                shader: row[0].whole_i64()?,
                reference: row[1].whole_u64()?,
            })
        };
        let pairs: Vec<_> = rows.iter().filter_map(pair).collect();
        import.warnings.add(
            INVALID_RECORD,
            (rows.len() - pairs.len()) as u64,
            REALTIME_FILE,
        );
        Some((engine, pairs))
    };
    let recorded_hz = file
        .get("metadata")
        .and_then(|metadata| metadata["frequency"].as_f64());
    ClockPairs {
        by_engine: file.iter().filter_map(engine_pairs).collect(),
        reference_hz: recorded_hz
            .filter(|&hz| hz > 0.0)
            .unwrap_or(ClockPairs::at_usual_rate().reference_hz),
    }
}
