//! Traces as PyTorch writes them, on one GPU. Times are microseconds.

use serde_json::{Value, json};

use super::fixture::Fixture;

#[derive(Default)]
pub struct Kineto {
    events: Vec<Value>,
    correlation: i64,
    /// What is added next goes on these, counted from the first.
    pub thread: i64,
    pub stream: i64,
    /// With the size of its job.
    pub rank: Option<[i64; 2]>,
}

impl Kineto {
    pub fn add(
        &mut self,
        category: &str,
        name: &str,
        [start, end]: [i64; 2],
        arguments: Value,
    ) -> &mut Self {
        let is_on_gpu = category == "kernel" || category.starts_with("gpu_");
        let [pid, tid] = if is_on_gpu {
            [0, 7 + self.stream]
        } else {
            [5, 5 + self.thread]
        };
        self.events.push(json!({
            "ph": "X", "cat": category, "name": name, "pid": pid, "tid": tid, "ts": start, "dur": end - start, "args": arguments,
        }));
        self
    }

    pub fn range(&mut self, category: &str, name: &str, times: [i64; 2]) -> &mut Self {
        self.add(category, name, times, json!({}))
    }

    pub fn call(&mut self, name: &str, times: [i64; 2]) -> &mut Self {
        self.correlation += 1;
        let category = if name.starts_with("cuL") {
            "cuda_driver"
        } else {
            "cuda_runtime"
        };
        self.add(
            category,
            name,
            times,
            json!({"correlation": self.correlation}),
        )
    }

    /// Of the latest call.
    pub fn work(
        &mut self,
        category: &str,
        name: &str,
        times: [i64; 2],
        mut arguments: Value,
    ) -> &mut Self {
        arguments["correlation"] = self.correlation.into();
        arguments["device"] = 0.into();
        arguments["stream"] = 7.into();
        self.add(category, name, times, arguments)
    }

    /// With a launch in the microsecond before it.
    pub fn kernel(&mut self, name: &str, times: [i64; 2]) -> &mut Self {
        self.call("hipLaunchKernel", [times[0] - 1, times[0]]).work(
            "kernel",
            name,
            times,
            json!({}),
        )
    }

    /// It takes 5 µs from `start`, and its kernel follows at once. `inputs` are the sizes, the type and
    /// the value of each argument.
    pub fn operator(
        &mut self,
        name: &str,
        start: i64,
        gpu_time: i64,
        inputs: &[(Value, &str, &str)],
    ) -> &mut Self {
        let arguments = json!({
            "Input Dims": Vec::from_iter(inputs.iter().map(|input| &input.0)),
            "Input type": Vec::from_iter(inputs.iter().map(|input| input.1)),
            "Concrete Inputs": Vec::from_iter(inputs.iter().map(|input| input.2)),
        });
        self.add("cpu_op", name, [start, start + 5], arguments)
            .kernel("kernel", [start + 2, start + 2 + gpu_time])
    }

    pub fn step(&mut self, number: i64, times: [i64; 2]) -> &mut Self {
        self.range("user_annotation", &format!("ProfilerStep#{number}"), times)
    }

    pub fn python(&mut self, name: &str, times: [i64; 2]) -> &mut Self {
        self.range("python_function", name, times)
    }

    /// `bytes` are below 0 where they are freed.
    pub fn allocation(&mut self, time: i64, address: i64, bytes: i64, total: i64) -> &mut Self {
        let arguments = json!({"Device Type": 6, "Device Id": 0, "Addr": address, "Bytes": bytes, "Total Allocated": total, "Total Reserved": 4096});
        self.events.push(json!({"ph": "i", "cat": "cpu_instant_event", "name": "[memory]", "pid": 5, "tid": 5, "ts": time, "args": arguments}));
        self
    }

    pub fn json(&self) -> Value {
        let mut trace = json!({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}], "traceEvents": self.events});
        if let Some([rank, ranks]) = self.rank {
            trace["distributedInfo"] = json!({"rank": rank, "world_size": ranks});
        }
        trace
    }

    pub fn write(&self, fixture: &Fixture, name: &str) {
        fixture.put(name, self.json().to_string());
    }

    pub fn answer(&self, command: &str) -> Value {
        let fixture = Fixture::new();
        self.write(&fixture, "t.json");
        fixture.json(&format!("{command} t.json"))
    }
}

pub const BF16: &str = "c10::BFloat16";

pub fn tensor(sizes: &[i64], element: &'static str) -> (Value, &'static str, &'static str) {
    (json!(sizes), element, "")
}

pub fn scalar(value: &'static str) -> (Value, &'static str, &'static str) {
    (json!([]), "Scalar", value)
}

/// A linear layer forward and backward in each of three steps, with Python frames and allocations.
pub fn training() -> Kineto {
    let mut trace = Kineto::default();
    let matrices = [tensor(&[512, 1024], BF16), tensor(&[1024, 256], BF16)];
    for step in 0..3 {
        let at = |offset: i64| 1000 * (step + 1) + offset;
        trace.thread = 0;
        trace
            .step(step, [at(0), at(1000)])
            .python("train.py(7): run", [at(1), at(900)])
            .python("nn.Module: Net_0", [at(2), at(90)]);
        trace
            .python("net.py(20): forward", [at(3), at(80)])
            .python("nn.Module: Linear_0", [at(4), at(70)])
            .python("torch/nn/modules/linear.py(9): forward", [at(5), at(60)]);
        trace
            .add(
                "cpu_op",
                "aten::linear",
                [at(8), at(30)],
                json!({"Sequence number": step, "Fwd thread id": 0}),
            )
            .operator("aten::mm", at(10), 100, &matrices);
        trace.allocation(at(11), step, 512, 1024 + 512 * step);
        trace.thread = 1;
        trace.add(
            "cpu_op",
            "autograd::engine::evaluate_function: MmBackward0",
            [at(200), at(250)],
            json!({"Sequence number": step, "Fwd thread id": 1}),
        );
        trace.operator("aten::mm", at(210), 200, &matrices);
    }
    trace.thread = 0;
    trace
}
