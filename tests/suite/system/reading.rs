//! Reading rocpd and `.rpd`, whole and otherwise.

use std::fs;

use serde_json::{Value, json};

use crate::support::assert_contains;
use crate::support::database::{GEMM, ORIGIN, SCHEMA_4, SECRET, facts_of, holds};
use crate::support::fixture::{Fixture, column};

fn counts(info: &Value) -> [i64; 3] {
    ["events", "counter_samples", "flows"].map(|key| info[key].as_i64().unwrap())
}

#[track_caller]
fn assert_has(facts: &[String], wanted: &[&str]) {
    wanted.iter().for_each(|fact| {
        assert!(
            facts.iter().any(|own| own == fact),
            "{fact:?} is not in {facts:#?}"
        )
    });
}

#[test]
fn a_rocpd_gives_its_events_tracks_and_counters() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rocpd(""));
    let info = fixture.json("info db/t.db");
    assert_eq!((counts(&info), &info["warnings"]), ([13, 5, 6], &json!([])));
    assert_eq!(
        [&info["start_ns"], &info["end_ns"]],
        [ORIGIN, ORIGIN + 1_000_000]
    );
    assert_eq!(
        info["events_by_domain"],
        json!({"allocation": 2, "collective": 1, "copy": 1, "hip": 4, "kernel": 3, "marker": 2})
    );
    let tracks = Vec::from_iter(
        system
            .tracks()
            .map(|(_, track)| format!("{} {}", track.name, system.count_of(track))),
    );
    let expected = "Thread 4242 5, Thread 4243 worker 1, GPU 0 · Ranges over Queue 1 1, GPU 0 · Queue 1 3, \
        GPU 0 · Ranges over Queue 2 1, GPU 0 · Queue 2 1, GPU 0 · Allocations 2, \
        GPU 0 · Incoming copies 1, Default Stream 5, GPU 0 · Bytes in use 2, GPU 0 · Power 3, GPU 0 · SQ_WAVES 1";
    assert_eq!(tracks.join(", "), expected);
    let expected = "name,track,unit,samples,min,max,mean\nBytes in use,GPU 0 · Bytes in use,B,2,0.0,4096.0,2048.0\n\
        Power,GPU 0 · Power,W,3,100.0,300.0,200.0\nSQ_WAVES,GPU 0 · SQ_WAVES,,1,7.0,7.0,7.0\n";
    assert_eq!(
        fixture.run("counters db/t.db --format csv").stdout,
        expected
    );
}

#[test]
fn an_event_has_its_details() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rocpd(""));
    let launch = [
        "Launch/Grid, in work-items: 16,384 × 2 × 1",
        "Launch/LDS: 2.00 KiB · 2,048 B",
        "Kernel/VGPRs: 96",
    ];
    assert_has(&facts_of(&system, GEMM), &launch);
    assert_has(
        &facts_of(&system, GEMM),
        &[
            "Counters/SQ_WAVES: 7",
            "/Duration: 200.000 µs",
            "/After its call began: 50.000 µs",
        ],
    );
    assert_has(
        &facts_of(&system, "hipLaunchKernel"),
        &["Arguments/numBlocks: 64", "Call stack/0: launch_gemm"],
    );
    assert_has(
        &facts_of(&system, "MEMORY_COPY_HOST_TO_DEVICE"),
        &["Copy/Bandwidth: 12.5 GB/s", "Copy/From: CPU 0"],
    );
    assert_has(
        &facts_of(&system, "FREE REAL"),
        &[
            "Allocation/Size: 4.00 KiB · 4,096 B",
            "Allocation/Address: 0x10000",
        ],
    );
}

#[test]
fn an_rpd_names_its_markers_and_takes_sizes_from_the_call() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rpd(""));
    assert_eq!(counts(&fixture.json("info db/t.rpd")), [8, 2, 4]);
    let names = json!([
        "gemm",
        "aten::mm",
        "hipMemcpy",
        "CopyHostToDevice",
        "hipGraphLaunch",
        "hipLaunchKernel"
    ]);
    assert_eq!(column(&fixture.json("stats db/t.rpd"), "name"), names);
    assert_has(&facts_of(&system, "gemm"), &["Launch/Grid: 8 × 4 × 1"]);
    assert_has(
        &facts_of(&system, "CopyHostToDevice"),
        &["Copy/Bandwidth: 4 GB/s", "Copy/Direction: host to device"],
    );
}

#[test]
fn an_rpd_of_schema_3_has_counters_stacks_and_its_own_table_of_arguments() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rpd(
        "CREATE TABLE rocpd_ustring (id INTEGER PRIMARY KEY, string); INSERT INTO rocpd_ustring VALUES (3, 'aten::add'), (10, 'n=5');
        INSERT INTO rocpd_string VALUES (11, 'SQ_WAVES'), (12, 'main');
        CREATE TABLE rocpd_counter (id, value, op_id, name_id); INSERT INTO rocpd_counter VALUES (1, 2.5, 1, 11);
        CREATE TABLE rocpd_stackframe (id, api_ptr_id, depth, name_id); INSERT INTO rocpd_stackframe VALUES (1, 2, 0, 12);",
    ));
    assert_has(&facts_of(&system, "aten::add"), &["/Domain: marker"]);
    assert_has(
        &facts_of(&system, "hipLaunchKernel"),
        &["Call/Arguments: n=5", "Call stack/#0: main"],
    );
    assert_has(&facts_of(&system, "gemm"), &["Counters/SQ_WAVES: 2.5"]);
}

#[test]
fn schema_4_reads_like_schema_3_and_a_missing_column_is_named() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture.add_set("four.db", "_a", SCHEMA_4);
    assert_eq!(
        fixture.json("events db/four.db"),
        fixture.json("events db/t.db")
    );
    fixture.add_set(
        "five.db",
        "_a",
        "ALTER TABLE rocpd_region@ RENAME start TO began;",
    );
    fixture
        .run("info db/five.db")
        .assert_refused(1, "the table rocpd_region_a has no column start");
    fixture.add_set(
        "later.db",
        "_a",
        "CREATE TABLE rocpd_hip_event@ (id); INSERT INTO rocpd_hip_event@ VALUES (1);",
    );
    assert_contains(
        &fixture.run("info db/later.db").stderr,
        "does not read have rows (1): rocpd_hip_event",
    );
}

#[test]
fn scratch_instants_and_sampled_frames_get_their_places() {
    let fixture = Fixture::new();
    let system = fixture.open_database(&fixture.rocpd(&format!(
        "INSERT INTO rocpd_memory_allocate@ VALUES (3, 1, 1, 'ALLOC', 'SCRATCH', {ORIGIN}, {ORIGIN} + 5, NULL, 512, NULL);
        INSERT INTO rocpd_event@ VALUES (17, 1, 0, '{{}}', '{{\"message\": \"here\"}}');
        INSERT INTO rocpd_sample@ VALUES (4, 1, {ORIGIN} + 7, 17), (5, 1, {ORIGIN}, 6);"
    )));
    assert_has(&facts_of(&system, "ALLOC SCRATCH"), &["/Domain: scratch"]);
    assert_has(
        &facts_of(&system, "here"),
        &["/Domain: marker", "/Start: 7 ns", "/Duration: 0 ns"],
    );
    assert_has(
        &facts_of(&system, "=SUM(A1)"),
        &["/Track: Thread 4243 worker, sampled"],
    );
    assert!(
        system
            .tracks()
            .any(|(_, track)| track.label == "Scratch bytes in use")
    );
}

#[test]
fn processes_of_a_host_share_their_clock_however_they_are_packed() {
    let fixture = Fixture::new();
    let later = "UPDATE rocpd_info_process@ SET pid = 5000; UPDATE rocpd_region@ SET start = start + 2000000, \"end\" = \"end\" + 2000000;";
    for (name, suffix, changes) in [
        ("merged.db", "_a", ""),
        ("merged.db", "_b", later),
        ("p.rpdb/1.db", "_a", ""),
        ("p.rpdb/2.db", "_b", later),
    ] {
        fixture.add_set(name, suffix, changes);
    }
    let late =
        |path: &str| fixture.json(&format!("events {path} --range 1.5ms.. --group-by process"));
    let merged = late("db/merged.db");
    assert_eq!(
        [&merged[0]["process"], &merged[0]["calls"], &merged[1]],
        [&json!("Process 5000"), &json!(6), &Value::Null]
    );
    assert_eq!(
        [late("db/p.rpdb"), late("db")],
        [merged.clone(), merged.clone()]
    );
    fs::write(
        fixture.path("db/p.rpdb/index.yaml"),
        "\u{feff}rocprofiler-sdk:\r\n  rocpd:\r\n    files: '*.db'\r\n",
    )
    .unwrap();
    assert_eq!(
        [late("db/p.rpdb"), late("db/p.rpdb/index.yaml")],
        [merged.clone(), merged]
    );
    fs::write(
        fixture.path("db/p.rpdb/index.yaml"),
        "rocprofiler-sdk: {rocpd: {files: [1.db, 3.db]}}",
    )
    .unwrap();
    assert!(
        fixture
            .run("info db/p.rpdb")
            .stderr
            .contains("3.db does not exist")
    );
    fs::remove_file(fixture.path("db/p.rpdb/1.db")).unwrap();
    fixture
        .run("info db/p.rpdb")
        .assert_refused(1, "1.db does not exist");
}

#[test]
fn hosts_start_side_by_side_and_keep_their_recorded_times() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture.add_set("t.db", "_b", "UPDATE rocpd_info_node@ SET machine_id = 'two', hostname = 'far'; DELETE FROM rocpd_kernel_dispatch@;
        DELETE FROM rocpd_memory_copy@; DELETE FROM rocpd_memory_allocate@; DELETE FROM rocpd_sample@; DELETE FROM rocpd_pmc_event@;
        UPDATE rocpd_region@ SET start = start % 10000000, \"end\" = \"end\" % 10000000;");
    assert_eq!(
        column(&fixture.json("events db/t.db --range ..5us"), "start_ns"),
        json!([1, ORIGIN])
    );
    assert_contains(&fixture.run("info db/t.db").stderr, "side by side");
}

#[test]
fn rows_in_a_log_are_read_and_nothing_appears_beside_the_input() {
    let fixture = Fixture::new();
    let source = fixture.rocpd("");
    let folder = fixture.path("read only ?#%");
    let writer = rusqlite::Connection::open(&source).unwrap();
    writer
        .execute_batch("PRAGMA journal_mode = WAL; DELETE FROM rocpd_region_a WHERE id = 6")
        .unwrap();
    fs::create_dir(&folder).unwrap();
    let copy =
        |from: &str, to: &str| fs::copy(fixture.path("db").join(from), folder.join(to)).unwrap();
    _ = [
        copy("t.db", "t.db"),
        copy("t.db-wal", "t.db-wal"),
        copy("t.db", "without-log.db"),
    ];
    let usual = fs::metadata(&folder).unwrap().permissions();
    let mut read_only = usual.clone();
    read_only.set_readonly(true);
    fs::set_permissions(&folder, read_only).unwrap();
    let events = ["t.db", "without-log.db"]
        .map(|name| fixture.open_database(&folder.join(name)).event_count());
    fs::set_permissions(&folder, usual).unwrap();
    assert_eq!(
        (events, fs::read_dir(&folder).unwrap().count()),
        ([12, 13], 3)
    );
}

#[test]
fn a_changed_database_is_read_again() {
    let fixture = Fixture::new();
    assert_eq!(fixture.open_database(&fixture.rocpd("")).event_count(), 13);
    assert_eq!(
        fixture
            .open_database(
                &fixture.sql("t.db", "DELETE FROM rocpd_region_a; CREATE TABLE grown (x)")
            )
            .event_count(),
        7
    );
}

#[test]
fn cut_and_foreign_files_say_which_they_are() {
    let fixture = Fixture::new();
    let mut bytes = fs::read(fixture.rocpd("")).unwrap();
    fs::write(fixture.path("cut.db"), &bytes[..bytes.len() / 2]).unwrap();
    fixture.run("info cut.db").assert_refused(1, "is cut short");
    bytes[4096..].fill(0xee);
    fs::write(fixture.path("damaged.db"), bytes).unwrap();
    fixture
        .run("info damaged.db")
        .assert_refused(1, "is a damaged SQLite database");
    fixture.sql("shop.db", "CREATE TABLE orders (id)");
    fixture
        .run("info db/shop.db")
        .assert_refused(1, "without the tables of rocpd, rpd or rocprof");
    fs::write(fixture.path("empty.db"), "").unwrap();
    fixture.run("info empty.db").assert_refused(1, "is empty");
    fixture
        .run("isa db/t.db")
        .assert_refused(1, "is a system trace");
    fixture
        .run("stats TRACE")
        .assert_refused(1, "is a thread trace");
}

#[test]
fn bad_rows_are_counted_and_a_trace_without_gpu_rows_says_so() {
    let fixture = Fixture::new();
    fixture.rocpd("DELETE FROM rocpd_kernel_dispatch@; DELETE FROM rocpd_memory_copy@; DELETE FROM rocpd_memory_allocate@;
        UPDATE rocpd_region@ SET start = NULL WHERE id < 3; UPDATE rocpd_region@ SET \"end\" = start - 1 WHERE id = 4;");
    let info = fixture.json("info db/t.db");
    assert_eq!(info["events"], 4);
    assert_eq!(
        column(&info["warnings"], "kind"),
        json!([
            "ends_before_start",
            "counter_without_time",
            "invalid_record"
        ])
    );
    assert_eq!(column(&info["warnings"], "count"), json!([1, 2, 2]));
    assert_contains(&fixture.run("info db/t.db").stderr, "has no GPU work");
}

#[test]
fn the_environment_reaches_neither_the_cache_nor_any_output() {
    let fixture = Fixture::new();
    assert!(holds(&fixture.rocpd(""), SECRET));
    for command in [
        "info",
        "events",
        "stats",
        "counters",
        "trim --range .. -o all.db",
        "export --to chrome-json -o all.json",
        "export --to perfetto -o all.pftrace",
        "export --to rocprofv3-csv -o csv",
        "report -o report.html",
    ] {
        let ran = fixture.run(&format!("{command} db/t.db"));
        assert!(
            ran.status == Some(0) && !(ran.stdout + &ran.stderr).contains(SECRET),
            "{command}"
        );
    }
    let store = &fixture.cache().stores()[0].path;
    assert!(
        holds(store, "hipMalloc")
            && !holds(store, SECRET)
            && !holds(&fixture.path("all.db"), SECRET)
    );
    let tables = Vec::from_iter(
        std::fs::read_dir(fixture.path("csv"))
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    assert!(tables.len() > 3 && tables.iter().all(|table| !holds(table, SECRET)));
    for export in ["all.json", "all.pftrace", "report.html"].map(|name| fixture.path(name)) {
        assert!(holds(&export, "GPU 0") && !holds(&export, SECRET));
    }
}

#[test]
fn a_table_that_is_read_in_parts_loses_and_repeats_no_row() {
    let shapes = [
        ("i", ""),
        ("i * i * 1000003 - 4000000000", ""),
        ("9223372036854775807 - i", ""),
        ("i", "WITHOUT ROWID"),
    ];
    for (id, storage) in shapes {
        let fixture = Fixture::new();
        fixture.rpd(&format!(
            r#"DELETE FROM rocpd_api_ops; DROP TABLE rocpd_op;
            CREATE TABLE rocpd_op (id INTEGER PRIMARY KEY, gpuId, queueId, start, "end", description_id, opType_id) {storage};
            WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 29999)
            INSERT INTO rocpd_op SELECT {id}, 2, 0, i * 40000, i * 40001, 8, 7 FROM n;"#
        ));
        let gemm = &fixture.json("stats db/t.rpd")[0];
        assert_eq!(
            [&gemm["calls"], &gemm["total_ns"]],
            [30_000, 29_999 * 15_000],
            "{id} {storage}"
        );
    }
}
