//! System traces: calls, GPU work and counters, on tracks in a tree of hosts, agents and processes.

mod argument_tables;
mod arguments;
mod branches;
mod builder;
mod clocks;
mod cold;
mod collectives;
mod domain;
mod far_times;
mod figures;
mod finish;
mod flows;
mod header;
mod launches;
mod links;
mod lost;
mod memory_event;
mod model;
mod pc_samples;
mod projection;
mod runs;
mod sketch;
mod topology;

pub use argument_tables::{ArgumentTables, CATEGORY, RowHead};
pub use arguments::{ArgumentColumn, ArgumentReader, plain_key};
pub use builder::{Feed, Slice, SystemBuilder};
pub use clocks::{Basis, HostClock};
pub use cold::{
    DetailTableId, DetailTableWriter, Field, Record, Texts, Value, lossy, stored, unstored,
};
pub use collectives::{Collectives, Rank, Series};
pub use domain::Domain;
pub use figures::{FigureReader, Figures, Grid};
pub use flows::{FlowWriter, Flows, FlowsId, Role};
pub use header::{Header, LeftOutFile, RecordedStatistic, Recorder, Spread, TracedCode};
pub use launches::{CallStack, Launch};
pub use links::{Binding, LinkPoint, LinkRole};
pub use lost::is_launch;
pub use memory_event::{MEMORY_EVENT, MemoryEvent};
pub use model::{CounterTrack, LocatedEvent, SystemDetails, SystemTrace, Unmeasured};
pub use pc_samples::{PIPES, PcSample, Site};
pub use runs::{Run, RunChoice};
pub use sketch::{RecordHash, Sketch};
pub use topology::{
    Branch, BranchId, BranchKind, CAPABILITY, COMPUTE_UNITS, Facts, MEMORY_GIB, PCI_LOCATION,
    Track, TrackKind, TrackPlace, TrackRole, UUID, number_in,
};
