//! The formats that are no databases, through the executable.

use std::fs;

use serde_json::{Value, json};

use crate::support::driver::Driver;
use crate::support::fixture::{Fixture, column};
use crate::support::profiles::{CALLS, KERNELS};
use crate::support::{gzipped, warnings};

fn counts(info: &Value) -> Value {
    json!([info["events"], info["flows"], info["counter_samples"]])
}

#[test]
fn csv_files_of_a_run_are_linked_by_correlation() {
    let fixture = Fixture::new().with_csv_run();
    let info = fixture.json("info prof");
    assert_eq!(
        [counts(&info), warnings(&info)],
        [json!([4, 2, 0]), json!([])]
    );
    let kernels = fixture.json("events prof --where domain=kernel");
    assert_eq!(
        column(&kernels, "name"),
        json!(["scale(float*, int)", "sum"])
    );
    assert_eq!(
        column(&kernels, "start_ns"),
        json!([9_007_199_254_742_001_i64, 9_007_199_254_744_001_i64])
    );
}

#[test]
fn a_csv_as_a_spreadsheet_saves_it_reads_the_same() {
    let fixture = Fixture::new();
    fixture.put("clean/7_hip_api_trace.csv", CALLS);
    let expected = fixture.json("events clean");
    assert_eq!(column(&expected, "duration_ns"), json!([500, 700]));
    let utf16 = format!("\u{feff}{}", CALLS.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let forms: [Vec<u8>; 6] = [
        format!("\u{feff}{}", CALLS.replace('\n', "\r\n")).into(),
        CALLS.replace(',', ";").into(),
        CALLS
            .replace("_Timestamp", "_TIMESTAMP")
            .replace(",7,", ",\"7\",")
            .into(),
        CALLS.replace('\n', "\n\n,,,,,,\n").into(),
        utf16,
        gzipped(CALLS.as_bytes()),
    ];
    for (index, form) in forms.iter().enumerate() {
        fixture.put(&format!("{index}/7_hip_api_trace.csv"), form);
        assert_eq!(
            fixture.json(&format!("events {index}")),
            expected,
            "form {index}"
        );
    }
}

#[test]
fn rounded_times_and_unfit_rows_are_named_with_their_line() {
    let fixture = Fixture::new();
    fixture.put(
        "rounded/7_hip_api_trace.csv",
        format!("{CALLS}HIP_RUNTIME_API,hipFree,7,7,3,9.0072E+15,9.0072E+15\n"),
    );
    fixture.run("info rounded").assert_refused(
        1,
        "line 4 has the time 9.0072E+15, which a spreadsheet has rounded",
    );
    fixture.put(
        "unfit/7_hip_api_trace.csv",
        format!("{CALLS}HIP_RUNTIME_API,hipFree,7\n"),
    );
    let info = fixture.json("info unfit");
    assert_eq!(
        [&info["events"], &warnings(&info)],
        [&json!(2), &json!([["unfit_row", 1]])]
    );
    crate::support::assert_contains(info["warnings"][0]["message"].as_str().unwrap(), "line 4");
}

#[test]
fn times_that_end_in_0_are_suspect_only_in_a_file_that_was_saved_again() {
    let fixture = Fixture::new();
    let header = CALLS.lines().next().unwrap();
    let rows = "HIP_RUNTIME_API,hipFree,7,7,0,9007199254741010,9007199254741520\n".repeat(20);
    fixture.put("saved/7_hip_api_trace.csv", format!("{header}\n{rows}"));
    fixture.put(
        "own/7_hip_api_trace.csv",
        format!("\"{}\"\n{rows}", header.replace(',', "\",\"")),
    );
    assert_eq!(
        ["saved", "own"].map(|name| warnings(&fixture.json(&format!("info {name}")))),
        [json!([["rounded_times", 40]]), json!([])]
    );
}

#[test]
fn a_row_of_totals_is_no_event() {
    let fixture = Fixture::new();
    fixture.put(
        "prof/7_hip_api_trace.csv",
        format!("{CALLS}Total,,,,,18014398509483002,18014398509484202\n"),
    );
    let info = fixture.json("info prof");
    assert_eq!([&info["events"], &warnings(&info)], [&json!(2), &json!([])]);
}

#[test]
fn statistics_alone_are_shown() {
    let fixture = Fixture::new();
    fixture.put("prof/7_kernel_stats.csv", "Name,Calls,TotalDurationNs,AverageNs,Percentage,MinNs,MaxNs,StdDev\nsum,2,30,15.0,100.0,10,20,7.071068\n");
    let stats = fixture.json("stats prof");
    assert_eq!(
        ["name", "calls", "total_ns"].map(|key| stats[0][key].clone()),
        [json!("sum"), json!(2), json!(30)]
    );
}

#[test]
fn a_run_in_json_and_csv_opens_once() {
    let fixture = Fixture::new().with_json_run();
    fixture.put("prof/7_kernel_trace.csv", KERNELS);
    let info = fixture.json("info prof");
    assert_eq!(
        [&info["format"], &info["events"], &info["pc_samples"]],
        [&json!("rocprofv3-json"), &json!(1), &json!(3)]
    );
    assert_eq!(column(&fixture.json("events prof"), "name"), json!(["sum"]));
}

#[test]
fn an_agent_whose_numbers_gained_a_point_is_the_same_gpu() {
    let branches = |numbers: &str| {
        let fixture = Fixture::new().with_json_run();
        let path = fixture.path("prof/7_results.json");
        fs::write(
            &path,
            fs::read_to_string(&path)
                .unwrap()
                .replace(r#""type": 2"#, numbers),
        )
        .unwrap();
        let branches = &fixture.open_database(&path).details.branches;
        Vec::from_iter(
            branches
                .iter()
                .map(|branch| (branch.name.clone(), branch.facts.clone())),
        )
    };
    let clean = branches(r#""type": 2, "cu_count": 304"#);
    assert!(
        clean
            .iter()
            .any(|(name, facts)| name.starts_with("GPU") && facts[0].1 == "304"),
        "{clean:?}"
    );
    assert_eq!(branches(r#""type": 2.0, "cu_count": 304.0"#), clean);
}

const CHROME: &str = r#"{"traceEvents": [
{"ph":"X","cat":"cuda_runtime","name":"hipGraphLaunch","pid":7,"tid":7,"ts":1700000000000000.001,"dur":5,"args":{"correlation":9}},
{"ph":"X","cat":"kernel","name":"a","pid":2,"tid":0,"ts":1700000000000010.003,"dur":10.001,"args":{"correlation":9,"device":2,"stream":0}},
{"ph":"X","cat":"kernel","name":"b","pid":2,"tid":0,"ts":1700000000000015,"dur":10,"args":{"correlation":9,"device":2,"stream":0}}
]}"#;

#[test]
fn chrome_json_keeps_nanoseconds_overlaps_and_the_kernels_of_a_graph() {
    let fixture = Fixture::new();
    fixture.put("t.json", CHROME);
    fixture.put("packed.bin", gzipped(CHROME.as_bytes()));
    for name in ["t.json", "packed.bin"] {
        assert_eq!(
            counts(&fixture.json(&format!("info {name}"))),
            json!([3, 2, 0])
        );
        let kernels = fixture.json(&format!("events {name} --where domain=kernel"));
        assert_eq!(
            column(&kernels, "start_ns"),
            json!([1_700_000_000_000_010_003_i64, 1_700_000_000_000_015_000_i64])
        );
        assert_eq!(column(&kernels, "duration_ns"), json!([10_001, 10_000]));
    }
}

#[test]
fn a_fault_in_chrome_json_costs_its_event_alone() {
    let fixture = Fixture::new();
    let unfinished = CHROME.replace(
        r#""ph":"X","cat":"cuda_runtime""#,
        r#""ph":"B","cat":"cuda_runtime""#,
    );
    let cases = [
        (
            CHROME.replace(r#""name":"a""#, r#""name":"a" "b""#),
            2,
            "broken_record",
        ),
        (CHROME[..CHROME.len() - 20].to_owned(), 2, "cut_file"),
        (unfinished, 3, "never_ends"),
    ];
    for (text, events, kind) in cases {
        fixture.put(kind, text);
        let info = fixture.json(&format!("info {kind}"));
        assert_eq!(
            [&info["events"], &warnings(&info)],
            [&json!(events), &json!([[kind, 1]])]
        );
    }
}

#[test]
fn endless_nesting_and_endless_expansion_are_refused() {
    let fixture = Fixture::new();
    fixture.put("deep.json", format!(r#"{{"other":{}"#, "[".repeat(100_000)));
    fixture.run("info deep.json").assert_refused(1, "128");
    let spaces = gzipped(&vec![b' '; 1 << 20]).repeat(200);
    fixture.put(
        "bomb.gz",
        [gzipped(br#"{"traceEvents":["#), spaces].concat(),
    );
    fixture.run("info bomb.gz").assert_refused(1, "300 times");
}

#[test]
fn exports_reopen_with_the_same_events() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture.put("t.json", CHROME);
    for (input, to) in ["db/t.db", "t.json"]
        .into_iter()
        .flat_map(|input| [(input, "chrome-json"), (input, "perfetto")])
    {
        let events = |path: &str| {
            let rows = fixture.json(&format!("events {path}"));
            let mut rows = Vec::from_iter(rows.as_array().unwrap().iter().map(|it| {
                json!([it["start_ns"], it["end_ns"], it["name"], it["domain"]]).to_string()
            }));
            rows.sort();
            (rows, fixture.json(&format!("info {path}"))["flows"].clone())
        };
        let out = format!("{to}-{}", input.len());
        assert_eq!(
            fixture
                .run(&format!("export {input} --to {to} -o {out}"))
                .status,
            Some(0)
        );
        assert_eq!(events(&out), events(input), "{input} as {to}");
    }
}

#[test]
fn a_thread_trace_exports_a_slice_for_each_token() {
    let fixture = Fixture::running(
        9,
        &["v_add_f32 v0, v0, v1", "v_add_f32 v0, v0, v1", "s_endpgm"],
    );
    let tokens = fixture.json("info TRACE")["tokens"].clone();
    for to in ["chrome-json", "perfetto"] {
        assert_eq!(
            fixture
                .run(&format!("export TRACE --to {to} -o {to}"))
                .status,
            Some(0)
        );
        assert_eq!(fixture.json(&format!("info {to}"))["events"], tokens);
    }
    fixture
        .run("export TRACE --to rocprofv3-csv -o csv")
        .assert_refused(1, "no place for a thread trace");
}

#[test]
fn the_csv_export_has_a_right_deviation_past_32_bits() {
    let fixture = Fixture::new();
    let rows = "HIP_RUNTIME_API,hipFree,7,7,1,1000,4000001000\nHIP_RUNTIME_API,hipFree,7,7,2,5000000000,11000000000\n";
    fixture.put(
        "prof/7_hip_api_trace.csv",
        format!("{}\n{rows}", CALLS.lines().next().unwrap()),
    );
    assert_eq!(
        fixture.run("export prof --to rocprofv3-csv -o out").status,
        Some(0)
    );
    let stats = fs::read_to_string(fixture.path("out/7_hip_api_stats.csv")).unwrap();
    assert_eq!(
        stats.lines().nth(1),
        Some(
            r#""hipFree",2,10000000000,5000000000.000000,100.00,4000000000,6000000000,1414213562.373095"#
        )
    );
    assert_eq!(fixture.json("events out"), fixture.json("events prof"));
}

#[test]
fn a_folder_does_not_count_its_own_trims_and_exports() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    let expected = fixture.json("stats db");
    assert_eq!(
        fixture
            .run("trim db/t.db --range 0..600us -o part.db")
            .status,
        Some(0)
    );
    assert_eq!(
        fixture
            .run("export db/t.db --to chrome-json -o part.json")
            .status,
        Some(0)
    );
    for name in ["part.db", "part.json"] {
        fs::rename(fixture.path(name), fixture.path("db").join(name)).unwrap();
    }
    fixture.put("db/killed.db", "");
    assert_eq!(fixture.json("stats db"), expected);
    assert_eq!(
        warnings(&fixture.json("info db")),
        json!([["unreadable_file", 1]])
    );
}

#[test]
fn the_menus_export_a_trace_and_save_a_selection_of_a_stream() {
    let fixture = Fixture::new();
    fixture.put("in/t.json", CHROME);
    let mut driver = Driver::on_file(&fixture, fixture.path("in/t.json"));
    driver.use_menu("File", "Export for Perfetto");
    driver.give_path(&fixture.path("all.pftrace"));
    assert_eq!(counts(&fixture.json("info all.pftrace")), json!([3, 2, 0]));

    let track = driver.shown_tracks()[0].to_owned();
    driver
        .harness
        .event(egui::Event::ModifiersChanged(egui::Modifiers::SHIFT));
    driver.drag(
        egui::PointerButton::Primary,
        driver.spot(&track, 0, 7),
        driver.spot(&track, 0, 13),
    );
    driver
        .harness
        .event(egui::Event::ModifiersChanged(egui::Modifiers::NONE));
    driver.settle();
    driver.use_menu("Edit", "Save Trace Selection");
    driver.give_path(&fixture.path("part.json"));
    assert_eq!(fixture.json("info part.json")["format"], "chrome-json");
    assert_eq!(
        column(&fixture.json("events part.json"), "name"),
        json!(["a"])
    );
}

#[test]
fn a_long_chrome_trace_reads_alike_wherever_it_is_cut_into_pieces() {
    let fixture = Fixture::new();
    // Each holds what looks like the start of an event, in a list and in a string.
    let event = |nth: i64| {
        let decoys = if nth % 3000 < 2900 {
            ""
        } else {
            r#""list":[{},{"ph":"X","ts":1}],"text":"},{\"ph\":1}""#
        };
        format!(
            r#"{{"ph":"X","name":"n{}","pid":1,"tid":1,"ts":{},"dur":{},"args":{{{decoys}}}}}"#,
            nth % 3,
            10 * nth,
            nth % 3 + 1
        )
    };
    let sound = format!("[{}]", Vec::from_iter((0..90_000).map(event)).join(",\n"));
    let broken = sound.replace(r#""ts":600000,"#, r#""ts":600000"#);
    for (text, calls, faults) in [
        (sound, 30_000, json!([])),
        (broken, 29_999, json!([["broken_record", 1]])),
    ] {
        fixture.put("t.json", text);
        assert_eq!(
            column(&fixture.json("stats t.json"), "total_ns"),
            json!([90_000_000, 60_000_000, 1000 * calls])
        );
        assert_eq!(warnings(&fixture.json("info t.json")), faults);
    }
}

#[test]
fn calls_of_every_library_have_their_domain() {
    let fixture = Fixture::new();
    for (library, call) in [
        ("rccl", "ncclAllReduce"),
        ("rocdecode", "rocDecDecodeFrame"),
        ("rocjpeg", "rocJpegDecode"),
    ] {
        let row = format!(
            "{}_API_EXT,{call},7,7,0,10,{}",
            library.to_uppercase(),
            100 - library.len()
        );
        fixture.put(
            &format!("prof/7_{library}_api_trace.csv"),
            format!("{}\n{row}\n", CALLS.lines().next().unwrap()),
        );
    }
    assert_eq!(
        column(&fixture.json("stats prof"), "domain"),
        json!(["rccl", "rocjpeg", "rocdecode"])
    );
}
