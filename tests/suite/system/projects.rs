//! Saving and opening `.rpv` files.

use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers, PointerButton};
use serde_json::{Value, json};
use wavelens::state::system::Coloring;
use wavelens::state::{Command, Job, Question};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::system_driver::{MAIN, POWER, QUEUE, WORKER};

fn read(path: &PathBuf) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// `p.rpv`, for the tiny rocpd.
fn project(fixture: &Fixture, mut json: Value) -> PathBuf {
    fixture.rocpd("");
    json["general"]["trace_path"] = json!("db/t.db");
    fs::write(fixture.path("p.rpv"), json.to_string()).unwrap();
    fixture.path("p.rpv")
}

#[track_caller]
fn assert_is_the_first_project(driver: &mut Driver) {
    let style = |name| *driver.system().tracks.style(driver.track(name));
    assert_eq!(driver.shown_tracks()[..2], [QUEUE, MAIN]);
    assert!(
        style(WORKER).is_hidden
            && style(MAIN).coloring == Coloring::Domain
            && style(MAIN).height.is_none()
    );
    assert!(style(POWER).is_line && style(POWER).marks == [false, true, false]);
    let note = &driver.project().notes.annotations[0];
    assert_eq!(
        (note.text.as_str(), note.pin.row.as_ref()),
        (
            "slow",
            Some(&driver.system().system.track(driver.track(QUEUE)).key)
        )
    );
    assert_eq!(
        driver.microseconds(wavelens::trace::Span::instant(note.pin.time))[0],
        500
    );
    driver.press(&[Key::Num3]);
    assert_eq!(driver.in_view(), [167, 833]);
    assert!(!driver.state().tab().unwrap().is_unsaved());
}

#[test]
fn a_saved_project_brings_back_the_trace_tracks_bookmarks_and_annotations() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture);
    driver.press(&[Key::W]);
    driver.press_with(Modifiers::COMMAND, Key::Num3);
    driver.press(&[Key::Home]);
    driver.click_on(&format!("Hide {WORKER}"));
    driver.choose(&format!("Options of {MAIN}"), "Colour by domain");
    driver.press(&[Key::Escape]);
    driver.choose(&format!("Options of {POWER}"), "Line");
    driver.click_on("Maximum, 300 W");
    driver.press(&[Key::Escape]);
    driver.drag(
        PointerButton::Primary,
        driver.rect_of(&format!("Move {QUEUE}")).center(),
        driver.placement().body.left_top(),
    );
    driver.annotate(driver.spot(QUEUE, 0, 500), "slow");
    driver.press_with(Modifiers::COMMAND, Key::S);
    driver.give_path(&fixture.path("first"));
    driver.assert_shows(&["Saved first.rpv"]);
    assert_is_the_first_project(&mut Driver::on_file(&fixture, fixture.path("first.rpv")));

    let saved = read(&fixture.path("first.rpv"));
    let timeline = &saved["timeline"];
    assert_eq!(
        saved["general"],
        json!({"version": "1.0", "trace_path": "db/t.db"})
    );
    assert_eq!(
        [
            &timeline["sort_mode"],
            &timeline["order"][0],
            &saved["annotations"][0]["track_id"]
        ],
        [2; 3]
    );
    assert_eq!(
        [
            &timeline["tracks"][1]["display"],
            &timeline["bookmarks"][0]["view_start_ns "]
        ],
        [&json!(false), &json!(166_666.0)]
    );
    assert_eq!(fixture.json("info first.rpv")["events"], 13);
}

/// Every later version must open this file as it is.
#[test]
fn the_project_of_version_1_opens_even_when_the_trace_has_gained_tracks() {
    for changes in ["", "UPDATE rocpd_region@ SET tid = 0 WHERE id = 5;"] {
        let fixture = Fixture::new();
        fixture.rocpd(changes);
        fs::write(
            fixture.path("p.rpv"),
            include_str!("../../fixtures/project-v1.rpv"),
        )
        .unwrap();
        assert_is_the_first_project(&mut Driver::on_file(&fixture, fixture.path("p.rpv")));
    }
}

#[test]
fn a_project_whose_whole_numbers_gained_a_point_opens_alike() {
    fn add_points(value: &mut Value) {
        match value {
            Value::Number(number) => *value = json!(number.as_f64()),
            Value::Array(items) => items.iter_mut().for_each(add_points),
            Value::Object(members) => members.values_mut().for_each(add_points),
            _ => {}
        }
    }
    let fixture = Fixture::new();
    let mut json = serde_json::from_str(include_str!("../../fixtures/project-v1.rpv")).unwrap();
    add_points(&mut json);
    assert_is_the_first_project(&mut Driver::on_file(&fixture, project(&fixture, json)));
}

#[test]
fn an_annotation_with_text_for_a_number_is_counted_and_saved_as_it_is() {
    for key in ["track_id", "y_offset", "view_start_ns", "view_end_ns"] {
        let fixture = Fixture::new();
        let annotations = json!([{"id": 1, "title": "Quoted", "time_ns": 250_000, key: "three"}]);
        let path = project(&fixture, json!({"annotations": annotations}));
        let mut driver = Driver::on_file(&fixture, path.clone());
        driver.assert_shows(&["could not be understood (1)"]);
        driver.press_with(Modifiers::COMMAND, Key::S);
        let saved = read(&path);
        assert_eq!(
            [&saved["wavelens"]["version"], &saved["annotations"]],
            [&json!(1), &annotations],
            "{key}"
        );
    }
}

#[test]
fn track_settings_in_quotes_are_read_and_words_are_counted_until_a_save_replaces_them() {
    let fixture = Fixture::new();
    let timeline =
        json!({"tracks": [{"height": "75", "odd": "1"}, {"display": "false"}, {"height": "tall"}]});
    let mut driver = Driver::on_file(&fixture, project(&fixture, json!({"timeline": timeline})));
    driver.assert_shows(&["were not used (1)"]);
    let styles = &driver.system().tracks.arrangement().styles;
    assert_eq!(styles.iter().filter(|style| style.is_hidden).count(), 1);
    assert_eq!(
        styles
            .iter()
            .filter(|style| style.height == Some(75.0))
            .count(),
        1
    );
    driver.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(driver.state().tab().unwrap().project.unread_settings, 0);
}

#[test]
fn a_project_of_optiq_opens_and_unknown_keys_survive_a_save() {
    let fixture = Fixture::new();
    let path = project(
        &fixture,
        json!({
            "future": [1], "general": {"extra": true},
            "timeline": {
                "sort_mode": 1, "tracks": [{"display": true, "height": 75, "color": 3, "odd": 1}, {"display": false}],
                "bookmarks": [{"key": 2, "view_start_ns ": 100_000.4, "view_end_ns": 300_000, "y": 0, "z": 5, "odd": 2}, {"key": "x"}],
            },
            "annotations": [{"id": 4, "title": "Old", "text": "", "time_ns": 250_000.0, "track_id": 3, "y_offset": 5, "is_locked": true}],
        }),
    );
    let mut driver = Driver::on_file(&fixture, path.clone());
    assert_eq!(
        driver.shown_tracks()[..4],
        [MAIN, QUEUE, "GPU 0 · Queue 2", "Default Stream"]
    );
    assert_eq!(driver.rect_of(&format!("Track {MAIN}")).height(), 75.0);
    assert!(
        (driver.rect_of("Old").left_center() - driver.spot("GPU 0 · Queue 2", 0, 250)).length()
            < 25.0
    );
    driver.assert_shows(&["could not be understood (1)"]);
    driver.press(&[Key::Num2]);
    assert_eq!(driver.in_view(), [100, 300]);
    driver.press_with(Modifiers::COMMAND, Key::S);
    let saved = read(&path);
    assert_eq!(saved["wavelens"]["version"], 1);
    for (key, value) in [
        ("/future/0", json!(1)),
        ("/general/extra", json!(true)),
        ("/timeline/sort_mode", json!(1)),
        ("/timeline/tracks/0/odd", json!(1)),
        ("/timeline/tracks/0/color", json!(3)),
        ("/timeline/bookmarks/0/key", json!("x")),
        ("/timeline/bookmarks/1/odd", json!(2)),
        ("/annotations/0/is_locked", json!(true)),
    ] {
        assert_eq!(saved.pointer(key), Some(&value), "{key}");
    }
}

#[test]
fn closing_with_unsaved_changes_asks_first() {
    let fixture = Fixture::new();
    let path = project(&fixture, json!({}));
    let mut driver = Driver::on_file(&fixture, path.clone());
    driver.click_on(&format!("Hide {WORKER}"));
    assert!(driver.session().state.apply(Command::Quit).is_none());
    driver.settle();
    driver.click_on("Cancel");
    driver.press_with(Modifiers::COMMAND, Key::W);
    driver.click_on("Discard");
    assert!(driver.state().tabs.is_empty() && read(&path)["timeline"].is_null());

    let mut driver = Driver::on_file(&fixture, fixture.path("db/t.db"));
    driver.press_with(Modifiers::COMMAND, Key::Num1);
    driver.press_with(Modifiers::COMMAND, Key::W);
    driver.click_on("Save");
    driver.give_path(&fixture.path("missing/new.rpv"));
    assert!(driver.shows("could not be written") && driver.state().tabs.len() == 1);
    driver.click_on("Close");
    driver.press_with(Modifiers::COMMAND, Key::W);
    driver.click_on("Save");
    driver.give_path(&fixture.path("new.rpv"));
    assert!(
        driver.state().tabs.is_empty()
            && read(&fixture.path("new.rpv"))["timeline"]["bookmarks"][0]["key"] == 1
    );
    assert!(matches!(
        driver.session().state.apply(Command::Quit),
        Some(Job::Quit)
    ));
}

#[test]
fn a_moved_trace_is_located_again() {
    let fixture = Fixture::new();
    let path = project(
        &fixture,
        json!({"timeline": {"tracks": [{"display": false}]}}),
    );
    fs::rename(fixture.path("db"), fixture.path("moved")).unwrap();
    fixture
        .run("info p.rpv")
        .assert_refused(1, "has been moved or deleted");
    let mut driver = Driver::on_file(&fixture, path.clone());
    driver.click_on("Locate the trace…");
    driver.give_path(&fixture.path("moved/t.db"));
    assert!(driver.shown_tracks()[0] == WORKER && driver.state().tab().unwrap().is_unsaved());
    driver.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(read(&path)["general"]["trace_path"], "moved/t.db");
}

#[test]
fn a_project_from_a_newer_version_is_replaced_only_by_consent() {
    let fixture = Fixture::new();
    let path = project(&fixture, json!({"wavelens": {"version": 99, "novelty": 1}}));
    let mut driver = Driver::on_file(&fixture, path.clone());
    driver.press_with(Modifiers::COMMAND, Key::S);
    assert_eq!(
        (
            &driver.state().question,
            &read(&path)["wavelens"]["version"]
        ),
        (&Some(Question::ReplaceNewer(path.clone())), &json!(99))
    );
    driver.click_on("Replace it");
    assert_eq!(
        [
            &read(&path)["wavelens"]["version"],
            &read(&path)["wavelens"]["novelty"]
        ],
        [1, 1]
    );
}

#[test]
fn a_file_that_is_no_project_says_why() {
    let fixture = Fixture::new();
    for (text, cause) in [
        ("{\"general\":", "EOF"),
        ("[]", "no general.trace_path"),
        (
            r#"{"general": {"compare_files": ["a", "b"]}}"#,
            "has been moved or deleted",
        ),
    ] {
        fs::write(fixture.path("p.rpv"), text).unwrap();
        fixture.run("info p.rpv").assert_refused(1, cause);
    }
}
