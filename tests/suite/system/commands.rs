//! The commands for system traces, through the executable.

use serde_json::json;

use crate::support::assert_contains;
use crate::support::database::{GEMM, ORIGIN};
use crate::support::fixture::{Fixture, column};

#[test]
fn stats_adds_up_each_name_within_its_domain() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    let expected = "\
domain  name                      calls  total_ns  mean_ns  percent   min_ns   max_ns   stddev_ns
marker  step                          1   900,000  900,000   69.231  900,000  900,000           0
marker  =SUM(A1)                      1   400,000  400,000   30.769  400,000  400,000           0
kernel  void gemm<float>(float*)      2   300,000  150,000   90.909  100,000  200,000  70,710.678
";
    assert_eq!(fixture.run("stats db/t.db --top 3").stdout, expected);
    assert_contains(
        &fixture.run("stats db/t.db --format csv").stdout,
        "\nmarker,'=SUM(A1),1,",
    );
    assert_eq!(
        column(
            &fixture.json("stats db/t.db --range 450us..570us"),
            "total_ns"
        ),
        json!([900_000, 100_000])
    );
}

#[test]
fn events_lists_filters_sorts_and_groups() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    let events = |flags: &str| fixture.json(&format!("events db/t.db {flags}"));
    let first = json!([{
        "name": GEMM, "domain": "kernel", "track": "GPU 0 · Queue 1", "start_ns": ORIGIN + 250_000, "end_ns": ORIGIN + 450_000, "duration_ns": 200_000,
    }]);
    assert_eq!(events("--where domain=kernel --top 1"), first);
    assert_eq!(
        column(&events("--sort duration --reverse --top 2"), "name"),
        json!(["ALLOC REAL", "hipMalloc"])
    );
    assert_eq!(
        column(&events("--range 440us..600us"), "name"),
        json!(["step", GEMM, GEMM, "relu"])
    );
    assert_eq!(
        column(&events("--range 440us..600us --contained"), "name"),
        json!([GEMM, "relu"])
    );
    let groups = events("--group-by domain --sort calls --top 2");
    assert_eq!(
        [column(&groups, "domain"), column(&groups, "total_ns")],
        [json!(["hip", "kernel"]), json!([210_000, 330_000])]
    );
    assert_eq!(events("--range 2s.."), json!([]));
    fixture
        .run("events db/t.db --where speed>1")
        .assert_refused(2, "no column speed");
    fixture
        .run("events db/t.db --group-by domain --sort track")
        .assert_refused(1, "no column track");
}

#[test]
fn generate_writes_exactly_so_many_events_and_they_equal_the_built_in_ones() {
    let fixture = Fixture::new();
    let demo = fixture.json("stats demo");
    let events: u64 = demo
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["calls"].as_u64().unwrap())
        .sum();
    for (name, count) in [("demo.db", events), ("odd.db", 1001), ("one.db", 1)] {
        assert_eq!(
            fixture
                .run(&format!("generate {name} --events {count}"))
                .status,
            Some(0)
        );
        let info = fixture.json(&format!("info {name}"));
        assert_eq!(
            [&info["events"], &info["synthetic"], &info["warnings"]],
            [&json!(count), &json!(true), &json!([])]
        );
    }
    assert_eq!(fixture.json("stats demo.db"), demo);
    fixture
        .run("generate one.db --events 5")
        .assert_refused(1, "exists already");
}

#[test]
fn render_and_bench_take_a_system_trace() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    let render = |flags: &str| {
        assert_eq!(
            fixture
                .run(format!("render db/t.db -o out.png --size 900x600 {flags}").trim_end())
                .status,
            Some(0)
        );
        image::open(fixture.path("out.png")).unwrap().into_rgba8()
    };
    let whole = render("--view timeline");
    assert!(whole == render("") && whole != render("--range 200us..300us"));
    fixture
        .run("render db/t.db -o out.png --view hotspot")
        .assert_refused(1, "This one has timeline");
    fixture
        .run("render TRACE -o out.png --view timeline")
        .assert_refused(1, "is for another kind of trace");
    fixture
        .run("render db/t.db -o out.png --range 5ms..6ms")
        .assert_refused(1, "covers 0..1000000 ns");
    let report = fixture.json("bench --events 20K --size 800x500 --frames 60");
    assert_eq!([&report["items"], &report["tracks"]], [20_000, 44]);
    assert!(
        report["closest_view_ticks"].as_i64().unwrap() < 1_000_000
            && report["query_ms"]["search"].as_f64().unwrap() > 0.0
    );
}
