//! Metrics, peaks and ceilings against figures worked out by hand.

use std::sync::Arc;

use serde_json::{Value, json};
use wavelens::analysis::profile::{Metrics, Per, built_in_text};
use wavelens::trace::profile::{Dispatch, RecordedMachine, Recording, Subject};

use crate::support::assert_contains;
use crate::support::fixture::Fixture;
use crate::support::runs::picked;
use crate::support::workloads::{Launch, MI300X};

fn with_gemm() -> Fixture {
    let fixture = Fixture::new();
    fixture.workload("w", &[Launch::gemm(), Launch::gemm()]);
    fixture
}

fn row(fixture: &Fixture, arguments: &str, metric: &str) -> Value {
    fixture.json(&format!("metrics {arguments} --metric {metric}"))[0].clone()
}

#[test]
fn the_headline_metrics_follow_their_formulas() {
    let fixture = with_gemm();
    assert_eq!(
        fixture.metrics("w", "flops_mfma_bf16 flops_valu_f32 flops_total"),
        json!([512_000.0, 1600.0, 513_600.0])
    );
    assert_eq!(
        fixture.metrics("w", "mfma_utilization valu_utilization occupancy"),
        json!([75.0, 20.0, 2000.0])
    );
    assert_eq!(
        fixture.metrics("w", "hbm_read_bandwidth hbm_write_bandwidth intensity_hbm"),
        json!([928.0, 160.0, 472.059])
    );
    assert_eq!(
        fixture.metrics(
            "w",
            "l1_hit_rate l2_hit_rate l2_bandwidth lds_bank_conflicts"
        ),
        json!([75.0, 90.0, 512.0, null])
    );
    assert_eq!(
        row(&fixture, "w", "flops_mfma_bf16")["peak"]
            .as_f64()
            .unwrap()
            .round(),
        1_307_443.0
    );
}

#[test]
fn counters_are_added_up_before_they_are_divided() {
    let fixture = Fixture::new();
    fixture.workload("w", &[Launch::gemm(), Launch::gemm().taking(300_000)]);
    assert_eq!(fixture.metrics("w", "flops_mfma_bf16"), json!([256_000.0]));
    assert_eq!(
        fixture.metrics("w --dispatch 0", "flops_mfma_bf16"),
        json!([512_000.0])
    );
    let rows = fixture.json("metrics w --by dispatch --metric mean_time");
    assert_eq!(
        picked(&rows, "dispatch value"),
        json!([[0, 100.0], [1, 300.0]])
    );
    fixture
        .run("metrics w --dispatch 7")
        .assert_refused(1, "There is no dispatch 7");
    fixture
        .run("metrics w --kernel softmax")
        .assert_refused(1, "No kernel's name holds softmax");
}

#[test]
fn counts_are_normalised_and_rates_are_not() {
    let fixture = with_gemm();
    for (per, accesses) in [
        ("dispatch", 1.6e6),
        ("wave", 24.414),
        ("cycle", 8.0),
        ("second", 1.6e10),
    ] {
        assert_eq!(
            fixture.metrics(&format!("w --per {per}"), "l1_accesses l1_bandwidth"),
            json!([accesses, 2048.0])
        );
    }
    assert_eq!(
        row(&fixture, "w --per wave", "l2_reads")["unit"],
        "requests/wave"
    );
}

#[test]
fn a_missing_counter_is_not_zero_and_its_option_is_named() {
    let fixture = with_gemm();
    let latency = row(&fixture, "w", "fabric_read_latency");
    assert!(latency["value"].is_null());
    assert_contains(
        latency["note"].as_str().unwrap(),
        "rocprofv3 --pmc TCC_EA0_RDREQ_LEVEL_sum`",
    );
    assert_eq!(
        row(&fixture, "w", "lds_bank_conflicts")["note"],
        "Its divisor is 0."
    );
}

#[test]
fn matrix_work_of_a_type_that_was_not_counted_leaves_no_total() {
    let fixture = Fixture::new();
    let types = ["F64", "F32", "F16", "I8"]
        .map(|name| (&*format!("SQ_INSTS_VALU_MFMA_{name}").leak(), 0.0));
    let with_bf16 = |count| {
        Launch::gemm()
            .with(&types)
            .with(&[("SQ_INSTS_MFMA", 1e6), ("SQ_INSTS_VALU_MFMA_BF16", count)])
    };
    fixture.workload("fp8", &[with_bf16(0.0)]);
    fixture.workload("bf16", &[with_bf16(1e6)]);
    assert_eq!(
        fixture.metrics("fp8", "flops_total intensity_hbm mfma_utilization"),
        json!([null, null, 75.0])
    );
    assert_eq!(fixture.metrics("bf16", "flops_total"), json!([513_600.0]));
}

#[test]
fn what_the_profiler_got_wrong_about_the_gpu_is_corrected_and_said() {
    let fixture = with_gemm();
    let header =
        "gpu_model,gpu_arch,chip_id,cu_per_gpu,max_sclk,max_mclk,hbm_bw,num_xcd,compute_partition";
    for (recorded, gpu, dies, bandwidth, note) in [
        (
            "MI300,gfx942,29861,304,2100,1500,768.0,1,SPX",
            "MI325X",
            8,
            json!(6000.0),
            "gives 1 as the number of XCDs",
        ),
        (
            "MI300X_A1,gfx942,,304,2100,1500,768.0,8,SPX",
            "MI325X",
            8,
            json!(6000.0),
            "gives 768 GB/s",
        ),
        (
            "MI300X_A1,gfx942,,80,0,1300,,4,SPX",
            "MI308X",
            4,
            json!(5325.0),
            "1420 MHz of the data sheet",
        ),
        (
            "MI300X_A1,gfx942,29857,38,2100,1300,,8,CPX",
            "MI300X",
            1,
            json!(5325.0),
            "a partition of an MI300X",
        ),
        (
            "MI350P,gfx950,30120,128,2200,2200,,4,SPX",
            "MI350P",
            4,
            Value::Null,
            "",
        ),
        (
            "mi200,gfx90a,,110,1700,1600,1638.4,,",
            "MI250X (one die)",
            1,
            json!(1638.0),
            "",
        ),
    ] {
        fixture.put("w/MI300/sysinfo.csv", format!("{header}\n{recorded}\n"));
        assert_eq!(
            picked(&fixture.json("info w")["workloads"], "gpu xcds"),
            json!([[gpu, dies]])
        );
        assert_eq!(
            row(&fixture, "w", "hbm_bandwidth")["peak"],
            bandwidth,
            "{recorded}"
        );
        assert_eq!(
            fixture.metrics("w", "occupancy"),
            json!([250.0 * f64::from(dies)])
        );
        assert_contains(&fixture.run("metrics w").stderr, note);
    }
}

#[test]
fn a_gpu_without_a_table_gets_no_formula_of_another() {
    let fixture = with_gemm();
    fixture.put("w/MI300/sysinfo.csv", MI300X.replace("gfx942", "gfx1151"));
    assert_eq!(
        fixture.metrics("w", "mean_time valu_utilization"),
        json!([100.0, null])
    );
    assert_contains(&fixture.run("metrics w").stderr, "no table of metrics");
}

#[test]
fn ceilings_are_measured_unless_the_benchmark_reached_half_of_a_matrix_peak() {
    let fixture = with_gemm();
    let ceiling = |name: &str| {
        let roofline = fixture.json("roofline w");
        let found = roofline["ceilings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|ceiling| ceiling["name"] == name)
            .unwrap();
        json!([found["value"].as_f64().unwrap().round(), found["source"]])
    };
    assert_eq!(ceiling("HBM"), json!([5325.0, "specification"]));
    fixture.put("w/MI300/roofline.csv", "device,HBMBw,HBMBwLow,MFMABF16Flops,MFMAF16Flops,L2Bw\n0,2176,1,600000,1100000,0\n1,9,9,9,9,9\n");
    assert_eq!(ceiling("HBM"), json!([2176.0, "measured"]));
    assert_eq!(ceiling("Matrix FP16"), json!([1_100_000.0, "measured"]));
    assert_eq!(
        ceiling("Matrix BF16"),
        json!([1_307_443.0, "specification"])
    );
    assert_eq!(ceiling("L2"), json!([34_406.0, "specification"]));
    assert_eq!(
        fixture.json("roofline w")["points"][0]["percent_of_roof"],
        50.0
    );
}

#[test]
fn users_add_and_replace_metrics_and_hear_of_their_faults() {
    let fixture = with_gemm();
    fixture.put("own.txt", "\u{feff}# Mine\r\nmisses := TCC_MISS_sum / PER ; lines/PER ; 4e5 ; Of L2.\r\nl2_hit_rate := first(NOTHING, misses / 1000)\n");
    assert_eq!(
        fixture.metrics("w --define own.txt", "misses l2_hit_rate"),
        json!([100_000.0, 100.0])
    );
    assert_eq!(
        row(&fixture, "w --define own.txt", "misses")["percent_of_peak"],
        25.0
    );
    for (text, fault) in [
        ("a := 1 +", "line 1, column 9: expected"),
        (
            "\na := b\nb := 2 * a",
            "line 3, column 10: a depends on itself",
        ),
        (
            "a := 1 ; µs ; sum[x]",
            "line 1, column 15: a profile's counters are totals",
        ),
        ("a = 1", "line 1, column 1: expected `name :="),
    ] {
        fixture.put("own.txt", text);
        fixture
            .run("metrics w --define own.txt")
            .assert_refused(1, fault);
    }
}

#[test]
fn the_built_in_tables_have_no_fault_and_explain_each_metric() {
    for architecture in ["gfx908", "gfx90a", "gfx942", "gfx950"] {
        let recording = Recording {
            dispatches: vec![Dispatch::default()],
            ..Recording::default()
        };
        let machine = RecordedMachine {
            architecture: architecture.to_owned(),
            ..RecordedMachine::default()
        };
        let workload = Arc::new(recording.into_workload(String::new(), machine.checked()));
        // As a user's text, every line is checked.
        let metrics = Metrics::new(workload.clone(), &built_in_text(&workload));
        assert_eq!(metrics.faults, []);
        assert!(metrics.list.len() > 55);
        let readings = metrics.read(Subject::default(), Per::Dispatch);
        for metric in &metrics.list {
            assert!(
                metric.meaning.ends_with('.') && !metric.unit(Per::Wave).is_empty(),
                "{}",
                metric.name
            );
            // A name that no table defines would pass for a counter, and those are in capitals.
            let note = readings.why_empty(metric);
            let option = note
                .split('`')
                .nth(1)
                .unwrap_or_default()
                .replace("rocprofv3 --pmc", "")
                .replace("_sum", "");
            assert_eq!(
                option,
                option.to_uppercase(),
                "{architecture} {}",
                metric.name
            );
        }
    }
}

#[test]
fn sql_and_stats_read_a_profile() {
    let fixture = Fixture::new();
    fixture.workload(
        "w",
        &[
            Launch::gemm(),
            Launch::idle("copy").taking(50_000),
            Launch::gemm().taking(150_000),
        ],
    );
    assert_eq!(
        picked(&fixture.json("stats w"), "name calls total_ns min_ns"),
        json!([
            ["gemm(float*, int)", 2, 250_000, 100_000],
            ["copy", 1, 50_000, 50_000]
        ])
    );
    let query = "SELECT k.limiter, c.value, count(*) n FROM kernels k JOIN counter_totals c ON c.kernel = k.name \
        JOIN dispatches d ON d.kernel = k.name WHERE c.name = 'TCC_HIT_sum' AND k.calls = 2";
    let output = fixture
        .command()
        .args(["sql", "w", query, "--format", "csv"])
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(output.stdout).unwrap().lines().nth(1),
        Some("matrix,1800000.0,2")
    );
    fixture.run("events w").assert_refused(
        1,
        "is a counter profile, and this command is for system traces",
    );
    fixture
        .run("report w --range 1..2")
        .assert_refused(1, "has no timeline");
    fixture
        .run("report w -o w/MI300/page.html")
        .assert_refused(1, "never writes to");
}
