//! The speed of light: each unit's share of its peak, and what limits a kernel.

use super::metrics::Readings;
use crate::analysis::report::{Verdict, listed, whole_percent};
use crate::text::format::{self, decimal};

/// A unit that is this full limits a kernel.
const FULL_SHARE: f64 = 0.6;
/// The best copy kernels reach about 80% of HBM's peak.
const FULL_SHARE_OF_HBM: f64 = 0.5;
/// Past this many times the cycles that fit a kernel's time, the profiler's own are worth a word.
const MANY_CYCLES: f64 = 1.5;
/// Starting and ending a kernel takes a good part of this.
pub const SHORT_KERNEL_US: f64 = 10.0;
const LONG_WAIT_SHARE: f64 = 0.5;
const GREATEST_HEADROOM: f64 = 100.0;

/// A part of the chip that can hold a kernel back.
pub struct Unit {
    /// A stable name for scripts.
    pub kind: &'static str,
    pub name: &'static str,
    /// The metric whose share of its peak says how full it is.
    pub metric: &'static str,
    /// Its name in a sentence.
    phrase: &'static str,
    pub advice: &'static str,
}

pub static UNITS: [Unit; 7] = [
    Unit {
        kind: "matrix",
        name: "Matrix pipe",
        metric: "mfma_utilization",
        phrase: "the matrix pipe",
        advice: "Only fewer matrix instructions or a narrower type will make it much faster.",
    },
    Unit {
        kind: "valu",
        name: "Vector ALU",
        metric: "valu_utilization",
        phrase: "the vector ALU",
        advice: "Use fewer vector instructions: packed or narrower types, fast maths, or the matrix pipe.",
    },
    Unit {
        kind: "scalar",
        name: "Scalar ALU",
        metric: "salu_utilization",
        phrase: "the scalar ALU",
        advice: "Unroll its loops, and move the arithmetic of addresses out of them.",
    },
    Unit {
        kind: "lds",
        name: "LDS",
        metric: "lds_utilization",
        phrase: "the LDS",
        advice: "Keep more values in registers, and read LDS in wider pieces.",
    },
    Unit {
        kind: "l1",
        name: "Vector L1",
        metric: "l1_bandwidth",
        phrase: "the bandwidth of L1",
        advice: "Use fewer and wider loads, and keep what is read again in registers or LDS.",
    },
    Unit {
        kind: "l2",
        name: "L2",
        metric: "l2_bandwidth",
        phrase: "the bandwidth of L2",
        advice: "Use each line more often while it is in L1, with larger tiles or through LDS.",
    },
    Unit {
        kind: "hbm",
        name: "HBM",
        metric: "hbm_bandwidth",
        phrase: "the bandwidth of HBM",
        advice: "Move fewer bytes: fuse it with the kernels around it, or use a narrower type.",
    },
];

impl Unit {
    /// From this share of its peak on, it limits a kernel.
    pub fn full_share(&self) -> f64 {
        if self.kind == "hbm" {
            FULL_SHARE_OF_HBM
        } else {
            FULL_SHARE
        }
    }
}

/// What limits a kernel, and what to do about it.
pub struct Limiter {
    pub verdict: Verdict,
    /// In a table's cell.
    pub name: &'static str,
    pub advice: &'static str,
}

/// Those that were measured, each with its share, the fullest first.
pub fn by_fullness(readings: &Readings<'_>) -> Vec<(&'static Unit, f64)> {
    let mut shares = Vec::from_iter(
        UNITS
            .iter()
            .filter_map(|unit| Some((unit, readings.share(unit.metric)?))),
    );
    shares.sort_by(|left, right| right.1.total_cmp(&left.1));
    shares
}

/// The fullest of those that limit a kernel, with its share.
pub fn full_unit(readings: &Readings<'_>) -> Option<(&'static Unit, f64)> {
    by_fullness(readings)
        .into_iter()
        .find(|(unit, share)| *share >= unit.full_share())
}

/// How many times the cycles that fit its time were counted, or 1. A busy share is that much too low.
fn cycle_excess(readings: &Readings<'_>) -> f64 {
    readings
        .value("counted_cycles")
        .map_or(1.0, |percent| percent / 100.0)
        .max(1.0)
}

/// Whether a unit would be full without the profiler's own cycles.
fn may_be_full(readings: &Readings<'_>) -> bool {
    let mut busy_shares = UNITS
        .iter()
        .filter(|unit| unit.metric.ends_with("utilization"))
        .filter_map(|unit| readings.share(unit.metric));
    busy_shares.any(|share| share * cycle_excess(readings) >= FULL_SHARE)
}

/// `None` where the counters cannot tell.
pub fn limiter(readings: &Readings<'_>) -> Option<Limiter> {
    let shares = by_fullness(readings);
    let &(_, share) = shares.first()?;
    let unmeasured = Vec::from_iter(
        UNITS
            .iter()
            .filter(|unit| readings.share(unit.metric).is_none()),
    );
    let cause = if let Some((unit, share)) = full_unit(readings) {
        Cause::of_unit(unit, share, readings)
    } else if unmeasured.is_empty() {
        Cause::without_a_full_unit(readings)?
    } else {
        return None;
    };
    let headroom = share.recip().clamp(1.0, GREATEST_HEADROOM);
    let room = match headroom {
        ..1.1 => "It is near that limit.".to_owned(),
        ..GREATEST_HEADROOM => format!(
            "At best {} times faster with the same work.",
            format::three_digits(headroom)
        ),
        _ => "No pipe or bandwidth is at even 1% of its peak.".to_owned(),
    };
    let figures = shares
        .iter()
        .map(|(unit, share)| format!("{} {}", unit.name, whole_percent(*share)));
    let mut details = format!("Of their peaks: {}.", Vec::from_iter(figures).join(", "));
    if !unmeasured.is_empty() {
        let names = listed(unmeasured.iter().map(|unit| unit.name.to_owned()));
        details += &format!(" Not measured, and perhaps fuller: {names}.");
    }
    if let excess @ MANY_CYCLES.. = cycle_excess(readings) {
        details += &format!(
            " The profiler counted {excess:.1} times the cycles that fit its time, so busy shares are too low."
        );
    }
    let verdict = Verdict {
        kind: cause.kind,
        title: format!("Bound by {}", cause.phrase),
        proof: cause.proof,
        room,
        headroom,
        details,
        spot: Some(readings.spot()),
    };
    Some(Limiter {
        verdict,
        name: cause.name,
        advice: cause.advice,
    })
}

/// What stands in for a limiter.
pub fn why_unknown(readings: &Readings<'_>) -> &'static str {
    if by_fullness(readings).len() < UNITS.len() {
        "The counters cannot tell what limits it: no unit that was measured is full, and others were not measured."
    } else {
        "The counters cannot tell what limits it: no unit is full, and its waves do not clearly wait. A thread trace can tell."
    }
}

struct Cause {
    kind: &'static str,
    name: &'static str,
    phrase: &'static str,
    proof: String,
    advice: &'static str,
}

impl Cause {
    fn of_unit(unit: &Unit, share: f64, readings: &Readings<'_>) -> Self {
        let proof = match readings
            .in_words(unit.metric)
            .filter(|figure| !figure.ends_with('%'))
        {
            Some(rate) => format!("{rate}, or {} of its peak", whole_percent(share)),
            None => format!("{} busy", whole_percent(share)),
        };
        Self {
            kind: unit.kind,
            name: unit.name,
            phrase: unit.phrase,
            proof,
            advice: unit.advice,
        }
    }

    fn without_a_full_unit(readings: &Readings<'_>) -> Option<Self> {
        let of_launch = |proof, advice| Self {
            kind: "launch",
            name: "Launch",
            phrase: "its launch",
            proof,
            advice,
        };
        if let Some(time) = readings
            .value("mean_time")
            .filter(|&time| time < SHORT_KERNEL_US)
        {
            let proof = format!("a dispatch takes only {}", format::seconds(time * 1e-6));
            return Some(of_launch(
                proof,
                "Give each dispatch more work, or fuse it with the kernels around it.",
            ));
        }
        if let Some(waves) = readings.value("waves_by_grid").filter(|&waves| waves < 1.0) {
            let proof = format!("its grid has only {} waves for each SIMD", decimal(waves));
            return Some(of_launch(proof, "Split the work into more workgroups."));
        }
        if may_be_full(readings) {
            return None;
        }
        if let Some(busy) = readings
            .share("address_utilization")
            .filter(|&busy| busy >= FULL_SHARE)
        {
            return Some(Self {
                kind: "memory_issue",
                name: "Memory issue",
                phrase: "the path to memory",
                proof: format!(
                    "the unit that takes loads and stores is {} busy",
                    whole_percent(busy)
                ),
                advice: "Use fewer and wider loads and stores, at neighbouring addresses, and fewer atomics. More waves will not help.",
            });
        }
        let waiting = readings
            .share("dependency_wait")
            .filter(|&waiting| waiting >= LONG_WAIT_SHARE)?;
        Some(Self {
            kind: "latency",
            name: "Latency",
            phrase: "latency",
            proof: format!(
                "no unit is full, and waves wait for memory, LDS or barriers {} of their life",
                whole_percent(waiting)
            ),
            advice: "Have more loads in flight, by unrolling or with more waves. A thread trace shows which wait costs most.",
        })
    }
}
