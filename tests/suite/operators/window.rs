//! The window on a trace of PyTorch.

use egui::{Modifiers, vec2};
use serde_json::json;
use wavelens::draw::ThemeName;
use wavelens::panels::system::flame::FlamePanel;
use wavelens::panels::system::roofline::RooflinePanel;
use wavelens::ui::timeline::Placement;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::kineto::training;

fn open(fixture: &Fixture) -> Driver {
    let mut trace = training()
        .range("gpu_user_annotation", "ProfilerStep#0", [1012, 1412])
        .json();
    let own_span = json!({"ph": "X", "cat": "Trace", "name": "PyTorch Profiler (0)", "pid": "Spans", "tid": "PyTorch Profiler", "ts": 1000, "dur": 3000});
    trace["traceEvents"].as_array_mut().unwrap().push(own_span);
    fixture.put("t.json", trace.to_string());
    Driver::on_file(fixture, fixture.path("t.json"))
}

fn labels(driver: &Driver) -> Vec<&str> {
    let document = driver.system();
    document
        .tracks
        .shown()
        .map(|id| document.system.track(id).label.as_str())
        .collect()
}

fn chart<'a>(driver: &'a Driver, panel: &str) -> &'a Placement {
    driver
        .shell()
        .layout
        .placements
        .iter()
        .find(|placement| placement.panel.0 == panel)
        .unwrap()
}

#[test]
fn it_opens_on_the_gpu_and_its_operators_with_python_folded_and_the_profiler_hidden() {
    let fixture = Fixture::new();
    let mut driver = open(&fixture);
    assert_eq!(
        labels(&driver)[..4],
        [
            "Ranges over Stream 7",
            "Stream 7",
            "Thread 5, Python folded",
            "Thread 6"
        ]
    );
    assert_eq!(labels(&driver).len(), 6);
    assert_eq!(driver.first_cells(), ["aten::mm"]);
    driver.click_on("Python frames");
    assert_eq!(labels(&driver)[2], "Thread 5");
    driver.click_tab("Summary");
    assert!(!driver.shows("PyTorch Profiler") && !driver.shows("Spans"));
}

#[test]
fn a_step_on_the_ruler_zooms_to_it_and_its_critical_path_can_be_shown() {
    let fixture = Fixture::new();
    let mut driver = open(&fixture);
    driver.click(driver.rect_of("Steps on the host").center());
    assert_eq!(driver.in_view(), [950, 2050]);
    driver.click_tab("Steps");
    driver.click_on("Critical path");
    driver.assert_shows(&["Critical path of step 0: host"]);
    driver.enter(
        "A part of the name of the ranges that are steps",
        "aten::linear",
    );
    assert!(driver.table_rows()[0].contains("22.0 µs") && !driver.shows("Critical path of"));
}

#[test]
fn a_row_a_point_and_a_frame_each_lead_to_their_kernel() {
    let fixture = Fixture::new();
    let mut driver = open(&fixture);
    driver.click(driver.rect_holding("aten::mm | ").center());
    assert_eq!(driver.selected(), [2212]);
    driver.press(&[egui::Key::Escape]);

    driver.click_tab("Roofline");
    let theme = ThemeName::Dark.theme();
    let dot = |driver: &Driver| {
        let panel = driver.panel::<RooflinePanel>();
        let scene = panel.chart.scene(
            &panel.study.latest().unwrap().roofline,
            theme,
            chart(driver, "roofline"),
        );
        egui::Pos2::from(scene.dots[0].centre)
    };
    let before = dot(&driver);
    driver.wheel(before + vec2(40.0, 0.0), Modifiers::NONE, vec2(0.0, 2.0));
    assert!(dot(&driver).x < before.x - 5.0 && (dot(&driver).y - before.y).abs() < 1.0);
    driver.click(dot(&driver));
    assert_eq!(driver.selected(), [2212]);
    driver.press(&[egui::Key::Escape]);

    driver.click_tab("Flame");
    let panel = driver.panel::<FlamePanel>();
    let flame = &panel.study.latest().unwrap().flame;
    let boxes = panel
        .chart
        .scene(flame, theme, chart(&driver, "flame"))
        .unwrap()
        .boxes;
    let names = Vec::from_iter(boxes.iter().map(|&(frame, _)| flame.0[frame].name.as_str()));
    assert_eq!(
        names,
        [
            "All",
            "Net_0",
            "Linear_0",
            "aten::mm (backward)",
            "aten::mm",
            "kernel",
            "kernel"
        ]
    );
    driver.click(egui::pos2(boxes[6].1.left + 9.0, boxes[6].1.middle_y()));
    assert_eq!(driver.selected(), [2012]);
}

#[test]
fn the_status_bar_counts_no_counter_values_where_only_allocations_make_a_curve() {
    let fixture = Fixture::new();
    let driver = open(&fixture);
    driver.assert_shows(&[" events on "]);
    assert!(!driver.shows("counter value"));
}

#[test]
fn the_memory_tab_lists_what_held_the_peak() {
    let fixture = Fixture::new();
    let mut driver = open(&fixture);
    driver.click_tab("Memory");
    assert_eq!(driver.first_cells(), ["aten::mm", "(before the recording)"]);
}
