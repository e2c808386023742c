//! Each rule for thread traces, where it fires and on a near miss.

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{found, picked};

const PROGRAM: [&str; 7] = [
    "buffer_load_dword v0, v1",
    "s_waitcnt vmcnt(0)",
    "v_mfma_f32_32x32x8_f16 a[0:15], v0, v1",
    "v_add_f32 v0, v0, v1",
    "s_cbranch_scc1 65533",
    "s_barrier",
    "s_endpgm",
];

/// A wave of 1,000 cycles that stalls so long at issue, in the wait, at the barrier and at its end.
fn straight([issue, wait, barrier, end]: [i64; 4]) -> Vec<[i64; 3]> {
    vec![
        [1, issue, issue + 4],
        [2, wait, wait],
        [4, 0, 996 - issue - wait - barrier - end],
        [6, barrier, barrier],
        [7, 0, end],
    ]
}

fn report(waves: &[Vec<[i64; 3]>]) -> Value {
    Fixture::of_waves(&PROGRAM, waves).json("report TRACE")
}

/// With the same wave on each SIMD.
fn report_on_all(wave: Vec<[i64; 3]>) -> Value {
    report(&vec![wave; 4])
}

#[test]
fn each_kind_of_stall_fires_from_four_percent() {
    let all = report_on_all(straight([350, 130, 50, 420]));
    assert_eq!(
        found(&all),
        json!([
            ["draining_stores", 42],
            ["memory_issue_stalls", 35],
            ["memory_waits", 13],
            ["barrier_imbalance", 5]
        ])
    );
    assert_eq!(
        picked(&all["loads"], "line waiting lead"),
        json!([[1, 520, 354]])
    );
    assert_eq!(
        found(&report_on_all(straight([39; 4]))),
        json!([["vector_work", 84]])
    );
}

#[test]
fn a_barrier_tells_the_early_waves_from_the_late() {
    let report = report(&[straight([0, 1, 400, 1]), straight([0, 1, 4, 1])]);
    assert_contains(
        &report["findings"].to_string(),
        "from 4 to 400 cycles on average.",
    );
}

#[test]
fn vector_work_in_the_main_loop_counts_unless_the_matrix_pipe_covers_it() {
    let looping = |adds: usize| {
        report_on_all(
            [vec![[3, 0, 4]], vec![[4, 0, 4]; adds], vec![[5, 0, 4]]]
                .concat()
                .repeat(10),
        )
    };
    let sparse = looping(30);
    assert_eq!(found(&sparse), json!([["hot_loop", 97]]));
    assert_contains(
        sparse["findings"][0]["evidence"].as_str().unwrap(),
        "In the main loop, lines 3 to 5, its cycles go to floating-point arithmetic (100%).",
    );
    assert_eq!(found(&looping(6)), json!([]));
}

#[test]
fn a_long_tail_and_more_work_are_told_from_slower_work() {
    let with_last = |last: Vec<[i64; 3]>| {
        let mut report = report(&[vec![vec![[4, 0, 100]; 10]; 7], vec![last]].concat());
        report["findings"]
            .as_array_mut()
            .unwrap()
            .retain(|finding| {
                !["vector_work", "hot_loop"].contains(&finding["id"].as_str().unwrap())
            });
        report
    };
    let more = with_last(vec![[4, 0, 100]; 20]);
    let slower = with_last(vec![[4, 0, 200]; 10]);
    for (report, title, split) in [
        (more, "more work", [1000.0, 0.0]),
        (slower, "more slowly", [0.0, 1000.0]),
    ] {
        assert_eq!(
            found(&report),
            json!([["slowest_wave", 50], ["long_tail", 44]])
        );
        assert_contains(report["findings"][0]["title"].as_str().unwrap(), title);
        assert_eq!(
            picked(&report["slowest_wave"], "more_work slower_work"),
            json!([split])
        );
    }
    assert_eq!(found(&with_last(vec![[4, 0, 110]; 10])), json!([]));
}

#[test]
fn findings_do_not_depend_on_how_engines_are_aligned() {
    let fixture = Fixture::new();
    let aligned = fixture.json("report TRACE");
    fixture.remove("realtime.json");
    assert!(!aligned["findings"].as_array().unwrap().is_empty());
    assert_eq!(fixture.json("report TRACE"), aligned);
}

#[test]
fn a_click_on_a_finding_selects_its_line_or_its_wave() {
    let fixture = Fixture::of_waves(
        &PROGRAM,
        &[straight([0, 500, 1, 1]), straight([0, 500, 1, 1]).repeat(3)],
    );
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Findings");
    driver.click_on("Go to: Waves wait for memory");
    assert_eq!(driver.document().selection.line, Some(1));
    driver.click_on("Go to: The slowest wave has more work than the rest");
    assert_eq!(driver.document().target.map(|wave| wave.0), Some(1));
    assert_eq!(driver.open_panels(), ["compute-unit", "findings"]);
    assert_eq!(
        fixture
            .run("render TRACE --view findings -o findings.png --size 800x600")
            .status,
        Some(0)
    );
}
