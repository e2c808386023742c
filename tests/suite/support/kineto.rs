//! Traces as PyTorch writes them, of one thread and one stream. Times are microseconds.

use serde_json::{Value, json};

use super::fixture::Fixture;

#[derive(Default)]
pub struct Kineto {
    events: Vec<Value>,
    correlation: i64,
}

impl Kineto {
    fn add(
        &mut self,
        category: &str,
        name: &str,
        [start, end]: [i64; 2],
        arguments: Value,
    ) -> &mut Self {
        let is_on_gpu = category == "kernel" || category.starts_with("gpu_");
        let [pid, tid] = if is_on_gpu { [0, 7] } else { [5, 5] };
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

    pub fn json(&self) -> Value {
        json!({"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "AMD Instinct MI300X", "numSms": 304}], "traceEvents": self.events})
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
