//! Runs with planted faults, for the findings and comparisons.

use serde_json::{Value, json};

use super::fixture::{Fixture, column};

/// Workgroups of 256 work-items, LDS, scratch and VGPRs.
pub type Shape = [i64; 4];
pub const HEALTHY: Shape = [4096, 0, 0, 32];

/// One thread and one gfx942 with 304 compute units, as CSV files. Times are microseconds.
#[derive(Default)]
pub struct Run {
    /// Calls, kernels and copies.
    rows: [String; 3],
    correlation: i64,
}

impl Run {
    fn add_call(&mut self, domain: &str, name: &str, [start, end]: [i64; 2]) -> &mut Self {
        self.correlation += 1;
        self.rows[0] += &format!(
            "{domain},{name},7,7,{},{start}000,{end}000\n",
            self.correlation
        );
        self
    }

    pub fn call(&mut self, name: &str, times: [i64; 2]) -> &mut Self {
        self.add_call("HIP_RUNTIME_API", name, times)
    }

    pub fn range(&mut self, name: &str, times: [i64; 2]) -> &mut Self {
        self.add_call("MARKER_CORE_RANGE_API", name, times)
    }

    /// With a launch in the microsecond before it.
    pub fn kernel(&mut self, name: &str, times: [i64; 2]) -> &mut Self {
        self.launch(times[0] - 1).work(name, times, HEALTHY)
    }

    pub fn launch(&mut self, time: i64) -> &mut Self {
        self.call("hipLaunchKernel", [time, time + 1])
    }

    /// Of the latest call, as is a copy.
    pub fn work(
        &mut self,
        name: &str,
        [start, end]: [i64; 2],
        [groups, lds, scratch, vgprs]: Shape,
    ) -> &mut Self {
        let id = self.correlation;
        let grid = groups * 256;
        self.rows[1] += &format!(
            "KERNEL_DISPATCH,Agent 1,1,{id},\"{name}\",{id},{start}000,{end}000,{lds},{scratch},{vgprs},256,{grid}\n"
        );
        self
    }

    pub fn copy_to_host(&mut self, [start, end]: [i64; 2]) -> &mut Self {
        self.rows[2] += &format!(
            "MEMORY_COPY,DEVICE_TO_HOST,Agent 1,Agent 0,{},{start}000,{end}000\n",
            self.correlation
        );
        self
    }

    /// One after the other, from 10.
    pub fn of_lengths(name: &str, lengths: impl IntoIterator<Item = i64>) -> Self {
        let mut run = Self::default();
        lengths.into_iter().fold(10, |start, length| {
            (run.kernel(name, [start, start + length]), start + length).1
        });
        run
    }

    pub fn write(&self, fixture: &Fixture, folder: &str) {
        let times = "Correlation_Id,Start_Timestamp,End_Timestamp";
        let headers = [
            (
                "hip_api",
                format!("Domain,Function,Process_Id,Thread_Id,{times}"),
            ),
            (
                "kernel",
                format!(
                    "Kind,Agent_Id,Queue_Id,Dispatch_Id,Kernel_Name,{times},LDS_Block_Size,Scratch_Size,VGPR_Count,Workgroup_Size_X,Grid_Size_X"
                ),
            ),
            (
                "memory_copy",
                format!("Kind,Direction,Source_Agent_Id,Destination_Agent_Id,{times}"),
            ),
        ];
        for ((name, header), rows) in headers.iter().zip(&self.rows) {
            fixture.put(
                &format!("{folder}/7_{name}_trace.csv"),
                format!("{header}\n{rows}"),
            );
        }
        fixture.put(&format!("{folder}/7_agent_info.csv"), "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Name,Wave_Front_Size\n0,0,CPU,8,x86,0\n1,1,GPU,304,gfx942,64\n");
    }

    pub fn report(&self) -> Value {
        let fixture = Fixture::new();
        self.write(&fixture, "prof");
        fixture.json("report prof")
    }
}

/// Each finding's id with its share in whole percent.
pub fn found(report: &Value) -> Value {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| {
            json!([
                it["id"],
                (100.0 * it["share"].as_f64().unwrap()).round() as i64
            ])
        })
        .collect()
}

/// The rows, cut down to some keys.
pub fn picked(rows: &Value, keys: &str) -> Value {
    let columns = Vec::from_iter(keys.split(' ').map(|key| column(rows, key)));
    (0..rows.as_array().unwrap().len())
        .map(|row| Value::from_iter(columns.iter().map(|column| column[row].clone())))
        .collect()
}

impl Fixture {
    /// A wave on each of as many slots. A step is a line of `program`, from 1, with its stall and
    /// its whole length.
    pub fn of_waves(program: &[&str], waves: &[Vec<[i64; 3]>]) -> Self {
        let fixture = Self::running(9, program);
        let mut files = Value::Null;
        let mut occupancy = Vec::new();
        let kind = |line: i64| {
            let kinds = [
                ("s_wait", 9),
                ("s_barrier", 9),
                ("s_endpgm", 11),
                ("s_cbranch", 7),
                ("s_", 2),
                ("v_", 6),
                ("ds_", 5),
                ("", 3),
            ];
            kinds
                .into_iter()
                .find(|(start, _)| program[line as usize - 1].starts_with(start))
                .unwrap()
                .1
        };
        for (steps, nth) in waves.iter().zip(0..) {
            let mut time = 1000;
            let name = format!("wave{nth}.json");
            let [simd, slot] = [nth % 4, nth / 4];
            let tokens = Value::from_iter(steps.iter().map(|&[line, stall, length]| {
                let token = json!([time, kind(line), stall, length, line]);
                time += length;
                token
            }));
            fixture.write(
                &name,
                &json!({"wave": {"cu": 1, "begin": 1000, "end": time, "instructions": tokens}}),
            );
            files["0"][simd.to_string()][slot.to_string()]["0"] = json!([name]);
            occupancy.extend([
                json!([1000, 1, simd, slot, 1, 1]),
                json!([time, 1, simd, slot, 0, 1]),
            ]);
        }
        fixture.edit("filenames.json", |index| index["wave_filenames"] = files);
        fixture.write(
            "occupancy.json",
            &json!({"0": occupancy, "dispatches": {"1": "kernel"}}),
        );
        fixture.remove("realtime.json");
        fixture.remove("se0_perfcounter.json");
        fixture
    }
}
