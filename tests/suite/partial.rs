//! A large system trace is shown in part while it loads.

use std::cell::RefCell;
use std::fs::File;
use std::path::PathBuf;

use wavelens::app::load_with_preview;
use wavelens::read::system::{Capture, open_system};
use wavelens::read::{Preference, Trust};
use wavelens::state::{Command, FileCommand, Job, Loaded, Request, Ticket, TimelineCommand};
use wavelens::trace::thread::FirstRows;
use wavelens::trace::{Progress, Span, Ticks};

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

const EVENTS: u64 = 300_000;

/// Unused pages make it look large.
fn large_database(fixture: &Fixture) -> PathBuf {
    let path = fixture.path("large.db");
    fixture.run(&format!("generate --events {EVENTS} {}", path.display()));
    let file = File::options().write(true).open(&path).unwrap();
    file.set_len(200 << 20).unwrap();
    path
}

/// A window that shows the first part, and what ends its load.
fn on_first_part(fixture: &Fixture) -> (Driver, Ticket, Loaded) {
    let request = Request::Path(large_database(fixture));
    let mut driver = Driver::empty(fixture, [1200.0, 760.0], 1.0);
    let Some(Job::Load {
        ticket, progress, ..
    }) = driver.session().state.apply(Command::Open(request.clone()))
    else {
        panic!("opening asks for no load")
    };
    let parts = RefCell::new(Vec::new());
    let keep = |part| parts.borrow_mut().push(part);
    let whole = load_with_preview(
        request,
        Preference::System,
        &fixture.cache(),
        Trust::Never,
        &progress,
        Some((FirstRows::Slots, &keep)),
    );
    assert_eq!(parts.borrow().len(), 1);
    driver
        .session()
        .apply(Command::Previewed(ticket, Box::new(parts.take().remove(0))));
    driver.settle();
    (driver, ticket, whole)
}

fn events(driver: &Driver) -> u64 {
    driver.state().timeline().unwrap().trace().item_count()
}

#[test]
fn a_part_is_marked_has_no_tables_and_gives_way_to_the_whole_at_the_same_zoom() {
    let fixture = Fixture::new();
    let (mut driver, ticket, whole) = on_first_part(&fixture);
    driver.assert_shows(&[
        "Partial: this is about the first 12.5%",
        "Tables and findings follow",
    ]);
    assert!((1..EVENTS).contains(&events(&driver)));
    assert!(driver.open_panels().is_empty() && !driver.shows("skipped or repaired"));
    driver.session().apply(FileCommand::SaveProject);
    assert!(driver.state().question.is_none());

    let view = |driver: &Driver| {
        driver
            .state()
            .document()
            .unwrap()
            .axis()
            .unwrap()
            .target
            .span()
    };
    let start = view(&driver).start + Ticks(1_000_000);
    let chosen = Span::new(start, start + Ticks(500_000));
    driver.session().apply(TimelineCommand::JumpTo(chosen));
    driver
        .session()
        .apply(Command::Loaded(ticket, Box::new(whole)));
    driver.settle();
    assert_eq!(events(&driver), EVENTS);
    assert_eq!(view(&driver), chosen);
    assert_eq!(driver.open_panels().len(), 1);
    assert!(!driver.shows("Partial") && driver.state().tab().unwrap().summarizing().is_none());
}

#[test]
fn cancelling_leaves_no_part_on_the_screen() {
    let fixture = Fixture::new();
    let (mut driver, ticket, whole) = on_first_part(&fixture);
    driver.click(driver.rect_holding("Click to cancel").center());
    assert!(driver.state().tabs.is_empty());
    driver
        .session()
        .apply(Command::Loaded(ticket, Box::new(whole)));
    assert!(driver.state().tabs.is_empty());
}

#[test]
fn the_first_part_of_a_text_file_ends_at_a_whole_event_even_if_it_is_compressed() {
    let fixture = Fixture::new();
    let database = fixture.path("run.db");
    fixture.run(&format!("generate --events 100K {}", database.display()));
    for name in ["run.json", "run.json.gz"] {
        let path = fixture.path(name);
        fixture.run(&format!(
            "export {} --to chrome-json -o {}",
            database.display(),
            path.display()
        ));
        let capture = Capture {
            path: path.clone(),
            files: vec![path],
            ..Capture::default()
        };
        let events = |progress: &Progress| {
            open_system(&[&capture], &fixture.cache(), Trust::Never, progress)
                .unwrap()
                .event_count()
        };
        assert_eq!(events(&Progress::default()), 100_000);
        assert!((10_000..50_000).contains(&events(&Progress::default().for_first(0.25))));
    }
}
