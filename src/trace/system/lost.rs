//! Finding the launches whose kernels are missing from the trace.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{Domain, SystemTrace, TrackKind};
use crate::trace::{Problem, Span, Time, TrackId, Warnings};

const LOST_KERNELS: Problem = Problem {
    kind: "lost_kernels",
    effect: "Launches have no kernel in the trace, so the GPU was busier than it looks",
    remedy: "The profiler's buffer may have been full, or a filter left them out.",
};

/// Where kernels may have been lost.
#[derive(Default)]
pub(super) struct Suspects {
    /// The track and start of each launch whose key no work has.
    pub lone_launches: Vec<(TrackId, Time)>,
    /// Here any launch may be one.
    pub sources_without_keys: BTreeSet<usize>,
}

pub fn is_launch(name: &str) -> bool {
    (name.starts_with("hip") || name.starts_with("cu"))
        && name.contains("Launch")
        && ["Kernel", "GraphLaunch", "ByPtr"]
            .iter()
            .any(|word| name.contains(word))
}

#[derive(Clone, Copy)]
enum Call {
    Launch,
    BeginCapture,
    EndCapture,
    Synchronize,
    Other,
}

impl Call {
    fn of(name: &str) -> Self {
        if is_launch(name) {
            Self::Launch
        } else if name.contains("StreamBeginCapture") {
            Self::BeginCapture
        } else if name.contains("StreamEndCapture") {
            Self::EndCapture
        } else if name.contains("DeviceSynchronize") {
            Self::Synchronize
        } else {
            Self::Other
        }
    }
}

#[derive(Clone, Copy)]
struct Launch {
    span: Span,
    has_work: bool,
}

/// What the threads of one source did.
#[derive(Default)]
struct Calls {
    without_work: Vec<Time>,
    last_with_work: Option<Time>,
    /// The start of the last wait for the whole device after which its thread went on.
    last_wait: Option<Time>,
    capture_begins: Vec<Time>,
    capture_ends: Vec<Time>,
}

/// By source, in order.
pub(super) fn find(
    system: &SystemTrace,
    mut suspects: Suspects,
    warnings: &Warnings,
) -> BTreeMap<usize, Vec<Time>> {
    suspects.lone_launches.sort_unstable();
    let header = &system.details.header;
    let source_of = |&(track, _): &(TrackId, Time)| system.track(track).place.source;
    let with_lone = BTreeSet::from_iter(suspects.lone_launches.iter().map(source_of));
    let mut by_source = BTreeMap::<usize, Calls>::new();
    for (id, track) in system
        .tracks()
        .filter(|(_, track)| track.kind() == TrackKind::Thread)
    {
        let source = track.place.source;
        let lacks_keys = suspects
            .sources_without_keys
            .contains(&header.source_of_flows(source));
        if lacks_keys || with_lone.contains(&source) {
            let is_lone = |start: Time| {
                lacks_keys || suspects.lone_launches.binary_search(&(id, start)).is_ok()
            };
            by_source
                .entry(source)
                .or_default()
                .add_thread(system, id, is_lone);
        }
    }
    let mut lost = BTreeMap::from_iter(
        by_source
            .into_iter()
            .map(|(source, calls)| (source, calls.lost())),
    );
    lost.retain(|_, launches| !launches.is_empty());
    for (&source, launches) in &lost {
        let file = header
            .sources
            .get(source)
            .and_then(|(file, _)| file.file_name())
            .unwrap_or_default();
        warnings.add(LOST_KERNELS, launches.len() as u64, file.display());
    }
    lost
}

impl Calls {
    fn add_thread(&mut self, system: &SystemTrace, id: TrackId, is_lone: impl Fn(Time) -> bool) {
        let track = system.track(id);
        let Some((node, extent)) = track.node.zip(track.extent) else {
            return;
        };
        let mut kinds = FxHashMap::default();
        let mut launches = Vec::new();
        system
            .trace
            .for_each_event(node, Span::ALL, &mut |_, event| {
                if event.class != Domain::Hip as u32 {
                    return;
                }
                let span = Span::new(event.start, event.end());
                match *kinds
                    .entry(event.name)
                    .or_insert_with(|| Call::of(system.name(event.name)))
                {
                    Call::Launch => launches.push(Launch {
                        span,
                        has_work: !is_lone(span.start),
                    }),
                    Call::BeginCapture => self.capture_begins.push(span.start),
                    Call::EndCapture => self.capture_ends.push(span.end),
                    Call::Synchronize if span.end < extent.end => {
                        self.last_wait = self.last_wait.max(Some(span.start))
                    }
                    Call::Synchronize | Call::Other => {}
                }
            });
        let points = system.link_times(id);
        for launch in outermost(launches) {
            let next_point = points.get(points.partition_point(|&point| point < launch.span.start));
            if launch.has_work || next_point.is_some_and(|&point| point <= launch.span.end) {
                self.last_with_work = self.last_with_work.max(Some(launch.span.start));
            } else {
                self.without_work.push(launch.span.start);
            }
        }
    }

    fn lost(mut self) -> Vec<Time> {
        let Some(last_with_work) = self.last_with_work else {
            return Vec::new();
        };
        // The recording may have stopped before later kernels ran.
        let last_known = last_with_work.max(self.last_wait.unwrap_or(last_with_work));
        self.capture_begins.sort_unstable();
        self.capture_ends.sort_unstable();
        // A launch into a stream that is being captured only adds a node to a graph.
        let count_until =
            |times: &[Time], time: Time| times.partition_point(|&other| other <= time);
        let is_captured =
            |time| count_until(&self.capture_begins, time) > count_until(&self.capture_ends, time);
        self.without_work
            .retain(|&time| time < last_known && !is_captured(time));
        self.without_work.sort_unstable();
        self.without_work
    }
}

/// One launch may call another, and the work belongs to either.
fn outermost(mut launches: Vec<Launch>) -> Vec<Launch> {
    launches.sort_by_key(|launch| launch.span.start);
    launches.dedup_by(|inner, outer| {
        let is_inside = inner.span.start < outer.span.end;
        outer.has_work |= is_inside && inner.has_work;
        is_inside
    });
    launches
}
