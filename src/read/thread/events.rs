//! What happens to a whole shader engine, such as a flush or a loss of packets.

use crate::trace::thread::{Mark, MarkKind};

/// The number that the profiler's decoder gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventType(pub u64);

impl EventType {
    pub const PARTIAL_FLUSH: Self = Self(1);
    pub const BOTTOM_OF_PIPE: Self = Self(2);
    pub const CONTEXT_SAVE: Self = Self(3);
    const DISPATCH_END: Self = Self(4);
    pub const CACHE_FLUSH: Self = Self(5);
    pub const PACKET_LOSS: Self = Self(6);
    pub const CODE_OBJECT_LOAD: Self = Self(7);
    pub const CODE_OBJECT_UNLOAD: Self = Self(8);
    pub const TRACE_STALL_BEGIN: Self = Self(9);
    pub const TRACE_STALL_END: Self = Self(10);
    pub const TRACE_FLUSH: Self = Self(11);
    pub const DIDT_STALL_BEGIN: Self = Self(12);
    pub const DIDT_STALL_END: Self = Self(13);
    const CLUSTER_BARRIER: Self = Self(14);
    pub const GC_RINSE: Self = Self(16);
    pub const SPM_SAMPLE: Self = Self(17);

    /// Without facts.
    pub fn mark(self) -> Mark {
        let kind = if self == Self::PACKET_LOSS {
            MarkKind::PacketLoss
        } else {
            MarkKind::Event
        };
        Mark {
            kind,
            name: self.name(),
            facts: Vec::new(),
        }
    }

    fn name(self) -> String {
        let name = match self {
            Self::PARTIAL_FLUSH => "CS partial flush",
            Self::BOTTOM_OF_PIPE => "Bottom-of-pipe timestamp",
            Self::CONTEXT_SAVE => "Context save",
            Self::DISPATCH_END => "Dispatch end",
            Self::CACHE_FLUSH => "Cache flush",
            Self::PACKET_LOSS => "Packet loss",
            Self::CODE_OBJECT_LOAD => "Code object load",
            Self::CODE_OBJECT_UNLOAD => "Code object unload",
            Self::TRACE_STALL_BEGIN => "Trace stall begins",
            Self::TRACE_STALL_END => "Trace stall ends",
            Self::TRACE_FLUSH => "Trace flush",
            Self::DIDT_STALL_BEGIN => "DIDT stall begins",
            Self::DIDT_STALL_END => "DIDT stall ends",
            Self::CLUSTER_BARRIER => "Cluster barrier",
            Self::GC_RINSE => "GC rinse",
            Self::SPM_SAMPLE => "SPM sample",
            Self(number) => return format!("Event of type {number}"),
        };
        name.to_owned()
    }
}
