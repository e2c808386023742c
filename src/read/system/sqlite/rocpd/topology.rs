//! The `info_*` tables, and the tracks that follow from them.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::tables::TableSet;
use crate::read::error::ReadError;
use crate::read::system::agents::{HARDWARE, POOL_COUNTERS, identity_of};
use crate::read::system::sqlite::database::Database;
use crate::read::whole_number::WholeNumber;
use crate::trace::system::{
    Branch, BranchId, BranchKind, Facts, Feed, Track, TrackKind, TrackPlace,
};
use crate::trace::{Progress, TrackId};

/// The rows of a small table, as text.
struct Info(FxHashMap<i64, Vec<String>>);

impl Info {
    fn read(set: TableSet<'_>, stem: &str, columns: &str) -> Result<Self, ReadError> {
        let mut rows = FxHashMap::default();
        set.scan(stem, &format!("id {columns}"), "", |row| {
            rows.insert(
                row.id(0),
                (1..=columns.split(' ').count())
                    .map(|column| row.text(column))
                    .collect(),
            );
            Ok(())
        })?;
        Ok(Self(rows))
    }

    /// All empty for an id that names no row.
    fn get<const N: usize>(&self, id: i64) -> [&str; N] {
        std::array::from_fn(|column| self.0.get(&id).map_or("", |row| &row[column]))
    }

    fn first_id(&self) -> i64 {
        self.0.keys().copied().min().unwrap_or(-1)
    }
}

fn facts<const N: usize>(pairs: [(&str, &str); N]) -> Facts {
    pairs
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.into(), value.into()))
        .collect()
}

fn or<'a>(text: &'a str, other: &'a str) -> &'a str {
    if text.is_empty() { other } else { text }
}

pub(super) struct Topology {
    source: usize,
    nodes: Info,
    processes: Info,
    threads: Info,
    agents: Info,
    queues: Info,
    streams: Info,
    counters: Info,
}

impl Topology {
    pub fn read(set: TableSet<'_>, source: usize) -> Result<Self, ReadError> {
        let read = |stem, columns| Info::read(set, stem, columns);
        Ok(Self {
            source,
            nodes: read(
                "info_node",
                "machine_id? hostname? system_name? release? hardware_name?",
            )?,
            processes: read("info_process", "pid? ppid? command?")?,
            threads: read("info_thread", "tid? name?")?,
            agents: read(
                "info_agent",
                "type? type_index? absolute_index? name? product_name? extdata?",
            )?,
            queues: read("info_queue", "name?")?,
            streams: read("info_stream", "name?")?,
            counters: read(
                "info_pmc",
                "name? agent_id? symbol? units? description? value_type? block? expression?",
            )?,
        })
    }

    fn host(&self, feed: &mut Feed) -> BranchId {
        let id = self.nodes.first_id();
        let [machine, name, system, release, hardware] = self.nodes.get(id);
        feed.host(Branch {
            facts: facts([
                ("System", system),
                ("Release", release),
                ("Hardware", hardware),
            ]),
            ..Branch::new(
                BranchKind::Host,
                None,
                or(machine, &id.to_string()),
                or(name, "Host"),
            )
        })
    }

    fn process_name(&self, id: i64) -> String {
        format!("Process {}", or(self.processes.get::<1>(id)[0], "?"))
    }

    fn process(&self, feed: &mut Feed, id: i64) -> BranchId {
        let [_, parent, command] = self.processes.get(id);
        let host = self.host(feed);
        let program = command
            .split(' ')
            .next()
            .and_then(|it| it.rsplit('/').next())
            .unwrap_or_default();
        feed.branch(Branch {
            description: program.to_owned(),
            facts: facts([("Command", command), ("Parent", parent)]),
            environment: Some((self.source, id)),
            ..Branch::new(
                BranchKind::Process,
                Some(host),
                format!("{} {id}", self.source),
                self.process_name(id),
            )
        })
    }

    /// Empty for an id that names no agent.
    pub fn agent_name(&self, id: i64) -> String {
        let [kind, index, absolute_index] = self.agents.get(id);
        let name = || {
            format!(
                "{} {}",
                or(kind, "Agent"),
                or(or(index, absolute_index), &id.to_string())
            )
        };
        self.agents
            .0
            .contains_key(&id)
            .then(name)
            .unwrap_or_default()
    }

    /// What has no agent hangs below its process.
    fn agent(&self, feed: &mut Feed, id: i64) -> BranchId {
        let name = self.agent_name(id);
        let [_, _, _, architecture, product, extdata] = self.agents.get(id);
        if name.is_empty() {
            return self.process(feed, self.processes.first_id());
        }
        let hardware = serde_json::from_str::<Value>(extdata).unwrap_or_default();
        let host = self.host(feed);
        let mut facts = facts([("Product", product), ("Architecture", architecture)]);
        let known = HARDWARE.iter().filter_map(|(key, name)| {
            Some((name, hardware[key].whole_u64().filter(|&it| it > 0)?))
        });
        facts.extend(known.map(|(name, value)| ((*name).to_owned(), value.to_string())));
        facts.extend(identity_of(&hardware));
        let description = or(product, architecture).to_owned();
        feed.agent(
            self.source,
            Branch {
                description,
                facts,
                ..Branch::new(BranchKind::Agent, Some(host), &name, &name)
            },
        )
    }

    /// `ids` are those of a process and a thread or stream, or of an agent and a queue or counter.
    #[inline(always)]
    pub fn track(&self, feed: &mut Feed, kind: TrackKind, ids: [i64; 2]) -> TrackId {
        let place = TrackPlace {
            kind,
            source: self.source,
            ids,
        };
        feed.track(place, |feed| self.describe(feed, place))
    }

    fn describe(&self, feed: &mut Feed, place: TrackPlace) -> Track {
        let [owner, id] = place.ids;
        let is_of_process = place.kind.is_thread() || place.kind == TrackKind::Stream;
        let branch = if is_of_process {
            self.process(feed, owner)
        } else {
            self.agent(feed, owner)
        };
        let named = |label: &str| Track::new(place, branch, label);
        let queue =
            || or(self.queues.get::<1>(id)[0], &format!("Queue {id}")).replace(['{', '}'], "");
        let on_queue = |what: &str| {
            named(&if id > 0 {
                format!("{what}, {}", queue())
            } else {
                what.to_owned()
            })
        };
        let mut track = match place.kind {
            TrackKind::Thread | TrackKind::SampledThread => {
                let [tid, name] = self.threads.get(id);
                let own = format!("Thread {}", or(tid, "?"));
                let label = if name.is_empty() || name == own {
                    own
                } else {
                    format!("{own} {name}")
                };
                named(&if place.kind == TrackKind::Thread {
                    label
                } else {
                    format!("{label}, sampled")
                })
            }
            TrackKind::Queue => named(&queue()),
            TrackKind::Stream => named(or(self.streams.get::<1>(id)[0], &format!("Stream {id}"))),
            TrackKind::PcSamples | TrackKind::Ranges | TrackKind::FoldedThread => {
                named(place.kind.name())
            }
            TrackKind::Allocations => on_queue("Allocations"),
            TrackKind::Copies => on_queue("Incoming copies"),
            TrackKind::BytesInUse => named(POOL_COUNTERS[id as usize]).measured_in("B"),
            TrackKind::DispatchCounter | TrackKind::PolledCounter => {
                let [_, _, symbol, unit, description, kind, block, expression] =
                    self.counters.get(id);
                let pairs = [
                    ("Symbol", symbol),
                    ("Description", description),
                    ("Kind", kind),
                    ("Block", block),
                    ("Expression", expression),
                ];
                Track {
                    facts: facts(pairs),
                    ..named(&self.counter_name(id)).measured_in(unit)
                }
            }
        };
        track.process = self.process_name(if is_of_process {
            owner
        } else {
            self.processes.first_id()
        });
        track
    }

    pub fn counter_name(&self, id: i64) -> String {
        let [name, _, symbol] = self.counters.get(id);
        or(or(name, symbol), &format!("Counter {id}")).to_owned()
    }

    pub fn agent_of_counter(&self, id: i64) -> i64 {
        self.counters.get::<2>(id)[1].parse().unwrap_or(-1)
    }
}

/// The variables of a process, from the input itself: they may be secrets, and are never stored.
pub fn environment(file: &Path, suffix: &str, process: i64) -> Result<Facts, ReadError> {
    let set = TableSet {
        database: &Database::open(file)?,
        suffix,
        progress: &Progress::default(),
    };
    let variables = Info::read(set, "info_process", "environment?")?;
    let variables = serde_json::from_str::<Map<String, Value>>(variables.get::<1>(process)[0])
        .unwrap_or_default();
    Ok(variables
        .into_iter()
        .map(|(name, it)| {
            (
                name,
                it.as_str().map_or_else(|| it.to_string(), str::to_owned),
            )
        })
        .collect())
}
