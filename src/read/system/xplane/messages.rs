//! The messages of an XPlane file. Lines and events stay bytes until they are read, so that memory
//! holds little more than the file.

use std::collections::HashMap;

use prost::Message;
use prost::bytes::Bytes;

/// The tags of the file's own fields.
pub const PLANE: u32 = 1;
pub const HOST_NAME: u32 = 4;

#[derive(Clone, PartialEq, Message)]
pub struct Plane {
    #[prost(string, tag = "2")]
    pub name: String,
    #[prost(bytes = "bytes", repeated, tag = "3")]
    pub lines: Vec<Bytes>,
    #[prost(map = "int64, message", tag = "4")]
    pub event_metadata: HashMap<i64, EventMetadata>,
    #[prost(map = "int64, message", tag = "5")]
    pub stat_metadata: HashMap<i64, StatMetadata>,
    #[prost(message, repeated, tag = "6")]
    pub stats: Vec<Stat>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Line {
    #[prost(int64, tag = "1")]
    pub id: i64,
    #[prost(bytes = "bytes", tag = "2")]
    pub name: Bytes,
    #[prost(int64, tag = "3")]
    pub start_ns: i64,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    pub events: Vec<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Event {
    #[prost(int64, tag = "1")]
    pub metadata: i64,
    #[prost(int64, tag = "2")]
    pub offset_ps: i64,
    #[prost(int64, tag = "3")]
    pub duration_ps: i64,
    #[prost(message, repeated, tag = "4")]
    pub stats: Vec<Stat>,
    /// Stands in place of the offset where events were added up.
    #[prost(int64, optional, tag = "5")]
    pub occurrences: Option<i64>,
}

/// It has one of the values.
#[derive(Clone, PartialEq, Message)]
pub struct Stat {
    #[prost(int64, tag = "1")]
    pub metadata: i64,
    #[prost(double, optional, tag = "2")]
    pub real: Option<f64>,
    #[prost(uint64, optional, tag = "3")]
    pub unsigned: Option<u64>,
    #[prost(int64, optional, tag = "4")]
    pub signed: Option<i64>,
    #[prost(bytes = "bytes", optional, tag = "5")]
    pub text: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "6")]
    pub bytes: Option<Bytes>,
    /// The id of a stat's metadata, whose name is the value.
    #[prost(int64, optional, tag = "7")]
    pub reference: Option<i64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct EventMetadata {
    #[prost(bytes = "bytes", tag = "2")]
    pub name: Bytes,
    #[prost(message, repeated, tag = "5")]
    pub stats: Vec<Stat>,
}

#[derive(Clone, PartialEq, Message)]
pub struct StatMetadata {
    #[prost(bytes = "bytes", tag = "2")]
    pub name: Bytes,
}
