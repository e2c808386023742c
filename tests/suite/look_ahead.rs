//! What is prepared while a zoom eases, against what its later frames read.

use wavelens::state::{Command, Request, TimelineCommand};
use wavelens::trace::Stretch;

use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn stretches_ahead(driver: &mut Driver) -> Vec<Stretch> {
    let session = driver.session();
    session.shell.stretches_ahead(&session.state)
}

fn stretches_now(driver: &Driver) -> Vec<Stretch> {
    let scene = driver.scene();
    scene.stretches_at(scene.scale())
}

#[test]
fn a_zoom_prepares_what_its_first_frame_on_another_level_reads() {
    let fixture = Fixture::new();
    let mut driver = Driver::empty(&fixture, [1200.0, 600.0], 1.0).opening(Request::Demo);
    for factor in [4.0, 0.3] {
        assert_eq!(stretches_ahead(&mut driver), []);
        let level = stretches_now(&driver)[0].level;
        driver
            .session()
            .apply(Command::Timeline(TimelineCommand::Zoom {
                anchor: 0.3,
                factor,
            }));
        let prepared = stretches_ahead(&mut driver);
        while stretches_now(&driver)[0].level == level {
            assert!(driver.timeline().is_easing());
            driver.session().apply(Command::Animate(1.0 / 60.0));
        }
        assert_eq!(prepared, stretches_now(&driver));
        driver.settle();
    }
}

#[test]
fn a_pan_prepares_nothing() {
    let fixture = Fixture::new();
    let mut driver = Driver::empty(&fixture, [1200.0, 600.0], 1.0).opening(Request::Demo);
    driver
        .session()
        .apply(Command::Timeline(TimelineCommand::Zoom {
            anchor: 0.3,
            factor: 4.0,
        }));
    driver.settle();
    driver
        .session()
        .apply(Command::Timeline(TimelineCommand::Pan(0.2)));
    assert!(driver.timeline().is_easing());
    assert_eq!(stretches_ahead(&mut driver), []);
}
