//! What the launching thread did in each gap of a GPU. That thread is the one whose work ends the gap.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::stakes::{Rule, Stakes};
use super::work::{Origin, Part, Work};
use crate::analysis::tabulation::Spot;
use crate::trace::system::{CallStack, Domain, SystemTrace};
use crate::trace::{Event, Span, Time, TrackId};

pub const GAPS_LISTED: usize = 50;
/// A launch-bound run has so many short pieces of work in a row, and idles a quarter of its time.
const LEAST_RUN: usize = 12;
const SHORT_WORK_NS: i64 = 25_000;
const SHORT_GAP_NS: i64 = 150_000;
/// Work that is launched already takes up to this long to start, whatever the host does.
const DISPATCH_NS: i64 = 20_000;
const LEAST_PAUSE_NS: i64 = 10_000_000;
const LEAST_LOOP_CALLS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Activity {
    /// The name and the class of the innermost call or range.
    In(u32, u32),
    Untraced,
    /// No flow leads to the work after the gap.
    UnknownThread,
    /// No process has work on both sides of the gap, as between counter passes.
    BetweenRuns,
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
        self.longest = if other.longest.0 > self.longest.0 { other.longest } else { self.longest };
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
    steady: Span,
}

impl Idle {
    /// `work` is in order of start.
    pub fn of(system: &SystemTrace, work: &[Work], stakes: &mut Stakes) -> Self {
        let (mut idle, mut pieces) = (Self::default(), Vec::new());
        let mut threads = Threads {
            system,
            stacks: FxHashMap::default(),
            rules: FxHashMap::default(),
            steady: steady_span(work),
        };
        let mut runs = launch_bound_runs(work, stakes).into_iter().peekable();
        let firsts_of_runs = firsts_of_runs(system, work);
        for (at, (next, span)) in with_gaps(work).enumerate().filter(|(_, (_, gap))| !gap.is_empty()) {
            while runs.next_if(|run| run.end <= at).is_some() {}
            let (is_in_run, spot) =
                (runs.peek().is_some_and(|run| run.start < at), Spot::Span(span, Some(next.id.track)));
            match firsts_of_runs.binary_search(&at) {
                Ok(_) => {
                    pieces = vec![Piece {
                        activity: Activity::BetweenRuns,
                        blame: None,
                        ticks: span.length().0,
                        after_launch: 0,
                    }]
                }
                Err(_) => threads.split(span, next.origin, &mut pieces),
            }
            pieces.sort_unstable_by_key(|it| it.activity);
            let mut during = (0, Activity::Untraced);
            for same in pieces.chunk_by(|left, right| left.activity == right.activity) {
                let (ticks, after_launch) =
                    (same.iter().map(|it| it.ticks).sum(), same.iter().map(|it| it.after_launch).sum());
                idle.sums.entry(same[0].activity).or_default().join(IdleSum {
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
                let Some((rule, name)) = same[0].blame else { continue };
                stakes.add(rule, name, same.iter().map(|it| it.ticks).sum(), spot, String::new);
                *idle.gaps_by_rule.entry(rule).or_default() += u64::from(counted.replace(rule) != Some(rule));
            }
            idle.longest.push(Gap { span, queue: next.id.track, next: next.name, during: during.1 });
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
        other.sums.into_iter().for_each(|(activity, sum)| self.sums.entry(activity).or_default().join(sum));
        other
            .gaps_by_rule
            .into_iter()
            .for_each(|(rule, gaps)| *self.gaps_by_rule.entry(rule).or_default() += gaps);
        self.longest.extend(other.longest);
        self.keep_longest();
    }
}

/// Each piece of work with the gap before it, which may be empty.
fn with_gaps(work: &[Work]) -> impl Iterator<Item = (&Work, Span)> {
    work.iter().scan(work.first().map_or(Time(0), |it| it.span.start), |reached, own| {
        let gap = Span::new(own.span.start.min(*reached), own.span.start);
        *reached = own.span.end.max(*reached);
        Some((own, gap))
    })
}

/// The positions before which all processes so far have done their last work.
fn firsts_of_runs(system: &SystemTrace, work: &[Work]) -> Vec<usize> {
    let source = |own: &Work| system.track(own.id.track).place.source;
    let (mut lasts, mut reached) =
        (vec![0; system.details.tracks.iter().map(|it| it.place.source + 1).max().unwrap_or(0)], 0);
    work.iter().enumerate().for_each(|(at, own)| lasts[source(own)] = at);
    let is_first = |&at: &usize| {
        let is_first = at > reached;
        reached = reached.max(lasts[source(&work[at])]);
        is_first
    };
    (0..work.len()).filter(is_first).collect()
}

/// Where a few long pauses take most of the time: the stretch between them that has most kernel time.
pub fn busiest_stretch(work: &[Work], span: Span) -> Option<Span> {
    let (least_pause, mut stretches, mut paused) =
        ((span.length().0 / 50).max(LEAST_PAUSE_NS), Vec::<(i64, Span)>::new(), 0);
    for (own, gap) in with_gaps(work) {
        let compute = if own.part == Part::Copy { 0 } else { own.span.length().0 };
        match stretches.last_mut().filter(|_| gap.length().0 < least_pause) {
            Some((busy, stretch)) => {
                (*busy, *stretch) = (busy.saturating_add(compute), stretch.hull(own.span))
            }
            None => {
                stretches.push((compute, own.span));
                paused += gap.length().0;
            }
        }
    }
    stretches
        .into_iter()
        .max_by_key(|&(busy, _)| busy)
        .filter(|_| paused > span.length().0 / 2)
        .map(|(_, stretch)| stretch)
}

fn launch_bound_runs(work: &[Work], stakes: &mut Stakes) -> Vec<std::ops::Range<usize>> {
    let (mut runs, mut first, mut idle, mut launched) = (Vec::new(), 0, 0, 0);
    for (at, next) in with_gaps(work).map(Some).chain([None]).enumerate() {
        let short = next.filter(|(own, _)| own.span.length().0 < SHORT_WORK_NS);
        if let Some((own, gap)) = short.filter(|(_, gap)| at > first && gap.length().0 < SHORT_GAP_NS) {
            idle += gap.length().0;
            launched += u64::from(own.origin.and_then(|it| it.call).is_some_and(|(_, end)| end <= gap.start));
            continue;
        }
        if let Some(span) = work[first..at].iter().map(|it| it.span).reduce(Span::hull)
            && at - first >= LEAST_RUN
            && idle >= span.length().0 / 4
        {
            let (count, time) =
                ((at - first) as i64, |ticks: i64| crate::analysis::format::seconds(ticks as f64 * 1e-9));
            let queued =
                if launched * 2 > count.cast_unsigned() { ", though they were queued already" } else { "" };
            let detail = || {
                format!(
                    "in its longest run, {count} of {} each lie {} apart{queued}",
                    time((span.length().0 - idle) / count),
                    time(idle / (count - 1))
                )
            };
            stakes.add(
                Rule::LaunchBound,
                Some(work[first].name),
                idle,
                Spot::Span(span, Some(work[first].id.track)),
                detail,
            );
            runs.push(first..at);
        }
        (first, idle, launched) = (at + usize::from(short.is_none()), 0, 0);
    }
    runs
}

/// From a fifth of the way through the calls of the costliest repeated kernel, to the last of them.
fn steady_span(work: &[Work]) -> Span {
    let (mut sums, kernels) =
        (FxHashMap::<u32, (i64, usize)>::default(), || work.iter().filter(|it| it.part == Part::Compute));
    for own in kernels() {
        let (ticks, calls) = sums.entry(own.name).or_default();
        (*ticks, *calls) = (ticks.saturating_add(own.span.length().0), *calls + 1);
    }
    let costliest = sums
        .into_iter()
        .filter(|(_, (_, calls))| *calls >= LEAST_LOOP_CALLS)
        .map(|(name, sum)| (sum, name))
        .max();
    let hull = |((_, calls), name): ((_, usize), u32)| {
        kernels().filter(|it| it.name == name).skip(calls / 5).map(|it| it.span).reduce(Span::hull)
    };
    costliest.and_then(hull).unwrap_or_default()
}

fn rule_of_call(name: &str, has_copies: bool) -> Rule {
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    let is_blocking_copy = name.starts_with("hipMemcpy") && !name.contains("Async");
    match () {
        () if is_blocking_copy && !has_copies => Rule::UntracedCopies,
        () if is_blocking_copy || has(&["Synchronize", "signal_wait"]) => Rule::Synchronisation,
        () if has(&[
            "Malloc",
            "Free",
            "HostAlloc",
            "HostRegister",
            "HostUnregister",
            "pool_allocate",
            "pool_free",
        ]) =>
        {
            Rule::Allocations
        }
        () => Rule::RuntimeCalls,
    }
}

impl Threads<'_> {
    fn split(&mut self, gap: Span, origin: Option<Origin>, pieces: &mut Vec<Piece>) {
        let unexplained = Some((Rule::UnexplainedIdle, None)).filter(|_| gap.length().0 > DISPATCH_NS);
        pieces.clear();
        let Some(Origin { thread, call }) = origin else {
            return pieces.push(Piece {
                activity: Activity::UnknownThread,
                blame: unexplained,
                ticks: gap.length().0,
                after_launch: 0,
            });
        };
        let (system, offset) = (self.system, self.system.track(thread).offset);
        let stack = self.stacks.entry(thread).or_insert_with(|| CallStack::new(system, thread));
        let (mut time, launched) =
            (gap.start, call.map_or(gap.end, |(_, end)| end.clamp(gap.start, gap.end)));
        while time < gap.end {
            stack.move_to(time - offset);
            let end = (stack.until + offset)
                .min(if time < launched { launched } else { gap.end })
                .max(Time(time.0 + 1));
            let running =
                || stack.running.iter().map(|(_, event)| event).filter(|event| event.length().0 > 0);
            let (innermost, is_call) = (running().next_back(), |it: &&Event| {
                (Domain::Hip as u32..Domain::Host as u32).contains(&it.class)
            });
            let blame = match running().find(is_call).map(|it| {
                (
                    *self.rules.entry(it.name).or_insert_with(|| {
                        rule_of_call(system.name(it.name), system.has_domain(Domain::Copy))
                    }),
                    it.name,
                )
            }) {
                _ if call.is_none() => unexplained,
                // Once the work is launched, only a long wait says anything.
                Some((Rule::Synchronisation, name)) if (gap.end - launched).0 > DISPATCH_NS => {
                    Some((Rule::Synchronisation, Some(name)))
                }
                _ if time >= launched => None,
                Some((Rule::Allocations, name)) if !self.steady.contains(gap) => {
                    Some((Rule::RuntimeCalls, Some(name)))
                }
                Some((rule, name)) => Some((rule, Some(name))),
                None => Some((Rule::HostWork, innermost.map(|it| it.name))),
            };
            let (activity, ticks) =
                (innermost.map_or(Activity::Untraced, |it| Activity::In(it.name, it.class)), (end - time).0);
            pieces.push(Piece {
                activity,
                blame,
                ticks,
                after_launch: if time >= launched { ticks } else { 0 },
            });
            time = end;
        }
    }
}
