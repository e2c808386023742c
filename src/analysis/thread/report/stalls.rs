//! The rules about where waves stand still, other than for memory.

use rayon::prelude::*;

use super::Evidence;
use super::culprits::Culprits;
use super::wording::instruction_in_words;
use crate::analysis::report::{Finding, LEAST_SHARE, ratio};
use crate::analysis::thread::flow::spot_of_rows;
use crate::analysis::thread::limiter::cause::{Cause, ranked};
use crate::analysis::thread::limiter::late_waves_in_words;
use crate::analysis::thread::line_costs::mean;
use crate::isa::Kind;
use crate::text::format::{counted, grouped};

pub const DRAINING_ADVICE: &str = "A wave keeps its slot until its stores are done. Give each more elements, so that only its last stores are exposed.";

pub(super) fn draining(evidence: &Evidence<'_>) -> Option<Finding> {
    let ends = Culprits::of(evidence, |row, cause| {
        f64::from(cause == Cause::MemoryLatency && evidence.isa.kind(row) != Kind::Wait)
    });
    let waves = evidence.waves.len() as u64;
    let life: i128 = evidence
        .waves
        .iter()
        .map(|&wave| i128::from(evidence.cycles_of(wave)))
        .sum();
    let text = format!(
        "A wave lives for {} cycles and runs {}. No other wave computes while it ends.",
        grouped(ratio(life, waves).round() as i128),
        counted(mean(evidence.totals.sum().hits, waves), "instruction")
    );
    ends.finding(
        "draining_stores",
        "Waves wait at their end for stores to drain",
        text,
        DRAINING_ADVICE.to_owned(),
    )
}

/// At stake is the time in which all waves of a SIMD stand at a barrier.
pub(super) fn barriers(evidence: &Evidence<'_>) -> Option<Finding> {
    let time = evidence.time;
    let waiting_for_others: f64 = time.by_cause(|row| row.late).iter().sum();
    let passing = time.by_cause(|row| row.exposed)[Cause::Barrier as usize];
    let share = time.share(waiting_for_others + passing);
    let barriers = (0..evidence.costs.len()).filter(|&row| evidence.isa.kind(row) == Kind::Barrier);
    let worst = barriers
        .max_by_key(|&row| evidence.costs[row].latency)
        .filter(|_| share >= LEAST_SHARE)?;
    let instruction = &evidence.isa.rows()[worst];
    let means = mean_waits_at(evidence, instruction.line);
    let text = format!(
        "All waves of a SIMD stand at a barrier, most of all at {}. There a wave waits from {} to {} cycles on average. {}",
        instruction_in_words(instruction, true),
        grouped(*means.iter().min()?),
        grouped(*means.iter().max()?),
        late_waves_in_words(time)
    );
    let advice = match ranked(&time.work_of_late_waves).first() {
        Some((Cause::MemoryLatency | Cause::MemoryIssue, _)) => {
            "The barrier passes on the wait of the wave whose data comes last. Shortening those waits shortens it too."
        }
        Some((Cause::Lds, _)) => {
            "The waves queue for the LDS, and all wait for the last. Less LDS traffic before the barrier shortens it too."
        }
        _ => {
            "Waves that arrive early wait for the last. Even out the work before the barrier, or fit a second workgroup on the CU to work meanwhile."
        }
    };
    Some(Finding {
        id: "barrier_imbalance",
        title: "Waves wait for each other at barriers".to_owned(),
        share,
        evidence: text,
        advice: advice.to_owned(),
        spot: Some(spot_of_rows(evidence.isa, &(worst..worst + 1))),
    })
}

/// One for each wave that runs the line.
fn mean_waits_at(evidence: &Evidence<'_>, line: u32) -> Vec<u64> {
    let of_wave = |&wave| {
        let mut cycles = 0_u64;
        let mut hits = 0;
        evidence.thread.for_each_token(wave, |_, token| {
            if token.name == line {
                cycles = cycles.saturating_add_signed(token.duration.0);
                hits += 1;
            }
        });
        (hits > 0).then(|| mean(cycles, hits))
    };
    evidence
        .waves
        .par_iter()
        .filter(|_| !evidence.progress.is_cancelled())
        .filter_map(of_wave)
        .collect()
}

pub(super) fn scalar_work(evidence: &Evidence<'_>) -> Option<Finding> {
    let isa = evidence.isa;
    let scalars = Culprits::of(evidence, |row, cause| {
        f64::from(cause == Cause::Scalar && isa.kind(row) != Kind::Wait)
    });
    let is_padding =
        scalars.share_where(|row| isa.kind(row) == Kind::Control) > scalars.share() / 2.0;
    let is_in_loops = scalars.share_where(|row| evidence.flow.loops.innermost(row).is_some())
        > scalars.share() / 2.0;
    let is_asleep =
        scalars.share_where(|row| isa.operations()[row].is_sleep) > scalars.share() / 2.0;
    let advice = if is_asleep {
        "The waves sleep on purpose, as in a loop that polls. Look at what they wait for."
    } else if is_padding {
        "Most of it is padding, such as s_nop between dependent instructions. Put independent work there."
    } else if is_in_loops {
        "Work addresses and conditions out before the loop, or unroll it."
    } else {
        "Each wave sets itself up anew. Give it more work, and pass in what the host can work out."
    };
    let text = format!(
        "No other wave computes meanwhile. The worst are {}.",
        scalars.leaders()
    );
    scalars.finding(
        "scalar_work",
        "Waves run scalar instructions",
        text,
        advice.to_owned(),
    )
}

pub(super) fn instruction_fetch(evidence: &Evidence<'_>) -> Option<Finding> {
    let gaps = Culprits::of(evidence, |_, cause| {
        f64::from(cause == Cause::InstructionFetch)
    });
    let is_in_loops =
        gaps.share_where(|row| evidence.flow.loops.innermost(row).is_some()) > gaps.share() / 2.0;
    let advice = if is_in_loops {
        "A taken branch empties the wave's buffer of instructions. Take fewer in the loop, and keep it small enough for the instruction cache."
    } else {
        "This code runs once, from a cold cache. Shorten it, or give each wave more work."
    };
    let text = format!(
        "No other wave computes meanwhile. The longest gaps come before {}.",
        gaps.leaders()
    );
    gaps.finding(
        "instruction_fetch",
        "Waves have no instruction to issue",
        text,
        advice.to_owned(),
    )
}
