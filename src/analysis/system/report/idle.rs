//! What the launching thread did in each gap of a GPU. That thread is the one whose work ends the
//! gap.

use std::cell::OnceCell;
use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::losses::{Losses, Rule};
use super::stretches::{launch_bound_runs, steady_span};
use crate::analysis::system::work::{
    GapKind, Origin, Work, first_lost_launch, is_blocking_copy, with_gaps,
};
use crate::table::Spot;
use crate::trace::system::{CallStack, Domain, SystemTrace};
use crate::trace::{Span, Time, TrackId};

pub const GAPS_LISTED: usize = 50;
/// Work that is launched already takes up to this long to start, whatever the host does.
const DISPATCH_NS: i64 = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Activity {
    /// The name and the class of the innermost call or range.
    In(u32, u32),
    Untraced,
    /// No flow leads to the work after the gap.
    UnknownThread,
    /// Kernels that the trace lacks may have run.
    LostKernels,
}

#[derive(Clone, Copy, Default)]
pub struct IdleSum {
    pub ticks: i64,
    /// The part after the launching call had returned.
    pub after_launch: i64,
    pub gaps: u64,
    pub longest: (i64, Option<Spot>),
}

impl IdleSum {
    pub fn join(&mut self, other: Self) {
        self.ticks = self.ticks.saturating_add(other.ticks);
        self.after_launch = self.after_launch.saturating_add(other.after_launch);
        self.gaps += other.gaps;
        self.longest = if other.longest.0 > self.longest.0 {
            other.longest
        } else {
            self.longest
        };
    }
}

#[derive(Clone, Copy)]
pub struct Gap {
    pub span: Span,
    pub queue: TrackId,
    /// The name of the work that ends it.
    pub next: u32,
    /// What took most of it.
    pub during: Activity,
}

#[derive(Default)]
pub struct Idle {
    pub sums: FxHashMap<Activity, IdleSum>,
    pub longest: Vec<Gap>,
    pub gaps_by_rule: FxHashMap<Rule, u64>,
}

/// The part of a gap that falls to one activity and one rule.
#[derive(Clone, Copy)]
struct Piece {
    activity: Activity,
    blame: Option<(Rule, Option<u32>)>,
    ticks: i64,
    after_launch: i64,
}

struct Threads<'a> {
    system: &'a SystemTrace,
    stacks: FxHashMap<TrackId, CallStack<'a>>,
    /// By the name of a call.
    rules: FxHashMap<u32, Rule>,
    work: &'a [Work],
    /// Only gaps with an allocation need it.
    steady: OnceCell<Span>,
}

impl Idle {
    /// `work` is in order of start.
    pub fn of(system: &SystemTrace, work: &[Work], losses: &mut Losses) -> Self {
        let mut idle = Self::default();
        let mut pieces = Vec::new();
        let mut threads = Threads {
            system,
            stacks: FxHashMap::default(),
            rules: FxHashMap::default(),
            work,
            steady: OnceCell::new(),
        };
        let mut runs = launch_bound_runs(work, losses).into_iter().peekable();

        for (at, (next, span)) in with_gaps(work)
            .enumerate()
            .filter(|(_, (next, gap))| !gap.is_empty() && next.gap.counts())
        {
            while runs.next_if(|run| run.end <= at).is_some() {}
            let is_in_run = runs.peek().is_some_and(|run| run.start < at);
            let spot = Spot::Span(span, Some(next.id.track));
            let lost_launch = first_lost_launch(system, &work[at - 1], next);
            let known_until = lost_launch.map_or(span.end, |time| time.clamp(span.start, span.end));
            threads.split(Span::new(span.start, known_until), next, &mut pieces);
            if known_until < span.end {
                let ticks = (span.end - known_until).0;
                pieces.push(Piece {
                    activity: Activity::LostKernels,
                    blame: None,
                    ticks,
                    after_launch: 0,
                });
            }
            pieces.sort_unstable_by_key(|it| it.activity);
            let mut during = (0, Activity::Untraced);
            for same in pieces.chunk_by(|left, right| left.activity == right.activity) {
                let ticks = same.iter().map(|it| it.ticks).sum();
                let after_launch = same.iter().map(|it| it.after_launch).sum();
                idle.sums
                    .entry(same[0].activity)
                    .or_default()
                    .join(IdleSum {
                        ticks,
                        after_launch,
                        gaps: 1,
                        longest: (ticks, Some(spot)),
                    });
                during = during.max((ticks, same[0].activity));
            }
            pieces.retain(|_| !is_in_run);
            pieces.sort_unstable_by_key(|it| it.blame);
            let mut counted = None;
            for same in pieces.chunk_by(|left, right| left.blame == right.blame) {
                let Some((rule, name)) = same[0].blame else {
                    continue;
                };
                losses.add(
                    rule,
                    name,
                    same.iter().map(|it| it.ticks).sum(),
                    spot,
                    String::new,
                );
                *idle.gaps_by_rule.entry(rule).or_default() +=
                    u64::from(counted.replace(rule) != Some(rule));
            }
            idle.longest.push(Gap {
                span,
                queue: next.id.track,
                next: next.name,
                during: during.1,
            });
            if idle.longest.len() >= 64 * GAPS_LISTED {
                idle.keep_longest();
            }
        }
        idle
    }

    pub fn keep_longest(&mut self) {
        let key = |gap: &Gap| (Reverse(gap.span.length()), gap.span.start, gap.queue);
        if self.longest.len() > GAPS_LISTED {
            self.longest.select_nth_unstable_by_key(GAPS_LISTED, key);
            self.longest.truncate(GAPS_LISTED);
        }
        self.longest.sort_unstable_by_key(key);
    }

    pub fn join(&mut self, other: Self) {
        for (activity, sum) in other.sums {
            self.sums.entry(activity).or_default().join(sum);
        }
        self.longest.extend(other.longest);
        self.keep_longest();
    }
}

fn rule_of_call(name: &str, has_copies: bool) -> Rule {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_blocking_copy = is_blocking_copy(name);
    if is_blocking_copy && !has_copies {
        Rule::UntracedCopies
    } else if is_blocking_copy || has(&["Synchronize", "signal_wait"]) {
        Rule::Synchronisation
    } else if has(&[
        "Malloc",
        "Free",
        "HostAlloc",
        "HostRegister",
        "HostUnregister",
        "pool_allocate",
        "pool_free",
    ]) {
        Rule::Allocations
    } else {
        Rule::RuntimeCalls
    }
}

impl Threads<'_> {
    /// `next` is the work that ends the gap.
    fn split(&mut self, gap: Span, next: &Work, pieces: &mut Vec<Piece>) {
        let unexplained =
            Some((Rule::UnexplainedIdle, None)).filter(|_| gap.length().0 > DISPATCH_NS);
        pieces.clear();
        let Some(Origin {
            thread,
            call,
            time: launch_time,
            ..
        }) = next.origin
        else {
            if !gap.is_empty() {
                pieces.push(Piece {
                    activity: Activity::UnknownThread,
                    blame: unexplained,
                    ticks: gap.length().0,
                    after_launch: 0,
                });
            }
            return;
        };
        let system = self.system;
        let offset = system.track(thread).offset;
        let stack = self
            .stacks
            .entry(thread)
            .or_insert_with(|| CallStack::new(system, thread));
        let mut rule_of = |name: u32| {
            *self
                .rules
                .entry(name)
                .or_insert_with(|| rule_of_call(system.name(name), system.has_domain(Domain::Copy)))
        };
        // A blocking copy returns only after its work. Behind a wait for an event, that work is
        // queued all the while.
        let is_held_back =
            |name: u32| next.gap == GapKind::AfterEventWait && is_blocking_copy(system.name(name));
        let launched = match call {
            Some((name, _)) if is_held_back(name) => launch_time + offset,
            Some((_, end)) => end,
            None => gap.end,
        };
        let launched = launched.clamp(gap.start, gap.end);
        let queued = Some((Rule::QueuedWork, Some(next.name)))
            .filter(|_| (gap.end - launched).0 > DISPATCH_NS);
        let mut time = gap.start;
        while time < gap.end {
            stack.move_to(time - offset);
            let is_launched = time >= launched;
            let end = (stack.until + offset)
                .min(if is_launched { gap.end } else { launched })
                .max(Time(time.0 + 1));
            let running = || {
                stack
                    .running
                    .iter()
                    .map(|(_, event)| event)
                    .filter(|event| event.length().0 > 0)
            };
            let innermost = running().next_back();
            let outermost_call =
                running().find(|event| Domain::from_class(event.class).is_runtime_call());
            let blame = match outermost_call.map(|event| (rule_of(event.name), event.name)) {
                _ if call.is_none() => unexplained,
                _ if is_launched => queued,
                Some((Rule::Allocations, name))
                    if !self
                        .steady
                        .get_or_init(|| steady_span(self.work))
                        .contains(gap) =>
                {
                    Some((Rule::RuntimeCalls, Some(name)))
                }
                Some((rule, name)) => Some((rule, Some(name))),
                None => Some((Rule::HostWork, innermost.map(|event| event.name))),
            };
            let activity = innermost.map_or(Activity::Untraced, |event| {
                Activity::In(event.name, event.class)
            });
            let ticks = (end - time).0;
            pieces.push(Piece {
                activity,
                blame,
                ticks,
                after_launch: if is_launched { ticks } else { 0 },
            });
            time = end;
        }
    }
}
