//! What goes wrong around the program: a kill, a full disk, a second process, a lost device.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use wavelens::app::{Headless, rescue};
use wavelens::panels::CATALOG;
use wavelens::state::{Command, ProjectCommand, Request, Settings};

use crate::support::assert_contains;
use crate::support::driver::Driver;
use crate::support::fixture::Fixture;

fn with_large_database() -> Fixture {
    let fixture = Fixture::new();
    fs::create_dir(fixture.path("db")).unwrap();
    assert_eq!(fixture.run("generate db/t.db --events 60K").status, Some(0));
    fixture
}

fn names_in(folder: &Path) -> Vec<String> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|it| it.file_name().display().to_string())
        .collect()
}

/// Kills a command as soon as it has a file open in `folder`.
fn kill_while_writing(fixture: &Fixture, line: &str, folder: &Path) {
    let mut child = fixture
        .command()
        .args(line.split(' '))
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let descriptors = format!("/proc/{}/fd", child.id());
    let is_writing = || {
        let mut open = fs::read_dir(&descriptors).into_iter().flatten().flatten();
        open.any(|entry| fs::read_link(entry.path()).is_ok_and(|file| file.starts_with(folder)))
    };
    while !is_writing() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let _ = child.kill();
    child.wait().unwrap();
}

#[test]
fn a_kill_loses_nothing_and_leaves_nothing_that_passes_for_a_trace() {
    let fixture = with_large_database();
    let input = fs::read(fixture.path("db/t.db")).unwrap();
    kill_while_writing(&fixture, "info db", &fixture.cache().folder);
    let stats = fixture.json("stats db");
    assert_eq!(names_in(&fixture.cache().folder).len(), 1);

    fs::create_dir(fixture.path("out")).unwrap();
    kill_while_writing(
        &fixture,
        "trim db --range 0.. -o out/part.db",
        &fixture.path("out"),
    );
    assert!(!fixture.path("out/part.db").exists() || fixture.json("stats out/part.db") == stats);
    assert_eq!(
        fixture.run("trim db --range ..1ms -o out/part.db").status,
        Some(0)
    );
    assert_eq!(names_in(&fixture.path("out")), ["part.db"]);

    fixture.put(
        "db/.wavelens-partial-1/content/7_kernel_trace.csv",
        crate::support::profiles::KERNELS,
    );
    assert_eq!(fixture.json("stats db"), stats);
    assert!(fs::read(fixture.path("db/t.db")).unwrap() == input);
}

#[test]
fn two_processes_import_one_trace_at_once() {
    let fixture = with_large_database();
    let start = || {
        fixture
            .command()
            .args(["stats", "db"])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let [first, second] = [start(), start()].map(|child| child.wait_with_output().unwrap().stdout);
    let third = fixture.run("stats db").stdout.into_bytes();
    assert!(!third.is_empty() && first == third && second == third);
    assert_eq!(names_in(&fixture.cache().folder).len(), 1);
}

/// A cap on the size of files fails a write as a full disk does, and needs no privilege.
#[test]
#[cfg(unix)]
fn a_full_disk_is_named_and_leaves_no_trace() {
    let fixture = with_large_database();
    let run_on_full_disk = |line: &str| -> crate::support::fixture::Ran {
        let wavelens = fixture.command();
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(fixture.root.path()).envs(
            wavelens
                .get_envs()
                .filter_map(|(key, value)| Some((key, value?))),
        );
        shell
            .arg("-c")
            .arg(format!("trap '' XFSZ; ulimit -f 200; exec \"$0\" {line}"))
            .arg(wavelens.get_program());
        shell.output().unwrap().into()
    };
    run_on_full_disk("info db").assert_refused(1, "Free some disk space");
    assert_eq!(names_in(&fixture.cache().folder), [""; 0]);
    assert_eq!(fixture.run("info db").status, Some(0));

    fixture.put("out/kept", "an earlier one");
    for line in [
        "trim db --range 0.. -o out/kept",
        "export db --to chrome-json -o out/kept",
    ] {
        run_on_full_disk(line).assert_refused(1, "could not be written");
        assert_eq!(names_in(&fixture.path("out")), ["kept"]);
        assert_eq!(
            fs::read(fixture.path("out/kept")).unwrap(),
            b"an earlier one"
        );
    }
}

#[test]
fn a_trace_stays_open_when_its_input_goes() {
    let fixture = Fixture::new();
    let mut driver = Driver::on_rocpd(&fixture);
    fs::remove_dir_all(fixture.path("db")).unwrap();
    driver.run_action("Findings");
    driver.click(driver.spot(crate::support::system_driver::QUEUE, 0, 1));
    assert_eq!(driver.state().tab().unwrap().failure, None);
    assert!(driver.system().system.event_count() > 0);
    fixture.run("info db/t.db").assert_refused(1, "db/t.db");
}

#[test]
fn a_lost_device_is_replaced_and_unsaved_work_can_be_rescued() {
    let fixture = Fixture::new();
    let mut window = Headless::new(
        [900, 600],
        1.0,
        fixture.cache(),
        CATALOG.state(Settings::default()),
    )
    .unwrap();
    window
        .session
        .apply(Command::Open(Request::Path(fixture.rocpd(""))));
    window.picture().unwrap();
    let folder = fixture.path("config");
    assert_eq!(rescue(&window.session.state, &folder), None);
    window.session.apply(ProjectCommand::StoreBookmark(3));
    (0..10).for_each(|_| window.frame(Vec::new()));
    let before = window.picture().unwrap();

    window.gpu().device.destroy();
    assert!(window.gpu().finish().is_err() && window.picture().is_err());
    window.recover().unwrap();
    assert!(window.picture().unwrap().rgba == before.rgba);

    for name in ["rescued-1.rpv", "rescued-2.rpv"] {
        assert_contains(&rescue(&window.session.state, &folder).unwrap(), name);
        let reopened = Driver::on_file(&fixture, folder.join(name));
        let stored = &window.session.state.tab().unwrap().project.notes.bookmarks[&3];
        assert_eq!(
            reopened.project().notes.bookmarks[&3].view_position,
            stored.view_position
        );
    }
}

#[test]
fn a_job_that_panics_shows_an_error_until_it_is_dismissed() {
    let fixture = Fixture::new();
    let mut driver = crate::support::driver::Driver::on_rocpd(&fixture);
    driver
        .session()
        .apply(wavelens::state::Command::JobFailed("planted".to_owned()));
    driver.settle();
    driver.click(
        driver
            .rect_holding("a fault in wavelens itself: planted")
            .center(),
    );
    assert!(!driver.shows("planted"));
}
