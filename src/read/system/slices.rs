//! The slices of Chrome and Perfetto traces. They wait on disk until the file has ended, since
//! their ends may come before their begins, and the names of their tracks after both.

use std::io;

use super::import::Import;
use super::track_spec::TrackSpec;
use crate::trace::system::{
    DetailTableWriter, Domain, Feed, Field, FlowWriter, LinkPoint, Role, Slice, SystemBuilder,
    Texts, TrackKind, stored, unstored,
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

/// All of a slice but its times. `category` and `arguments` are what [`Texts::add`] returned.
#[derive(Clone, Copy)]
pub struct SliceFacts {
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

/// The begin or the end of a slice, or a whole one. On disk, edges sort by their first three fields.
#[derive(Clone, Copy)]
struct Edge {
    lane: usize,
    time: Time,
    /// Keeps edges of one time in the order of the file.
    serial: i64,
    phase: Phase,
    facts: SliceFacts,
}

type PackedEdge = [i64; 10];

impl Edge {
    #[inline]
    fn packed(self) -> PackedEdge {
        let [phase, end] = match self.phase {
            Phase::Whole(end) => [0, end.0],
            Phase::Begin => [1, 0],
            Phase::End => [2, 0],
            Phase::Endless => [3, 0],
        };
        let facts = self.facts;
        let name_and_domain = (i64::from(facts.name) << 8) | facts.domain as i64;
        [
            self.lane as i64,
            self.time.0,
            self.serial,
            phase,
            end,
            name_and_domain,
            facts.category,
            facts.arguments,
            stored(facts.correlation),
            stored(facts.bytes),
        ]
    }

    #[inline]
    fn unpacked(packed: PackedEdge) -> Self {
        let [
            lane,
            time,
            serial,
            phase,
            end,
            name_and_domain,
            category,
            arguments,
            correlation,
            bytes,
        ] = packed;
        Self {
            lane: lane as usize,
            time: Time(time),
            serial,
            phase: match phase {
                0 => Phase::Whole(Time(end)),
                1 => Phase::Begin,
                2 => Phase::End,
                _ => Phase::Endless,
            },
            facts: SliceFacts {
                name: (name_and_domain >> 8) as u32,
                domain: Domain::from_class(name_and_domain as u32 & 0xff),
                category,
                arguments,
                correlation: unstored(correlation),
                bytes: unstored(bytes),
            },
        }
    }
}

pub struct Slices<'a> {
    builder: &'a SystemBuilder,
    pub texts: Texts<'a>,
    edges: IndexWriter<PackedEdge>,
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
    pub fn add(
        &mut self,
        lane: usize,
        time: Time,
        phase: Phase,
        facts: SliceFacts,
    ) -> io::Result<()> {
        self.domains.resize(self.domains.len().max(lane + 1), 0);
        self.domains[lane] |= u16::from(phase != Phase::End) << facts.domain as u16;
        self.count += 1;
        self.edges.push(
            Edge {
                lane,
                time,
                serial: self.count,
                phase,
                facts,
            }
            .packed(),
        )
    }

    pub fn link(&mut self, lane: usize, point: LinkPoint) -> io::Result<()> {
        self.points.push(point.row(lane))
    }

    /// `spec_of` is told whether a lane has GPU work. With `correlates`, a call and work of one
    /// correlation id are linked.
    pub fn place(
        self,
        import: &mut Import<'_>,
        source: usize,
        correlates: bool,
        spec_of: impl Fn(usize, bool) -> TrackSpec,
    ) -> Result<Placed, crate::read::error::ReadError> {
        let builder = self.builder;
        let flows = builder.flows();
        let fields = vec![
            Field::Flow(flows.id()),
            Field::Text("Category".into()),
            Field::Moved,
            Field::Object("Arguments".into()),
            Field::Object("Arguments at its end".into()),
        ];
        let mut pairing = Pairing {
            builder,
            feed: &mut import.feed,
            source,
            correlates,
            flows,
            details: builder.detail_table("Event", fields),
            tracks: vec![None; self.domains.len()],
            lane: None,
            spec: TrackSpec::default(),
            kind: TrackKind::Thread,
            open: Vec::new(),
        };
        self.edges.for_each_sorted(|packed| {
            let edge = Edge::unpacked(packed);
            if pairing.lane != Some(edge.lane) {
                pairing.finish_lane()?;
                let has = |domain: Domain| self.domains[edge.lane] & (1 << domain as u16) != 0;
                let has_work = Domain::ALL
                    .into_iter()
                    .any(|domain| domain.is_device_work() && has(domain));
                pairing.lane = Some(edge.lane);
                pairing.spec = spec_of(edge.lane, has_work);
                pairing.kind = pairing.spec.kind(has);
            }
            pairing.add(edge)?;
            import.progress.check()
        })?;
        pairing.finish_lane()?;
        builder.finish_detail_table(pairing.details)?;
        let links =
            builder.finish_links(source, self.points, |lane| *pairing.tracks.get(lane)?)?;
        Ok(Placed {
            correlated_pairs: builder.join_flows(pairing.flows)?,
            links,
        })
    }
}

/// Pairs begins with ends, one lane after another, and gives the slices to the builder.
struct Pairing<'a> {
    builder: &'a SystemBuilder,
    feed: &'a mut Feed,
    source: usize,
    correlates: bool,
    flows: FlowWriter,
    details: DetailTableWriter<'a>,
    /// By lane, once it has a slice.
    tracks: Vec<Option<TrackId>>,
    /// The lane being read, which the fields below are of.
    lane: Option<usize>,
    spec: TrackSpec,
    kind: TrackKind,
    /// Begins that have not ended yet, the innermost last.
    open: Vec<Edge>,
}

#[derive(Clone, Copy)]
struct End {
    time: Time,
    /// 0 stands for none.
    arguments: i64,
}

impl Pairing<'_> {
    #[inline]
    fn add(&mut self, edge: Edge) -> io::Result<()> {
        match edge.phase {
            Phase::Whole(time) => self.emit(edge, Some(End { time, arguments: 0 }))?,
            Phase::Endless => self.emit(edge, None)?,
            Phase::Begin => self.open.push(edge),
            Phase::End => match self.open.pop() {
                Some(begin) => self.emit(
                    begin,
                    Some(End {
                        time: edge.time,
                        arguments: edge.facts.arguments,
                    }),
                )?,
                None => self.builder.warnings.add(NEVER_BEGINS, 1, &self.spec.label),
            },
        }
        Ok(())
    }

    fn finish_lane(&mut self) -> io::Result<()> {
        for begin in std::mem::take(&mut self.open) {
            self.emit(begin, None)?;
        }
        Ok(())
    }

    fn emit(&mut self, begin: Edge, end: Option<End>) -> io::Result<()> {
        let facts = begin.facts;
        let track = *self.tracks[begin.lane]
            .get_or_insert_with(|| self.spec.track(self.feed, self.source, self.kind, None));
        let span = Span::new(begin.time, end.map_or(begin.time, |end| end.time));
        let domain = self.spec.domain_of(facts.domain);
        let end_arguments = end.map_or(0, |end| end.arguments);
        let record = self.details.push(&[
            stored(facts.correlation),
            facts.category,
            stored(facts.bytes),
            facts.arguments,
            end_arguments,
        ])?;
        if end.is_none() {
            self.builder.warnings.add(NEVER_ENDS, 1, &self.spec.label);
            self.feed.open_ended.push((track, span.start, record));
        }
        if let Some(key) = facts.correlation
            && self.correlates
            && domain != Domain::GpuAnnotation
        {
            let role = if domain.is_device_work() {
                Role::Work
            } else {
                self.feed.role_of_call(facts.name)
            };
            self.flows.push(key, role, track, span, record)?;
        }
        self.feed.slice(Slice {
            track,
            stream: None,
            span,
            name: facts.name,
            domain,
            record,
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
