//! The loop that takes most cycles, and how busy the matrix pipe is in it.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Evidence;
use super::stalls::explained;
use crate::analysis::report::{Finding, percent, ratio};
use crate::table::Spot;
use crate::text::format::{decimal, grouped};
use crate::trace::Span;
use crate::trace::thread::{Instruction, TokenType};

const LEAST_LOOP_SHARE: f64 = 0.25;
/// With its pipe this busy, a loop is as it should be.
const BUSY_PIPE: f64 = 0.8;

/// How long an MFMA holds the pipe, which its token does not tell: as many cycles as its result has
/// rows, and twice that for CDNA 1 and 2, several blocks, wide inputs, or 8 bits where 4 would fit.
fn mfma_cycles(row: &Instruction) -> Option<i64> {
    let text = row.text.as_deref()?;
    let mut parts = text
        .split_whitespace()
        .next()?
        .split('_')
        .skip_while(|part| part.matches('x').count() < 2);
    let shape = parts.next()?;
    let next = parts.next();
    let has_narrow_inputs = ["cbsz:", "blgp:"].iter().all(|key| {
        text.split_once(key)
            .is_some_and(|(_, rest)| rest.starts_with(['2', '3', '4']))
    });
    let is_doubled = shape.contains(['f', 'i', 'b'])
        || matches!(next, Some("f32" | "f64" | "2b" | "4b"))
        || (next == Some("f8f6f4") && !has_narrow_inputs);
    match shape.split('x').next()?.parse().ok()? {
        4 => Some(8),
        rows @ (16 | 32) => Some(rows << u32::from(is_doubled)),
        _ => None,
    }
}

/// The rows from the target of a backward jump to the jump. Of nested loops, the innermost with
/// most of the cost.
fn hottest(evidence: &Evidence<'_>) -> Option<RangeInclusive<usize>> {
    let isa = &evidence.thread.details.isa;
    let mut loops = BTreeSet::new();
    let mut jump = None;
    evidence.thread.for_each_token(
        evidence
            .waves
            .iter()
            .copied()
            .max_by_key(|&wave| evidence.thread.wave(wave).1.tokens)?,
        |_, token| {
            let row = isa
                .position_of(token.name)
                .filter(|_| token.name != 0 || !isa.line_zero_is_unmatched());
            // A return also jumps back, and is no loop.
            let is_branch = token.class == TokenType::Jump as u32
                && row.is_some_and(|row| {
                    isa.rows()[row]
                        .text
                        .as_deref()
                        .is_some_and(|it| it.contains("branch"))
                });
            loops.extend(
                row.zip(std::mem::replace(&mut jump, row.filter(|_| is_branch)))
                    .filter(|(target, jump)| target <= jump),
            );
        },
    );
    let before = Vec::from_iter([0].into_iter().chain(evidence.costs.iter().scan(
        0_u64,
        |sum, it| {
            *sum = sum.saturating_add(it.cost.latency);
            Some(*sum)
        },
    )));
    let cycles = |&(first, last): &(usize, usize)| before[last + 1] - before[first];
    loops.retain(|&(_, last)| evidence.costs[last].cost.hits > evidence.waves.len() as u64 / 2);
    let most = loops.iter().map(cycles).max()?;
    let (first, last) = loops
        .into_iter()
        .filter(|it| cycles(it) >= most / 4 * 3)
        .min_by_key(|(first, last)| last - first)?;
    Some(first..=last)
}

/// The cycles that the pipes work on the loop, against those in which any wave of their SIMD is in
/// it.
fn matrix_busy(evidence: &Evidence<'_>, rows: &RangeInclusive<usize>) -> Option<f64> {
    let thread = evidence.thread;
    let isa = &evidence.thread.details.isa;
    let held = Vec::from_iter(
        isa.rows()[rows.clone()]
            .iter()
            .map(|row| mfma_cycles(row).filter(|_| row.is_matrix())),
    );
    evidence.kinds[rows.clone()]
        .contains(&TokenType::Matrix)
        .then_some(())?;
    let of_wave = |&wave| {
        let slot = thread.wave(wave).0;
        let mut busy = 0_i64;
        let mut visits = Vec::<Span>::new();
        let mut is_inside = false;
        let range = evidence.subset.span - thread.trace.node(slot.node).offset;
        thread.for_each_token(wave, |_, token| {
            let row = isa
                .position_of(token.name)
                .filter(|row| rows.contains(row) && token.footprint().overlaps(range));
            match (
                std::mem::replace(&mut is_inside, row.is_some()),
                row,
                visits.last_mut(),
            ) {
                (true, Some(_), Some(visit)) => *visit = visit.hull(token.footprint()),
                (_, Some(_), _) => visits.push(token.footprint()),
                _ => {}
            }
            // From gfx10 on, a token lasts as long as it executes.
            if let Some(row) = row.filter(|_| token.class == TokenType::Matrix as u32) {
                busy = busy.saturating_add(
                    held[row - rows.start()]
                        .filter(|_| thread.details.gfxip < 10)
                        .unwrap_or(token.duration.0 - token.stall.0),
                );
            }
        });
        ((slot.place.engine, slot.place.simd), busy, visits)
    };
    let mut busy = 0;
    let mut by_simd = BTreeMap::<_, Vec<Span>>::new();
    for (simd, own, visits) in evidence
        .waves
        .par_iter()
        .filter(|_| !evidence.progress.is_cancelled())
        .map(of_wave)
        .collect::<Vec<_>>()
    {
        busy += i128::from(own);
        by_simd.entry(simd).or_default().extend(visits);
    }
    let mut inside = 0;
    for mut visits in by_simd.into_values() {
        visits.sort_unstable_by_key(|visit| visit.start);
        visits.into_iter().fold(Span::ALL.start, |reached, visit| {
            inside += i128::from((visit.end.max(reached) - visit.start.max(reached)).0);
            visit.end.max(reached)
        });
    }
    Some(ratio(busy, inside).min(1.0))
}

pub fn find(evidence: &Evidence<'_>) -> Option<Finding> {
    let rows = hottest(evidence)?;
    let inside = evidence.rows().take(rows.end() + 1).skip(*rows.start());
    let sum = |figure: &dyn Fn(_) -> u64| inside.clone().map(figure).fold(0, u64::saturating_add);
    let cycles = sum(&|(.., it)| it.cost.latency);
    let idle = sum(&|(.., it)| it.cost.idle);
    let elsewhere = sum(&|(row, kind, cost)| explained(row, kind, cost));
    (ratio(cycles, evidence.whole) >= LEAST_LOOP_SHARE).then_some(())?;
    let busy = matrix_busy(evidence, &rows);
    let iterations = evidence.costs[*rows.start()].cost.hits;
    let [first, last] =
        [rows.start(), rows.end()].map(|&row| evidence.thread.details.isa.rows()[row].line);
    let own = cycles.saturating_sub(elsewhere);
    let pipe = busy
        .map(|busy| {
            format!(
                " The matrix pipe is busy for {:.0}% of the loop.",
                100.0 * busy
            )
        })
        .unwrap_or_default();
    let title = if busy.is_some() {
        "The hot loop leaves the matrix pipe idle"
    } else {
        "One loop takes most of the cycles"
    };
    (busy < Some(BUSY_PIPE)).then(|| Finding {
        id: "hot_loop",
        title: title.to_owned(),
        // What the other rules account for is not at stake twice.
        share: ratio(own, evidence.whole) * (1.0 - busy.unwrap_or(0.0)),
        evidence: format!(
            "Lines {first} to {last} take {} of the cycles: {} an iteration, and {} iterations a wave.\
             {pipe} Memory and barriers are {} of the loop, and its own instructions the rest.",
            percent(cycles, evidence.whole),
            grouped(cycles.saturating_add(idle) / iterations.max(1)),
            decimal((10.0 * ratio(iterations, evidence.waves.len() as u64)).round() / 10.0),
            percent(elsewhere, cycles)
        ),
        advice: if busy.is_some() {
            "Interleave the loads and the vector work with the matrix instructions, \
             and do more of those for each load."
        } else {
            "Move what does not change out of the loop, \
             and use packed or matrix instructions for its arithmetic."
        },
        spot: Some(Spot::Lines { first, last }),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_mfma_holds_the_pipe_by_its_shape_and_inputs() {
        let cycles = |text: &str| {
            mfma_cycles(&Instruction {
                text: Some(format!("v_mfma_{text}")),
                ..Instruction::default()
            })
        };
        let texts = [
            "f32_16x16x16_f16 a",
            "f32_32x32x16_bf16",
            "f32_32x32x8f16",
            "f32_16x16x4_f32",
            "scale_f32_16x16x128_f8f6f4 a cbsz:4 blgp:4",
            "f32_16x16x128_f8f6f4 a",
        ];
        assert_eq!(texts.map(cycles), [16, 32, 64, 32, 16, 32].map(Some));
    }
}
