//! Arguments as columns, in filters, groups and SQL.

use serde_json::{Value, json};

use crate::support::fixture::{Fixture, column};
use crate::support::kineto::Kineto;
use crate::support::runs::picked;

fn fixture_with(all_arguments: impl IntoIterator<Item = Value>) -> Fixture {
    let mut trace = Kineto::default();
    for (arguments, nth) in all_arguments.into_iter().zip(0..) {
        trace.add(
            "cpu_op",
            &format!("op{nth}"),
            [10 * nth, 10 * nth + 5],
            arguments,
        );
    }
    let fixture = Fixture::new();
    // Indented, as a script may have saved it.
    fixture.put("t.json", format!("{:#}", trace.json()));
    fixture
}

fn ask(fixture: &Fixture, words: &[&str]) -> Value {
    let output = fixture
        .command()
        .args(words)
        .args(["--format", "json"])
        .output()
        .unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn mixed() -> Fixture {
    fixture_with([
        json!({"Input Dims": [[2, 3], []], "size": 10, "rate (GB/s)": 0.5}),
        json!({"Input Dims": [[2, 3], []], "size": "300"}),
        json!({"Input Dims": [[4]], "size": -1, "note": "a \"b\", c"}),
        json!({}),
    ])
}

#[test]
fn a_filter_reaches_every_kind_of_argument() {
    let fixture = mixed();
    for (filter, names) in [
        ("args.size > 5", json!(["op0", "op1"])),
        ("args.size = -1", json!(["op2"])),
        ("args.input_dims = '[[2, 3], []]'", json!(["op0", "op1"])),
        ("args.INPUT_DIMS like '%4%'", json!(["op2"])),
        ("args.rate_gb_s < 1", json!(["op0"])),
        ("args.note = 'a \"b\", c'", json!(["op2"])),
        ("args.absent > 0", json!([])),
    ] {
        assert_eq!(
            column(
                &ask(&fixture, &["events", "t.json", "--where", filter]),
                "name"
            ),
            names,
            "{filter}"
        );
    }
}

#[test]
fn events_group_and_sort_by_an_argument() {
    let fixture = mixed();
    let groups = fixture.json("events t.json --group-by args.input_dims --sort args.input_dims");
    assert_eq!(
        picked(&groups, "args.input_dims calls"),
        json!([[null, 1], ["[[2, 3], []]", 2], ["[[4]]", 1]])
    );
    let sorted = fixture.json("events t.json --sort args.size");
    assert_eq!(column(&sorted, "args.size"), json!([null, -1, 10, "300"]));
}

#[test]
fn sql_has_arguments_as_a_table_and_as_a_function() {
    let fixture = mixed();
    let joined =
        "SELECT name, value FROM events JOIN arguments USING (id) WHERE key = 'size' ORDER BY 1";
    let called =
        "SELECT name, arg(id, 'size') AS value FROM events WHERE value NOT NULL ORDER BY 1";
    for query in [joined, called] {
        assert_eq!(
            picked(&ask(&fixture, &["sql", "t.json", query]), "name value"),
            json!([["op0", 10], ["op1", "300"], ["op2", -1]])
        );
    }
}

#[test]
fn events_with_more_layouts_than_get_columns_keep_their_arguments() {
    let fixture = fixture_with((0..1500).map(|nth| json!({format!("key{nth}"): nth})));
    let query =
        "SELECT count(*) AS n, sum(value) AS total FROM arguments WHERE key = 'key' || value";
    assert_eq!(
        picked(&ask(&fixture, &["sql", "t.json", query]), "n total"),
        json!([[1500, 1500 * 1499 / 2]])
    );
}

#[test]
fn a_slice_has_the_arguments_of_its_begin_and_of_its_end() {
    let fixture = Fixture::new();
    let events = json!([
        {"ph": "B", "name": "a", "pid": 1, "tid": 1, "ts": 1, "args": {"first": 1}},
        {"ph": "E", "pid": 1, "tid": 1, "ts": 2, "args": {"last": 2}},
    ]);
    fixture.put("t.json", events.to_string());
    let rows = ask(
        &fixture,
        &["sql", "t.json", "SELECT key, value FROM arguments"],
    );
    assert_eq!(
        picked(&rows, "key value"),
        json!([["first", 1], ["last", 2]])
    );
}
