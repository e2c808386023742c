//! Which gaps in a GPU's work are idle time, and which of those the host cannot be blamed for.

use rustc_hash::FxHashMap;

use super::Work;
use crate::trace::system::{Domain, SystemTrace};
use crate::trace::{Span, Time, TrackId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapKind {
    Idle,
    /// The stream of the next work was told to wait for an event.
    AfterEventWait,
    /// A kernel that the trace lacks may have run in it.
    LostKernels,
    /// No process has work on both sides of it, as between counter passes.
    BetweenProcesses,
    /// It leads to a far time, or from one.
    Far,
    /// Work that is not being looked at ran in it.
    LeftOut,
}

impl GapKind {
    /// Whether it is part of the GPU's time at all.
    pub fn counts(self) -> bool {
        !matches!(self, Self::BetweenProcesses | Self::Far | Self::LeftOut)
    }
}

/// Each piece of work with the gap before it, which may be empty.
pub fn with_gaps(work: &[Work]) -> impl Iterator<Item = (&Work, Span)> {
    work.iter().scan(
        work.first().map_or(Time(0), |it| it.span.start),
        |reached, own| {
            let gap = Span::new(own.span.start.min(*reached), own.span.start);
            *reached = own.span.end.max(*reached);
            Some((own, gap))
        },
    )
}

/// `work` is in order of start.
pub fn classify(system: &SystemTrace, work: &mut [Work], has_several_sources: bool) {
    mark_event_waits(system, work);
    if !system.details.lost_launches.is_empty() {
        for at in 1..work.len() {
            if first_lost_launch(system, &work[at - 1], &work[at]).is_some() {
                work[at].gap = GapKind::LostKernels;
            }
        }
    }
    if system.tracks().any(|(_, track)| track.bulk != Span::ALL) {
        for at in 1..work.len() {
            if system.is_far(work[at - 1].id.track, work[at - 1].span)
                || system.is_far(work[at].id.track, work[at].span)
            {
                work[at].gap = GapKind::Far;
            }
        }
    }
    if has_several_sources {
        mark_changes_of_process(system, work);
    }
}

/// On the shared clock. A stream runs its work in the order of the launches, so a lost kernel ran
/// between the pieces of work that were launched before and after it.
pub fn first_lost_launch(system: &SystemTrace, before: &Work, after: &Work) -> Option<Time> {
    let queue = system.track(after.id.track);
    let lost = system.details.lost_launches.get(&queue.place.source)?;
    let from = before.origin.map(|origin| origin.time);
    let until = after
        .origin
        .map_or(after.span.start - queue.offset, |origin| origin.time);
    let first = *lost.get(lost.partition_point(|&time| Some(time) <= from))?;
    (first < until).then(|| first + queue.offset)
}

fn mark_changes_of_process(system: &SystemTrace, work: &mut [Work]) {
    let source = |own: &Work| system.track(own.id.track).place.source;
    let sources = system
        .details
        .tracks
        .iter()
        .map(|track| track.place.source + 1)
        .max()
        .unwrap_or(0);
    let mut lasts = vec![0; sources];
    for (at, own) in work.iter().enumerate() {
        lasts[source(own)] = at;
    }
    let mut reached = 0;
    for (at, own) in work.iter_mut().enumerate() {
        if at > reached {
            own.gap = GapKind::BetweenProcesses;
        }
        reached = reached.max(lasts[source(own)]);
    }
}

fn mark_event_waits(system: &SystemTrace, work: &mut [Work]) {
    let is_wait = |&name: &u32| system.name(name).contains("StreamWaitEvent");
    let names = Vec::from_iter((0..system.name_count() as u32).filter(is_wait));
    if names.is_empty() {
        return;
    }
    let mut waits_by_thread = FxHashMap::default();
    let mut latest_launches = FxHashMap::<TrackId, Time>::default();
    for own in work {
        let Some(origin) = own.origin else { continue };
        let waits = waits_by_thread
            .entry(origin.thread)
            .or_insert_with(|| starts_of_calls(system, origin.thread, &names));
        let earlier_launch = latest_launches.insert(origin.thread, origin.time);
        let latest_wait = waits[..waits.partition_point(|&time| time < origin.time)]
            .last()
            .copied();
        if latest_wait > earlier_launch {
            own.gap = GapKind::AfterEventWait;
        }
    }
}

/// In order, and as recorded.
fn starts_of_calls(system: &SystemTrace, thread: TrackId, names: &[u32]) -> Vec<Time> {
    let mut starts = Vec::new();
    if let Some(node) = system.track(thread).node {
        system
            .trace
            .for_each_event(node, Span::ALL, &mut |_, event| {
                if event.class == Domain::Hip as u32 && names.contains(&event.name) {
                    starts.push(event.start);
                }
            });
    }
    starts.sort_unstable();
    starts
}
