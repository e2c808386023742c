//! `trim`, and Save Trace Selection.

use std::path::Path;

use rusqlite::Connection;
use serde_json::json;

use crate::support::database::{ORIGIN, SCHEMA_4, facts_of, holds};
use crate::support::driver::Driver;
use crate::support::fixture::{Fixture, column};

fn texts(path: &Path, query: &str) -> Vec<String> {
    Connection::open(path)
        .unwrap()
        .prepare(query)
        .unwrap()
        .query_map([], |row| row.get(0))
        .unwrap()
        .map(Result::unwrap)
        .collect()
}

#[track_caller]
fn assert_trims(fixture: &Fixture, input: &str, range: &str) {
    let ran = fixture.run(&format!("trim {input} --range {range} -o out.db"));
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    // A track's name depends on what other tracks there are.
    let list = |line: &str| {
        let rows = fixture.json(line);
        ["name", "domain", "start_ns", "end_ns"].map(|key| column(&rows, key))
    };
    assert_eq!(
        list("events out.db --sort name"),
        list(&format!("events {input} --range {range} --sort name")),
        "{input} {range}"
    );
    assert_eq!(
        texts(&fixture.path("out.db"), "PRAGMA foreign_key_check"),
        [""; 0]
    );
    assert_eq!(fixture.json("info out.db")["warnings"], json!([]));
}

#[test]
fn a_trimmed_database_reopens_with_exactly_the_events_of_the_range() {
    let fixture = Fixture::new();
    // A sampled frame whose sample lies outside it, and an instant.
    fixture.rocpd(&format!(
        "INSERT INTO rocpd_sample@ VALUES (4, 1, {ORIGIN} + 150000, 6), (5, 1, {ORIGIN} + 240000, NULL);"
    ));
    fixture.add_set("four.db", "_a", SCHEMA_4);
    for range in ["..", "150us..240us", "240us..460us", "950us.."] {
        assert_trims(&fixture, "db/t.db", range);
        assert_trims(&fixture, "db/four.db", range);
    }
    fixture.rpd("");
    ["..", "250..1300", "1400.."]
        .into_iter()
        .for_each(|range| assert_trims(&fixture, "db/t.rpd", range));
}

#[test]
fn it_keeps_tables_views_and_what_hangs_on_its_events_and_no_more() {
    let fixture = Fixture::new();
    let input = fixture.rocpd("CREATE INDEX by_start ON rocpd_region@ (start);");
    let out = fixture.path("out.db");
    let schema = "SELECT sql FROM sqlite_master ORDER BY name";
    let whole = texts(&input, schema);
    fixture.sql("t.db", "CREATE TABLE roc_optiq_cache (id)");
    assert_trims(&fixture, "db/t.db", "200us..450us");
    assert_eq!(texts(&out, schema), whole);
    assert!(holds(&out, "numBlocks") && !holds(&out, "=SUM(A1)"));
    assert!(
        facts_of(&fixture.open_database(&out), "hipLaunchKernel")
            .contains(&"Arguments/numBlocks: 64".to_owned())
    );
    assert_eq!(
        column(&fixture.json("counters out.db"), "max"),
        json!([300.0, 7.0])
    );
}

#[test]
fn several_databases_become_one_merged_file() {
    let fixture = Fixture::new();
    fixture.add_set("1.db", "_a", "");
    fixture.add_set("2.db", "_b", "UPDATE rocpd_info_process@ SET pid = 5000;");
    assert_trims(&fixture, "db", "..100us");
    assert_eq!(
        texts(
            &fixture.path("out.db"),
            "SELECT '' || count(*) FROM rocpd_region"
        ),
        ["6"]
    );
}

#[test]
fn it_never_replaces_its_input_and_leaves_nothing_when_it_fails() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture
        .run("trim db/t.db --range ..1us -o db/../db/t.db")
        .assert_refused(1, "never writes to");
    fixture
        .run("trim db/t.db --range 5ms..6ms -o out.db")
        .assert_refused(1, "outside the trace");
    fixture
        .run("trim demo --range ..1ms -o out.db")
        .assert_refused(1, "no database");
    assert!(!fixture.path("out.db").exists());
    assert_eq!(fixture.json("info db/t.db")["events"], 13);
}

#[test]
fn the_window_saves_the_marked_range() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture);
    driver.use_menu("Edit", "Save Trace Selection…");
    driver.assert_shows(&["Mark a time range first"]);
    driver.click_on("Close");
    driver.mark_range(500, 590);
    driver.use_menu("Edit", "Save Trace Selection…");
    driver.give_path(&fixture.path("part.db"));
    driver.assert_shows(&["Saved part.db"]);
    assert_eq!(
        column(&fixture.json("events part.db"), "duration_ns"),
        json!([900_000, 100_000, 30_000])
    );
}
