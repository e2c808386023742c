//! The place in a trace that a row or a finding leads to.

use crate::trace::{EventId, Span, Time, TrackId, WaveId};

/// Where in a trace something is. Spans are on the shared clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Event(EventId),
    Span(Span, Option<TrackId>),
    /// One value of a counter, or one PC sample.
    Sample(TrackId, Time),
    Lines {
        first: u32,
        last: u32,
    },
    Wave(WaveId),
    /// Among the waves of all CUs.
    Occupancy(Span),
    PcSamples,
    /// Positions in a workload of a counter profile.
    Kernel {
        kernel: usize,
        dispatch: Option<usize>,
    },
}
