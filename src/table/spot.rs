//! The place in a trace that a row or a finding leads to.

use crate::trace::system::EventId;
use crate::trace::thread::WaveId;
use crate::trace::{Span, TrackId};

/// Where in a trace something is. Spans are on the shared clock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spot {
    Event(EventId),
    Span(Span, Option<TrackId>),
    Lines {
        first: u32,
        last: u32,
    },
    Wave(WaveId),
    /// In the occupancy of a thread trace.
    Occupancy(Span),
    PcSamples,
}
