//! The rule about the vector ALU: what it spends its time on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Evidence;
use crate::analysis::report::{Finding, listed, ratio, whole_percent};
use crate::analysis::thread::flow::{lines_in_words, spot_of_rows};
use crate::analysis::thread::limiter::cause::Cause;
use crate::analysis::thread::pipes::held_cycles;
use crate::isa::{Kind, Pipe, VectorKind};

/// Any kernel has some vector work.
const LEAST_VECTOR_SHARE: f64 = 0.1;
/// Where the pipe is free for so much of the finding's time, its rate is not all that holds the waves.
const DEPENDENT_SHARE: f64 = 0.3;
const LEAST_NAMED_SHARE: f64 = 0.01;
const KINDS_NAMED: usize = 4;

/// At stake is the time in which the vector ALU works, unless a busier matrix pipe works too.
pub(super) fn vector_work(evidence: &Evidence<'_>) -> Option<Finding> {
    let time = evidence.time;
    let stalled = time.by_cause(|row| row.exposed + row.late)[Cause::Valu as usize];
    let share = time.share(time.covered[Pipe::Valu] + stalled);
    if share < LEAST_VECTOR_SHARE {
        return None;
    }
    let all = VectorMix::of(evidence, 0..evidence.costs.len());
    let main_loop = evidence.flow.main_loop.map(|index| {
        (
            index,
            VectorMix::of(evidence, evidence.flow.loops.body(index)),
        )
    });
    let (main_loop, mix) = match main_loop {
        Some((index, mix)) if mix.cycles() >= all.cycles() / 2 => {
            (Some(&evidence.flow.loops.all[index].rows), mix)
        }
        _ => (None, all),
    };
    let place = main_loop.map_or("Its".to_owned(), |rows| {
        format!(
            "In the main loop, lines {}, its",
            lines_in_words(evidence.isa, rows)
        )
    });
    let keeps_matrix_waiting =
        time.covering.first() == Some(&Pipe::Matrix) && time.covered[Pipe::Matrix] > 0.0;
    let mut advice = advice_on(mix.kinds.first()?.0, mix.has(VectorKind::Packed)).to_owned();
    if keeps_matrix_waiting {
        advice += " What remains is free where it lies between matrix instructions.";
    }
    let mut text = format!("{place} cycles go to {}.", mix.in_words());
    let waiting = time.share(stalled);
    if waiting >= LEAST_VECTOR_SHARE && waiting >= DEPENDENT_SHARE * share {
        text += &format!(
            " For {} of the time the pipe is free, and waves stand before a vector instruction.",
            whole_percent(waiting)
        );
        advice = format!(
            "They probably wait for the results of earlier ones. Interleave independent chains, such as several sums. {advice}"
        );
    }
    let title = if keeps_matrix_waiting {
        "Vector work leaves the matrix pipe idle"
    } else {
        "The vector ALU takes the time"
    };
    Some(Finding {
        id: if main_loop.is_some() {
            "hot_loop"
        } else {
            "vector_work"
        },
        title: title.to_owned(),
        share,
        evidence: text,
        advice,
        spot: Some(spot_of_rows(
            evidence.isa,
            main_loop.unwrap_or(&(mix.costliest_row..mix.costliest_row + 1)),
        )),
    })
}

struct VectorMix {
    /// With the cycles for which they hold the pipe, the most first.
    kinds: Vec<(VectorKind, u64)>,
    costliest_row: usize,
}

impl VectorMix {
    fn of(evidence: &Evidence<'_>, rows: impl Iterator<Item = usize>) -> Self {
        let mut by_kind = BTreeMap::<VectorKind, u64>::new();
        let mut costliest_row = 0;
        let mut most = 0;
        for row in rows {
            let Kind::Vector(kind) = evidence.isa.kind(row) else {
                continue;
            };
            let cycles = held_cycles(evidence.thread, row, &evidence.costs[row]);
            let sum = by_kind.entry(kind).or_default();
            *sum = sum.saturating_add(cycles);
            if cycles > most {
                most = cycles;
                costliest_row = row;
            }
        }
        let mut kinds = Vec::from_iter(by_kind.into_iter().filter(|&(_, cycles)| cycles > 0));
        kinds.sort_by_key(|&(_, cycles)| Reverse(cycles));
        Self {
            kinds,
            costliest_row,
        }
    }

    fn cycles(&self) -> u64 {
        self.kinds
            .iter()
            .map(|&(_, cycles)| cycles)
            .fold(0, u64::saturating_add)
    }

    fn has(&self, wanted: VectorKind) -> bool {
        self.kinds.iter().any(|&(kind, _)| kind == wanted)
    }

    fn in_words(&self) -> String {
        let named = self
            .kinds
            .iter()
            .take(KINDS_NAMED)
            .filter(|&&(_, cycles)| ratio(cycles, self.cycles()) >= LEAST_NAMED_SHARE);
        listed(named.map(|&(kind, cycles)| {
            format!(
                "{} ({})",
                kind.plural(),
                whole_percent(ratio(cycles, self.cycles()))
            )
        }))
    }
}

fn advice_on(kind: VectorKind, has_packed: bool) -> &'static str {
    match kind {
        VectorKind::Float if !has_packed => {
            "Fold constant factors into other operations. Packed instructions do two values a lane at once, where the type has them."
        }
        VectorKind::Float | VectorKind::Packed => {
            "Do less arithmetic for each element: fold constant factors into other operations, and work out once what many elements share."
        }
        VectorKind::Double | VectorKind::DoubleTranscendental => {
            "Use 32 bits where they are precise enough, and look for constants and calls that are double by accident."
        }
        VectorKind::Transcendental => {
            "Transcendentals take several turns of the pipe. Work each out once, and multiply by a reciprocal in place of dividing."
        }
        VectorKind::Conversion => {
            "Keep values in one type for longer, and convert two at once where the GPU can."
        }
        VectorKind::Selection => {
            "Take bounds checks and masks out of the common case, and use the fast form of a function where its special cases cannot occur."
        }
        VectorKind::Move => {
            "Moves compute nothing. They often carry values between VGPRs and AGPRs or round a loop: keep fewer values live, or unroll by two."
        }
        VectorKind::Integer => {
            "Much of this is usually address arithmetic or conversion in software. Move what does not change out of loops, and use 32-bit offsets from a scalar base."
        }
    }
}
