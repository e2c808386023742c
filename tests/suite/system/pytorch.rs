//! The figures of PyTorch's traces.

use serde_json::json;

use crate::support::assert_contains;
use crate::support::fixture::Fixture;
use crate::support::kineto::Kineto;
use crate::support::runs::{found, picked};

/// Each step takes 200 µs on the host, and launches one kernel inside `aten::mm`.
fn steps(count: i64, on_host: i64, on_gpu: i64) -> Kineto {
    let mut trace = Kineto::default();
    for step in 0..count {
        let start = 1000 + 200 * step;
        let name = format!("ProfilerStep#{step}");
        let work = [start + 2, start + 2 + on_gpu];
        trace
            .range("user_annotation", &name, [start, start + 200])
            .range("cpu_op", "aten::mm", [start, start + on_host]);
        trace
            .kernel("gemm", work)
            .range("gpu_user_annotation", &name, work);
    }
    trace
}

#[test]
fn a_step_is_one_call_whatever_the_gpu_has_of_it() {
    let rows = picked(
        &steps(1, 10, 50).answer("stats"),
        "domain name calls total_ns",
    );
    let of_step = Vec::from_iter(
        rows.as_array()
            .unwrap()
            .iter()
            .filter(|row| row[1] == "ProfilerStep#0"),
    );
    assert_eq!(
        json!(of_step),
        json!([
            ["marker", "ProfilerStep#0", 1, 200_000],
            ["gpu_annotation", "ProfilerStep#0", 1, 50_000]
        ])
    );
}

#[test]
fn work_from_before_the_profile_has_a_row_among_the_ranges() {
    let mut trace = Kineto::default();
    trace
        .work("kernel", "earlier", [0, 25], json!({}))
        .range("cpu_op", "aten::mm", [20, 40])
        .kernel("gemm", [25, 100]);
    assert_eq!(
        picked(&trace.answer("report")["ranges"], "name share"),
        json!([["aten::mm", 0.75], ["(launch not in the trace)", 0.25]])
    );
}

#[test]
fn a_launch_through_the_driver_is_a_launch() {
    let mut trace = Kineto::default();
    for start in [10, 310] {
        trace.call("cuLaunchKernel", [start - 1, start]).work(
            "kernel",
            "k",
            [start, start + 100],
            json!({}),
        );
    }
    assert_eq!(found(&trace.answer("report")), json!([["host_work", 50]]));
}

#[test]
fn a_grid_in_work_items_is_judged_the_same_when_it_is_swapped_with_its_block() {
    for (items, expected) in [
        (1 << 20, json!([])),
        (38 * 256, json!([["small_grid", 88]])),
    ] {
        for [grid, block] in [[items, 256], [256, items]] {
            let fixture = Fixture::new();
            let mut trace = Kineto::default();
            trace.call("hipExtModuleLaunchKernel", [9, 10]);
            trace
                .work(
                    "kernel",
                    "k",
                    [10, 110],
                    json!({"grid": [grid, 1, 1], "block": [block, 1, 1]}),
                )
                .write(&fixture, "t.json");
            assert_eq!(
                found(&fixture.json("report t.json")),
                expected,
                "{grid} {block}"
            );
            fixture.run("export t.json --to rocprofv3-csv -o csv");
            assert_eq!(
                found(&fixture.json("report csv")),
                expected,
                "{grid} {block}"
            );
        }
    }
}

#[test]
fn a_stream_that_waits_for_an_event_is_not_blamed_on_the_copy_behind_it() {
    let mut trace = Kineto::default();
    trace
        .kernel("k", [10, 110])
        .call("hipStreamWaitEvent", [20, 21])
        .call("hipMemcpyWithStream", [22, 1010]);
    trace.work("gpu_memcpy", "Memcpy DtoH", [1000, 1010], json!({}));
    assert_eq!(found(&trace.answer("report")), json!([["queued_work", 89]]));

    let mut trace = Kineto::default();
    trace
        .kernel("k", [10, 110])
        .call("hipLaunchKernel", [20, 21])
        .work("kernel", "k", [910, 1010], json!({}));
    trace.call("hipMemcpyWithStream", [22, 1020]);
    assert_eq!(found(&trace.answer("report")), json!([["queued_work", 80]]));
}

#[test]
fn a_diff_tells_the_host_time_of_an_operator_from_its_gpu_time() {
    let fixture = Fixture::new();
    steps(2, 20, 100).write(&fixture, "a.json");
    steps(2, 10, 130).write(&fixture, "b.json");
    let rows = picked(
        &fixture.json("diff a.json b.json"),
        "name time_on total_change_percent gpu_change_percent",
    );
    assert_eq!(rows[0], json!(["gemm", "GPU", 30.0, null]));
    assert!(
        rows.as_array()
            .unwrap()
            .contains(&json!(["aten::mm", "host", -50.0, 30.0])),
        "{rows}"
    );
}

#[test]
fn a_limit_is_held_against_a_step_however_many_were_recorded() {
    let fixture = Fixture::new();
    steps(2, 10, 100).write(&fixture, "a.json");
    steps(3, 10, 80).write(&fixture, "b.json");
    let ran = fixture.run("diff a.json b.json --fail-above 5");
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    assert_contains(&ran.stderr, "(-20.0%)");
    assert_eq!(
        fixture.run("diff b.json a.json --fail-above 5").status,
        Some(3)
    );
}
