//! `*_results.json`, in one pass where its tables come before its records.

mod records;
mod tables;
mod walk;

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Map, Value};

use self::records::{CounterRecord, Extent, Handle, Record, SampleRecord, Symbol};
use self::tables::{TABLE_KEYS, Tables, read_ahead};
use self::walk::{each, for_each_process, text_of};
use super::run::{Dispatch, Run, Timed};
use super::tree::{Tree, UNKNOWN};
use crate::read::confidence::Confidence;
use crate::read::error::ReadError;
use crate::read::head::Head;
use crate::read::paths::file_name;
use crate::read::system::format::SystemFormat;
use crate::read::system::import::Import;
use crate::read::system::json_stream::{JsonStream, parse};
use crate::read::whole_number::WholeNumber;
use crate::trace::system::{Domain, PIPES, PcSample, Recorder, Site, stored};
use crate::trace::{Problem, Span};

const UNREAD_LIST: Problem = Problem {
    kind: "unread_table",
    effect: "Lists that wavelens does not read have records",
    remedy: "All other lists are shown.",
};
const PLACE_KEYS: [&str; 6] = [
    "chiplet",
    "shader_engine_id",
    "shader_array_id",
    "cu_or_wgp_id",
    "simd_id",
    "wave_id",
];
const QUEUE_KEYS: [&str; 5] = [
    "workgroup_id ",
    "pipe_id",
    "queue_id",
    "microengine_id",
    "vm_id",
];

struct Reader<'a, 'b> {
    path: &'a Path,
    import: &'a mut Import<'b>,
    run: Run<'b>,
    tables: Tables,
}

pub struct Rocprofv3Json;

impl SystemFormat for Rocprofv3Json {
    fn name(&self) -> &'static str {
        "rocprofv3-json"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn confidence(&self, head: &Head) -> Confidence {
        let has_its_key =
            head.is_json_object() && head.holds_within("\"rocprofiler-sdk-tool\"", 256);
        if has_its_key {
            Confidence::Certain
        } else {
            Confidence::None
        }
    }

    fn read(&self, files: &[&Path], import: &mut Import<'_>) -> Result<(), ReadError> {
        read(files[0], import)
    }
}

fn read(path: &Path, import: &mut Import<'_>) -> Result<(), ReadError> {
    let builder = import.builder;
    let first_source = import.header.sources.len();
    let mut stream = JsonStream::open(path, &builder.warnings, import.progress)?;
    let mut ahead = None;
    import.recorded_by(Some(Recorder::Rocprofv3));
    for_each_process(&mut stream, |stream| {
        let source = import.add_source(path, "", Rocprofv3Json.name());
        let run = Run::new(
            Tree {
                source,
                ..Tree::of_file(path)
            },
            builder,
            true,
        );
        let mut reader = Reader {
            path,
            import,
            run,
            tables: Tables::default(),
        };
        let mut missing_tables = Vec::from(TABLE_KEYS);
        stream.object(|stream, key| {
            if !matches!(key, "callback_records" | "buffer_records") {
                missing_tables.retain(|table| *table != key);
                return reader.tables.read_member(stream, key, &mut reader.run.tree);
            }
            if !missing_tables.is_empty() {
                missing_tables.clear();
                let processes = match &mut ahead {
                    Some(processes) => processes,
                    None => ahead.insert(read_ahead(path)?),
                };
                if let Some((tree, tables)) = processes.get_mut(source - first_source) {
                    reader.run.tree = Tree {
                        source,
                        ..tree.clone()
                    };
                    reader.tables = std::mem::take(tables);
                }
            }
            stream.object(|stream, list| reader.read_list(stream, list))
        })?;
        Ok(reader.run.finish(&mut reader.import.feed)?)
    })?;
    if import.header.sources.len() == first_source {
        return Err(stream.refusal("it holds no process"));
    }
    stream.finish()
}

impl Reader<'_, '_> {
    fn read_list(&mut self, stream: &mut JsonStream<'_>, list: &str) -> Result<(), ReadError> {
        match list {
            "counter_collection" => each(stream, |record| self.add_counters(record)),
            "pc_sample_host_trap" | "pc_sample_stochastic" => {
                stream.records("record", |bytes| match parse(bytes) {
                    Ok((sample, length)) => self.add_sample(sample).map(|()| Ok(length)),
                    Err(cause) => Ok(Err(cause)),
                })
            }
            "kernel_dispatch" | "memory_copy" | "memory_allocation" | "scratch_memory" => {
                each(stream, |record| self.add(list, &record))
            }
            _ if list.ends_with("_api") => each(stream, |record| self.add(list, &record)),
            _ => {
                let mut count = 0;
                stream.list(|stream| {
                    count += 1;
                    stream.skip()
                })?;
                self.import.builder.warnings.add(UNREAD_LIST, count, list);
                Ok(())
            }
        }
    }

    fn agent(&self, agent: Handle) -> i64 {
        self.tables
            .agents
            .get(&agent.handle)
            .copied()
            .unwrap_or(UNKNOWN)
    }

    fn span(&self, list: &str, start: u64, end: u64) -> Option<Span> {
        self.import
            .builder
            .span(start.try_into().ok(), end.try_into().ok(), || {
                format!("{}, {list} at {start}", file_name(self.path))
            })
    }

    fn timed(&mut self, list: &str, record: &Record, name: &str) -> Option<Timed> {
        let correlation = Some(record.correlation_id.internal.cast_signed());
        let stream = record.stream_id.map(|it| it.handle.cast_signed());
        Some(Timed {
            span: self.span(list, record.start_timestamp, record.end_timestamp)?,
            name: self.import.feed.name(name),
            correlation,
            stream,
        })
    }

    fn dispatch(&mut self, record: &Record) -> Option<Dispatch> {
        let info = record.dispatch_info;
        let symbol = self.tables.symbols.get(&record.dispatch_info.kernel_id);
        let renamed = self
            .tables
            .renames
            .get(&record.correlation_id.external)
            .filter(|name| !name.is_empty());
        let name = renamed
            .or(symbol.and_then(|it| it.formatted_kernel_name.as_ref()))
            .map_or_else(|| format!("kernel {}", info.kernel_id), String::clone);
        let of_symbol = |figure: fn(&Symbol) -> Option<i64>| symbol.and_then(figure);
        let grid = info.grid_size;
        let group = info.workgroup_size;
        let figures = [
            grid.x,
            grid.y,
            grid.z,
            group.x,
            group.y,
            group.z,
            info.group_segment_size,
            of_symbol(|it| it.group_segment_size),
            info.private_segment_size,
            of_symbol(|it| it.arch_vgpr_count),
            of_symbol(|it| it.accum_vgpr_count),
            of_symbol(|it| it.sgpr_count),
            Some(info.kernel_id),
            record.thread_id,
            record
                .graph_exec_id
                .whole_i64()
                .or(record.graph_exec_id["handle"].whole_i64())
                .filter(|&id| id != 0),
        ];
        let timed = self.timed("kernel_dispatch", record, &name)?;
        let queue = info.queue_id.handle.cast_signed();
        Some(Dispatch {
            timed,
            domain: Domain::of_kernel(&name),
            id: Some(info.dispatch_id),
            agent: self.agent(info.agent_id),
            queue,
            figures,
        })
    }

    fn add(&mut self, list: &str, record: &Record) -> Result<(), ReadError> {
        if list == "kernel_dispatch" {
            return Ok(self.dispatch(record).map_or(Ok(()), |dispatch| {
                self.run.dispatch(&mut self.import.feed, dispatch)
            })?);
        }
        let kind = self.tables.operations.get(record.kind);
        let message = self
            .tables
            .messages
            .get(&record.correlation_id.internal)
            .filter(|_| list == "marker_api");
        let name = message
            .or_else(|| {
                kind?
                    .operations
                    .get(usize::try_from(record.operation).ok()?)
            })
            .cloned();
        let name = name.unwrap_or_else(|| format!("{list} {}:{}", record.kind, record.operation));
        let category = kind.map_or(list, |kind| &kind.kind).to_owned();
        let Some(timed) = self.timed(list, record, &name) else {
            return Ok(());
        };
        let [agent, from, to] = [record.agent_id, record.src_agent_id, record.dst_agent_id]
            .map(|agent| self.agent(agent));
        Ok(match list {
            "memory_copy" => self
                .run
                .copy(&mut self.import.feed, timed, [from, to], record.bytes),
            "memory_allocation" | "scratch_memory" => {
                let hex = record
                    .address
                    .as_str()
                    .and_then(|text| u64::from_str_radix(text.trim_start_matches("0x"), 16).ok());
                let address = hex.or(record.address.whole_u64()).map(u64::cast_signed);
                let queue = record
                    .queue_id
                    .map_or(UNKNOWN, |it| it.handle.cast_signed());
                self.run.allocation(
                    timed,
                    &format!("{list} {name}").to_uppercase(),
                    [agent, queue],
                    address,
                    record.allocation_size,
                )
            }
            _ => {
                let returned = (!record.retval.is_null())
                    .then(|| ("returned".to_owned(), record.retval.clone()));
                let arguments = Map::from_iter(
                    record
                        .args
                        .iter()
                        .map(|it| (it.name.clone(), it.value.clone()))
                        .chain(returned),
                );
                let arguments = if arguments.is_empty() {
                    String::new()
                } else {
                    Value::from(arguments).to_string()
                };
                let ids = [self.run.tree.pid, record.thread_id].map(|id| id.unwrap_or(UNKNOWN));
                self.run.call(
                    &mut self.import.feed,
                    timed,
                    &category,
                    ids,
                    arguments.as_bytes(),
                )
            }
        }?)
    }

    /// A counter appears once for each instance in the hardware.
    fn add_counters(
        &mut self,
        CounterRecord {
            thread_id,
            stream_id,
            dispatch_data,
            records,
        }: CounterRecord,
    ) -> Result<(), ReadError> {
        let info = dispatch_data.dispatch_info;
        let mut sums = BTreeMap::<u64, f64>::new();
        for record in &records {
            let value = record
                .value
                .as_f64()
                .or_else(|| record.value.as_str()?.parse().ok());
            *sums.entry(record.counter_id.handle).or_default() += value.unwrap_or(f64::NAN);
        }
        self.import.header.counter_samples += sums.len() as u64;
        let dispatch = (dispatch_data.end_timestamp > 0)
            .then(|| {
                self.dispatch(&Record {
                    thread_id,
                    stream_id,
                    ..dispatch_data
                })
            })
            .flatten();
        self.run.count_dispatch(info.dispatch_id, || dispatch);
        for (counter, sum) in sums {
            let name = self
                .tables
                .counters
                .get(&counter)
                .cloned()
                .unwrap_or_else(|| format!("Counter {counter}"));
            match sum.is_finite() {
                true => self.run.counter(
                    info.dispatch_id,
                    self.agent(info.agent_id),
                    &name,
                    sum,
                    || None,
                )?,
                false => self.import.builder.skip(format!(
                    "{}, {name} of dispatch {}",
                    file_name(self.path),
                    info.dispatch_id
                )),
            }
        }
        Ok(())
    }

    fn add_sample(
        &mut self,
        SampleRecord { record, inst_index }: SampleRecord<'_>,
    ) -> Result<(), ReadError> {
        let Some(span) = self.span("PC sample", record.timestamp, record.timestamp) else {
            return Ok(());
        };
        let text = |texts: &[String]| {
            usize::try_from(inst_index)
                .ok()
                .and_then(|index| texts.get(index).cloned())
                .unwrap_or_default()
        };
        let address = Some((record.pc.code_object_id, record.pc.code_object_offset));
        let site = Site {
            instruction: text(&self.tables.instructions),
            comment: text(&self.tables.comments),
            address,
            kernel: None,
        };
        let hardware = |key: &str| {
            stored(
                record
                    .hw_id
                    .get(key)
                    .or(record.hw_id.get(key.trim_end()))
                    .and_then(|id| id.as_i64()),
            )
        };
        let flag = |value: &Value| value.whole_i64().or(value.as_bool().map(i64::from));
        let pipes = |prefix: &str| {
            let flags = record
                .snapshot
                .iter()
                .filter_map(|(key, value)| Some((key.strip_prefix(prefix)?, flag(value)?)));
            stored(
                flags
                    .filter_map(|(name, flag)| {
                        Some((flag & 1) << PIPES.iter().position(|&pipe| pipe == name)?)
                    })
                    .reduce(|all, bit| all | bit),
            )
        };
        let Extent { x, y, z } = record.wrkgrp_id;
        let reason = record
            .snapshot
            .get("stall_reason")
            .and_then(Value::as_str)
            .unwrap_or_default();
        let sample = PcSample {
            time: span.start.0,
            exec_mask: record.exec_mask.unwrap_or(0).cast_signed(),
            dispatch: stored(record.dispatch_id.map(u64::cast_signed)),
            correlation: stored(Some(record.corr_id.internal.cast_signed())),
            issued: stored(flag(&record.wave_issued)),
            waves_on_cu: stored(record.wave_cnt),
            workgroup: [x, y, z].map(stored),
            wave_in_workgroup: stored(record.wave_in_grp),
            place: PLACE_KEYS.map(hardware),
            queue: QUEUE_KEYS.map(hardware),
            pipes_issuing: pipes("arb_state_issue_"),
            pipes_refusing: pipes("arb_state_stall_"),
            dual_issue: stored(record.snapshot.get("dual_issue_valu").and_then(flag)),
            rest: self
                .run
                .texts
                .add(text_of(&record.memory_counters).as_bytes())?,
            ..PcSample::default()
        };
        Ok(self.run.sample(
            &mut self.import.feed,
            sample,
            site,
            [&record.inst_type, reason],
            record.exec_mask.is_some(),
        )?)
    }
}
