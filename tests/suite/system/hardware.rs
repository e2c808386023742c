//! Telling hosts and GPUs apart, and what the profilers record of them.

use std::fs;

use serde_json::json;

use crate::support::assert_contains;
use crate::support::fixture::{Fixture, column};
use crate::support::kineto::Kineto;
use crate::support::runs::{Run, picked};

fn with_hardware(extdata: &str) -> String {
    format!("UPDATE rocpd_info_agent@ SET extdata = '{extdata}' WHERE id = 1;")
}

#[test]
fn two_gpus_that_their_processes_both_call_0_are_two() {
    let by_location = [r#"{"location_id": 1280}"#, r#"{"location_id": 49408}"#];
    let by_uuid = [
        r#"{"uuid": {"bytes": {"value0": 1}}}"#,
        r#"{"uuid": {"bytes": {"value0": 2}}}"#,
    ];
    for (hardware, names) in [
        (
            by_location,
            json!(["GPU 0 (0000:05:00.0)", "GPU 0 (0000:c1:00.0)"]),
        ),
        (
            by_uuid,
            json!([
                "GPU 0 (GPU-0000000000000001)",
                "GPU 0 (GPU-0000000000000002)"
            ]),
        ),
        ([by_location[0]; 2], json!(["GPU 0"])),
    ] {
        let fixture = Fixture::new();
        fixture.add_set("a.db", "_a", &with_hardware(hardware[0]));
        fixture.add_set("b.db", "_b", &with_hardware(hardware[1]));
        assert_eq!(
            column(&fixture.json("report db")["gpu_time"], "agent"),
            names
        );
    }
}

#[test]
fn one_gpu_that_two_processes_number_differently_is_one() {
    let fixture = Fixture::new();
    let hardware = with_hardware(r#"{"location_id": 1280}"#);
    fixture.add_set("a.db", "_a", &hardware);
    fixture.add_set(
        "b.db",
        "_b",
        &format!("{hardware} UPDATE rocpd_info_agent@ SET type_index = 3 WHERE id = 1;"),
    );
    assert_eq!(
        column(&fixture.json("report db")["gpu_time"], "agent"),
        json!(["GPU 0"])
    );
}

#[test]
fn pytorch_ranks_that_each_see_one_gpu_have_one_each() {
    let fixture = Fixture::new();
    for rank in 0..2 {
        let mut trace = Kineto::default().kernel("k", [10, 110]).json();
        trace["host_name"] = "node".into();
        trace["distributedInfo"] = json!({"rank": rank, "world_size": 2});
        fixture.put(&format!("job/rank{rank}.json"), trace.to_string());
    }
    assert_eq!(
        picked(&fixture.json("report job")["gpu_time"], "compute_ns"),
        json!([[100_000], [100_000]])
    );
}

#[test]
fn nodes_with_the_machine_id_of_one_image_are_two_hosts() {
    let fixture = Fixture::new();
    fixture.add_set("a.db", "_a", "");
    fixture.add_set(
        "b.db",
        "_b",
        "UPDATE rocpd_info_node@ SET hostname = 'other';",
    );
    assert_eq!(
        column(&fixture.json("report db")["gpu_time"], "agent"),
        json!(["box · GPU 0", "other · GPU 0"])
    );
}

#[test]
fn the_journal_of_a_killed_profiler_is_rolled_back_in_a_copy() {
    let fixture = Fixture::new();
    let path = fixture.rocpd("");
    let committed = fixture.json("stats db");
    let writer = rusqlite::Connection::open(&path).unwrap();
    writer
        .execute_batch("BEGIN; DELETE FROM rocpd_kernel_dispatch_a")
        .unwrap();
    writer.cache_flush().unwrap();
    let files = ["t.db", "t.db-journal"].map(|name| {
        (
            format!("killed/{name}"),
            fs::read(path.with_file_name(name)).unwrap(),
        )
    });
    for (name, content) in &files {
        fixture.put(name, content);
    }
    assert_eq!(fixture.json("stats killed"), committed);
    for (name, content) in &files {
        assert!(fs::read(fixture.path(name)).unwrap() == *content, "{name}");
    }
    fs::remove_file(fixture.path("killed/t.db-journal")).unwrap();
    assert_ne!(fixture.json("stats killed"), committed);
}

#[test]
fn the_halved_vgprs_of_gfx950_are_doubled_where_the_trace_shows_them_halved() {
    let findings_on = |architecture: &str| {
        let fixture = Fixture::new();
        Run::default()
            .launch(9)
            .work("k", [10, 110], [4096, 0, 0, 132])
            .write(&fixture, "prof");
        let agents = fs::read_to_string(fixture.path("prof/7_agent_info.csv")).unwrap();
        fixture.put(
            "prof/7_agent_info.csv",
            agents.replace("gfx942", architecture),
        );
        fixture.json("report prof")["findings"].clone()
    };
    assert_eq!(findings_on("gfx942"), json!([]));
    assert_contains(
        findings_on("gfx950")[0]["evidence"].as_str().unwrap(),
        "264 VGPRs",
    );
}
