//! The records of one process of `rocprofv3`, from either of its formats.

use std::io;

use rustc_hash::FxHashMap;

use super::tree::{Tree, UNKNOWN};
use crate::read::system::agents::{Allocation, Ledger, SCRATCH_POOL};
use crate::trace::system::{
    DetailTableWriter, Domain, Feed, Field, FlowWriter, Record, Role, Slice, SystemBuilder, Texts,
    TrackKind, stored, unstored,
};
use crate::trace::{IndexWriter, Problem, Span, Time};

const WITHOUT_TIME: Problem = Problem {
    kind: "counter_without_time",
    effect: "Counter values have no time, and are drawn with their dispatch id for one",
    remedy: "Add --kernel-trace for rocprofv3 of ROCm 6.2, and --timestamp on for rocprof.",
};

/// The figures of a launch, in the order of [`Dispatch::figures`].
pub const LAUNCH_FIGURES: usize = 15;

/// What all timed records have.
#[derive(Clone, Copy)]
pub struct Timed {
    pub span: Span,
    pub name: u32,
    pub correlation: Option<i64>,
    pub stream: Option<i64>,
}

#[derive(Clone, Copy)]
pub struct Dispatch {
    pub timed: Timed,
    pub domain: Domain,
    pub id: Option<i64>,
    pub agent: i64,
    pub queue: i64,
    /// Grid and workgroup in x, y and z; LDS and static LDS; scratch; VGPRs, accumulation VGPRs and
    /// SGPRs; kernel id; thread; graph.
    pub figures: [Option<i64>; LAUNCH_FIGURES],
}

/// What counters and samples take from their dispatch.
#[derive(Clone, Copy)]
pub struct Known {
    pub start: Time,
    pub name: u32,
    pub agent: i64,
    pub queue: i64,
}

pub struct Run<'a> {
    pub tree: Tree,
    pub builder: &'a SystemBuilder,
    pub texts: Texts<'a>,
    flows: FlowWriter,
    calls: DetailTableWriter<'a>,
    launches: DetailTableWriter<'a>,
    copies: DetailTableWriter<'a>,
    counters: DetailTableWriter<'a>,
    pub samples: DetailTableWriter<'a>,
    /// By id, where anything will ask for them.
    pub dispatches: Option<FxHashMap<i64, Known>>,
    /// Those that counter records tell of, which become events unless the kernel trace has them.
    counted: FxHashMap<i64, Dispatch>,
    /// Dispatch, counter, agent, and the bits of the value.
    values: IndexWriter<[i64; 4]>,
    counter_names: Vec<String>,
    /// Start, end, name, correlation, stream, pool, whether it frees, address, agent, queue, size.
    allocations: IndexWriter<[i64; 11]>,
}

impl<'a> Run<'a> {
    pub fn new(tree: Tree, builder: &'a SystemBuilder, remembers_dispatches: bool) -> Self {
        let flows = builder.flows();
        let counters = builder.counter_detail_table();
        let flow = Field::Flow(flows.id());
        let text = |name: &str| Field::Text(name.into());
        let extents = ["Grid, in work-items", "Workgroup"]
            .into_iter()
            .flat_map(|name| [name; 3])
            .map(|name| Field::Extent(name.into()));
        let sizes = ["LDS", "Static LDS", "Scratch"].map(|name| Field::Bytes(name.into()));
        let numbers = [
            "VGPRs",
            "Accumulation VGPRs",
            "SGPRs",
            "Kernel id",
            "Thread",
            "Graph",
            "Dispatch id",
        ]
        .map(|name| Field::Number(name.into()));
        let launch = [flow.clone()]
            .into_iter()
            .chain(extents)
            .chain(sizes)
            .chain(numbers)
            .chain([Field::Link(vec![counters.id()])]);
        Self {
            calls: builder.detail_table(
                "Call",
                vec![
                    flow.clone(),
                    text("Category"),
                    Field::Object("Arguments".into()),
                ],
            ),
            launches: builder.detail_table("Launch", launch.collect()),
            copies: builder
                .detail_table("Copy", vec![flow, Field::Moved, text("From"), text("To")]),
            samples: builder.pc_sample_detail_table(),
            texts: builder.texts(),
            dispatches: remembers_dispatches.then(FxHashMap::default),
            counted: FxHashMap::default(),
            values: IndexWriter::new(&builder.cache),
            counter_names: Vec::new(),
            allocations: IndexWriter::new(&builder.cache),
            tree,
            builder,
            flows,
            counters,
        }
    }

    fn add(
        &mut self,
        feed: &mut Feed,
        timed: Timed,
        domain: Domain,
        kind: TrackKind,
        ids: [i64; 2],
        record: Record,
    ) -> io::Result<()> {
        let track = self.tree.track(feed, kind, ids, "");
        let stream = timed.stream.map(|stream| {
            self.tree
                .track(feed, TrackKind::Stream, [UNKNOWN, stream], "")
        });
        if let Some(key) = timed.correlation.filter(|&key| key != 0) {
            self.flows.push(
                key,
                if kind.is_thread() {
                    feed.role_of_call(timed.name)
                } else {
                    Role::Work
                },
                track,
                timed.span,
                record,
            )?;
        }
        feed.slice(Slice {
            track,
            stream,
            span: timed.span,
            name: timed.name,
            domain,
            record,
        })
    }

    /// `ids` are those of its process and thread, and `arguments` is a JSON object or empty.
    pub fn call(
        &mut self,
        feed: &mut Feed,
        timed: Timed,
        category: &str,
        ids: [i64; 2],
        arguments: &[u8],
    ) -> io::Result<()> {
        self.tree.pid = self.tree.pid.or(Some(ids[0]).filter(|&pid| pid != UNKNOWN));
        let record = self.calls.push(&[
            stored(timed.correlation),
            self.texts.add(category.as_bytes())?,
            self.texts.add(arguments)?,
        ])?;
        let domain = Domain::of_category(category).unwrap_or(Domain::Host);
        self.add(
            feed,
            Timed {
                stream: None,
                ..timed
            },
            domain,
            TrackKind::Thread,
            ids,
            record,
        )
    }

    pub fn dispatch(
        &mut self,
        feed: &mut Feed,
        Dispatch {
            timed,
            domain,
            id,
            agent,
            queue,
            figures,
        }: Dispatch,
    ) -> io::Result<()> {
        let mut cells = [stored(id); LAUNCH_FIGURES + 3];
        cells[0] = stored(timed.correlation);
        cells[1..=LAUNCH_FIGURES].copy_from_slice(&figures.map(stored));
        if let Some((known, id)) = self.dispatches.as_mut().zip(id) {
            known.insert(
                id,
                Known {
                    start: timed.span.start,
                    name: timed.name,
                    agent,
                    queue,
                },
            );
        }
        let record = self.launches.push(&cells)?;
        self.add(
            feed,
            timed,
            domain,
            TrackKind::Queue,
            [agent, queue],
            record,
        )
    }

    pub fn copy(
        &mut self,
        feed: &mut Feed,
        timed: Timed,
        [from, to]: [i64; 2],
        bytes: Option<i64>,
    ) -> io::Result<()> {
        let [source, target] =
            [from, to].map(|agent| self.texts.add(self.tree.agent_name(agent).as_bytes()));
        let record =
            self.copies
                .push(&[stored(timed.correlation), stored(bytes), source?, target?])?;
        self.add(
            feed,
            timed,
            Domain::Copy,
            TrackKind::Copies,
            [to, UNKNOWN],
            record,
        )
    }

    /// `ids` are those of its agent and queue.
    pub fn allocation(
        &mut self,
        timed: Timed,
        operation: &str,
        [agent, queue]: [i64; 2],
        address: Option<i64>,
        size: Option<i64>,
    ) -> io::Result<()> {
        let pool = if operation.contains("SCRATCH") {
            SCRATCH_POOL
        } else {
            operation.contains("VMEM").into()
        };
        let frees = operation.contains("FREE") || operation.ends_with("RECLAIM");
        // The agent of a free is empty or a misleading 0.
        let agent = if frees && pool != SCRATCH_POOL {
            UNKNOWN
        } else {
            agent
        };
        let [correlation, stream, address, size] =
            [timed.correlation, timed.stream, address, size].map(stored);
        self.allocations.push([
            timed.span.start.0,
            timed.span.end.0,
            timed.name.into(),
            correlation,
            stream,
            pool,
            frees.into(),
            address,
            agent,
            queue,
            size,
        ])
    }

    /// `dispatch` makes the event, where the record has times and is the first of its dispatch.
    pub fn counter(
        &mut self,
        id: i64,
        agent: i64,
        name: &str,
        value: f64,
        dispatch: impl FnOnce() -> Option<Dispatch>,
    ) -> io::Result<()> {
        let counter = self
            .counter_names
            .iter()
            .position(|known| known == name)
            .unwrap_or_else(|| {
                self.counter_names.push(name.to_owned());
                self.counter_names.len() - 1
            });
        self.count_dispatch(id, dispatch);
        self.values
            .push([id, counter as i64, agent, value.to_bits().cast_signed()])
    }

    pub fn count_dispatch(&mut self, id: i64, dispatch: impl FnOnce() -> Option<Dispatch>) {
        if !self.counted.contains_key(&id) && self.known(id).is_none() {
            self.counted
                .extend(dispatch().map(|dispatch| (id, dispatch)));
        }
    }

    pub fn known(&self, id: i64) -> Option<Known> {
        self.dispatches.as_ref()?.get(&id).copied()
    }

    pub fn finish(mut self, feed: &mut Feed) -> io::Result<()> {
        let mut counted = Vec::from_iter(
            std::mem::take(&mut self.counted)
                .into_iter()
                .filter(|&(id, _)| self.known(id).is_none()),
        );
        counted.sort_unstable_by_key(|&(id, _)| id);
        counted
            .into_iter()
            .try_for_each(|(_, dispatch)| self.dispatch(feed, dispatch))?;
        self.finish_allocations(feed)?;
        // Ids are no times, so they get a clock of their own.
        let timeless = Tree {
            host: "By dispatch id".to_owned(),
            exported: None,
            ..self.tree.clone()
        };
        for &[id, counter, agent, bits] in
            std::mem::replace(&mut self.values, IndexWriter::new(&self.builder.cache))
                .finish()?
                .rows()
        {
            let name = &self.counter_names[counter as usize];
            let start = self.known(id).map(|known| known.start);
            self.counters
                .push(&[id, self.texts.add(name.as_bytes())?, bits])?;
            self.builder
                .warnings
                .add(WITHOUT_TIME, start.is_none().into(), name);
            let (tree, kind) = if start.is_some() {
                (&self.tree, TrackKind::DispatchCounter)
            } else {
                (&timeless, TrackKind::PolledCounter)
            };
            let track = tree.track(feed, kind, [agent, counter], name);
            feed.sample(
                track,
                start.unwrap_or(Time(id.clamp(0, u32::MAX.into()))),
                f64::from_bits(bits.cast_unsigned()),
            )?;
        }
        [
            self.calls,
            self.launches,
            self.copies,
            self.counters,
            self.samples,
        ]
        .into_iter()
        .try_for_each(|detail_table| self.builder.finish_detail_table(detail_table))?;
        self.builder.finish_flows(self.flows)
    }

    fn finish_allocations(&mut self, feed: &mut Feed) -> io::Result<()> {
        let fields = vec![
            Field::Flow(self.flows.id()),
            Field::Bytes("Size".into()),
            Field::Address("Address".into()),
        ];
        let mut detail_table = self.builder.detail_table("Allocation", fields);
        let mut ledger = Ledger::default();
        let rows = std::mem::replace(&mut self.allocations, IndexWriter::new(&self.builder.cache));
        rows.for_each_sorted(
            |[
                start,
                end,
                name,
                correlation,
                stream,
                pool,
                frees,
                address,
                agent,
                queue,
                size,
            ]| {
                let mut allocation = Allocation {
                    pool,
                    address: unstored(address),
                    agent,
                    queue,
                    size: unstored(size),
                    frees: frees == 1,
                    replaces: false,
                };
                for (agent, total) in ledger.enter(&mut allocation) {
                    let track = self
                        .tree
                        .track(feed, TrackKind::BytesInUse, [agent, pool], "");
                    feed.sample(track, Time(start), total as f64)?;
                }
                let timed = Timed {
                    span: Span::new(Time(start), Time(end)),
                    name: name as u32,
                    correlation: unstored(correlation),
                    stream: unstored(stream),
                };
                let record = detail_table.push(&[correlation, stored(allocation.size), address])?;
                let domain = if pool == SCRATCH_POOL {
                    Domain::Scratch
                } else {
                    Domain::Allocation
                };
                self.add(
                    feed,
                    timed,
                    domain,
                    TrackKind::Allocations,
                    [allocation.agent, queue],
                    record,
                )
            },
        )?;
        self.builder.finish_detail_table(detail_table)
    }
}
