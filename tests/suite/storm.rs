//! Random input, in windows of random sizes.

use egui::{
    Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, TouchPhase, pos2,
    vec2,
};
use fastrand::Rng;
use wavelens::panels::CATALOG;
use wavelens::state::{Command, FileCommand, PanelId, Request, StackCommand};
use wavelens::trace::Ticks;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

const KEYS: [Key; 24] = [
    Key::U,
    Key::H,
    Key::Period,
    Key::Comma,
    Key::OpenBracket,
    Key::F3,
    Key::W,
    Key::W,
    Key::S,
    Key::A,
    Key::D,
    Key::Z,
    Key::C,
    Key::G,
    Key::E,
    Key::F,
    Key::T,
    Key::Plus,
    Key::Minus,
    Key::Home,
    Key::Escape,
    Key::ArrowDown,
    Key::ArrowUp,
    Key::PageDown,
];

fn some_event(rng: &mut Rng, pointer: &mut Pos2, size: egui::Vec2) -> Event {
    let modifiers = rng
        .choice([
            Modifiers::NONE,
            Modifiers::NONE,
            Modifiers::COMMAND,
            Modifiers::ALT,
        ])
        .unwrap();
    match rng.u32(..10) {
        0..3 => {
            // Below the menus, whose items would open dialogs of the system.
            *pointer = pos2(rng.f32() * size.x, 50.0 + rng.f32() * size.y);
            Event::PointerMoved(*pointer)
        }
        3..6 => {
            let button = if rng.u32(..4) == 0 {
                PointerButton::Secondary
            } else {
                PointerButton::Primary
            };
            Event::PointerButton {
                pos: *pointer,
                button,
                pressed: rng.bool(),
                modifiers,
            }
        }
        6 => Event::MouseWheel {
            unit: MouseWheelUnit::Line,
            delta: vec2(0.0, rng.f32() * 30.0 - 12.0),
            phase: TouchPhase::Move,
            source: MouseWheelSource::Wheel,
            modifiers,
        },
        7 => Event::ModifiersChanged(modifiers),
        _ => {
            let key = rng.choice(KEYS).unwrap();
            let modifiers = if key == Key::PageDown {
                Modifiers::COMMAND
            } else {
                Modifiers::NONE
            };
            Event::Key {
                key,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers,
            }
        }
    }
}

#[test]
fn no_input_moves_a_view_off_its_trace() {
    let fixture = Fixture::new();
    let empty = Fixture::new().without_waves();
    let mut driver = Driver::on(&empty).opening(Request::Path(fixture.folder.clone()));
    driver.session().apply(Command::Open(Request::Demo));
    let mut rng = Rng::with_seed(1);
    let mut pointer = pos2(600.0, 300.0);
    let mut size = vec2(1200.0, 760.0);
    let mut views_checked = 0;
    for frame in 0..3000 {
        if frame % 100 == 99 {
            size = vec2(rng.u32(150..1400) as f32, rng.u32(100..900) as f32);
            driver.harness.set_size(size);
        }
        if frame % 25 == 0 {
            let panel = PanelId(rng.choice(CATALOG.panel_names()).unwrap());
            driver.session().apply(StackCommand::Toggle(panel));
        }
        let events: Vec<_> = (0..rng.u32(..6))
            .map(|_| some_event(&mut rng, &mut pointer, size))
            .collect();
        driver.harness.input_mut().events.extend(events);
        driver.harness.step();
        if driver.state().document().is_some() {
            let timeline = driver.timeline();
            let shown = timeline.shown;
            let rows = timeline.rows;
            assert!(
                shown.ticks_to(timeline.bounds.start) < 0.01
                    && shown.ticks_to(timeline.bounds.end) > shown.length() - 0.01
            );
            assert!(
                (0.0..=(rows.total_height() - rows.view_height()).max(0.0) + 0.01)
                    .contains(&rows.scroll())
            );
            views_checked += 1;
        }
    }
    assert!(views_checked > 2000);
}

#[test]
fn no_input_moves_a_system_timeline_off_its_trace() {
    let fixture = Fixture::new();
    let empty = fixture.sql("empty.db", "CREATE TABLE rocpd_info_process_a (id)");
    let mut driver = Driver::on_rocpd(&fixture)
        .opening(Request::Path(empty))
        .opening(Request::TrainingDemo);
    let mut rng = Rng::with_seed(2);
    let mut pointer = pos2(600.0, 300.0);
    let mut size = vec2(1500.0, 1000.0);
    for frame in 0..3000 {
        if frame % 100 == 99 {
            size = vec2(rng.u32(150..1400) as f32, rng.u32(100..900) as f32);
            driver.harness.set_size(size);
        }
        if frame % 50 == 0 {
            driver.session().apply(FileCommand::Cancel);
            driver
                .harness
                .key_press(rng.choice([Key::N, Key::Escape]).unwrap());
        }
        let events: Vec<_> = (0..rng.u32(..6))
            .map(|_| some_event(&mut rng, &mut pointer, size))
            .collect();
        driver.harness.input_mut().events.extend(events);
        driver.harness.step();
        let axis = &driver.system().axis;
        let tracks = &driver.system().tracks;
        assert!(
            axis.bounds
                .with_margin(Ticks(1))
                .contains(axis.shown.span())
        );
        assert!(
            (0.0..=(tracks.total_height() - tracks.view_height()).max(0.0))
                .contains(&tracks.scroll())
        );
    }
}

#[test]
fn input_during_loading_leaves_every_trace_whole() {
    let fixture = Fixture::new();
    let mut rng = Rng::with_seed(3);
    let mut pointer = pos2(600.0, 300.0);
    let size = vec2(1200.0, 760.0);
    let mut driver = Driver::empty(&fixture, size.into(), 1.0);
    let requests = [
        Request::Demo,
        Request::TrainingDemo,
        Request::Path(fixture.rocpd("")),
        Request::Path(fixture.folder.clone()),
    ];
    let mut frames_while_loading = 0;
    for frame in 0..400 {
        if frame % 20 == 0 {
            driver
                .session()
                .apply(Command::Open(requests[frame / 20 % requests.len()].clone()));
        }
        frames_while_loading += usize::from(
            driver
                .state()
                .tabs
                .iter()
                .any(|tab| tab.progress().is_some()),
        );
        let events: Vec<_> = (0..rng.u32(..6))
            .map(|_| some_event(&mut rng, &mut pointer, size))
            .collect();
        driver.harness.input_mut().events.extend(events);
        driver.harness.step();
    }
    driver.session().finish_jobs();
    assert!(frames_while_loading >= 20);
    assert!(
        driver
            .state()
            .tabs
            .iter()
            .all(|tab| tab.failure.is_none() && tab.document.is_some())
    );
}

#[test]
fn a_burst_of_zooms_ends_on_the_picture_of_slow_ones() {
    let keys = [
        Key::W,
        Key::W,
        Key::D,
        Key::W,
        Key::W,
        Key::S,
        Key::A,
        Key::W,
        Key::W,
        Key::W,
        Key::D,
    ];
    for request in [Request::Demo, Request::TrainingDemo] {
        let fixture = Fixture::new();
        let [burst, slow] = [keys.len(), 1].map(|at_once| {
            let mut driver = Driver::empty(&fixture, [1000.0, 700.0], 1.0).opening(request.clone());
            keys.chunks(at_once).for_each(|keys| driver.press(keys));
            assert!(
                driver
                    .state()
                    .document()
                    .and_then(|document| document.axis())
                    .is_some_and(|axis| axis.shown.span() != axis.bounds)
            );
            driver.harness.render().unwrap()
        });
        assert!(burst == slow);
    }
}
