//! The tables of one process, which give its records their names and agents.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::records::{Entry, Operations, Symbol};
use super::walk::{each, for_each_process, text_of};
use crate::read::error::ReadError;
use crate::read::system::agents::identity_of;
use crate::read::system::json_stream::JsonStream;
use crate::read::system::rocprofv3::tree::{Agent, Tree, UNKNOWN};
use crate::read::whole_number::WholeNumber;
use crate::trace::{Progress, Warnings};

/// The profiler writes all of these before the records.
pub const TABLE_KEYS: [&str; 5] = [
    "metadata",
    "agents",
    "counters",
    "kernel_symbols",
    "strings",
];

#[derive(Default)]
pub struct Tables {
    /// Logical node ids.
    pub agents: FxHashMap<u64, i64>,
    pub counters: FxHashMap<u64, String>,
    pub symbols: FxHashMap<i64, Symbol>,
    pub operations: Vec<Operations>,
    pub messages: FxHashMap<u64, String>,
    pub renames: FxHashMap<u64, String>,
    pub instructions: Vec<String>,
    pub comments: Vec<String>,
}

/// Those of every process, in a pass of their own. A tool that sorts keys puts most behind the
/// records.
pub fn read_ahead(path: &Path) -> Result<Vec<(Tree, Tables)>, ReadError> {
    // The pass over the records counts the faults and the progress.
    let warnings = Warnings::default();
    let progress = Progress::default();
    let mut processes = Vec::new();
    for_each_process(
        &mut JsonStream::open(path, &warnings, &progress)?,
        |stream| {
            let mut tree = Tree::of_file(path);
            let mut tables = Tables::default();
            stream.object(|stream, key| tables.read_member(stream, key, &mut tree))?;
            processes.push((tree, tables));
            Ok(())
        },
    )?;
    Ok(processes)
}

impl Tables {
    /// Skips a member that is no table.
    pub fn read_member(
        &mut self,
        stream: &mut JsonStream<'_>,
        key: &str,
        tree: &mut Tree,
    ) -> Result<(), ReadError> {
        let handle = |value: &Value| value["id"]["handle"].whole_u64().unwrap_or(0);
        match key {
            "metadata" => {
                let metadata: Value = stream.value()?.unwrap_or_default();
                tree.pid = metadata["pid"].whole_i64().or(tree.pid);
                let words = metadata["command"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(text_of);
                tree.command = Vec::from_iter(words).join(" ");
                if let Some(host) = metadata["node"]["hostname"].as_str() {
                    host.clone_into(&mut tree.host);
                }
                Ok(())
            }
            "agents" => each(stream, |agent: Value| {
                let id = agent["logical_node_id"]
                    .whole_i64()
                    .or(agent["node_id"].whole_i64())
                    .unwrap_or(UNKNOWN);
                let is_gpu = agent["type"].whole_u64() == Some(2);
                self.agents.insert(handle(&agent), id);
                tree.agents.insert(
                    id,
                    Agent::new(is_gpu, |key| text_of(&agent[key]), identity_of(&agent)),
                );
                Ok(())
            }),
            "counters" => each(stream, |counter: Value| {
                self.counters
                    .insert(handle(&counter), text_of(&counter["name"]));
                Ok(())
            }),
            "kernel_symbols" => each(stream, |symbol: Symbol| {
                self.symbols.insert(symbol.kernel_id, symbol);
                Ok(())
            }),
            "strings" => stream.object(|stream, key| self.read_strings(stream, key)),
            _ => stream.skip(),
        }
    }

    fn read_strings(&mut self, stream: &mut JsonStream<'_>, key: &str) -> Result<(), ReadError> {
        let read_map = |stream: &mut JsonStream<'_>, map: &mut FxHashMap<u64, String>| {
            each(stream, |it: Entry| {
                map.insert(it.key, it.value);
                Ok(())
            })
        };
        match key {
            "buffer_records" => read_in_order(stream, &mut self.operations),
            "pc_sample_instructions" => read_in_order(stream, &mut self.instructions),
            "pc_sample_comments" => read_in_order(stream, &mut self.comments),
            "marker_api" => read_map(stream, &mut self.messages),
            "correlation_id" => stream.object(|stream, key| {
                if key == "external" {
                    read_map(stream, &mut self.renames)
                } else {
                    stream.skip()
                }
            }),
            _ => stream.skip(),
        }
    }
}

/// For a list whose items are known by their position, so that none may be left out. Some files
/// have `{}` for an empty one.
fn read_in_order<T: DeserializeOwned>(
    stream: &mut JsonStream<'_>,
    items: &mut Vec<T>,
) -> Result<(), ReadError> {
    items.clear();
    stream.list(|stream| {
        items.extend(stream.value()?);
        Ok(())
    })
}
