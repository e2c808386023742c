//! The tracks of a Perfetto trace. Only their names say which are of GPUs.

use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use super::messages::{Counter, TrackDescriptor};
use crate::read::system::exported::ExportedTrack;
use crate::read::system::track_spec::TrackSpec;
use crate::trace::Argument;
use crate::trace::system::Domain;

/// A damaged file could make a ring of parents.
const DEEPEST: usize = 32;

/// A kind of agent and its number, as in `GPU 0` or `Agent 4`.
type AgentName = (&'static str, i64);

/// The slices of one track that ran on one agent.
struct Lane {
    uuid: u64,
    agent: Option<AgentName>,
    /// Of a track's first lane: where the end of each open slice goes, if its begin did not tell it
    /// already.
    open: Vec<Option<usize>>,
}

#[derive(Default)]
pub struct Tracks {
    lanes: Vec<Lane>,
    /// The first lane of each track, and those of its further agents.
    ids: FxHashMap<u64, usize>,
    further_ids: FxHashMap<(usize, AgentName), usize>,
    /// By uuid.
    pub exported: FxHashMap<u64, ExportedTrack>,
    descriptors: FxHashMap<u64, TrackDescriptor>,
    process_names: FxHashMap<i32, String>,
}

fn text(bytes: &Option<Bytes>) -> String {
    String::from_utf8_lossy(bytes.as_deref().unwrap_or_default())
        .trim()
        .to_owned()
}

/// The first number in square brackets, or else after the first word.
fn number_in(name: &str) -> Option<i64> {
    crate::trace::system::number_in(name.split_once('[').map_or(name, |(_, rest)| rest))
}

/// From `4`, `Agent-4` or `GPU-0`.
pub fn agent_named(agent: Argument<'_>) -> AgentName {
    let text = agent.text().unwrap_or_default();
    let kind = ["GPU", "CPU"]
        .into_iter()
        .find(|kind| text.starts_with(kind));
    (kind.unwrap_or("Agent"), number_of(agent).unwrap_or(0))
}

pub fn number_of(argument: Argument<'_>) -> Option<i64> {
    match argument {
        Argument::Whole(number) => Some(number),
        Argument::Text(text) => number_in(text),
        // One of 64 bits has wrapped around.
        Argument::Json(json) => json.parse().ok().map(u64::cast_signed),
        Argument::Real(_) => None,
    }
}

impl Tracks {
    pub fn lane(&mut self, uuid: u64) -> usize {
        *self.ids.entry(uuid).or_insert_with(|| {
            self.lanes.push(Lane {
                uuid,
                agent: None,
                open: Vec::new(),
            });
            self.lanes.len() - 1
        })
    }

    /// The lane of one agent, on the track of `first`.
    pub fn lane_on(&mut self, first: usize, agent: AgentName) -> usize {
        if *self.lanes[first].agent.get_or_insert(agent) == agent {
            return first;
        }
        *self.further_ids.entry((first, agent)).or_insert_with(|| {
            self.lanes.push(Lane {
                uuid: self.lanes[first].uuid,
                agent: Some(agent),
                open: Vec::new(),
            });
            self.lanes.len() - 1
        })
    }

    pub fn open(&mut self, first: usize, end_goes_to: Option<usize>) {
        self.lanes[first].open.push(end_goes_to);
    }

    /// The lane for an end, which names no agent. `None` if its slice is whole without it.
    pub fn close(&mut self, first: usize) -> Option<usize> {
        self.lanes[first].open.pop().unwrap_or(Some(first))
    }

    pub fn is_export(&self) -> bool {
        !self.exported.is_empty()
    }

    pub fn describe(&mut self, descriptor: TrackDescriptor) {
        if let Some(process) = descriptor
            .process
            .as_ref()
            .filter(|process| process.name.is_some())
        {
            self.process_names
                .insert(process.pid.unwrap_or(0), text(&process.name));
        }
        if let Some(track) = descriptor
            .description
            .as_ref()
            .and_then(|text| serde_json::from_slice(text).ok())
        {
            self.exported.insert(descriptor.uuid.unwrap_or(0), track);
        }
        self.descriptors
            .insert(descriptor.uuid.unwrap_or(0), descriptor);
    }

    pub fn counter(&self, lane: usize) -> (Counter, String) {
        let counter = self
            .descriptors
            .get(&self.lanes[lane].uuid)
            .and_then(|it| it.counter.clone())
            .unwrap_or_default();
        let unit = counter
            .unit
            .and_then(|unit| ["", "ns", "", "B"].get(unit as usize))
            .filter(|it| !it.is_empty());
        let unit = unit.map_or_else(|| text(&counter.unit_name), |&unit| unit.to_owned());
        (counter, unit)
    }

    pub fn track_spec(&self, lane: usize, has_work: bool) -> TrackSpec {
        let Lane {
            uuid,
            agent: named_agent,
            ..
        } = self.lanes[lane];
        let line = std::iter::successors(self.descriptors.get(&uuid), |it| {
            self.descriptors.get(&it.parent?)
        })
        .take(DEEPEST);
        let pid = line.clone().find_map(|it| {
            it.process
                .as_ref()
                .and_then(|it| it.pid)
                .or(it.thread.as_ref()?.pid)
        });
        let own = line.clone().next().cloned().unwrap_or_default();
        let name = Some(text(&own.name))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| text(&own.static_name));
        let label = match &own.thread {
            Some(thread) => format!("Thread {} {}", thread.tid.unwrap_or(0), text(&thread.name))
                .trim_end()
                .to_owned(),
            None if name.is_empty() => {
                if own.process.is_some() {
                    "Process".to_owned()
                } else {
                    format!("Track {}", lane + 1)
                }
            }
            None => name.replace("[\" ", "[").replace(" \"]", "]"),
        };
        let program = pid
            .and_then(|pid| self.process_names.get(&pid))
            .and_then(|name| name.rsplit('/').next())
            .unwrap_or_default();
        let is_given = ["GPU ", "CPU ", "Agent ", "Process "]
            .iter()
            .any(|start| program.contains(start));
        let process = match pid {
            _ if is_given => program.to_owned(),
            Some(pid) => format!("Process {pid} {program}").trim_end().to_owned(),
            None => "Process".to_owned(),
        };
        let upper = label.to_uppercase();
        let work = if own.counter.is_some() {
            None
        } else if upper.starts_with("COMPUTE AGENT") || upper.starts_with("GPU KERNEL DISPATCH") {
            Some(Domain::Kernel)
        } else {
            (upper.starts_with("COPY TO") || upper.starts_with("GPU MEMORY COPY"))
                .then_some(Domain::Copy)
        };
        let agent = match number_in(&label).filter(|_| label.contains('[')) {
            _ if is_given && !program.contains("Process ") => Some(program.to_owned()),
            Some(number) if upper.contains("AGENT [") => Some(format!("Agent {number}")),
            Some(number) if upper.starts_with("GPU ") || (has_work && upper.contains("DEVICE")) => {
                Some(format!("GPU {number}"))
            }
            _ => (has_work || work.is_some()).then(|| {
                named_agent.map_or("GPU".to_owned(), |(kind, number)| {
                    format!("{kind} {number}")
                })
            }),
        };
        let rank = [
            pid.unwrap_or(0).into(),
            own.thread
                .and_then(|thread| thread.tid)
                .map_or(1 << 32, i64::from)
                + number_in(&label).unwrap_or(0).min(1 << 32)
                + named_agent.map_or(0, |(_, number)| number.clamp(0, 1 << 16)),
        ];
        let exported = self.exported.get(&uuid).cloned();
        TrackSpec {
            process,
            agent: agent.map(|name| (name, String::new())),
            label,
            work,
            order: rank,
            exported,
            ..TrackSpec::default()
        }
    }
}
