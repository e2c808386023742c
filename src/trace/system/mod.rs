//! System traces: calls, GPU work and counters, on tracks in a tree of hosts, agents and processes.

mod builder;
mod cold;
mod domain;
mod finish;
mod flows;
mod model;
mod topology;

pub use builder::{Feed, Slice, SystemBuilder};
pub use cold::{Field, Record, SheetId, SheetWriter, Texts, Value, stored, unstored};
pub use domain::Domain;
pub use flows::{FlowWriter, Flows, FlowsId, Role};
pub use model::{CounterTrack, EventId, Header, Located, SystemDetails, SystemTrace};
pub use topology::{Branch, BranchId, BranchKind, Facts, Track, TrackKind, TrackPlace};
