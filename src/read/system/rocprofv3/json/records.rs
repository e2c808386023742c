//! The records of `*_results.json`, with only the keys that are used.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::read::whole_number::{Whole, whole, whole_or_none};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
pub struct Handle {
    #[serde(deserialize_with = "whole")]
    pub handle: u64,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Correlation {
    #[serde(deserialize_with = "whole")]
    pub internal: u64,
    #[serde(deserialize_with = "whole")]
    pub external: u64,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Extent {
    #[serde(deserialize_with = "whole_or_none")]
    pub x: Option<i64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub y: Option<i64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub z: Option<i64>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct DispatchInfo {
    pub agent_id: Handle,
    pub queue_id: Handle,
    #[serde(deserialize_with = "whole")]
    pub kernel_id: i64,
    #[serde(deserialize_with = "whole")]
    pub dispatch_id: i64,
    #[serde(deserialize_with = "whole_or_none")]
    pub private_segment_size: Option<i64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub group_segment_size: Option<i64>,
    pub workgroup_size: Extent,
    pub grid_size: Extent,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Argument {
    pub name: String,
    pub value: Value,
}

/// Of any list of spans.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Record {
    #[serde(deserialize_with = "whole")]
    pub kind: usize,
    #[serde(deserialize_with = "whole")]
    pub operation: i64,
    #[serde(deserialize_with = "whole_or_none")]
    pub thread_id: Option<i64>,
    #[serde(deserialize_with = "whole")]
    pub start_timestamp: u64,
    #[serde(deserialize_with = "whole")]
    pub end_timestamp: u64,
    pub correlation_id: Correlation,
    pub stream_id: Option<Handle>,
    pub dispatch_info: DispatchInfo,
    pub graph_exec_id: Value,
    pub args: Vec<Argument>,
    pub retval: Value,
    pub src_agent_id: Handle,
    pub dst_agent_id: Handle,
    #[serde(deserialize_with = "whole_or_none")]
    pub bytes: Option<i64>,
    pub agent_id: Handle,
    pub queue_id: Option<Handle>,
    pub address: Value,
    #[serde(deserialize_with = "whole_or_none")]
    pub allocation_size: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CounterValue {
    pub counter_id: Handle,
    /// A number, or one in quotes.
    pub value: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CounterRecord {
    #[serde(deserialize_with = "whole_or_none")]
    pub thread_id: Option<i64>,
    pub stream_id: Option<Handle>,
    pub dispatch_data: Record,
    pub records: Vec<CounterValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Symbol {
    #[serde(deserialize_with = "whole")]
    pub kernel_id: i64,
    pub formatted_kernel_name: Option<String>,
    #[serde(deserialize_with = "whole_or_none")]
    pub group_segment_size: Option<i64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub arch_vgpr_count: Option<i64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub accum_vgpr_count: Option<i64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub sgpr_count: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Operations {
    pub kind: String,
    pub operations: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(deserialize_with = "whole")]
    pub key: u64,
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Address {
    #[serde(deserialize_with = "whole")]
    pub code_object_id: u64,
    #[serde(deserialize_with = "whole")]
    pub code_object_offset: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Sample<'a> {
    #[serde(deserialize_with = "whole")]
    pub timestamp: u64,
    #[serde(deserialize_with = "crate::read::whole_number::exact_or_none")]
    pub exec_mask: Option<u64>,
    #[serde(deserialize_with = "whole_or_none")]
    pub dispatch_id: Option<u64>,
    pub corr_id: Correlation,
    pub pc: Address,
    pub wrkgrp_id: Extent,
    #[serde(deserialize_with = "whole_or_none")]
    pub wave_in_grp: Option<i64>,
    #[serde(borrow)]
    pub hw_id: FxHashMap<&'a str, Whole>,
    pub wave_issued: Value,
    pub inst_type: Cow<'a, str>,
    #[serde(deserialize_with = "whole_or_none")]
    pub wave_cnt: Option<i64>,
    pub snapshot: FxHashMap<&'a str, Value>,
    pub memory_counters: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SampleRecord<'a> {
    #[serde(borrow)]
    pub record: Sample<'a>,
    #[serde(deserialize_with = "whole")]
    pub inst_index: i64,
}
