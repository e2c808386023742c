//! System traces: calls, GPU work and counters, on tracks in a tree of hosts, agents and processes.

mod builder;
mod clocks;
mod cold;
mod collectives;
mod domain;
mod figures;
mod finish;
mod flows;
mod launches;
mod links;
mod model;
mod pc_samples;
mod projection;
mod topology;

pub use builder::{Feed, Slice, SystemBuilder};
pub use clocks::{Basis, HostClock};
pub use cold::{Field, Record, SheetId, SheetWriter, Texts, Value, lossy, stored, unstored};
pub use collectives::{Collectives, Rank, Series};
pub use domain::Domain;
pub use figures::{FigureReader, Figures};
pub use flows::{FlowWriter, Flows, FlowsId, Role};
pub use launches::{CallStack, Launch};
pub use links::{Binding, LinkPoint, LinkRole};
pub use model::{
    CounterTrack, EventId, Header, Located, RecordedStatistic, SystemDetails, SystemTrace, TracedCode,
};
pub use pc_samples::{PIPES, PcSample, Site};
pub use topology::{Branch, BranchId, BranchKind, Facts, Track, TrackKind, TrackPlace, number_in};
