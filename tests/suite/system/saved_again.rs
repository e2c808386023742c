//! Files that a program or a spreadsheet has saved again.

use std::fs;

use serde_json::{Value, json};

use crate::support::fixture::Fixture;
use crate::support::profiles::KERNELS;
use crate::support::runs::picked;
use crate::support::warnings;

const COUNTER_COLUMNS: &str =
    "Dispatch_Id,Agent_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp";

fn with_numbers(value: &Value, write: &impl Fn(u64) -> Value) -> Value {
    match value {
        Value::Number(number) => write(number.as_u64().unwrap()),
        Value::Array(items) => items.iter().map(|item| with_numbers(item, write)).collect(),
        Value::Object(members) => Value::from_iter(
            members
                .iter()
                .map(|(key, member)| (key.clone(), with_numbers(member, write))),
        ),
        other => other.clone(),
    }
}

#[test]
fn json_reads_the_same_with_sorted_keys_and_with_other_spellings_of_integers() {
    let fixture = Fixture::new().with_json_run();
    let clean: Value =
        serde_json::from_slice(&fs::read(fixture.path("prof/7_results.json")).unwrap()).unwrap();
    let mut sorted = clean.clone();
    sorted.sort_all_objects();
    let with_points = with_numbers(&clean, &|number| json!(number as f64));
    let in_quotes = with_numbers(&clean, &|number| json!(number.to_string()));
    for variant in [sorted, with_points, in_quotes] {
        fixture.put("again/7_results.json", variant.to_string());
        assert_eq!(
            warnings(&fixture.json("info again")),
            json!([]),
            "{variant}"
        );
        for command in ["events", "samples"] {
            assert_eq!(
                fixture.json(&format!("{command} again")),
                fixture.json(&format!("{command} prof")),
                "{variant}"
            );
        }
    }
}

#[test]
fn counters_keep_their_values_however_a_spreadsheet_writes_them() {
    let tabs = COUNTER_COLUMNS.replace(',', "\t");
    for table in [
        format!(
            "{COUNTER_COLUMNS}\n1,Agent 2,k,WAVES,\"1,234,567.5\",\"1,001\",\"2,002\"\n2,Agent 2,k,WAVES,0.25,\"3,003\",\"4,004\"\n"
        ),
        format!(
            "{tabs}\n1\tAgent 2\tk\tWAVES\t1234567,5\t1001\t2002\n2\tAgent 2\tk\tWAVES\t0,25\t3003\t4004\n"
        ),
        format!(
            "{COUNTER_COLUMNS}\n1,Agent 2,k,WAVES,1234567.5,1001,2002\n2,Agent 2,k,WAVES,0.25,3003,4004\nTotal,,,,1234567.75,,\n"
        ),
    ] {
        let fixture = Fixture::new();
        fixture.put("7_counter_collection.csv", &table);
        let counters = fixture.json("counters 7_counter_collection.csv");
        assert_eq!(
            picked(&counters, "samples min max"),
            json!([[2, 0.25, 1_234_567.5]]),
            "{table}"
        );
        assert_eq!(
            fixture.json("stats 7_counter_collection.csv")[0]["total_ns"],
            2002,
            "{table}"
        );
    }
}

#[test]
fn a_number_that_may_be_either_is_refused_and_an_empty_one_is_not_0() {
    let fixture = Fixture::new();
    fixture.put(
        "t.csv",
        format!(
            "{}\n1\tAgent 2\tk\tWAVES\t1,234\t1001\t2002\n",
            COUNTER_COLUMNS.replace(',', "\t")
        ),
    );
    fixture.run("counters t.csv").assert_refused(1, "1,234");
    fixture.put(
        "t.csv",
        format!("{COUNTER_COLUMNS}\n1,Agent 2,k,WAVES,,1001,2002\n2,Agent 2,k,WAVES,8,3003,4004\n"),
    );
    assert_eq!(
        picked(&fixture.json("counters t.csv"), "samples min"),
        json!([[1, 8.0]])
    );
}

#[test]
fn a_quote_in_a_name_reads_the_same_doubled_or_bare() {
    let fixture = Fixture::new();
    for name in [r#""load<"a", 2>""#, r#""load<""a"", 2>""#] {
        fixture.put("t.csv", KERNELS.replace(r#""sum""#, name));
        assert_eq!(
            fixture.json("events t.csv")[1]["name"],
            r#"load<"a", 2>"#,
            "{name}"
        );
    }
}

#[test]
fn a_kernel_trace_that_lost_a_column_says_which() {
    let fixture = Fixture::new();
    fixture.put(
        "t.csv",
        "Kind,Agent_Id,Queue_Id,Start_Timestamp,End_Timestamp\nKERNEL_DISPATCH,Agent 2,1,11,21\n",
    );
    fixture.run("stats t.csv").assert_refused(1, "Kernel_Name");
    fixture.put(
        "t.csv",
        "Kind,Kernel_Name,Queue_Id,Start_Timestamp,End_Timestamp\nKERNEL_DISPATCH,k,1,11,21\n",
    );
    assert_eq!(
        warnings(&fixture.json("info t.csv")),
        json!([["no_agents", 1]])
    );
}

#[test]
fn an_agent_whose_number_gained_a_point_is_that_agent() {
    let fixture = Fixture::new();
    fixture.put(
        "t.csv",
        KERNELS
            .replacen(r#""Agent 2""#, "2.0", 1)
            .replace(r#""Agent 2""#, "2"),
    );
    assert_eq!(
        picked(
            &fixture.json("report t.csv")["gpu_time"],
            "agent compute_ns"
        ),
        json!([["Agent 2", 2000]])
    );
}

#[test]
fn a_row_of_totals_is_known_by_its_figures_in_any_language() {
    let fixture = Fixture::new();
    fixture.put(
        "7_kernel_stats.csv",
        "Name,Calls,TotalDurationNs,MinNs,MaxNs\na,2,30,10,20\nb,1,5,5,5\nGesamtergebnis,3,35,,\n",
    );
    assert_eq!(
        picked(&fixture.json("stats 7_kernel_stats.csv"), "name"),
        json!([["a"], ["b"]])
    );
}

#[test]
fn a_sample_outlives_the_rounding_of_its_mask() {
    let fixture = Fixture::new().with_json_run();
    let clean = fixture.json("samples prof");
    let text = fs::read_to_string(fixture.path("prof/7_results.json")).unwrap();
    assert!(text.contains(r#""exec_mask":15"#));
    fixture.put(
        "prof/7_results.json",
        text.replace(r#""exec_mask":15"#, r#""exec_mask":18446744073709552000"#),
    );
    assert_eq!(fixture.json("samples prof"), clean);
}
