//! An open trace: its store, and the catalog that says what lies where in it.

use std::fs::File;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::counter::Counter;
use super::derived::Derived;
use super::lane::{Lane, LaneReader};
use super::pyramid::Pyramid;
use super::recent_tiles::RecentTiles;
use super::store::{OpenError, Store};
use super::time::{Clock, Span, Ticks};
use super::warnings::Warning;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub(super) u32);

/// What it means for a node to be busy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Busy {
    /// Its lanes work side by side, like the slots of a SIMD: it is full when all of them are.
    #[default]
    Mean,
    /// Its lanes are one thread or queue: it is full when any of them is.
    Union,
}

/// A lane, or a group of nodes that can be folded into one row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Node {
    pub label: String,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// A lane that is drawn as a strip below this one, such as a slot's wave states.
    pub companion: Option<NodeId>,
    /// It has a row among its siblings, but its events are of another kind, which no group adds up.
    pub holds_marks: bool,
    /// Added to recorded times, it gives the clock that all nodes share.
    pub offset: Ticks,
    pub busy: Busy,
    pub lanes: u32,
    pub events: u64,
    /// In recorded time; `None` without events.
    pub extent: Option<Span>,
    pub(super) lane: Option<Lane>,
    pub(super) derived: Option<Derived>,
    /// Of a group without a pyramid, the nodes whose pyramids add up to it.
    pub(super) summands: Vec<NodeId>,
    pub(super) pyramid: Option<Pyramid>,
}

impl Node {
    /// Whether it shows single events, be they its own or derived.
    pub fn is_lane(&self) -> bool {
        self.children.is_empty()
    }

    pub fn aligned_extent(&self) -> Option<Span> {
        self.extent.map(|extent| extent + self.offset)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Catalog {
    pub clock: Clock,
    pub nodes: Vec<Node>,
    pub counters: Vec<Counter>,
    pub warnings: Vec<Warning>,
}

/// What every kind of trace has, and all that the timeline needs.
#[derive(Clone)]
pub struct Trace {
    pub(super) store: Arc<Store>,
    pub(super) catalog: Catalog,
    pub(super) recent: Arc<RecentTiles>,
}

impl Trace {
    /// Opens a store together with the details that its kind of trace keeps.
    pub fn open<Details: DeserializeOwned>(file: &File) -> Result<(Self, Details), OpenError> {
        let (store, catalog) = Store::open(file)?;
        let (catalog, details) =
            postcard::from_bytes(store.bytes(catalog)).map_err(|_| OpenError::Damaged)?;
        let trace = Self::new(store, catalog);
        if trace.has_sound_nodes() {
            Ok((trace, details))
        } else {
            Err(OpenError::Damaged)
        }
    }

    pub(super) fn new(store: Store, catalog: Catalog) -> Self {
        Self {
            store: Arc::new(store),
            catalog,
            recent: Arc::default(),
        }
    }

    /// Whether each node leads only to nodes that exist, and never back to itself.
    fn has_sound_nodes(&self) -> bool {
        let nodes = &self.catalog.nodes;
        nodes.iter().enumerate().all(|(own, node)| {
            let bases: &[NodeId] = match &node.derived {
                Some(Derived::Trimmed { lanes: bases, .. } | Derived::Filtered { bases, .. }) => {
                    bases
                }
                None => &[],
            };
            let mut below = node.children.iter().chain(&node.summands).chain(bases);
            let mut later = node.parent.iter().chain(&node.companion);
            below.all(|id| (id.0 as usize) < own)
                && later.all(|id| (own + 1..nodes.len()).contains(&(id.0 as usize)))
        })
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn clock(&self) -> Clock {
        self.catalog.clock
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.catalog.nodes[id.0 as usize]
    }

    pub fn events_under(&self, roots: &[NodeId]) -> u64 {
        roots.iter().map(|&root| self.node(root).events).sum()
    }

    /// The node itself, then each group above it.
    pub fn ancestry(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| self.node(id).parent)
    }

    /// The events of a node that is a lane.
    pub fn lane(&self, id: NodeId) -> Option<LaneReader<'_>> {
        self.node(id).lane.as_ref().map(|lane| LaneReader {
            store: &self.store,
            lane,
        })
    }

    /// Visits the stored lanes at, below or behind a node that may hold events in `span`.
    pub fn for_each_lane<'a>(
        &'a self,
        id: NodeId,
        span: Span,
        visit: &mut impl FnMut(LaneReader<'a>),
    ) {
        let node = self.node(id);
        if node.extent.is_some_and(|extent| extent.overlaps(span)) {
            if let Some(lane) = self.lane(id) {
                visit(lane);
            }
            let below = match &node.derived {
                None => &node.children,
                Some(Derived::Trimmed { lanes, .. }) => lanes,
                Some(Derived::Filtered { bases, .. }) => bases,
            };
            for &child in below.iter().filter(|&&child| !self.node(child).holds_marks) {
                self.for_each_lane(child, span, visit);
            }
        }
    }

    /// The hull of some nodes on the shared clock.
    pub fn aligned_extent(&self, nodes: &[NodeId]) -> Option<Span> {
        nodes
            .iter()
            .filter_map(|&id| self.node(id).aligned_extent())
            .reduce(Span::hull)
    }

    pub fn counters(&self) -> &[Counter] {
        &self.catalog.counters
    }

    pub fn warnings(&self) -> &[Warning] {
        &self.catalog.warnings
    }

    pub fn store_bytes(&self) -> u64 {
        self.store.file_len()
    }

    /// Whether a read has failed its checksum. The store must then be built again.
    pub fn is_damaged(&self) -> bool {
        self.store.is_damaged()
    }
}
