//! One folder with a system trace, thread traces and counter passes.

use serde_json::json;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{Run, picked};

/// The fixture's thread trace is of dispatch 3, and of `tiny(float*)`.
fn write_run(fixture: &Fixture, folder: &str, third: &str) {
    Run::default()
        .kernel("tiny(float*)", [10, 20])
        .kernel("other", [30, 40])
        .kernel(third, [50, 60])
        .write(fixture, folder);
}

#[test]
fn a_thread_trace_is_linked_only_by_id_and_name_in_one_process() {
    let fixture = Fixture::new();
    let linked = || {
        picked(
            &fixture.json("info run")["thread_traces"],
            "kernel dispatch_id",
        )
    };
    write_run(&fixture, "run/host", "tiny(float*)");
    assert_eq!(linked(), json!([["tiny(float*)", 3]]));
    let mut second = Run::default();
    second
        .kernel("tiny(float*)", [11, 20])
        .kernel("other", [30, 40])
        .kernel("tiny(float*)", [50, 60]);
    second.write(&fixture, "run/second");
    assert_eq!(linked(), json!([["tiny(float*)", null]]));
    write_run(&fixture, "run/second", "not tiny");
    assert_eq!(linked(), json!([["tiny(float*)", 3]]));
    write_run(&fixture, "run/host", "not tiny");
    assert_eq!(linked(), json!([["tiny(float*)", null]]));
}

#[test]
fn one_action_opens_the_waves_of_a_kernel_and_one_leads_back() {
    let fixture = Fixture::new();
    write_run(&fixture, "run/host", "tiny(float*)");
    let mut driver = Driver::on_file(&fixture, fixture.path("run"));
    driver.click(driver.spot("GPU 0 · Queue 1", 0, 5));
    assert!(!driver.shows("Open its waves"));
    driver.click(driver.spot("GPU 0 · Queue 1", 0, 45));
    for _ in 0..2 {
        driver.click_on("Open its waves, ISA and source");
        assert_eq!(
            (
                driver.document().thread.wave_count(),
                driver.state().tabs.len()
            ),
            (4, 2)
        );
        driver.click_on("← Back to the kernel");
        assert_eq!(driver.selected(), [41]);
    }
}

#[test]
fn counter_passes_are_joined_if_they_launch_the_same_kernels() {
    for (last, is_joined) in [("sum", true), ("another", false)] {
        let fixture = Fixture::new();
        for (pass, counter, kernel) in [(1, "SQ_WAVES", "sum"), (2, "FETCH_SIZE", last)] {
            let header = "Dispatch_Id,Agent_Id,Queue_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp";
            let rows = format!(
                "1,2,1,scale,{counter},{pass}1,{pass}00000,{pass}20000\n2,2,1,{kernel},{counter},{pass}2,{pass}30000,{pass}50000"
            );
            fixture.put(
                &format!("prof/pmc_{pass}/host/{pass}_counter_collection.csv"),
                format!("{header}\n{rows}\n"),
            );
        }
        let mut driver = Driver::on_file(&fixture, fixture.path("prof"));
        let track = driver.shown_tracks()[0].to_owned();
        driver.click(driver.spot(&track, 0, 10));
        assert_eq!(
            [driver.shows("SQ_WAVES 11"), driver.shows("FETCH_SIZE 21")],
            [true, is_joined]
        );
    }
}
