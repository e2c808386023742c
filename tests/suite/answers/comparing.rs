//! `diff`, and comparisons in the window.

use serde_json::{Value, json};
use wavelens::state::Request;

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{Run, picked};

/// The GEMM is renamed and 6% slower, and the total grows by 4%.
fn renamed() -> Fixture {
    let fixture = Fixture::new();
    for (folder, name, length) in [
        ("a", "void gemm<1>(int)", 100),
        ("b", "void gemm_transposed<1>(int)", 106),
    ] {
        Run::of_lengths(name, (0..20).map(|nth| length + nth % 3 - 1))
            .kernel("fill", [5000, 6000])
            .write(&fixture, folder);
    }
    fixture
}

#[test]
fn steps_are_named_only_in_system_traces() {
    let fixture = Fixture::new();
    for command in ["report TRACE", "diff TRACE TRACE"] {
        fixture
            .run(&format!("{command} --step train"))
            .assert_refused(1, "--step is for system traces, and this is a thread trace");
    }
}

#[test]
fn a_renamed_kernel_is_suggested_and_fails_once_paired() {
    let fixture = renamed();
    let ran = fixture.run("diff a b --fail-above 5");
    assert_eq!(ran.status, Some(0));
    assert_contains(&ran.stderr, "--pair 'gemm=gemm_transposed'");
    assert_eq!(
        picked(&fixture.json("diff a b"), "calls_a calls_b status")[0],
        json!([0, 20, "came"])
    );

    let rows = fixture.json("diff a b --pair gemm=gemm_transposed");
    let keys = "domain calls_a calls_b total_ns_a total_ns_b median_ns_a median_ns_b significant";
    let [gemm, fill] = [
        json!([
            "kernel", 20, 20, 1_999_000, 2_119_000, 100_000, 106_000, true
        ]),
        json!([
            "kernel", 1, 1, 1_000_000, 1_000_000, 1_000_000, 1_000_000, false
        ]),
    ];
    assert_eq!(picked(&rows, keys).as_array().unwrap()[..2], [gemm, fill]);
    let ran = fixture.run("diff a b --pair gemm=gemm_transposed --fail-above 5");
    assert_eq!((ran.status, ran.stdout.is_empty()), (Some(3), false));
    assert_contains(&ran.stderr, "The median of gemm grew by 6.0%");
    assert_eq!(
        ["a b --fail-above 3", "b a --fail-above 0"]
            .map(|rest| fixture.run(&format!("diff {rest}")).status),
        [Some(3), Some(0)]
    );
    fixture
        .run("diff a b --pair gemm=typo")
        .assert_refused(1, "gemm=typo is not a name of A");
    fixture
        .run("diff a b --pair hipLaunchKernel=fill")
        .assert_refused(1, "joins the domains hip and kernel");
    fixture
        .run("diff a TRACE")
        .assert_refused(1, "cannot be compared");
}

#[test]
fn noise_and_minor_kernels_fail_no_limit() {
    let fixture = Fixture::new();
    for (folder, shift, minor) in [("a", 0, 2), ("b", 10, 4)] {
        let mut run = Run::of_lengths(
            "noisy",
            (0..9).map(|nth| 60 + 10 * nth + if nth == 4 { shift } else { 0 }),
        );
        (0..10).for_each(|nth| _ = run.kernel("minor", [2000 + 10 * nth, 2000 + 10 * nth + minor]));
        run.write(&fixture, folder);
    }
    let rows = picked(
        &fixture.json("diff a b --fail-above 5"),
        "name median_change_percent significant",
    );
    assert_eq!(
        rows.as_array().unwrap()[..2],
        [json!(["noisy", 10.0, false]), json!(["minor", 100.0, true])]
    );
}

fn two_kernels() -> [Fixture; 2] {
    let a = Fixture::of_waves(
        &["buffer_load_dword v0, v1", "s_waitcnt vmcnt(0)", "s_endpgm"],
        &[vec![[1, 0, 4], [2, 92, 92], [3, 0, 4]]],
    );
    let program = [
        "v_mov_b32 v7, 0",
        "buffer_load_dword v9, v12",
        "s_waitcnt vmcnt(1)",
        "s_endpgm",
    ];
    [
        a,
        Fixture::of_waves(
            &program,
            &vec![vec![[1, 0, 4], [2, 0, 4], [3, 98, 98], [4, 0, 4]]; 2],
        ),
    ]
}

#[test]
fn listings_are_aligned_although_registers_differ() {
    let [a, b] = two_kernels();
    let line = format!("diff TRACE {}", b.folder.display());
    let expected = json!([
        [0, 0, 0, 0, 0.0],
        [null, 1, null, 8, 4.0],
        [1, 2, 4, 8, 0.0],
        [2, 3, 92, 196, 6.0],
        [3, 4, 4, 8, 0.0]
    ]);
    assert_eq!(
        picked(
            &a.json(&line),
            "line_a line_b latency_a latency_b wave_change"
        ),
        expected
    );
    assert_eq!(
        picked(&a.json(&format!("{line} --by type")), "type wave_change")[0],
        json!(["IMMED", 6.0])
    );
    assert_eq!(
        [9, 11].map(|limit| a.run(&format!("{line} --fail-above {limit}")).status),
        [Some(3), Some(0)]
    );

    let [a, b] = [Fixture::new(), Fixture::new()];
    b.edit(crate::support::fixture::FIRST_WAVE, |file| {
        file["wave"]["instructions"][0][3] = json!(44)
    });
    assert_eq!(
        a.json(&format!("diff TRACE {} --by source", b.folder.display()))[0]["source"],
        "tiny.hip:1"
    );
}

#[test]
fn the_window_compares_thread_traces() {
    let [a, b] = two_kernels();
    let mut driver = Driver::roomy(&a);
    driver.use_menu("File", "Compare With");
    driver.give_path(&b.folder);
    driver.assert_shows(&["The kernel goes from 100 to 110 cycles (+10.0%)"]);
    driver.click(
        driver
            .rect_holding("2 | s_waitcnt vmcnt(0) | 3 | s_waitcnt vmcnt(1)")
            .center(),
    );
    assert_eq!(driver.document().selection.line, Some(3));
    driver.click_tab("Compute Unit");
    driver.click(driver.rect_holding("This shows B").center());
    assert_eq!(driver.document().thread.wave_count(), 1);
}

#[test]
fn a_project_of_two_runs_opens_as_a_comparison_and_is_saved_as_one() {
    let fixture = renamed();
    fixture.put(
        "both.rpv",
        r#"{"general": {"compare_files": ["a", "b"], "trace_path": "gone"}}"#,
    );
    assert_eq!(fixture.json("diff both.rpv"), fixture.json("diff a b"));
    let mut driver = Driver::on_file(&fixture, fixture.path("both.rpv"));
    assert_eq!(
        driver.shown_tracks()[..2],
        ["A · a · GPU 0 · Queue 1", "B · b · GPU 0 · Queue 1"]
    );
    driver.click(driver.rect_holding("Click to pair them").center());
    driver.assert_shows(&["kernel | gemm | 20 | 20 |", "paired"]);

    let mut driver = driver.opening(Request::Compare(vec![fixture.path("b"), fixture.path("a")]));
    driver.use_menu("File", "Save As");
    driver.give_path(&fixture.path("back.rpv"));
    let saved: Value =
        serde_json::from_slice(&std::fs::read(fixture.path("back.rpv")).unwrap()).unwrap();
    assert_eq!(saved["general"]["compare_files"], json!(["b", "a"]));
}

#[test]
fn a_run_without_kernels_passes_no_limit_unless_it_has_their_statistics() {
    let fixture = renamed();
    Run::default().launch(1).write(&fixture, "calls");
    assert_eq!(fixture.run("diff a calls --fail-above 5").status, Some(1));
    fixture.put(
        "calls/7_kernel_stats.csv",
        "Name,Calls,TotalDurationNs,MinNs,MaxNs\nfill,2,3000000,1,2\n",
    );
    assert_contains(
        &fixture.run("diff a calls --fail-above 5").stderr,
        "from 3.00 ms to 3.00 ms",
    );
}

/// Waves of one length, which run one after the other on one slot.
fn waves_in_a_row(count: i64, cycles: i64) -> Fixture {
    let fixture = Fixture::of_waves(&["s_endpgm"], &[vec![[1, 0, cycles]]]);
    let records = (0..count).flat_map(|nth| {
        [
            [1000 + nth * cycles, 1, 0, 0, 1, 1],
            [1000 + (nth + 1) * cycles, 1, 0, 0, 0, 1],
        ]
    });
    fixture.write(
        "occupancy.json",
        &json!({"0": Vec::from_iter(records), "dispatches": {"1": "kernel"}}),
    );
    fixture
}

#[test]
fn a_kernel_with_fewer_and_longer_waves_is_judged_by_its_own_time() {
    let small_tiles = waves_in_a_row(4, 100);
    let large_tiles = waves_in_a_row(2, 160);
    let faster = small_tiles.run(&format!(
        "diff TRACE {} --fail-above 5",
        large_tiles.folder.display()
    ));
    assert_eq!(faster.status, Some(0));
    assert_contains(&faster.stderr, "from 400 to 320 cycles (-20.0%)");
    assert_eq!(
        large_tiles
            .run(&format!(
                "diff TRACE {} --fail-above 5",
                small_tiles.folder.display()
            ))
            .status,
        Some(3)
    );
}

#[test]
fn thread_traces_that_cannot_tell_give_no_verdict() {
    let whole = waves_in_a_row(4, 100);
    let assert_no_verdict = |other: &Fixture, flags: &str, cause: &str| {
        let ran = whole.run(&format!(
            "diff TRACE {} --fail-above 5{flags}",
            other.folder.display()
        ));
        assert_eq!(ran.status, Some(1), "{cause}");
        assert_contains(&ran.stderr, cause);
    };
    assert_no_verdict(&whole, " --range ..50", "cut to a range");
    let cut = waves_in_a_row(4, 100);
    cut.edit("occupancy.json", |occupancy| {
        occupancy["0"].as_array_mut().unwrap().truncate(5)
    });
    assert_no_verdict(&cut, "", "B ends before its kernel does");
    cut.remove("occupancy.json");
    assert_no_verdict(&cut, "", "B has no occupancy");
}

#[test]
fn fewer_and_longer_calls_that_take_less_time_pass_the_limit() {
    let fixture = Fixture::new();
    Run::of_lengths("gemm", [100; 20]).write(&fixture, "a");
    Run::of_lengths("gemm", [160; 10]).write(&fixture, "b");
    assert_eq!(fixture.run("diff a b --fail-above 5").status, Some(0));
    assert_eq!(fixture.run("diff b a --fail-above 5").status, Some(3));
}

#[test]
fn a_cut_trace_gives_no_verdict() {
    let fixture = Fixture::new();
    for folder in ["whole", "cut"] {
        Run::of_lengths("gemm", [100; 200]).write(&fixture, folder);
    }
    let kernels = std::fs::read(fixture.path("whole/7_kernel_trace.csv")).unwrap();
    fixture.put("cut/7_kernel_trace.csv", &kernels[..kernels.len() - 30]);
    let ran = fixture.run("diff whole cut --fail-above 5");
    assert_eq!(ran.status, Some(1));
    assert_contains(&ran.stderr, "parts of B are lost");
}
