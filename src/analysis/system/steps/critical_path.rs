//! The chain of host code and GPU work that decides when a step ends.
//!
//! It is followed back from the end. A piece of work waited for whatever ended last before it: its
//! launch, the work before it on its stream, or work on another stream if it was told to wait for
//! an event. The host waited for the GPU in a blocking call during which work ended. A process's
//! threads are taken to launch in turn, as those of Python do.

use std::collections::BTreeSet;

use super::{Step, StepKey, marked_steps, steps_on_gpu};
use crate::analysis::system::work::{self, GapKind, Part, Work, is_blocking_call};
use crate::table::{Spot, Table, Unit, cells};
use crate::text::format::nanoseconds;
use crate::trace::system::{Domain, SystemTrace};
use crate::trace::{EventId, Span, Time, TrackId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    /// With its event and its name.
    Work(Part, EventId, u32),
    Host,
    /// Between the end of what work waited for, and its start.
    Dispatch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// On the shared clock.
    pub span: Span,
    pub track: TrackId,
    pub activity: Activity,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CriticalPath {
    pub title: String,
    /// In order of time. Each begins where the one before ends.
    pub stretches: Vec<Stretch>,
}

const KINDS: [&str; 5] = ["compute", "communication", "copy", "host", "dispatch"];

impl Stretch {
    /// A position in [`KINDS`].
    fn kind(&self) -> usize {
        match self.activity {
            Activity::Work(part, ..) => part as usize,
            Activity::Host => 3,
            Activity::Dispatch => 4,
        }
    }
}

impl CriticalPath {
    /// On the GPU where the step ends last. It is empty for a step without GPU work.
    pub fn of(system: &SystemTrace, step_name: &str, key: StepKey) -> Self {
        let marked = marked_steps(system, step_name);
        let on_gpu = |gpu: &work::Gpu| {
            let mut work = gpu.work(system, Span::ALL).work;
            let steps = steps_on_gpu(system, &marked, step_name.is_empty(), &mut work);
            let position = steps.iter().position(|step| step.key() == key)?;
            let step = &steps[position];
            let path = Self {
                title: step.title(),
                stretches: Walk::new(system, step, position as u32, &work).follow(),
            };
            Some((step.gpu?.end, path))
        };
        let gpus = work::gpus(system);
        let paths = gpus
            .iter()
            .filter(|gpu| gpu.has_source(system, key.source))
            .filter_map(on_gpu);
        paths
            .max_by_key(|&(end, _)| end)
            .map(|(_, path)| path)
            .unwrap_or_default()
    }

    pub fn span(&self) -> Option<Span> {
        Some(
            self.stretches
                .first()?
                .span
                .hull(self.stretches.last()?.span),
        )
    }

    /// `Critical path of step 3: compute 4.10 ms, host 1.20 ms`
    pub fn in_words(&self) -> String {
        let mut times = [0; KINDS.len()];
        for stretch in &self.stretches {
            times[stretch.kind()] += stretch.span.length().0;
        }
        let mut parts = Vec::from_iter(KINDS.into_iter().zip(times).filter(|&(_, time)| time > 0));
        parts.sort_by_key(|&(_, time)| std::cmp::Reverse(time));
        let parts = Vec::from_iter(
            parts
                .into_iter()
                .map(|(kind, time)| format!("{kind} {}", nanoseconds(time))),
        );
        format!(
            "Critical path of {}: {}",
            self.title.to_lowercase(),
            parts.join(", ")
        )
    }

    pub fn table(&self, system: &SystemTrace) -> Table {
        let mut table = Table::new(
            "critical_path",
            "Critical path",
            "Dispatch is the time between the end of what work waited for, and its start.",
            &[
                ("kind", "Kind", Unit::Text),
                ("name", "Name", Unit::Kernel),
                ("track", "Track", Unit::Text),
                ("start_ns", "", Unit::Instant),
                ("at_ns", "At", Unit::Nanoseconds),
                ("duration_ns", "Duration", Unit::Nanoseconds),
            ],
        );
        for stretch in &self.stretches {
            let track = system.track(stretch.track);
            let start = stretch.span.start;
            let (name, spot) = match stretch.activity {
                Activity::Work(_, id, name) => (Some(system.name(name)), Spot::Event(id)),
                _ => (None, Spot::Span(stretch.span, Some(stretch.track))),
            };
            let cells = cells![
                KINDS[stretch.kind()],
                name,
                track.name.as_str(),
                (start - track.offset).0,
                (start - system.details.span.start).0,
                stretch.span.length().0
            ];
            table.push(cells, Some(spot));
        }
        table
    }
}

/// Where the walk stands.
#[derive(Clone, Copy)]
enum Place {
    /// A position in [`Walk::by_end`].
    Gpu(usize),
    Thread(TrackId),
}

struct Walk<'a> {
    system: &'a SystemTrace,
    step: &'a Step,
    position: u32,
    /// All work of the GPU that ends after the step began.
    by_end: Vec<&'a Work>,
    /// The step's launches and blocking calls, by their ends.
    calls: Vec<HostCall>,
    /// How far back it has come.
    time: Time,
    /// From the last back.
    stretches: Vec<Stretch>,
}

#[derive(Clone, Copy)]
struct HostCall {
    span: Span,
    thread: TrackId,
    is_blocking: bool,
}

impl<'a> Walk<'a> {
    fn new(system: &'a SystemTrace, step: &'a Step, position: u32, work: &'a [Work]) -> Self {
        let span = step.span();
        let mut by_end = Vec::from_iter(
            work.iter()
                .filter(|own| own.span.end > span.start && own.span.start <= span.end),
        );
        by_end.sort_by_key(|own| own.span.end);
        let launches = by_end
            .iter()
            .filter(|own| own.step == Some(position))
            .filter_map(|own| {
                let time = own.launch_time(system)?;
                Some(HostCall {
                    span: Span::new(time, time),
                    thread: own.origin?.thread,
                    is_blocking: false,
                })
            });
        let mut calls = Vec::from_iter(launches);
        // A thread that launches nothing for the step does not hold it up by waiting.
        for thread in BTreeSet::from_iter(calls.iter().map(|call| call.thread)) {
            let track = system.track(thread);
            system.for_each_on(thread, span, |_, event, _| {
                if event.class == Domain::Hip as u32 && is_blocking_call(system.name(event.name)) {
                    let span = Span::new(event.start, event.end()) + track.offset;
                    calls.push(HostCall {
                        span,
                        thread,
                        is_blocking: true,
                    });
                }
            });
        }
        calls.sort_by_key(|call| call.span.end);
        Self {
            system,
            step,
            position,
            by_end,
            calls,
            time: span.end,
            stretches: Vec::new(),
        }
    }

    fn follow(mut self) -> Vec<Stretch> {
        let last = self
            .by_end
            .iter()
            .rposition(|own| own.step == Some(self.position));
        let mut place = match (self.step.range, last) {
            (Some(range), Some(last)) if self.by_end[last].span.end < self.time => {
                Some(Place::Thread(range.track))
            }
            _ => last.map(Place::Gpu),
        };
        while let Some(here) = place {
            place = match here {
                Place::Gpu(at) => self.before_work(at),
                Place::Thread(thread) => self.before_host(thread),
            };
        }
        self.stretches.reverse();
        self.stretches
    }

    fn go_back(&mut self, to: Time, track: TrackId, activity: Activity) {
        if to >= self.time {
            return;
        }
        match self.stretches.last_mut() {
            Some(later) if later.track == track && later.activity == activity => {
                later.span.start = to
            }
            _ => self.stretches.push(Stretch {
                span: Span::new(to, self.time),
                track,
                activity,
            }),
        }
        self.time = to;
    }

    fn before_work(&mut self, at: usize) -> Option<Place> {
        let own = self.by_end[at];
        let queue = own.id.track;
        self.go_back(
            own.span.start,
            queue,
            Activity::Work(own.part, own.id, own.name),
        );
        let launched = own.launch_time(self.system).map(|time| time.min(self.time));
        let ended = self.by_end[..at].partition_point(|other| other.span.end <= self.time);
        let may_wait_for = |other: &&Work| {
            other.id.track == queue || own.gap == GapKind::AfterEventWait || launched.is_none()
        };
        let mut since_launch = (0..ended)
            .rev()
            .take_while(|&other| Some(self.by_end[other].span.end) > launched);
        let earlier = since_launch.find(|&other| may_wait_for(&self.by_end[other]));
        // Work without a length could otherwise be visited again and again.
        self.by_end.truncate(at);
        match earlier {
            Some(earlier) => {
                self.go_back(self.by_end[earlier].span.end, queue, Activity::Dispatch);
                (self.by_end[earlier].step == Some(self.position)).then_some(Place::Gpu(earlier))
            }
            None => {
                self.go_back(launched?, queue, Activity::Dispatch);
                Some(Place::Thread(own.origin?.thread))
            }
        }
    }

    fn before_host(&mut self, thread: TrackId) -> Option<Place> {
        self.calls.truncate(
            self.calls
                .partition_point(|call| call.span.end <= self.time),
        );
        let Some(call) = self.calls.pop() else {
            let thread = self.step.range.map_or(thread, |range| range.track);
            self.go_back(self.step.host?.start, thread, Activity::Host);
            return None;
        };
        self.go_back(call.span.end, thread, Activity::Host);
        let ended = self
            .by_end
            .partition_point(|own| own.span.end <= call.span.end);
        let awaited = ended
            .checked_sub(1)
            .filter(|&at| call.is_blocking && self.by_end[at].span.end > call.span.start);
        let Some(awaited) = awaited else {
            return Some(Place::Thread(call.thread));
        };
        self.go_back(self.by_end[awaited].span.end, call.thread, Activity::Host);
        (self.by_end[awaited].step == Some(self.position)).then_some(Place::Gpu(awaited))
    }
}
