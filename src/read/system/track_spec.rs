//! The track for the events of one thread or track of a Chrome or Perfetto trace.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::exported::ExportedTrack;
use crate::trace::TrackId;
use crate::trace::system::{
    Branch, BranchId, BranchKind, Domain, Facts, Feed, Track, TrackKind, TrackPlace, TrackRole,
};

/// A reader numbers the threads and tracks of its file, and calls them lanes. This says where the
/// events of one go. Lanes with equal specs share a track.
#[derive(Clone, Default)]
pub struct TrackSpec {
    /// Left out, all files share one.
    pub host: Option<String>,
    pub process: String,
    /// Its name and description, where the track belongs to one.
    pub agent: Option<(String, String)>,
    pub label: String,
    pub role: TrackRole,
    /// What all its slices are, where only the track tells.
    pub work: Option<Domain>,
    /// Tracks of one kind are in this order.
    pub order: [i64; 2],
    /// Of its agent.
    pub hardware: Facts,
    /// Where an export says so itself, all the rest is a guess and is not used.
    pub exported: Option<ExportedTrack>,
}

impl TrackSpec {
    /// Adds the track, unless it is there. With a `unit` it is that of a counter.
    pub fn track(
        &self,
        feed: &mut Feed,
        source: usize,
        kind: TrackKind,
        unit: Option<&str>,
    ) -> TrackId {
        if let Some(exported) = &self.exported
            && let Some(track) = exported.add_to(feed, unit.is_some())
        {
            return track;
        }
        // Tracks sort by their ids. So `order` comes first, and 24 bits of a hash after it.
        let identity = key_of((&self.process, &self.agent, &self.label));
        let minor = (self.order[1].clamp(-(1 << 38), 1 << 38) << 24) | (identity & 0xff_ffff);
        let place = feed.claim_place(
            TrackPlace {
                kind,
                source,
                ids: [self.order[0], minor],
            },
            identity,
        );
        feed.track(place, |feed| {
            let track = Track {
                process: self.process.clone(),
                role: self.role,
                ..Track::new(place, self.branch(feed, source), &self.label)
            };
            match unit {
                Some(unit) => track.measured_in(unit),
                None => track,
            }
        })
    }

    /// Its agent, or else its process.
    fn branch(&self, feed: &mut Feed, source: usize) -> BranchId {
        let host = self.host.as_deref().unwrap_or("Host");
        let host = Some(feed.host(Branch::new(BranchKind::Host, None, host, host)));
        let Some((name, description)) = &self.agent else {
            let key = format!("{source} {}", self.process);
            return feed.branch(Branch::new(BranchKind::Process, host, key, &self.process));
        };
        let agent = Branch::new(BranchKind::Agent, host, name, name);
        feed.agent(
            source,
            Branch {
                description: description.clone(),
                facts: self.hardware.clone(),
                ..agent
            },
        )
    }

    /// `has` says whether the lane has slices of a domain.
    pub fn kind(&self, has: impl Fn(Domain) -> bool) -> TrackKind {
        if self.agent.is_none() {
            TrackKind::Thread
        } else if has(Domain::Kernel)
            || has(Domain::Collective)
            || self.work == Some(Domain::Kernel)
        {
            TrackKind::Queue
        } else if has(Domain::Copy) || self.work.is_some() {
            TrackKind::Copies
        } else if has(Domain::Allocation) || has(Domain::Scratch) {
            TrackKind::Allocations
        } else {
            TrackKind::Thread
        }
    }

    /// That of a slice on this track, whose category says `recorded`.
    pub fn domain_of(&self, recorded: Domain) -> Domain {
        let is_known = recorded.is_device_work() || self.exported.is_some();
        self.work.filter(|_| !is_known).unwrap_or(recorded)
    }
}

pub fn key_of(identity: impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    identity.hash(&mut hasher);
    (hasher.finish() >> 2).cast_signed()
}
