//! Each limiter and each rule, on a planted fault and a near miss.

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::fixture::{Fixture, column};
use crate::support::runs::{found, picked};
use crate::support::workloads::{CU_CYCLES, Launch};

fn report(launch: Launch) -> Value {
    let fixture = Fixture::new();
    fixture.workload("w", &[launch]);
    fixture.json("report w")
}

fn idle_but(counters: &[(&'static str, f64)]) -> Launch {
    Launch::idle("k").with(counters)
}

/// Without that of the limiter.
fn faults(launch: Launch) -> Value {
    let all = found(&report(launch));
    all.as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding[0] != "limiter")
        .cloned()
        .collect()
}

#[test]
fn the_fullest_unit_limits_a_kernel_and_else_its_launch_or_its_waits() {
    let waiting = ("SQ_WAIT_ANY", 8e7);
    for (launch, kind) in [
        (Launch::gemm(), json!("matrix")),
        (
            Launch::gemm().with(&[("SQ_ACTIVE_INST_VALU", 0.8 * CU_CYCLES)]),
            json!("valu"),
        ),
        (
            idle_but(&[("SQ_ACTIVE_INST_SCA", 0.7 * CU_CYCLES)]),
            json!("scalar"),
        ),
        (
            idle_but(&[("SQ_LDS_IDX_ACTIVE", 0.7 * CU_CYCLES)]),
            json!("lds"),
        ),
        (
            idle_but(&[("TCP_TOTAL_CACHE_ACCESSES_sum", 0.7 * CU_CYCLES)]),
            json!("l1"),
        ),
        (idle_but(&[("TCP_TCC_READ_REQ_sum", 2e7)]), json!("l2")),
        (
            idle_but(&[("TCC_EA0_RDREQ_sum", 6e6), waiting]),
            json!("hbm"),
        ),
        (
            idle_but(&[("TA_TA_BUSY_sum", 0.9 * CU_CYCLES), waiting]),
            json!("memory_issue"),
        ),
        (
            idle_but(&[("TCC_EA0_RDREQ_sum", 4e6), waiting]),
            json!("latency"),
        ),
        (idle_but(&[waiting]).taking(4000), json!("launch")),
        (
            Launch {
                grid: 4096,
                ..idle_but(&[waiting])
            },
            json!("launch"),
        ),
        (
            idle_but(&[("SQ_ACTIVE_INST_VALU", 0.5 * CU_CYCLES)]),
            Value::Null,
        ),
        (
            idle_but(&[("SQ_ACTIVE_INST_VALU", 0.3 * CU_CYCLES), waiting]).taking(30_000),
            Value::Null,
        ),
    ] {
        assert_eq!(report(launch)["limiter"]["kind"], kind);
    }
    let limiter = &report(Launch::gemm())["limiter"];
    assert_eq!(limiter["headroom"], 1.33);
    assert_contains(
        limiter["evidence"].as_str().unwrap(),
        "gemm: Bound by the matrix pipe: 75% busy",
    );
}

#[test]
fn a_kernel_that_uses_next_to_nothing_is_promised_no_speedup() {
    let report = report(idle_but(&[("SQ_WAIT_ANY", 8e7)]));
    let evidence = report["limiter"]["evidence"].as_str().unwrap();
    assert_contains(evidence, "No pipe or bandwidth is at even 1% of its peak.");
    assert!(!evidence.contains("times faster"), "{evidence}");
}

#[test]
fn waiting_is_no_verdict_while_a_unit_was_not_measured() {
    let mut launch = idle_but(&[("SQ_WAIT_ANY", 8e7)]);
    launch.counters.remove("TCC_EA0_RDREQ_sum");
    let report = report(launch);
    assert!(report["limiter"].is_null());
    assert_contains(&report["notes"].to_string(), "others were not measured");
}

#[test]
fn each_rule_finds_its_fault_and_passes_over_a_near_miss() {
    let accesses = |each: f64| {
        idle_but(&[
            ("TCP_TOTAL_CACHE_ACCESSES_sum", each * 1e5),
            ("TA_TA_BUSY_sum", 0.8 * CU_CYCLES),
        ])
    };
    let conflicts = |share: f64| {
        idle_but(&[
            ("SQ_LDS_IDX_ACTIVE", 0.8 * CU_CYCLES),
            ("SQ_LDS_BANK_CONFLICT", share * 0.8 * CU_CYCLES),
        ])
    };
    let waiting = || idle_but(&[("SQ_WAIT_ANY", 8e7)]);
    let hits = |hits: f64| {
        idle_but(&[
            ("TCC_EA0_RDREQ_sum", 5_325_000.0),
            ("TCC_HIT_sum", hits),
            ("TCC_MISS_sum", 100.0 - hits),
        ])
    };
    let lanes = |lanes: f64| {
        idle_but(&[
            ("SQ_ACTIVE_INST_VALU", 0.8 * CU_CYCLES),
            ("SQ_THREAD_CYCLES_VALU", lanes * 0.8 * CU_CYCLES),
        ])
    };
    for (faulty, near_miss, expected) in [
        (
            accesses(64.0),
            accesses(20.0),
            json!([["uncoalesced_access", 60]]),
        ),
        (
            conflicts(0.5),
            conflicts(0.08),
            json!([["bank_conflicts", 40]]),
        ),
        (
            Launch {
                vgprs: 256,
                ..waiting()
            },
            Launch {
                vgprs: 96,
                ..waiting()
            },
            json!([["low_occupancy", 60]]),
        ),
        (
            Launch {
                lds_bytes: 65_536,
                ..waiting()
            },
            Launch {
                vgprs: 256,
                ..Launch::gemm()
            },
            json!([["low_occupancy", 70]]),
        ),
        (
            Launch {
                grid: 76 * 256,
                ..waiting()
            },
            Launch {
                grid: 200 * 256,
                ..waiting()
            },
            json!([["small_grid", 75]]),
        ),
        (
            Launch {
                scratch_bytes: 400,
                ..waiting()
            },
            Launch {
                scratch_bytes: 16,
                ..waiting()
            },
            json!([["spills", 80]]),
        ),
        (hits(25.0), hits(60.0), json!([["poor_hit_rate", 48]])),
        (
            hits(0.0),
            hits(0.0).with(&[("SQ_INSTS_VMEM", 131_072.0)]),
            json!([["poor_hit_rate", 64]]),
        ),
        (lanes(16.0), lanes(60.0), json!([["idle_lanes", 60]])),
    ] {
        assert_eq!(faults(faulty), expected);
        assert_eq!(faults(near_miss), json!([]), "{expected}");
    }
}

#[test]
fn the_demo_has_a_kernel_for_each_of_its_faults() {
    let report = Fixture::new().json("report demo --workload demo");
    assert_eq!(
        picked(&report["kernels"], "limiter"),
        json!([
            ["matrix"],
            ["latency"],
            ["lds"],
            ["l1"],
            ["hbm"],
            ["launch"]
        ])
    );
    let ids = column(&report["findings"], "id").to_string();
    for id in [
        "bank_conflicts",
        "uncoalesced_access",
        "spills",
        "low_occupancy",
    ] {
        assert_contains(&ids, id);
    }
}
