//! A made-up counter profile of an MI300X, in which each kernel has another limiter or fault.

use std::sync::Arc;

use super::thread::KERNEL_NAMES;
use crate::trace::AnyTrace;
use crate::trace::profile::{Dispatch, LaunchSize, Profile, RecordedMachine, Recording};

const COMPUTE_UNITS: u32 = 304;
const DIES: u32 = 8;
const MHZ: u32 = 2100;
const HBM_BYTES_PER_NS: f64 = 5325.0;
const LINE_BYTES: f64 = 128.0;
const DISPATCHES_OF_EACH: usize = 12;

/// What a kernel does, mostly as shares of each unit's peak.
#[derive(Clone, Copy)]
struct Model {
    name: &'static str,
    duration_ns: f64,
    size: LaunchSize,
    waves_on_a_simd: f64,
    matrix: f64,
    vector: f64,
    lds: f64,
    /// The share of `lds` that is conflicts.
    conflicts: f64,
    l1: f64,
    l1_hits: f64,
    accesses_for_an_instruction: f64,
    l2_hits: f64,
    hbm: f64,
    waiting: f64,
}

const PLAIN: Model = Model {
    name: "",
    duration_ns: 0.0,
    size: LaunchSize {
        grid: 1 << 22,
        workgroup: 256,
        lds_bytes: 0,
        scratch_bytes: 0,
        vgprs: 32,
        agprs: 0,
        sgprs: 32,
    },
    waves_on_a_simd: 7.0,
    matrix: 0.0,
    vector: 0.1,
    lds: 0.0,
    conflicts: 0.0,
    l1: 0.2,
    l1_hits: 0.5,
    accesses_for_an_instruction: 16.0,
    l2_hits: 0.6,
    hbm: 0.2,
    waiting: 0.7,
};

const MODELS: [Model; 6] = [
    // The kernel of the thread demo, so that each leads to the other.
    Model {
        name: KERNEL_NAMES[1],
        duration_ns: 190_000.0,
        size: LaunchSize {
            grid: 1 << 18,
            lds_bytes: 32 << 10,
            vgprs: 128,
            agprs: 128,
            ..PLAIN.size
        },
        waves_on_a_simd: 1.9,
        matrix: 0.72,
        vector: 0.24,
        lds: 0.41,
        conflicts: 0.02,
        l2_hits: 0.8,
        waiting: 0.25,
        ..PLAIN
    },
    Model {
        name: "void transpose_tiles<float>(float*, float const*, int)",
        duration_ns: 140_000.0,
        size: LaunchSize {
            lds_bytes: 4 << 10,
            ..PLAIN.size
        },
        vector: 0.06,
        lds: 0.88,
        conflicts: 0.9,
        l1: 0.05,
        ..PLAIN
    },
    Model {
        name: "void gather_rows<float>(float*, float const*, int const*)",
        duration_ns: 110_000.0,
        vector: 0.03,
        l1: 0.68,
        l1_hits: 0.75,
        accesses_for_an_instruction: 61.0,
        hbm: 0.35,
        ..PLAIN
    },
    Model {
        name: "void attention_backward<bf16, 128>(AttentionArgs)",
        duration_ns: 160_000.0,
        size: LaunchSize {
            scratch_bytes: 412,
            vgprs: 256,
            agprs: 256,
            lds_bytes: 16 << 10,
            ..PLAIN.size
        },
        waves_on_a_simd: 1.0,
        matrix: 0.21,
        vector: 0.19,
        lds: 0.12,
        ..PLAIN
    },
    Model {
        name: "void swiglu<bf16>(bf16*, bf16 const*, int)",
        duration_ns: 34_000.0,
        vector: 0.14,
        l1: 0.1,
        l2_hits: 0.52,
        hbm: 0.74,
        ..PLAIN
    },
    Model {
        name: "_Z9fill_zeroPfi",
        duration_ns: 2_600.0,
        size: LaunchSize {
            grid: 1 << 12,
            ..PLAIN.size
        },
        waves_on_a_simd: 0.02,
        vector: 0.001,
        l1: 0.001,
        hbm: 0.002,
        ..PLAIN
    },
];

/// The counters that no kernel here has any use for.
const UNUSED: &str = "SQ_INSTS_VALU_ADD_F16 SQ_INSTS_VALU_MUL_F16 SQ_INSTS_VALU_FMA_F16 SQ_INSTS_VALU_TRANS_F16 \
    SQ_INSTS_VALU_ADD_F64 SQ_INSTS_VALU_MUL_F64 SQ_INSTS_VALU_FMA_F64 SQ_INSTS_VALU_TRANS_F64 SQ_INSTS_VALU_MUL_F32 \
    SQ_INSTS_VALU_TRANS_F32 SQ_INSTS_VALU_MFMA_MOPS_F64 SQ_INSTS_VALU_MFMA_MOPS_F32 SQ_INSTS_VALU_MFMA_MOPS_BF16 \
    SQ_INSTS_VALU_MFMA_MOPS_F8 SQ_INSTS_VALU_MFMA_MOPS_I8 TCP_TCC_ATOMIC_WITH_RET_REQ_sum \
    TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum TCC_EA0_RDREQ_32B_sum";

impl Model {
    fn counters(&self, duration_ns: f64) -> Vec<(&'static str, f64)> {
        let cycles = duration_ns * f64::from(MHZ) / 1000.0;
        let cu_cycles = cycles * f64::from(COMPUTE_UNITS);
        let wave_cycles = 4.0 * self.waves_on_a_simd * cu_cycles;
        let vector = self.vector * cu_cycles;
        let scalar = 0.3 * vector;
        let lds = self.lds * cu_cycles;
        let lds_instructions = lds * (1.0 - self.conflicts) / 4.0;
        let accesses = self.l1 * cu_cycles;
        let loads_and_stores = accesses / self.accesses_for_an_instruction;
        let l2_requests = accesses * (1.0 - self.l1_hits);
        let hbm_bytes = self.hbm * HBM_BYTES_PER_NS * duration_ns;
        let reads = 0.75 * hbm_bytes / LINE_BYTES;
        let writes = 0.25 * hbm_bytes / 64.0;
        let scalar_loads = 0.02 * vector;
        let fetches = 0.2 * vector;
        let mut counters = vec![
            ("GRBM_GUI_ACTIVE", cycles * f64::from(DIES)),
            ("SQ_WAVES", (self.size.grid / 64) as f64),
            (
                "SQ_BUSY_CU_CYCLES",
                self.waves_on_a_simd.min(0.95) * cu_cycles,
            ),
            ("SQ_LEVEL_WAVES_ACCUM", wave_cycles),
            // These three count in fours.
            ("SQ_WAVE_CYCLES", wave_cycles / 4.0),
            ("SQ_WAIT_ANY", self.waiting * wave_cycles / 4.0),
            ("SQ_WAIT_INST_ANY", 0.1 * wave_cycles / 4.0),
            (
                "SQ_INSTS",
                vector + scalar + lds_instructions + loads_and_stores + scalar_loads,
            ),
            ("SQ_INSTS_VALU", vector),
            ("SQ_ACTIVE_INST_VALU", vector),
            ("SQ_THREAD_CYCLES_VALU", 64.0 * vector),
            ("SQ_INSTS_VALU_FMA_F32", 0.3 * vector),
            ("SQ_INSTS_VALU_ADD_F32", 0.1 * vector),
            ("SQ_INSTS_SALU", scalar),
            ("SQ_ACTIVE_INST_SCA", scalar),
            ("SQ_VALU_MFMA_BUSY_CYCLES", 4.0 * self.matrix * cu_cycles),
            // A CU does 2,048 operations of FP16 in a cycle, and the counter takes 512 for one.
            ("SQ_INSTS_VALU_MFMA_MOPS_F16", 4.0 * self.matrix * cu_cycles),
            ("SQ_INSTS_LDS", lds_instructions),
            (
                "SQ_INST_LEVEL_LDS_ACCUM",
                (60.0 + 900.0 * self.conflicts) * lds_instructions,
            ),
            ("SQ_LDS_IDX_ACTIVE", lds),
            ("SQ_LDS_BANK_CONFLICT", self.conflicts * lds),
            ("SQ_INSTS_VMEM", loads_and_stores),
            ("TA_TA_BUSY_sum", (1.2 * self.l1).min(1.0) * cu_cycles),
            ("TCP_TOTAL_CACHE_ACCESSES_sum", accesses),
            ("TCP_TCC_READ_REQ_sum", 0.75 * l2_requests),
            ("TCP_TCC_WRITE_REQ_sum", 0.25 * l2_requests),
            ("TCC_HIT_sum", self.l2_hits * l2_requests),
            ("TCC_MISS_sum", (1.0 - self.l2_hits) * l2_requests),
            ("SQ_INSTS_SMEM", scalar_loads),
            ("SQ_INST_LEVEL_SMEM_ACCUM", 90.0 * scalar_loads),
            ("SQC_DCACHE_REQ", scalar_loads),
            ("SQC_DCACHE_HITS", 0.98 * scalar_loads),
            ("SQC_DCACHE_MISSES", 0.02 * scalar_loads),
            ("SQC_TC_DATA_READ_REQ", 0.02 * scalar_loads),
            ("SQ_IFETCH", fetches),
            ("SQ_IFETCH_LEVEL_ACCUM", 18.0 * fetches),
            ("SQC_ICACHE_REQ", fetches),
            ("SQC_ICACHE_HITS", 0.999 * fetches),
            ("SQC_ICACHE_MISSES", 0.001 * fetches),
            ("SQC_TC_INST_REQ", 0.001 * fetches),
            ("TCC_EA0_RDREQ_sum", reads),
            ("TCC_BUBBLE_sum", reads),
            ("TCC_EA0_RDREQ_DRAM_sum", reads),
            (
                "TCC_EA0_RDREQ_LEVEL_sum",
                (600.0 + 900.0 * self.hbm) * reads,
            ),
            ("TCC_EA0_WRREQ_sum", writes),
            ("TCC_EA0_WRREQ_64B_sum", writes),
            ("TCC_EA0_WRREQ_DRAM_sum", writes),
            (
                "TCC_EA0_WRREQ_LEVEL_sum",
                (350.0 + 500.0 * self.hbm) * writes,
            ),
        ];
        counters.extend(UNUSED.split_whitespace().map(|name| (name, 0.0)));
        counters
    }
}

pub fn profile_demo() -> AnyTrace {
    let mut random = fastrand::Rng::with_seed(1);
    let mut recording = Recording::default();
    for (model, id) in MODELS
        .iter()
        .cycle()
        .take(DISPATCHES_OF_EACH * MODELS.len())
        .zip(0..)
    {
        let mut dispatch = Dispatch {
            id,
            kernel: model.name.into(),
            size: model.size,
            // The work is the same each time, and only its time varies.
            duration_ns: Some((model.duration_ns * (0.97 + 0.06 * random.f64())).round()),
            ..Dispatch::default()
        };
        for (name, value) in model.counters(model.duration_ns) {
            dispatch
                .values
                .set(recording.counters.add(name), value.round());
        }
        recording.dispatches.push(dispatch);
    }
    let machine = RecordedMachine {
        model: "MI300X".to_owned(),
        architecture: "gfx942".to_owned(),
        compute_units: Some(COMPUTE_UNITS),
        dies: Some(DIES),
        mhz: Some(MHZ),
        ..RecordedMachine::default()
    };
    AnyTrace::Profile(Arc::new(Profile {
        workloads: vec![Arc::new(
            recording.into_workload("demo".to_owned(), machine.checked()),
        )],
        warnings: Vec::new(),
        is_synthetic: true,
    }))
}
