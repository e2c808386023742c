//! The tree and the timeline of a system trace, driven by input events.

use egui::{Key, Modifiers, PointerButton, Pos2, Rect, vec2};
use egui_kittest::kittest::Queryable;
use wavelens::draw::ThemeName;
use wavelens::state::{RangeFilter, Request};
use wavelens::trace::system::Domain;
use wavelens::view::{SystemScene, domain_color};

use crate::support::database::SECRET;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::system_driver::{MAIN, POWER, QUEUE, WORKER};

fn tree_item(driver: &Driver, name: &str) -> Option<Rect> {
    driver
        .harness
        .query_all_by_role_and_label(egui::Role::TreeItem, name)
        .next()
        .map(|node| node.rect())
}

fn description(driver: &Driver, name: &str) -> Rect {
    driver.rect_of(&format!("Track {name}"))
}

/// Too low for all tracks.
fn cramped(fixture: &Fixture) -> Driver {
    Driver::empty(fixture, [1300.0, 560.0], 1.0).opening(Request::Path(fixture.rocpd("")))
}

fn starts_counted(driver: &Driver) -> u64 {
    driver
        .system()
        .axis
        .density
        .as_ref()
        .unwrap()
        .counts
        .iter()
        .sum()
}

#[test]
fn the_tree_folds_filters_selects_and_hides() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    assert!(
        [
            "box",
            "GPU 0",
            "Queues",
            "Counters",
            "Process 4242",
            "Threads",
            "Streams",
            QUEUE
        ]
        .iter()
        .all(|name| tree_item(&driver, name).is_some())
    );
    driver.click(tree_item(&driver, "GPU 0").unwrap().center());
    assert!(tree_item(&driver, QUEUE).is_none() && tree_item(&driver, MAIN).is_some());
    driver.retype("Filter the tracks", "queue 1");
    assert!(tree_item(&driver, MAIN).is_none());
    driver.click(tree_item(&driver, QUEUE).unwrap().center());
    assert_eq!(
        driver.system().selected_tracks,
        [driver.track(QUEUE)].into()
    );
    driver.click_on(&format!("Hide {QUEUE}"));
    assert!(!driver.shown_tracks().contains(&QUEUE));
    driver.click_on(&format!("Show {QUEUE}"));
    assert_eq!(driver.shown_tracks().len(), 12);
}

#[test]
fn scroll_to_track_brings_it_to_the_top() {
    let mut driver = cramped(&Fixture::new());
    driver.right_click(tree_item(&driver, QUEUE).unwrap().center());
    driver.click_on("Scroll To Track");
    assert_eq!(
        driver
            .system()
            .tracks
            .in_view()
            .next()
            .map(|track| (track.id, track.top)),
        Some((driver.track(QUEUE), 0.0))
    );
}

#[test]
fn the_wheel_zooms_over_the_graph_and_scrolls_over_the_descriptions() {
    let mut driver = cramped(&Fixture::new());
    let spot = driver.spot(MAIN, 0, 300);
    driver.wheel(spot, Modifiers::NONE, vec2(0.0, 10.0 / 3.0));
    assert_eq!(
        (driver.in_view(), driver.system().tracks.scroll()),
        ([150, 650], 0.0)
    );
    driver.wheel(
        description(&driver, MAIN).center(),
        Modifiers::NONE,
        vec2(0.0, -1.0),
    );
    assert_eq!(
        (driver.in_view(), driver.system().tracks.scroll().round()),
        ([150, 650], 60.0)
    );
    driver.click_on("Reset View");
    assert_eq!(driver.in_view(), [0, 1000]);
}

#[test]
fn keys_drags_and_scrollbars_move_the_view() {
    let mut driver = cramped(&Fixture::new());
    driver.press(&[Key::W, Key::W, Key::S]);
    assert_eq!(driver.in_view(), [167, 833]);
    driver.press(&[
        Key::D,
        Key::ArrowRight,
        Key::A,
        Key::ArrowDown,
        Key::ArrowDown,
        Key::ArrowUp,
    ]);
    assert_eq!(
        (driver.in_view(), driver.system().tracks.scroll()),
        ([250, 917], 57.0)
    );
    let canvas = driver.placement().canvas;
    let by = |x: f32, y: f32| vec2(x, y);
    driver.drag(
        PointerButton::Primary,
        canvas.center(),
        canvas.center() + by(canvas.width() * 0.15, 20.0),
    );
    assert_eq!(
        (driver.in_view(), driver.system().tracks.scroll()),
        ([150, 817], 37.0)
    );
    let [across, down] =
        ["Scroll the time", "Scroll the rows"].map(|name| driver.rect_of(name).center());
    driver.drag(PointerButton::Primary, across, across + by(600.0, 0.0));
    driver.drag(PointerButton::Primary, down, down + by(0.0, 300.0));
    let tracks = &driver.system().tracks;
    assert_eq!(
        (driver.in_view(), tracks.scroll()),
        ([333, 1000], tracks.total_height() - tracks.view_height())
    );
}

#[test]
fn a_right_drag_measures() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.drag(
        PointerButton::Secondary,
        driver.spot(MAIN, 0, 250),
        driver.spot(MAIN, 0, 750),
    );
    driver.assert_shows(&["Measured 500 µs"]);
}

#[test]
fn clicks_select_and_deselect_events_and_tracks() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.hover(driver.spot(QUEUE, 0, 300));
    driver.assert_shows(&["Duration 200.000 µs", "Busy for 33.0% of the run"]);
    driver.click(driver.spot(QUEUE, 0, 300));
    driver.assert_shows(&["Event Details", "VGPRs 96", "SQ_WAVES 7"]);
    driver.wheel(
        driver.rect_of("Also on Default Stream").center(),
        Modifiers::NONE,
        vec2(0.0, -2.0),
    );
    driver.click_on("hipLaunchKernel 40.0 µs");
    assert_eq!(driver.selected(), [200]);
    driver.click(driver.spot(QUEUE, 0, 300));
    driver.click_holding(Modifiers::COMMAND, driver.spot(MAIN, 1, 100));
    assert_eq!(driver.selected(), [250, 50]);
    driver.assert_shows(&["2 events selected, which span 400.000 µs"]);
    driver.click(driver.spot("Default Stream", 0, 300));
    assert_eq!(driver.selected(), [50]);
    driver.click(driver.spot(WORKER, 0, 300));
    assert_eq!(driver.selected(), [0; 0]);
    [MAIN, QUEUE, WORKER, QUEUE]
        .into_iter()
        .for_each(|name| driver.click(description(&driver, name).center()));
    assert_eq!(
        driver.system().selected_tracks,
        [MAIN, WORKER].map(|name| driver.track(name)).into()
    );
}

#[test]
fn track_details_hide_the_environment_until_it_is_asked_for() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture);
    driver.click_tab("Track Details");
    driver.click(description(&driver, MAIN).center());
    driver.assert_shows(&["Events 5", "Busy 900.000 µs", "Command ./train --fast"]);
    assert!(!driver.shows(SECRET));
    driver.click_on("Show the environment");
    driver.assert_shows(&[SECRET]);
    driver.click_on("Hide the environment");
    assert!(!driver.shows(SECRET));
}

#[test]
fn tracks_resize_reorder_and_come_back_by_undo() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    let edge = driver.rect_of(&format!("Resize {MAIN}")).center();
    let height = description(&driver, MAIN).height();
    driver.drag(PointerButton::Primary, edge, edge + vec2(0.0, 30.0));
    assert_eq!(description(&driver, MAIN).height(), height + 30.0);
    driver.drag(
        PointerButton::Primary,
        driver.rect_of(&format!("Move {QUEUE}")).center(),
        description(&driver, WORKER).center_top(),
    );
    assert_eq!(driver.shown_tracks()[..3], [MAIN, QUEUE, WORKER]);
    driver.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(
        (
            driver.shown_tracks()[1],
            description(&driver, MAIN).height()
        ),
        (WORKER, height + 30.0)
    );
    driver.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(description(&driver, MAIN).height(), height);
}

#[test]
fn the_gear_colours_and_compacts_a_track() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    let colors = |driver: &mut Driver| {
        [550, 597].map(|time| driver.color_at(driver.spot(QUEUE, 0, time) + vec2(0.0, 8.0)))
    };
    let by_name = colors(&mut driver);
    let kernel = domain_color(ThemeName::Dark.theme(), Domain::Kernel);
    assert_ne!(by_name[0], by_name[1]);
    driver.choose(&format!("Options of {QUEUE}"), "Colour by domain");
    assert_eq!(colors(&mut driver), [kernel; 2]);
    driver.click_on("No colour");
    let plain = colors(&mut driver);
    assert!(plain[0] == plain[1] && plain[0] != kernel);
    driver.click_on("Compact");
    assert_eq!(description(&driver, QUEUE).height(), 20.0);
    driver.click_on("Use for all tracks of this kind");
    assert_eq!(
        [WORKER, POWER].map(|name| description(&driver, name).height()),
        [20.0, 52.0]
    );
}

#[test]
fn a_counter_is_bars_or_a_line_with_marks_and_a_highlight() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    let background = ThemeName::Dark.theme().background;
    // The power is 100, 300 and 200 from 0, 400 and 800 µs.
    let at = |driver: &Driver, time, height: f32| {
        Pos2::new(
            driver.spot(POWER, 0, time).x,
            description(driver, POWER).bottom() - 4.0 - 42.0 * height,
        )
    };
    let is_drawn =
        |driver: &mut Driver, time, height| driver.color_at(at(driver, time, height)) != background;
    let probes = [(350, 0.2), (350, 0.5), (750, 0.9), (950, 0.6), (950, 0.8)];
    assert_eq!(
        probes.map(|(time, height)| is_drawn(&mut driver, time, height)),
        [true, false, true, true, false]
    );
    driver.hover(at(&driver, 650, 0.5));
    driver.assert_shows(&["Value 300 W", "Sampled at 400.000 µs"]);
    driver.choose(
        &format!("Options of {POWER}"),
        "Highlight a range of values",
    );
    driver.enter("Least value to highlight", "250");
    let [low, high, middle] = [350, 750, 950].map(|time| driver.color_at(at(&driver, time, 0.2)));
    assert!(low == middle && low != high);
    driver.click_on("Highlight a range of values");
    driver.click_on("Mean, 200 W");
    assert!(is_drawn(&mut driver, 350, 27.5 / 42.0));
    driver.click_on("Line");
    assert_eq!(
        [(350, 0.2), (750, 0.9), (950, 0.2)].map(|(time, height)| is_drawn(
            &mut driver,
            time,
            height
        )),
        [false; 3]
    );
    assert!((-1..=1).any(|off| is_drawn(&mut driver, 350, 0.875 + off as f32 / 42.0)));
}

#[test]
fn double_clicks_start_end_and_clear_the_range() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.double_click(driver.spot(WORKER, 0, 500));
    assert!(matches!(driver.system().range, RangeFilter::Started(_)));
    driver.double_click(driver.spot(WORKER, 0, 250));
    assert_eq!(
        driver.microseconds(driver.system().range.span().unwrap()),
        [250, 500]
    );
    driver.double_click(driver.spot(WORKER, 0, 100));
    assert_eq!(driver.system().range, RangeFilter::None);
    driver.mark_range(250, 750);
    assert_eq!(
        (
            driver.microseconds(driver.system().range.span().unwrap()),
            driver.in_view()
        ),
        ([250, 750], [0, 1000])
    );
    driver.click_on("Clear the time range");
    assert_eq!(driver.system().range, RangeFilter::None);
}

#[test]
fn the_strip_counts_the_shown_tracks_and_moves_the_view() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    assert_eq!(starts_counted(&driver), 13);
    driver.click_on("Hide Threads");
    assert_eq!(starts_counted(&driver), 7);
    driver.click_on("Hide GPU 0");
    assert_eq!(starts_counted(&driver), 5);
    driver.press(&[Key::W]);
    let canvas = driver.placement().canvas;
    let y = driver.strip().body.center().y;
    driver.drag(
        PointerButton::Primary,
        Pos2::new(canvas.center().x, y),
        Pos2::new(canvas.center().x + canvas.width() / 10.0, y),
    );
    assert_eq!(driver.in_view(), [267, 933]);
}

#[test]
fn flows_fan_out_or_chain_and_a_key_follows_them() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    // The heights at which each arrow starts.
    let starts = |driver: &Driver| {
        let list = SystemScene::new(driver.system(), driver.time_area(), false).draw(None);
        let mut heights = Vec::from_iter(
            list.strokes
                .iter()
                .filter(|it| it.points.len() > 3 && it.width < 2.0)
                .map(|it| list.points[it.points.start][1]),
        );
        heights.iter_mut().for_each(|y| *y = y.round() + 1.0);
        heights
    };
    driver.click(driver.spot(MAIN, 1, 320));
    let [call, queue] = [driver.spot(MAIN, 1, 0).y, driver.spot(QUEUE, 0, 0).y];
    assert_eq!(starts(&driver), [call; 3]);
    driver.click_on("Chain");
    assert_eq!(starts(&driver), [call, queue, queue]);
    driver.click_on("Flows");
    assert_eq!(starts(&driver), [0.0; 0]);
    let mut follow = |key| {
        driver.press(&[key]);
        driver.selected()[0]
    };
    let keys = [
        Key::CloseBracket,
        Key::CloseBracket,
        Key::CloseBracket,
        Key::CloseBracket,
        Key::OpenBracket,
    ];
    assert_eq!(keys.map(&mut follow), [460, 570, 620, 300, 620]);
}

#[test]
fn a_search_counts_lists_steps_and_highlights() {
    let fixture = Fixture::new();
    // Far narrower than a pixel, among events of another name.
    let many = "WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) INSERT INTO rocpd_region@
        SELECT 100 + i, 1, 2, 1700000000000000001 + 100 * i, 1700000000000000001 + 100 * i + iif(i = 3000, 1, 90), iif(i = 3000, 6, 7), NULL FROM n;";
    let mut driver = Driver::on_file(&fixture, fixture.rocpd(many));
    driver.press_with(Modifiers::COMMAND, Key::F);
    driver.type_text("LAUNCH");
    let amber = ThemeName::Dark.theme().warning;
    assert_eq!(
        [300, 290].map(|time| driver.color_at(driver.spot(WORKER, 0, time)) == amber),
        [true, false]
    );
    driver.press(&[Key::Enter]);
    driver.press(&[Key::Escape]);
    driver.assert_shows(&["1 of 3 matches"]);
    driver.click_on("Previous match");
    driver.assert_shows(&["3 of 3 matches"]);
    assert!(driver.in_view()[1] - driver.in_view()[0] < 5);
    driver.click_on("3 of 3 matches");
    driver.click(
        driver
            .rect_holding("hipLaunchKernel Thread 4242 at 200.000 µs")
            .center(),
    );
    assert_eq!(driver.selected(), [200]);
}

#[test]
fn traces_of_both_kinds_are_open_at_once_and_come_back_from_the_file_menu() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture)
        .opening(Request::Path(fixture.folder.clone()))
        .opening(Request::Path(fixture.rpd("")));
    assert_eq!(driver.system().system.event_count(), 8);
    driver.press_with(Modifiers::COMMAND, Key::W);
    assert_eq!(driver.document().thread.wave_count(), 4);
    driver.click_tab("t.db");
    assert_eq!(driver.system().system.event_count(), 13);
    driver.choose("File", "t.rpd db");
    assert_eq!(
        (
            driver.state().tabs.len(),
            driver.system().system.event_count()
        ),
        (3, 8)
    );
}
