//! System traces: calls, GPU work and counters, on tracks in a tree of hosts, agents and processes.

mod builder;
mod cold;
mod domain;
mod finish;
mod flows;
mod links;
mod model;
mod pc_samples;
mod topology;

pub use builder::{Feed, Slice, SystemBuilder};
pub use cold::{Field, Record, SheetId, SheetWriter, Texts, Value, lossy, stored, unstored};
pub use domain::Domain;
pub use flows::{FlowWriter, Flows, FlowsId, Role};
pub use links::{Binding, LinkPoint, LinkRole};
pub use model::{CounterTrack, EventId, Header, Located, RecordedStatistic, SystemDetails, SystemTrace};
pub use pc_samples::{PIPES, PcSample, Site};
pub use topology::{Branch, BranchId, BranchKind, Facts, Track, TrackKind, TrackPlace, number_in};
