//! The host, the agents and the tracks of one process of `rocprofv3`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::read::system::agents::{HARDWARE, POOL_COUNTERS};
use crate::read::system::exported::ExportedProcess;
use crate::read::system::file_names::run_of;
use crate::trace::TrackId;
use crate::trace::system::{
    Branch, BranchId, BranchKind, Facts, Feed, Track, TrackKind, TrackPlace,
};

/// Stands for an id that a record lacks.
pub const UNKNOWN: i64 = -1;
/// Stands for the agent where a file has the work of all GPUs, and does not tell them apart.
pub const ALL_GPUS: i64 = -2;
/// Stands for a thread, for the barrier packets that older profilers list among the kernels.
pub const BARRIERS: i64 = -2;
/// An agent named `GPU 0` or `CPU 0`, where no table says which node that is, has one of these
/// added to its number.
const TYPED: [(&str, i64); 2] = [("GPU", 1 << 32), ("CPU", 2 << 32)];

#[derive(Clone)]
pub struct Agent {
    pub node: i64,
    pub is_gpu: bool,
    pub wave_size: Option<i64>,
    description: String,
    facts: Facts,
}

impl Agent {
    /// `value` gives a column of `agent_info` by its name in lower case.
    pub fn new(is_gpu: bool, value: impl Fn(&str) -> String, identity: Facts) -> Self {
        let named = [("product_name", "Product"), ("name", "Architecture")]
            .into_iter()
            .chain(HARDWARE);
        let facts = named
            .map(|(key, name)| (name.to_owned(), value(key)))
            .filter(|(_, value)| !matches!(&**value, "" | "0"));
        let node = value("node_id").parse().unwrap_or(UNKNOWN);
        let wave_size = value("wave_front_size").parse().ok();
        Self {
            node,
            is_gpu,
            wave_size,
            description: value("product_name"),
            facts: facts.chain(identity).collect(),
        }
    }
}

#[derive(Clone)]
pub struct Tree {
    pub source: usize,
    pub host: String,
    pub pid: Option<i64>,
    pub command: String,
    /// By logical node id.
    pub agents: BTreeMap<i64, Agent>,
    /// What an export says beside its tables.
    pub exported: Option<ExportedProcess>,
}

impl Tree {
    /// By default the profiler writes `<host>/<pid>_…`.
    pub fn of_file(path: &Path) -> Self {
        let (folder, prefix) = run_of(path);
        let pid = prefix.parse().ok();
        let host = folder
            .file_name()
            .filter(|_| pid.is_some())
            .map_or("Host".into(), |name| name.to_string_lossy());
        Self {
            host: host.into_owned(),
            ..Self::new(0, pid)
        }
    }

    pub fn new(source: usize, pid: Option<i64>) -> Self {
        Self {
            source,
            host: "Host".to_owned(),
            pid,
            command: String::new(),
            agents: BTreeMap::new(),
            exported: None,
        }
    }

    /// From `2`, `Agent 2` or `GPU 0`.
    pub fn agent_of(&self, text: &str) -> i64 {
        let Ok(number) = text
            .trim_start_matches(|letter: char| !letter.is_ascii_digit())
            .parse::<u32>()
        else {
            return UNKNOWN;
        };
        match TYPED.into_iter().find(|(kind, _)| text.starts_with(kind)) {
            Some((kind, base)) => self
                .of_type(kind == "GPU")
                .nth(number as usize)
                .unwrap_or(base + i64::from(number)),
            None if self.agents.contains_key(&number.into()) => number.into(),
            None => self
                .agents
                .iter()
                .find(|(_, agent)| agent.node == i64::from(number))
                .map_or(number.into(), |(&id, _)| id),
        }
    }

    fn of_type(&self, is_gpu: bool) -> impl Iterator<Item = i64> {
        self.agents
            .iter()
            .filter(move |(_, agent)| agent.is_gpu == is_gpu)
            .map(|(&id, _)| id)
    }

    /// Empty for an unknown one.
    pub fn agent_name(&self, id: i64) -> String {
        if let Some(agent) = self
            .exported
            .as_ref()
            .and_then(|process| process.agents.get(&id))
        {
            return agent.name.clone();
        }
        match (
            self.agents.get(&id),
            TYPED.into_iter().rfind(|&(_, base)| id >= base),
        ) {
            (Some(agent), _) => format!(
                "{} {}",
                TYPED[usize::from(!agent.is_gpu)].0,
                self.of_type(agent.is_gpu)
                    .take_while(|&it| it != id)
                    .count()
            ),
            (None, Some((kind, base))) => format!("{kind} {}", id - base),
            _ if id == UNKNOWN => String::new(),
            _ if id == ALL_GPUS => "GPU".to_owned(),
            _ => format!("Agent {id}"),
        }
    }

    fn process_name(&self, pid: i64) -> String {
        if let Some(process) = &self.exported {
            return process.names.get(&pid).unwrap_or(&process.name).clone();
        }
        Some(pid)
            .filter(|&pid| pid != UNKNOWN)
            .or(self.pid)
            .map_or_else(
                || format!("Run {}", self.source + 1),
                |pid| format!("Process {pid}"),
            )
    }

    fn branch(&self, feed: &mut Feed, agent: i64, pid: i64) -> BranchId {
        let host = match &self.exported {
            Some(process) => process.host.add_to(feed),
            None => feed.host(Branch::new(BranchKind::Host, None, &self.host, &self.host)),
        };
        if let Some(agent) = self
            .exported
            .as_ref()
            .and_then(|process| process.agents.get(&agent))
        {
            return agent.add_to(feed, self.source, host);
        }
        let name = self.agent_name(agent);
        if name.is_empty() {
            let exported = self.exported.as_ref().filter(|_| pid == UNKNOWN);
            let name = exported.map_or_else(
                || self.process_name(pid),
                |process| process.main_name.clone(),
            );
            let mut process = Branch::new(
                BranchKind::Process,
                Some(host),
                format!("{} {name}", self.source),
                &name,
            );
            if !self.command.is_empty() {
                process
                    .facts
                    .push(("Command".to_owned(), self.command.clone()));
            }
            return feed.branch(process);
        }
        let mut branch = Branch::new(BranchKind::Agent, Some(host), &name, &name);
        if let Some(known) = self.agents.get(&agent) {
            branch.description.clone_from(&known.description);
            branch.facts.clone_from(&known.facts);
        }
        feed.agent(self.source, branch)
    }

    /// `ids` are those of a process and a thread or stream, or of an agent and a queue, pool or
    /// counter.
    #[inline]
    pub fn track(
        &self,
        feed: &mut Feed,
        kind: TrackKind,
        ids @ [owner, id]: [i64; 2],
        counter: &str,
    ) -> TrackId {
        let place = TrackPlace {
            kind,
            source: self.source,
            ids,
        };
        feed.track(place, |feed| {
            let (agent, pid) = if kind.is_thread() || kind == TrackKind::Stream {
                (UNKNOWN, owner)
            } else {
                (owner, UNKNOWN)
            };
            let branch = self.branch(feed, agent, pid);
            let named = |label: &str| Track {
                process: self.process_name(pid),
                ..Track::new(place, branch, label)
            };
            let on_queue = |what: &str| {
                named(&if id == UNKNOWN {
                    what.to_owned()
                } else {
                    format!("{what}, Queue {id}")
                })
            };
            match kind {
                TrackKind::Thread if id == UNKNOWN => named("All threads"),
                TrackKind::Thread if id == BARRIERS => named("Barrier packets"),
                TrackKind::Queue if id == UNKNOWN => named("All queues"),
                TrackKind::Thread | TrackKind::SampledThread => named(&format!("Thread {id}")),
                TrackKind::Queue | TrackKind::Ranges | TrackKind::FoldedThread => {
                    named(&format!("Queue {id}"))
                }
                TrackKind::Stream => named(&format!("Stream {id}")),
                TrackKind::Allocations => on_queue("Allocations"),
                TrackKind::Copies => named("Incoming copies"),
                TrackKind::PcSamples => on_queue("PC samples"),
                TrackKind::BytesInUse => named(POOL_COUNTERS[id as usize]).measured_in("B"),
                TrackKind::DispatchCounter | TrackKind::PolledCounter => {
                    named(counter).measured_in("")
                }
            }
        })
    }
}
