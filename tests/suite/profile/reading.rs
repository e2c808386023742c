//! The layouts of a workload folder, and joining its passes.

use std::fs;

use proptest::prelude::*;
use serde_json::json;

use crate::support::fixture::Fixture;
use crate::support::runs::picked;
use crate::support::workloads::{HEAD, Launch, MI300X, long, wide};
use crate::support::{assert_contains, gzipped, warnings};

const FIGURES: &str = "flops_total mfma_utilization hbm_bandwidth occupancy";

fn figures_of_gemm() -> serde_json::Value {
    json!([513_600.0, 75.0, 1088.0, 2000.0])
}

fn with_files(files: &[(&str, String)]) -> Fixture {
    let fixture = Fixture::new();
    fixture.put("w/MI300/sysinfo.csv", MI300X);
    for (name, text) in files {
        let bytes = if name.ends_with(".gz") {
            gzipped(text.as_bytes())
        } else {
            text.clone().into_bytes()
        };
        fixture.put(&format!("w/MI300/{name}"), bytes);
    }
    fixture
}

fn without_levels(mut launch: Launch) -> Launch {
    launch.counters.remove("SQ_LEVEL_WAVES_ACCUM");
    launch
}

#[test]
fn every_layout_gives_the_same_figures() {
    let two = [Launch::gemm(), Launch::gemm()];
    let first_version = HEAD
        .replace(
            "Dispatch_ID,Kernel_Name,GPU_ID,Grid_Size,Workgroup_Size",
            "Index,KernelName,gpu-id,grd,wgr",
        )
        .replace("Start_Timestamp,End_Timestamp", "BeginNs,EndNs");
    let plain = two.clone().map(without_levels);
    let level_pass = format!(
        "{HEAD},SQ_CYCLES,SQ_ACCUM_PREV_HIRES\n{},1,4e8\n{},1,4e8\n",
        two[0].head(0),
        two[0].head(1)
    );
    let with_columns = |titles: &str, cells: &str| {
        let text = wide(&plain);
        let (header, rows) = text.split_once('\n').unwrap();
        format!(
            "{header},{titles}\n{}",
            rows.replace('\n', &format!(",{cells}\n"))
        )
    };
    let layouts = [
        vec![
            ("pmc_perf.csv", wide(&plain).replace(HEAD, &first_version)),
            (
                "SQ_LEVEL_WAVES.csv",
                level_pass.replace(HEAD, &first_version),
            ),
        ],
        vec![(
            "pmc_perf.csv",
            with_columns(
                "SQ_IFETCH_LEVEL,SQ_ACCUM_PREV_HIRES,GRBM_GUI_ACTIVE_13,SQ_LEVEL_WAVES,SQ_ACCUM_PREV_HIRES_13,TCC_HIT[0]",
                "0,7,9,0,4e8,1",
            ),
        )],
        vec![
            ("pmc_perf.csv", with_columns("SQ_ACCUM_PREV_HIRES", "7")),
            ("SQ_LEVEL_WAVES.csv", level_pass.clone()),
        ],
        vec![("pmc_perf.csv", long(&two, |_, _| true))],
        vec![
            (
                "results_0.csv.gz",
                long(&two, |_, counter| counter % 2 == 0),
            ),
            (
                "results_1.csv.gz",
                long(&two, |_, counter| counter % 2 == 1),
            ),
        ],
        vec![("pmc_perf.csv", long(&two, |id, counter| counter % 2 == id))],
        vec![(
            "pmc_perf.csv",
            format!(
                "\u{feff}Profile\r\n{}",
                wide(&two)
                    .replace(", ", "~")
                    .replace(',', ";")
                    .replace('~', ", ")
                    .replace('\n', "\r\n")
            ),
        )],
    ];
    for (number, files) in layouts.iter().enumerate() {
        let fixture = with_files(files);
        assert_eq!(
            fixture.metrics("w", FIGURES),
            figures_of_gemm(),
            "layout {number}"
        );
        assert_eq!(
            picked(&fixture.json("stats w"), "calls total_ns"),
            json!([[2, 200_000]]),
            "layout {number}"
        );
        assert_eq!(
            warnings(&fixture.json("info w")),
            json!([]),
            "layout {number}"
        );
    }
}

#[test]
fn times_are_taken_by_dispatch_and_not_by_row() {
    let run = [
        Launch::idle("dropped").taking(7),
        Launch::gemm().taking(50_000),
    ];
    let joined = wide(&run)
        .lines()
        .filter(|line| !line.contains("dropped"))
        .map(|line| format!("{line}\n"))
        .collect::<String>();
    let timed = [run[0].clone(), Launch::gemm()];
    let times = format!("{HEAD}\n{}\n{}\n", timed[0].head(0), timed[1].head(1));
    let fixture = with_files(&[("pmc_perf.csv", joined), ("timestamps.csv", times)]);
    assert_eq!(
        picked(&fixture.json("stats w"), "calls total_ns"),
        json!([[1, 100_000]])
    );
    assert_eq!(fixture.json("info w/MI300/pmc_perf.csv")["kind"], "profile");
}

#[test]
fn passes_that_launch_other_kernels_are_matched_by_order_and_warned_of() {
    let first = [Launch::gemm(), Launch::gemm()];
    let second = [Launch::idle("tuning"), Launch::gemm(), Launch::gemm()];
    let fixture = with_files(&[
        ("results_0.csv", long(&first, |_, counter| counter < 20)),
        ("results_1.csv", long(&second, |_, counter| counter >= 20)),
    ]);
    assert_eq!(fixture.metrics("w", FIGURES), figures_of_gemm());
    assert_eq!(picked(&fixture.json("stats w"), "calls"), json!([[2]]));
    assert_eq!(
        warnings(&fixture.json("info w")),
        json!([["passes_disagree", 2]])
    );
}

#[test]
fn passes_that_differ_in_time_are_noted() {
    let pass = |duration, half| {
        long(&[Launch::gemm().taking(duration)], move |_, counter| {
            counter % 2 == half
        })
    };
    let fixture = with_files(&[
        ("results_0.csv", pass(100_000, 0)),
        ("results_1.csv", pass(200_000, 1)),
    ]);
    assert_contains(
        &fixture.run("metrics w").stderr,
        "gemm takes from 100 µs to 200 µs",
    );
}

#[test]
fn a_kernel_with_too_few_dispatches_for_all_sets_has_empty_metrics() {
    let run = [
        Launch::gemm(),
        Launch::gemm(),
        Launch {
            name: "once".to_owned(),
            ..Launch::gemm()
        },
    ];
    let fixture = with_files(&[(
        "pmc_perf.csv",
        long(&run, |id, counter| counter % 2 == id % 2),
    )]);
    let total = &fixture.json("metrics w --kernel once --metric flops_total")[0];
    assert!(total["value"].is_null());
    assert_contains(
        &fixture
            .run("metrics w --kernel once --metric l2_hit_rate")
            .stdout,
        "too few dispatches",
    );
}

#[test]
fn a_folder_offers_its_workloads_and_opens_beside_a_broken_one() {
    let fixture = Fixture::new();
    fixture.workload("all/a", &[Launch::gemm()]);
    fixture.workload("all/b", &[Launch::gemm().taking(200_000)]);
    fixture.put("all/c/MI300/sysinfo.csv", MI300X);
    let info = fixture.json("info all");
    assert_eq!(picked(&info["workloads"], "name"), json!([["a"], ["b"]]));
    assert_eq!(warnings(&info), json!([["unreadable_file", 1]]));
    assert_contains(
        &fixture.run("stats all").stderr,
        "This is of a. Choose with --workload from a, b.",
    );
    assert_eq!(
        fixture.metrics("all --workload b", "mean_time"),
        json!([200.0])
    );
    fixture
        .run("metrics all --workload z")
        .assert_refused(1, "There are a, b");
    fixture
        .run("info all/c")
        .assert_refused(1, "has no dispatch");
}

#[test]
fn a_cut_or_edited_table_is_counted_or_refused_with_the_cause() {
    let text = wide(&[Launch::gemm(), Launch::gemm()]);
    let fixture = with_files(&[("pmc_perf.csv", text[..text.len() - 40].to_owned())]);
    assert_eq!(warnings(&fixture.json("info w")), json!([["unfit_row", 1]]));
    assert_eq!(fixture.metrics("w", FIGURES), figures_of_gemm());
    fixture.put(
        "w/MI300/pmc_perf.csv",
        wide(&[Launch::gemm()]).replace("4512700137000001", "4.5127E+15"),
    );
    assert_eq!(
        warnings(&fixture.json("info w")),
        json!([["rounded_times", 1], ["without_time", 1]])
    );
    assert_eq!(
        fixture.metrics("w", FIGURES),
        json!([null, 75.0, null, 2000.0])
    );
    for (edited, cause) in [
        (
            text.replace("Kernel_Name", "Name"),
            "lacks the column Kernel_Name",
        ),
        (text.replace('\n', "\r"), "carriage return"),
    ] {
        fs::write(fixture.path("w/MI300/pmc_perf.csv"), edited).unwrap();
        fixture.run("metrics w").assert_refused(1, cause);
    }
}

#[test]
fn the_passes_of_plain_rocprofv3_get_the_metrics_that_their_counters_allow() {
    let fixture = Fixture::new();
    let agents = "Node_Id,Logical_Node_Id,Agent_Type,Cu_Count,Num_Xcc,Max_Engine_Clk_Fcompute,Name,Product_Name\n2,2,GPU,304,8,2100,gfx942,AMD Instinct MI300X\n";
    let header = "Correlation_Id,Dispatch_Id,Agent_Id,Queue_Id,Process_Id,Grid_Size,Kernel_Name,Workgroup_Size,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp";
    for (pass, counters) in [
        (
            1,
            [
                ("GRBM_GUI_ACTIVE", 1_600_000),
                ("SQ_ACTIVE_INST_VALU", 30_400_000),
            ],
        ),
        (2, [("FETCH_SIZE", 100_000), ("TCC_HIT_sum", 3)]),
    ] {
        let start = pass * 1_000_000_000_u64;
        let row = |(name, value): (&str, u64)| {
            format!(
                "1,1,2,1,{pass},65536,add,256,{name},{value},{start},{}\n",
                start + 100_000
            )
        };
        fixture.put(
            &format!("out/pmc_{pass}/{pass}_counter_collection.csv"),
            format!("{header}\n{}", counters.map(row).concat()),
        );
        fixture.put(&format!("out/pmc_{pass}/{pass}_agent_info.csv"), agents);
    }
    assert_eq!(
        fixture.metrics(
            "out",
            "valu_utilization hbm_read_bandwidth workgroups l2_hit_rate"
        ),
        json!([50.0, 1024.0, 256.0, null])
    );
    assert_eq!(fixture.json("info out")["kind"], "system-trace");
    fixture.put(
        "plain/7_kernel_trace.csv",
        "Kind,Agent_Id,Kernel_Name,Start_Timestamp,End_Timestamp\nKERNEL_DISPATCH,2,add,1,2\n",
    );
    fixture
        .run("metrics plain")
        .assert_refused(1, "both a time and counters");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_run_reads_alike_as_a_wide_table_and_as_long_passes(
        run in prop::collection::vec((0..3_usize, 1000..900_000_u64, 0..1_000_000_u32), 1..12),
        passes in 1..4_usize,
    ) {
        let launch = |&(kernel, duration, hits): &(usize, u64, u32)| {
            Launch { name: format!("k{kernel}"), ..Launch::gemm() }.taking(duration).with(&[("TCC_HIT_sum", hits.into())])
        };
        let launches = Vec::from_iter(run.iter().map(launch));
        let pass = |pass: usize| (["results_0.csv", "results_1.csv", "results_2.csv"][pass], long(&launches, |_, counter| counter % passes == pass));
        let of_wide = with_files(&[("pmc_perf.csv", wide(&launches))]).json("metrics w");
        let of_long = with_files(&Vec::from_iter((0..passes).map(pass))).json("metrics w");
        prop_assert_eq!(of_wide, of_long);
    }
}
