//! The rules about one kernel. A share here is of that kernel's time.

use super::limiter::{Limiter, SHORT_KERNEL_US, by_fullness, full_unit};
use super::metrics::Readings;
use crate::analysis::report::{Finding, whole_percent};
use crate::text::format::{bytes, capitalized, counted, decimal, three_digits};

/// Neighbouring lanes at neighbouring addresses need no more accesses for one instruction.
const COALESCED_ACCESSES: f64 = 16.0;
const LEAST_CONFLICTS: f64 = 0.1;
/// Less is a few saved values, not a loop that spills.
const LEAST_SCRATCH_BYTES: f64 = 64.0;
const POOR_HIT_PERCENT: f64 = 50.0;
/// A wave with fewer loads and stores streams through memory, and misses whatever it does.
const LEAST_ACCESSES_TO_TILE: f64 = 16.0;
const FEW_LANES_SHARE: f64 = 0.7;

type Rule = fn(&Readings<'_>) -> Option<Finding>;

const RULES: [Rule; 7] = [
    uncoalesced_access,
    bank_conflicts,
    low_occupancy,
    small_grid,
    spills,
    poor_hit_rate,
    idle_lanes,
];

/// Titles lack the name of the kernel.
pub fn findings_of(readings: &Readings<'_>, limiter: Option<&Limiter>) -> Vec<Finding> {
    let of_limiter = limiter.map(
        |Limiter {
             verdict, advice, ..
         }| Finding {
            id: "limiter",
            title: verdict.title.clone(),
            share: 1.0 - verdict.headroom.recip(),
            evidence: format!(
                "{}. {} {}",
                capitalized(&verdict.proof),
                verdict.room,
                verdict.details
            ),
            advice: (*advice).to_owned(),
            spot: None,
        },
    );
    of_limiter
        .into_iter()
        .chain(RULES.iter().filter_map(|rule| rule(readings)))
        .collect()
}

fn finding(
    id: &'static str,
    title: &str,
    share: f64,
    evidence: String,
    advice: &str,
) -> Option<Finding> {
    Some(Finding {
        id,
        title: title.to_owned(),
        share: share.clamp(0.0, 1.0),
        evidence,
        advice: advice.to_owned(),
        spot: None,
    })
}

/// How full the fullest part of the path to memory is.
fn memory_share(readings: &Readings<'_>) -> Option<f64> {
    let parts = [
        "address_utilization",
        "l1_bandwidth",
        "l2_bandwidth",
        "hbm_bandwidth",
    ];
    parts
        .into_iter()
        .filter_map(|name| readings.share(name))
        .reduce(f64::max)
}

fn uncoalesced_access(readings: &Readings<'_>) -> Option<Finding> {
    let accesses = readings
        .value("l1_accesses_per_instruction")
        .filter(|&accesses| accesses >= 2.0 * COALESCED_ACCESSES)?;
    finding(
        "uncoalesced_access",
        "Loads and stores are not coalesced",
        memory_share(readings)? * (1.0 - COALESCED_ACCESSES / accesses),
        format!(
            "An instruction takes {} accesses to L1. With neighbouring lanes at neighbouring addresses it takes at most 16.",
            three_digits(accesses)
        ),
        "Let the fastest index of the thread run along memory, or transpose through LDS.",
    )
}

fn bank_conflicts(readings: &Readings<'_>) -> Option<Finding> {
    let conflicts = readings
        .value("lds_bank_conflicts")
        .filter(|&conflicts| conflicts >= LEAST_CONFLICTS)?;
    let busy = readings.share("lds_utilization")?;
    let lost = conflicts / (1.0 + conflicts);
    finding(
        "bank_conflicts",
        "LDS banks conflict",
        busy * lost,
        format!(
            "The LDS is {} busy, and {} of that is conflicts.",
            whole_percent(busy),
            whole_percent(lost)
        ),
        "Pad the rows in LDS, or swizzle their addresses, so that the lanes of a wave use different banks.",
    )
}

/// More waves help only while no unit is full.
fn low_occupancy(readings: &Readings<'_>) -> Option<Finding> {
    let by_registers = readings.get("waves_by_registers");
    let slots = by_registers.peak?;
    let by_registers = by_registers.value?;
    let by_lds = readings.value("waves_by_lds")?;
    let room = by_registers.min(by_lds);
    let wanted = readings
        .value("waves_by_grid")
        .filter(|&wanted| wanted > room && room <= slots / 2.0)?;
    let &(_, fullest) = by_fullness(readings)
        .first()
        .filter(|_| full_unit(readings).is_none())?;
    let waiting = readings.share("dependency_wait")?;
    let (cause, advice) = if by_lds < by_registers {
        let cause = format!(
            "{} of LDS for a workgroup",
            bytes(readings.value("lds_allocation")? as u64)
        );
        (
            cause,
            "Use less LDS for a workgroup, or more waves in each.",
        )
    } else {
        let cause = format!(
            "{} VGPRs and {} AGPRs",
            readings.value("vgprs")?,
            readings.value("agprs")?
        );
        (
            cause,
            "Use fewer registers: smaller tiles, less unrolling, or __launch_bounds__.",
        )
    };
    finding(
        "low_occupancy",
        "Too few waves fit to cover its waits",
        waiting.min(1.0 - fullest) * (1.0 - room / wanted),
        format!(
            "{cause} allow {} of {slots} waves on a SIMD, and waves wait {} of their life.",
            decimal(room),
            whole_percent(waiting)
        ),
        advice,
    )
}

fn small_grid(readings: &Readings<'_>) -> Option<Finding> {
    let units = readings.metrics.workload.machine.compute_units?;
    let workgroups = readings.value("workgroups")?.ceil();
    if 2.0 * workgroups > units.into() || readings.value("mean_time")? < SHORT_KERNEL_US {
        return None;
    }
    finding(
        "small_grid",
        "Its grid leaves most of the GPU empty",
        1.0 - workgroups / f64::from(units),
        format!(
            "It has {} for {units} compute units.",
            counted(workgroups as u64, "workgroup")
        ),
        "Split the work into more workgroups, or run other kernels beside it.",
    )
}

fn spills(readings: &Readings<'_>) -> Option<Finding> {
    let scratch = readings
        .value("scratch_allocation")
        .filter(|&scratch| scratch >= LEAST_SCRATCH_BYTES)?;
    let on_memory = memory_share(readings)
        .into_iter()
        .chain(readings.share("dependency_wait"))
        .reduce(f64::max);
    finding(
        "spills",
        "It keeps values in scratch memory",
        on_memory.unwrap_or(1.0),
        format!(
            "Each work-item has {} of scratch, for spilled registers or private arrays. Counters do not tell that traffic from the rest.",
            bytes(scratch as u64)
        ),
        "Allow it more registers with __launch_bounds__, use smaller tiles, or index private arrays by constants.",
    )
}

fn poor_hit_rate(readings: &Readings<'_>) -> Option<Finding> {
    let hit_percent = readings
        .value("l2_hit_rate")
        .filter(|&percent| percent < POOR_HIT_PERCENT)?;
    let accesses = readings
        .value("vmem_instructions")
        .zip(readings.value("waves"));
    if accesses.is_some_and(|(instructions, waves)| instructions < LEAST_ACCESSES_TO_TILE * waves) {
        return None;
    }
    let full = readings.share("hbm_bandwidth")?;
    finding(
        "poor_hit_rate",
        "Most requests miss L2",
        full.min(1.0) * (1.0 - hit_percent / 100.0),
        format!(
            "L2 has the line for {hit_percent:.0}% of its requests, and the rest take {} of HBM's peak.",
            whole_percent(full)
        ),
        "If it reads data more than once, tile it or order its workgroups so that they share lines. One that reads everything once cannot gain.",
    )
}

fn idle_lanes(readings: &Readings<'_>) -> Option<Finding> {
    let active = readings
        .share("active_lanes")
        .filter(|&share| share < FEW_LANES_SHARE)?;
    let busy = readings.share("valu_utilization")?;
    finding(
        "idle_lanes",
        "Many lanes are idle",
        busy * (1.0 - active),
        format!(
            "The vector ALU is {} busy, with {} of its lanes active.",
            whole_percent(busy),
            whole_percent(active)
        ),
        "Let the lanes of a wave take the same branches, and make workgroups a multiple of 64.",
    )
}
