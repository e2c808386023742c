//! Counting what a reader skips or repairs.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use super::store_writer::lock;

const PLACES_NAMED: usize = 5;

/// A kind of fault in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    /// A stable name for scripts.
    pub kind: &'static str,
    /// What was found, and what became of it.
    pub effect: &'static str,
    pub remedy: &'static str,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub kind: String,
    pub count: u64,
    pub message: String,
}

#[derive(Default)]
struct Tally {
    count: u64,
    /// The first in text order, so that the message does not depend on scheduling.
    places: BTreeSet<String>,
    has_more_places: bool,
}

#[derive(Default)]
pub struct Warnings(Mutex<BTreeMap<Problem, Tally>>);

impl Warnings {
    /// Counts `count` cases of `problem`, if that is any.
    pub fn add(&self, problem: Problem, count: u64, place: impl ToString) {
        if count == 0 {
            return;
        }
        let mut tallies = lock(&self.0);
        let tally = tallies.entry(problem).or_default();
        tally.count += count;
        tally.places.insert(place.to_string());
        if tally.places.len() > PLACES_NAMED {
            tally.places.pop_last();
            tally.has_more_places = true;
        }
    }

    pub fn list(&self) -> Vec<Warning> {
        let warning = |(
            &Problem {
                kind,
                effect,
                remedy,
            },
            tally,
        ): (&Problem, &Tally)| {
            let places = Vec::from_iter(tally.places.iter().map(String::as_str)).join("; ");
            let more = if tally.has_more_places {
                "; and more"
            } else {
                ""
            };
            let message = format!("{effect} ({}): {places}{more}. {remedy}", tally.count);
            Warning {
                kind: kind.to_owned(),
                count: tally.count,
                message,
            }
        };
        // A fault that occurs once, such as a missing file, is usually the cause of those that
        // occur often.
        let mut warnings: Vec<Warning> = lock(&self.0).iter().map(warning).collect();
        warnings.sort_by_key(|warning| warning.count);
        warnings
    }
}
