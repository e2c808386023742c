//! The names of single events and waves, by which tables and findings lead to them.

use serde::{Deserialize, Serialize};

use super::tracks::TrackId;

/// An event on one track.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Hash, Ord, Serialize, Deserialize,
)]
pub struct EventId {
    pub track: TrackId,
    /// Counted from the top of the track.
    pub lane: usize,
    pub ordinal: u64,
}

/// Waves are numbered in order of engine, SIMD, slot and start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WaveId(pub u32);
