//! Bookmarks and annotations, on both kinds of trace.

use egui::{Key, Modifiers, PointerButton};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;
use crate::support::system_driver::{QUEUE, WORKER};

fn texts(driver: &Driver) -> Vec<&str> {
    driver
        .project()
        .notes
        .annotations
        .iter()
        .map(|note| note.text.as_str())
        .collect()
}

#[test]
fn bookmarks_are_stored_and_recalled_by_digit_and_from_the_list() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.press(&[Key::W]);
    driver.press_with(Modifiers::COMMAND, Key::Num7);
    driver.press(&[Key::D]);
    driver.choose("Bookmarks", "Bookmark this view");
    driver.press(&[Key::Home, Key::Num7]);
    assert_eq!(driver.in_view(), [167, 833]);
    driver.choose("Bookmarks", "Bookmark 1 667 µs from 250 µs");
    assert_eq!(driver.in_view(), [250, 917]);
    driver.choose("Bookmarks", "Remove bookmark 7");
    assert_eq!(
        Vec::from_iter(driver.project().notes.bookmarks.keys()),
        [&1]
    );
    driver.press_with(Modifiers::COMMAND, Key::Z);
    assert_eq!(driver.project().notes.bookmarks.len(), 2);
}

#[test]
fn an_annotation_is_added_edited_moved_and_deleted_and_each_can_be_undone() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    let place = |driver: &Driver| {
        let pin = &driver.project().notes.annotations[0].pin;
        (
            driver.microseconds(wavelens::trace::Span::instant(pin.time))[0],
            pin.row.clone().unwrap(),
        )
    };
    let key = |driver: &Driver, name| driver.system().system.track(driver.track(name)).key.clone();
    driver.annotate(driver.spot(WORKER, 0, 250), "a gap");
    assert_eq!(
        (texts(&driver), place(&driver)),
        (vec!["a gap"], (250, key(&driver, WORKER)))
    );
    driver.enter("Title of the annotation", "Why");
    let grip = driver.rect_of("Move the annotation").center();
    driver.drag(
        PointerButton::Primary,
        grip,
        grip + (driver.spot(QUEUE, 0, 500) - driver.spot(WORKER, 0, 250)),
    );
    assert_eq!(place(&driver), (500, key(&driver, QUEUE)));
    driver.click_on("Minimize the annotation");
    driver.click_on("Why");
    driver.click_on("Delete the annotation");
    assert_eq!(texts(&driver), [""; 0]);
    (0..4).for_each(|_| driver.press_with(Modifiers::COMMAND, Key::Z));
    assert_eq!(
        (
            place(&driver).0,
            driver.project().notes.annotations[0].title.as_str()
        ),
        (250, "Why")
    );
    driver.press_with(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(place(&driver).0, 500);
}

#[test]
fn annotations_hide_and_their_tab_brings_them_back_into_view() {
    let mut driver = Driver::on_rocpd(&Fixture::new());
    driver.press(&[Key::W]);
    driver.click_on("Add note");
    driver.type_text("look");
    driver.click_on("Hide notes");
    assert!(!driver.shows("Text of the annotation"));
    driver.click_on("Show notes");
    driver.click_on("Hide the annotation");
    assert!(!driver.shows("Text of the annotation"));
    driver.press(&[Key::Home]);
    driver.click_tab("Annotations");
    driver.click(driver.rect_holding("Note 1: look at 500 µs").center());
    assert!(driver.in_view() == [167, 833] && driver.shows("Text of the annotation"));
}

#[test]
fn a_thread_trace_has_both_and_keeps_them_in_a_project() {
    let fixture = Fixture::new();
    let mut driver = Driver::roomy(&fixture);
    driver.annotate(driver.point(1, 300), "stalls");
    driver.press(&[Key::G, Key::W]);
    assert!(!driver.shows("Text of the annotation"));
    driver.press_with(Modifiers::COMMAND, Key::Num0);
    let span = driver.timeline().shown.span();
    let notes = driver.project().notes.annotations[0].pin.clone();
    driver.press_with(Modifiers::COMMAND, Key::S);
    driver.give_path(&fixture.path("thread.rpv"));

    let mut driver = Driver::on_file(&fixture, fixture.path("thread.rpv"));
    assert_eq!(driver.project().notes.annotations[0].pin, notes);
    driver.press(&[Key::Num0]);
    assert_eq!(
        (driver.focus().0, driver.timeline().shown.span()),
        ("global", span)
    );
    driver.click_tab("Annotations");
    driver.click(driver.rect_holding("Note 1: stalls at 300 cyc").center());
    assert!(driver.focus().0 == "compute-unit" && driver.shows("Text of the annotation"));
}
