//! Synthetic ranks with planted offsets and a planted straggler.

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{found, picked};

/// In microseconds, by rank.
const OFFSETS: [i64; 3] = [0, 7_000_000, -2500];

/// Each collective ends at 1000 into its step. Rank 1 joins at 900, and the others at 600.
fn write_rank(fixture: &Fixture, rank: usize, groups: &[&str]) {
    let kernel = |name: &str, start: i64, end: i64, args: Value| json!({"ph": "X", "cat": "kernel", "name": name, "pid": 0, "tid": 0, "ts": 1_000_000 + OFFSETS[rank] + start, "dur": end - start, "args": args});
    let events = groups.iter().zip(0..).flat_map(|(group, step)| {
        let start = 1000 * step;
        let joins = 1000 * step + if rank == 1 { 900 } else { 600 };
        [
            kernel("gemm", start, joins, json!({})),
            kernel(
                "ncclDevKernel_Generic",
                joins,
                start + 1000,
                json!({"Process Group Name": group, "Collective name": "allreduce"}),
            ),
        ]
    });
    // The names of the files are in another order than the ranks.
    fixture.put(
        &format!("job/{}.json", 9 - rank),
        json!({"distributedInfo": {"rank": rank}, "traceEvents": Value::from_iter(events)})
            .to_string(),
    );
}

fn job() -> Fixture {
    let fixture = Fixture::new();
    (0..3).for_each(|rank| write_rank(&fixture, rank, &["0"; 5]));
    fixture
}

#[test]
fn hosts_are_aligned_on_collectives_and_the_straggler_is_named() {
    let fixture = job();
    let report = fixture.json("report job");
    assert_eq!(
        picked(&report["clocks"], "host offset_ns"),
        json!([
            ["Rank 0", 0],
            ["Rank 1", -7_000_000_000_i64],
            ["Rank 2", 2_500_000]
        ])
    );
    let ranks = json!([
        ["Rank 1", 0, 500_000, 5, 3_000_000],
        ["Rank 0", 1_500_000, 500_000, 0, 0],
        ["Rank 2", 1_500_000, 500_000, 0, 0]
    ]);
    assert_eq!(
        picked(
            &report["ranks"],
            "rank waiting_ns transfer_ns times_last caused_waiting_ns"
        ),
        ranks
    );
    assert_eq!(
        picked(&report["collectives"], "name calls straggler"),
        json!([["allreduce", 5, "Rank 1"]])
    );
    assert_eq!(
        found(&report),
        json!([["exposed_communication", 30], ["straggler", 20]])
    );
    assert_eq!(
        fixture.json("info job")["end_ns"],
        8_005_000_000_i64,
        "recorded times stay as they are"
    );
}

#[test]
fn ranks_that_take_turns_at_being_last_have_no_straggler() {
    let fixture = Fixture::new();
    for rank in 0..2 {
        let mut run = crate::support::runs::Run::default();
        (0..4).for_each(|step| {
            _ = run.kernel(
                "ncclKernel",
                [
                    1000 * step + 10 + 900 * ((step + rank) % 2),
                    1000 * step + 1000,
                ],
            )
        });
        run.write(&fixture, &format!("job/{rank}/host"));
    }
    let report = fixture.json("report job");
    assert_eq!(picked(&report["ranks"], "times_last"), json!([[2], [2]]));
    assert!(!found(&report).to_string().contains("straggler"));
}

#[test]
fn differing_counts_match_nothing_and_groups_match_apart() {
    let fixture = job();
    write_rank(&fixture, 2, &["0"; 4]);
    let report = fixture.json("report job");
    assert_contains(
        report["notes"][0].as_str().unwrap(),
        "the counts differ, as Rank 2 has 4 and Rank 0 has 5",
    );
    assert_eq!(
        (&report["ranks"], picked(&report["clocks"], "offset_ns")),
        (&Value::Null, json!([[0], [0], [0]]))
    );

    // Rank 1 shares a group with rank 2 alone.
    [["x", "x", "u"], ["v", "w", "y"], ["x", "x", "y"]]
        .iter()
        .enumerate()
        .for_each(|(rank, groups)| write_rank(&fixture, rank, groups));
    let report = fixture.json("report job");
    assert_eq!(
        picked(&report["collectives"], "group ranks calls"),
        json!([["x", 2, 2], ["y", 2, 1]])
    );
    assert_eq!(report["clocks"][1]["offset_ns"], -7_000_000_000_i64);
}

#[test]
fn an_offset_by_hand_moves_the_host_and_is_saved() {
    let fixture = job();
    let arguments = [
        "report",
        "job",
        "--format",
        "json",
        "--offset",
        "Rank 2=2.55ms",
    ];
    let report: Value =
        serde_json::from_slice(&fixture.command().args(arguments).output().unwrap().stdout)
            .unwrap();
    assert_eq!(
        picked(&report["ranks"], "rank waiting_ns")[2],
        json!(["Rank 2", 1_250_000])
    );

    let mut driver = Driver::on_file(&fixture, fixture.path("job"));
    assert_eq!(
        driver.shown_tracks(),
        [0, 1, 2].map(|rank| format!("Rank {rank} · GPU 0 · Stream 0"))
    );
    driver.click_tab("Ranks");
    driver.click_on("Clocks");
    driver.assert_shows(&["the ends of 5 collectives", "Rank 2 | Rank 2 | 5 | 1.50 ms"]);
    driver.enter("Offset of Rank 2", "2.55 ms");
    driver.assert_shows(&["set by hand", "Rank 2 | Rank 2 | 5 | 1.25 ms"]);
    driver.use_menu("File", "Save As");
    driver.give_path(&fixture.path("job.rpv"));
    driver.use_menu("Edit", "Undo");
    assert_eq!(driver.system().system.details.span.length().0, 5_000_000);
    assert_eq!(
        Driver::on_file(&fixture, fixture.path("job.rpv"))
            .system()
            .system
            .details
            .span
            .length()
            .0,
        5_050_000
    );
}
