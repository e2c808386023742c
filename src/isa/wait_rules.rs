//! Which hardware counter counts an instruction, and which counters a wait names, in each
//! generation.

use super::access::ATOMIC_RETURNS;

pub const QUEUES: usize = 9;

/// `vmcnt` before gfx12.
const LOAD: usize = 0;
/// `vscnt` before gfx12.
const STORE: usize = 1;
/// `lgkmcnt` before gfx12.
const DS: usize = 2;
const KM: usize = 3;
const EXPORT: usize = 4;
const SAMPLE: usize = 5;
const BVH: usize = 6;
const TENSOR: usize = 7;
const ASYNC: usize = 8;

const FLAT_LOADS: usize = 0;
const FLAT_STORES: usize = 1;

/// A counter's name, its queue, and the lists of flat operations that a wait for it also takes.
type Counter = (&'static str, usize, &'static [usize]);

// In the order in which the profiler writes the entries of one wait.
const GFX9_COUNTERS: &[Counter] = &[
    ("lgkmcnt", DS, &[FLAT_LOADS]),
    ("vmcnt", LOAD, &[FLAT_LOADS]),
];
const GFX10_COUNTERS: &[Counter] = &[
    ("vscnt", STORE, &[FLAT_STORES]),
    ("vmcnt", LOAD, &[FLAT_LOADS]),
    ("lgkmcnt", DS, &[FLAT_LOADS, FLAT_STORES]),
];
const GFX12_COUNTERS: &[Counter] = &[
    ("bvhcnt", BVH, &[]),
    ("expcnt", EXPORT, &[]),
    ("samplecnt", SAMPLE, &[]),
    ("kmcnt", KM, &[]),
    ("storecnt", STORE, &[FLAT_STORES]),
    ("loadcnt", LOAD, &[FLAT_LOADS]),
    ("tensorcnt", TENSOR, &[]),
    ("asynccnt", ASYNC, &[]),
    ("dscnt", DS, &[FLAT_LOADS, FLAT_STORES]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    pub queue: usize,
    /// How many operations may still be outstanding after the wait.
    pub at_most: usize,
    pub flat_lists: &'static [usize],
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Other,
    Counted {
        queue: usize,
        is_unordered: bool,
        times: usize,
    },
    Flat {
        list: usize,
        queues: [usize; 2],
    },
    Wait(Box<[Limit]>),
}

impl Role {
    pub fn of(text: &str, gfxip: u32) -> Self {
        let text = text.trim();
        let mnemonic = text.split_whitespace().next().unwrap_or_default();
        let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| mnemonic.starts_with(prefix));
        let counted = |queue| Self::Counted {
            queue,
            is_unordered: false,
            times: 1,
        };
        let (is_gfx12, scalar_queue) = if gfxip >= 12 { (true, KM) } else { (false, DS) };
        let is_silent_atomic =
            mnemonic.contains("_atomic") && !ATOMIC_RETURNS.iter().any(|flag| text.contains(flag));
        let is_store = gfxip >= 10
            && (mnemonic.contains("store")
                || is_silent_atomic
                || (is_gfx12 && starts(&["global_wb"])));
        let (vector_queue, list) = if is_store {
            (STORE, FLAT_STORES)
        } else {
            (LOAD, FLAT_LOADS)
        };
        if starts(&["v_", "s_wait_alu", "s_waitcnt_depctr", "buffer_gl"]) {
            Self::Other
        } else if starts(&["s_wait"]) {
            Self::Wait(limits(text, mnemonic, gfxip))
        } else if starts(&["s_load", "s_store", "s_buffer_load"]) {
            Self::Counted {
                queue: scalar_queue,
                is_unordered: true,
                times: 1,
            }
        } else if starts(&["s_sendmsg_rtn"]) {
            Self::Counted {
                queue: scalar_queue,
                is_unordered: false,
                times: 2,
            }
        } else if starts(&["s_sendmsg"]) {
            counted(scalar_queue)
        } else if is_gfx12 && mnemonic.contains("_bvh") {
            counted(BVH)
        } else if is_gfx12 && starts(&["ds_param_load", "ds_direct"]) {
            counted(EXPORT)
        } else if is_gfx12 && starts(&["tensor_"]) {
            counted(TENSOR)
        } else if is_gfx12 && starts(&["global_load_async_", "global_store_async_"]) {
            counted(ASYNC)
        } else if is_gfx12 && mnemonic.contains("_prefetch_") {
            Self::Other
        } else if is_gfx12 && starts(&["image_sample", "image_gather", "image_msaa"]) {
            counted(SAMPLE)
        } else if gfxip >= 10 && starts(&["image_"]) {
            counted(vector_queue)
        } else if starts(&["ds_"]) {
            counted(DS)
        } else if starts(&["global_", "buffer_", "tbuffer_", "scratch_"]) {
            counted(vector_queue)
        } else if starts(&["flat_"]) {
            Self::Flat {
                list,
                queues: [DS, vector_queue],
            }
        } else {
            Self::Other
        }
    }
}

fn limits(text: &str, mnemonic: &str, gfxip: u32) -> Box<[Limit]> {
    let counters = match gfxip {
        ..=9 => GFX9_COUNTERS,
        10 | 11 => GFX10_COUNTERS,
        _ => GFX12_COUNTERS,
    };
    let limit = |&(name, queue, flat_lists): &Counter| {
        let after = if mnemonic == "s_wait_idle" {
            ""
        } else {
            text.split_once(name)?.1
        };
        let at_most = match after.strip_prefix('(') {
            Some(inside) => number(inside.split(')').next()),
            None => number(after.rsplit([' ', ',']).next()),
        };
        // `s_wait_loadcnt_dscnt` has both numbers in one operand, that of `dscnt` in the low byte.
        let at_most = match (mnemonic.ends_with("cnt_dscnt"), queue) {
            (true, DS) => at_most & 0xff,
            (true, _) => at_most >> 8,
            (false, _) => at_most,
        };
        Some(Limit {
            queue,
            at_most,
            flat_lists,
        })
    };
    counters.iter().filter_map(limit).collect()
}

fn number(text: Option<&str>) -> usize {
    let text = text.unwrap_or_default().trim();
    text.strip_prefix("0x")
        .map_or(text.parse(), |digits| usize::from_str_radix(digits, 16))
        .unwrap_or(0)
}
