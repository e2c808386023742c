//! Advice on memory operations, from what the code does. It asks for nothing that is there already.
//!
//! The culprits that these functions get are not empty.

use super::Evidence;
use super::culprits::Culprits;
use crate::analysis::thread::line_costs::mean;
use crate::analysis::thread::waits::charged_by_row;
use crate::isa::{Direction, Kind, MemoryAccess, Pipe, Space};
use crate::text::format::{counted, grouped};

/// The LDS is slower than the model by up to 2 for accesses that are known to have no conflicts.
const CONFLICTING_LDS: f64 = 2.5;
/// In cycles. With less, the ratio is chance.
const LEAST_LDS_EVIDENCE: f64 = 1000.0;
/// A load that is issued so large a part of an iteration before its wait is a prefetch.
const PREFETCHED: f64 = 0.6;
/// An idle memory answers in 500 to 900 cycles.
const QUEUED_LOAD_CYCLES: u64 = 2000;
/// Memory operations that are no further apart, in lines, come in a burst.
const BURST_DISTANCE: usize = 3;
/// One more wave is worth asking for if it needs no more than this share of the registers to go.
const WITHIN_REACH: f64 = 0.15;

pub const ON_WAITING_FOR_STORES: &str = "Wait for stores and atomics only where their order or their result matters, \
    and add up within the wave or in the LDS before an atomic.";

pub(super) fn on_waiting_for_loads(evidence: &Evidence<'_>, loads: &Culprits<'_>) -> String {
    let row = loads.all[0].row;
    let timing = Timing::of(evidence, row);
    if timing.lead + timing.stall >= QUEUED_LOAD_CYCLES
        && evidence.time.is_full_of_waves(evidence.isa)
    {
        let queued = "The SIMDs are full of waves, and loads take several times as long as from an idle memory. \
            So they probably queue for its bandwidth: move fewer bytes, or fuse this kernel with its neighbours.";
        return sentences([
            timing.in_words(),
            Some(queued.to_owned()),
            wider(evidence, loads),
        ]);
    }
    let change = match timing.other_work {
        Some(cycles) if timing.lead as f64 >= PREFETCHED * cycles as f64 => "That is most of an iteration already. Fetch one more iteration ahead, or hit the caches more often.".to_owned(),
        Some(cycles) => format!("An iteration has {} cycles of other work: issue the loads earlier, or wait for them later.", grouped(cycles)),
        None => "Give each wave more elements, so that more loads are in flight at once.".to_owned(),
    };
    sentences([
        timing.in_words(),
        Some(change),
        room_for_a_prefetch(evidence, row),
        wider(evidence, loads),
        more_waves(evidence),
    ])
}

pub(super) fn on_waiting_for_lds(evidence: &Evidence<'_>, accesses: &Culprits<'_>) -> String {
    let row = accesses.all[0].row;
    let change = match evidence
        .isa
        .kind(row)
        .memory()
        .map(|memory| memory.direction)
    {
        Some(Direction::Load) => "Read the next operands while the last ones are in use.",
        Some(Direction::Exchange) => {
            "Lanes exchange values through the LDS here. DPP and permlane instructions do that without it."
        }
        _ => "Write earlier, among the arithmetic.",
    };
    sentences([
        Timing::of(evidence, row).in_words(),
        Some(change.to_owned()),
        bank_conflicts(evidence),
        wider(evidence, accesses),
    ])
}

pub(super) fn on_waiting_for_scalars(evidence: &Evidence<'_>, loads: &Culprits<'_>) -> String {
    let is_in_loop = evidence.flow.loops.innermost(loads.all[0].row).is_some();
    let advice = if is_in_loop {
        "A scalar load lies in a loop. Move it out, or load the next iteration's values ahead."
    } else {
        "Each wave first waits for its arguments and constants. Give each wave more work, and avoid loads whose address comes from another load."
    };
    advice.to_owned()
}

pub(super) fn on_a_full_lds(evidence: &Evidence<'_>, accesses: &Culprits<'_>) -> String {
    let cause = bank_conflicts(evidence).or_else(|| wider(evidence, accesses));
    let cause = cause.unwrap_or_else(|| "The accesses are wide, and nothing points to bank conflicts. Use each value more often from registers.".to_owned());
    sentences([
        Some("The LDS is full, and more waves will not help.".to_owned()),
        Some(cause),
        spread_out(evidence, accesses),
    ])
}

pub(super) fn on_a_full_path_to_memory(evidence: &Evidence<'_>, accesses: &Culprits<'_>) -> String {
    let cause = wider(evidence, accesses).unwrap_or_else(|| {
        "The accesses are wide already. Move fewer bytes, such as with a larger tile, and let neighbouring lanes use neighbouring addresses.".to_owned()
    });
    sentences([
        Some("The path to memory is full, and more waves will not help.".to_owned()),
        Some(cause),
        spread_out(evidence, accesses),
    ])
}

/// The means of one operation that is waited for, in cycles. They are 0 if it never comes last.
struct Timing {
    lead: u64,
    stall: u64,
    /// Of an iteration of the loop around it, without its waits.
    other_work: Option<u64>,
}

impl Timing {
    fn of(evidence: &Evidence<'_>, row: usize) -> Self {
        let charged = charged_by_row(evidence.totals, evidence.isa)
            .remove(&row)
            .unwrap_or_default();
        let loops = &evidence.flow.loops;
        let work_at = |row: usize| {
            let cost = evidence.costs[row];
            if evidence.isa.kind(row) == Kind::Wait {
                0
            } else {
                cost.latency_and_idle()
            }
        };
        let other_work = loops.innermost(row).map(|index| {
            mean(
                loops.sums(work_at)[index],
                evidence.costs[loops.all[index].head].hits,
            )
        });
        Self {
            lead: mean(charged.lead, charged.times_last),
            stall: mean(charged.stall, charged.times_last),
            other_work,
        }
    }

    fn in_words(&self) -> Option<String> {
        (self.stall > 0).then(|| {
            format!(
                "The wait comes {} cycles after the costliest one, and lasts {}.",
                grouped(self.lead),
                grouped(self.stall)
            )
        })
    }
}

fn wider(evidence: &Evidence<'_>, accesses: &Culprits<'_>) -> Option<String> {
    let narrow_bytes = |row: usize| {
        let memory = evidence.isa.kind(row).memory()?;
        // Before gfx950, a load into the LDS has only one width.
        let can_be_wider = matches!(memory.direction, Direction::Load | Direction::Store)
            && !memory.lands_in_lds
            && !memory.is_transposing;
        Some(memory.bytes).filter(|&bytes| can_be_wider && 2 * bytes <= MemoryAccess::WIDEST_BYTES)
    };
    if accesses.share_where(|row| narrow_bytes(row).is_some()) < accesses.share() / 2.0 {
        return None;
    }
    let row = accesses
        .all
        .iter()
        .map(|culprit| culprit.row)
        .find(|&row| narrow_bytes(row).is_some())?;
    Some(format!(
        "{} moves {} a lane. Where addresses are consecutive, one instruction can move {}.",
        evidence.isa.rows()[row].mnemonic(),
        counted(narrow_bytes(row)?, "byte"),
        MemoryAccess::WIDEST_BYTES
    ))
}

/// Whether the values of a second iteration fit, beside those of this one.
fn room_for_a_prefetch(evidence: &Evidence<'_>, row: usize) -> Option<String> {
    let occupancy = evidence.registers.occupancy?;
    let loops = &evidence.flow.loops;
    let accesses = loops
        .body(loops.innermost(row)?)
        .filter_map(|row| evidence.isa.kind(row).memory());
    let is_load = |memory: &MemoryAccess| {
        memory.space == Space::Global && memory.direction == Direction::Load && !memory.lands_in_lds
    };
    let needed: u32 = accesses
        .filter(is_load)
        .map(|memory| u32::from(memory.bytes).div_ceil(4))
        .sum();
    let free = occupancy.free;
    (needed > 0).then(|| {
        if needed <= free {
            format!(
                "A second set of their results takes {}, and {free} are free.",
                counted(needed, "VGPR")
            )
        } else {
            format!(
                "A second set of their results takes {}, but only {free} are free, so it costs a wave or spills.",
                counted(needed, "VGPR")
            )
        }
    })
}

fn more_waves(evidence: &Evidence<'_>) -> Option<String> {
    let occupancy = evidence.registers.occupancy?;
    let resident = evidence.time.resident_waves();
    let fitting = occupancy
        .lds
        .map_or(f64::INFINITY, |lds| lds.waves())
        .min(occupancy.waves.into());
    if resident < fitting / 2.0 {
        let cause = match occupancy.lds {
            Some(_) => format!(
                "the registers and the LDS allow {fitting}: the grid gives it too few to cover the waits"
            ),
            None => format!(
                "the registers allow {fitting}: the grid or the LDS keeps more from covering the waits"
            ),
        };
        return Some(format!(
            "A SIMD holds {resident:.1} waves on average, and {cause}."
        ));
    }
    if let Some(limit) = occupancy.lds_limit_in_words() {
        return Some(limit);
    }
    let fewer = occupancy.for_one_more_wave?;
    (f64::from(fewer) >= (1.0 - WITHIN_REACH) * f64::from(occupancy.allocated)).then(|| {
        format!(
            "With {fewer} registers in place of {}, one more wave would fit a SIMD.",
            occupancy.allocated
        )
    })
}

fn bank_conflicts(evidence: &Evidence<'_>) -> Option<String> {
    let time = evidence.time;
    let slowness = time.lds_full_cycles / time.lds_work_while_full.max(1.0);
    // The traffic of SIMDs that are not traced would look like conflicts.
    let sees_all_traffic = evidence.isa.target.traced_simds() > 1;
    (sees_all_traffic && time.lds_full_cycles >= LEAST_LDS_EVIDENCE && slowness >= CONFLICTING_LDS).then(|| {
        format!("While it is full, the LDS takes {slowness:.1} times as long as the widths of its accesses need. That points to bank conflicts: pad or swizzle the rows.")
    })
}

/// Only a loop with arithmetic has something to put between them.
fn spread_out(evidence: &Evidence<'_>, accesses: &Culprits<'_>) -> Option<String> {
    let isa = evidence.isa;
    let loops = &evidence.flow.loops;
    let follows_closely = |row: usize| {
        (row.saturating_sub(BURST_DISTANCE)..row)
            .any(|before| isa.kind(before).pipe() == isa.kind(row).pipe())
    };
    let has_matrix_work = loops
        .body(loops.innermost(accesses.all[0].row)?)
        .any(|row| isa.kind(row).pipe() == Some(Pipe::Matrix));
    (has_matrix_work && accesses.share_where(follows_closely) >= accesses.share() / 2.0)
        .then(|| "They come in bursts: spread them among the matrix instructions.".to_owned())
}

fn sentences<const N: usize>(parts: [Option<String>; N]) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join(" ")
}
