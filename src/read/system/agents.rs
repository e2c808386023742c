//! What the readers of several formats know of agents: their hardware, and their memory in use.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::read::whole_number::WholeNumber;
use crate::trace::system::{Facts, PCI_LOCATION, UUID};

/// A process, and an address or else the agent and queue that the scratch is for.
type Block = (i64, Result<i64, [i64; 2]>);

/// The keys of an agent's description that are worth showing.
pub const HARDWARE: [(&str, &str); 7] = [
    ("cu_count", "Compute units"),
    ("simd_count", "SIMDs"),
    ("num_xcc", "XCCs"),
    ("wave_front_size", "Wave size"),
    ("max_waves_per_cu", "Most waves on a CU"),
    ("lds_size_in_kb", "LDS, KiB"),
    ("max_engine_clk_fcompute", "Highest clock, MHz"),
];

/// The facts that tell a GPU from all others, out of its description by rocprofiler-sdk. A CPU has
/// none.
pub fn identity_of(agent: &Value) -> Facts {
    let mut facts = Facts::new();
    let domain = agent["domain"].whole_u64().unwrap_or(0);
    let location = agent["location_id"].whole_u64().unwrap_or(0);
    if domain != 0 || location != 0 {
        let text = format!(
            "{domain:04x}:{:02x}:{:02x}.{}",
            location >> 8,
            location >> 3 & 0x1f,
            location & 7
        );
        facts.push((PCI_LOCATION.to_owned(), text));
    }
    // The first eight bytes are the number that `rocminfo` prints, with the lowest first.
    let byte = |index: u64| {
        agent["uuid"]["bytes"][format!("value{index}")]
            .whole_u64()
            .unwrap_or(0)
            & 0xff
    };
    let uuid = (0..8).fold(0, |uuid, index| uuid | byte(index) << (8 * index));
    if uuid != 0 {
        facts.push((UUID.to_owned(), format!("GPU-{uuid:016x}")));
    }
    facts
}

/// The domain and the location id behind a PCI location as [`identity_of`] writes it.
pub fn pci_numbers(location: &str) -> Option<[u64; 2]> {
    let parts: Vec<u32> = location
        .split([':', '.'])
        .map(|part| u32::from_str_radix(part, 16).ok())
        .collect::<Option<_>>()?;
    let [domain, bus, device, function] = <[u32; 4]>::try_from(parts).ok()?.map(u64::from);
    Some([domain, bus << 8 | device << 3 | function])
}

/// By pool: real, virtual and scratch.
pub const POOL_COUNTERS: [&str; 3] = [
    "Bytes in use",
    "Virtual bytes in use",
    "Scratch bytes in use",
];
pub const SCRATCH_POOL: i64 = 2;

#[derive(Clone, Copy)]
pub struct Allocation {
    pub pool: i64,
    pub address: Option<i64>,
    pub agent: i64,
    pub queue: i64,
    pub size: Option<i64>,
    pub frees: bool,
    /// It takes the place of the block at its address.
    pub replaces: bool,
}

/// Takes allocations in order of time, since a free has only the address of what it frees.
#[derive(Default)]
pub struct Ledger {
    /// The agent and size of each block, by its pool and its address or else its queue.
    live: FxHashMap<Block, (i64, i64)>,
    in_use: FxHashMap<[i64; 2], i64>,
}

impl Ledger {
    /// Gives a free its agent and size. Returns each agent whose total changed, with that total.
    pub fn enter(&mut self, allocation: &mut Allocation) -> Vec<(i64, i64)> {
        let Allocation {
            pool,
            address,
            agent,
            queue,
            size,
            frees,
            replaces,
        } = *allocation;
        let block = (
            pool,
            address
                .filter(|&address| address != 0)
                .ok_or([agent, queue]),
        );
        let before = if frees || replaces || pool == SCRATCH_POOL {
            self.live.remove(&block)
        } else {
            None
        };
        (allocation.agent, allocation.size) = before
            .filter(|_| frees)
            .map_or((agent, size), |(agent, size)| (agent, Some(size)));
        let taken = size.filter(|_| !frees).map(|size| (agent, size.max(0)));
        self.live.extend(taken.map(|taken| (block, taken)));
        let mut totals = Vec::new();
        for (agent, change) in before
            .map(|(agent, size)| (agent, -size))
            .into_iter()
            .chain(taken)
        {
            let total = self.in_use.entry([agent, pool]).or_default();
            *total = total.saturating_add(change);
            totals.retain(|&(other, _)| other != agent);
            totals.push((agent, *total));
        }
        totals
    }
}
