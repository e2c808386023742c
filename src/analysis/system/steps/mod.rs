//! The steps of a run, and where the GPU's time went in each.

mod critical_path;
mod judge;
mod on_gpu;
mod ranges;
mod repeats;

use std::collections::BTreeMap;

use super::work;
use crate::table::{Spot, Table, Unit, cells};
use crate::trace::system::{BranchId, SystemTrace};
use crate::trace::{EventId, Progress, Span, Time, TrackId};

pub use critical_path::{CriticalPath, Stretch};
pub use on_gpu::steps_on_gpu;
pub use ranges::marked_steps;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepSource {
    /// PyTorch's `ProfilerStep`.
    Marker,
    /// Another range, which a server or JAX marks or which repeats.
    Range,
    /// The ranges that the user named.
    Named,
    Kernels,
}

/// Of a step of a server.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Prefill,
    Decode,
    Mixed,
    Other,
}

/// A step on several GPUs has the last of their states in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    NoWork,
    Steady,
    Outlier,
    WarmUp,
    /// The capture lacks some of its work.
    Cut,
}

impl Phase {
    pub fn name(self) -> &'static str {
        ["prefill", "decode", "mixed", "other"][self as usize]
    }
}

impl Status {
    pub fn name(self) -> &'static str {
        ["no GPU work", "steady", "outlier", "warm-up", "cut short"][self as usize]
    }
}

/// Times are on the shared clock.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// The source of the trace that recorded it.
    pub source: usize,
    pub process: Option<BranchId>,
    pub found_by: StepSource,
    /// That in its range, or else its position from 1.
    pub number: i64,
    pub name: String,
    pub range: Option<EventId>,
    pub host: Option<Span>,
    pub phase: Option<Phase>,
    pub status: Status,
    /// From the start of its first work to the end of its last.
    pub gpu: Option<Span>,
    /// That of its first work.
    pub queue: Option<TrackId>,
    last_launch: Option<Time>,
    /// By [`GpuTime::PARTS`](crate::analysis::report::GpuTime::PARTS), added up over its GPUs.
    parts: [i64; 4],
    pub gpus: u32,
    /// Of GPU work.
    pub pieces: u64,
}

/// What tells a step from all others of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StepKey {
    source: usize,
    process: Option<BranchId>,
    start: Option<Time>,
    number: i64,
}

impl Step {
    fn new(source: usize, process: Option<BranchId>, found_by: StepSource) -> Self {
        Self {
            source,
            process,
            found_by,
            number: 0,
            name: String::new(),
            range: None,
            host: None,
            phase: None,
            status: Status::NoWork,
            gpu: None,
            queue: None,
            last_launch: None,
            parts: [0; 4],
            gpus: 0,
            pieces: 0,
        }
    }

    pub fn key(&self) -> StepKey {
        StepKey {
            source: self.source,
            process: self.process,
            start: self.host.map(|host| host.start),
            number: self.number,
        }
    }

    /// The mean of its GPUs.
    pub fn parts(&self) -> [i64; 4] {
        self.parts.map(|part| part / i64::from(self.gpus.max(1)))
    }

    /// What it takes of a GPU's time, busy and idle.
    pub fn length(&self) -> i64 {
        self.parts().iter().sum()
    }

    pub fn is_steady(&self) -> bool {
        self.status == Status::Steady
    }

    /// On the host and the GPU together.
    pub fn span(&self) -> Span {
        self.host
            .into_iter()
            .chain(self.gpu)
            .reduce(Span::hull)
            .unwrap_or_default()
    }

    pub fn spot(&self) -> Spot {
        let track = self.queue.or(self.range.map(|range| range.track));
        Spot::Span(self.gpu.or(self.host).unwrap_or_default(), track)
    }

    /// `Step 3`, or `Decode 3`.
    pub fn title(&self) -> String {
        let word = match self.phase {
            Some(phase @ (Phase::Prefill | Phase::Decode | Phase::Mixed)) => phase.name(),
            _ if self.found_by == StepSource::Kernels => "repeat",
            _ => "step",
        };
        format!("{} {}", crate::text::format::capitalized(word), self.number)
    }

    /// Its rank, or else its process.
    pub fn owner(&self, system: &SystemTrace) -> String {
        let header = &system.details.header;
        match (header.ranks.get(&self.source), self.process, self.queue) {
            (Some(rank), ..) => format!("Rank {rank}"),
            (None, Some(process), _) if system.has_several_hosts() => {
                let process = system.branch(process);
                let host = process.parent.map_or("", |host| &system.branch(host).name);
                format!("{host} · {}", process.name)
            }
            (None, Some(process), _) => system.branch(process).name.clone(),
            (None, None, queue) => queue
                .map(|queue| system.track(queue).process.clone())
                .unwrap_or_default(),
        }
    }

    /// With the same step on another GPU.
    fn join(&mut self, other: Self) {
        if other.pieces == 0 {
            if self.pieces == 0 {
                self.status = self.status.max(other.status);
            }
            return;
        }
        self.status = if self.pieces == 0 {
            other.status
        } else {
            self.status.max(other.status)
        };
        self.gpu = self.gpu.into_iter().chain(other.gpu).reduce(Span::hull);
        self.queue = self.queue.or(other.queue);
        self.parts = std::array::from_fn(|part| self.parts[part].saturating_add(other.parts[part]));
        self.gpus += other.gpus;
        self.pieces += other.pieces;
    }
}

/// Each step once, by rank and then in order of time.
pub fn joined(system: &SystemTrace, steps: impl IntoIterator<Item = Step>) -> Vec<Step> {
    let mut by_key = BTreeMap::<_, Step>::new();
    for step in steps {
        let rank = system.details.header.ranks.get(&step.source);
        match by_key.get_mut(&(rank, step.key())) {
            Some(earlier) => earlier.join(step),
            None => _ = by_key.insert((rank, step.key()), step),
        }
    }
    by_key.into_values().collect()
}

/// By source, those of its first process. Where it would hold up the first picture to find their GPU
/// work, they have none.
pub fn steps_for_ruler(
    system: &SystemTrace,
    step_name: &str,
    progress: &Progress,
) -> BTreeMap<usize, Vec<Step>> {
    const MOST_EVENTS: u64 = 4_000_000;
    let mut by_source = BTreeMap::<usize, Vec<Step>>::new();
    let has_operators = system.has_operators();
    let is_small = system.event_count() <= MOST_EVENTS;
    if !is_small && !has_operators && step_name.is_empty() {
        return by_source;
    }
    let marked = marked_steps(system, step_name);
    let mut steps = Vec::from_iter(marked.values().flatten().cloned());
    if is_small && (has_operators || !marked.is_empty()) {
        for gpu in work::gpus(system)
            .iter()
            .take_while(|_| !progress.is_cancelled())
        {
            let mut work = gpu.work(system, Span::ALL).work;
            steps.extend(steps_on_gpu(
                system,
                &marked,
                step_name.is_empty(),
                &mut work,
            ));
        }
    }
    for step in joined(system, steps) {
        let own = by_source.entry(step.source).or_default();
        if own
            .first()
            .is_none_or(|first| first.process == step.process)
        {
            own.push(step);
        }
    }
    by_source
}

/// The median length of the steady steps of one phase.
pub fn usual_length(steps: &[Step], phase: Option<Phase>) -> Option<f64> {
    let mut alike = steps
        .iter()
        .filter(|step| step.is_steady() && step.phase == phase)
        .peekable();
    alike.peek()?;
    Some(judge::median(alike.map(|step| step.length() as f64)))
}

pub fn step_table(system: &SystemTrace, steps: &[Step]) -> Table {
    let any = |has: &dyn Fn(&Step) -> bool, title| if steps.iter().any(has) { title } else { "" };
    let are_guessed = steps
        .iter()
        .any(|step| step.found_by == StepSource::Kernels);
    let mut table = Table::new(
        "steps",
        "Steps",
        if are_guessed {
            "No range marks the steps, so these are the repeats of the kernels. In a single pass those are its layers."
        } else {
            "Work belongs to the step that launched it. Communication counts where no other kernel runs, and copies where neither does."
        },
        &[
            (
                "process",
                any(
                    &|step| step.source != steps[0].source || step.process != steps[0].process,
                    "Process",
                ),
                Unit::Text,
            ),
            ("step", "Step", Unit::Id),
            ("name", "", Unit::Text),
            ("source", "", Unit::Text),
            (
                "phase",
                any(&|step| step.phase.is_some(), "Phase"),
                Unit::Text,
            ),
            ("status", "Status", Unit::Text),
            ("steady", "", Unit::Number),
            ("start_ns", "", Unit::Instant),
            (
                "host_ns",
                any(&|step| step.host.is_some(), "Host time"),
                Unit::Nanoseconds,
            ),
            ("gpu_ns", "GPU time", Unit::Nanoseconds),
            ("compute_ns", "Compute", Unit::Nanoseconds),
            ("communication_ns", "Communication", Unit::Nanoseconds),
            ("copy_ns", "Copies", Unit::Nanoseconds),
            ("idle_ns", "Idle", Unit::Nanoseconds),
            ("kernels", "Kernels", Unit::Number),
            (
                "gpus",
                any(&|step| step.gpus > 1, "Mean of GPUs"),
                Unit::Number,
            ),
        ],
    );
    for step in steps {
        let if_it_works = |time: i64| (step.pieces > 0).then_some(time);
        let [compute, communication, copies, idle] = step.parts().map(if_it_works);
        let track = step.range.map(|range| range.track).or(step.queue);
        let offset = track
            .map(|track| system.track(track).offset)
            .unwrap_or_default();
        let cells = cells![
            step.owner(system),
            step.number,
            (!step.name.is_empty()).then_some(step.name.as_str()),
            ["marker", "range", "name", "kernels"][step.found_by as usize],
            step.phase.map(Phase::name),
            step.status.name(),
            step.is_steady(),
            step.host.or(step.gpu).map(|span| (span.start - offset).0),
            step.host.map(|host| host.length().0),
            if_it_works(step.length()),
            compute,
            communication,
            copies,
            idle,
            step.pieces,
            step.gpus
        ];
        table.push(cells, Some(step.spot()));
    }
    table
}
