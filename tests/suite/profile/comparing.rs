//! Two profiles, two workloads, or two kernels of one.

use serde_json::json;

use crate::support::assert_contains;
use crate::support::fixture::Fixture;
use crate::support::runs::picked;
use crate::support::workloads::Launch;

fn before_and_after() -> Fixture {
    let fixture = Fixture::new();
    fixture.workload("all/a", &[Launch::gemm(), Launch::idle("old").taking(1000)]);
    let slower = Launch::gemm()
        .taking(120_200)
        .with(&[("TCC_MISS_sum", 9e5)]);
    fixture.workload("all/b", &[slower, Launch::idle("new").taking(1000)]);
    fixture
}

#[test]
fn metrics_are_ranked_by_their_change_and_a_limit_is_held_against_the_time() {
    let fixture = before_and_after();
    for sides in ["all/a all/b", "all", "all --workload a --workload b"] {
        let metrics = fixture.json(&format!("diff {sides} --by metric"));
        assert_eq!(
            picked(&metrics, "metric value_a value_b")[0],
            json!(["l2_hit_rate", 90.0, 50.0])
        );
        let ran = fixture.run(&format!("diff {sides} --fail-above 19"));
        assert_eq!(ran.status, Some(3));
        assert_contains(&ran.stderr, "Kernel time grew by 20.0%");
        assert_eq!(
            fixture.run(&format!("diff {sides} --fail-above 21")).status,
            Some(0)
        );
    }
    assert_contains(
        &fixture.run("diff all --kernel gemm").stderr,
        "from 100 µs to 120 µs",
    );
    assert_eq!(
        picked(&fixture.json("diff all"), "calls_a calls_b"),
        json!([[1, 1], [1, 0], [0, 1]])
    );
    assert_eq!(
        picked(&fixture.json("diff all --pair old=new"), "name name_b")[1],
        json!(["old", "new"])
    );
}

#[test]
fn a_profile_has_no_steps_to_name() {
    let fixture = before_and_after();
    for command in ["report all/a", "diff all", "diff all/a all/b"] {
        fixture
            .run(&format!("{command} --step train"))
            .assert_refused(
                1,
                "--step is for system traces, and this is a counter profile",
            );
    }
}

#[test]
fn two_kernels_of_one_profile_compare() {
    let fixture = before_and_after();
    let ran = fixture.run("diff all/a --pair gemm=old");
    assert_contains(
        &ran.stderr,
        "The time of a dispatch goes from 100 µs to 1.00 µs",
    );
    assert_contains(&ran.stdout, "mfma_utilization");
    fixture
        .run("diff all/a")
        .assert_refused(1, "Name a second profile");
    fixture
        .run("diff all all/b")
        .assert_refused(1, "Choose one workload");
    fixture
        .run("diff all/a TRACE")
        .assert_refused(1, "One is a counter profile and the other a thread trace");
}

#[test]
fn a_profile_that_lost_rows_gives_no_verdict() {
    let fixture = before_and_after();
    let text = std::fs::read_to_string(fixture.path("all/b/MI300/pmc_perf.csv")).unwrap();
    fixture.put("all/b/MI300/pmc_perf.csv", &text[..text.len() - 30]);
    let ran = fixture.run("diff all/a all/b --fail-above 50");
    assert_eq!(ran.status, Some(1));
    assert_contains(&ran.stderr, "no verdict");
}
