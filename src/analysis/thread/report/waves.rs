//! The rules about whole waves: a long tail, and the slowest against the fastest.

use rayon::prelude::*;

use super::Evidence;
use super::stalls::DRAINING_ADVICE;
use super::wording::instruction_in_words;
use crate::analysis::report::{Finding, listed, percent, ratio};
use crate::analysis::thread::line_costs::{Fold, wave_line_costs};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::{counted, grouped};
use crate::trace::thread::{Cost, TokenId};
use crate::trace::{NodeId, Span, Time, WaveId};

/// In a tail, at most this share of the engine's peak of waves still runs.
const TAIL_FILL: f64 = 0.25;
const LEAST_PEAK: usize = 8;
/// Waves end one after the other in any kernel. A tail is this long at least.
const LEAST_TAIL: f64 = 0.15;
const SLOW_WAVE: f64 = 1.25;

struct Tail {
    whole: Span,
    tail: Span,
    peak: usize,
    /// The wave cycles in the tail.
    filled: i128,
}

fn tail_of(evidence: &Evidence<'_>, root: NodeId) -> Option<Tail> {
    let trace = &evidence.thread.trace;
    let mut edges = Vec::<(Time, bool)>::new();
    let offset = trace.node(root).offset;
    trace.for_each_event(root, Span::ALL, &mut |_, wave| {
        edges.extend([
            (wave.start + offset, true),
            (wave.footprint().end + offset, false),
        ])
    });
    edges.sort_unstable();
    let counts = Vec::from_iter(edges.iter().scan(0, |count, &(_, starts)| {
        *count = if starts { *count + 1 } else { *count - 1 };
        Some(*count)
    }));
    let peak = counts
        .iter()
        .copied()
        .max()
        .filter(|&peak| peak >= LEAST_PEAK)?;
    let first = counts
        .iter()
        .rposition(|&count| count as f64 > peak as f64 * TAIL_FILL)?
        + 1;
    let whole = Span::new(edges[0].0, edges.last()?.0);
    let tail = Span::new(edges[first].0, edges.last()?.0);
    let filled = edges[first..]
        .array_windows()
        .zip(&counts[first..])
        .map(|([from, to], &count)| i128::from((to.0 - from.0).0) * count as i128)
        .sum();
    evidence.subset.span.contains(tail).then_some(Tail {
        whole: whole.intersection(evidence.subset.span),
        tail,
        peak,
        filled,
    })
}

pub fn tail(evidence: &Evidence<'_>) -> Option<Finding> {
    let details = &evidence.thread.details;
    let engine = evidence.thread.engine_of(evidence.subset.scope);
    let roots = details
        .occupancy_roots
        .par_iter()
        .zip(&details.occupancy_engines)
        .filter(|&(_, &own)| engine.is_none_or(|it| it == own));
    let tails: Vec<(Tail, u32)> = roots
        .filter_map(|(&root, &engine)| Some((tail_of(evidence, root)?, engine)))
        .collect();
    let unused = |it: &Tail| i128::from(it.tail.length().0) - it.filled / it.peak as i128;
    let long = || {
        tails
            .iter()
            .filter(|(it, _)| ratio(it.tail.length().0, it.whole.length().0) >= LEAST_TAIL)
    };
    let (worst, engine) = long().max_by_key(|(it, _)| unused(it))?;
    Some(Finding {
        id: "long_tail",
        title: "A few waves run on after the rest".to_owned(),
        share: ratio(
            long().map(|(it, _)| unused(it)).sum::<i128>(),
            tails
                .iter()
                .map(|(it, _)| i128::from(it.whole.length().0))
                .sum::<i128>(),
        ),
        evidence: format!(
            "On SE {engine}, the last {} cycles ({} of its time) run {:.1} waves on average, against {} at its peak. {} of {} such a tail.",
            grouped(worst.tail.length().0),
            percent(worst.tail.length().0, worst.whole.length().0),
            ratio(worst.filled, worst.tail.length().0),
            worst.peak,
            long().count(),
            counted(tails.len() as u64, "engine")
                + if long().count() == 1 { " has" } else { " have" }
        ),
        advice: "Cut the work into more and smaller pieces, start the longest first, or make the grid a multiple of what fits at once.".to_owned(),
        spot: Some(Spot::Occupancy(worst.tail)),
    })
}

/// What a line costs the slow wave beyond the fast one: through more executions, and through slower
/// ones.
fn excess(slow: &Cost, fast: &Cost) -> [f64; 2] {
    let cycles = |cost: &Cost| cost.latency as f64 + cost.idle as f64;
    let usual = if fast.hits > 0 {
        cycles(fast) / fast.hits as f64
    } else {
        cycles(slow) / slow.hits.max(1) as f64
    };
    let more = (slow.hits as f64 - fast.hits as f64) * usual;
    [more, cycles(slow) - cycles(fast) - more]
}

/// Of the waves that begin at the same line as the slowest, and so run the same kernel.
pub fn slowest_and_fastest(evidence: &Evidence<'_>) -> Option<(Finding, Table)> {
    let thread = evidence.thread;
    let entry = |wave| {
        evidence
            .thread
            .token(TokenId { wave, ordinal: 0 })
            .map(|token| token.name)
    };
    let with_tokens = evidence
        .waves
        .iter()
        .copied()
        .filter(|&wave| thread.wave(wave).1.tokens > 0);
    let slowest = with_tokens
        .clone()
        .max_by_key(|&wave| evidence.cycles_of(wave))?;
    let first_line = entry(slowest);
    let mut alike: Vec<WaveId> = Vec::from_iter(with_tokens)
        .into_par_iter()
        .filter(|&wave| entry(wave) == first_line)
        .collect();
    alike.sort_by_cached_key(|&wave| evidence.cycles_of(wave));
    let fastest = *alike.first().filter(|_| alike.len() > 1)?;
    let median = evidence.cycles_of(alike[(alike.len() - 1) / 2]);
    let [slow, fast] =
        [slowest, fastest].map(|wave| wave_line_costs(thread, wave, Fold::Sum(Span::ALL)));
    let rows = thread
        .details
        .isa
        .rows()
        .iter()
        .zip(slow.iter().zip(&fast))
        .map(|(row, (slow, fast))| (row, slow.cost, fast.cost, excess(&slow.cost, &fast.cost)));
    let mut rows = Vec::from_iter(rows.filter(|(_, slow, fast, _)| slow.hits + fast.hits > 0));
    rows.sort_by(|left, right| right.3.iter().sum::<f64>().total_cmp(&left.3.iter().sum()));

    let mut table = Table::new(
        "slowest_wave",
        "Slowest wave",
        "Against the fastest, line by line. Cycles include the gap before an instruction.",
        &[
            ("line", "Line", Unit::Id),
            ("text", "Instruction", Unit::Code),
            ("hits_slowest", "Hits, slowest", Unit::Number),
            ("hits_fastest", "Hits, fastest", Unit::Number),
            ("each_slowest", "Each, slowest", Unit::Cycles),
            ("each_fastest", "Each, fastest", Unit::Cycles),
            ("more_work", "More work", Unit::Cycles),
            ("slower_work", "Slower work", Unit::Cycles),
        ],
    );
    let each = |cost: &Cost| {
        (cost.hits > 0).then(|| ratio(cost.latency.saturating_add(cost.idle), cost.hits))
    };
    for (row, slow, fast, [more, slower]) in &rows {
        table.push(
            cells![
                row.line,
                row.text.clone(),
                slow.hits,
                fast.hits,
                each(slow),
                each(fast),
                *more,
                *slower
            ],
            Some(Spot::Lines {
                first: row.line,
                last: row.line,
            }),
        );
    }

    let [more, slower] = [0, 1].map(|part| rows.iter().map(|it| it.3[part]).sum::<f64>());
    let slot = thread.wave(slowest).0;
    let cycles = evidence.cycles_of(slowest);
    let does_more = more > slower;
    let engine = thread
        .trace
        .ancestry(slot.node)
        .last()
        .and_then(|root| thread.trace.node(root).extent)?;
    rows.sort_by(|left, right| {
        right.3[usize::from(!does_more)].total_cmp(&left.3[usize::from(!does_more)])
    });
    let [slow_tokens, fast_tokens] =
        [slowest, fastest].map(|wave| grouped(thread.wave(wave).1.tokens));
    let rest = (cycles - evidence.cycles_of(fastest)) as f64 - more - slower;
    let after = if rest >= cycles as f64 / 20.0 {
        format!(
            " Another {} come after its last instruction.",
            grouped(rest as i128)
        )
    } else {
        String::new()
    };
    let (title, advice) = if rest > more.max(slower) {
        ("The slowest wave takes long to end", DRAINING_ADVICE)
    } else if does_more {
        (
            "The slowest wave has more work than the rest",
            "Share the work out more evenly, and do not launch waves that leave at once.",
        )
    } else {
        (
            "The slowest wave does the same work more slowly",
            "Look at what it meets there: cold caches in the first waves, or other waves on its SIMD.",
        )
    };
    let finding = Finding {
        id: "slowest_wave",
        title: title.to_owned(),
        // Among many short waves, a slow one holds nothing up.
        share: if ratio(cycles, median) >= SLOW_WAVE && cycles >= engine.length().0 / 2 {
            ratio(cycles - median, engine.length().0.max(cycles))
        } else {
            0.0
        },
        evidence: format!(
            "It takes {} cycles for {slow_tokens} instructions, and the fastest {} for {fast_tokens}; the median is {}. The number of executions makes {} cycles of the difference and their speed {}, most of all at {}.{after}",
            grouped(cycles),
            grouped(evidence.cycles_of(fastest)),
            grouped(median),
            grouped(more.round() as i128),
            grouped(slower.round() as i128),
            listed(
                rows.iter()
                    .take(2)
                    .map(|it| instruction_in_words(it.0, true))
            )
        ),
        advice: advice.to_owned(),
        spot: Some(Spot::Wave(slowest)),
    };
    Some((finding, table))
}
