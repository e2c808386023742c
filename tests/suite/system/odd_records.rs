//! Records that are lost, cut or odd stay out of the figures, and take no others with them.

use std::fs;

use serde_json::json;

use crate::support::database::{facts_of, holds};
use crate::support::fixture::{Fixture, column};
use crate::support::kineto::Kineto;
use crate::support::profiles::ONE_WITHOUT_AN_END;
use crate::support::runs::{HEALTHY, Run, found, picked};
use crate::support::warnings;

#[test]
fn an_odd_value_costs_no_event() {
    for (written, read) in [
        ("0,75", Some("0.75")),
        ("inf", None),
        ("-nan", None),
        ("NaN", None),
        ("-Infinity", None),
    ] {
        let fixture = Fixture::new();
        let mut trace = Kineto::default();
        for start in [10, 30, 50] {
            trace.call("hipLaunchKernel", [start - 1, start]).work(
                "kernel",
                "k",
                [start, start + 10],
                json!({"rate": "ODD", "queued": 4}),
            );
        }
        fixture.put(
            "t.json",
            trace.json().to_string().replace(r#""ODD""#, written),
        );
        assert_eq!(
            picked(&fixture.json("stats t.json"), "calls total_ns")[0],
            json!([3, 30_000]),
            "{written}"
        );
        let facts = facts_of(&fixture.open_database(&fixture.path("t.json")), "k");
        assert!(
            facts.iter().any(|fact| fact == "Arguments/queued: 4"),
            "{facts:?}"
        );
        let rate = facts
            .iter()
            .find_map(|fact| fact.strip_prefix("Arguments/rate: "));
        assert_eq!(
            rate.filter(|rate| rate.parse::<f64>().is_ok_and(f64::is_finite)),
            read,
            "{written}"
        );
    }
}

#[test]
fn a_counter_value_that_is_no_number_costs_that_value_alone() {
    let fixture = Fixture::new();
    let sample = |time: i64, clock: &str| {
        format!(
            r#"{{"ph": "C", "name": "gpu", "pid": 1, "ts": {time}, "args": {{"clock": {clock}, "heat": 60}}}}"#
        )
    };
    fixture.put(
        "t.json",
        format!("[{}, {}]", sample(1, "nan"), sample(2, "1700")),
    );
    assert_eq!(
        picked(&fixture.json("counters t.json"), "name samples"),
        json!([["gpu clock", 1], ["gpu heat", 2]])
    );
}

#[test]
fn a_lost_quote_costs_its_own_record() {
    let fixture = Fixture::new();
    let slice = |name: &str, start: i64| {
        format!(
            r#"{{"ph": "X", "name": {name}, "pid": "main", "tid": "1", "ts": {start}, "dur": 2}}"#
        )
    };
    fixture.put(
        "t.json",
        format!(
            "[\n{},\n{},\n{}\n]",
            slice(r#""a""#, 1),
            slice(r#""b"#, 4),
            slice(r#""c""#, 7)
        ),
    );
    assert_eq!(
        column(&fixture.json("events t.json"), "name"),
        json!(["a", "c"])
    );
    assert_eq!(
        warnings(&fixture.json("info t.json")),
        json!([["broken_record", 1]])
    );
}

#[test]
fn times_in_quotes_and_ids_past_a_double_are_exact() {
    let fixture = Fixture::new();
    let mut events = Vec::new();
    for (id, start) in [((1_u64 << 60) + 1, 1), ((1 << 60) + 2, 5)] {
        for (thread, phase) in [(1, "s"), (2, "f")] {
            let time = (start + thread).to_string();
            events.push(
                json!({"ph": "X", "name": "work", "pid": 1, "tid": thread, "ts": time, "dur": "0.375"}),
            );
            events.push(json!({"ph": phase, "bp": "e", "name": "flow", "id": id, "pid": 1, "tid": thread, "ts": time}));
        }
    }
    fixture.put("t.json", json!(events).to_string());
    assert_eq!(fixture.json("info t.json")["flows"], 2);
    assert_eq!(fixture.json("stats t.json")[0]["total_ns"], 1500);
}

#[test]
fn the_environment_of_a_job_reaches_no_cache_or_export() {
    let fixture = Fixture::new();
    let mut trace = Kineto::default().kernel("k", [10, 20]).json();
    trace["metadata"] = json!({"environment": {"API_TOKEN": "swordfish"}});
    fixture.put("t.json", trace.to_string());
    fixture.run("export t.json --to chrome-json -o out.json");
    assert!(holds(&fixture.path("out.json"), "hipLaunchKernel"));
    let stores = fs::read_dir(fixture.cache().folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    assert!(
        !stores
            .chain([fixture.path("out.json")])
            .any(|file| holds(&file, "swordfish"))
    );
}

#[test]
fn lost_kernels_are_counted_and_their_gap_is_not_blamed_on_the_host() {
    let fixture = Fixture::new();
    let mut run = Run::default();
    for nth in 0..8 {
        run.launch(10 + 100 * nth);
        if !(2..5).contains(&nth) {
            run.work("k", [11 + 100 * nth, 111 + 100 * nth], HEALTHY);
        }
    }
    run.write(&fixture, "prof");
    fixture.run("export prof --to perfetto -o t.pftrace");
    fixture.run("export prof --to chrome-json -o t.json");
    for path in ["prof", "t.pftrace", "t.json"] {
        assert_eq!(
            warnings(&fixture.json(&format!("info {path}"))),
            json!([["lost_kernels", 3]]),
            "{path}"
        );
        let report = fixture.json(&format!("report {path}"));
        assert_eq!(found(&report), json!([]), "{path}");
        assert_eq!(
            picked(&report["gpu_time"], "idle_ns unknown_ns"),
            json!([[300_000, 300_000]]),
            "{path}"
        );
    }
    assert_eq!(fixture.run("diff prof prof --fail-above 5").status, Some(1));
}

#[test]
fn launches_into_a_graph_and_after_the_last_kernel_are_not_lost() {
    let mut trace = Kineto::default();
    trace
        .kernel("k", [10, 20])
        .call("hipStreamBeginCapture", [30, 31])
        .call("hipLaunchKernel", [32, 33]);
    trace
        .call("hipStreamEndCapture", [34, 35])
        .kernel("k", [40, 50])
        .call("hipLaunchKernel", [51, 52]);
    assert_eq!(warnings(&trace.answer("info")), json!([]));
    trace
        .call("hipDeviceSynchronize", [53, 70])
        .call("hipFree", [71, 72]);
    assert_eq!(
        warnings(&trace.answer("info")),
        json!([["lost_kernels", 1]])
    );
}

#[test]
fn a_slice_without_an_end_has_no_duration_anywhere() {
    let fixture = Fixture::new();
    fixture.put("t.json", ONE_WITHOUT_AN_END);
    assert_eq!(
        picked(&fixture.json("stats t.json"), "calls mean_ns min_ns"),
        json!([[1, 8000.0, 8000]])
    );
    assert_eq!(
        picked(&fixture.json("events t.json"), "end_ns duration_ns"),
        json!([[9000, 8000], [null, null]])
    );
    assert_eq!(fixture.json("diff t.json t.json")[0]["median_ns_a"], 8000);
    let mean = fixture
        .command()
        .args([
            "sql",
            "t.json",
            "SELECT avg(duration_ns) AS mean FROM events",
            "--format",
            "csv",
        ])
        .output();
    assert_eq!(mean.unwrap().stdout, b"mean\n8000.0\n");
}

#[test]
fn one_far_time_is_neither_idle_time_nor_a_duration() {
    const DAY: i64 = 86_400_000_000;
    for stray in [[1, 101], [1, DAY + 50], [2 * DAY, 2 * DAY + 100]] {
        let fixture = Fixture::new();
        let mut run = Run::default();
        for nth in 1..=12 {
            run.work("k", [DAY + 100 * nth, DAY + 100 * nth + 100], HEALTHY);
        }
        run.work("k", stray, HEALTHY).write(&fixture, "prof");
        assert_eq!(
            column(&fixture.json("info prof")["warnings"], "kind"),
            json!(["far_time"]),
            "{stray:?}"
        );
        let report = fixture.json("report prof");
        assert_eq!(found(&report), json!([]), "{stray:?}");
        assert_eq!(report["gpu_time"][0]["idle_ns"], 0, "{stray:?}");
        assert_eq!(
            fixture.json("stats prof")[0]["max_ns"],
            100_000,
            "{stray:?}"
        );
    }
}

#[test]
fn two_short_kernels_with_a_pause_between_them_are_sound() {
    let mut trace = Kineto::default();
    trace
        .kernel("k", [10, 12])
        .kernel("k", [3_000_000, 3_000_002]);
    assert_eq!(warnings(&trace.answer("info")), json!([]));
    assert_eq!(found(&trace.answer("report")), json!([["host_work", 100]]));
}

#[test]
fn a_slice_without_a_duration_is_no_call_of_0_ns() {
    let fixture = Fixture::new();
    let mut trace = Kineto::default()
        .range("cpu_op", "read", [10, 20])
        .range("cpu_op", "read", [30, 40])
        .json();
    trace["traceEvents"][1]["dur"].take();
    fixture.put("t.json", trace.to_string());
    assert_eq!(fixture.json("stats t.json")[0]["min_ns"], 10_000);
    assert_eq!(
        warnings(&fixture.json("info t.json")),
        json!([["never_ends", 1]])
    );
}

/// Among so many, some pairs agree in the 24 bits of a hash that a track's id has room for.
#[test]
fn thousands_of_threads_without_numbers_each_keep_their_track() {
    const THREADS: usize = 20_000;
    let fixture = Fixture::new();
    let slice = |nth| json!({"ph": "X", "name": "work", "pid": "app", "tid": format!("worker {nth}x"), "ts": 1, "dur": 5});
    let trace = json!({ "traceEvents": Vec::from_iter((0..THREADS).map(slice)) });
    fs::write(fixture.path("t.json"), trace.to_string()).unwrap();
    assert_eq!(
        fixture
            .json("events t.json --group-by track")
            .as_array()
            .unwrap()
            .len(),
        THREADS
    );
}
