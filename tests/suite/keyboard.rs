//! Lists, menus and dialogs, without a mouse.

use egui::{Key, Modifiers, OutputCommand};
use egui_kittest::kittest::{NodeT, Queryable};
use wavelens::state::{Dock, Request, StackCommand};

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::{FIRST_WAVE, Fixture};

fn focused(driver: &Driver) -> String {
    let node = driver.harness.query_all_by(|node| node.is_focused()).last();
    node.and_then(|node| node.accesskit_node().label())
        .unwrap_or_default()
}

fn tab_to(driver: &mut Driver, label: &str) {
    let mut stops = Vec::new();
    for _ in 0..120 {
        driver.press(&[Key::Tab]);
        stops.push(focused(driver));
        if focused(driver).starts_with(label) {
            return;
        }
    }
    panic!("Tab never leads to {label}, only to {stops:?}");
}

/// A control that drops the focus sends Tab back to the menus, and hides all that comes after it.
fn assert_tab_goes_round(driver: &mut Driver, view: &str) {
    let mut stops = Vec::new();
    while stops.iter().filter(|&stop| stop == "File").count() < 2 {
        driver.press(&[Key::Tab]);
        let has_focus = driver
            .harness
            .ctx
            .memory(|memory| memory.focused().is_some());
        assert!(has_focus && stops.len() < 400, "{view}: {stops:?}");
        stops.push(focused(driver));
    }
}

#[test]
fn tab_goes_round_every_view_of_a_thread_trace() {
    let mut driver = Driver::on(&Fixture::new().with_activity());
    for view in driver
        .stack()
        .offered()
        .to_vec()
        .iter()
        .map(|panel| panel.info.id)
    {
        driver.session().apply(StackCommand::Show(view));
        driver.settle();
        driver.press(&[Key::Escape]);
        assert_tab_goes_round(&mut driver, &format!("{view:?}"));
    }
}

#[test]
fn tab_goes_round_every_tab_of_a_system_trace() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    for tab in ["Summary", "Findings", "Event Table", "Query", "Annotations"] {
        driver.click_tab(tab);
        driver.press(&[Key::Escape]);
        assert_tab_goes_round(&mut driver, tab);
    }
}

#[test]
fn tab_passes_the_notice_of_a_warning() {
    let fixture = Fixture::new();
    std::fs::remove_file(fixture.folder.join(FIRST_WAVE)).unwrap();
    let mut driver = Driver::on(&fixture);
    tab_to(&mut driver, "Follow the notice");
    assert_tab_goes_round(&mut driver, "with a warning");
}

#[test]
fn arrows_walk_the_instructions_past_the_edge_of_their_pane() {
    let mut driver = Driver::empty(&Fixture::new(), [1280.0, 720.0], 1.0).opening(Request::Demo);
    tab_to(&mut driver, "Scroll the instructions");
    driver.press(&[Key::Home, Key::Tab]);
    let view = driver.view();
    driver.press(&[Key::ArrowDown; 30]);
    driver.press(&[Key::Enter]);
    // The heading of the prologue is one of the rows.
    assert_eq!(driver.document().selection.line, Some(29));
    assert_eq!(
        (driver.view(), driver.timeline().rows.scroll()),
        (view, 0.0)
    );

    driver.press_with(Modifiers::SHIFT, Key::F10);
    driver.press(&[Key::ArrowDown]);
    assert_contains(&focused(&driver), "Follow the result");
    driver.press(&[Key::ArrowDown]);
    assert_contains(&focused(&driver), "Copy th");
    driver.harness.key_down(Key::Enter);
    driver.harness.step();
    let commands = &driver.harness.output().platform_output.commands;
    assert!(
        commands
            .iter()
            .any(|it| matches!(it, OutputCommand::CopyText(_)))
    );
}

#[test]
fn a_track_is_hidden_and_an_event_selected() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    tab_to(&mut driver, "Data");
    driver.press(&[Key::Enter]);
    tab_to(&mut driver, "step | marker");
    driver.press(&[Key::Enter]);
    assert_eq!(driver.selected(), [0]);

    tab_to(&mut driver, "Hide ");
    driver.press(&[Key::Enter]);
    assert_eq!(driver.shown_tracks(), [""; 0]);
}

#[test]
fn the_track_with_the_focus_moves_and_grows() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    let order =
        |driver: &Driver| Vec::from_iter(driver.shown_tracks().into_iter().map(str::to_owned));
    let before = order(&driver);
    let label = format!("Track {}", before[0]);
    tab_to(&mut driver, &label);
    let height = driver.rect_of(&label).height();
    driver.press(&[Key::Plus, Key::Plus, Key::Minus]);
    assert_eq!(driver.rect_of(&label).height(), height + 16.0);
    driver.press_with(Modifiers::ALT, Key::ArrowDown);
    assert_eq!(
        driver.shown_tracks()[..3],
        [&before[1], &before[0], &before[2]]
    );
    (0..2).for_each(|_| driver.press_with(Modifiers::ALT, Key::ArrowUp));
    assert_eq!(order(&driver), before);
}

#[test]
fn keys_measure_the_view_and_arrange_the_panes() {
    let mut driver = Driver::roomy(&Fixture::new());
    driver.press(&[Key::W, Key::M, Key::Home]);
    let whole = driver.view();
    driver.press(&[Key::Z]);
    assert!(driver.timeline().measure.is_some() && driver.view() != whole);

    let grip = |driver: &Driver| driver.rect_of("Move the pane Instructions").center();
    let below = grip(&driver);
    driver.run_action("Arrange the panes another way");
    assert!(grip(&driver).x > below.x && grip(&driver).y < below.y);
    driver.run_action("Arrange the panes another way");
    tab_to(&mut driver, "Source");
    driver.press(&[Key::Enter]);
    assert!(matches!(
        driver.state().settings.dock(),
        Dock::Tabs { shown: 2, .. }
    ));
    driver.run_action("Arrange the panes another way");
    assert_eq!(grip(&driver), below);
}

fn steer_to(driver: &mut Driver, goal: egui::Pos2) {
    driver.press(&[Key::ArrowLeft]);
    for (axis, keys) in [
        [Key::ArrowLeft, Key::ArrowRight],
        [Key::ArrowUp, Key::ArrowDown],
    ]
    .into_iter()
    .enumerate()
    {
        let way = (goal - driver.harness.ctx.pointer_latest_pos().unwrap())[axis];
        let key = keys[usize::from(way > 0.0)];
        let points = way.abs().round() as usize;
        driver.press(&vec![key; points / 24]);
        (0..points % 24 / 2).for_each(|_| driver.press_with(Modifiers::SHIFT, key));
    }
}

#[test]
fn keys_steer_the_pointer_to_drag_and_to_click() {
    let mut driver = Driver::roomy(&Fixture::new());
    let grip = |driver: &Driver| driver.rect_of("Move the pane Instructions").center();
    let before = grip(&driver);
    let view = driver.view();
    driver.press(&[Key::K]);
    steer_to(&mut driver, before + egui::vec2(400.0, -15.5));
    driver.press(&[Key::Space, Key::ArrowUp, Key::ArrowUp, Key::Space]);
    assert!(
        (before.y - grip(&driver).y - 48.0).abs() <= 3.0,
        "{before:?} to {:?}",
        grip(&driver)
    );

    let tab = driver.rect_of("Utilization").center();
    steer_to(&mut driver, tab);
    driver.press_with(Modifiers::COMMAND, Key::Enter);
    assert_eq!(driver.open_panels(), ["compute-unit", "utilization"]);
    assert_eq!(driver.view(), view);

    driver.press(&[Key::Escape, Key::W]);
    let zoomed = driver.view();
    driver.press(&[Key::ArrowRight]);
    assert_ne!(driver.view(), zoomed);
}
