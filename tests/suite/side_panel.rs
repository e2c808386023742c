//! The target wave, the clock range, zoom, iteration, search and history, through real input.

use egui::{Key, Modifiers, PointerButton};
use wavelens::panels::thread::hotspot::HotspotPanel;
use wavelens::state::Request;
use wavelens::state::thread::{GLOBAL_AXIS, Reach, SelectionCommand, ThreadCommand, WAVE_AXIS};
use wavelens::trace::WaveId;
use wavelens::trace::thread::TokenId;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn target(driver: &Driver) -> u32 {
    driver.document().target.unwrap().0
}

fn hits(driver: &Driver) -> Vec<u64> {
    driver
        .document()
        .listing
        .costs
        .iter()
        .map(|line| line.cost.hits)
        .collect()
}

#[test]
fn the_pickers_and_a_click_on_either_timeline_choose_the_target_wave() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    for (list, option, wave) in [
        ("Wave of that slot", "WID 1", 1),
        ("SIMD", "SIMD 2", 2),
        ("Wave slot", "Slot 6", 2),
        ("Shader engine", "SE 10", 3),
    ] {
        driver.choose(list, option);
        assert_eq!(target(&driver), wave);
    }
    driver.click(driver.point(0, 700));
    assert_eq!(target(&driver), 1);
    driver.press(&[Key::G]);
    driver.click(driver.point(1, 200));
    assert_eq!(target(&driver), 2);
}

#[test]
fn views_and_costs_cover_all_engines_one_engine_or_one_wave() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.choose("Wave of that slot", "WID 1");
    driver.click_on("Engine");
    assert_eq!((driver.rows().len(), hits(&driver)[1]), (2, 3));
    driver.click_on("Wave");
    assert_eq!(
        (driver.rows(), hits(&driver)[1], driver.view()),
        (vec!["SE 0/SIMD 0/0-0".to_owned()], 1, (600.0, 408.0))
    );
    driver.press(&[Key::U]);
    assert_eq!(
        driver.rows(),
        ["SE 0/MFMA0", "SE 0/VALU0", "SE 0/SCAL0", "SE 0/MSG0"]
    );
    driver.click_on("All engines");
    assert_eq!(
        (driver.rows().len(), hits(&driver)[1], driver.view()),
        (12, 4, (0.0, 1008.0))
    );
}

#[test]
fn a_new_target_wave_needs_no_job_to_show() {
    let fixture = Fixture::new();
    fixture.edit("se10_sm1_sl0_wv0.json", |file| {
        file["wave"]["instructions"][8][3] = 77.into()
    });
    let mut driver = Driver::roomy(&fixture);
    driver.session().apply(ThreadCommand::SetReach(Reach::Wave));
    driver.session().apply(ThreadCommand::SetTarget(WaveId(3)));
    assert_eq!(
        (
            driver.document().listing.costs[6].cost.latency,
            driver.document().listing_is_updating()
        ),
        (77, false)
    );
}

#[test]
fn the_clock_range_is_typed_or_taken_from_the_target_and_bounds_the_wave_views() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.enter("Start of the clock range", "440");
    driver.enter("End of the clock range", "0.35us");
    assert_eq!(
        (driver.view(), hits(&driver)),
        ((440.0, 260.0), vec![0, 1, 1, 0, 0, 0, 1])
    );
    driver.press(&[Key::S, Key::A, Key::U]);
    assert_eq!(driver.view(), (440.0, 260.0));
    driver.press(&[Key::H]);
    assert_eq!(driver.panel::<HotspotPanel>().bins[6].cycles, 200);

    driver.enter("End of the clock range", "12");
    driver.assert_shows(&["it must end after it starts"]);
    driver.click_on("Target wave");
    assert_eq!(
        (driver.view(), driver.shows("it must end")),
        ((0.0, 408.0), false)
    );
    driver.click_on("Whole trace");
    assert_eq!((driver.view(), hits(&driver)[1]), ((0.0, 1008.0), 4));
}

#[test]
fn the_zoom_controls_act_each_on_its_own_views() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    let lengths = |driver: &Driver| {
        [WAVE_AXIS, GLOBAL_AXIS].map(|axis| driver.document().axis(axis).shown.length().round())
    };
    for button in [
        "Zoom Wave views in",
        "Zoom Global View in",
        "Zoom Global View in",
    ] {
        driver.click_on(button);
    }
    assert_eq!(lengths(&driver), [504.0, 252.0]);
    driver.click_on("Zoom Global View out");
    let slider = driver.rect_of("Zoom of Wave views");
    driver.drag(
        PointerButton::Primary,
        slider.center(),
        slider.right_center(),
    );
    assert_eq!(lengths(&driver), [16.0, 504.0]);
}

#[test]
fn editing_the_iteration_goes_to_the_same_instruction_there() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.click(driver.point(1, 280));
    assert_eq!(
        (driver.token(), driver.document().selection.iteration),
        (Some((2, 2)), 0)
    );
    driver.enter("Go to iteration", "9");
    assert_eq!(
        (driver.token(), driver.document().selection.iteration),
        (Some((2, 5)), 1)
    );
}

#[test]
fn editing_the_iteration_keeps_the_zoom() {
    let fixture = Fixture::new();
    let mut driver = Driver::empty(&fixture, [1600.0, 1100.0], 1.0).opening(Request::Demo);
    let wave = driver.document().target.unwrap();
    let in_the_loop = TokenId { wave, ordinal: 60 };
    driver
        .session()
        .apply(SelectionCommand::GoToToken(in_the_loop));
    driver.settle();
    let close = driver.view().1;
    driver.press(&[Key::Home]);
    let whole = driver.view().1;
    assert!(whole > 2.0 * close);

    driver.enter("Go to iteration", "2");
    assert_eq!(driver.document().selection.iteration, 2);
    assert_eq!(driver.view().1, whole);
}

#[test]
fn search_goes_round_the_matches_in_any_letter_case() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    let line = |driver: &Driver| driver.document().selection.line.unwrap();
    driver
        .harness
        .key_press_modifiers(Modifiers::COMMAND, Key::F);
    driver.settle();
    driver.type_text("V_");
    assert_eq!(line(&driver), 3);
    driver.press(&[Key::Enter]);
    driver.assert_shows(&["2 of 2 lines"]);
    driver.click_on("Next match");
    assert_eq!(line(&driver), 3);
    driver.click_on("Previous match");
    assert_eq!(line(&driver), 4);
    driver.retype("Text to find", "nothing");
    driver.assert_shows(&["Found in 0 lines"]);
}

#[test]
fn the_history_lists_tokens_and_goes_back_and_forward() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    for (row, cycles) in [(0, 230), (1, 400), (2, 240)] {
        driver.click(driver.point(row, cycles));
    }
    driver.click_on("Back");
    assert_eq!((driver.token(), target(&driver)), (Some((2, 8)), 2));
    driver.press(&[Key::OpenBracket, Key::OpenBracket]);
    assert_eq!(driver.token(), Some((0, 2)));
    driver.click_on("Forward");
    assert_eq!(driver.token(), Some((2, 8)));
    driver.click_on("3 v_mfma_f32_4x4x4_f16 a[0:3], v0, v2, 0 at 216");
    assert_eq!(
        (driver.token(), driver.document().selection.history.len()),
        (Some((3, 2)), 3)
    );
}
