//! Joining the parts of one capture. A link that the files do not support is not guessed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{EventRow, Extract, Subject};
use crate::text::names::{canonical, short};
use crate::trace::system::{Domain, FigureReader, SystemTrace, TracedCode, TrackKind};
use crate::trace::{EventId, Progress, Span};

/// A thread trace, and the kernel on the timeline that it is of.
#[derive(Clone, Debug, Serialize)]
pub struct ThreadLink {
    pub path: PathBuf,
    pub kernel: String,
    pub dispatch_id: Option<i64>,
    #[serde(skip)]
    pub event: Option<EventId>,
}

/// Visits the kernels with an id whose source and name are wanted: source, id, name and event.
fn for_each_dispatch(
    system: &SystemTrace,
    mut is_wanted: impl FnMut(usize, u32) -> bool,
    mut visit: impl FnMut(usize, i64, u32, EventId),
) {
    let mut figures = FigureReader::new(system);
    for (queue, track) in system
        .tracks()
        .filter(|(_, track)| track.kind() == TrackKind::Queue)
    {
        system.for_each_on(queue, Span::ALL, |id, event, record| {
            if Domain::from_class(event.class) <= Domain::Collective
                && is_wanted(track.place.source, event.name)
                && let Some(dispatch) = figures.read(record).dispatch
            {
                visit(track.place.source, dispatch, event.name, id);
            }
        });
    }
}

/// The profiler may have cut a name down to its own part.
fn is_of(code: &TracedCode, name: &str) -> bool {
    code.kernels
        .iter()
        .any(|kernel| canonical(kernel) == canonical(name) || short(kernel) == canonical(name))
}

/// The number in a folder's name must be the id of a dispatch of its kernel, in exactly one process
/// beside it.
pub fn thread_links(system: &SystemTrace) -> Vec<ThreadLink> {
    let header = &system.details.header;
    let mut found = BTreeMap::<i64, Vec<_>>::new();
    let numbers = BTreeSet::from_iter(
        header
            .thread_traces
            .iter()
            .filter_map(|code| i64::try_from(code.number?).ok()),
    );
    if !numbers.is_empty() {
        for_each_dispatch(
            system,
            |_, _| true,
            |source, dispatch, name, id| {
                if numbers.contains(&dispatch) {
                    found.entry(dispatch).or_default().push((source, name, id));
                }
            },
        );
    }
    let link = |code: &TracedCode| {
        let number = code.number.and_then(|number| i64::try_from(number).ok());
        let is_beside = |source: usize| {
            code.folder
                .parent()
                .is_some_and(|folder| header.sources[source].0.starts_with(folder))
        };
        let mut candidates = number
            .and_then(|it| found.get(&it))
            .into_iter()
            .flatten()
            .filter(|&&(source, name, _)| is_beside(source) && is_of(code, system.name(name)));
        let only = candidates.next().filter(|_| candidates.next().is_none());
        ThreadLink {
            path: code.path.clone(),
            kernel: only.map_or_else(
                || {
                    code.kernels
                        .first()
                        .map(|it| canonical(it))
                        .unwrap_or_default()
                },
                |&(_, name, _)| system.name(name).to_owned(),
            ),
            dispatch_id: only.and(number),
            event: only.map(|&(.., id)| id),
        }
    };
    header.thread_traces.iter().map(link).collect()
}

/// By the canonical name of each kernel.
pub fn longest_dispatches(system: &SystemTrace, progress: &Progress) -> FxHashMap<String, EventId> {
    let keep_longest = |longest: &mut FxHashMap<u32, (i64, EventId)>, row: EventRow| {
        if Domain::from_class(row.class) <= Domain::Collective {
            let known = longest.entry(row.name).or_insert((row.amount, row.id));
            *known = (*known).max((row.amount, row.id));
        }
    };
    let shares = Extract::all(Subject::Events).fold(system, progress, keep_longest);
    let mut found = Vec::from_iter(shares.into_iter().flatten());
    // Of those with one name, the last stays.
    found.sort_unstable_by_key(|&(_, longest)| longest);
    found
        .into_iter()
        .map(|(name, (_, id))| (canonical(system.name(name)), id))
        .collect()
}

/// The dispatches of counter passes, each of which is a run of its own.
#[derive(Default)]
pub struct Passes(FxHashMap<usize, FxHashMap<i64, (u32, EventId)>>);

fn pass_folder(file: &Path) -> Option<&Path> {
    let is_pass = |name: &str| {
        ["pmc_", "pass_"].iter().any(|start| {
            name.strip_prefix(start)
                .is_some_and(|it| it.parse::<u32>().is_ok())
        })
    };
    file.ancestors().find(|folder| {
        folder
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(is_pass)
    })
}

impl Passes {
    /// None unless each is one process, and all launch the same kernels under the same ids.
    pub fn of(system: &SystemTrace) -> Self {
        let folders = Vec::from_iter(
            system
                .details
                .header
                .sources
                .iter()
                .map(|(file, _)| pass_folder(file)),
        );
        let passes = BTreeSet::from_iter(folders.iter().flatten());
        let mut runs = FxHashMap::<_, FxHashMap<_, _>>::default();
        if passes.len() > 1
            && passes.len() == folders.iter().flatten().count()
            && system.details.header.sides.is_empty()
        {
            for_each_dispatch(
                system,
                |source, _| folders[source].is_some(),
                |source, dispatch, name, id| {
                    _ = runs.entry(source).or_default().insert(dispatch, (name, id))
                },
            );
        }
        let agree = |first: &FxHashMap<i64, (u32, EventId)>| {
            runs.values().all(|run| {
                run.len() == first.len()
                    && run
                        .iter()
                        .all(|(id, (name, _))| first.get(id).is_some_and(|it| it.0 == *name))
            })
        };
        if runs.values().next().is_some_and(agree) {
            Self(runs)
        } else {
            Self::default()
        }
    }

    /// The same dispatch in the other passes, in their order.
    pub fn others(&self, source: usize, dispatch: i64) -> Vec<EventId> {
        let others = self
            .0
            .iter()
            .filter(|&(&other, _)| other != source && self.0.contains_key(&source));
        BTreeMap::from_iter(others.filter_map(|(other, run)| Some((other, run.get(&dispatch)?.1))))
            .into_values()
            .collect()
    }
}
