//! A large thread trace is in use while its summaries are still being built.

use std::cell::RefCell;
use std::sync::Arc;

use egui::Key;
use image::RgbaImage;
use wavelens::app::load_with_preview;
use wavelens::draw::ThemeName;
use wavelens::read::{Preference, Trust};
use wavelens::state::{Command, Job, Loaded, Request, Ticket};
use wavelens::synth::thread::Gemm;
use wavelens::trace::thread::{FirstRows, LEAST_PREVIEWED_TOKENS};
use wavelens::trace::{AnyTrace, Progress, Span};
use wavelens::write::thread::write_ui_output;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

/// Its last wave is missing, so that it has a warning.
fn with_large_trace() -> Fixture {
    let mut fixture = Fixture::new();
    fixture.folder = fixture.root.path().join("large");
    write_ui_output(
        &Gemm::new(LEAST_PREVIEWED_TOKENS * 9 / 8, 1),
        &fixture.folder,
        &Progress::default(),
    )
    .unwrap();
    fixture.remove("se7_sm3_sl3_wv0.json");
    fixture
}

fn load(fixture: &Fixture, rows: FirstRows, progress: &Progress) -> (Option<Loaded>, Loaded) {
    let request = Request::Path(fixture.folder.clone());
    let preview = RefCell::new(None);
    let keep = |loaded| *preview.borrow_mut() = Some(loaded);
    let whole = load_with_preview(
        request,
        Preference::Threads,
        &fixture.cache(),
        Trust::SameFiles,
        progress,
        Some((rows, &keep)),
    );
    (preview.take(), whole)
}

/// Plays the job as far as the preview, in a window that last showed `view`, and returns what ends
/// it.
fn preview(fixture: &Fixture, view: &str) -> (Driver, Ticket, Arc<Progress>, Box<Loaded>) {
    fixture.cache().clear().unwrap();
    let mut driver = Driver::empty(fixture, [1200.0, 760.0], 1.0).opening(Request::Demo);
    driver.click_tab(view);
    driver.session().apply(Command::CloseTab(0));
    let job = driver
        .session()
        .state
        .apply(Command::Open(Request::Path(fixture.folder.clone())));
    let Some(Job::Load {
        ticket, progress, ..
    }) = job
    else {
        panic!("opening asks for no load")
    };
    let (preview, whole) = load(
        fixture,
        wavelens::state::first_rows(&driver.state().settings.views),
        &progress,
    );
    driver
        .session()
        .apply(Command::Previewed(ticket, Box::new(preview.unwrap())));
    driver.settle();
    (driver, ticket, progress, Box::new(whole))
}

fn canvas(driver: &mut Driver) -> RgbaImage {
    let rect = driver.placement().canvas;
    let [x, y, width, height] =
        [rect.left(), rect.top(), rect.width(), rect.height()].map(|it| it as u32);
    image::imageops::crop_imm(&driver.harness.render().unwrap(), x, y, width, height).to_image()
}

#[test]
fn a_preview_has_every_figure_and_only_a_long_import_gives_one() {
    let fixture = with_large_trace();
    let progress = &Progress::default();
    let (preview, whole) = load(&fixture, FirstRows::Slots, progress);
    let [Ok(AnyTrace::Thread(preview)), Ok(AnyTrace::Thread(whole))] =
        [preview.unwrap().result, whole.result].map(|result| result.map(|traces| traces.trace))
    else {
        panic!("no thread trace")
    };
    assert_eq!(
        (preview.token_count(), &preview.details.totals),
        (whole.token_count(), &whole.details.totals)
    );
    assert_eq!(
        (preview.trace.warnings(), whole.trace.warnings().len()),
        (whole.trace.warnings(), 1)
    );
    for &engine in &whole.details.token_roots {
        assert!(preview.trace.awaits_summaries(engine, Span::ALL));
        assert!(!whole.trace.awaits_summaries(engine, Span::ALL));
        let span = whole.trace.node(engine).extent.unwrap();
        assert_eq!(
            preview.trace.summary(engine, 10, span),
            whole.trace.summary(engine, 10, span)
        );
    }

    assert!(
        load(&fixture, FirstRows::Slots, progress).0.is_none(),
        "it is in the cache"
    );
    let small = Fixture::new();
    assert!(load(&small, FirstRows::Slots, progress).0.is_none());
}

#[test]
fn the_first_rows_are_final_and_others_wait_without_losing_the_view() {
    let fixture = with_large_trace();
    let (mut driver, ticket, _, whole) = preview(&fixture, "Compute Unit");
    driver.assert_shows(&["Summarizing large: 100%", "1 warning"]);
    let first_rows = canvas(&mut driver);
    assert!(first_rows == canvas(&mut Driver::on(&fixture)));

    driver.click_on("Fold all");
    driver.press(&[Key::W]);
    let view = driver.view();
    let point = driver
        .placement()
        .canvas
        .lerp_inside(egui::vec2(0.25, 0.04));
    let placeholder = ThemeName::Dark.theme().raised;
    assert_eq!(driver.color_at(point), placeholder);
    driver.session().apply(Command::Loaded(ticket, whole));
    driver.settle();
    assert_ne!(driver.color_at(point), placeholder);
    assert!(driver.view() == view && driver.rows().len() == 8 && !driver.shows("Summarizing"));
}

#[test]
fn a_window_that_opens_on_utilization_has_those_rows_final() {
    let fixture = with_large_trace();
    let (mut driver, ticket, _, whole) = preview(&fixture, "Utilization");
    assert!(driver.shows("Summarizing large") && driver.focus().0 == "utilization");
    let first_rows = canvas(&mut driver);
    driver.session().apply(Command::Loaded(ticket, whole));
    driver.settle();
    assert!(first_rows == canvas(&mut driver));
}

#[test]
fn closing_a_preview_cancels_its_import_and_a_late_failure_is_shown() {
    let fixture = with_large_trace();
    let (mut driver, _, progress, _) = preview(&fixture, "Compute Unit");
    assert!(!progress.is_cancelled());
    driver.session().apply(Command::CloseTab(0));
    assert!(progress.is_cancelled());

    let (mut driver, ticket, _, mut whole) = preview(&fixture, "Compute Unit");
    whole.result = Err("The disk is full.".to_owned());
    driver.session().apply(Command::Loaded(ticket, whole));
    driver.settle();
    driver.assert_shows(&["This could not be opened", "The disk is full."]);
}

#[test]
fn the_window_ends_with_all_summaries_and_the_store_in_the_cache() {
    let fixture = with_large_trace();
    let driver = Driver::on(&fixture);
    let thread = &driver.document().thread;
    assert!(
        !thread
            .trace
            .awaits_summaries(thread.details.token_roots[0], Span::ALL)
    );
    assert!(driver.state().tab().unwrap().summarizing().is_none());
    assert_eq!(
        fixture.cache().stores()[0].bytes,
        thread.trace.store_bytes()
    );
}
