//! Small runs of rocprofv3, in a fixture's folder `prof`. An `f64` cannot hold their times.

use std::fs;

use serde_json::json;

use super::fixture::Fixture;

pub const CALLS: &str = "\
Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp
HIP_RUNTIME_API,hipLaunchKernel,7,7,1,9007199254741001,9007199254741501
HIP_RUNTIME_API,hipLaunchKernel,7,7,2,9007199254742001,9007199254742701
";
pub const KERNELS: &str = r#""Kind","Agent_Id","Queue_Id","Dispatch_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp"
"KERNEL_DISPATCH","Agent 2",1,1,"scale(float*, int)",1,9007199254742001,9007199254743001
"KERNEL_DISPATCH","Agent 2",1,2,"sum",2,9007199254744001,9007199254745001
"#;

/// Chrome's JSON with two slices of one name.
pub const ONE_WITHOUT_AN_END: &str = r#"[
    {"ph": "X", "name": "read", "pid": 1, "tid": 1, "ts": 1, "dur": 8},
    {"ph": "B", "name": "read", "pid": 1, "tid": 1, "ts": 20}
]"#;

impl Fixture {
    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn with_csv_run(self) -> Self {
        self.put("prof/7_hip_api_trace.csv", CALLS);
        self.put("prof/7_kernel_trace.csv", KERNELS);
        self
    }

    pub fn with_csv_samples(self) -> Self {
        let header = "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Correlation_Id,Wave_Issued_Instruction,Instruction_Type,Stall_Reason,Wave_Count";
        let [kind, reason] = ["TYPE", "NOT_ISSUED_REASON"]
            .map(|it| format!("ROCPROFILER_PC_SAMPLING_INSTRUCTION_{it}"));
        let rows = format!(
            "{header}
9007199254742101,255,1,s_waitcnt vmcnt(0),a.hip:4,1,0,{kind}_NO_INST,{reason}_WAITCNT,8
9007199254742201,255,1,\"v_add_f32 v0, v0, v1\",a.hip:5 -> a.hip:9,1,1,{kind}_VALU,{reason}_NONE,8
9007199254744101,255,2,s_waitcnt vmcnt(0),a.hip:4,2,0,{kind}_NO_INST,{reason}_WAITCNT,8
"
        );
        self.put("prof/7_pc_sampling_stochastic.csv", rows);
        self
    }

    pub fn with_json_run(self) -> Self {
        let sample = |time: i64| {
            json!({"inst_index": 0, "record": {
                "timestamp": time, "dispatch_id": 1, "exec_mask": 15, "corr_id": {"internal": 1},
                "pc": {"code_object_id": 1, "code_object_offset": 64}, "wrkgrp_id": {"x": 40, "y": 0, "z": 0},
                "hw_id": {"chiplet": 1, "shader_engine_id": 2, "shader_array_id": 0, "cu_or_wgp_id": 5},
            }})
        };
        let dispatch = json!({
            "correlation_id": {"internal": 1}, "start_timestamp": 1000, "end_timestamp": 5000,
            "dispatch_info": {"agent_id": {"handle": 9}, "queue_id": {"handle": 1}, "kernel_id": 3, "dispatch_id": 1},
        });
        // The tables come before the records, as in the profiler's files.
        let tables = r#""metadata": {"pid": 7}, "agents": [{"id": {"handle": 9}, "type": 2, "logical_node_id": 2}],
            "kernel_symbols": [{"kernel_id": 3, "formatted_kernel_name": "sum"}], "strings": {"pc_sample_instructions": ["s_nop 0"]}"#;
        let records = json!({"kernel_dispatch": [dispatch], "pc_sample_host_trap": [sample(2000), sample(3000), sample(4000)]});
        self.put(
            "prof/7_results.json",
            format!(r#"{{"rocprofiler-sdk-tool": [{{{tables}, "buffer_records": {records}}}]}}"#),
        );
        self
    }
}
