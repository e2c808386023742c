//! Damaged input costs as little as it can, and says what it cost.

use std::fs;

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::fixture::{FIRST_WAVE, Fixture, Ran, column};

/// The kind and count of each warning, and all their messages.
fn warnings(fixture: &Fixture) -> (Vec<(String, u64)>, String) {
    let mut warnings = fixture.open().trace.warnings().to_vec();
    warnings.sort_by_key(|warning| warning.kind.clone());
    (
        warnings
            .iter()
            .map(|it| (it.kind.clone(), it.count))
            .collect(),
        warnings.into_iter().map(|it| it.message).collect(),
    )
}

fn kinds<const N: usize>(expected: [(&str, u64); N]) -> Vec<(String, u64)> {
    expected
        .map(|(kind, count)| (kind.to_owned(), count))
        .into()
}

#[test]
fn what_is_no_trace_is_refused_with_what_was_expected() {
    let fixture = Fixture::new();
    fs::create_dir(fixture.root.path().join("other")).unwrap();
    fixture.run("info other").assert_refused(
        1,
        "other is not a trace that wavelens reads. Expected a database",
    );
    fixture
        .run("inf TRACE")
        .assert_refused(1, "inf does not exist, and is no command");
    fixture
        .run("info nowhere")
        .assert_refused(1, "nowhere does not exist");
    fs::write(fixture.root.path().join("other/k_se0.att"), "raw").unwrap();
    fixture
        .run("info other")
        .assert_refused(1, "does not begin like a raw thread trace");
    for (index, cause) in [
        ("", "it is empty"),
        ("{\"gfxip\":", "it is cut short"),
        ("{\"a\":1}", "it has none of the keys"),
    ] {
        fs::write(fixture.folder.join("filenames.json"), index).unwrap();
        fixture.run("info TRACE").assert_refused(
            1,
            &format!("filenames.json cannot be used as the index of a thread trace: {cause}"),
        );
    }
    assert_eq!(
        fs::read_dir(fixture.cache().folder).map_or(0, Iterator::count),
        0
    );
}

#[test]
fn a_missing_wave_file_costs_that_wave_only() {
    let fixture = Fixture::new();
    fixture.remove(FIRST_WAVE);
    let ran = fixture.run("info TRACE --format json");
    let info: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert_eq!(
        (ran.status, &info["waves"], &info["tokens"]),
        (Some(0), &json!(3), &json!(27))
    );
    assert_eq!(
        [&info["warnings"][0]["kind"], &info["warnings"][0]["count"]],
        [&json!("missing_wave"), &json!(1)]
    );
    assert_contains(&ran.stderr, FIRST_WAVE);
    assert_contains(&fixture.run("isa TRACE").stderr, FIRST_WAVE);
}

#[test]
fn a_wave_file_cut_at_any_byte_costs_that_wave_only() {
    let fixture = Fixture::new();
    let whole = fs::read(fixture.folder.join(FIRST_WAVE)).unwrap();
    for length in (1..whole.len()).step_by(7) {
        fs::write(fixture.folder.join(FIRST_WAVE), &whole[..length]).unwrap();
        let (found, messages) = warnings(&fixture);
        assert_eq!(found, kinds([("damaged_wave", 1)]));
        assert_contains(&messages, &format!("{FIRST_WAVE} is cut short"));
        assert_eq!(fixture.open().token_count(), 27);
    }
}

#[test]
fn damage_to_any_other_file_keeps_the_tokens() {
    for name in [
        "code.json",
        "occupancy.json",
        "realtime.json",
        "snapshots.json",
        "se0_perfcounter.json",
    ] {
        let fixture = Fixture::new();
        let whole = fs::read(fixture.folder.join(name)).unwrap();
        for damaged in [&whole[..whole.len() / 2], b"", b"<html>", &[0xff, 0, 0x80]] {
            fs::write(fixture.folder.join(name), damaged).unwrap();
            assert_contains(&warnings(&fixture).1, &format!("{name} is "));
            assert_eq!(fixture.open().token_count(), 36);
        }
    }
}

#[test]
fn impossible_tokens_are_counted_and_odd_ones_kept() {
    let fixture = Fixture::new();
    let tokens = json!([
        [1008, 6, 0, -4, 4],
        [i64::MAX, 6, 0, 4, 4],
        [1012, 21, 0, 4, 4],
        [1016, 2, 0, 4, 99],
        [1100, 2, 0, 4, 0]
    ]);
    fixture.edit(FIRST_WAVE, |file| file["wave"]["instructions"] = tokens);
    let expected = kinds([
        ("invalid_record", 2),
        ("unknown_token_type", 1),
        ("unlisted_line", 1),
        ("unmatched_token", 1),
    ]);
    assert_eq!(warnings(&fixture).0, expected);
    let info = fixture.json("info TRACE");
    let isa = fixture.json("isa TRACE");
    assert_eq!(
        [
            &info["tokens"],
            &info["instructions"],
            &info["tokens_by_type"]["TYPE_21"]
        ],
        [30, 7, 1]
    );
    assert_eq!(column(&isa, "hits"), json!([1, 3, 3, 6, 7, 6, 3, 1]));
    assert_eq!(
        [&isa[7]["line"], &isa[7]["text"], &isa[0]["idle"]],
        [&json!(99), &Value::Null, &json!(0)]
    );
}

#[test]
fn unpaired_occupancy_is_counted() {
    let fixture = Fixture::new();
    let records = json!([
        [8, 0, 0, 0, 0, 1],
        [16, 0, 0, 0, 1, 1],
        [24, 0, 0, 0, 1, 1],
        [32, 0, 0, 0, 0, 1],
        [40, 0, 0, 1, 1, 1]
    ]);
    fixture.edit("occupancy.json", |occupancy| occupancy["10"] = records);
    assert_eq!(
        warnings(&fixture).0,
        kinds([("wave_without_end", 2), ("wave_without_start", 1)])
    );
    assert_eq!(fixture.open().occupancy_wave_count(), 7);
}

#[test]
fn a_trace_cannot_name_files_outside_its_folder() {
    let fixture = Fixture::new();
    let outside = fixture.folder.with_file_name("outside.json");
    fs::copy(fixture.folder.join(FIRST_WAVE), &outside).unwrap();
    for name in [json!("../outside.json"), json!(outside)] {
        fixture.edit("filenames.json", |index| {
            index["wave_filenames"]["0"]["0"]["0"]["0"][0] = name
        });
        assert_contains(&warnings(&fixture).1, "lies outside the folder");
        assert_eq!(fixture.open().wave_count(), 3);
    }
}

#[test]
fn a_trace_without_waves_is_no_error() {
    let fixture = Fixture::new().without_waves();
    let info = fixture.json("info TRACE");
    assert_eq!(
        [&info["waves"], &info["occupancy_waves"], &info["warnings"]],
        [&json!(0), &json!(5), &json!([])]
    );
    assert_contains(
        &fixture.run("info TRACE").stderr,
        "the target CU got no work",
    );
    assert_eq!(
        fixture.run("waves TRACE --format csv").stdout,
        "se,cu,simd,slot,wid,begin,end,tokens\n"
    );
}

#[test]
fn without_a_driver_the_message_says_what_to_install_and_tables_still_work() {
    let fixture = Fixture::new();
    let run = |arguments: &[&str]| {
        // That backend is not built in, so asking for it alone leaves no adapter.
        Ran::from(
            fixture
                .command()
                .env("WGPU_BACKEND", "webgpu")
                .args(arguments)
                .output()
                .unwrap(),
        )
    };
    run(&["render", "demo", "-o", "out.png"])
        .assert_refused(1, "No usable graphics driver was found. Install");
    assert_eq!(run(&["info", "run"]).status, Some(0));
}

#[test]
fn one_null_costs_one_record() {
    let fixture = Fixture::new();
    fixture.edit("occupancy.json", |it| {
        (it["0"][7][2], it["dispatches"]["2"]) = (Value::Null, Value::Null)
    });
    fixture.edit("filenames.json", |index| {
        index["wave_filenames"]["0"]["0"]["0"]["1"] = Value::Null
    });
    fixture.edit(FIRST_WAVE, |file| {
        file["wave"]["instructions"][3] = Value::Null
    });
    assert_eq!(
        warnings(&fixture).0,
        kinds([
            ("invalid_record", 2),
            ("missing_wave", 1),
            ("wave_without_end", 1)
        ])
    );
    let info = fixture.json("info TRACE");
    assert_eq!(
        [&info["tokens"], &info["occupancy_waves"], &info["kernels"]],
        [&json!(26), &json!(5), &json!(["_Z4tinyPf", "kernel 2"])]
    );
}

#[test]
fn packets_that_the_gpu_lost_are_reported() {
    let fixture = Fixture::new();
    let events = json!({"10": [{"kind": "event", "type": 6, "time": 600}, {"kind": "event", "type": 5, "time": 610}, {"kind": "dispatch"}]});
    fixture.edit("occupancy.json", |occupancy| occupancy["events"] = events);
    assert_eq!(
        warnings(&fixture).0,
        kinds([("invalid_record", 1), ("packet_loss", 1)])
    );
}

#[test]
fn a_csv_that_is_nearly_a_table_is_refused_or_reported_with_the_cause() {
    let whole =
        "Kind,Kernel_Name,Start_Timestamp,End_Timestamp,Queue_Id\nKERNEL_DISPATCH,gemm,10,20,1\n";
    let calls = "Domain,Function,Process_Id,Start_Timestamp,End_Timestamp\nHIP_RUNTIME_API,hipMalloc,1,1,5\n";
    for (text, cause) in [
        (whole.replace('\n', "\r"), "carriage return alone"),
        (
            whole.replace("End_Timestamp", "Stop"),
            "lacks the column end_timestamp",
        ),
    ] {
        let fixture = Fixture::new();
        let folder = fixture.root.path().join("tables");
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("1_kernel_trace.csv"), text).unwrap();
        fixture
            .run("info tables/1_kernel_trace.csv")
            .assert_refused(1, cause);
        fixture.run("info tables").assert_refused(1, cause);

        fs::write(folder.join("1_hip_api_trace.csv"), calls).unwrap();
        let warnings = &fixture.json("info tables")["warnings"];
        assert_eq!(
            (&warnings[0]["kind"], &warnings[0]["count"]),
            (&json!("unfit_table"), &json!(1))
        );
        assert!(
            warnings[0]["message"].as_str().unwrap().contains(cause),
            "{warnings}"
        );
    }
}
