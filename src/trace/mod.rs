//! The store: time, packed columns, lanes, summaries, and the builder that writes them.

mod buckets;
mod builder;
pub mod cache;
mod catalog;
mod counter;
mod derived;
mod lane;
mod lane_writer;
mod packing;
mod progress;
mod pyramid;
mod pyramid_builder;
mod spill;
mod store;
mod store_writer;
pub mod thread;
mod time;
mod tracks;
mod warnings;

pub use buckets::{Buckets, CLASSES, Longest, Summary};
pub use builder::TraceBuilder;
pub use catalog::{Busy, Node, NodeId, Trace};
pub use counter::{Counter, Extremes, Sample};
pub use derived::{ClassSet, Trim};
pub use lane::{Event, Lane, LaneReader};
pub use lane_writer::LaneWriter;
pub use progress::{BuildError, Progress, Stage};
pub use store::OpenError;
pub use time::{Clock, Span, Ticks, Time};
pub use tracks::{Stacking, TrackId, TrackSet};
pub use warnings::{Problem, Warning, Warnings};
