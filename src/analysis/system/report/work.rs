//! The work of each GPU in order of time, with the call and the ranges that launched it.

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::gaps::{self, GapKind};
use crate::trace::system::{
    BranchId, BranchKind, CallStack, Domain, FigureReader, Record, SystemTrace, TrackKind,
};
use crate::trace::{EventId, Span, Time, TrackId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Compute,
    Communication,
    Copy,
}

#[derive(Clone, Copy)]
pub struct Work {
    /// On the shared clock, and cut to the range.
    pub span: Span,
    pub is_cut: bool,
    pub id: EventId,
    pub record: Record,
    pub name: u32,
    pub part: Part,
    pub origin: Option<Origin>,
    /// Of the gap before it, if there is one.
    pub gap: GapKind,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub thread: TrackId,
    /// Of the launch, as recorded.
    pub time: Time,
    /// The name and the end of the runtime's call, if that was traced.
    pub call: Option<(u32, Time)>,
}

/// The work launched inside the ranges of one name.
#[derive(Clone, Copy, Default)]
pub struct RangeSum {
    /// With no other range in between, as is `own_ns`.
    pub launches: u64,
    pub own_ns: i64,
    pub inclusive_ns: i64,
    pub longest: Option<(i64, EventId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Launcher {
    /// The ranges of this name.
    Range(u32),
    OutsideRanges,
    /// No traced call launched the work.
    Unknown,
}

pub type RangeSums = FxHashMap<Launcher, RangeSum>;

impl RangeSum {
    fn of(work: &Work, is_own: bool) -> Self {
        let length = work.span.length().0;
        Self {
            launches: is_own.into(),
            own_ns: if is_own { length } else { 0 },
            inclusive_ns: length,
            longest: Some((length, work.id)),
        }
    }

    pub fn join(&mut self, other: Self) {
        self.launches += other.launches;
        self.own_ns = self.own_ns.saturating_add(other.own_ns);
        self.inclusive_ns = self.inclusive_ns.saturating_add(other.inclusive_ns);
        self.longest = self.longest.max(other.longest);
    }
}

pub struct Gpu {
    pub branch: BranchId,
    tracks: Vec<TrackId>,
    /// Copies to the host lie on its tracks. With each, whether no other GPU could have made them.
    copies_elsewhere: Vec<(TrackId, bool)>,
}

pub fn gpus(system: &SystemTrace) -> Vec<Gpu> {
    let with_work = || {
        system
            .tracks()
            .filter(|(_, it)| matches!(it.kind(), TrackKind::Queue | TrackKind::Copies))
    };
    let is_named_so = |id: BranchId| {
        system.branch(id).kind == BranchKind::Agent && system.branch(id).name.starts_with("GPU")
    };
    let mut gpus = Vec::<Gpu>::new();
    let mut used = BTreeMap::<usize, BTreeSet<usize>>::new();
    for (_, track) in
        with_work().filter(|(_, it)| it.kind() == TrackKind::Queue || is_named_so(it.branch))
    {
        let position = gpus
            .iter()
            .rposition(|gpu| gpu.branch == track.branch)
            .unwrap_or_else(|| {
                gpus.push(Gpu {
                    branch: track.branch,
                    tracks: Vec::new(),
                    copies_elsewhere: Vec::new(),
                });
                gpus.len() - 1
            });
        used.entry(track.place.source).or_default().insert(position);
    }
    for (id, track) in with_work() {
        match (
            gpus.iter_mut().find(|gpu| gpu.branch == track.branch),
            used.get(&track.place.source),
        ) {
            (Some(gpu), _) => gpu.tracks.push(id),
            (None, Some(used)) => used
                .iter()
                .for_each(|&gpu| gpus[gpu].copies_elsewhere.push((id, used.len() == 1))),
            (None, None) => {}
        }
    }
    gpus
}

/// The runtime's own kernels for copies and fills.
fn is_copying_kernel(name: &str) -> bool {
    name.strip_prefix("__amd_rocclr_")
        .is_some_and(|rest| rest.starts_with("copy") || rest.starts_with("fill"))
}

impl Gpu {
    pub fn work(&self, system: &SystemTrace, range: Span, ranges: &mut RangeSums) -> Vec<Work> {
        let mut work = Vec::new();
        let mut figures = FigureReader::new(system);
        let mut copying = FxHashMap::default();
        let own = self.tracks.iter().map(|&id| (id, None));
        for (track, is_only_gpu) in own.chain(
            self.copies_elsewhere
                .iter()
                .map(|&(id, is_only)| (id, Some(is_only))),
        ) {
            system.for_each_on(track, range, |id, event, record| {
                if !system.is_measured(id) {
                    return;
                }
                let part = match Domain::from_class(event.class) {
                    Domain::Kernel
                        if !*copying
                            .entry(event.name)
                            .or_insert_with(|| is_copying_kernel(system.name(event.name))) =>
                    {
                        Part::Compute
                    }
                    Domain::Collective => Part::Communication,
                    Domain::Kernel | Domain::Copy => Part::Copy,
                    _ => return,
                };
                let is_own = is_only_gpu.is_none_or(|is_only| match figures.read(record).from {
                    from if from.starts_with("GPU") => {
                        from == system
                            .branch(self.branch)
                            .name_in(system.track(track).place.source)
                    }
                    // rocprofiler-systems gives the host as both ends of a copy from the GPU.
                    _ => {
                        is_only
                            && !["HOST_TO_HOST", "HostToHost"]
                                .iter()
                                .any(|it| system.name(event.name).contains(it))
                    }
                });
                let whole = Span::new(event.start, event.end()) + system.track(track).offset;
                let span = whole.intersection(range);
                let is_cut = !range.contains(whole);
                work.extend(is_own.then_some(Work {
                    span,
                    is_cut,
                    id,
                    record,
                    name: event.name,
                    part,
                    origin: None,
                    gap: GapKind::Idle,
                }));
            });
        }
        work.par_sort_by_key(|work| (work.id.track, work.span.start));
        find_origins(system, &mut work, range, ranges);
        work.par_sort_by_key(|work| work.span.start);
        gaps::classify(system, &mut work);
        work
    }
}

/// `work` is in order of track and start.
fn find_origins(system: &SystemTrace, work: &mut [Work], range: Span, ranges: &mut RangeSums) {
    let tracks = work
        .chunk_by(|left, right| left.id.track == right.id.track)
        .map(|it| it[0].id.track);
    let mut launches = Vec::new();
    let mut is_taken = vec![false; work.len()];
    let mut next = 0;
    for source in BTreeSet::from_iter(tracks.map(|id| system.track(id).place.source)) {
        let Ok(()) = system.for_each_launch(source, |launch| {
            let span = (launch.work + system.track(launch.queue).offset).intersection(range);
            let key = (launch.queue, span.start);
            let key_of = |it: &Work| (it.id.track, it.span.start);
            // Launches mostly come in the order of their work.
            let first = if work.get(next).is_some_and(|it| key_of(it) == key) {
                next
            } else {
                work.partition_point(|it| key_of(it) < key)
            };
            let mut same_start = (first..work.len()).take_while(|&at| key_of(&work[at]) == key);
            if let Some(at) = same_start.find(|&at| !is_taken[at] && work[at].span == span) {
                is_taken[at] = true;
                next = at + 1;
                launches.push((launch.thread, launch.time, at));
            }
            Ok::<_, Infallible>(())
        });
    }
    launches.par_sort_unstable();
    for launches in launches.chunk_by(|left, right| left.0 == right.0) {
        let thread = launches[0].0;
        let mut names = Vec::new();
        let mut stack = CallStack::new(system, thread);
        for &(_, time, at) in launches {
            stack.move_to(time);
            let of = |domain: Domain| {
                stack
                    .running
                    .iter()
                    .map(|(_, event)| event)
                    .filter(move |it| it.class == domain as u32)
            };
            let call = [Domain::Hip, Domain::Hsa, Domain::Rccl]
                .into_iter()
                .find_map(|domain| of(domain).next());
            work[at].origin = Some(Origin {
                thread,
                time,
                call: call.map(|it| (it.name, it.end() + system.track(thread).offset)),
            });
            names.clear();
            // A range inside one of its own name counts once.
            for name in of(Domain::Marker).rev().map(|it| Launcher::Range(it.name)) {
                if !names.contains(&name) {
                    names.push(name);
                }
            }
            if names.is_empty() {
                names.push(Launcher::OutsideRanges);
            }
            for (depth, &name) in names.iter().enumerate() {
                ranges
                    .entry(name)
                    .or_default()
                    .join(RangeSum::of(&work[at], depth == 0));
            }
        }
    }
    let unlaunched = work.iter().filter(|work| work.origin.is_none());
    for work in unlaunched {
        ranges
            .entry(Launcher::Unknown)
            .or_default()
            .join(RangeSum::of(work, true));
    }
}
