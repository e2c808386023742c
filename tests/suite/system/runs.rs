//! Several runs in one trace: those of one folder, and the sides of a comparison.

use egui::Key;
use serde_json::json;
use wavelens::state::{Command, Request, TimelineCommand};
use wavelens::trace::system::RunChoice;

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::runs::{Run, picked};

/// Two minutes, in microseconds.
const LATER: i64 = 120_000_000;

fn two_runs() -> Fixture {
    let fixture = Fixture::new();
    Run::default()
        .kernel("before", [10, 110])
        .write(&fixture, "out/a/host");
    Run::default()
        .kernel("after", [LATER + 1, LATER + 51])
        .kernel("after", [LATER + 75, LATER + 100])
        .write(&fixture, "out/b/host");
    fixture
}

#[test]
fn commands_list_the_runs_say_that_they_add_them_up_and_take_one() {
    let fixture = two_runs();
    assert_eq!(
        picked(&fixture.json("info out")["runs"], "run duration_ns"),
        json!([[1, 101_000], [2, 100_000]])
    );
    assert_contains(&fixture.run("stats out").stderr, "2 runs together");
    assert_eq!(
        fixture.json("stats out --run 1"),
        fixture.json("stats out/a")
    );
    assert_eq!(
        fixture.json("stats out --run last"),
        fixture.json("stats out/b")
    );
    assert_eq!(fixture.run("stats out --run last").stderr, "");
    fixture
        .run("stats out --run 3")
        .assert_refused(1, "no run 3");
    assert_eq!(
        picked(&fixture.json("report out")["gpu_time"], "span_ns idle_ns"),
        json!([[199_000, 24_000]])
    );
}

#[test]
fn a_limit_is_not_held_against_another_number_of_runs() {
    let fixture = two_runs();
    let ran = fixture.run("diff out/a out --fail-above 5");
    assert_eq!(ran.status, Some(1));
    assert_contains(&ran.stderr, "--run last");
    assert_eq!(
        fixture
            .run("diff out/a out --fail-above 5 --run last")
            .status,
        Some(0)
    );
}

#[test]
fn the_window_opens_on_the_latest_run_and_offers_the_others() {
    let fixture = two_runs();
    let mut driver = Driver::on_file(&fixture, fixture.path("out"));
    assert_eq!(driver.in_view(), [LATER - 9, LATER + 91]);
    assert_eq!(driver.shown_tracks().len(), 2);
    driver.assert_shows(&["Busy for 75.0% of the run", "after"]);
    assert!(!driver.shows("before"));

    driver.choose("Run", "Run 1 of 2, 101 µs long");
    assert_eq!(driver.in_view(), [0, 101]);
    driver.assert_shows(&["Busy for 99.0% of the run", "before"]);
    assert!(!driver.state().tab().unwrap().is_unsaved());

    let latest = driver.system().system.details.runs[1].span;
    driver.session().apply(TimelineCommand::JumpTo(latest));
    assert_eq!(driver.system().choice, RunChoice::Run(1));
}

#[test]
fn the_tabs_of_a_comparison_say_which_side_they_show() {
    let fixture = two_runs();
    let sides = vec![fixture.path("out/a"), fixture.path("out/b")];
    let mut driver =
        Driver::empty(&fixture, [1518.0, 1000.0], 1.0).opening(Request::Compare(sides));
    driver.click_tab("Summary");
    driver.assert_shows(&["Shows B: b", "after"]);
    assert!(!driver.shows("before"));
    driver.choose("Run", "A: a");
    driver.assert_shows(&["Shows A: a", "before"]);
    assert!(!driver.shows("after"));
    driver.choose("Run", "A and B together");
    driver.assert_shows(&["Shows A and B together", "before", "after"]);
    assert_eq!(driver.shown_tracks().len(), 4);

    fixture.put(
        "both.rpv",
        r#"{"general": {"compare_files": ["out/a", "out/b"]}}"#,
    );
    assert_contains(&fixture.run("stats both.rpv").stderr, "--run A");
    assert_eq!(
        fixture.json("stats both.rpv --run B"),
        fixture.json("stats out/b")
    );
}

#[test]
fn commands_follow_the_clock_offsets_of_a_project() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture.add_set(
        "u.db",
        "_b",
        "UPDATE rocpd_info_node@ SET machine_id = 'two', hostname = 'other';",
    );
    let project = json!({"general": {"trace_path": "db"}, "wavelens": {"version": 1, "host_offsets_ns": {"two": 5_000_000}}});
    fixture.put("p.rpv", project.to_string());
    assert_eq!(
        fixture.json("report p.rpv"),
        fixture.json("report db --offset other=5ms")
    );
    assert_eq!(
        fixture.json("stats p.rpv --range 4ms.."),
        fixture.json("stats db/u.db")
    );
}

#[test]
fn the_window_asks_before_it_drops_an_arrangement() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture);
    let track = driver.track("Thread 4242");
    driver
        .session()
        .apply(wavelens::state::system::SystemCommand::ShowTracks(
            vec![track],
            false,
        ));
    driver.session().apply(Command::CloseTab(0));
    driver.settle();
    assert_eq!(
        driver.state().question,
        Some(wavelens::state::Question::SaveChanges)
    );
    driver.press(&[Key::Escape]);
    assert_eq!(driver.state().tabs.len(), 1);
}
