//! The lines at which SIMDs lose time, which most rules are built on.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Evidence;
use super::wording::instruction_in_words;
use crate::analysis::report::{Finding, listed};
use crate::analysis::thread::flow::spot_of_rows;
use crate::analysis::thread::limiter::cause::Cause;
use crate::trace::thread::Isa;

const LEADERS_NAMED: usize = 3;
/// Against the costliest line.
const LEAST_LEADER: f64 = 0.05;

#[derive(Clone, Copy)]
pub struct Culprit {
    pub row: usize,
    /// Of the time of the SIMDs.
    pub share: f64,
}

/// The costliest first.
pub struct Culprits<'a> {
    isa: &'a Isa,
    pub all: Vec<Culprit>,
}

impl<'a> Culprits<'a> {
    /// `weight_of` says how much of the time that is lost at a row, for a cause, is of interest.
    pub(super) fn of(evidence: &Evidence<'a>, weight_of: impl Fn(usize, Cause) -> f64) -> Self {
        let time = evidence.time;
        let lost = time.rows.iter().map(|(&(row, cause), lost)| Culprit {
            row: row as usize,
            share: weight_of(row as usize, cause) * time.share(lost.exposed + lost.late),
        });
        Self::added_up(evidence.isa, lost)
    }

    /// The memory operations that were waited for, each with its part of the time lost at the waits.
    pub(super) fn waited_for(evidence: &Evidence<'a>) -> Self {
        let isa = evidence.isa;
        // By wait and cause, since one wait can be for both the LDS and vector memory.
        let mut retired = FxHashMap::<(u32, Cause), Vec<Retired>>::default();
        for (wait, operation, cost) in evidence.totals.waits() {
            if let Some(wait) = isa.position_of(wait)
                && let Some(row) = operation.and_then(|line| isa.position_of(line))
                && let Some(memory) = isa.kind(row).memory()
            {
                let key = (wait as u32, Cause::of_waiting_for(memory.space));
                retired.entry(key).or_default().push(Retired {
                    row,
                    weight: 1.0 + cost.stall as f64,
                });
            }
        }
        let mut parts = Vec::new();
        for (key, operations) in retired {
            let lost = evidence
                .time
                .rows
                .get(&key)
                .map_or(0.0, |lost| evidence.time.share(lost.exposed + lost.late));
            let all: f64 = operations.iter().map(|operation| operation.weight).sum();
            parts.extend(operations.iter().map(|operation| Culprit {
                row: operation.row,
                share: lost * operation.weight / all,
            }));
        }
        Self::added_up(isa, parts.into_iter())
    }

    pub fn added_up(isa: &'a Isa, parts: impl Iterator<Item = Culprit>) -> Self {
        let mut by_row = BTreeMap::<usize, f64>::new();
        for part in parts.filter(|part| part.share > 0.0) {
            *by_row.entry(part.row).or_default() += part.share;
        }
        let mut all = Vec::from_iter(
            by_row
                .into_iter()
                .map(|(row, share)| Culprit { row, share }),
        );
        all.sort_by(|left, right| right.share.total_cmp(&left.share));
        Self { isa, all }
    }

    pub fn only(mut self, is_kept: impl Fn(usize) -> bool) -> Self {
        self.all.retain(|culprit| is_kept(culprit.row));
        self
    }

    pub fn share(&self) -> f64 {
        self.share_where(|_| true)
    }

    pub fn share_where(&self, is_counted: impl Fn(usize) -> bool) -> f64 {
        self.all
            .iter()
            .filter(|culprit| is_counted(culprit.row))
            .map(|culprit| culprit.share)
            .sum()
    }

    pub fn leaders(&self) -> String {
        let notable = self
            .all
            .iter()
            .take(LEADERS_NAMED)
            .filter(|culprit| culprit.share >= LEAST_LEADER * self.all[0].share);
        listed(notable.map(|culprit| {
            let instruction = instruction_in_words(&self.isa.rows()[culprit.row], true);
            format!("{instruction} with {:.1}%", 100.0 * culprit.share)
        }))
    }

    /// It leads to the costliest line. `None` without any.
    pub fn finding(
        &self,
        id: &'static str,
        title: &str,
        evidence: String,
        advice: String,
    ) -> Option<Finding> {
        let row = self.all.first()?.row;
        Some(Finding {
            id,
            title: title.to_owned(),
            share: self.share(),
            evidence,
            advice,
            spot: Some(spot_of_rows(self.isa, &(row..row + 1))),
        })
    }
}

/// An operation that a wait retires.
struct Retired {
    row: usize,
    /// The stall that is charged to it. Where none is, all have the same weight.
    weight: f64,
}
