//! Tabs, the stack of views, and docking, through real input.

use egui::{Modifiers, PointerButton, vec2};
use wavelens::app::SettingsFile;
use wavelens::draw::ThemeName;
use wavelens::panels::CATALOG;
use wavelens::state::{Dock, PanelId, Request};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn canvases(driver: &mut Driver) -> Vec<egui::Rect> {
    driver
        .session()
        .shell
        .layout
        .placements
        .iter()
        .map(|placement| placement.canvas)
        .collect()
}

#[test]
fn ctrl_click_stacks_views_on_one_time_axis() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.open_beside("Wave States");
    driver.open_beside("Utilization");
    assert_eq!(
        driver.open_panels(),
        ["compute-unit", "utilization", "wave-states"]
    );
    let [upper, middle, plot] = canvases(&mut driver)[..] else {
        panic!()
    };
    assert!(
        upper.x_range() == plot.x_range()
            && upper.bottom() < middle.top()
            && middle.bottom() < plot.top()
    );

    driver.wheel(plot.center(), Modifiers::NONE, vec2(0.0, 4.0));
    let lengths = |driver: &Driver| {
        driver
            .open_panels()
            .iter()
            .map(|&it| {
                driver
                    .state()
                    .document()
                    .unwrap()
                    .axis_of(PanelId(it))
                    .unwrap()
                    .shown
                    .length()
                    < 600.0
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(lengths(&driver), [true; 3]);
    driver.click_on("One time axis");
    assert_eq!(lengths(&driver), [true, true, false]);

    let divider = driver.rect_of("Resize Compute Unit").center();
    driver.drag(PointerButton::Primary, divider, divider + vec2(0.0, 50.0));
    assert!((canvases(&mut driver)[0].height() - upper.height() - 50.0).abs() <= 1.0);
    driver.open_beside("Utilization");
    assert_eq!(driver.open_panels(), ["compute-unit", "wave-states"]);
    driver.click_tab("Hotspot");
    assert_eq!(driver.open_panels(), ["hotspot"]);
}

#[test]
fn the_splitter_beside_the_scrollbar_of_the_instructions_can_be_held_from_either_side() {
    let fixture = Fixture::new();
    let mut driver = Driver::empty(&fixture, [1600.0, 1000.0], 1.0).opening(Request::Demo);
    for side in [-1.5, 1.5] {
        let bar = driver.rect_of("Scroll the instructions");
        let top = driver.document().listing.scroll.top;
        let splitter = bar.right_center() + vec2(side, 0.0);
        driver.drag(PointerButton::Primary, splitter, splitter - vec2(60.0, 0.0));
        assert!(
            (bar.right() - driver.rect_of("Scroll the instructions").right() - 60.0).abs() <= 3.0,
            "{side}"
        );
        assert_eq!(driver.document().listing.scroll.top, top);
    }
}

#[test]
fn panes_resize_and_dock_and_the_next_run_has_them_there() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    let grips = |driver: &Driver| {
        ["Views", "Instructions", "Source"]
            .map(|pane| driver.rect_of(&format!("Move the pane {pane}")).center())
    };
    let before = grips(&driver);
    let splitter = before[1] + vec2(400.0, -15.5);
    driver.drag(
        PointerButton::Primary,
        splitter,
        splitter - vec2(0.0, 100.0),
    );
    assert!((before[1].y - grips(&driver)[1].y - 100.0).abs() <= 2.0);
    driver.drag(
        PointerButton::Primary,
        grips(&driver)[2],
        egui::pos2(1500.0, 300.0),
    );
    let docked = grips(&driver);
    assert!(docked[2].y < 100.0 && docked[2].x > 800.0, "{docked:?}");
    driver.open_beside("Counters");
    driver.click_on("Light");

    let path = fixture.root.path().join("settings.json");
    SettingsFile::load(path.clone()).save_if_changed(&driver.state().settings);
    let mut next = Driver::empty(&fixture, [1600.0, 1100.0], 1.0);
    next.session().state = CATALOG.state(SettingsFile::load(path).saved);
    let mut next = next.opening(Request::Path(fixture.folder.clone()));
    assert_eq!(
        (grips(&next), next.state().settings.theme),
        (docked, ThemeName::Light)
    );
    assert_eq!(next.open_panels(), ["compute-unit", "counters"]);

    next.run_action("Put the panes back");
    assert_eq!(grips(&next), before);

    fixture.remove("se0_perfcounter.json");
    assert_eq!(
        next.opening(Request::Path(fixture.copy_to("plain")))
            .open_panels(),
        ["compute-unit"]
    );
}

#[test]
fn a_layout_that_cannot_be_followed_costs_no_other_setting() {
    for panes in [r#"{"pane": "source"}"#, r#"{"pane": "later"}"#, "7"] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("settings.json");
        std::fs::write(
            &path,
            format!(r#"{{"theme": "light", "panes": {panes}, "views": {panes}}}"#),
        )
        .unwrap();
        let settings = SettingsFile::load(path).saved;
        assert_eq!(
            (settings.theme, settings.dock()),
            (ThemeName::Light, Dock::default())
        );
    }
}
