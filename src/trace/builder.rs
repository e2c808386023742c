//! The builder that every reader feeds.

use std::cmp::Reverse;
use std::fs::File;
use std::io;

use rayon::prelude::*;
use serde::Serialize;

use super::catalog::{Busy, Catalog, Node, NodeId, Trace};
use super::counter::{Counter, Sample};
use super::lane::Lane;
use super::lane_writer::LaneWriter;
use super::progress::{BuildError, Progress, Stage};
use super::pyramid_builder::build_pyramid;
use super::store_writer::StoreWriter;
use super::time::{Clock, Span, Ticks};
use super::warnings::Warnings;

/// Lanes and counters are written through `&self`, from any thread. Nodes are added through
/// `&mut self`, so their ids never depend on scheduling.
pub struct TraceBuilder {
    pub(super) store: StoreWriter,
    catalog: Catalog,
}

impl TraceBuilder {
    /// `file` is empty, and open for reading as well as writing.
    pub fn new(file: File, clock: Clock) -> io::Result<Self> {
        let catalog = Catalog { clock, nodes: Vec::new(), counters: Vec::new(), warnings: Vec::new() };
        Ok(Self { store: StoreWriter::new(file)?, catalog })
    }

    pub fn lane_writer(&self) -> LaneWriter<'_> {
        LaneWriter::new(&self.store)
    }

    /// Samples may come in any order.
    pub fn write_counter(&self, name: &str, track: &str, samples: &mut [Sample]) -> io::Result<Counter> {
        Counter::write(&self.store, name, track, samples)
    }

    pub fn add_counter(&mut self, counter: Counter) {
        self.catalog.counters.push(counter);
    }

    pub fn add_lane(&mut self, label: String, lane: Lane, offset: Ticks) -> NodeId {
        self.add_node(Node {
            label,
            parent: None,
            children: Vec::new(),
            companion: None,
            offset,
            busy: Busy::Mean,
            lanes: 1,
            events: lane.events,
            extent: lane.extent,
            lane: Some(lane),
            pyramid: None,
        })
    }

    /// The children share one clock offset.
    pub fn add_group(&mut self, label: String, children: Vec<NodeId>, busy: Busy) -> NodeId {
        let members = || children.iter().map(|child| &self.catalog.nodes[child.0 as usize]);
        let offset = members().next().map_or(Ticks(0), |member| member.offset);
        debug_assert!(members().all(|member| member.offset == offset));
        self.add_node(Node {
            label,
            parent: None,
            companion: None,
            offset,
            busy,
            lanes: members().map(|member| member.lanes).sum(),
            events: members().map(|member| member.events).sum(),
            extent: members().filter_map(|member| member.extent).reduce(Span::hull),
            lane: None,
            pyramid: None,
            children,
        })
    }

    pub fn set_companion(&mut self, id: NodeId, companion: NodeId) {
        self.catalog.nodes[id.0 as usize].companion = Some(companion);
    }

    /// Builds the pyramid of every node, and returns the lanes for passes that derive more from them.
    pub fn summarize(&mut self, progress: &Progress) -> Result<Trace, BuildError> {
        let trace = Trace { store: self.store.snapshot()?, catalog: self.catalog.clone() };
        progress.begin(Stage::Summarizing, trace.catalog.nodes.iter().map(|node| node.events).sum());
        let mut nodes: Vec<_> = (0..).map(NodeId).zip(&mut self.catalog.nodes).collect();
        // The largest start first, so that no core is left alone with one at the end.
        nodes.sort_by_key(|(_, node)| Reverse(node.events));
        nodes.into_iter().par_bridge().try_for_each(|(id, node)| {
            node.pyramid = build_pyramid(&trace, id, &self.store, progress)?;
            progress.check()
        })?;
        Ok(trace)
    }

    /// Ends the store. [`Trace::open`] gives `details` back.
    pub fn finish(mut self, warnings: Warnings, details: &impl Serialize) -> io::Result<File> {
        self.catalog.warnings = warnings.into_list();
        let catalog = postcard::to_stdvec(&(&self.catalog, details)).map_err(io::Error::other)?;
        self.store.finish(&catalog)
    }

    fn add_node(&mut self, node: Node) -> NodeId {
        let id = NodeId(self.catalog.nodes.len() as u32);
        for child in &node.children {
            self.catalog.nodes[child.0 as usize].parent = Some(id);
        }
        self.catalog.nodes.push(node);
        id
    }
}
