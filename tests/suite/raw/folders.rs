//! Finding the dispatches of raw captures.

use std::fs;

use serde_json::json;
use wavelens::state::Request;

use super::streams::{Capture, Gfx9, STREAM, V_MOV};
use crate::support::assert_contains;
use crate::support::driver::Driver;

fn stream_with_waves(waves: u64) -> Vec<u8> {
    let mut stream = Gfx9::new();
    for wave in 1..=waves {
        stream.at(100 * wave).start(64).run(&[5, 15]).end();
    }
    stream.bytes
}

/// Dispatch 1 has no waves, and dispatch 2 has three on two engines.
fn two_dispatches() -> Capture {
    let capture = Capture::new("gfx942", &[V_MOV, Gfx9::END], &stream_with_waves(0));
    capture.write("raw/7_5_shader_engine_2_2.att", &stream_with_waves(1));
    capture.write("raw/7_5_shader_engine_10_2.att", &stream_with_waves(2));
    capture
}

#[test]
fn a_folder_opens_on_the_first_dispatch_with_waves_and_a_stream_on_its_own() {
    let capture = two_dispatches();
    let waves = |line: &str| capture.0.json(&format!("info {line}"))["waves"].clone();
    assert_eq!(waves("raw"), 3);
    assert_eq!(waves("raw --dispatch 1"), 0);
    assert_eq!(waves(STREAM), 0);
    assert_eq!(waves("raw/7_5_shader_engine_10_2.att"), 3);
    assert_contains(
        &capture.0.run("info raw").stderr,
        "from 7_agent_5_dispatch_1, 7_agent_5_dispatch_2.",
    );
    fs::copy(
        capture.path("raw/7_5_shader_engine_10_2.att"),
        capture.path("raw/renamed.att"),
    )
    .unwrap();
    assert_eq!(capture.0.json("isa raw/renamed.att")[1]["hits"], 2);
}

#[test]
fn another_run_shares_neither_streams_nor_code() {
    let capture = two_dispatches();
    capture.write("raw/my_run_5_shader_engine_0_2.att", &stream_with_waves(5));
    let info = capture
        .0
        .json("info raw --dispatch my_run_agent_5_dispatch_2");
    assert_eq!(json!([info["waves"], info["gpu"]]), json!([5, null]));
    assert_eq!(
        capture.0.json("info raw --dispatch 7_agent_5_dispatch_2")["waves"],
        3
    );
}

#[test]
fn a_dispatch_in_both_forms_is_listed_once_and_read_from_its_decoded_folder() {
    let capture = two_dispatches();
    let decoded = capture.0.json("isa TRACE");
    fs::rename(
        &capture.0.folder,
        capture.path("ui_output_agent_5_dispatch_2"),
    )
    .unwrap();
    let ran = capture.0.run("info .");
    assert_contains(
        &ran.stderr,
        "from raw/7_agent_5_dispatch_1, ui_output_agent_5_dispatch_2.",
    );
    assert_eq!(capture.0.json("isa ."), decoded);
}

#[test]
fn the_cache_notices_any_stream_and_code_object_and_none_is_overwritten() {
    let capture = two_dispatches();
    assert_eq!(capture.0.json("info raw")["waves"], 3);
    capture.write("raw/7_5_shader_engine_10_2.att", &stream_with_waves(4));
    assert_eq!(capture.0.json("info raw")["waves"], 5);
    let object = "raw/7_gfx942_code_object_id_1.out";
    let export = format!("export raw --to perfetto --force -o {object}");
    capture
        .0
        .run(&export)
        .assert_refused(1, "lies in the trace");
    fs::remove_file(capture.path(object)).unwrap();
    assert_eq!(capture.0.json("info raw")["gpu"], json!(null));
}

#[test]
fn the_window_switches_between_raw_dispatches() {
    let capture = two_dispatches();
    let mut driver =
        Driver::empty(&capture.0, [1280.0, 720.0], 1.0).opening(Request::Path(capture.path("raw")));
    assert_eq!(driver.document().thread.wave_count(), 3);
    driver.click_on("Dispatch 1 agent 5");
    assert_eq!(driver.document().thread.wave_count(), 0);
}
