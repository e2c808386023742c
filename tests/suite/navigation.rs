//! Moving about a trace with real input events.

use egui::{Event, Key, Modifiers, PointerButton, pos2, vec2};
use egui_kittest::kittest::Queryable;
use wavelens::draw::ThemeName;
use wavelens::state::Request;
use wavelens::trace::thread::TokenId;
use wavelens::trace::{Span, Ticks, WaveId};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// The demo, in a window too low for its 32 rows.
fn demo(fixture: &Fixture) -> Driver {
    Driver::empty(fixture, [1200.0, 600.0], 1.0).opening(Request::Demo)
}

#[test]
fn it_opens_on_the_whole_trace_with_a_row_for_each_slot_of_every_engine() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    assert_eq!(
        driver.rows(),
        ["SE 0/SIMD 0/0-0", "SE 0/SIMD 2/2-6", "SE 10/SIMD 1/1-0"]
    );
    assert_eq!(driver.view(), (0.0, 1008.0));
    assert!(!driver.shows("Synthetic") && !driver.shows("not aligned"));

    let theme = ThemeName::Dark.theme();
    let matrix = theme.tokens["MATRIX"];
    assert_eq!(
        driver.color_at(driver.point(0, 230) - vec2(0.0, 9.0)),
        theme.stalled(matrix)
    );
    assert_eq!(driver.color_at(driver.point(0, 255)), matrix);
    // SE 10 recorded this token at 756..764, on its own clock.
    assert_eq!(driver.color_at(driver.point(2, 260)), matrix);
    assert_eq!(
        driver.color_at(driver.point(0, 230) + vec2(0.0, 19.0)),
        theme.states["STALL"]
    );
}

#[test]
fn hover_gives_the_instruction_its_times_its_stall_and_its_iteration() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    driver.hover(driver.point(1, 270));
    driver.assert_shows(&[
        "Start 252 cyc",
        "End 300 cyc",
        "Duration 48 cyc · 24 ns",
        "Stall 40 cyc",
        "Iteration 0",
        "MATRIX tiny.hip:3",
    ]);
    driver.assert_shows(&["Wave SE 0 · CU 1 · 2-6 · WID 0", "Recorded start 1,252"]);
    driver.hover(driver.point(0, 896));
    driver.assert_shows(&["Stall 0 cyc", "Iteration 1", "WID 1"]);
    driver.hover(driver.point(0, 100) + vec2(0.0, 19.0));
    driver.assert_shows(&["WAIT wave state", "Duration 200 cyc"]);
}

#[test]
fn a_click_on_a_token_highlights_its_line_in_green() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    let line_color = |driver: &mut Driver| {
        let row = driver
            .harness
            .get_by_role_and_label(egui::Role::Row, "6 s_endpgm")
            .rect();
        driver.color_at(pos2(row.left() + 10.0, row.top() + 3.0)).0
    };
    assert_eq!(
        line_color(&mut driver),
        ThemeName::Dark.theme().background.0
    );
    driver.click(driver.point(0, 950));
    assert_eq!(
        driver.document().selection.token,
        Some(TokenId {
            wave: WaveId(1),
            ordinal: 8
        })
    );
    let [red, green, blue, _] = line_color(&mut driver);
    assert!(green > 2 * red && green > blue + 15, "{red} {green} {blue}");

    driver.press(&[Key::Z]);
    assert!(driver.view().0 > 600.0 && driver.view().1 < 400.0);
    driver.press(&[Key::Escape]);
    assert_eq!(
        (
            driver.document().selection.token,
            driver.document().selection.line
        ),
        (None, None)
    );
}

#[test]
fn a_click_in_an_aggregated_row_picks_a_token_and_scrolls_the_isa_to_it() {
    let fixture = Fixture::new();
    let mut driver = demo(&fixture);
    for cycles in [30_000, 60_000, 90_000] {
        driver.click(driver.point(2, cycles));
        let (_, span) = driver.document().selected_token_span().unwrap();
        assert!(
            span.with_margin(Ticks(1500))
                .overlaps(Span::instant(driver.time(cycles)))
        );
        let document = driver.document();
        let line = f64::from(document.selection.line.unwrap());
        assert!(
            document.listing.scroll.top <= line
                && line + 1.0 <= document.listing.scroll.top + document.listing.scroll.in_view
        );
    }
}

#[test]
fn the_isa_list_scrolls_and_selects() {
    let fixture = Fixture::new();
    let mut driver = demo(&fixture);
    let below = driver.placement().body.center_bottom() + vec2(0.0, 60.0);
    driver.wheel(below, Modifiers::NONE, vec2(0.0, 100.0));
    assert_eq!(driver.document().listing.scroll.top, 0.0);
    driver.click_on("1 s_load_dwordx4 s[4:7], s[0:1], 0x0");
    assert_eq!(driver.document().selection.line, Some(1));
}

#[test]
fn ctrl_wheel_zooms_under_the_pointer_down_to_single_cycles() {
    let fixture = Fixture::new();
    let mut driver = demo(&fixture);
    let pointer = driver.point(1, 70_000);
    let canvas = driver.placement().canvas;
    let under_pointer = |driver: &Driver| {
        driver.view().0 + driver.view().1 * f64::from((pointer.x - canvas.left()) / canvas.width())
    };
    let before = under_pointer(&driver);
    for _ in 0..5 {
        driver.wheel(pointer, Modifiers::COMMAND, vec2(0.0, 10.0));
        assert_near(under_pointer(&driver), before, 0.01);
    }
    assert_eq!(
        (driver.view().1, driver.timeline().rows.scroll()),
        (16.0, 0.0)
    );
    driver.click_on("Whole trace");
    assert_eq!(driver.timeline().shown.span(), driver.timeline().bounds);
}

#[test]
fn a_pinch_zooms_and_a_sideways_scroll_pans() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    driver.hover(driver.point(0, 504));
    driver.harness.event(Event::Zoom(4.0));
    driver.settle();
    assert_near(driver.view().1, 252.0, 0.01);
    let start = driver.view().0;
    driver.wheel(driver.point(0, 504), Modifiers::NONE, vec2(-1.0, 0.0));
    assert_near(
        driver.view().0 - start,
        252.0 * 60.0 / f64::from(driver.placement().canvas.width()),
        0.1,
    );
}

#[test]
fn keys_zoom_and_pan() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    driver.press(&[Key::W, Key::W, Key::W, Key::S]);
    for (keys, start) in [
        (&[][..], 280.0),
        (&[Key::D, Key::ArrowRight], 392.0),
        (&[Key::A], 336.0),
        (&[Key::ArrowLeft], 280.0),
    ] {
        driver.press(keys);
        assert_near(driver.view().0, start, 1e-6);
        assert_near(driver.view().1, 448.0, 1e-6);
    }
    driver.press(&[Key::Home]);
    assert_eq!(driver.view(), (0.0, 1008.0));
}

#[test]
fn the_wheel_and_the_arrows_scroll_rows_and_a_drag_moves_both_ways() {
    let fixture = Fixture::new();
    let mut driver = demo(&fixture);
    let centre = driver.placement().canvas.center().round();
    let whole = driver.view();
    driver.wheel(centre, Modifiers::NONE, vec2(0.0, -2.0));
    assert_near(driver.timeline().rows.scroll(), 120.0, 0.1);
    assert_eq!(
        (driver.view(), driver.rows()[0].as_str()),
        (whole, "SE 0/SIMD 3/3-0")
    );
    driver.press(&[Key::ArrowUp, Key::ArrowUp, Key::ArrowDown, Key::W, Key::W]);
    assert_near(driver.timeline().rows.scroll(), 63.0, 0.1);

    let (start, length) = driver.view();
    driver.drag(PointerButton::Primary, centre, centre - vec2(100.0, 30.0));
    assert_near(
        driver.view().0 - start,
        length * 100.0 / f64::from(driver.placement().canvas.width()),
        1.0,
    );
    assert_near(driver.timeline().rows.scroll(), 93.0, 0.1);
    assert_eq!(driver.document().selection.token, None);

    driver.wheel(centre, Modifiers::ALT, vec2(0.0, -20.0));
    assert_eq!(driver.rows().len(), 32);
}

#[test]
fn a_right_drag_measures_cycles_in_both_views() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    for (key, from, to, text) in [
        (Key::C, 412, 612, "Measured 200 cyc · 100 ns"),
        (Key::G, 600, 500, "Measured 100 cyc · 50 ns"),
    ] {
        driver.press(&[key]);
        driver.hover(driver.point(0, 504));
        driver.press(&[Key::W, Key::W, Key::W]);
        let view = driver.view();
        driver.drag(
            PointerButton::Secondary,
            driver.point(0, from),
            driver.point(1, to),
        );
        assert_eq!(
            driver.timeline().measure,
            Some((driver.time(from), driver.time(to)))
        );
        driver.assert_shows(&[text]);
        assert_eq!(driver.view(), view);
        driver.drag(
            PointerButton::Secondary,
            driver.point(0, 500),
            driver.point(0, 500),
        );
        assert_eq!(driver.timeline().measure, None);
    }
}

#[test]
fn a_click_on_a_name_folds_its_group() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    let name = driver.placement().body.left_top() + vec2(30.0, 10.0);
    driver.click(name);
    assert_eq!(driver.rows(), ["SE 0", "SE 10/SIMD 1/1-0"]);
    driver.hover(driver.point(0, 100));
    driver.assert_shows(&["2 tokens in these 1 cyc", "IMMED 100.0%"]);
    driver.click(name);
    assert_eq!(driver.rows().len(), 3);
    driver.click_on("Fold all");
    assert_eq!(driver.rows(), ["SE 0", "SE 10"]);
}

#[test]
fn global_view_colours_waves_by_kernel_and_names_them() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    driver.click_tab("Global View");
    assert_eq!(driver.focus().0, "global");
    assert_eq!(
        driver.rows(),
        [
            "SE 0/CU 1/SIMD 0/0-0",
            "SE 0/CU 1/SIMD 2/2-6",
            "SE 0/CU 5/SIMD 3/3-2",
            "SE 10/CU 1/SIMD 1/1-0"
        ]
    );
    let kernels = &ThemeName::Dark.theme().kernels;
    assert_eq!(
        [0, 2].map(|row| driver.color_at(driver.point(row, 380))),
        kernels[..2]
    );
    driver.hover(driver.point(3, 200));
    driver.assert_shows(&[
        "tiny(float*)",
        "Place SE 10 · CU 1 · SIMD 1 · 1-0",
        "Duration 408 cyc",
        "Start 4 cyc",
    ]);
}

#[test]
fn global_view_fits_32_engines_on_one_screen_and_opens_a_row_on_a_click() {
    let fixture = Fixture::new().without_waves();
    fixture.edit("occupancy.json", |occupancy| {
        for engine in 0..32 {
            let slots = (0..256).flat_map(|it| {
                [
                    [1000, it / 32, it / 8 % 4, it % 8, 1, 1],
                    [2000, it / 32, it / 8 % 4, it % 8, 0, 1],
                ]
            });
            occupancy[engine.to_string()] = serde_json::json!(slots.collect::<Vec<_>>());
        }
    });
    let mut driver = Driver::on(&fixture);
    let rows = driver.rows();
    assert_eq!(
        (rows.len(), rows[0].as_str(), rows[255].as_str()),
        (256, "SE 0/CU 0", "SE 31/CU 7")
    );
    driver.hover(driver.point(100, 500));
    driver.assert_shows(&[
        "32 waves in these",
        "Place SE 12 · CU 4",
        "32.0 in 32 slots",
    ]);
    driver.click(driver.point(100, 500));
    assert_eq!(driver.rows()[0], "SE 12/CU 4/SIMD 0/0-0");
}

#[test]
fn the_density_strip_counts_every_token_and_its_range_can_be_drawn_dragged_and_resized() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    assert_eq!(
        driver
            .timeline()
            .density
            .as_ref()
            .unwrap()
            .counts
            .iter()
            .sum::<u64>(),
        36
    );
    let canvas = driver.placement().canvas;
    let y = driver.strip().body.center().y;
    let at = |cycles: f32| pos2(canvas.left() + canvas.width() * cycles / 1008.0, y);
    for (from, to, start, length) in [
        (200.0, 400.0, 200.0, 200.0),
        (300.0, 600.0, 500.0, 200.0),
        (700.0, 900.0, 500.0, 400.0),
        (100.0, 100.0, 0.0, 400.0),
    ] {
        driver.drag(PointerButton::Primary, at(from), at(to));
        assert_near(driver.view().0, start, 2.0);
        assert_near(driver.view().1, length, 3.0);
    }
    let background = ThemeName::Dark.theme().background;
    driver.hover(pos2(1.0, 1.0));
    assert_ne!(driver.color_at(at(120.0)), background);
    assert_eq!(driver.color_at(at(500.0)), background);
}

#[test]
fn the_palette_runs_a_command_by_name_and_the_help_lists_the_keys() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    driver
        .harness
        .key_press_modifiers(Modifiers::COMMAND, Key::P);
    driver.settle();
    // Typed into the palette, W must not zoom.
    driver.press(&[Key::W]);
    driver.type_text("dark light");
    driver.press(&[Key::Enter]);
    assert_eq!(
        (driver.state().settings.theme, driver.view()),
        (ThemeName::Light, (0.0, 1008.0))
    );
    driver.press(&[Key::Questionmark]);
    driver.assert_shows(&["Zoom in W", "Measure Right-drag"]);
}
