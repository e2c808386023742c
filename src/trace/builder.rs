//! The builder that every reader feeds.

use super::coding::Coding;
use std::cmp::Reverse;
use std::fs::File;
use std::io;
use std::sync::Arc;

use rayon::prelude::*;
use serde::Serialize;

use super::catalog::{Busy, Catalog, Node, NodeId, Trace};
use super::counter::{Counter, Sample};
use super::derived::{ClassSet, Derived, Trim};
use super::lane::Lane;
use super::lane_writer::LaneWriter;
use super::progress::{BuildError, Progress, Stage};
use super::pyramid_builder::build_pyramid;
use super::store_writer::StoreWriter;
use super::time::{Clock, Span, Ticks};
use super::warnings::Warnings;

/// A group that is the sum of so few pyramids has none of its own. Its row costs as much as theirs.
const MOST_SUMMANDS: usize = 4;

/// Lanes and counters are written through `&self`, from any thread. Nodes are added through
/// `&mut self`, so their ids never depend on scheduling.
pub struct TraceBuilder {
    pub(super) store: StoreWriter,
    catalog: Catalog,
}

impl TraceBuilder {
    /// `file` is empty, and open for reading as well as writing.
    pub fn new(file: File, clock: Clock) -> io::Result<Self> {
        let catalog = Catalog {
            clock,
            nodes: Vec::new(),
            counters: Vec::new(),
            warnings: Vec::new(),
        };
        Ok(Self {
            store: StoreWriter::new(file)?,
            catalog,
        })
    }

    pub fn lane_writer(&self) -> LaneWriter<'_> {
        LaneWriter::new(&self.store, Coding::of(self.catalog.clock))
    }

    /// Samples may come in any order.
    pub fn write_counter(
        &self,
        name: &str,
        track: &str,
        samples: &mut [Sample],
    ) -> io::Result<Counter> {
        Counter::write(&self.store, name, track, samples)
    }

    pub fn add_counter(&mut self, counter: Counter) {
        self.catalog.counters.push(counter);
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.catalog.nodes[id.0 as usize]
    }

    pub fn add_lane(&mut self, label: String, lane: Lane, offset: Ticks) -> NodeId {
        let events = lane.events;
        let extent = lane.extent;
        self.add_node(Node {
            label,
            offset,
            lanes: 1,
            events,
            extent,
            lane: Some(lane),
            ..Node::default()
        })
    }

    /// See [`Node::holds_marks`].
    pub fn add_mark_lane(&mut self, label: String, lane: Lane, offset: Ticks) -> NodeId {
        let id = self.add_lane(label, lane, offset);
        self.catalog.nodes[id.0 as usize].holds_marks = true;
        id
    }

    /// The children share one clock offset.
    pub fn add_group(&mut self, label: String, children: Vec<NodeId>, busy: Busy) -> NodeId {
        self.add_node(Node {
            label,
            busy,
            summands: if busy == Busy::Mean {
                self.summands_of(&children)
            } else {
                Vec::new()
            },
            children: children.clone(),
            ..self.sum_of(&children)
        })
    }

    /// The nodes with pyramids of their own that add up to `members`. None if they are too many.
    fn summands_of(&self, members: &[NodeId]) -> Vec<NodeId> {
        let mut summands = Vec::new();
        for id in members.iter().filter(|&&id| !self.node(id).holds_marks) {
            let member = self.node(*id);
            summands.extend(member.bases(id).0);
            if member.busy != Busy::Mean
                || member.derived.is_some()
                || summands.len() > MOST_SUMMANDS
            {
                return Vec::new();
            }
        }
        summands
    }

    /// The basis of filtered nodes, with no row of its own. `extent` holds that of `lanes`.
    pub fn add_trimmed(
        &mut self,
        lanes: Vec<NodeId>,
        trim: Arc<Trim>,
        extent: Option<Span>,
    ) -> NodeId {
        let sum = self.sum_of(&lanes);
        self.add_node(Node {
            extent,
            derived: Some(Derived::Trimmed { lanes, trim }),
            ..sum
        })
    }

    /// A lane of the `events` events of `base` that have one of `classes`.
    pub fn add_filtered(
        &mut self,
        label: String,
        base: NodeId,
        classes: ClassSet,
        events: u64,
    ) -> NodeId {
        let derived = Some(Derived::Filtered {
            bases: vec![base],
            classes,
        });
        self.add_node(Node {
            label,
            lanes: 1,
            events,
            derived,
            ..self.sum_of(&[base])
        })
    }

    /// A group of filtered lanes that together show `classes` of `bases`.
    pub fn add_filtered_group(
        &mut self,
        label: String,
        children: Vec<NodeId>,
        bases: Vec<NodeId>,
        classes: ClassSet,
    ) -> NodeId {
        let sum = self.sum_of(&children);
        self.add_node(Node {
            label,
            children,
            derived: Some(Derived::Filtered { bases, classes }),
            ..sum
        })
    }

    pub fn set_companion(&mut self, id: NodeId, companion: NodeId) {
        self.catalog.nodes[id.0 as usize].companion = Some(companion);
    }

    /// What has been written so far.
    pub(super) fn snapshot(&self) -> io::Result<Trace> {
        Ok(Trace::new(self.store.snapshot()?, self.catalog.clone()))
    }

    /// Builds the pyramid of every node that lacks one, and returns the lanes for passes that
    /// derive more from them.
    pub fn summarize(&mut self, progress: &Progress) -> Result<Trace, BuildError> {
        self.summarize_where(|_| true, progress)
    }

    /// Leaves the other nodes for a later call.
    pub(super) fn summarize_where(
        &mut self,
        is_wanted: impl Fn(NodeId) -> bool,
        progress: &Progress,
    ) -> Result<Trace, BuildError> {
        let trace = self.snapshot()?;
        let mut nodes: Vec<_> = (0..).map(NodeId).zip(&mut self.catalog.nodes).collect();
        nodes.retain(|(_, node)| node.lacks_pyramid());
        if progress.stage() != Stage::Summarizing {
            progress.begin(
                Stage::Summarizing,
                nodes.iter().map(|(_, node)| node.events).sum(),
            );
        }
        nodes.retain(|&(id, _)| is_wanted(id));
        // The largest start first, so that no core is left alone with one at the end.
        nodes.sort_by_key(|(_, node)| Reverse(node.events));
        nodes.into_iter().par_bridge().try_for_each(|(id, node)| {
            node.pyramid = Some(build_pyramid(&trace, id, &self.store, progress)?);
            progress.check()
        })?;
        Ok(trace)
    }

    /// Ends the store. [`Trace::open`] gives `details` back.
    pub fn finish(mut self, warnings: Warnings, details: &impl Serialize) -> io::Result<File> {
        self.catalog.warnings = warnings.list();
        let catalog = postcard::to_stdvec(&(&self.catalog, details)).map_err(io::Error::other)?;
        self.store.finish(&catalog)
    }

    fn sum_of(&self, nodes: &[NodeId]) -> Node {
        let offset = nodes
            .first()
            .map_or(Ticks(0), |&first| self.node(first).offset);
        let members = || {
            nodes
                .iter()
                .map(|&id| self.node(id))
                .filter(|member| !member.holds_marks)
        };
        debug_assert!(members().all(|member| member.offset == offset));
        Node {
            offset,
            lanes: members().map(|member| member.lanes).sum(),
            events: members().map(|member| member.events).sum(),
            extent: members()
                .filter_map(|member| member.extent)
                .reduce(Span::hull),
            ..Node::default()
        }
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
