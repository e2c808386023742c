//! The work of each GPU in order of time, with the call and the ranges that launched it.

mod call_tree;
mod gaps;

use std::collections::{BTreeMap, BTreeSet};
use std::convert::Infallible;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::trace::system::{
    BranchId, BranchKind, Domain, FigureReader, Record, SystemTrace, TrackKind,
};
use crate::trace::{EventId, Span, Time, TrackId};

pub use call_tree::{
    CallTree, Frame, FrameId, FrameKind, MODULE_PREFIX, STEP_PREFIX, ThreadSweep, is_operator_name,
};
pub use gaps::{GapKind, first_lost_launch, with_gaps};

const PIECES_IN_A_JOB: usize = 1 << 14;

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
    /// A position among the steps of its GPU.
    pub step: Option<u32>,
}

impl Work {
    /// The innermost frame around its launch.
    pub fn frame(&self) -> Option<FrameId> {
        self.origin?.frame
    }

    /// On the shared clock.
    pub fn launch_time(&self, system: &SystemTrace) -> Option<Time> {
        let origin = self.origin?;
        Some(origin.time + system.track(origin.thread).offset)
    }

    fn order(&self) -> (Time, TrackId) {
        (self.span.start, self.id.track)
    }

    pub fn is_in(&self, range: Span) -> bool {
        self.span.overlaps(range) || range.contains(self.span)
    }
}

/// The work of one GPU.
pub struct GpuWork {
    pub branch: BranchId,
    /// In order of start.
    pub work: Vec<Work>,
    pub tree: CallTree,
}

#[derive(Clone, Copy)]
pub struct Origin {
    pub thread: TrackId,
    /// Of the launch, as recorded.
    pub time: Time,
    /// The name and the end of the runtime's call, if that was traced.
    pub call: Option<(u32, Time)>,
    pub frame: Option<FrameId>,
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

pub fn is_blocking_copy(call: &str) -> bool {
    ["hipMemcpy", "cudaMemcpy", "cuMemcpy"]
        .iter()
        .any(|start| call.starts_with(start))
        && !call.contains("Async")
}

/// Whether a call of the runtime returns only when work on the GPU has ended.
pub fn is_blocking_call(call: &str) -> bool {
    is_blocking_copy(call) || call.contains("Synchronize")
}

/// The runtime's own kernels for copies and fills.
fn is_copying_kernel(name: &str) -> bool {
    name.strip_prefix("__amd_rocclr_")
        .is_some_and(|rest| rest.starts_with("copy") || rest.starts_with("fill"))
}

impl Gpu {
    pub fn work(&self, system: &SystemTrace, range: Span) -> GpuWork {
        let mut work = Vec::with_capacity(self.most_work(system, range));
        let mut figures = FigureReader::new(system);
        let mut copying = FxHashMap::default();
        let mut sources = BTreeSet::new();
        let own = self.tracks.iter().map(|&id| (id, None));
        for (track, is_only_gpu) in own.chain(
            self.copies_elsewhere
                .iter()
                .map(|&(id, is_only)| (id, Some(is_only))),
        ) {
            let earlier_count = work.len();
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
                    step: None,
                }));
            });
            if work.len() > earlier_count {
                sources.insert(system.track(track).place.source);
            }
        }
        // Each lane is in order already, and this sort only merges them.
        work.sort_by_key(Work::order);
        let tree = find_origins(system, &sources, &mut work, range);
        gaps::classify(system, &mut work, sources.len() > 1);
        GpuWork {
            branch: self.branch,
            work,
            tree,
        }
    }

    /// Of a large trace, growing the list would take longer than filling it.
    fn most_work(&self, system: &SystemTrace, range: Span) -> usize {
        let elsewhere = self.copies_elsewhere.iter().map(|(id, _)| id);
        let mut count = 0;
        for track in self
            .tracks
            .iter()
            .chain(elsewhere)
            .map(|&id| system.track(id))
        {
            let recorded = range - track.offset;
            for lane in track
                .lanes
                .iter()
                .filter_map(|&node| system.trace.lane(node))
            {
                count += lane.ordinals_between(recorded.start, recorded.end).count();
            }
        }
        count
    }

    pub fn has_source(&self, system: &SystemTrace, source: usize) -> bool {
        self.tracks
            .iter()
            .any(|&track| system.track(track).place.source == source)
    }

    /// With its host, where there are several.
    pub fn name(&self, system: &SystemTrace) -> String {
        let branch = system.branch(self.branch);
        match branch.parent.filter(|_| system.has_several_hosts()) {
            Some(host) => format!("{} · {}", system.branch(host).name, branch.name),
            None => branch.name.clone(),
        }
    }
}

/// The distinct values of a key that seldom changes from one piece of work to the next.
pub fn distinct<K: Ord + Copy + Send>(
    work: &[Work],
    key: impl Fn(&Work) -> Option<K> + Sync,
) -> BTreeSet<K> {
    let of_chunk = |chunk: &[Work]| {
        let mut keys = Vec::from_iter(chunk.iter().filter_map(&key));
        keys.dedup();
        keys
    };
    work.par_chunks(PIECES_IN_A_JOB)
        .flat_map_iter(of_chunk)
        .collect()
}

/// The work that overlaps a range, cut to it.
pub fn cut_to(work: &[Work], range: Span) -> Vec<Work> {
    let cut = |own: &Work| Work {
        span: own.span.intersection(range),
        is_cut: own.is_cut || !range.contains(own.span),
        ..*own
    };
    work.iter()
        .filter(|own| own.is_in(range))
        .map(cut)
        .collect()
}

/// Keeps the work that `is_kept` passes. What the rest took is no gap.
pub fn retain(work: &mut Vec<Work>, is_kept: impl Fn(&Work) -> bool) {
    let mut has_skipped = false;
    work.retain_mut(|own| {
        if has_skipped {
            own.gap = GapKind::LeftOut;
        }
        has_skipped = !is_kept(own);
        !has_skipped
    });
}

/// `work` is sorted by [`Work::order`].
fn find_origins(
    system: &SystemTrace,
    sources: &BTreeSet<usize>,
    work: &mut [Work],
    range: Span,
) -> CallTree {
    let mut launches = Vec::with_capacity(work.len());
    let mut is_taken = vec![false; work.len()];
    let mut next = 0;
    for &source in sources {
        let Ok(()) = system.for_each_launch(source, |launch| {
            let span = (launch.work + system.track(launch.queue).offset).intersection(range);
            let key = (span.start, launch.queue);
            // Launches mostly come in the order of their work.
            let first = if work.get(next).is_some_and(|it| it.order() == key) {
                next
            } else {
                work.partition_point(|it| it.order() < key)
            };
            let mut same_start = (first..work.len()).take_while(|&at| work[at].order() == key);
            if let Some(at) = same_start.find(|&at| !is_taken[at] && work[at].span == span) {
                is_taken[at] = true;
                next = at + 1;
                launches.push((launch.thread, launch.time, at));
            }
            Ok::<_, Infallible>(())
        });
    }
    launches.par_sort_unstable();
    let mut tree = CallTree::default();
    for launches in launches.chunk_by(|left, right| left.0 == right.0) {
        let thread = launches[0].0;
        let mut sweep = ThreadSweep::new(system, thread);
        for &(_, time, at) in launches {
            let running = sweep.running_at(time);
            // With times in whole microseconds, a call without a length can lie at the start of the next.
            let longest_of = |domain: Domain| {
                running
                    .clone()
                    .filter(|event| event.class == domain as u32)
                    .rev()
                    .max_by_key(|event| event.duration)
                    .copied()
            };
            let call = [Domain::Hip, Domain::Hsa, Domain::Rccl]
                .into_iter()
                .find_map(longest_of);
            let innermost_end = running
                .rev()
                .find(|event| {
                    event.start == time
                        && event.duration.0 > 0
                        && Domain::from_class(event.class).is_runtime_call()
                })
                .map_or(time, |event| event.end());
            work[at].origin = Some(Origin {
                thread,
                time,
                call: call.map(|event| (event.name, event.end() + system.track(thread).offset)),
                frame: sweep.frame_around(Span::new(time, innermost_end), &mut tree),
            });
        }
    }
    tree
}
