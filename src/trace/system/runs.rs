//! The runs of a trace: processes that follow each other with a pause between them, as in a folder
//! that a profiler has written to twice.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::domain::DomainCounts;
use super::{Header, SystemTrace, Track, TrackKind};
use crate::trace::{Span, Ticks};

/// A profiler takes longer than this to finish one program and to start the next.
const LEAST_PAUSE: Ticks = Ticks(250_000_000);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Run {
    pub side: usize,
    pub sources: BTreeSet<usize>,
    /// From its first event to its last, without far times. On the shared clock, as is `extent`.
    pub span: Span,
    /// With its samples.
    pub extent: Span,
}

/// The part of a trace that figures are of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RunChoice {
    #[default]
    All,
    /// One of the traces that are compared.
    Side(usize),
    /// A position in [`SystemDetails::runs`](super::SystemDetails::runs).
    Run(usize),
}

/// `extents` are of tracks, each with its source, and on one clock.
pub(super) fn find(header: &Header, extents: impl Iterator<Item = (usize, Span)>) -> Vec<Run> {
    let mut by_source = BTreeMap::<usize, Span>::new();
    for (source, extent) in extents {
        by_source
            .entry(source)
            .and_modify(|all| *all = all.hull(extent))
            .or_insert(extent);
    }
    let mut sources = Vec::from_iter(by_source);
    sources.sort_by_key(|&(source, extent)| (header.side_of(source), extent.start));
    let mut runs = Vec::<Run>::new();
    for (source, extent) in sources {
        let side = header.side_of(source);
        let goes_on = |run: &&mut Run| {
            run.side == side
                && (extent.start - run.extent.end < LEAST_PAUSE
                    || is_further_rank(header, run, source))
        };
        match runs.last_mut().filter(goes_on) {
            Some(run) => {
                run.sources.insert(source);
                run.extent = run.extent.hull(extent);
            }
            None => runs.push(Run {
                side,
                sources: BTreeSet::from([source]),
                span: extent,
                extent,
            }),
        }
    }
    runs
}

/// The ranks of a job are one run, wherever their clocks put them.
fn is_further_rank(header: &Header, run: &Run, source: usize) -> bool {
    let Some(rank) = header.ranks.get(&source) else {
        return false;
    };
    run.sources
        .iter()
        .all(|other| header.ranks.get(other).is_some_and(|other| other != rank))
}

/// Gives runs the times that follow from the offsets of their tracks.
pub(super) fn place(runs: &mut [Run], tracks: &[Track]) {
    for run in runs {
        let hull = |with_samples: bool| {
            let own = tracks
                .iter()
                .filter(|track| run.sources.contains(&track.place.source));
            let chosen = own.filter(|track| with_samples || track.kind() < TrackKind::PcSamples);
            chosen
                .filter_map(|track| Some(track.usual_extent()? + track.offset))
                .reduce(Span::hull)
        };
        let extent = hull(true).unwrap_or_default();
        run.span = hull(false).unwrap_or(extent);
        run.extent = extent;
    }
}

impl SystemTrace {
    /// A position in [`SystemDetails::runs`](super::SystemDetails::runs).
    pub fn run_of(&self, source: usize) -> Option<usize> {
        self.details
            .runs
            .iter()
            .position(|run| run.sources.contains(&source))
    }

    /// The positions of the runs that count.
    pub fn runs(&self) -> impl Iterator<Item = usize> + Clone {
        let runs = &self.details.runs;
        (0..runs.len()).filter(|&run| runs[run].sources.iter().any(|&source| self.counts(source)))
    }

    pub fn runs_of_side(&self, side: usize) -> impl Iterator<Item = usize> + Clone {
        self.runs()
            .filter(move |&run| self.details.runs[run].side == side)
    }

    #[inline]
    pub fn counts(&self, source: usize) -> bool {
        self.chosen_sources
            .as_ref()
            .is_none_or(|sources| sources.contains(&source))
    }

    /// The same trace, in which only a part counts. Its ids and its origin of time stay as they
    /// are.
    pub fn only(&self, choice: RunChoice) -> Self {
        let header = &self.details.header;
        let (side, sources) = match choice {
            RunChoice::All => return self.clone(),
            RunChoice::Side(side) => {
                let all = self.details.tracks.iter().map(|track| track.place.source);
                (
                    side,
                    BTreeSet::from_iter(all.filter(|&source| header.side_of(source) == side)),
                )
            }
            RunChoice::Run(run) => (
                self.details.runs[run].side,
                self.details.runs[run].sources.clone(),
            ),
        };
        let mut part = self.only_sources(sources);
        part.details
            .header
            .statistics
            .retain(|statistic| statistic.side == side);
        part
    }

    /// Like [`Self::only`], for some of its sources.
    pub fn only_sources(&self, mut sources: BTreeSet<usize>) -> Self {
        let mut part = self.clone();
        sources.retain(|&source| self.counts(source));
        let details = &mut part.details;
        details
            .order
            .retain(|&id| sources.contains(&self.track(id).place.source));
        details
            .lost_launches
            .retain(|source, _| sources.contains(source));
        details
            .events_by_source
            .retain(|source, _| sources.contains(source));
        details.events_by_domain = sum(details.events_by_source.values());
        let sampled = details
            .order
            .iter()
            .map(|&id| self.track(id))
            .filter(|track| track.kind() == TrackKind::PcSamples);
        details.pc_samples = sampled.map(|track| self.count_of(track)).sum();
        part.chosen_sources = Some(sources);
        part
    }
}

pub(super) fn sum<'a>(parts: impl Iterator<Item = &'a DomainCounts>) -> DomainCounts {
    parts.fold(DomainCounts::default(), |sum, part| {
        std::array::from_fn(|domain| sum[domain] + part[domain])
    })
}
