//! Whole windows, against `tests/snapshots`. `UPDATE_SNAPSHOTS=1` writes them anew.

use egui::{Key, PointerButton};
use egui_kittest::SnapshotOptions;
use wavelens::state::Request;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn assert_matches(driver: &mut Driver, name: &str) {
    // Versions of Mesa round the edges of glyphs a little differently.
    driver.harness.snapshot_options(
        name,
        &SnapshotOptions::new().threshold(2.0).max_failed_pixels(20),
    );
}

#[test]
fn compute_unit_with_a_selection_and_a_measure() {
    let fixture = Fixture::new();
    let mut driver =
        Driver::empty(&fixture, [900.0, 480.0], 1.0).opening(Request::Path(fixture.folder.clone()));
    driver.click(driver.point(0, 230));
    driver.drag(
        PointerButton::Secondary,
        driver.point(2, 500),
        driver.point(2, 950),
    );
    assert_matches(&mut driver, "compute_unit_dark");
}

#[test]
fn global_view_in_the_light_theme_at_twice_the_scale() {
    let fixture = Fixture::new();
    let mut driver =
        Driver::empty(&fixture, [720.0, 300.0], 2.0).opening(Request::Path(fixture.folder.clone()));
    driver.press(&[Key::G, Key::T]);
    assert_matches(&mut driver, "global_light_2x");
}

#[test]
fn the_demo_folded_into_aggregated_rows() {
    let fixture = Fixture::new();
    let mut driver = Driver::empty(&fixture, [800.0, 400.0], 1.0).opening(Request::Demo);
    driver.press(&[Key::E]);
    assert_matches(&mut driver, "demo_folded");
}

#[test]
fn a_system_trace_with_flows_and_a_range() {
    let fixture = Fixture::new();
    let mut driver =
        Driver::empty(&fixture, [1100.0, 700.0], 1.0).opening(Request::Path(fixture.rocpd("")));
    driver.mark_range(240, 840);
    driver.click(driver.spot("Thread 4242", 1, 320));
    assert_matches(&mut driver, "system_dark");
}
