//! GPU time, and each rule on a run where it fires and on a near miss.

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{HEALTHY, Run, Shape, found, picked};

/// Compute 10..110 and 400..500, a collective 60..160, a copy 140..200, and a fill 200..210.
fn mixed() -> Run {
    let mut run = Run::default();
    run.range("step", [0, 450])
        .range("forward", [5, 100])
        .kernel("gemm", [10, 110])
        .kernel("ncclAllReduceKernel", [60, 160]);
    run.call("hipMemcpyAsync", [120, 121])
        .copy_to_host([140, 200])
        .kernel("__amd_rocclr_fillBufferAligned", [200, 210]);
    run.range("load", [220, 320])
        .call("hipStreamSynchronize", [330, 360])
        .launch(390)
        .work("gemm", [400, 500], HEALTHY);
    run
}

#[test]
fn the_four_parts_add_up_and_a_range_clips_them() {
    let fixture = Fixture::new();
    let keys = "agent span_ns compute_ns communication_ns copy_ns idle_ns";
    mixed().write(&fixture, "prof");
    assert_eq!(
        picked(&fixture.json("report prof")["gpu_time"], keys),
        json!([["GPU 0", 490_000, 200_000, 50_000, 50_000, 190_000]])
    );
    let part = fixture.json("report prof --range 100us..450us");
    assert_eq!(
        picked(&part["gpu_time"], keys),
        json!([["GPU 0", 350_000, 60_000, 50_000, 50_000, 190_000]])
    );
}

#[test]
fn idle_time_falls_to_the_innermost_call_and_work_to_its_ranges() {
    let report = mixed().report();
    let idle = json!([
        ["load", 100_000, 0],
        ["step", 59_000, 9000],
        ["hipStreamSynchronize", 30_000, 0],
        ["hipLaunchKernel", 1000, 0]
    ]);
    assert_eq!(
        picked(&report["idle"], "name idle_ns after_launch_ns"),
        idle
    );
    assert_eq!(
        picked(&report["gaps"], "during next start_ns duration_ns"),
        json!([["load", "gemm", 210_000, 190_000]])
    );
    assert_eq!(
        picked(&report["ranges"], "name launches gpu_ns inclusive_ns"),
        json!([
            ["forward", 2, 200_000, 200_000],
            ["step", 3, 170_000, 370_000]
        ])
    );
}

#[test]
fn gpu_time_agrees_with_a_count_of_microseconds() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut run = Run::default();
    let mut busiest = [3; 3000];
    for _ in 0..150 {
        let start = random.i64(10..2900);
        let part = random.usize(..3);
        let times = [start, start + random.i64(1..60)];
        match part {
            2 => run.launch(5).copy_to_host(times),
            _ => run.kernel(["k", "ncclKernel"][part], times),
        };
        (times[0]..times[1])
            .for_each(|time| busiest[time as usize] = part.min(busiest[time as usize]));
    }
    let used = &busiest[busiest.iter().position(|&it| it < 3).unwrap()
        ..=busiest.iter().rposition(|&it| it < 3).unwrap()];
    let report = run.report();
    let counted = [0, 1, 2, 3].map(|part| 1000 * used.iter().filter(|&&it| it == part).count());
    assert_eq!(
        picked(
            &report["gpu_time"],
            "compute_ns communication_ns copy_ns idle_ns"
        ),
        json!([counted])
    );
    assert_eq!(
        report["idle"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["idle_ns"].as_u64().unwrap() as usize)
            .sum::<usize>(),
        counted[3]
    );
}

/// Twenty kernels of `length`, and after each a gap of 100 that `fill` may put calls into.
fn with_gaps(length: i64, fill: impl Fn(&mut Run, i64)) -> Value {
    let mut run = Run::default();
    for start in (0..20).map(|nth| 10 + nth * (length + 100)) {
        fill(run.kernel("k", [start, start + length]), start + length);
    }
    found(&run.report())
}

#[test]
fn short_kernels_are_launch_bound_and_longer_ones_wait_for_the_host() {
    assert_eq!(with_gaps(20, |_, _| {}), json!([["launch_bound", 83]]));
    assert_eq!(with_gaps(30, |_, _| {}), json!([["host_work", 75]]));
    assert_eq!(with_gaps(3000, |_, _| {}), json!([]));
}

#[test]
fn synchronising_costs_only_while_the_gpu_idles() {
    assert_eq!(
        with_gaps(400, |run, end| _ =
            run.call("hipDeviceSynchronize", [end - 300, end + 98])),
        json!([["synchronisation", 19]])
    );
    assert_eq!(
        with_gaps(400, |run, end| _ =
            run.call("hipDeviceSynchronize", [end - 300, end + 2])),
        json!([["host_work", 19]])
    );
}

#[test]
fn queued_work_blames_no_host() {
    let mut run = Run::default();
    run.call("hipGraphLaunch", [1, 5]);
    (0..20).for_each(|nth| _ = run.work("k", [10 + 50 * nth, 50 + 50 * nth], HEALTHY));
    let report = run.call("hipDeviceSynchronize", [6, 1000]).report();
    assert_eq!(
        (
            found(&report),
            picked(&report["idle"], "idle_ns after_launch_ns")
        ),
        (json!([]), json!([[190_000, 190_000]]))
    );
}

#[test]
fn allocations_count_inside_the_loop_and_not_before_it() {
    let allocating = |until: i64| {
        with_gaps(400, move |run, end| {
            _ = run.call(
                if end < until {
                    "hipMalloc"
                } else {
                    "hipEventRecord"
                },
                [end, end + 99],
            )
        })
    };
    assert_eq!(
        allocating(i64::MAX),
        json!([["allocations_in_loop", 15], ["runtime_calls", 4]])
    );
    assert_eq!(allocating(2000), json!([["runtime_calls", 19]]));
}

#[test]
fn copies_and_collectives_count_where_no_kernel_covers_them() {
    let report = |start: i64| {
        let mut run = Run::default();
        run.kernel("k", [10, 510])
            .launch(1)
            .copy_to_host([start, start + 300])
            .kernel("ncclKernel", [start + 300, start + 500]);
        found(&run.report())
    };
    assert_eq!(
        [report(510), report(20)],
        [
            json!([["exposed_copies", 30], ["exposed_communication", 20]]),
            json!([])
        ]
    );
}

#[test]
fn an_outlier_is_one_among_calls_of_its_grid_and_kind_of_launch() {
    let report = |call: &str, shape: Shape| {
        let mut run = Run::of_lengths("k", [100; 19]);
        found(
            &run.call(call, [1900, 1901])
                .work("k", [1910, 3010], shape)
                .report(),
        )
    };
    assert_eq!(
        report("hipLaunchKernel", HEALTHY),
        json!([["outlier_calls", 33]])
    );
    assert_eq!(
        [
            report("hipLaunchKernel", [40_960, 0, 0, 32]),
            report("hipGraphLaunch", HEALTHY)
        ],
        [json!([]), json!([])]
    );
    assert_eq!(
        found(&Run::of_lengths("k", [100, 1000].repeat(10)).report()),
        json!([])
    );
}

fn of_one_kernel(name: &str, shape: Shape) -> Value {
    Run::default()
        .launch(1)
        .work(name, [10, 110], shape)
        .report()
}

#[test]
fn a_small_grid_counts_unless_kernels_run_side_by_side() {
    assert_eq!(
        found(&of_one_kernel("k", [76, 0, 0, 32])),
        json!([["small_grid", 75]])
    );
    assert_eq!(found(&of_one_kernel("k", [160, 0, 0, 32])), json!([]));
    let mut run = Run::default();
    run.launch(1)
        .work("k", [10, 110], [76, 0, 0, 32])
        .work("k", [20, 120], [76, 0, 0, 32]);
    assert_eq!(found(&run.report()), json!([]));
}

#[test]
fn scratch_counts_from_a_size_on() {
    assert_eq!(
        [64, 48].map(|bytes| found(&of_one_kernel("k", [4096, 0, bytes, 32]))),
        [json!([["scratch", 100]]), json!([])]
    );
}

#[test]
fn registers_and_lds_limit_the_occupancy() {
    for (shape, share, cause) in [
        ([4096, 0, 0, 176], 75, "at least 176 VGPRs allow 2 of 8"),
        ([4096, 40_960, 0, 32], 88, "40.0 KiB of LDS allow 1 of 8"),
        // Three would fit, but each takes whole blocks of 512 bytes.
        ([4096, 21_800, 0, 32], 75, "21.3 KiB of LDS allow 2 of 8"),
    ] {
        let report = of_one_kernel("k", shape);
        assert_eq!(found(&report), json!([["low_occupancy", share]]));
        assert_contains(report["findings"][0]["evidence"].as_str().unwrap(), cause);
    }
    for (name, shape) in [
        ("k", [4096, 0, 0, 168]),
        ("k", [4096, 20_480, 0, 32]),
        ("k", [608, 0, 0, 256]),
        ("Cijk_Alik", [4096, 0, 0, 256]),
    ] {
        assert_eq!(found(&of_one_kernel(name, shape)), json!([]), "{shape:?}");
    }
}

#[test]
fn what_the_trace_cannot_tell_is_not_blamed() {
    let fixture = Fixture::new();
    let mut run = Run::default();
    run.work("k", [10, 110], HEALTHY)
        .work("k", [210, 310], HEALTHY)
        .write(&fixture, "kernels");
    assert_eq!(
        found(&fixture.json("report kernels")),
        json!([["unexplained_idle", 33]])
    );

    let report = Run::default()
        .launch(1)
        .copy_to_host([10, 20])
        .launch(400)
        .copy_to_host([500, 510])
        .report();
    assert_eq!(found(&report), json!([]));
    assert_contains(
        report["notes"][0].as_str().unwrap(),
        "No kernels were traced",
    );

    Run::default()
        .kernel("k", [10, 110])
        .write(&fixture, "passes/a/host");
    Run::default()
        .kernel("k", [9010, 9110])
        .write(&fixture, "passes/b/host");
    let report = fixture.json("report passes");
    assert_eq!(found(&report), json!([]));
    assert_eq!(
        picked(&report["gpu_time"], "span_ns idle_ns"),
        json!([[200_000, 0]])
    );
    assert_contains(
        report["notes"][0].as_str().unwrap(),
        "gaps between two processes",
    );
}

#[test]
fn samples_give_stall_reasons_and_idle_lanes() {
    let report = |stalled: usize, mask: u64| {
        let fixture = Fixture::new();
        Run::of_lengths("k", [100]).write(&fixture, "prof");
        let row = |nth: usize| {
            if nth < stalled {
                format!("20000,{mask},1,s_waitcnt,a.hip:4,0,WAITCNT\n")
            } else {
                format!("20000,{mask},1,v_add,a.hip:5,1,NONE\n")
            }
        };
        let header = "Sample_Timestamp,Exec_Mask,Dispatch_Id,Instruction,Instruction_Comment,Wave_Issued_Instruction,Stall_Reason\n";
        fixture.put(
            "prof/7_pc_sampling_stochastic.csv",
            header.to_owned() + &String::from_iter((0..100).map(row)),
        );
        fixture.json("report prof")
    };
    let fired = report(60, 0xffff);
    assert_eq!(
        found(&fired),
        json!([["stall_reason", 60], ["idle_lanes", 30]])
    );
    assert_contains(
        fired["findings"][0]["evidence"].as_str().unwrap(),
        "s_waitcnt (a.hip:4)",
    );
    assert_eq!(found(&report(9, u64::MAX >> 16)), json!([]));
}

#[test]
fn the_planted_faults_of_the_demos_are_found() {
    let fixture = Fixture::new();
    assert_eq!(
        fixture.run("generate train.db --events 25000").status,
        Some(0)
    );
    let report = fixture.json("report train.db");
    assert_eq!(
        picked(&report["findings"], "id"),
        json!([["straggler"], ["exposed_communication"], ["host_work"]])
    );
    assert_eq!(report["ranks"][0]["rank"], "Process 4120");
    assert_eq!(
        fixture.json("report demo")["loads"][0]["source"],
        "/synthetic/gemm.hip:17"
    );
}

#[test]
fn the_window_leads_from_a_finding_to_its_place_and_follows_the_range() {
    let fixture = Fixture::new();
    mixed().write(&fixture, "prof");
    let mut driver = Driver::on_file(&fixture, fixture.path("prof"));
    let document = driver.system();
    let ranges = driver.track("GPU 0 · Ranges over Queue 1");
    let mut drawn = Vec::new();
    document
        .system
        .for_each_on(ranges, wavelens::trace::Span::ALL, |id, event, _| {
            drawn.push((
                id.lane,
                document.system.name(event.name),
                event.start.0,
                event.end().0,
            ))
        });
    assert_eq!(
        drawn,
        [
            (0, "step", 10_000, 500_000),
            (1, "forward", 10_000, 160_000)
        ]
    );

    driver.press(&[egui::Key::I]);
    driver.click_on("Go to: The GPU idles while the host does its own work");
    assert_eq!(driver.in_view(), [162, 449]);
    driver.click_tab("GPU Time");
    driver.click_on("Ranges");
    driver.click_on("Sort by With inner ranges");
    assert_eq!(driver.first_cells(), ["step", "forward"]);
    driver.click(driver.rect_holding("step | 3").center());
    assert_eq!(
        driver.system().details().unwrap().event.span.length().0,
        100_000,
        "its longest work"
    );

    let origin = driver.system().system.details.span.start;
    driver
        .session()
        .apply(wavelens::state::system::SystemCommand::SetRange(Some(
            wavelens::trace::Span::new(origin, origin + wavelens::trace::Ticks(50_000)),
        )));
    driver.click_tab("Findings");
    driver.assert_shows(&["No rule finds", "GPU 0: Compute 100.0%"]);
}

#[test]
fn a_copy_to_the_host_falls_to_the_only_gpu_even_if_it_names_none() {
    let fixture = Fixture::new();
    mixed().write(&fixture, "prof");
    let expected = fixture.json("report prof")["gpu_time"].clone();
    let copies = "prof/7_memory_copy_trace.csv";
    fixture.put(
        copies,
        std::fs::read_to_string(fixture.path(copies))
            .unwrap()
            .replace("Agent 1", "Agent 0"),
    );
    assert_eq!(fixture.json("report prof")["gpu_time"], expected);
    assert_contains(
        &fixture.run("report prof --range 300us..310us").stdout,
        "No kernel, instruction or sample was traced here",
    );
}

#[test]
fn copies_that_were_not_traced_are_not_taken_for_waiting() {
    assert_eq!(
        with_gaps(400, |run, end| _ = run.call("hipMemcpy", [end, end + 99])),
        json!([["blocking_copies", 19]])
    );
    assert_eq!(
        with_gaps(400, |run, end| _ = run
            .call("hipMemcpy", [end, end + 99])
            .copy_to_host([end, end + 1])),
        json!([["synchronisation", 19]])
    );
}

#[test]
fn after_long_pauses_the_range_with_most_kernel_time_is_suggested() {
    let report = Run::default()
        .launch(1)
        .copy_to_host([10, 9000])
        .kernel("k", [50_000, 50_500])
        .kernel("k", [90_000, 90_100])
        .report();
    assert_contains(report["notes"][0].as_str().unwrap(), "49999us..50500us");
}
