//! The events that PyTorch notes when its allocator hands out memory or takes it back.

use crate::trace::Argument;

/// The name of such an event.
pub const MEMORY_EVENT: &str = "[memory]";

/// In `Device Type`.
const HOST: i64 = 0;

#[derive(Clone, Copy, Default)]
pub struct MemoryEvent {
    pub device: i64,
    pub address: i64,
    /// Below 0 where memory is freed.
    pub bytes: i64,
    /// With what was allocated before the recording, as is `reserved`.
    pub allocated: Option<i64>,
    pub reserved: Option<i64>,
}

impl MemoryEvent {
    /// `None` for the host's memory.
    pub fn on_gpu<'a>(arguments: impl Iterator<Item = (&'a str, Argument<'a>)>) -> Option<Self> {
        let mut event = Self::default();
        let mut is_on_gpu = false;
        for (key, value) in arguments {
            let Some(number) = value.whole() else {
                continue;
            };
            match key {
                "Device Type" => is_on_gpu = number != HOST,
                "Device Id" => event.device = number,
                "Addr" => event.address = number,
                "Bytes" => event.bytes = number,
                "Total Allocated" => event.allocated = Some(number),
                "Total Reserved" => event.reserved = Some(number),
                _ => {}
            }
        }
        is_on_gpu.then_some(event)
    }

    /// As PyTorch calls it. On ROCm the GPU's tracks may have another number.
    pub fn device_name(&self) -> String {
        format!("cuda:{}", self.device)
    }
}
