//! Workload folders whose figures can be worked out by hand.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fixture::Fixture;

pub const MI300X: &str = "gpu_model,gpu_arch,chip_id,cu_per_gpu,max_sclk,max_mclk,num_xcd\nMI300X_A1,gfx942,29857,304,2100,1300,8\n";
/// The cycles of all CUs in one dispatch of 100 µs.
pub const CU_CYCLES: f64 = 200_000.0 * 304.0;

const ZEROS: &str = "SQ_INSTS_VALU_ADD_F16 SQ_INSTS_VALU_MUL_F16 SQ_INSTS_VALU_TRANS_F16 SQ_INSTS_VALU_FMA_F16 SQ_INSTS_VALU_ADD_F32 \
    SQ_INSTS_VALU_MUL_F32 SQ_INSTS_VALU_TRANS_F32 SQ_INSTS_VALU_FMA_F32 SQ_INSTS_VALU_ADD_F64 SQ_INSTS_VALU_MUL_F64 SQ_INSTS_VALU_TRANS_F64 \
    SQ_INSTS_VALU_FMA_F64 SQ_INSTS_VALU_MFMA_MOPS_F64 SQ_INSTS_VALU_MFMA_MOPS_F32 SQ_INSTS_VALU_MFMA_MOPS_F16 SQ_INSTS_VALU_MFMA_MOPS_BF16 \
    SQ_INSTS_VALU_MFMA_MOPS_I8 SQ_VALU_MFMA_BUSY_CYCLES SQ_ACTIVE_INST_VALU SQ_ACTIVE_INST_SCA SQ_LDS_IDX_ACTIVE SQ_LDS_BANK_CONFLICT \
    SQ_WAIT_ANY TA_TA_BUSY_sum TCP_TOTAL_CACHE_ACCESSES_sum TCP_TCC_READ_REQ_sum TCP_TCC_WRITE_REQ_sum TCP_TCC_ATOMIC_WITH_RET_REQ_sum \
    TCP_TCC_ATOMIC_WITHOUT_RET_REQ_sum TCC_EA0_RDREQ_sum TCC_EA0_RDREQ_32B_sum TCC_BUBBLE_sum TCC_EA0_WRREQ_sum TCC_EA0_WRREQ_64B_sum \
    TCC_HIT_sum TCC_MISS_sum";

#[derive(Clone)]
pub struct Launch {
    pub name: String,
    pub duration_ns: u64,
    pub grid: u64,
    pub lds_bytes: u64,
    pub scratch_bytes: u64,
    pub vgprs: u64,
    pub counters: BTreeMap<&'static str, f64>,
}

impl Launch {
    /// It takes 100 µs, and keeps no unit busy.
    pub fn idle(name: &str) -> Self {
        let zeros = ZEROS.split_whitespace().map(|name| (name, 0.0)).collect();
        let launch = Self {
            name: name.to_owned(),
            duration_ns: 100_000,
            grid: 1 << 22,
            lds_bytes: 0,
            scratch_bytes: 0,
            vgprs: 32,
            counters: zeros,
        };
        launch.with(&[
            ("GRBM_GUI_ACTIVE", 1_600_000.0),
            ("SQ_WAVES", 65_536.0),
            ("SQ_WAVE_CYCLES", 1e8),
            ("TA_TOTAL_WAVEFRONTS_sum", 1e5),
        ])
    }

    pub fn gemm() -> Self {
        Self::idle("gemm(float*, int)").with(&[
            ("SQ_VALU_MFMA_BUSY_CYCLES", 3.0 * CU_CYCLES),
            ("SQ_INSTS_VALU_MFMA_MOPS_BF16", 1e8),
            ("SQ_ACTIVE_INST_VALU", 0.2 * CU_CYCLES),
            ("SQ_INSTS_VALU_FMA_F32", 1e6),
            ("SQ_INSTS_VALU_ADD_F32", 5e5),
            ("SQ_LEVEL_WAVES_ACCUM", 4e8),
            ("TCC_EA0_RDREQ_sum", 1e6),
            ("TCC_BUBBLE_sum", 5e5),
            ("TCC_EA0_RDREQ_32B_sum", 1e5),
            ("TCC_EA0_WRREQ_sum", 3e5),
            ("TCC_EA0_WRREQ_64B_sum", 2e5),
            ("TCP_TOTAL_CACHE_ACCESSES_sum", 1.6e6),
            ("TCP_TCC_READ_REQ_sum", 4e5),
            ("TCC_HIT_sum", 9e5),
            ("TCC_MISS_sum", 1e5),
        ])
    }

    pub fn with(mut self, counters: &[(&'static str, f64)]) -> Self {
        self.counters.extend(counters.iter().copied());
        self
    }

    pub fn taking(self, duration_ns: u64) -> Self {
        Self {
            duration_ns,
            ..self
        }
    }

    pub fn head(&self, id: usize) -> String {
        let start = 4_512_700_137_000_001 + 10_000_000 * id as u64;
        let Self {
            name,
            grid,
            lds_bytes,
            scratch_bytes,
            vgprs,
            ..
        } = self;
        format!(
            "{id},\"{name}\",2,{grid},256,{lds_bytes},{scratch_bytes},{vgprs},0,16,{start},{}",
            start + self.duration_ns
        )
    }
}

pub const HEAD: &str = "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size,LDS_Per_Workgroup,Scratch_Per_Workitem,Arch_VGPR,Accum_VGPR,SGPR,Start_Timestamp,End_Timestamp";

/// With the counters of the first.
pub fn wide(launches: &[Launch]) -> String {
    let names = Vec::from_iter(launches[0].counters.keys().copied());
    let mut text = format!("{HEAD},{}\n", names.join(","));
    for (id, launch) in launches.iter().enumerate() {
        let values = names
            .iter()
            .map(|name| format!(",{}", launch.counters.get(name).unwrap_or(&0.0)));
        text += &format!("{}{}\n", launch.head(id), String::from_iter(values));
    }
    text
}

/// With the counters for which `is_collected` holds, given a dispatch's id and a counter's position.
pub fn long(launches: &[Launch], is_collected: impl Fn(usize, usize) -> bool) -> String {
    let mut text = format!("{HEAD},Counter_Name,Counter_Value\n");
    for (id, launch) in launches.iter().enumerate() {
        for (position, (name, value)) in launch.counters.iter().enumerate() {
            if is_collected(id, position) {
                text += &format!("{},{name},{value:.1}\n", launch.head(id));
            }
        }
    }
    text
}

impl Fixture {
    /// At `NAME/MI300`.
    pub fn workload(&self, name: &str, launches: &[Launch]) {
        self.put(&format!("{name}/MI300/sysinfo.csv"), MI300X);
        self.put(&format!("{name}/MI300/pmc_perf.csv"), wide(launches));
    }

    /// Of the first kernel, rounded to three decimals. `names` are parted by spaces.
    pub fn metrics(&self, arguments: &str, names: &str) -> Value {
        let rows = self.json(&format!("metrics {arguments}"));
        let value_of = |name: &str| {
            let row = rows
                .as_array()
                .unwrap()
                .iter()
                .find(|row| row["metric"] == name);
            row.and_then(|row| row["value"].as_f64())
                .map(|value| (value * 1000.0).round() / 1000.0)
        };
        names.split(' ').map(value_of).collect()
    }
}
