//! Tracks, and the tree that they hang in.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::model::CounterTrack;
use crate::trace::table::Table;
use crate::trace::{NodeId, Span, Ticks, TrackId};

/// Names with their values, as people read them.
pub type Facts = Vec<(String, String)>;

/// The names of the two facts that tell a GPU from all others.
pub const PCI_LOCATION: &str = "PCI location";
pub const UUID: &str = "UUID";
/// The names of the facts that tell a GPU's model where its name is missing.
pub const COMPUTE_UNITS: &str = "Compute units";
pub const CAPABILITY: &str = "Compute capability";
pub const MEMORY_GIB: &str = "Memory, GiB";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BranchId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum BranchKind {
    Host,
    Agent,
    Process,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Branch {
    pub kind: BranchKind,
    /// `None` for a host.
    pub parent: Option<BranchId>,
    /// Tells it from its siblings, in every run of wavelens.
    pub key: String,
    /// `GPU 0`
    pub name: String,
    /// `AMD Instinct MI300X`
    pub description: String,
    pub facts: Facts,
    /// Where a process's environment can be read from the input: the source, and the row there.
    pub environment: Option<(usize, i64)>,
    /// Of an agent: what each source calls it. A process numbers only the GPUs that it may see.
    pub known_as: BTreeMap<usize, String>,
}

impl Branch {
    pub fn new(
        kind: BranchKind,
        parent: Option<BranchId>,
        key: impl ToString,
        name: impl ToString,
    ) -> Self {
        Self {
            kind,
            parent,
            key: key.to_string(),
            name: name.to_string(),
            description: String::new(),
            facts: Facts::new(),
            environment: None,
            known_as: BTreeMap::new(),
        }
    }

    pub fn name_in(&self, source: usize) -> &str {
        self.known_as.get(&source).unwrap_or(&self.name)
    }

    pub fn fact(&self, name: &str) -> Option<&str> {
        self.facts
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
    }
}

/// In the order in which Optiq numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum TrackKind {
    Thread,
    SampledThread,
    Queue,
    Stream,
    Allocations,
    Copies,
    PcSamples,
    DispatchCounter,
    PolledCounter,
    BytesInUse,
    /// The ranges of threads, over the work that they launched on one queue.
    Ranges,
    /// The events of a thread a second time, without its Python frames.
    FoldedThread,
}

/// What decides whether a track is in the first picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TrackRole {
    #[default]
    Usual,
    /// A thread with Python frames.
    WithPython,
    /// What the profiler notes of itself, or draws a second time.
    Bookkeeping,
}

impl TrackKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Thread => "thread",
            Self::SampledThread => "sampled thread",
            Self::Queue => "queue",
            Self::Stream => "stream",
            Self::Allocations => "allocations",
            Self::Copies => "copies",
            Self::PcSamples => "pc samples",
            Self::DispatchCounter => "dispatch counter",
            Self::PolledCounter => "counter",
            Self::BytesInUse => "bytes in use",
            Self::Ranges => "ranges",
            Self::FoldedThread => "folded thread",
        }
    }

    /// Whether its events count: streams and ranges only repeat others, and samples are none.
    pub fn has_own_events(self) -> bool {
        !self.has_twins() && !matches!(self, Self::PcSamples | Self::Ranges)
    }

    /// Whether each of its events is the twin of one on another track.
    pub fn has_twins(self) -> bool {
        matches!(self, Self::Stream | Self::FoldedThread)
    }

    pub fn is_counter(self) -> bool {
        (Self::DispatchCounter..=Self::BytesInUse).contains(&self)
    }

    pub fn is_thread(self) -> bool {
        self <= Self::SampledThread
    }
}

/// What a reader knows a track by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TrackPlace {
    pub kind: TrackKind,
    /// Counts the table sets, each of which has ids of its own.
    pub source: usize,
    /// Those of its process and thread, or agent and queue.
    pub ids: [i64; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Track {
    pub place: TrackPlace,
    pub branch: BranchId,
    pub role: TrackRole,
    /// `Queue 1`
    pub label: String,
    /// With as much of its branch as tells it apart: `GPU 0 · Queue 1`
    pub name: String,
    /// The name of the process that recorded it, if that is known.
    pub process: String,
    /// What a project file knows it by.
    pub key: String,
    pub facts: Facts,
    /// Added to recorded times, it gives the shared clock.
    pub offset: Ticks,
    /// Of its events or samples, in recorded time.
    pub extent: Option<Span>,
    /// All recorded time but that of its host's outliers.
    pub(crate) bulk: Span,
    /// All its events. `None` for a counter.
    pub node: Option<NodeId>,
    /// From the top down.
    pub lanes: Vec<NodeId>,
    /// For each lane, what its events carry.
    pub(crate) tags: Vec<Table>,
    /// The time in which any event runs.
    pub busy: Ticks,
    /// The tracks whose events it repeats: the queues of a stream, or a folded thread's own.
    pub queues: Vec<TrackId>,
    pub counter: Option<CounterTrack>,
}

impl Track {
    /// Its extent without outliers, in recorded time.
    pub(super) fn usual_extent(&self) -> Option<Span> {
        self.extent
            .map(|extent| extent.intersection(self.bulk))
            .filter(|extent| !extent.is_empty())
    }

    pub fn new(place: TrackPlace, branch: BranchId, label: impl ToString) -> Self {
        Self {
            place,
            branch,
            role: TrackRole::Usual,
            label: label.to_string(),
            name: String::new(),
            process: String::new(),
            key: String::new(),
            facts: Facts::new(),
            offset: Ticks(0),
            extent: None,
            bulk: Span::ALL,
            node: None,
            lanes: Vec::new(),
            tags: Vec::new(),
            busy: Ticks(0),
            queues: Vec::new(),
            counter: None,
        }
    }

    pub fn measured_in(self, unit: &str) -> Self {
        Self {
            counter: Some(CounterTrack {
                unit: unit.to_owned(),
                ..CounterTrack::default()
            }),
            ..self
        }
    }

    pub fn kind(&self) -> TrackKind {
        self.place.kind
    }
}

/// The first in a label such as `Thread 4242 worker`.
pub fn number_in(label: &str) -> Option<i64> {
    label
        .split(|letter: char| !letter.is_ascii_digit())
        .find(|digits| !digits.is_empty())?
        .parse()
        .ok()
}
