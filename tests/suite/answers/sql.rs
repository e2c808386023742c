//! `sql` and the Query tab.

use std::sync::Arc;

use serde_json::{Value, json};
use wavelens::analysis::sql::SqlTables;
use wavelens::trace::Progress;

use crate::support::driver::Driver;
use crate::support::fixture::{Fixture, Ran};
use crate::support::runs::picked;

fn run(fixture: &Fixture, path: &str, query: &str) -> Ran {
    fixture
        .command()
        .args(["sql", path, query, "--format", "json"])
        .output()
        .unwrap()
        .into()
}

fn rows(fixture: &Fixture, path: &str, query: &str) -> Value {
    let ran = run(fixture, path, query);
    serde_json::from_str(&ran.stdout).unwrap_or_else(|_| panic!("{}", ran.stderr))
}

#[test]
fn the_tables_hold_what_the_commands_print() {
    let fixture = Fixture::new().with_csv_run().with_csv_samples();
    fixture.rocpd("");
    let events = "SELECT name, domain, track, start_ns, end_ns, duration_ns FROM events ORDER BY start_ns, track DESC";
    assert_eq!(
        rows(&fixture, "db/t.db", events),
        fixture.json("events db/t.db")
    );
    assert_eq!(
        rows(
            &fixture,
            "db/t.db",
            "SELECT avg(value) AS mean FROM counters WHERE name = 'Power'"
        ),
        json!([{"mean": 200.0}])
    );
    assert_eq!(
        rows(
            &fixture,
            "prof",
            "SELECT stall, sum(samples) AS samples FROM samples GROUP BY 1 ORDER BY 2 DESC"
        ),
        fixture.json("samples prof --by stall")
    );
    for table in ["isa", "waves"] {
        assert_eq!(
            rows(&fixture, "run", &format!("SELECT * FROM {table}")),
            fixture.json(&format!("{table} run"))
        );
    }
    let joined = rows(
        &fixture,
        "run",
        "SELECT line, sum(duration) AS latency FROM tokens JOIN isa USING (line) GROUP BY 1",
    );
    assert_eq!(
        picked(&joined, "line latency").as_array().unwrap()[..],
        picked(&fixture.json("isa run"), "line latency")
            .as_array()
            .unwrap()[1..]
    );
    assert_eq!(
        rows(&fixture, "run", "SELECT count(*) AS n, 2 AS n FROM events;"),
        json!([{"n": 0, "n:2": 2}])
    );
}

#[test]
fn queries_have_statistics_and_maths() {
    let fixture = Fixture::new();
    let statistics = "WITH t(x) AS (VALUES (7), (1), (NULL), (1), (3), (13), (5)) \
        SELECT median(x) AS m, percentile(x, 90) AS p, percentile(x, 100) AS top, round(stddev(x), 3) AS s, median(NULL) AS none FROM t";
    assert_eq!(
        rows(&fixture, "run", statistics),
        json!([{"m": 4.0, "p": 10.0, "top": 13.0, "s": 4.561, "none": null}])
    );
    let maths = "SELECT sqrt(9) AS a, log(2, 8) AS b, pow(2, 10) AS c, ceil(1.2) AS d, floor(9007199254740993) AS e, ln(0) AS f";
    assert_eq!(
        rows(&fixture, "run", maths),
        json!([{"a": 3.0, "b": 3.0, "c": 1024.0, "d": 2.0, "e": 9_007_199_254_740_993_u64, "f": null}])
    );
    run(&fixture, "run", "SELECT percentile(hits, 101) FROM isa")
        .assert_refused(1, "from 0 to 100");
    run(&fixture, "run", "SELECT median(text) FROM isa")
        .assert_refused(1, "text in place of a number");
}

#[test]
fn no_query_writes_or_attaches() {
    let fixture = Fixture::new();
    for query in [
        "ATTACH 'made.db' AS other",
        "VACUUM INTO 'made.db'",
        "CREATE TABLE made (x)",
        "DELETE FROM events",
        "PRAGMA writable_schema = 1",
        "SELECT 1; ATTACH 'made.db' AS other",
        "SELECT load_extension('made.db')",
    ] {
        assert_eq!(run(&fixture, "run", query).status, Some(1), "{query}");
        assert!(!fixture.path("made.db").exists(), "{query}");
    }
    run(&fixture, "run", "SELECT typo FROM isa").assert_refused(1, "isa (line, text,");
}

const ENDLESS: &str =
    "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n";

#[test]
fn an_endless_query_stops_when_it_is_cancelled() {
    let trace: Arc<dyn SqlTables> = Arc::new(Fixture::new().open());
    let progress = Arc::<Progress>::default();
    progress.cancel();
    assert_eq!(
        wavelens::analysis::sql::query(&trace, ENDLESS, None, &progress)
            .err()
            .unwrap(),
        "The query was cancelled."
    );
}

#[test]
fn the_query_tab_leads_to_the_timeline_and_can_cancel() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture);
    driver.click_tab("Query");
    driver.enter(
        "SQL",
        "SELECT name, track, start_ns FROM events WHERE name = 'hipMalloc'",
    );
    driver.click(driver.rect_holding("hipMalloc | Thread").center());
    assert_eq!(driver.system().details().unwrap().name, "hipMalloc");

    driver.retype("SQL", ENDLESS);
    driver.harness.key_press(egui::Key::Enter);
    driver.harness.run_steps(3);
    // Settling waits for every job, and so would hang if the query ran on.
    driver.click_on("Cancel");
    driver.assert_shows(&["Run", "TABLES"]);
}

#[test]
fn every_lookup_of_a_join_finds_a_number_that_is_stored_as_text() {
    let fixture = Fixture::new();
    let trace = json!([{"ph": "X", "name": "5", "pid": 1, "tid": 1, "ts": 0, "dur": 1}]);
    std::fs::write(fixture.root.path().join("five.json"), trace.to_string()).unwrap();
    let query = "WITH k(x) AS MATERIALIZED (VALUES (5), (5), (5)) \
        SELECT count(*) AS n FROM k CROSS JOIN events ON name = CAST(x AS INTEGER)";
    assert_eq!(rows(&fixture, "five.json", query), json!([{"n": 3}]));
}

#[test]
fn a_join_through_an_index_equals_one_without() {
    let fixture = Fixture::new();
    let count = |join: &str| {
        rows(
            &fixture,
            "run",
            &format!(
                "SELECT count(*) AS n, sum(b.stall) AS stall FROM tokens a JOIN tokens b ON {join}"
            ),
        )
    };
    for join in [
        "a.line = b.line AND a.type = b.type",
        "a.line = b.line OR a.time = b.time",
        "a.line * 1.0 = b.line",
        "lower(a.type) = b.type COLLATE NOCASE",
    ] {
        // A unary plus keeps SQLite from using an index.
        assert_eq!(
            count(join),
            count(&join.replace("a.", "+a.").replace("b.", "+b.")),
            "{join}"
        );
        assert!(count(join)[0]["n"].as_u64() > Some(36));
    }
}
