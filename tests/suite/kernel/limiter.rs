//! The limiter, the pipes, the advice and the trip through a loop, on kernels made to order.

use serde_json::{Value, json};
use wavelens::panels::thread::iteration::IterationPanel;
use wavelens::trace::Span;
use wavelens::trace::thread::PipeOptions;

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{found, picked};

const PROGRAM: [&str; 12] = [
    "s_nop 0",
    "buffer_load_dwordx4 v[0:3], v4, s[4:7], 0 offen",
    "buffer_load_ushort v0, v4, s[4:7], 0 offen",
    "scratch_load_dword v0, off, off offset:4",
    "s_waitcnt vmcnt(0)",
    "ds_read_b128 v[0:3], v4",
    "ds_bpermute_b32 v0, v1, v2",
    "s_waitcnt vmcnt(0) lgkmcnt(0)",
    "v_mfma_f32_16x16x16_f16 a[0:3], v[0:1], v[2:3], a[0:3]",
    "v_add_f32 v0, v0, v1",
    "s_barrier",
    "s_cbranch_scc1 65524",
];

type Steps = Vec<[i64; 3]>;

const HEAD: [i64; 3] = [1, 0, 4];
const MFMA: [i64; 3] = [9, 12, 16];
const ADD: [i64; 3] = [10, 0, 4];
const BACK: [i64; 3] = [12, 0, 4];

fn wait(cycles: i64) -> [i64; 3] {
    [5, cycles, cycles]
}

/// A hundred iterations.
fn looping(parts: &[&[[i64; 3]]]) -> Steps {
    [&[HEAD][..], &parts.concat(), &[BACK]].concat().repeat(100)
}

/// Every SIMD holds one of each wave.
fn kernel(waves: &[Steps]) -> Fixture {
    Fixture::of_waves(
        &PROGRAM,
        &Vec::from_iter(waves.iter().flat_map(|wave| vec![wave.clone(); 4])),
    )
}

fn report(waves: &[Steps]) -> Value {
    kernel(waves).json("report TRACE")
}

fn advice(report: &Value, id: &str) -> String {
    let finding = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .find(|finding| finding["id"] == id);
    finding.unwrap_or_else(|| panic!("no {id} in {report:#}"))["advice"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn each_cause_is_named_where_it_takes_the_time() {
    for (kind, body) in [
        ("matrix", looping(&[&[MFMA; 12]])),
        ("valu", looping(&[&[ADD; 48]])),
        ("memory_latency", looping(&[&[[2, 0, 4], wait(600), ADD]])),
        ("memory_issue", looping(&[&[[2, 300, 304], ADD]])),
        ("lds", looping(&[&[[6, 100, 104], ADD]])),
        ("scalar", looping(&[&[[1, 0, 200], ADD]])),
        ("barrier", looping(&[&[[11, 200, 200], ADD]])),
        ("launch", vec![HEAD, ADD]),
    ] {
        assert_eq!(report(&[body])["limiter"]["kind"], kind);
    }
}

#[test]
fn a_kernel_near_its_limit_is_told_so() {
    let fixture = kernel(&[looping(&[&[ADD; 48]])]);
    let report = fixture.json("report TRACE");
    assert_contains(
        report["limiter"]["evidence"].as_str().unwrap(),
        "Bound by the vector ALU: 96% busy in the main loop, and 96% in all. It is near its limit: \
         at best 1.04 times faster with the same instructions.",
    );
    assert_eq!(report["limiter"]["headroom"], 1.04);
    assert!(!report["findings"].to_string().contains("matrix"));
    assert!(
        fixture
            .run("report TRACE")
            .stdout
            .starts_with("Bound by the vector ALU")
    );
    assert_eq!(
        fixture.json("summary TRACE")["pipes"]["valu"],
        json!({"instructions": 19_200, "busy_cycles": 76_800, "busy_percent": 96.0})
    );
    Driver::roomy(&fixture).assert_shows(&["Bound by the vector ALU: 96% busy"]);
}

#[test]
fn waiting_while_another_wave_keeps_the_pipe_busy_is_no_finding() {
    let waiting = looping(&[&[[2, 0, 4], wait(188)]]);
    let covered = report(&[waiting.clone(), looping(&[&[MFMA; 12]])]);
    assert_eq!(covered["limiter"]["kind"], "matrix");
    assert_eq!(found(&covered), json!([]));
    assert_eq!(
        found(&report(&[waiting.clone(), waiting]))[0],
        json!(["memory_waits", 94])
    );
}

#[test]
fn a_barrier_is_explained_by_what_the_late_wave_does() {
    let early = looping(&[&[ADD, [11, 404, 404]]]);
    let late = looping(&[&[[2, 0, 4], wait(400), [11, 4, 4]]]);
    let report = Fixture::of_waves(&PROGRAM, &[early.clone(), early.clone(), early, late])
        .json("report TRACE");
    assert_eq!(report["limiter"]["kind"], "memory_latency");
    assert_contains(
        report["limiter"]["evidence"].as_str().unwrap(),
        "the late waves are in waits for memory (100%)",
    );
}

#[test]
fn advice_asks_only_for_what_the_code_does_not_do() {
    let stalling_at = |line| {
        advice(
            &report(&[looping(&[&[[line, 300, 304], ADD]])]),
            "memory_issue_stalls",
        )
    };
    assert_contains(&stalling_at(3), "buffer_load_ushort moves 2 bytes a lane");
    assert_contains(&stalling_at(2), "wide already");
    assert!(!stalling_at(2).contains("can move"));
    assert_contains(&stalling_at(6), "points to bank conflicts: pad");
    let back_to_back = report(&[looping(&[&[[6, 28, 32]; 8]])]);
    assert!(
        !back_to_back["findings"]
            .to_string()
            .contains("pad or swizzle")
    );
    let late = report(&[looping(&[&[[2, 0, 4], wait(600)], &[ADD; 50]])]);
    assert_contains(
        &advice(&late, "memory_waits"),
        "The wait comes 4 cycles after the costliest one, and lasts 600. An iteration has 212 cycles of other work",
    );
    let early = report(&[looping(&[&[[2, 0, 4]], &[ADD; 50], &[wait(600)]])]);
    assert_contains(
        &advice(&early, "memory_waits"),
        "most of an iteration already",
    );
}

#[test]
fn a_long_wait_for_two_counters_is_not_blamed_on_the_lds() {
    let report = report(&[looping(&[&[[2, 0, 4], [7, 0, 4], [8, 900, 900]]])]);
    assert_contains(
        report["findings"][0]["evidence"].as_str().unwrap(),
        "They wait longest for buffer_load_dwordx4",
    );
}

#[test]
fn a_comparison_tells_a_larger_tile_from_spills() {
    let small = kernel(&[looping(&[&[[2, 0, 4], wait(200)], &[MFMA; 4]])]);
    let explain = |other: &Fixture| {
        small
            .run(&format!("diff TRACE {} --by loop", other.folder.display()))
            .stderr
    };
    let large = kernel(&[looping(&[&[[2, 0, 4], wait(200)], &[MFMA; 8]])]);
    assert_contains(&explain(&large), "from 32 to 64, as with a larger tile");
    assert!(!explain(&large).contains("spills"));
    let spilling = kernel(&[looping(&[&[[2, 0, 4], [4, 0, 4], wait(600)], &[MFMA; 4]])]);
    assert_contains(
        &explain(&spilling),
        "The spills and reloads of an iteration go from 0 to 1",
    );
    assert!(!explain(&spilling).contains("tile"));
    assert_eq!(spilling.json("report TRACE")["findings"][0]["id"], "spills");
    let pairs = small.json(&format!("diff TRACE {} --by loop", large.folder.display()));
    assert_eq!(
        picked(
            &pairs,
            "cycles_per_iteration_a cycles_per_iteration_b matrix_instructions_a matrix_instructions_b"
        ),
        json!([[276, 340, 4, 8]])
    );
}

#[test]
fn a_trip_shows_the_bubble_and_what_the_other_wave_does_in_it() {
    let computing = looping(&[&[[2, 0, 4], wait(100), [9, 0, 4], [10, 0, 12]]]);
    let stalled = vec![[6, 12_396, 12_400]];
    let fixture = kernel(&[computing, stalled]);
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Iteration");
    let iteration = driver
        .panel::<IterationPanel>()
        .iteration
        .latest()
        .unwrap()
        .clone()
        .unwrap();
    assert_eq!((iteration.trips, iteration.cycles.median), (4 * 99, 128));
    let starts = Vec::from_iter(
        iteration
            .lines
            .iter()
            .map(|line| (line.row, line.start.median, line.held)),
    );
    assert_eq!(
        starts,
        [
            (1, 0, 0),
            (2, 4, 16),
            (5, 8, 0),
            (9, 108, 16),
            (10, 112, 4),
            (12, 124, 0)
        ]
    );
    assert_eq!(iteration.beside.bubbles[0].cycles, 0..108);
    driver.assert_shows(&["Its longest bubble is 108 cycles, while the wave is mostly at s_waitcnt (line 5) and the other waves are in the LDS (100%)."]);
}

#[test]
fn the_matrix_lane_has_the_true_length_of_an_mfma() {
    let thread = Fixture::of_waves(&PROGRAM, &[vec![[9, 0, 4], [1, 0, 100]]]).open();
    let trace = &thread.trace;
    let root = thread.details.pipe_roots[&PipeOptions::default()][0];
    let mut lengths = Vec::new();
    trace.for_each_event(root, Span::ALL, &mut |_, event| {
        lengths.extend((event.name == 9).then_some(event.duration.0))
    });
    assert_eq!(lengths, [16]);
}
