//! How the clocks of hosts relate. Recorded times stay as they are; a host has an offset.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{BranchId, Collectives, SystemTrace, TrackKind, runs};
use crate::trace::{Span, Ticks, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Basis {
    Reference,
    /// Nothing says how the clocks relate.
    FirstEvents,
    /// Of compared runs, whose start-up may differ.
    FirstKernels,
    WallClock,
    /// An export has aligned them.
    Exported,
    /// The ends of so many.
    Collectives(usize),
    Hand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostClock {
    pub offset: Ticks,
    pub basis: Basis,
}

/// The first host in the order of the tracks keeps its clock.
pub(super) fn relate(system: &SystemTrace) -> BTreeMap<BranchId, HostClock> {
    let header = &system.details.header;
    let mut firsts = Vec::<(BranchId, usize, (bool, Time))>::new();
    for (track, extent) in system
        .tracks()
        .filter_map(|(_, track)| Some((track, track.usual_extent()?)))
    {
        let host = system.host_of(track);
        let own = (track.kind().is_counter(), extent.start);
        match firsts.iter_mut().rfind(|(other, ..)| *other == host) {
            Some((.., first)) => *first = own.min(*first),
            None => firsts.push((host, header.side_of(track.place.source), own)),
        }
    }
    let collectives = if firsts.len() > 1 && !header.is_aligned {
        Collectives::of(system)
    } else {
        Collectives::default()
    };
    let first_kernel = |side: usize| {
        let &(host, ..) = firsts.iter().find(|it| it.1 == side)?;
        let queues = system
            .tracks()
            .filter(|(_, track)| track.kind() == TrackKind::Queue && system.host_of(track) == host);
        queues
            .filter_map(|(_, track)| Some(track.usual_extent()?.start))
            .min()
    };
    let mut clocks = BTreeMap::new();
    let mut side_offsets = BTreeMap::new();
    while let Some(&(host, side, (_, first))) =
        firsts.iter().find(|(host, ..)| !clocks.contains_key(host))
    {
        let leader = firsts
            .iter()
            .find(|it| it.1 == side)
            .and_then(|it| Some(it.2.1 + *side_offsets.get(&side)?));
        let beside = leader.unwrap_or(firsts[0].2.1) - first;
        let clock = match side_offsets.get(&side) {
            _ if clocks.is_empty() => HostClock {
                offset: Ticks(0),
                basis: Basis::Reference,
            },
            None if let Some((first, own)) = first_kernel(0).zip(first_kernel(side)) => HostClock {
                offset: first - own,
                basis: Basis::FirstKernels,
            },
            Some(&offset) if header.is_aligned => HostClock {
                offset,
                basis: Basis::Exported,
            },
            Some(&offset) if header.has_wall_clock => HostClock {
                offset,
                basis: Basis::WallClock,
            },
            _ => HostClock {
                offset: beside,
                basis: Basis::FirstEvents,
            },
        };
        side_offsets.entry(side).or_insert(clock.offset);
        clocks.insert(host, clock);
        // A host may share collectives only with one that is aligned later.
        let mut placed = 0;
        while std::mem::replace(&mut placed, clocks.len()) < clocks.len() {
            for &(host, ..) in &firsts {
                let found = (!clocks.contains_key(&host))
                    .then(|| by_collectives(host, &collectives, &clocks))
                    .flatten();
                clocks.extend(found.map(|clock| (host, clock)));
            }
        }
    }
    clocks
}

/// All ranks leave a collective together. The median is not moved by the few that they do not.
fn by_collectives(
    host: BranchId,
    Collectives { ranks, series }: &Collectives,
    known: &BTreeMap<BranchId, HostClock>,
) -> Option<HostClock> {
    let mut offsets = Vec::new();
    for series in series.iter().filter(|series| series.matched().is_some()) {
        let own = series
            .calls
            .iter()
            .find(|&(&rank, _)| ranks[rank].host == host);
        let other = series
            .calls
            .iter()
            .find_map(|(&rank, calls)| Some((known.get(&ranks[rank].host)?, calls)));
        if let Some(((_, own), (clock, other))) = own.zip(other) {
            offsets.extend(
                own.iter()
                    .zip(other)
                    .map(|((own, _), (other, _))| other.end + clock.offset - own.end),
            );
        }
    }
    let count = offsets.len();
    (count > 0).then(|| HostClock {
        offset: *offsets.select_nth_unstable(count / 2).1,
        basis: Basis::Collectives(count),
    })
}

impl SystemTrace {
    /// Gives tracks, nodes and counters the offsets of their hosts.
    pub(super) fn aligned(mut self) -> Self {
        let details = &mut self.details;
        let catalog = &mut self.trace.catalog;
        for track in &mut details.tracks {
            let host = details.branches[track.branch.0]
                .parent
                .unwrap_or(track.branch);
            track.offset = details
                .clocks
                .get(&host)
                .map_or(Ticks(0), |clock| clock.offset);
            track
                .lanes
                .iter()
                .chain(&track.node)
                .for_each(|node| catalog.nodes[node.0 as usize].offset = track.offset);
            track
                .counter
                .iter()
                .for_each(|counter| catalog.counters[counter.index].offset = track.offset);
        }
        let hull = |of_samples: bool| {
            let chosen = details
                .tracks
                .iter()
                .filter(|track| of_samples || track.kind() < TrackKind::PcSamples);
            chosen
                .filter_map(|track| Some(track.extent? + track.offset))
                .reduce(Span::hull)
        };
        details.span = hull(false).or(hull(true)).unwrap_or_default();
        details.extent = hull(true).unwrap_or_default();
        let usual = details
            .tracks
            .iter()
            .filter_map(|track| Some(track.usual_extent()? + track.offset));
        details.bulk = usual.reduce(Span::hull).unwrap_or(details.extent);
        runs::place(&mut details.runs, &details.tracks);
        self
    }

    /// In the order of the tracks.
    pub fn clocks(&self) -> Vec<(BranchId, HostClock)> {
        let mut left = self.details.clocks.clone();
        self.tracks()
            .filter_map(|(_, track)| left.remove_entry(&self.host_of(track)))
            .collect()
    }

    /// The same trace, with these offsets for some of its hosts.
    pub fn aligned_by_hand(&self, offsets: &BTreeMap<BranchId, Ticks>) -> Self {
        let mut copy = self.clone();
        for (&host, offset) in offsets {
            let offset = Ticks(offset.0.clamp(-Time::LIMIT / 2, Time::LIMIT / 2));
            copy.details.clocks.insert(
                host,
                HostClock {
                    offset,
                    basis: Basis::Hand,
                },
            );
        }
        copy.aligned()
    }
}
