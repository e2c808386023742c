//! Utilization, Hotspot, the plots, Summary, Explorer and the flame graph, through real input.

use egui::{Key, Modifiers, PointerButton, Pos2, pos2, vec2};
use wavelens::draw::ThemeName;
use wavelens::panels::thread::dispatches::DispatchesPanel;
use wavelens::panels::thread::flame::FlamePanel;
use wavelens::state::thread::WAVE_AXIS;
use wavelens::view::ValueRange;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn on_plot(driver: &Driver, cycles: i64, down: f32) -> Pos2 {
    let placement = driver.placement();
    let x = driver.time_area().scale().px_from_time(driver.time(cycles));
    pos2(x, placement.canvas.lerp_inside(vec2(0.0, down)).y)
}

fn values(driver: &Driver) -> ValueRange {
    driver.panel::<DispatchesPanel>().curves.values
}

#[test]
fn utilization_has_a_lane_for_each_pipe_and_hides_stalls() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Utilization");
    assert_eq!(
        driver.rows()[..8],
        [
            "SE 0/MFMA0",
            "SE 0/MFMA2",
            "SE 0/VALU0",
            "SE 0/VALU2",
            "SE 0/SCAL0",
            "SE 0/SCAL2",
            "SE 0/MSG0",
            "SE 0/MSG2"
        ]
    );
    let theme = ThemeName::Dark.theme();
    assert_eq!(
        [230, 256].map(|cycles| driver.color_at(driver.point(0, cycles))),
        [theme.background, theme.tokens["MATRIX"]]
    );
    driver.click(driver.point(1, 296));
    assert_eq!(
        (driver.token(), driver.document().selection.line),
        (Some((2, 2)), Some(3))
    );
    driver.drag(
        PointerButton::Secondary,
        driver.point(0, 100),
        driver.point(0, 350),
    );
    driver.assert_shows(&["Measured 250 cyc"]);
    driver.click_on("Show IMMED");
    assert_eq!(driver.rows()[8..10], ["SE 0/IMMED0", "SE 0/IMMED2"]);
    driver.wheel(driver.point(0, 500), Modifiers::COMMAND, vec2(0.0, 4.0));
    let zoomed = driver.view();
    driver.press(&[Key::C]);
    assert!(zoomed.1 < 600.0 && driver.view() == zoomed);
}

#[test]
fn lds_can_have_lanes_of_its_own_on_gfx9() {
    let fixture = Fixture::running(9, &["ds_read v0", "buffer_load v1"]);
    let mut driver = Driver::on(&fixture);
    driver.press(&[Key::U]);
    assert_eq!(driver.rows(), ["SE 0/VMEM0"]);
    driver.click_on("LDS apart from VMEM");
    assert_eq!(driver.rows(), ["SE 0/LDS0", "SE 0/VMEM0"]);
}

#[test]
fn a_click_on_a_bin_marks_exactly_its_lines() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Hotspot");
    driver.enter("Number of bins", "2");
    driver.enter("First line", "1");
    driver.enter("Last line", "5");
    let second = driver.placement().canvas.lerp_inside(vec2(0.75, 0.5));
    driver.hover(second);
    driver.assert_shows(&[
        "Lines 4 to 5",
        "Cycles 64",
        "VALU 32 · 50.0%",
        "JUMP 16",
        "NEXT 16",
    ]);
    driver.click(second);
    let highlight = ThemeName::Dark.theme().highlight;
    let marked = (3..7).filter(|&line| {
        driver.color_at(driver.isa_row(line).left_center() + vec2(2.0, 0.0)) == highlight
    });
    assert_eq!(marked.collect::<Vec<_>>(), [4, 5]);
}

#[test]
fn plots_read_out_the_values_under_the_pointer() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    for (view, cycles, texts) in [
        ("Wave States", 230, ["WAIT 1", "STALL 2"]),
        ("Occupancy", 300, ["SE 0 3 · 75.0%", "All engines 4"]),
        ("Dispatches", 700, ["1-tiny 1 · 50.0%", "2-other 1 · 50.0%"]),
    ] {
        driver.click_tab(view);
        driver.hover(on_plot(&driver, cycles, 0.5));
        driver.assert_shows(&texts);
    }
    assert!(!driver.shows("not aligned"));
}

#[test]
fn plots_zoom_pan_select_an_area_and_reset() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Dispatches");
    driver.wheel(on_plot(&driver, 500, 0.5), Modifiers::NONE, vec2(0.0, 4.0));
    let zoomed = driver.view();
    assert!(zoomed.1 < 600.0 && values(&driver) == ValueRange::WHOLE);
    driver.wheel(on_plot(&driver, 500, 0.5), Modifiers::ALT, vec2(0.0, 4.0));
    let close = values(&driver);
    assert!(driver.view() == zoomed && close.low > 0.2 && close.high < 0.8);
    driver.drag(
        PointerButton::Secondary,
        on_plot(&driver, 500, 0.4),
        on_plot(&driver, 400, 0.6),
    );
    assert!(
        (driver.view().0 - zoomed.0 - 100.0).abs() < 1.0 && values(&driver).low > close.low + 0.05
    );
    driver.click_holding(Modifiers::COMMAND, on_plot(&driver, 500, 0.5));
    assert_eq!(
        (driver.view(), values(&driver)),
        ((0.0, 1008.0), ValueRange::WHOLE)
    );
    driver.drag(
        PointerButton::Primary,
        on_plot(&driver, 200, 0.01),
        on_plot(&driver, 300, 0.5),
    );
    assert!(
        driver.view() == (200.0, 100.0)
            && (values(&driver).low - 0.5).abs() < 0.03
            && values(&driver).high == 1.0
    );
}

#[test]
fn ctrl_wheel_zooms_a_plots_time_and_keeps_its_curves_in_view() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Dispatches");
    driver.wheel(
        on_plot(&driver, 500, 0.5),
        Modifiers::COMMAND,
        vec2(0.0, 4.0),
    );
    assert!(driver.view().1 < 600.0);
    assert_eq!(values(&driver), ValueRange::WHOLE);
}

#[test]
fn plots_mark_what_compute_unit_shows_and_the_selected_token() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click(driver.point(0, 950));
    driver.hover(driver.point(0, 0) + vec2(1.0, 0.0));
    driver.press(&[Key::W, Key::W]);
    driver.click_tab("Dispatches");
    let theme = ThemeName::Dark.theme();
    let top = |driver: &mut Driver, cycles| {
        driver.color_at(on_plot(driver, cycles, 0.0) + vec2(0.0, 1.0))
    };
    assert_eq!(
        [430, 470, 908].map(|cycles| top(&mut driver, cycles)),
        [theme.weak_text, theme.background, theme.accent]
    );
    driver.click(on_plot(&driver, 700, 0.5));
    assert!(driver.document().axis(WAVE_AXIS).shown.span().start > driver.time(470));
}

#[test]
fn a_peak_of_one_cycle_reaches_the_top_of_a_plot_of_millions() {
    let fixture = Fixture::new();
    fixture.edit("occupancy.json", |file| {
        let waves = (0..20)
            .map(|cu| (cu + 8, 5_000_000, 5_000_001))
            .chain([(7, 9_000_000, 9_000_100)]);
        let records =
            waves.flat_map(|(cu, start, end)| [[start, cu, 0, 0, 1, 1], [end, cu, 0, 0, 0, 1]]);
        file["0"]
            .as_array_mut()
            .unwrap()
            .extend(records.map(|record| serde_json::json!(record)));
    });
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Dispatches");
    let document = driver.document();
    let peak = on_plot(&driver, 4_999_000, 0.0);
    let scene = driver
        .panel::<DispatchesPanel>()
        .curves
        .scene(document, driver.focus(), driver.time_area())
        .unwrap();
    let color = ThemeName::Dark.theme().kernels[0];
    let highest = scene
        .draw()
        .quads
        .into_iter()
        .filter(|quad| quad.color == color)
        .min_by_key(|quad| quad.rect.top as i32)
        .unwrap();
    assert!(
        (highest.rect.left - peak.x).abs() <= 1.0
            && highest.rect.top <= scene.band_near(0.0).unwrap().top
    );
}

#[test]
fn a_curve_that_adds_unaligned_engines_says_so() {
    let fixture = Fixture::new();
    fixture.remove("realtime.json");
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Wave States");
    driver.assert_shows(&["mix clocks that are not aligned"]);
    driver.click_on("Engine");
    assert!(!driver.shows("mix clocks"));
}

#[test]
fn counters_are_filtered_by_name_engine_and_cu() {
    let fixture = Fixture::new().with_activity();
    fixture.write(
        "se10_perfcounter.json",
        &serde_json::json!({"data": [[600, 1000, 0, 0, 0, 1, 0]]}),
    );
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Counters");
    let read = |driver: &mut Driver, cycles, texts: &[&str]| {
        driver.hover(on_plot(driver, cycles, 0.9));
        driver.assert_shows(texts);
    };
    read(
        &mut driver,
        125,
        &["BUSY_CU_CYCLES 1,200", "INSTS_SALU:4 7", "VALU_util 6.667"],
    );
    read(&mut driver, 350, &["BUSY_CU_CYCLES 50"]);
    for (unticked, text) in [
        ("SE 10", "BUSY_CU_CYCLES 200"),
        ("CU 2", "BUSY_CU_CYCLES 100"),
        ("BUSY_CU_CYCLES", "VALU_util 50"),
    ] {
        driver.choose("Counters shown", unticked);
        driver.press(&[Key::Escape]);
        read(&mut driver, 125, &[text]);
    }
    assert!(!driver.shows("BUSY_CU_CYCLES 100"));
    driver.click_on("Curve BUSY_CU_CYCLES");
    read(&mut driver, 125, &["BUSY_CU_CYCLES 100"]);
}

#[test]
fn the_editor_points_at_an_error_and_plots_what_is_right() {
    let fixture = Fixture::new().with_activity();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Counters");
    driver.click_on("Derived counters…");
    driver.type_text("twice := 2 * VALU_utl");
    driver.assert_shows(&[
        "Line 1, column 14: VALU_utl is neither defined nor recorded",
        "VALU_utl\n             ^",
    ]);
    driver.retype("Definitions", "twice := 2 * VALU_util");
    driver.click_on("Close");
    driver.hover(on_plot(&driver, 150, 0.9));
    driver.assert_shows(&["twice 80"]);
    assert_eq!(
        driver.state().settings.derived_counters,
        "twice := 2 * VALU_util"
    );
}

#[test]
fn the_summary_shows_what_the_trace_allows() {
    let plain = Fixture::running(9, &["v_nop"]);
    let counted = Fixture::new().with_activity();
    plain.remove("se0_perfcounter.json");
    let mut driver = Driver::roomy(&plain);
    driver.click_tab("Summary");
    driver.assert_shows(&["Issue 4 · 3.8%", "Idle 100", "--att-activity 10"]);
    driver.click_tab("Counters");
    driver.assert_shows(&["No counters", "--att-perfcounters"]);
    let mut driver = Driver::roomy(&counted);
    driver.click_tab("Summary");
    driver.assert_shows(&[
        "Stall 960",
        "VALU: mean 30.00%, peak 40.00%",
        "Peak | 25 | 40 | 15 | 200 | 200 | 80 | 30 | 7",
        "SE 0 CU 2 | 0 | 27 | 20 | 150 | 0 | 40 | 30 | 0",
    ]);
}

#[test]
fn the_explorer_lists_a_files_lines_and_opens_its_source() {
    let fixture = Fixture::new().with_inlined_source();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Explorer");
    driver.assert_shows(&["tiny.hip 1,072", "gone.h 32", "2 use(n); 800"]);
    driver.click_on("mma.h 256");
    driver.assert_shows(&["2 sum = mfma(a, b); 224", "Source line 1, 32 cyc"]);
    driver.click_on("▾ inc/");
    assert!(!driver.shows("mma.h 256") && driver.shows("gone.h 32"));
}

#[test]
fn the_flame_graph_stacks_inlined_lines_zooms_and_selects() {
    let fixture = Fixture::new().with_inlined_source();
    let mut driver = Driver::roomy(&fixture);
    driver.click_tab("Flame");
    let find = |driver: &Driver, name: &str| {
        let panel = driver.panel::<FlamePanel>();
        let flame = panel.flame.latest().unwrap();
        let scene = panel
            .chart
            .scene(flame, ThemeName::Dark.theme(), driver.placement())
            .unwrap();
        let &(index, rect) = scene
            .boxes
            .iter()
            .find(|(index, _)| scene.flame.0[*index].name.starts_with(name))
            .unwrap();
        let path = std::iter::successors(Some(index), |&it| {
            Some(scene.flame.0[it].parent).filter(|&it| it > 0)
        });
        let path = path
            .map(|it| scene.flame.0[it].name.as_str())
            .collect::<Vec<_>>()
            .join(" < ");
        (
            path,
            scene.flame.0[index].weight,
            egui::Rect::from_x_y_ranges(rect.left..=rect.right, rect.top..=rect.bottom),
        )
    };
    let (path, cycles, _) = find(&driver, "v_mfma");
    assert!(
        path.ends_with("0 < mma.h:2 sum = mfma(a, b); < 3: mma(); // twice < tiny.hip")
            && cycles == 304,
        "{path}"
    );
    assert_eq!(
        [find(&driver, "s_endpgm").0, find(&driver, "s_cbranch").0],
        [
            "s_endpgm < [Unassigned]",
            "s_cbranch_scc1 65532 < 9: < gone.h"
        ]
    );
    driver.click_on("Count idle");
    assert_eq!(find(&driver, "v_mfma").1, 224);
    driver.click(find(&driver, "mma.h:2").2.center());
    assert_eq!(
        find(&driver, "v_mfma").2.width(),
        driver.placement().body.width()
    );
    driver.click(find(&driver, "v_mfma").2.center());
    assert_eq!(driver.document().selection.line, Some(3));
}
