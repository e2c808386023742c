//! The rows of the topology tree.

use super::command::SystemOptions;
use crate::trace::TrackId;
use crate::trace::system::{BranchId, BranchKind, SystemTrace, Track, TrackKind, TrackRole};

#[derive(Clone, Debug, PartialEq)]
pub struct TreeRow {
    pub depth: usize,
    pub name: String,
    pub note: String,
    /// Its entry in [`SystemOptions::folded`]; `None` for a track.
    pub fold: Option<(BranchId, &'static str)>,
    pub is_open: bool,
    /// Those at or below it that pass the filter.
    pub tracks: Vec<TrackId>,
}

const GROUPS: [&str; 4] = ["Threads", "Streams", "Queues", "Counters"];

fn group_of(system: &SystemTrace, track: &Track) -> &'static str {
    let kind = track.kind();
    match kind {
        // Kineto's annotations nest like a thread's, and lie on a GPU.
        _ if kind.is_thread() && system.branch(track.branch).kind != BranchKind::Agent => GROUPS[0],
        TrackKind::FoldedThread => GROUPS[0],
        TrackKind::Stream => GROUPS[1],
        _ if kind.is_counter() => GROUPS[3],
        _ => GROUPS[2],
    }
}

/// A filter opens all that it finds.
pub fn tree_rows(system: &SystemTrace, options: &SystemOptions) -> Vec<TreeRow> {
    let branches = &system.details.branches;
    let filter = options.tree_filter.to_lowercase();
    let mut members = vec![Vec::new(); branches.len()];
    for (id, track) in system.tracks() {
        let branch = system.branch(track.branch);
        let words = format!(
            "{} {} {} {}",
            track.name,
            branch.name,
            branch.description,
            group_of(system, track)
        )
        .to_lowercase();
        // The profiler's own processes are there for whoever asks for them by name.
        let is_unasked = filter.trim().is_empty()
            && track.role == TrackRole::Bookkeeping
            && branch.kind == BranchKind::Process;
        if !is_unasked && filter.split_whitespace().all(|word| words.contains(word)) {
            for above in [Some(track.branch), branch.parent].into_iter().flatten() {
                members[above.0].push(id);
            }
        }
    }
    let mut rows = Vec::new();
    let mut add = |depth, name: &str, note: &str, fold: Option<_>, tracks: &[TrackId]| {
        let is_open =
            fold.is_some_and(|fold| !filter.trim().is_empty() || !options.folded.contains(&fold));
        let row = || TreeRow {
            depth,
            name: name.to_owned(),
            note: note.to_owned(),
            fold,
            is_open,
            tracks: tracks.into(),
        };
        rows.extend((!tracks.is_empty()).then(row));
        is_open
    };
    let below = |parent| {
        let mut ids = Vec::from_iter(
            (0..branches.len())
                .map(BranchId)
                .filter(|&id| system.branch(id).parent == parent),
        );
        ids.sort_by_key(|&id| {
            (
                system.branch(id).kind,
                system.branch(id).name.len(),
                &system.branch(id).name,
            )
        });
        ids
    };
    for host in below(None) {
        let is_open = add(
            0,
            &system.branch(host).name,
            "",
            Some((host, "")),
            &members[host.0],
        );
        for id in below(Some(host)).into_iter().filter(|_| is_open) {
            let is_open = add(
                1,
                &system.branch(id).name,
                &system.branch(id).description,
                Some((id, "")),
                &members[id.0],
            );
            for group in GROUPS.into_iter().filter(|_| is_open) {
                let tracks = Vec::from_iter(
                    members[id.0]
                        .iter()
                        .copied()
                        .filter(|&it| group_of(system, system.track(it)) == group),
                );
                if add(
                    2,
                    group,
                    &tracks.len().to_string(),
                    Some((id, group)),
                    &tracks,
                ) {
                    let is_shared = tracks.iter().any(|&track| {
                        system.track(track).process != system.track(tracks[0]).process
                    });
                    for (&id, track) in tracks.iter().map(|id| (id, system.track(*id))) {
                        add(
                            3,
                            &track.label,
                            if is_shared { &track.process } else { "" },
                            None,
                            &[id],
                        );
                    }
                }
            }
        }
    }
    rows
}
