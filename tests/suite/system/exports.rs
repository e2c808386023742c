//! What wavelens writes reopens the same.

use std::fs;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;

use crate::support::assert_contains;
use crate::support::fixture::{Fixture, Ran};
use crate::support::profiles::ONE_WITHOUT_AN_END;

const TARGETS: [&str; 3] = ["chrome-json", "perfetto", "rocprofv3-csv"];
const EVENTS: &str = "SELECT domain, name, process, duration_ns FROM events ORDER BY 1, 2, 3, 4";

/// One process of the tiny rocpd.
#[derive(Clone, Debug)]
struct Process {
    host: u8,
    /// The PCI bus of the GPU that it calls 0. It also sees the next.
    bus: u8,
    /// Whether its collective runs on the second.
    uses_both: bool,
    kernel: String,
    range: String,
}

fn name() -> impl Strategy<Value = String> {
    "[=+@'-]{0,2}[a-z][a-z\",;'\\\\<>é \n\t]{0,8}[a-z\"]"
}

fn process() -> impl Strategy<Value = Process> {
    (0..2_u8, 1..4_u8, any::<bool>(), name(), name()).prop_map(
        |(host, bus, uses_both, kernel, range)| Process {
            host,
            bus,
            uses_both,
            kernel,
            range,
        },
    )
}

impl Process {
    fn write(&self, fixture: &Fixture, nth: usize) {
        // `@` stands for the suffix in the fixture's statements, so texts go in as bytes.
        let literal = |text: &str| {
            format!(
                "CAST(x'{}' AS TEXT)",
                String::from_iter(text.bytes().map(|byte| format!("{byte:02x}")))
            )
        };
        let hardware = |bus: u8| format!(r#"'{{"location_id": {}}}'"#, u32::from(bus) << 8);
        let changes = format!(
            "UPDATE rocpd_info_node@ SET machine_id = 'm{host}', hostname = 'node{host}';
            UPDATE rocpd_info_process@ SET pid = {pid};
            UPDATE rocpd_info_agent@ SET extdata = {first} WHERE id = 1;
            INSERT INTO rocpd_info_agent@ VALUES (2, 'GPU', 1, 'Test GPU', {second});
            UPDATE rocpd_kernel_dispatch@ SET agent_id = {agent} WHERE id = 4;
            UPDATE rocpd_info_kernel_symbol@ SET display_name = {kernel} WHERE id = 2;
            UPDATE rocpd_event@ SET extdata = {range} WHERE id = 1;",
            host = self.host,
            pid = 100 + nth,
            first = hardware(self.bus),
            second = hardware(self.bus + 1),
            agent = 1 + u8::from(self.uses_both),
            kernel = literal(&self.kernel),
            range = literal(&serde_json::json!({"message": self.range}).to_string()),
        );
        fixture.add_set(&format!("{nth}.db"), &format!("_{nth}"), &changes);
    }
}

/// Its events, and the figures of its GPUs in any order and under any name.
fn contents(fixture: &Fixture, path: &str) -> (Value, Vec<String>) {
    let ran = Ran::from(
        fixture
            .command()
            .args(["sql", path, EVENTS, "--format", "json"])
            .output()
            .unwrap(),
    );
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let report = fixture.json(&format!("report {path}"));
    let figures = |gpu: &Value| {
        let host = gpu["agent"].as_str().unwrap().split("GPU").next().unwrap();
        format!(
            "{host} {} {} {} {}",
            gpu["span_ns"], gpu["compute_ns"], gpu["communication_ns"], gpu["copy_ns"]
        )
    };
    let mut gpus = Vec::from_iter(report["gpu_time"].as_array().unwrap().iter().map(figures));
    gpus.sort();
    (serde_json::from_str(&ran.stdout).unwrap(), gpus)
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(9), failure_persistence: None, max_shrink_iters: 20, ..Config::default() })]

    #[test]
    fn every_export_keeps_gpus_processes_and_names(processes in prop::collection::vec(process(), 1..5)) {
        let fixture = Fixture::new();
        for (nth, process) in processes.iter().enumerate() {
            process.write(&fixture, nth);
        }
        let expected = contents(&fixture, "db");
        let gpus = processes.iter().flat_map(|it| [(it.host, it.bus), (it.host, it.bus + u8::from(it.uses_both))]);
        prop_assert_eq!(expected.1.len(), std::collections::BTreeSet::from_iter(gpus).len());
        for target in TARGETS {
            prop_assert_eq!(fixture.run(&format!("export db --to {target} -o {target}")).status, Some(0));
            prop_assert_eq!(&contents(&fixture, target), &expected, "{}", target);
        }
    }
}

#[test]
fn the_csv_export_is_valid_csv_whose_text_is_no_formula() {
    let fixture = Fixture::new();
    fixture.rocpd(
        r#"UPDATE rocpd_info_kernel_symbol@ SET display_name = 'load<"a", 2>' WHERE id = 2;"#,
    );
    fixture.run("export db --to rocprofv3-csv -o out");
    let mut cells = Vec::new();
    for file in fs::read_dir(fixture.path("out"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if file.extension().is_some_and(|extension| extension == "csv") {
            let rows = csv::Reader::from_path(file)
                .unwrap()
                .into_records()
                .map(Result::unwrap);
            cells.extend(rows.flat_map(|row| Vec::from_iter(row.iter().map(str::to_owned))));
        }
    }
    assert!(cells.iter().any(|cell| cell == r#"load<"a", 2>"#));
    assert!(cells.iter().any(|cell| cell == "'=SUM(A1)"));
    assert!(!cells.iter().any(|cell| cell.starts_with('=')));
}

#[test]
fn a_slice_without_an_end_gets_none_from_an_export() {
    let fixture = Fixture::new();
    fixture.put("t.json", ONE_WITHOUT_AN_END);
    for target in TARGETS {
        let said = fixture
            .run(&format!("export t.json --to {target} -o {target}"))
            .stderr;
        assert_eq!(
            fixture.json(&format!("stats {target}")),
            fixture.json("stats t.json"),
            "{target}"
        );
        if target == "rocprofv3-csv" {
            assert_contains(&said, "those are left out");
        } else {
            assert_eq!(
                fixture.json(&format!("info {target}"))["events"],
                2,
                "{target}"
            );
        }
    }
}

#[test]
fn a_grid_that_the_trace_lacks_is_not_small_in_its_export() {
    let fixture = Fixture::new();
    crate::support::kineto::Kineto::default()
        .kernel("k", [10, 110])
        .write(&fixture, "t.json");
    fixture.run("export t.json --to rocprofv3-csv -o csv");
    assert_eq!(
        fixture.json("report csv")["findings"],
        serde_json::json!([])
    );
    assert_eq!(
        fixture.json("info csv")["processes"],
        fixture.json("info t.json")["processes"]
    );
}
