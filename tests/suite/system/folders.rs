//! What counts in a folder, and what is no trace at all.

use std::fs;

use serde_json::json;

use crate::support::fixture::{Fixture, column};
use crate::support::kineto::Kineto;
use crate::support::profiles::KERNELS;
use crate::support::{assert_contains, warnings};

const AGENTS: &str = "Node_Id,Logical_Node_Id,Agent_Type,Name\n1,1,GPU,gfx950\n";

#[test]
fn a_file_that_is_no_trace_is_refused_as_what_it_is() {
    let fixture = Fixture::new();
    for (name, content, what) in [
        (
            "memory.json",
            &b"[[10, 20], [[0, 512], [512, 0]]]"[..],
            "memory timeline",
        ),
        ("rows.json", br#"[{"id": 1, "loss": 0.5}]"#, "rows.json"),
        ("numbers.json", b"[1, 2, 3]", "numbers.json"),
    ] {
        fixture.put(name, content);
        fixture.run(&format!("info {name}")).assert_refused(1, what);
    }
}

#[test]
fn a_trace_without_events_says_so_with_the_advice_of_its_own_tool() {
    let fixture = Fixture::new();
    let name = json!({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "python"}});
    fixture.put(
        "torch.json",
        json!({"schemaVersion": 1, "traceEvents": [name]}).to_string(),
    );
    fixture.put("other.json", json!([name]).to_string());
    for (file, advice) in [
        ("torch.json", "no events. Record them with ProfilerActivity"),
        ("other.json", "no events.\n"),
    ] {
        let ran = fixture.run(&format!("info {file}"));
        assert_eq!(ran.status, Some(0));
        assert_contains(&ran.stderr, advice);
        assert!(
            !fixture
                .run(&format!("report {file}"))
                .stderr
                .contains("rocprofv3")
        );
    }
}

#[test]
fn the_output_folder_of_a_thread_trace_opens_as_that() {
    let fixture = Fixture::new();
    fixture.put("run/host/7_agent_info.csv", AGENTS);
    fixture.put("run/host/7_1_shader_engine_0_3.att", [0; 64]);
    fixture.put(
        "run/host/7_results.json",
        r#"{"rocprofiler-sdk-tool": [{"agents": {}, "strings": {"buffer_records": {}}}]}"#,
    );
    assert_eq!(fixture.json("info run")["kind"], "thread-trace");
    assert_eq!(fixture.json("report run"), fixture.json("report TRACE"));
    fs::remove_dir_all(&fixture.folder).unwrap();
    fixture
        .run("info run")
        .assert_refused(1, "_0_3.att is empty");
}

#[test]
fn copies_count_once_and_every_other_file_is_named() {
    let fixture = Fixture::new().with_csv_run();
    let clean = fixture.json("stats prof");
    fixture.put("prof/7_kernel_trace (1).csv", KERNELS);
    fixture.put("prof/backup/kernels.csv", KERNELS);
    fixture.put(
        "prof/.ipynb_checkpoints/7_kernel_trace-checkpoint.csv",
        KERNELS,
    );
    fixture.put("prof/notes.csv", "the second try");
    assert_eq!(fixture.json("stats prof"), clean);
    let left_out = column(&fixture.json("info prof")["left_out"], "path");
    assert_eq!(
        left_out,
        json!([
            ".ipynb_checkpoints",
            "7_kernel_trace (1).csv",
            "backup/kernels.csv",
            "notes.csv"
        ])
    );
    assert_contains(&fixture.run("stats prof").stderr, "notes.csv");
}

#[test]
fn a_compressed_rank_counts_like_the_others() {
    let fixture = Fixture::new();
    Kineto::default()
        .kernel("k", [10, 20])
        .write(&fixture, "ranks/rank0.json");
    let second = Kineto::default().kernel("k", [11, 21]).json().to_string();
    fixture.put(
        "ranks/rank1.json.zst",
        zstd::encode_all(second.as_bytes(), 1).unwrap(),
    );
    assert_eq!(fixture.json("info ranks")["events_by_domain"]["kernel"], 2);
}

#[test]
fn a_cut_database_is_named_and_its_siblings_open() {
    let fixture = Fixture::new();
    let whole = fs::read(fixture.rocpd("")).unwrap();
    let clean = fixture.json("stats db");
    fixture.put("db/cut.db", &whole[..whole.len() / 2]);
    assert_eq!(fixture.json("stats db"), clean);
    assert_eq!(
        warnings(&fixture.json("info db")),
        json!([["unreadable_file", 1]])
    );
    assert_contains(&fixture.run("stats db").stderr, "cut.db");
}

#[test]
fn processes_that_share_a_uuid_all_count() {
    let fixture = Fixture::new();
    let events = fixture.open_database(&fixture.rocpd("")).event_count();
    fixture.add_set(
        "child.db",
        "_a",
        "UPDATE rocpd_info_process@ SET pid = 4300;",
    );
    assert_eq!(fixture.json("info db")["events"], 2 * events);
}

#[test]
fn a_package_names_the_databases_that_its_index_lacks_and_those_that_are_gone() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    let clean = fixture.json("stats db");
    fixture.add_set("later.db", "_b", "");
    fixture.put(
        "db/index.yaml",
        "rocprofiler-sdk:\n  rocpd:\n    files: [t.db, gone.db]\n",
    );
    assert_eq!(fixture.json("stats db"), clean);
    assert_eq!(
        column(&fixture.json("info db")["left_out"], "path"),
        json!(["later.db", "gone.db"])
    );
    assert_eq!(
        warnings(&fixture.json("info db")),
        json!([["unreadable_file", 1]])
    );
}

#[test]
fn a_copy_that_was_cut_sorted_or_saved_again_counts_once_and_the_longest_stays() {
    let lines = Vec::from_iter(KERNELS.lines());
    let first_row = format!("{}\n{}\n", lines[0], lines[1]);
    for (name, content) in [
        (
            "7_kernel_trace_excel.csv",
            KERNELS.replace('\n', "\r\n").replace(r#""sum""#, "sum"),
        ),
        (
            "7_kernel_trace (1).csv",
            format!("{}\n{}\n{}\n", lines[0], lines[2], lines[1]),
        ),
        ("head.csv", first_row.clone()),
    ] {
        let fixture = Fixture::new().with_csv_run();
        let clean = fixture.json("events prof");
        fixture.put(&format!("prof/{name}"), content);
        assert_eq!(fixture.json("events prof"), clean, "{name}");
        assert_eq!(
            warnings(&fixture.json("info prof")),
            json!([["repeated_file", 1]]),
            "{name}"
        );
    }

    let fixture = Fixture::new();
    fixture.put("csv/7_kernel_trace.csv", first_row);
    fixture.put("csv/7_kernel_trace (1).csv", KERNELS);
    assert_eq!(fixture.json("info csv")["events"], 2);

    let whole = Kineto::default()
        .kernel("k", [10, 20])
        .kernel("k", [30, 40])
        .json();
    let text = whole.to_string();
    fixture.put("json/rank0.json", &text[..text.len() - 30]);
    fixture.put(
        "json/rank0_pretty.json",
        serde_json::to_string_pretty(&whole).unwrap(),
    );
    assert_eq!(fixture.json("info json")["events"], 4);
    assert_eq!(
        warnings(&fixture.json("info json")),
        json!([["repeated_file", 1]])
    );
}

#[test]
fn records_that_would_be_passed_over_refuse_their_file() {
    let fixture = Fixture::new();
    fixture.put(
        "two.json",
        Kineto::default()
            .kernel("k", [10, 20])
            .json()
            .to_string()
            .repeat(2),
    );
    fixture
        .run("info two.json")
        .assert_refused(1, "a second JSON document");

    fixture.put(
        "t.db.gz",
        crate::support::gzipped(&fs::read(fixture.rocpd("")).unwrap()),
    );
    fixture.put("t.db-wal.gz", crate::support::gzipped(b"later rows"));
    fixture.run("info t.db.gz").assert_refused(1, "t.db-wal.gz");
}
