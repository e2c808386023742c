//! Findings from PC samples. Their shares are of the samples.

use std::cmp::Reverse;

use super::wording::instruction_in_words;
use crate::analysis::report::{Finding, listed, percent, ratio};
use crate::analysis::system::samples::REASONS;
use crate::isa::Kind;
use crate::table::Spot;
use crate::text::format::grouped;
use crate::trace::thread::{Instruction, Isa, Sampled};

const LEAST_REASON_SHARE: f64 = 0.1;
/// Fewer say nothing.
pub const LEAST_SAMPLES: u64 = 10;
const WAITCNT: usize = 3;

/// `has_lines` says whether the trace itself lists this code.
pub fn stalls(isa: &Isa, has_lines: bool) -> Vec<Finding> {
    let code = isa.rows();
    let sampled = || {
        code.iter()
            .filter_map(|row| Some((row, row.samples.as_deref()?)))
    };
    let total = sampled().fold(0_u64, |total, (_, it)| total.saturating_add(it.count()));
    let finding =
        |id, title: String, advice: &str, count_of: &dyn Fn(&Instruction, &Sampled) -> u64| {
            let mut rows = Vec::from_iter(
                sampled()
                    .map(|(row, it)| (row, count_of(row, it)))
                    .filter(|&(_, count)| count > 0),
            );
            rows.sort_by_key(|&(_, count)| Reverse(count));
            let count = rows
                .iter()
                .fold(0_u64, |sum, &(_, count)| sum.saturating_add(count));
            let line = rows.first()?.0.line;
            let places = rows.iter().take(3).map(|&(row, own)| {
                format!(
                    "{} with {}",
                    instruction_in_words(row, has_lines),
                    percent(own, total)
                )
            });
            (total >= LEAST_SAMPLES && ratio(count, total) >= LEAST_REASON_SHARE).then(|| Finding {
                id,
                title,
                share: ratio(count, total),
                evidence: format!(
                    "{} of {} samples, led by {}.",
                    grouped(count),
                    grouped(total),
                    listed(places)
                ),
                advice: advice.to_owned(),
                spot: Some(if has_lines {
                    Spot::Lines {
                        first: line,
                        last: line,
                    }
                } else {
                    Spot::PcSamples
                }),
            })
        };
    let of_reason = |(number, &(name, advice)): (usize, &(&str, &'static str))| {
        finding(
            "stall_reason",
            format!("Waves stall on {name}"),
            advice,
            &|_, it| it.reasons.get(number).copied().unwrap_or(0),
        )
    };
    // Host-trap samples have no reason, but a wave at a wait is waiting.
    let is_wait = |row: &Instruction| {
        isa.position_of(row.line)
            .is_some_and(|row| isa.kind(row) == Kind::Wait)
    };
    let at_waits = finding(
        "sampled_waits",
        "Waves stand at waits for memory".to_owned(),
        REASONS[WAITCNT].1,
        &|row, it| if is_wait(row) { it.unexplained } else { 0 },
    );
    let advice = "A host-trap sample can land up to two instructions past the cause, so look just above too. Stochastic sampling tells the reason.";
    let at_others = finding(
        "sampled_instructions",
        "A few instructions hold many samples".to_owned(),
        advice,
        &|row, it| {
            if !is_wait(row) && ratio(it.unexplained, total) >= LEAST_REASON_SHARE {
                it.unexplained
            } else {
                0
            }
        },
    );
    REASONS
        .iter()
        .enumerate()
        .skip(1)
        .filter_map(of_reason)
        .chain(at_waits)
        .chain(at_others)
        .collect()
}
