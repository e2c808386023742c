//! The slices of Chrome and Perfetto traces. They wait on disk until the file has ended, since
//! their ends may come before their begins, and the names of their tracks after both.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;

use super::exported::ExportedTrack;
use super::import::Import;
use crate::trace::system::{
    Branch, BranchKind, Domain, Facts, Feed, Field, LinkPoint, Role, Slice, SystemBuilder, Texts,
    Track, TrackKind, TrackPlace, stored, unstored,
};
use crate::trace::{IndexWriter, Problem, Span, Time, TrackId};

const NEVER_ENDS: Problem = Problem {
    kind: "never_ends",
    effect: "Slices that never end are drawn open-ended, and count in no sum or mean",
    remedy: "The recording was stopped, or its buffer was full.",
};
const NEVER_BEGINS: Problem = Problem {
    kind: "never_begins",
    effect: "Ends without a begin were left out",
    remedy: "The recording started after they began.",
};

pub fn key_of(identity: impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    (hasher.finish() >> 2).cast_signed()
}

/// All of a slice but its times. `category` and `arguments` are texts.
#[derive(Clone, Copy)]
pub struct Mark {
    pub name: u32,
    pub domain: Domain,
    pub category: i64,
    pub arguments: i64,
    pub correlation: Option<i64>,
    pub bytes: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Whole(Time),
    Begin,
    End,
    /// It has a begin, and no end will follow.
    Endless,
}

/// Where the slices or samples of one of a reader's own lanes go. Lanes with equal seats share a
/// track.
#[derive(Clone, Default)]
pub struct Seat {
    /// Left out, all files share one.
    pub host: Option<String>,
    pub process: String,
    /// Its name and description, where the track belongs to one.
    pub agent: Option<(String, String)>,
    pub label: String,
    /// What all its slices are, where only the track tells.
    pub work: Option<Domain>,
    /// Tracks of one kind are in this order.
    pub rank: [i64; 2],
    /// Of its agent.
    pub hardware: Facts,
    /// Where an export says so itself, all the rest is a guess and is not used.
    pub exported: Option<ExportedTrack>,
}

impl Seat {
    pub fn track(
        &self,
        feed: &mut Feed,
        source: usize,
        kind: TrackKind,
        unit: Option<&str>,
    ) -> TrackId {
        if let Some(track) = self
            .exported
            .as_ref()
            .and_then(|track| track.add_to(feed, unit.is_some()))
        {
            return track;
        }
        // The ranks of one branch lead, and the rest of each id tells seats apart.
        let tail = key_of((&self.process, &self.agent, &self.label)) & 0xff_ffff;
        let place = TrackPlace {
            kind,
            source,
            ids: [
                self.rank[0],
                self.rank[1].clamp(-(1 << 38), 1 << 38) << 24 | tail,
            ],
        };
        feed.track(place, |feed| {
            let host = self.host.as_deref().unwrap_or("Host");
            let host = Some(feed.host(Branch::new(BranchKind::Host, None, host, host)));
            let branch = match &self.agent {
                Some((name, description)) => {
                    let agent = Branch::new(BranchKind::Agent, host, name, name);
                    feed.agent(
                        source,
                        Branch {
                            description: description.clone(),
                            facts: self.hardware.clone(),
                            ..agent
                        },
                    )
                }
                None => feed.branch(Branch::new(
                    BranchKind::Process,
                    host,
                    format!("{source} {}", self.process),
                    &self.process,
                )),
            };
            let track = Track {
                process: self.process.clone(),
                ..Track::new(place, branch, &self.label)
            };
            if let Some(unit) = unit {
                track.measured_in(unit)
            } else {
                track
            }
        })
    }
}

pub struct Slices<'a> {
    builder: &'a SystemBuilder,
    pub texts: Texts<'a>,
    /// Lane, time, count, phase, end, name and domain, category, arguments, correlation, bytes.
    edges: IndexWriter<[i64; 10]>,
    count: i64,
    points: IndexWriter<[i64; 5]>,
    /// By lane: a bit for each domain of its slices.
    domains: Vec<u16>,
}

/// What became of a file's slices.
pub struct Placed {
    pub correlated_pairs: u64,
    pub links: u64,
}

impl<'a> Slices<'a> {
    pub fn new(builder: &'a SystemBuilder) -> Self {
        let edges = IndexWriter::new(&builder.cache);
        let points = IndexWriter::new(&builder.cache);
        Self {
            builder,
            texts: builder.texts(),
            edges,
            count: 0,
            points,
            domains: Vec::new(),
        }
    }

    #[inline]
    pub fn add(&mut self, lane: usize, time: Time, phase: Phase, mark: Mark) -> io::Result<()> {
        self.domains.resize(self.domains.len().max(lane + 1), 0);
        self.domains[lane] |= u16::from(phase != Phase::End) << mark.domain as u16;
        self.count += 1;
        let [phase, end] = match phase {
            Phase::Whole(end) => [0, end.0],
            Phase::Begin => [1, 0],
            Phase::End => [2, 0],
            Phase::Endless => [3, 0],
        };
        let named = i64::from(mark.name) << 8 | mark.domain as i64;
        self.edges.push([
            lane as i64,
            time.0,
            self.count,
            phase,
            end,
            named,
            mark.category,
            mark.arguments,
            stored(mark.correlation),
            stored(mark.bytes),
        ])
    }

    pub fn link(&mut self, lane: usize, point: LinkPoint) -> io::Result<()> {
        self.points.push(point.row(lane))
    }

    /// `seat_of` is told whether a lane has GPU work. With `correlates`, a call and work of one
    /// correlation id are linked.
    pub fn place(
        self,
        import: &mut Import<'_>,
        source: usize,
        correlates: bool,
        seat_of: impl Fn(usize, bool) -> Seat,
    ) -> Result<Placed, crate::read::error::ReadError> {
        let builder = self.builder;
        let feed = &mut import.feed;
        let mut flows = self.builder.flows();
        let objects =
            ["Arguments", "Arguments at its end"].map(|title| Field::Object(title.into()));
        let mut detail_table = builder.detail_table(
            "Event",
            [
                Field::Flow(flows.id()),
                Field::Text("Category".into()),
                Field::Moved,
            ]
            .into_iter()
            .chain(objects)
            .collect(),
        );
        let mut tracks = vec![None; self.domains.len()];
        let mut seat = (-1, Seat::default(), TrackKind::Thread);
        let mut open = Vec::<[i64; 10]>::new();
        let mut emit =
            |(_, seat, kind): &(i64, Seat, TrackKind), row: [i64; 10], end: Option<[i64; 2]>| {
                let [
                    lane,
                    start,
                    ..,
                    named,
                    category,
                    arguments,
                    correlation,
                    bytes,
                ] = row;
                let track = *tracks[lane as usize]
                    .get_or_insert_with(|| seat.track(feed, source, *kind, None));
                let span = Span::new(Time(start), Time(end.map_or(start, |[time, _]| time)));
                let own = Domain::from_class(named as u32 & 0xff);
                let name = (named >> 8) as u32;
                let domain = seat
                    .work
                    .filter(|_| !own.is_device_work() && seat.exported.is_none())
                    .unwrap_or(own);
                let record = detail_table.push(&[
                    correlation,
                    category,
                    bytes,
                    arguments,
                    end.map_or(0, |[_, arguments]| arguments),
                ])?;
                if end.is_none() {
                    builder.warnings.add(NEVER_ENDS, 1, &seat.label);
                    feed.open_ended.push((track, span.start, record));
                }
                if let Some(key) =
                    unstored(correlation).filter(|_| correlates && domain != Domain::GpuAnnotation)
                {
                    flows.push(
                        key,
                        if domain.is_device_work() {
                            Role::Work
                        } else {
                            feed.role_of_call(name)
                        },
                        track,
                        span,
                        record,
                    )?;
                }
                feed.slice(Slice {
                    track,
                    stream: None,
                    span,
                    name,
                    domain,
                    record,
                })
            };
        self.edges
            .for_each_sorted(|row @ [lane, time, _, phase, end, _, _, arguments, ..]| {
                if lane != seat.0 {
                    open.drain(..)
                        .try_for_each(|begin| emit(&seat, begin, None))?;
                    let has =
                        |domain: Domain| self.domains[lane as usize] >> domain as u16 & 1 == 1;
                    let own = seat_of(
                        lane as usize,
                        Domain::ALL
                            .into_iter()
                            .any(|domain| domain.is_device_work() && has(domain)),
                    );
                    let kind = match own.work {
                        _ if own.agent.is_none() => TrackKind::Thread,
                        _ if has(Domain::Kernel) || has(Domain::Collective) => TrackKind::Queue,
                        Some(Domain::Kernel) => TrackKind::Queue,
                        work if has(Domain::Copy) || work.is_some() => TrackKind::Copies,
                        _ if has(Domain::Allocation) || has(Domain::Scratch) => {
                            TrackKind::Allocations
                        }
                        _ => TrackKind::Thread,
                    };
                    seat = (lane, own, kind);
                }
                match phase {
                    0 => emit(&seat, row, Some([end, 0]))?,
                    1 => open.push(row),
                    3 => emit(&seat, row, None)?,
                    _ => match open.pop() {
                        Some(begin) => emit(&seat, begin, Some([time, arguments]))?,
                        None => builder.warnings.add(NEVER_BEGINS, 1, &seat.1.label),
                    },
                }
                import.progress.check()
            })?;
        open.into_iter()
            .try_for_each(|begin| emit(&seat, begin, None))?;
        builder.finish_detail_table(detail_table)?;
        let links = builder.finish_links(source, self.points, |lane| *tracks.get(lane)?)?;
        Ok(Placed {
            correlated_pairs: builder.join_flows(flows)?,
            links,
        })
    }
}

/// From a category of Kineto, of ROCm's Perfetto traces, or of wavelens's own exports, and else
/// from the name.
pub fn domain_of(category: &str, name: &str) -> Domain {
    match category.trim_start_matches("rocm_") {
        "kernel" | "Kernel" | "kernel_dispatch" | "collective" => Domain::of_kernel(name),
        "device_hip" if name.starts_with("Copy") || name.starts_with("Fill") => Domain::Copy,
        "device_hip" => Domain::of_kernel(name),
        "gpu_memcpy" | "gpu_memset" | "Memcpy" | "Memset" | "memory_copy" | "copy" => Domain::Copy,
        "memory_allocation" | "memory_allocate" | "allocation" => Domain::Allocation,
        "scratch_memory" | "scratch" => Domain::Scratch,
        "cuda_runtime" | "cuda_driver" | "Runtime" => Domain::Hip,
        "cpu_op" | "Operator" | "user_annotation" => Domain::Marker,
        "gpu_user_annotation" | "cuda_sync" => Domain::GpuAnnotation,
        "host" => Domain::Host,
        _ => Domain::of_category(category).unwrap_or_else(|| Domain::of_call(name)),
    }
}
