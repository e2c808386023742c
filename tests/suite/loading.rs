//! Opening traces in the window, and what it says when that goes wrong.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Event, Key, Modifiers, PointerButton};
use serde_json::json;
use wavelens::app::load;
use wavelens::state::thread::ThreadDocument;
use wavelens::state::{Command, Job, Request};
use wavelens::trace::Stage;

use crate::support::driver::Driver;
use crate::support::fixture::{FIRST_WAVE, Fixture};

fn welcome(fixture: &Fixture) -> Driver {
    Driver::empty(fixture, [1000.0, 640.0], 1.0)
}

#[test]
fn file_open_takes_a_typed_path_and_remembers_it() {
    let fixture = Fixture::new();
    let mut driver = welcome(&fixture);
    driver.click_on("File");
    driver.click_on("Open… Ctrl+O");
    driver.type_text(&format!(
        "{}/ui_",
        fixture.folder.parent().unwrap().display()
    ));
    driver.click_on("ui_output_agent_7_dispatch_3");
    driver.press(&[Key::Enter]);
    driver.assert_shows(&["36 tokens in 4 waves on 2 shader engines"]);

    driver
        .harness
        .key_press_modifiers(Modifiers::COMMAND, Key::W);
    driver.settle();
    assert!(driver.state().tabs.is_empty());
    driver.click_on("ui_output_agent_7_dispatch_3 run");
    assert_eq!(driver.document().thread.token_count(), 36);
}

#[test]
fn the_welcome_page_has_a_path_box_and_the_demo_which_is_labelled_synthetic() {
    let fixture = Fixture::new();
    let mut driver = welcome(&fixture);
    driver.click_on("A GEMM on four shader engines synthetic");
    driver.assert_shows(&["Synthetic trace", "120,000 tokens"]);

    let mut driver = welcome(&fixture);
    driver.click_on("Path");
    driver.type_text(&format!(" \"{}\"", fixture.folder.display()));
    driver.click_on("Open");
    assert_eq!(driver.document().thread.token_count(), 36);
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn a_drop_opens_another_tab_and_each_keeps_its_view() {
    let fixture = Fixture::new();
    let mut driver = Driver::on(&fixture);
    driver.press(&[Key::W]);
    driver
        .harness
        .input_mut()
        .dropped_files
        .push(Arc::new(Dropped(fixture.copy_to("second"))));
    driver.settle();
    assert_eq!(
        (
            driver.state().tab().unwrap().title.as_str(),
            driver.view().1
        ),
        ("second", 1008.0)
    );
    driver.click_on("ui_output_agent_7_dispatch_3");
    assert_eq!(driver.view().1, 672.0);
}

#[test]
fn loading_shows_progress_and_a_cancelled_result_is_dropped() {
    let fixture = Fixture::new();
    let mut driver = welcome(&fixture);
    // The test plays the job, so that it stays unfinished for as long as needed.
    let job = driver
        .session()
        .state
        .apply(Command::Open(Request::Path(fixture.folder.clone())));
    let Some(Job::Load {
        ticket,
        request,
        trust,
        progress,
    }) = job
    else {
        panic!("opening asks for no load")
    };
    let loaded = load(
        request,
        wavelens::read::Preference::Threads,
        &fixture.cache(),
        trust,
        &progress,
    );
    progress.begin(Stage::Reading, 100);
    progress.advance(50).unwrap();
    driver.settle();
    driver.assert_shows(&["Reading 30%"]);
    driver.click_on("Cancel");
    assert!(progress.check().is_err());
    driver
        .session()
        .apply(Command::Loaded(ticket, Box::new(loaded)));
    assert!(driver.state().tabs.is_empty());
}

#[test]
fn a_parent_folder_offers_its_dispatches() {
    let fixture = Fixture::new();
    fs::remove_file(
        fixture
            .copy_to("ui_output_agent_7_dispatch_12")
            .join(FIRST_WAVE),
    )
    .unwrap();
    let mut driver = welcome(&fixture).opening(Request::Path(fixture.root.path().into()));
    assert_eq!(driver.document().thread.wave_count(), 4);
    driver.click_on("Dispatch 12 agent 7");
    assert_eq!(
        (
            driver.state().tabs.len(),
            driver.document().thread.wave_count()
        ),
        (1, 3)
    );
    driver.click_on("1 warning");
    driver.assert_shows(&[FIRST_WAVE]);
}

#[test]
fn a_folder_that_is_no_trace_says_what_was_expected() {
    let fixture = Fixture::new();
    fixture.remove("filenames.json");
    let driver = Driver::on(&fixture);
    driver.assert_shows(&["a ui_output folder with filenames.json"]);
    assert!(driver.state().settings.recent.is_empty());
}

#[test]
fn a_trace_with_only_occupancy_opens_on_global_view_and_says_why() {
    let fixture = Fixture::new().without_waves();
    let mut driver = Driver::on(&fixture);
    assert_eq!((driver.focus().0, driver.rows().len()), ("global", 4));
    driver.assert_shows(&["the target CU got no work"]);
    driver.click_tab("Compute Unit");
    driver.assert_shows(&["No traced waves", "--att-target-cu"]);
}

#[test]
fn other_empty_traces_say_why_they_are_empty() {
    let fixture = Fixture::new().without_waves();
    fixture.write("occupancy.json", &json!({"dispatches": null}));
    fixture.remove("se0_perfcounter.json");
    Driver::on(&fixture).assert_shows(&["This trace is empty"]);
    fixture.remove("occupancy.json");
    fixture.edit("filenames.json", |index| {
        (index["thread_trace"], index["pc_sampling"]) = (json!(false), json!(true))
    });
    let driver = Driver::on(&fixture);
    driver.assert_shows(&["PC samples"]);
    assert!(!driver.shows("warning"));
}

#[test]
fn unaligned_engines_are_said_to_be() {
    let fixture = Fixture::new();
    fixture.remove("realtime.json");
    Driver::on(&fixture).assert_shows(&["Shader engines are not aligned"]);
}

#[test]
fn a_stale_store_is_replaced_behind_the_picture() {
    let fixture = Fixture::new();
    fixture.open();
    fixture.edit(FIRST_WAVE, |file| file["wave"]["instructions"] = json!([]));
    assert_eq!(Driver::on(&fixture).document().thread.token_count(), 27);
}

#[test]
fn a_store_that_drawing_finds_damaged_is_rebuilt() {
    let fixture = Fixture::new();
    let folder = fixture.folder.with_file_name("made");
    wavelens::write::thread::write_ui_output(
        &wavelens::synth::thread::Gemm::new(20_000, 1),
        &folder,
        &Default::default(),
    )
    .unwrap();
    let open = || {
        welcome(&fixture)
            .opening(Request::Path(folder.clone()))
            .harness
            .render()
            .unwrap()
    };
    let right = open();
    let store = fixture.cache().stores().remove(0).path;
    let mut bytes = fs::read(&store).unwrap();
    let middle = bytes.len() / 2;
    bytes[100..middle].fill(0xaa);
    fs::write(&store, bytes).unwrap();
    assert!(open() == right);
}

#[test]
fn a_click_in_the_frame_of_a_tab_switch_stays_with_the_trace_that_was_clicked() {
    let empty = Fixture::new().without_waves();
    let fixture = Fixture::new();
    let mut driver = Driver::on(&empty).opening(Request::Path(fixture.folder.clone()));
    let pos = driver.point(0, 100);
    driver.hover(pos);
    let button = |pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    let key = Event::Key {
        key: Key::PageDown,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers: Modifiers::COMMAND,
    };
    driver
        .harness
        .input_mut()
        .events
        .extend([key, button(true), button(false)]);
    driver.settle();
    let lines: Vec<_> = driver
        .state()
        .tabs
        .iter()
        .map(|tab| {
            tab.document
                .as_ref()
                .unwrap()
                .downcast::<ThreadDocument>()
                .unwrap()
                .selection
                .line
        })
        .collect();
    assert_eq!((driver.state().active, lines), (0, vec![None, Some(2)]));
}

#[test]
fn a_mistyped_path_can_be_mended_in_place() {
    let fixture = Fixture::new();
    let mut driver = welcome(&fixture);
    driver.click_on("Path");
    driver.type_text(&format!("{}x", fixture.folder.display()));
    driver.press(&[Key::Enter]);
    driver.assert_shows(&["does not exist"]);
    driver.click_on("Path");
    driver.press(&[Key::End, Key::Backspace, Key::Enter]);
    assert_eq!(
        (
            driver.state().tabs.len(),
            driver.document().thread.token_count()
        ),
        (1, 36)
    );
}
