//! The times of a system trace that lie far from all others, and the events that they spoil.

use std::collections::BTreeMap;

use super::{BranchId, Domain, SystemTrace, Unmeasured, runs};
use crate::trace::outliers::Fringes;
use crate::trace::{Clock, Span, Ticks, Time, TrackId, Warnings};

/// A call or kernel that is longer, and has a far time, got its length from that time.
const LONGEST_BELIEVABLE: Ticks = Ticks(600_000_000_000);

/// Each host has a clock of its own, and the times of one run are not far for lying in another.
pub(super) fn find(system: &mut SystemTrace, warnings: &Warnings) {
    let mut by_host = BTreeMap::<BranchId, Vec<TrackId>>::new();
    for (id, track) in system.tracks() {
        by_host.entry(system.host_of(track)).or_default().push(id);
    }
    for tracks in by_host.into_values() {
        let extent_of =
            |&id: &TrackId| Some((system.track(id).place.source, system.track(id).extent?));
        for run in runs::find(&system.details.header, tracks.iter().filter_map(extent_of)) {
            let is_own = |&id: &TrackId| run.sources.contains(&system.track(id).place.source);
            let own = Vec::from_iter(tracks.iter().copied().filter(is_own));
            let bulk = bulk_of(system, &own, warnings);
            for id in own {
                system.details.tracks[id.0].bulk = bulk;
                mark_spoilt_events(system, id);
            }
        }
    }
}

fn bulk_of(system: &SystemTrace, tracks: &[TrackId], warnings: &Warnings) -> Span {
    let mut fringes = Fringes::new();
    for &id in tracks {
        let track = system.track(id);
        if let Some(node) = track.node.filter(|_| !track.kind().has_twins()) {
            fringes.add_events(&system.trace, node, id);
        }
        if let Some(counter) = system.counter_of(track) {
            fringes.add_samples(&system.trace, counter, id);
        }
    }
    fringes.bulk(warnings, Clock::Nanoseconds, |id| {
        let track = system.track(id);
        format!("{} of {}", track.label, system.branch(track.branch).name)
    })
}

fn mark_spoilt_events(system: &mut SystemTrace, id: TrackId) {
    let bulk = system.track(id).bulk;
    let before = Span::new(Span::ALL.start, bulk.start);
    let after = Span::new(bulk.end, Time(Time::LIMIT));
    let mut spoilt = Vec::new();
    for outside in [before, after].into_iter().filter(|span| !span.is_empty()) {
        system.for_each_on(id, outside, |id, event, _| {
            // A range of the program may well span hours in which nothing else was recorded.
            let domain = Domain::from_class(event.class);
            // A profiler leaves 0 for the times that it could not read.
            let is_spoilt = event.duration > LONGEST_BELIEVABLE || event.end() == Time(0);
            if is_spoilt && (domain.is_device_work() || domain.is_runtime_call()) {
                spoilt.push((id, Unmeasured::FarTime));
            }
        });
    }
    system.details.unmeasured.extend(spoilt);
}

impl SystemTrace {
    /// Whether a span of the shared clock lies among the far times of a track.
    pub fn is_far(&self, track: TrackId, span: Span) -> bool {
        let track = self.track(track);
        !track.bulk.contains(span - track.offset)
    }
}
