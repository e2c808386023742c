//! Choosing the limiter, and saying why.

use super::TimeUse;
use super::cause::{ByCause, Cause, ranked};
use crate::analysis::report::{Verdict, listed, whole_percent};
use crate::analysis::thread::diff::kernel_span;
use crate::analysis::thread::flow::{Flow, spot_of_rows};
use crate::analysis::thread::pipes::PipeLoad;
use crate::isa::{PerPipe, Pipe};
use crate::table::Spot;
use crate::text::format::{counted, grouped};
use crate::trace::thread::{Scope, Subset, ThreadTrace};

/// A pipe that is this busy is the limiter, whatever takes the rest.
const SATURATED: f64 = 0.75;
/// So is one that has so many times the time of any other cause.
const CLEAR_LEAD: f64 = 2.0;
/// Matrix work is what its kernel is for. So any other cause with this share is the limiter, unless
/// the pipe is saturated.
const KEEPS_MATRIX_WAITING: f64 = 0.1;
const NEAR_THE_LIMIT: f64 = 0.85;
/// The main loop speaks for the kernel if it has this share of the time.
const LEAST_LOOP_SHARE: f64 = 0.6;
/// About 5 µs. Launching a kernel and filling its caches take as long.
const SHORT_KERNEL_CYCLES: i64 = 10_000;
/// A cause with less is not named.
const NOTABLE: f64 = 0.03;
const NOTABLE_AT_BARRIERS: f64 = 0.1;

/// `None` without tokens, and where most of the time is in instructions that are not known.
pub fn verdict(
    thread: &ThreadTrace,
    flow: &Flow,
    subset: Subset,
    time: &TimeUse,
    loads: &PerPipe<PipeLoad>,
) -> Option<Verdict> {
    if time.wave_cycles == 0.0 || thread.token_count() == 0 {
        return None;
    }
    let facts = Facts::new(thread, flow, time, loads);
    let with_waves = 1.0 - facts.shares[Cause::Launch as usize];
    if facts.shares[Cause::Unknown as usize] > with_waves / 2.0 {
        return None;
    }
    let largest_other = ranked(&facts.shares)
        .into_iter()
        .find(|&(cause, _)| cause != Cause::of_pipe(facts.pipe));
    let short = kernel_span(thread, subset)
        .ok()
        .filter(|&cycles| cycles < SHORT_KERNEL_CYCLES && subset.scope == Scope::All);
    let own_share = facts.shares[Cause::of_pipe(facts.pipe) as usize];
    let least_rival = if facts.pipe == Pipe::Matrix {
        KEEPS_MATRIX_WAITING.min(own_share / CLEAR_LEAD)
    } else {
        own_share / CLEAR_LEAD
    };
    let mut verdict = match (largest_other, short) {
        _ if facts.busy_in_loop.unwrap_or(facts.busy).max(facts.busy) >= SATURATED => {
            facts.bound_by_pipe()
        }
        (Some((Cause::Unknown, share)), _) if share > own_share => return None,
        (_, Some(cycles)) => facts.too_short(cycles),
        (Some((Cause::MemoryLatency, share)), _)
            if share > least_rival && time.is_full_of_waves(&thread.details.isa) =>
        {
            facts.held_by_memory_at_full_occupancy(share)
        }
        (Some((cause, share)), _) if share > least_rival => facts.held_by(cause, share),
        _ => facts.bound_by_pipe(),
    };
    verdict.details = facts.details();
    Some(verdict)
}

struct Facts<'a> {
    thread: &'a ThreadTrace,
    time: &'a TimeUse,
    loads: &'a PerPipe<PipeLoad>,
    /// The busiest of those that cover waits.
    pipe: Pipe,
    busy: f64,
    /// Where the main loop speaks for the kernel.
    busy_in_loop: Option<f64>,
    main_loop: Option<Spot>,
    /// They add up to 1.
    shares: ByCause,
}

impl<'a> Facts<'a> {
    fn new(
        thread: &'a ThreadTrace,
        flow: &Flow,
        time: &'a TimeUse,
        loads: &'a PerPipe<PipeLoad>,
    ) -> Self {
        let pipe = time.covering[0];
        let main = flow
            .main_loop
            .filter(|&index| time.share(time.loops[index].simd_cycles) >= LEAST_LOOP_SHARE);
        Self {
            thread,
            time,
            loads,
            pipe,
            busy: time.share(time.covered[pipe]),
            busy_in_loop: main.map(|index| time.loops[index].busy_share(pipe)),
            main_loop: main
                .map(|index| spot_of_rows(&thread.details.isa, &flow.loops.all[index].rows)),
            shares: cycles_by_cause(time).map(|cycles| time.share(cycles)),
        }
    }

    fn bound_by_pipe(&self) -> Verdict {
        let headroom = self.bound_of_pipes();
        let proof = match self.busy_in_loop {
            Some(busy) => format!(
                "{} busy in the main loop, and {} in all",
                whole_percent(busy),
                whole_percent(self.busy)
            ),
            None => format!("{} busy", whole_percent(self.busy)),
        };
        let nearness = if 1.0 / headroom >= NEAR_THE_LIMIT {
            "It is near its limit: at"
        } else {
            "At"
        };
        Verdict {
            kind: Cause::of_pipe(self.pipe).key(),
            title: format!("Bound by {}", self.pipe.noun()),
            proof,
            room: format!(
                "{nearness} best {} times faster with the same instructions.",
                times(headroom)
            ),
            headroom,
            details: String::new(),
            spot: self
                .main_loop
                .or_else(|| self.costliest_line(Cause::of_pipe(self.pipe))),
        }
    }

    fn held_by(&self, cause: Cause, share: f64) -> Verdict {
        let headroom = (1.0 / (1.0 - share).max(f64::EPSILON)).min(self.bound_of_pipes());
        let (limiter, meanwhile) = match cause {
            Cause::Matrix => ("the matrix pipe", "only the matrix pipe works"),
            Cause::Valu => (
                "the vector ALU",
                "vector arithmetic keeps the matrix pipe waiting",
            ),
            Cause::Lds => (
                "the LDS",
                "nothing computes while waves use the LDS or wait for it",
            ),
            Cause::MemoryLatency => (
                "memory latency",
                "nothing computes while waves wait for memory",
            ),
            Cause::MemoryIssue => (
                "the path to memory",
                "nothing computes while loads and stores stall at issue",
            ),
            Cause::Scalar => (
                "scalar work",
                "nothing computes while waves run scalar instructions or wait for scalar loads",
            ),
            Cause::Barrier => (
                "barriers",
                "nothing computes while all waves of a SIMD stand at a barrier",
            ),
            Cause::InstructionFetch => (
                "instruction fetch",
                "nothing computes while waves have no instruction",
            ),
            Cause::Launch | Cause::Unknown => (
                "the launch",
                "a SIMD has no wave, or only waves that have not started",
            ),
        };
        Verdict {
            kind: cause.key(),
            title: format!("Bound by {limiter}"),
            proof: format!("for {} of the time, {meanwhile}", whole_percent(share)),
            room: format!("At best {} times faster without that.", times(headroom)),
            headroom,
            details: String::new(),
            spot: self.costliest_line(cause),
        }
    }

    /// So many waves cover an idle memory's latency. The waits then tell of queues, and shortening
    /// one would lengthen another.
    fn held_by_memory_at_full_occupancy(&self, share: f64) -> Verdict {
        Verdict {
        title: "Bound by memory".to_owned(),
        room: "The SIMDs are full of waves, so the limit may be its bandwidth. Then only fewer bytes help.".to_owned(),
        ..self.held_by(Cause::MemoryLatency, share)
    }
    }

    fn too_short(&self, cycles: i64) -> Verdict {
        let instructions = self.thread.token_count() / u64::from(self.thread.wave_count().max(1));
        let headroom = self.bound_of_pipes();
        Verdict {
            kind: Cause::Launch.key(),
            title: "Bound by the launch".to_owned(),
            proof: format!(
                "the kernel lasts only {} cycles, and a traced wave runs {}",
                grouped(cycles),
                counted(instructions, "instruction")
            ),
            room: "It ends before the GPU is filled and its caches are warm. Give it more work, or fuse it with another kernel.".to_owned(),
            headroom,
            details: String::new(),
            spot: None,
        }
    }

    /// How many times faster the same instructions could run before a pipe is full.
    fn bound_of_pipes(&self) -> f64 {
        let others = Pipe::ALL.into_iter().filter(|&pipe| pipe != self.pipe);
        let busiest = others
            .filter_map(|pipe| self.loads[pipe].busy_percent)
            .fold(100.0 * self.busy, f64::max);
        (100.0 / busiest.max(0.1)).max(1.0)
    }

    fn costliest_line(&self, cause: Cause) -> Option<Spot> {
        let rows = self.time.rows.iter().filter(|((_, own), _)| *own == cause);
        let (&(row, _), _) =
            rows.max_by_key(|&(&(row, _), time)| ((time.exposed + time.late) as u64, row))?;
        let line = self.thread.details.isa.rows()[row as usize].line;
        Some(Spot::Lines {
            first: line,
            last: line,
        })
    }

    fn details(&self) -> String {
        let time = self.time;
        let mut text = format!(
            "The time of a SIMD goes to {}. It holds {:.1} waves on average.",
            shares_in_words(&self.shares),
            time.resident_waves()
        );
        let added_up = self.loads[self.pipe].busy_percent.unwrap_or(0.0) / 100.0;
        if self.pipe == Pipe::Valu
            && added_up - self.busy >= NOTABLE
            && !time.is_sampled
            && time.share(time.without_waves) < NOTABLE
        {
            text += &format!(
                " Vector instructions add up to {}, as some of them overlap.",
                whole_percent(added_up)
            );
        }
        let at_barriers = time.barrier_wave_cycles / time.wave_cycles;
        if at_barriers >= NOTABLE_AT_BARRIERS {
            text += &format!(
                " Waves stand at barriers for {} of their time. {}",
                whole_percent(at_barriers),
                late_waves_in_words(time)
            );
        }
        if self.shares[Cause::MemoryLatency as usize] + self.shares[Cause::MemoryIssue as usize]
            >= 0.25
        {
            text += " A thread trace cannot tell how near the memory is to its bandwidth.";
        }
        if time.is_sampled {
            text += " These shares are from windows spread evenly over the trace.";
        }
        text
    }
}

/// A SIMD that waits at a barrier is held by what the late waves do, if that is mostly one thing.
fn cycles_by_cause(time: &TimeUse) -> ByCause {
    let mut cycles = time.by_cause(|row| row.exposed);
    for pipe in Pipe::ALL {
        cycles[Cause::of_pipe(pipe) as usize] += time.covered[pipe];
    }
    cycles[Cause::Launch as usize] += time.without_waves;
    let late = time.by_cause(|row| row.late);
    let all_late: f64 = late.iter().sum();
    for (cause, own) in ranked(&late) {
        let blamed = if own > all_late / 2.0 {
            cause
        } else {
            Cause::Barrier
        };
        cycles[blamed as usize] += own;
    }
    cycles
}

pub fn late_waves_in_words(time: &TimeUse) -> String {
    let all: f64 = time.work_of_late_waves.iter().sum();
    if all == 0.0 {
        return "The waves that they wait for are not among the traced ones.".to_owned();
    }
    format!(
        "Meanwhile the late waves are in {}.",
        shares_in_words(&time.work_of_late_waves.map(|weight| weight / all))
    )
}

/// Those of note, the largest first.
pub fn shares_in_words(shares: &ByCause) -> String {
    let notable = ranked(shares)
        .into_iter()
        .filter(|&(_, share)| share >= NOTABLE);
    listed(notable.map(|(cause, share)| format!("{} ({})", cause.noun(), whole_percent(share))))
}

fn times(factor: f64) -> String {
    if factor < 2.0 {
        format!("{factor:.2}")
    } else {
        format!("{factor:.1}")
    }
}
