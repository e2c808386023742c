//! The slices of Chrome and Perfetto traces. They wait on disk until the file has ended, since
//! their ends may come before their begins, and the names of their tracks after both.

use std::io;

use super::import::Import;
use super::track_spec::TrackSpec;
use crate::trace::system::{
    ArgumentTables, Domain, Feed, FlowWriter, LinkPoint, Record, Role, RowHead, Slice,
    SystemBuilder, TrackKind, TrackRole, stored, unstored,
};
use crate::trace::{Argument, IndexWriter, Problem, Span, Time, TrackId};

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

/// All of a slice but its times and its arguments.
#[derive(Clone, Copy)]
pub struct SliceFacts<'a> {
    pub name: u32,
    pub domain: Domain,
    pub category: &'a str,
    pub correlation: Option<i64>,
    pub bytes: Option<i64>,
}

/// The category of a frame of Python.
pub const PYTHON_FRAME: &str = "python_function";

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
    name: u32,
    domain: Domain,
    is_python: bool,
    /// An end without arguments has none.
    record: Option<Record>,
    correlation: Option<i64>,
}

type PackedEdge = [i64; 7];

impl Edge {
    #[inline]
    fn packed(self) -> PackedEdge {
        let [phase, end] = match self.phase {
            Phase::Whole(end) => [0, end.0],
            Phase::Begin => [1, 0],
            Phase::End => [2, 0],
            Phase::Endless => [3, 0],
        };
        let small_fields = i64::from(self.name) << 16
            | (self.domain as i64) << 8
            | i64::from(self.is_python) << 2
            | phase;
        [
            self.lane as i64,
            self.time.0,
            self.serial,
            end,
            small_fields,
            self.record.map_or(0, Record::number),
            stored(self.correlation),
        ]
    }

    #[inline]
    fn unpacked(packed: PackedEdge) -> Self {
        let [lane, time, serial, end, small_fields, record, correlation] = packed;
        Self {
            lane: lane as usize,
            time: Time(time),
            serial,
            phase: match small_fields & 3 {
                0 => Phase::Whole(Time(end)),
                1 => Phase::Begin,
                2 => Phase::End,
                _ => Phase::Endless,
            },
            name: (small_fields >> 16) as u32,
            domain: Domain::from_class((small_fields >> 8) as u32 & 0xff),
            is_python: small_fields & 4 != 0,
            record: Record::numbered(record),
            correlation: unstored(correlation),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct LaneContents {
    /// A bit for each domain of its slices.
    domains: u16,
    has_python: bool,
}

pub struct Slices<'a> {
    builder: &'a SystemBuilder,
    arguments: ArgumentTables<'a>,
    flows: FlowWriter,
    edges: IndexWriter<PackedEdge>,
    count: i64,
    points: IndexWriter<[i64; 5]>,
    /// Of the flows from calls to their work, which correlation ids may give too.
    launch_points: IndexWriter<[i64; 5]>,
    lanes: Vec<LaneContents>,
}

impl<'a> Slices<'a> {
    pub fn new(builder: &'a SystemBuilder) -> Self {
        let flows = builder.flows();
        Self {
            builder,
            arguments: ArgumentTables::new(builder, flows.id()),
            flows,
            edges: IndexWriter::new(&builder.cache),
            count: 0,
            points: IndexWriter::new(&builder.cache),
            launch_points: IndexWriter::new(&builder.cache),
            lanes: Vec::new(),
        }
    }

    #[inline]
    pub fn add<'k>(
        &mut self,
        lane: usize,
        time: Time,
        phase: Phase,
        facts: SliceFacts<'_>,
        arguments: impl Iterator<Item = (&'k str, Argument<'k>)> + Clone,
    ) -> io::Result<()> {
        let is_python = facts.category == PYTHON_FRAME;
        self.lanes
            .resize(self.lanes.len().max(lane + 1), LaneContents::default());
        let record = if phase != Phase::End {
            self.lanes[lane].domains |= 1 << facts.domain as u16;
            self.lanes[lane].has_python |= is_python;
            let head = RowHead {
                category: facts.category,
                correlation: facts.correlation,
                bytes: facts.bytes,
                is_at_end: false,
                name: facts.name,
            };
            Some(self.arguments.add(head, arguments)?)
        } else if arguments.clone().next().is_some() {
            let head = RowHead {
                is_at_end: true,
                name: facts.name,
                ..RowHead::default()
            };
            Some(self.arguments.add(head, arguments)?)
        } else {
            None
        };
        self.count += 1;
        let edge = Edge {
            lane,
            time,
            serial: self.count,
            phase,
            name: facts.name,
            domain: facts.domain,
            is_python,
            record,
            correlation: facts.correlation,
        };
        self.edges.push(edge.packed())
    }

    pub fn link(&mut self, lane: usize, point: LinkPoint) -> io::Result<()> {
        self.points.push(point.row(lane))
    }

    pub fn link_launch(&mut self, lane: usize, point: LinkPoint) -> io::Result<()> {
        self.launch_points.push(point.row(lane))
    }

    /// `spec_of` is told whether a lane has GPU work. With `correlates`, a call and work of one
    /// correlation id are linked.
    pub fn place(
        mut self,
        import: &mut Import<'_>,
        source: usize,
        correlates: bool,
        spec_of: impl Fn(usize, bool) -> TrackSpec,
    ) -> Result<(), crate::read::error::ReadError> {
        let builder = self.builder;
        let mut pairing = Pairing {
            builder,
            feed: &mut import.feed,
            source,
            correlates,
            flows: self.flows,
            arguments: self.arguments,
            tracks: vec![None; self.lanes.len()],
            lane: None,
            spec: TrackSpec::default(),
            kind: TrackKind::Thread,
            folded: None,
            latest_start: None,
            depth: 0,
            open: Vec::new(),
        };
        self.edges.for_each_sorted(|packed| {
            let edge = Edge::unpacked(packed);
            if pairing.lane != Some(edge.lane) {
                pairing.finish_lane()?;
                let contents = self.lanes[edge.lane];
                let has = |domain: Domain| contents.domains & (1 << domain as u16) != 0;
                let has_work = Domain::ALL
                    .into_iter()
                    .any(|domain| domain.is_device_work() && has(domain));
                pairing.lane = Some(edge.lane);
                pairing.spec = spec_of(edge.lane, has_work);
                pairing.kind = pairing.spec.kind(has);
                if contents.has_python
                    && pairing.kind == TrackKind::Thread
                    && pairing.spec.exported.is_none()
                {
                    pairing.spec.role = TrackRole::WithPython;
                }
            }
            pairing.add(edge)?;
            import.progress.check()
        })?;
        pairing.finish_lane()?;
        pairing.arguments.finish()?;
        let pairs = builder.join_flows(pairing.flows)?;
        let launch_points = self.launch_points.finish()?;
        let launches = LinkPoint::count_followers(launch_points.rows());
        // A launch that both its flow and its correlation id give is stored and counted once.
        if launches > pairs {
            for &row in launch_points.rows() {
                self.points.push(row)?;
            }
        }
        let links =
            builder.finish_links(source, self.points, |lane| *pairing.tracks.get(lane)?)?;
        import.header.further_flows += if launches > pairs {
            links - pairs
        } else {
            links
        };
        Ok(())
    }
}

/// Pairs begins with ends, one lane after another, and gives the slices to the builder.
struct Pairing<'a> {
    builder: &'a SystemBuilder,
    feed: &'a mut Feed,
    source: usize,
    correlates: bool,
    flows: FlowWriter,
    arguments: ArgumentTables<'a>,
    /// By lane, once it has a slice.
    tracks: Vec<Option<TrackId>>,
    /// The lane being read, which the fields below are of.
    lane: Option<usize>,
    spec: TrackSpec,
    kind: TrackKind,
    /// The track that repeats it without its Python frames.
    folded: Option<TrackId>,
    latest_start: Option<Time>,
    /// How many slices before the latest began at the same time.
    depth: u8,
    /// Begins that have not ended yet, each with its depth. The innermost is last.
    open: Vec<(Edge, u8)>,
}

#[derive(Clone, Copy)]
struct End {
    time: Time,
    record: Option<Record>,
}

impl Pairing<'_> {
    #[inline]
    fn add(&mut self, edge: Edge) -> io::Result<()> {
        if edge.phase != Phase::End {
            let is_tied = self.latest_start.replace(edge.time) == Some(edge.time);
            self.depth = if is_tied {
                self.depth.saturating_add(1)
            } else {
                0
            };
        }
        match edge.phase {
            Phase::Whole(time) => self.emit(edge, self.depth, Some(End { time, record: None }))?,
            Phase::Endless => self.emit(edge, self.depth, None)?,
            Phase::Begin => self.open.push((edge, self.depth)),
            Phase::End => match self.open.pop() {
                Some((begin, depth)) => self.emit(
                    begin,
                    depth,
                    Some(End {
                        time: edge.time,
                        record: edge.record,
                    }),
                )?,
                None => self.builder.warnings.add(NEVER_BEGINS, 1, &self.spec.label),
            },
        }
        Ok(())
    }

    fn finish_lane(&mut self) -> io::Result<()> {
        for (begin, depth) in std::mem::take(&mut self.open) {
            self.emit(begin, depth, None)?;
        }
        self.folded = None;
        Ok(())
    }

    fn emit(&mut self, begin: Edge, depth: u8, end: Option<End>) -> io::Result<()> {
        let track = *self.tracks[begin.lane]
            .get_or_insert_with(|| self.spec.track(self.feed, self.source, self.kind, None));
        let span = Span::new(begin.time, end.map_or(begin.time, |end| end.time));
        let domain = self.spec.domain_of(begin.domain);
        let mut record = begin.record.unwrap_or_default();
        if let Some(of_end) = end.and_then(|end| end.record) {
            record = self.arguments.join(begin.correlation, [record, of_end])?;
        }
        if end.is_none() {
            self.builder.warnings.add(NEVER_ENDS, 1, &self.spec.label);
            self.feed.open_ended.push((track, span.start, record));
        }
        if let Some(key) = begin.correlation
            && self.correlates
            && domain != Domain::GpuAnnotation
        {
            let role = if domain.is_device_work() {
                Role::Work
            } else {
                self.feed.role_of_call(begin.name)
            };
            self.flows.push(key, role, track, span, record)?;
        }
        let is_repeated = self.spec.role == TrackRole::WithPython && !begin.is_python;
        let stream = is_repeated.then(|| self.folded_track());
        self.feed.slice_at_depth(
            Slice {
                track,
                stream,
                span,
                name: begin.name,
                domain,
                record,
            },
            depth,
        )
    }

    fn folded_track(&mut self) -> TrackId {
        *self.folded.get_or_insert_with(|| {
            let spec = TrackSpec {
                label: format!("{}, Python folded", self.spec.label),
                role: TrackRole::Usual,
                ..self.spec.clone()
            };
            spec.track(self.feed, self.source, TrackKind::FoldedThread, None)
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
