//! `hotspot`, `summary` and `counters`, hidden and memory latency, against figures worked out by
//! hand.

use serde_json::json;
use wavelens::analysis::thread::memory_latency::memory_latencies;
use wavelens::trace::thread::Subset;

use crate::support::assert_contains;
use crate::support::fixture::{FIRST_WAVE, Fixture, column};
use crate::support::runs::picked;

#[test]
fn hotspot_bins_lines_and_counts_waves_whole() {
    let fixture = Fixture::new();
    let bin = |first: u32, last: u32, cycles: u64| json!({"first_line": first, "last_line": last, "cycles": cycles});
    assert_eq!(
        fixture.json("hotspot TRACE --bins 3"),
        json!([bin(0, 2, 816), bin(3, 5, 288), bin(6, 6, 400)])
    );
    assert_eq!(
        column(&fixture.json("hotspot TRACE"), "cycles"),
        json!([0, 16, 800, 224, 32, 32, 400])
    );
    assert_eq!(
        fixture.json("hotspot TRACE --bins 1 --range 440..601"),
        json!([bin(0, 6, 2 * 376)])
    );
    assert_eq!(
        fixture.json("hotspot TRACE --bins 2 --first-line 2 --last-line 4"),
        json!([bin(2, 3, 1024), bin(4, 4, 32)])
    );
    fixture
        .run("hotspot TRACE --first-line 7")
        .assert_refused(1, "lines 0 to 6");
    fixture
        .run("hotspot TRACE --bins 0")
        .assert_refused(2, "--bins");
    // A stall past the duration is drawn, so it counts.
    fixture.edit(FIRST_WAVE, |file| {
        file["wave"]["instructions"][0][2] = json!(9)
    });
    assert_eq!(fixture.json("hotspot TRACE")[1], bin(1, 1, 21));
}

#[test]
fn summary_without_activity_counters_names_the_option() {
    let fixture = Fixture::new();
    assert_eq!(
        picked(
            &json!([fixture.json("summary TRACE")]),
            "idle stall issue utilization"
        ),
        json!([[128, 960, 544, null]])
    );
    assert_contains(&fixture.run("summary TRACE").stderr, "--att-activity 10");
}

#[test]
fn summary_sets_each_pipe_against_the_busy_cycles() {
    let summary = Fixture::new().with_activity().json("summary TRACE");
    assert_eq!([&summary["period"], &summary["busy_cycles"]], [100, 400]);
    assert_eq!(
        summary["utilization"],
        json!({"MFMA": 15.0, "VALU": 30.0, "LDS": 10.0})
    );
    // Both CUs are at their highest at 1100.
    assert_eq!(
        summary["peak"],
        json!({"MFMA": 25.0, "VALU": 40.0, "LDS": 15.0})
    );
}

#[test]
fn counters_lists_both_banks_under_their_whole_names() {
    let rows = Fixture::new().with_activity().json("counters TRACE");
    let row = |name: &str, track: &str| {
        let found = rows
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["name"] == name && row["track"] == track)
            .unwrap();
        ["unit", "samples", "min", "max", "mean"]
            .map(|key| found[key].to_string())
            .join(" ")
    };
    assert_eq!(rows.as_array().unwrap().len(), 9);
    assert_eq!(
        row("SQ_ACTIVE_INST_VALU", "SE 0 CU 2"),
        "\"count\" 2 10.0 30.0 20.0"
    );
    assert_eq!(
        row("SQ_INSTS_SALU:4", "SE 0 CU 1"),
        "\"count\" 1 7.0 7.0 7.0"
    );
}

#[test]
fn latency_is_hidden_by_the_work_of_other_waves_on_the_simd() {
    let fixture = Fixture::new();
    let beside = "se0_sm0_sl1_wv0.json";
    // Two additions queue up into one run of 100 cycles, 60 of them within the first wave's wait.
    let tokens = json!([[1152, 6, 0, 50, 4], [1160, 6, 0, 50, 4]]);
    fixture.write(
        beside,
        &json!({"wave": {"begin": 1152, "end": 1210, "instructions": tokens}}),
    );
    fixture.edit("filenames.json", |it| {
        it["wave_filenames"] = json!({"0": {"0": {"0": {"0": [FIRST_WAVE]}, "1": {"0": [beside]}}}})
    });
    // The run also covers the 40 cycles that the MFMA stalls. Its own 3/4 share of the vector pipe
    // hides none of its issue.
    assert_eq!(
        fixture.json("summary TRACE --hidden")["hidden"],
        json!({"idle": 0, "stall": 100, "issue": 0})
    );
}

#[test]
fn memory_latency_follows_the_level_of_operations_in_flight() {
    let program = [
        "buffer_load v0",
        "buffer_load v1",
        "v_nop",
        "v_nop",
        "v_nop",
        "buffer_load v2",
    ];
    // The loads of 1100 and 1200 are seen to have finished at 1240 and, once samples stop, at 1320.
    let levels = [(1120, 1), (1160, 1), (1200, 2), (1240, 1), (1280, 1)];
    let rows = levels.map(|(time, level)| json!([time, level, 0, 0, 0, 1, 0]));
    let fixture = Fixture::running(9, &program).with_counters(&["SQ_INST_LEVEL_VMEM"], json!(rows));
    let latencies = memory_latencies(&fixture.open(), Subset::ALL);
    assert_eq!(
        [1, 2, 6].map(|line| latencies.get(&line).map(|it| it.mean)),
        [Some(120.0), Some(100.0), None]
    );
    assert!((latencies[&1].error - 40.0 / 3_f64.sqrt() / 0.1).abs() < 1e-9);
}

#[test]
fn render_draws_each_view_differently() {
    let fixture = Fixture::new().with_activity().with_inlined_source();
    let views = "compute-unit utilization global hotspot wave-states occupancy dispatches counters summary explorer flame";
    let draw = |view: &str| {
        let ran = fixture.run(&format!(
            "render TRACE --view {view} --range 100..900 --size 900x600 -o view.png"
        ));
        assert_eq!(ran.status, Some(0), "{}", ran.stderr);
        let picture = image::open(fixture.root.path().join("view.png")).unwrap();
        picture.crop_imm(220, 170, 660, 180).into_bytes()
    };
    assert_eq!(
        views
            .split(' ')
            .map(draw)
            .collect::<std::collections::BTreeSet<_>>()
            .len(),
        11
    );
}
