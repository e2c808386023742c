//! The Summary, the Event Table and the Sample Table, driven by input events.

use egui::{Key, OutputCommand, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use wavelens::panels::system::event_table::EventTablePanel;
use wavelens::state::Request;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::system_driver::{POWER, QUEUE};

fn on_events(fixture: &Fixture) -> Driver {
    let mut driver = Driver::on_rocpd(fixture);
    driver.click_tab("Event Table");
    driver
}

fn select(driver: &mut Driver, track: &str) {
    driver.click(driver.rect_of(&format!("Track {track}")).center());
}

#[test]
fn a_table_lists_the_selected_tracks_and_each_event_once() {
    let mut driver = on_events(&Fixture::new());
    driver.assert_shows(&[
        "13 events",
        "step | marker | Thread 4242 | 0 | 900,000 | 900,000",
    ]);
    select(&mut driver, QUEUE);
    assert_eq!(driver.first_cells(), ["gemm", "gemm", "relu"]);
    select(&mut driver, "Default Stream");
    assert_eq!(
        driver.first_cells(),
        [
            "MEMORY_COPY_HOST_TO_DEVICE",
            "gemm",
            "gemm",
            "relu",
            "ncclDevKernel_AllReduce"
        ]
    );
}

#[test]
fn tables_and_the_summary_follow_the_range_and_the_switch_adds_what_overlaps() {
    let mut driver = on_events(&Fixture::new());
    driver.mark_range(440, 590);
    assert_eq!(driver.first_cells(), ["gemm"]);
    driver.click_tab("Summary");
    driver.assert_shows(&["gemm 1× · 100 µs"]);
    driver.click_on("Include overlapping");
    driver.assert_shows(&["gemm 2× · 300 µs", "step 1× · 900 µs"]);
    driver.click_tab("Event Table");
    assert_eq!(driver.first_cells(), ["step", "gemm", "gemm", "relu"]);
}

#[test]
fn a_table_sorts_filters_groups_and_hides_columns() {
    let mut driver = on_events(&Fixture::new());
    driver.click_on("Sort by Duration");
    assert_eq!(driver.first_cells()[..2], ["step", "=SUM(A1)"]);
    driver.click_on("Sort by Duration");
    assert_eq!(driver.first_cells()[0], "ALLOC REAL");
    driver.retype(
        "Filter the rows",
        "min_duration > 150us and domain != marker",
    );
    assert_eq!(driver.first_cells(), ["gemm", "ncclDevKernel_AllReduce"]);
    driver.choose("Group the rows", "By name");
    assert_eq!(driver.first_cells(), ["ncclDevKernel_AllReduce"]);
    driver.retype("Filter the rows", "domain = kernel");
    assert_eq!(
        driver.table_rows()[0],
        format!("gemm | 2 | 300,000 | 150,000 | 90.91% | 100,000 | 200,000 | 70,711")
    );
    driver.right_click(driver.rect_of("Sort by Total").center());
    driver.click_on("Share");
    assert_eq!(
        driver.table_rows()[1],
        "relu | 1 | 30,000 | 30,000 | 30,000 | 30,000 | 0"
    );
    driver.retype("Filter the rows", "speed > 1");
    assert!(driver.shows("There is no column speed") && !driver.shows("Save CSV"));
}

#[test]
fn a_row_leads_to_its_event() {
    let mut driver = on_events(&Fixture::new());
    driver.click_on(&format!("Hide {QUEUE}"));
    driver.click_on("Hide Default Stream");
    driver.hover(driver.placement().canvas.left_center() + vec2(10.0, 0.0));
    driver.press(&[Key::W; 5]);
    driver.retype("Filter the rows", "name = relu");
    driver.right_click(driver.rect_holding("relu | ").center());
    driver.click_on("Go To Event");
    let [from, to] = driver.in_view();
    assert!(
        driver.selected() == [570]
            && from < 570
            && 600 < to
            && driver.shown_tracks().contains(&QUEUE)
    );
}

#[test]
fn rows_are_copied_and_saved_with_text_that_stays_text() {
    let fixture = Fixture::new();
    let mut driver = on_events(&fixture);
    driver.retype("Filter the rows", "duration = 400us");
    let expected = "name,domain,track,start_ns,end_ns,duration_ns\n'=SUM(A1),marker,Thread 4243 worker,600000,1000000,400000\n";
    driver.harness.get_by_label("Copy").click();
    driver.harness.step();
    assert_eq!(
        driver.harness.output().platform_output.commands,
        [OutputCommand::CopyText(expected.replace(',', "\t"))]
    );
    driver.click_on("Save CSV…");
    driver.give_path(&fixture.path("rows.csv"));
    assert_eq!(
        std::fs::read_to_string(fixture.path("rows.csv")).unwrap(),
        expected
    );
    driver.click_on("Save CSV…");
    driver.give_path(&fixture.path("db/t.db"));
    driver.click_on("Replace");
    driver.assert_shows(&["never writes to"]);
}

#[test]
fn the_sample_table_lists_and_groups_values() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.click_tab("Sample Table");
    driver.assert_shows(&["6 samples"]);
    select(&mut driver, POWER);
    driver.click_on("Sort by Value");
    assert_eq!(
        driver.table_rows()[0],
        format!("Power | {POWER} | 400,000 | 300 | W")
    );
    driver.choose("Group the rows", "By track");
    assert_eq!(
        driver.table_rows(),
        [format!("{POWER} | 3 | 600 | 200 | 100 | 300 | 100")]
    );
}

#[test]
fn the_summary_spreads_out_the_durations_of_the_chosen_name() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.assert_shows(&[
        "Durations of gemm",
        "2 calls, mean 150 µs, deviation 70.7 µs",
    ]);
    driver.click(driver.rect_holding("1 call of 100.000 µs").center());
    assert_eq!(driver.selected(), [460]);
    driver.click_on("hipMemcpy 1× · 100 µs");
    driver.assert_shows(&[
        "Durations of hipMemcpy",
        "1 call of 100.000 µs to 100.000 µs",
    ]);
}

#[test]
fn a_long_table_scrolls_to_its_last_row() {
    let mut driver =
        Driver::empty(&Fixture::new(), [1300.0, 800.0], 1.0).opening(Request::TrainingDemo);
    driver.click_tab("Event Table");
    let bar = driver.rect_of("Scroll the table");
    driver.drag(
        PointerButton::Primary,
        bar.center_top() + vec2(0.0, 5.0),
        bar.center_bottom() + vec2(0.0, 20.0),
    );
    let table = driver
        .panel::<EventTablePanel>()
        .view
        .result
        .latest()
        .unwrap()
        .as_ref()
        .unwrap();
    assert_eq!(table.listed() as u64, driver.system().system.event_count());
    assert_eq!(
        driver.first_cells().last().unwrap(),
        &wavelens::text::names::short(driver.system().system.name(table.rows.last().unwrap().name))
    );
}
