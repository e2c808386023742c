//! Matching the collectives of ranks: by name, by group where that is recorded, and by order.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;

use super::{BranchId, Domain, FigureReader, SystemTrace, Track, TrackKind};
use crate::trace::Span;
use crate::trace::ids::EventId;

/// The rank that a file states, or else a process. One that drives several GPUs is a rank on each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rank {
    pub name: String,
    pub host: BranchId,
}

/// A run, the stated rank or else the source, and a GPU.
type Owner<'a> = (usize, Result<&'a i64, usize>, BranchId);

/// The collectives of one name in one group.
pub struct Series {
    pub name: String,
    pub group: String,
    /// By rank, in order and in recorded time.
    pub calls: BTreeMap<usize, Vec<(Span, EventId)>>,
}

impl Series {
    /// How many each rank has, if there are several and they agree.
    pub fn matched(&self) -> Option<usize> {
        let count = self.calls.values().next()?.len();
        (self.calls.len() > 1 && self.calls.values().all(|calls| calls.len() == count))
            .then_some(count)
    }
}

#[derive(Default)]
pub struct Collectives {
    pub ranks: Vec<Rank>,
    pub series: Vec<Series>,
}

impl Collectives {
    pub fn of(system: &SystemTrace) -> Self {
        let header = &system.details.header;
        let mut figures = FigureReader::new(system);
        let mut found = FxHashMap::<_, Vec<_>>::default();
        let mut owners = BTreeMap::new();
        for (id, track) in system.tracks().filter(|(_, track)| {
            track.kind() == TrackKind::Queue && system.has_domain(Domain::Collective)
        }) {
            let source = track.place.source;
            // The runs are not known yet while the clocks are being related.
            let run = system.run_of(source).unwrap_or(header.side_of(source));
            let owner = (run, header.ranks.get(&source).ok_or(source), track.branch);
            system.for_each_on(id, Span::ALL, |id, event, record| {
                if event.class == Domain::Collective as u32 {
                    let own = figures.read(record);
                    owners.entry(owner).or_insert(track);
                    found
                        .entry((owner, own.group, event.name, own.operation))
                        .or_default()
                        .push((Span::new(event.start, event.end()), id));
                }
            });
        }
        let rank_of = FxHashMap::from_iter(owners.keys().copied().zip(0..));
        let mut series = BTreeMap::<_, BTreeMap<_, _>>::new();
        let mut members = BTreeMap::<_, BTreeSet<usize>>::new();
        for ((owner, group, name, operation), mut calls) in found {
            calls.sort_unstable_by_key(|&(span, id)| (span.start, id));
            series
                .entry((owner.0, group, system.name(name), operation))
                .or_default()
                .insert(rank_of[&owner], calls);
            members
                .entry((owner.0, group))
                .or_default()
                .insert(rank_of[&owner]);
        }
        let series = series
            .into_iter()
            .map(|((run, group, name, operation), mut calls)| {
                // A member that lacks a name has another count of it.
                for &rank in members[&(run, group)].iter() {
                    calls.entry(rank).or_default();
                }
                Series {
                    name: if operation.is_empty() {
                        name
                    } else {
                        operation
                    }
                    .to_owned(),
                    group: group.to_owned(),
                    calls,
                }
            });
        let rank = |(&(run, stated, gpu), track): (&Owner<'_>, &&Track)| {
            let own = stated.map_or_else(|_| track.process.clone(), |rank| format!("Rank {rank}"));
            let has_more_gpus = owners
                .keys()
                .filter(|other| (other.0, other.1) == (run, stated))
                .count()
                > 1;
            let gpu = (has_more_gpus || own.is_empty()).then(|| system.branch(gpu).name.clone());
            let name = Vec::from_iter([own].into_iter().chain(gpu).filter(|it| !it.is_empty()))
                .join(" · ");
            // Processes of two hosts can have one id.
            let host = system.host_of(track);
            let is_ambiguous =
                stated.is_err() && system.has_several_hosts() || !header.sides.is_empty();
            Rank {
                name: if is_ambiguous {
                    format!("{} · {name}", system.branch(host).name)
                } else {
                    name
                },
                host,
            }
        };
        Self {
            series: series.collect(),
            ranks: owners.iter().map(rank).collect(),
        }
    }
}
