//! The panes of instructions and of source, through real input.

use egui::{Event, Key, Modifiers, OutputCommand, Pos2, Rect, vec2};
use wavelens::draw::ThemeName;
use wavelens::state::thread::Column;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn figures(driver: &Driver, line: usize) -> [Option<u64>; 5] {
    let document = driver.document();
    let columns = [
        Column::Hits,
        Column::Latency,
        Column::Stall,
        Column::Idle,
        Column::Charged,
    ];
    columns.map(|column| {
        document
            .listing
            .figure(&document.thread.details.isa, line, column)
    })
}

fn order(driver: &Driver) -> Vec<usize> {
    let mut lines: Vec<usize> = (0..7).collect();
    lines.sort_by_key(|&line| driver.isa_row(line).top() as i32);
    lines
}

/// On the stripe that a marked row has.
fn edge(row: Rect) -> Pos2 {
    row.left_center() + vec2(2.0, 0.0)
}

#[test]
fn each_cost_mode_adds_the_executions_up_in_its_own_way() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    for (mode, [hits, latency, stall, idle], charged) in [
        ("Mean, all waves", [8, 28, 20, 10], 200),
        ("Sum, target wave", [2, 56, 40, 20], 200),
        ("Mean, target wave", [2, 28, 20, 10], 200),
        ("Maximum, target wave", [2, 48, 40, 20], 200),
        ("Sum, all waves", [8, 224, 160, 80], 800),
        ("One iteration", [1, 48, 40, 0], 200),
    ] {
        driver.choose("How costs are added up", mode);
        assert_eq!(
            figures(&driver, 3),
            [Some(hits), Some(latency), Some(stall), Some(idle), None],
            "{mode}"
        );
        assert_eq!(
            (figures(&driver, 1)[4], figures(&driver, 2)[4]),
            (Some(charged), None),
            "{mode}"
        );
    }
    driver.enter("Iteration listed", "1");
    assert_eq!(
        (figures(&driver, 3), figures(&driver, 1)),
        ([Some(1), Some(8), Some(0), Some(20), None], [None; 5])
    );
}

#[test]
fn a_click_on_a_title_sorts_and_another_reverses() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click_on("Sort by Latency");
    assert_eq!(order(&driver), [2, 6, 3, 4, 5, 1, 0]);
    driver.click_on("Sort by Latency");
    assert_eq!(order(&driver), [0, 1, 5, 4, 3, 6, 2]);
    driver.click_on("Sort by Instruction");
    assert_eq!(order(&driver), [0, 5, 6, 1, 2, 4, 3]);
    driver.click_on("Sort by Line");
    assert_eq!(order(&driver), [0, 1, 2, 3, 4, 5, 6]);
}

#[test]
fn the_controls_on_a_line_step_through_its_executions() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.press(&[Key::W; 8]);
    driver.hover(driver.isa_row(4).center());
    for (which, ordinal) in [("Next", 3), ("Next", 6), ("Next", 6), ("Previous", 3)] {
        driver.click_on(&format!("{which} execution of line 4 in the target wave"));
        assert_eq!(driver.token(), Some((0, ordinal)));
        assert!(
            driver
                .timeline()
                .shown
                .span()
                .contains(driver.document().selected_token_span().unwrap().1)
        );
    }
}

#[test]
fn marked_lines_are_copied() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click(edge(driver.isa_row(6)) + vec2(20.0, 0.0));
    driver.click_holding(Modifiers::SHIFT, edge(driver.isa_row(5)) + vec2(20.0, 0.0));
    driver.harness.input_mut().events.push(Event::Copy);
    driver.harness.step();
    let copied = OutputCommand::CopyText("s_cbranch_scc1 65532\ns_endpgm".to_owned());
    assert_eq!(driver.harness.output().platform_output.commands, [copied]);
}

#[test]
fn waits_and_branches_of_the_target_wave_have_arrows_beside_the_bars() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    let arrows = &driver.document().arrows;
    assert_eq!(
        [&arrows.waits, &arrows.branches].map(|it| (it.len(), it[0].from[0], it[0].to)),
        [(1, 1, 2), (1, 5, 3)]
    );
    let picture = driver.harness.render().unwrap();
    let theme = ThemeName::Dark.theme();
    // Between two rows nothing else is drawn.
    let crosses = |line| {
        let row = driver.isa_row(line);
        (40..100).any(|x| {
            picture
                .get_pixel(row.left() as u32 + x, row.bottom() as u32)
                .0
                != theme.background.0
        })
    };
    assert_eq!(
        [1, 2, 3, 4, 5].map(crosses),
        [true, false, true, true, false]
    );
    let bar = egui::pos2(
        driver.rect_of("Sort by Cost").center().x,
        driver.isa_row(2).center().y,
    );
    assert_eq!(driver.color_at(bar), theme.states["STALL"]);
}

#[test]
fn a_selected_wait_shows_the_very_tokens_that_it_waited_for() {
    let program = [
        "buffer_load v0",
        "buffer_load v1",
        "buffer_load v2",
        "s_waitcnt vmcnt(1)",
        "s_waitcnt vmcnt(1)",
    ];
    let fixture = Fixture::running(9, &program);
    let mut driver = Driver::roomy(&fixture);
    let arrows = |driver: &Driver| driver.scene().look.waited_for;
    driver.click(driver.point(0, 420));
    assert_eq!(
        arrows(&driver)
            .iter()
            .map(|token| token.start.0)
            .collect::<Vec<_>>(),
        [1100, 1200]
    );
    let strokes = driver.scene().draw_rows().strokes;
    assert!(
        strokes
            .iter()
            .any(|stroke| stroke.color == ThemeName::Dark.theme().warning)
    );
    driver.assert_shows(&[
        "IT WAITED FOR",
        "2 buffer_load v1 40 cyc",
        "Last one to the wait 200 cyc",
    ]);
    driver.press(&[Key::W; 6]);
    driver.press(&[Key::Period]);
    assert!(
        driver.view().0 <= 100.0 && driver.view().1 > 340.0,
        "the wait and its loads are in view"
    );
    driver.click(driver.point(0, 520));
    assert_eq!(
        (arrows(&driver), figures(&driver, 5)[4]),
        (vec![], Some(50))
    );
    driver.click(edge(driver.isa_row(4)) + vec2(20.0, 0.0));
    driver.assert_shows(&[
        "LINE 4 WAITS FOR",
        "2 buffer_load v1 40 cyc",
        "Load to wait, mean 200 cyc",
    ]);
}

#[test]
fn hover_and_clicks_link_source_and_instructions() {
    let fixture = Fixture::new().with_inlined_source();
    let mut driver = Driver::roomy(&fixture);
    let theme = ThemeName::Dark.theme();
    let lit = |driver: &mut Driver| {
        Vec::from_iter(
            (1..7).filter(|&line| driver.color_at(edge(driver.isa_row(line))) == theme.accent),
        )
    };
    let [first, third] =
        ["Source line 1, 16 cyc", "Source line 3, 256 cyc"].map(|name| driver.rect_of(name));
    driver.hover(third.center());
    assert_eq!(lit(&mut driver), [3, 4]);
    driver.hover(driver.isa_row(1).center());
    assert_eq!(driver.color_at(edge(first)), theme.accent);
    for (row, pinned) in [(third, vec![3, 4]), (first, vec![1]), (first, vec![])] {
        driver.click(row.center());
        driver.hover(egui::pos2(800.0, 10.0));
        assert_eq!(lit(&mut driver), pinned);
    }
    driver.click(edge(driver.isa_row(3)) + vec2(20.0, 0.0));
    assert_eq!(driver.color_at(edge(third)), theme.highlight);
    driver.hover(egui::pos2(800.0, 10.0));
    driver.assert_shows(&["tiny.hip:3"]);
    driver.click_on("mma.h:2");
    driver.assert_shows(&["Source line 2, 224 cyc"]);
    driver.choose("Source file", "gone.h");
    driver.assert_shows(&["no copy of /src/gone.h"]);
}

#[test]
fn an_option_charges_waits_to_the_source_line_of_their_load() {
    let fixture = Fixture::new().with_inlined_source();
    let mut driver = Driver::roomy(&fixture);
    driver.assert_shows(&["Source line 1, 16 cyc", "Source line 2, 800 cyc"]);
    driver.click_on("Waits at their loads");
    driver.assert_shows(&["Source line 1, 816 cyc", "Source line 2, 0 cyc"]);
}

#[test]
fn without_debug_information_the_pane_says_how_to_get_it() {
    let fixture = Fixture::running(9, &["v_nop"]);
    Driver::on(&fixture).assert_shows(&["-gline-tables-only"]);
}

#[test]
fn hidden_and_memory_latency_have_columns() {
    let rows = serde_json::json!([[1120, 1, 0, 0, 0, 1, 0], [1160, 1, 0, 0, 0, 1, 0]]);
    let fixture = Fixture::running(9, &["ds_read v0", "v_nop", "ds_read v1"])
        .with_counters(&["SQ_INST_LEVEL_LDS"], rows);
    let mut driver = Driver::roomy(&fixture);
    assert!(driver.shows("Sort by Memory") && !driver.shows("Sort by Hidden"));
    driver.click_on("Hidden latency");
    driver.hover(driver.isa_row(1).left_center() + egui::vec2(100.0, 0.0));
    driver.harness.run_steps(30);
    driver.assert_shows(&[
        "Sort by Hidden",
        "Memory latency 80 ± 231 cyc",
        "Not hidden 104",
    ]);
}
