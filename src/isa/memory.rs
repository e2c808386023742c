//! What a memory instruction accesses, and how wide.

const VECTOR_FAMILIES: [&str; 6] = [
    "buffer_", "tbuffer_", "global_", "flat_", "image_", "tensor_",
];
const SCALAR_FAMILIES: [&str; 9] = [
    "s_load_",
    "s_store_",
    "s_buffer_",
    "s_scratch_",
    "s_atomic_",
    "s_dcache_",
    "s_prefetch_",
    "s_memtime",
    "s_memrealtime",
];
const CACHE_WORDS: [&str; 6] = ["_inv", "_wb", "prefetch", "_discard", "ds_nop", "ds_gws"];
const EXCHANGE_WORDS: [&str; 4] = ["permute", "swizzle", "ds_append", "ds_consume"];
const LOAD_WORDS: [&str; 7] = [
    "_load", "_read", "_sample", "_gather", "_bvh", "_get_", "s_mem",
];
const TWO_ADDRESSES: [&str; 3] = ["ds_read2", "ds_write2", "_2addr"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Scalar,
    Lds,
    Global,
    /// The private memory of each lane, which goes the way of global memory.
    Scratch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Load,
    Store,
    Atomic,
    /// Lanes swap values through the LDS, and touch none of its banks.
    Exchange,
    /// It moves no data to or from the wave.
    Cache,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryAccess {
    pub space: Space,
    pub direction: Direction,
    /// For each lane, or for the wave where the access is scalar.
    pub bytes: u8,
    /// A load that writes the LDS, and no register.
    pub lands_in_lds: bool,
    /// It transposes as it reads, which fixes its width.
    pub is_transposing: bool,
}

impl MemoryAccess {
    /// No instruction moves more for a lane.
    pub const WIDEST_BYTES: u8 = 16;

    /// `None` for an instruction that does not go to memory.
    pub(super) fn of(mnemonic: &str, operands: &str) -> Option<Self> {
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        let holds = |words: &[&str]| words.iter().any(|word| mnemonic.contains(word));
        let space = if starts(&["ds_", "lds_"]) {
            Space::Lds
        } else if starts(&["scratch_"]) || is_scratch_buffer(mnemonic, operands) {
            Space::Scratch
        } else if starts(&VECTOR_FAMILIES) {
            Space::Global
        } else if starts(&SCALAR_FAMILIES) {
            Space::Scalar
        } else {
            return None;
        };
        let direction = if holds(&CACHE_WORDS) {
            Direction::Cache
        } else if holds(&EXCHANGE_WORDS) {
            Direction::Exchange
        } else if holds(&["_store", "_write"]) {
            Direction::Store
        } else if holds(&LOAD_WORDS) {
            Direction::Load
        } else {
            Direction::Atomic
        };
        let addresses = if holds(&TWO_ADDRESSES) { 2 } else { 1 };
        let bytes = match direction {
            Direction::Cache => 0,
            _ => addresses * mnemonic.split('_').find_map(bytes_of_word).unwrap_or(4),
        };
        let lands_in_lds =
            holds(&["_lds", "tensor_"]) || operands.split_whitespace().any(|word| word == "lds");
        Some(Self {
            space,
            direction,
            bytes,
            lands_in_lds,
            is_transposing: holds(&["_tr"]),
        })
    }
}

/// Before `scratch_*`, compilers reached private memory through the buffer in `s[0:3]`.
fn is_scratch_buffer(mnemonic: &str, operands: &str) -> bool {
    matches!(mnemonic, "buffer_load_dword" | "buffer_store_dword")
        && operands.contains("off, s[0:3]")
}

fn bytes_of_word(word: &str) -> Option<u8> {
    Some(match word {
        "byte" | "ubyte" | "sbyte" | "b8" | "u8" | "i8" => 1,
        "short" | "ushort" | "sshort" | "b16" | "u16" | "i16" => 2,
        "dword" | "b32" | "u32" | "i32" | "f32" | "x" => 4,
        "dwordx2" | "b64" | "u64" | "i64" | "f64" | "x2" | "xy" => 8,
        "dwordx3" | "b96" | "xyz" => 12,
        "dwordx4" | "b128" | "xyzw" => 16,
        "dwordx8" | "b256" => 32,
        "dwordx16" | "b512" => 64,
        _ => return None,
    })
}
