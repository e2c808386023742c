//! What wavelens's exports say of hosts, processes and GPUs where their formats have no place for
//! it.
//!
//! Other tools pass over it. Without it, an export opens like any file of its format.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::file_names::FileName;
use super::import::Import;
use crate::trace::TrackId;
use crate::trace::system::{
    Branch, BranchId, BranchKind, Facts, Feed, SystemTrace, Track, TrackPlace,
};

/// Lies beside the files of a CSV export.
pub const MANIFEST_FILE: &str = ".wavelens-export.json";
/// The name of the metadata event that describes a track in Chrome's JSON.
pub const TRACK_METADATA: &str = "wavelens_track";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExportedHost {
    key: String,
    name: String,
}

impl ExportedHost {
    pub fn of(host: &Branch) -> Self {
        Self {
            key: host.key.clone(),
            name: host.name.clone(),
        }
    }

    pub(super) fn add_to(&self, feed: &mut Feed) -> BranchId {
        feed.host(Branch::new(BranchKind::Host, None, &self.key, &self.name))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExportedAgent {
    /// As its process knows it.
    pub name: String,
    description: String,
    facts: Facts,
}

impl ExportedAgent {
    pub fn of(agent: &Branch, source: usize) -> Self {
        Self {
            name: agent.name_in(source).to_owned(),
            description: agent.description.clone(),
            facts: agent.facts.clone(),
        }
    }

    /// One that has no tracks.
    pub fn named(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            ..Self::default()
        }
    }

    pub(super) fn add_to(&self, feed: &mut Feed, source: usize, host: BranchId) -> BranchId {
        let branch = Branch::new(BranchKind::Agent, Some(host), &self.name, &self.name);
        feed.agent(
            source,
            Branch {
                description: self.description.clone(),
                facts: self.facts.clone(),
                ..branch
            },
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Owner {
    Agent(ExportedAgent),
    Process(String),
}

/// A track of an export to Chrome's JSON or to Perfetto.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ExportedTrack {
    place: TrackPlace,
    rank: Option<i64>,
    host: ExportedHost,
    owner: Owner,
    process: String,
    label: String,
    unit: String,
}

impl ExportedTrack {
    pub fn of(system: &SystemTrace, track: &Track) -> Self {
        let branch = system.branch(track.branch);
        Self {
            place: track.place,
            rank: system
                .details
                .header
                .ranks
                .get(&track.place.source)
                .copied(),
            host: ExportedHost::of(system.branch(system.host_of(track))),
            owner: match branch.kind {
                BranchKind::Agent => Owner::Agent(ExportedAgent::of(branch, track.place.source)),
                _ => Owner::Process(branch.name.clone()),
            },
            process: track.process.clone(),
            label: track.label.clone(),
            unit: track
                .counter
                .as_ref()
                .map(|counter| counter.unit.clone())
                .unwrap_or_default(),
        }
    }

    /// Gives each process of the export a source of its own again. `file_source` is that of the
    /// file.
    pub(super) fn add_sources<'a>(
        tracks: impl Iterator<Item = &'a mut Self>,
        file_source: usize,
        import: &mut Import<'_>,
    ) {
        let mut tracks = Vec::from_iter(tracks);
        tracks.sort_by_key(|track| track.place.source);
        let file = import.header.sources[file_source].0.clone();
        let format = import.formats[file_source];
        for (nth, process) in tracks
            .chunk_by_mut(|left, right| left.place.source == right.place.source)
            .enumerate()
        {
            let source = if nth == 0 {
                file_source
            } else {
                import.add_source(&file, "", format)
            };
            import.header.is_aligned = true;
            import.header.shared_flows.insert(source, file_source);
            import
                .header
                .ranks
                .extend(process[0].rank.map(|rank| (source, rank)));
            for track in process.iter_mut() {
                track.place.source = source;
            }
        }
    }

    /// `None` if the file was edited so that the track's kind does not suit what it holds.
    pub(super) fn add_to(&self, feed: &mut Feed, is_counter: bool) -> Option<TrackId> {
        let kind = self.place.kind;
        if kind.is_counter() != is_counter || !kind.has_own_events() {
            return None;
        }
        Some(feed.track(self.place, |feed| {
            let host = self.host.add_to(feed);
            let source = self.place.source;
            let branch = match &self.owner {
                Owner::Agent(agent) => agent.add_to(feed, source, host),
                Owner::Process(name) => feed.branch(Branch::new(
                    BranchKind::Process,
                    Some(host),
                    format!("{source} {name}"),
                    name,
                )),
            };
            let track = Track {
                process: self.process.clone(),
                ..Track::new(self.place, branch, &self.label)
            };
            if is_counter {
                track.measured_in(&self.unit)
            } else {
                track
            }
        }))
    }
}

/// One set of files of a CSV export.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ExportedProcess {
    pub host: ExportedHost,
    pub rank: Option<i64>,
    /// Of the process that its GPU work belongs to.
    pub name: String,
    /// Of the process that its streams hang below.
    pub main_name: String,
    /// By `Process_Id`.
    pub names: BTreeMap<i64, String>,
    /// By `Logical_Node_Id`.
    pub agents: BTreeMap<i64, ExportedAgent>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    /// By the prefix of their files.
    pub processes: BTreeMap<String, ExportedProcess>,
    /// The length of each file that the export wrote, by its name.
    pub files: BTreeMap<String, u64>,
}

impl Manifest {
    fn in_folder(folder: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(folder.join(MANIFEST_FILE)).ok()?).ok()
    }

    pub(super) fn process_of(file: &Path) -> Option<ExportedProcess> {
        Self::in_folder(file.parent()?)?
            .processes
            .remove(&FileName::of(file).prefix())
    }
}

/// Whether it holds a CSV export and nothing else.
pub fn is_export_folder(folder: &Path) -> bool {
    let Some(manifest) = Manifest::in_folder(folder) else {
        return false;
    };
    let is_part = |file: &Path| {
        let length = manifest.files.get(&crate::read::paths::file_name(file));
        let is_table = file
            .metadata()
            .is_ok_and(|metadata| length == Some(&metadata.len()));
        file.is_file() && (is_table || file.ends_with(MANIFEST_FILE))
    };
    fs::read_dir(folder).is_ok_and(|mut entries| {
        entries.all(|entry| entry.is_ok_and(|entry| is_part(&entry.path())))
    })
}

/// Whether a spreadsheet would run the text, or it would read back as one that was guarded against
/// that.
pub fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .trim_start()
        .starts_with(['=', '+', '-', '@'])
}

/// The text behind the apostrophe that an export put before it, if it did.
pub(super) fn unguarded(text: &str) -> Option<&str> {
    text.strip_prefix('\'').filter(|rest| needs_guard(rest))
}
