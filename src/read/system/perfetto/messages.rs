//! The part of Perfetto's protocol that ROCm's tools write. Texts are bytes, since one that is not
//! UTF-8 would cost its whole packet.

use prost::Message;
use prost::bytes::Bytes;

pub const BEGIN: u32 = 1;
pub const END: u32 = 2;
pub const INSTANT: u32 = 3;
pub const COUNTER: u32 = 4;
/// The tag before each packet of a file.
pub const PACKET_TAG: u8 = 0x0a;
/// In `sequence_flags`.
pub const CLEARS_STATE: u32 = 1;

#[derive(Clone, PartialEq, Message)]
pub struct Packet {
    /// Only its presence is of use.
    #[prost(message, optional, tag = "1")]
    pub ftrace_events: Option<Unread>,
    #[prost(message, optional, boxed, tag = "6")]
    pub clock_snapshot: Option<Box<ClockSnapshot>>,
    #[prost(uint64, optional, tag = "8")]
    pub timestamp: Option<u64>,
    #[prost(uint32, optional, tag = "10")]
    pub sequence: Option<u32>,
    #[prost(message, optional, tag = "11")]
    pub event: Option<TrackEvent>,
    #[prost(message, optional, boxed, tag = "12")]
    pub interned: Option<Box<InternedData>>,
    #[prost(uint32, optional, tag = "13")]
    pub sequence_flags: Option<u32>,
    #[prost(message, optional, boxed, tag = "35")]
    pub statistics: Option<Box<TraceStatistics>>,
    #[prost(bool, optional, tag = "41")]
    pub state_cleared: Option<bool>,
    #[prost(uint32, optional, tag = "42")]
    pub previous_packet_dropped: Option<u32>,
    #[prost(bytes = "bytes", optional, tag = "50")]
    pub zlib_packets: Option<Bytes>,
    #[prost(uint32, optional, tag = "58")]
    pub clock: Option<u32>,
    #[prost(message, optional, boxed, tag = "59")]
    pub defaults: Option<Box<Defaults>>,
    #[prost(message, optional, boxed, tag = "60")]
    pub track: Option<Box<TrackDescriptor>>,
    #[prost(bool, optional, tag = "87")]
    pub is_first_on_sequence: Option<bool>,
    #[prost(bytes = "bytes", optional, tag = "133")]
    pub zstd_packets: Option<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Unread {}

#[derive(Clone, PartialEq, Message)]
pub struct TraceStatistics {
    #[prost(message, repeated, tag = "1")]
    pub buffers: Vec<BufferStatistics>,
    #[prost(uint64, optional, tag = "8")]
    pub chunks_discarded: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct BufferStatistics {
    #[prost(uint64, optional, tag = "3")]
    pub chunks_overwritten: Option<u64>,
    #[prost(uint64, optional, tag = "18")]
    pub chunks_discarded: Option<u64>,
    #[prost(uint64, optional, tag = "19")]
    pub writer_packet_loss: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TrackEvent {
    #[prost(uint64, repeated, packed = "false", tag = "3")]
    pub category_iids: Vec<u64>,
    #[prost(message, repeated, tag = "4")]
    pub annotations: Vec<Annotation>,
    #[prost(uint32, optional, tag = "9")]
    pub kind: Option<u32>,
    #[prost(uint64, optional, tag = "10")]
    pub name_iid: Option<u64>,
    #[prost(uint64, optional, tag = "11")]
    pub track: Option<u64>,
    #[prost(bytes = "bytes", repeated, tag = "22")]
    pub categories: Vec<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "23")]
    pub name: Option<Bytes>,
    #[prost(int64, optional, tag = "30")]
    pub counter_value: Option<i64>,
    #[prost(uint64, repeated, packed = "false", tag = "36")]
    pub old_flows: Vec<u64>,
    #[prost(uint64, repeated, packed = "false", tag = "42")]
    pub old_ending_flows: Vec<u64>,
    #[prost(double, optional, tag = "44")]
    pub real_counter_value: Option<f64>,
    #[prost(fixed64, repeated, packed = "false", tag = "47")]
    pub flows: Vec<u64>,
    #[prost(fixed64, repeated, packed = "false", tag = "48")]
    pub ending_flows: Vec<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct TrackDescriptor {
    #[prost(uint64, optional, tag = "1")]
    pub uuid: Option<u64>,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub name: Option<Bytes>,
    #[prost(message, optional, tag = "3")]
    pub process: Option<Process>,
    #[prost(message, optional, tag = "4")]
    pub thread: Option<Thread>,
    #[prost(uint64, optional, tag = "5")]
    pub parent: Option<u64>,
    #[prost(message, optional, tag = "8")]
    pub counter: Option<Counter>,
    #[prost(bytes = "bytes", optional, tag = "10")]
    pub static_name: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "14")]
    pub description: Option<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Process {
    #[prost(int32, optional, tag = "1")]
    pub pid: Option<i32>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    pub command: Vec<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "6")]
    pub name: Option<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Thread {
    #[prost(int32, optional, tag = "1")]
    pub pid: Option<i32>,
    #[prost(int32, optional, tag = "2")]
    pub tid: Option<i32>,
    #[prost(bytes = "bytes", optional, tag = "5")]
    pub name: Option<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Counter {
    #[prost(uint32, optional, tag = "3")]
    pub unit: Option<u32>,
    #[prost(int64, optional, tag = "4")]
    pub multiplier: Option<i64>,
    #[prost(bool, optional, tag = "5")]
    pub is_incremental: Option<bool>,
    #[prost(bytes = "bytes", optional, tag = "6")]
    pub unit_name: Option<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Annotation {
    #[prost(uint64, optional, tag = "1")]
    pub name_iid: Option<u64>,
    #[prost(bool, optional, tag = "2")]
    pub flag: Option<bool>,
    #[prost(uint64, optional, tag = "3")]
    pub unsigned: Option<u64>,
    #[prost(int64, optional, tag = "4")]
    pub signed: Option<i64>,
    #[prost(double, optional, tag = "5")]
    pub real: Option<f64>,
    #[prost(bytes = "bytes", optional, tag = "6")]
    pub text: Option<Bytes>,
    #[prost(uint64, optional, tag = "7")]
    pub pointer: Option<u64>,
    #[prost(bytes = "bytes", optional, tag = "9")]
    pub json: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "10")]
    pub name: Option<Bytes>,
    #[prost(message, repeated, tag = "11")]
    pub members: Vec<Annotation>,
    #[prost(message, repeated, tag = "12")]
    pub items: Vec<Annotation>,
    #[prost(uint64, optional, tag = "17")]
    pub text_iid: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct InternedData {
    #[prost(message, repeated, tag = "1")]
    pub categories: Vec<Interned>,
    #[prost(message, repeated, tag = "2")]
    pub names: Vec<Interned>,
    #[prost(message, repeated, tag = "3")]
    pub annotation_names: Vec<Interned>,
    #[prost(message, repeated, tag = "29")]
    pub annotation_texts: Vec<Interned>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Interned {
    #[prost(uint64, optional, tag = "1")]
    pub iid: Option<u64>,
    #[prost(bytes = "bytes", optional, tag = "2")]
    pub text: Option<Bytes>,
}

#[derive(Clone, PartialEq, Message)]
pub struct Defaults {
    #[prost(message, optional, tag = "11")]
    pub event: Option<EventDefaults>,
    #[prost(uint32, optional, tag = "58")]
    pub clock: Option<u32>,
}

#[derive(Clone, PartialEq, Message)]
pub struct EventDefaults {
    #[prost(uint64, optional, tag = "11")]
    pub track: Option<u64>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ClockSnapshot {
    #[prost(message, repeated, tag = "1")]
    pub clocks: Vec<ClockReading>,
}

#[derive(Clone, PartialEq, Message)]
pub struct ClockReading {
    #[prost(uint32, optional, tag = "1")]
    pub id: Option<u32>,
    #[prost(uint64, optional, tag = "2")]
    pub timestamp: Option<u64>,
    #[prost(bool, optional, tag = "3")]
    pub is_incremental: Option<bool>,
    #[prost(uint64, optional, tag = "4")]
    pub unit_ns: Option<u64>,
}
