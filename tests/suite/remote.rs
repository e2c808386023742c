//! Traces on another host.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::support::fixture::{Fixture, Ran};
use crate::support::host::Host;
use crate::support::workloads::Launch;

fn remote(path: &Path) -> String {
    format!("cluster:{}", path.display())
}

fn database(fixture: &Fixture) -> PathBuf {
    fs::create_dir(fixture.path("traces")).unwrap();
    fixture.run("generate --events 40K traces/run.db");
    fixture.path("traces/run.db")
}

fn succeeded(ran: Ran) -> String {
    assert_eq!(ran.status, Some(0), "{}", ran.stderr);
    ran.stdout
}

fn export(host: &Host<'_>, path: &str) -> String {
    succeeded(host.run(&["export", path, "--to", "chrome-json", "-o", "-"]))
}

#[test]
fn a_command_brings_back_only_its_answer_and_its_status() {
    let fixture = Fixture::new();
    let host = Host::start(&fixture);
    let path = database(&fixture);
    let query = "SELECT name, count(*) FROM events WHERE name != '$(x) \"`y`\"' GROUP BY 1";
    let answer = succeeded(host.run(&["sql", &remote(&path), query, "--format", "csv"]));
    assert!(host.take_received().len() < answer.len() + 100);
    assert!(fixture.cache().stores().is_empty());
    assert_eq!(
        answer,
        succeeded(host.run(&["sql", "traces/run.db", query, "--format", "csv"]))
    );
    assert_eq!(fs::read_dir(fixture.path("traces")).unwrap().count(), 1);
    host.run(&["info", &remote(&fixture.path("absent.db"))])
        .assert_refused(1, "absent.db does not exist");
}

#[test]
fn a_store_comes_once_resumes_after_a_broken_link_and_comes_again_after_a_change() {
    let fixture = Fixture::new();
    let host = Host::start(&fixture);
    let path = database(&fixture);
    let expected = export(&host, "traces/run.db");
    assert!(export(&host, &remote(&path)) == expected);
    let whole = host.take_received().len();
    assert!(
        (200_000..fs::metadata(&path).unwrap().len() as usize / 4).contains(&whole),
        "{whole}"
    );
    assert!(export(&host, &remote(&path)) == expected);
    assert!(host.take_received().len() < 1000);

    fixture.cache().clear().unwrap();
    host.cut_links_after(&[1000, whole * 3 / 4, 0]);
    assert!(export(&host, &remote(&path)) == expected);
    assert!(host.take_received().len() < whole * 3 / 2);

    fs::remove_file(&path).unwrap();
    fixture.run("generate --events 5K traces/run.db");
    assert!(export(&host, &remote(&path)) == export(&host, "traces/run.db"));
}

#[test]
fn a_thread_trace_is_drawn_from_its_store_and_a_dispatch_can_be_chosen() {
    let fixture = Fixture::new();
    let host = Host::start(&fixture);
    fixture.run("generate --tokens 2K both/ui_output_agent_1_dispatch_1");
    fixture.run("generate --tokens 3K both/ui_output_agent_1_dispatch_2");
    let both = remote(&fixture.path("both"));
    let exported = succeeded(host.run(&[
        "export",
        &both,
        "--dispatch",
        "2",
        "--to",
        "chrome-json",
        "-o",
        "-",
    ]));
    assert_eq!(exported.matches("\"ph\":\"X\"").count(), 3000);
    succeeded(host.run(&["render", &both, "--size", "640x400", "-o", "picture.png"]));
    assert!(fixture.path("picture.png").is_file());
}

#[test]
fn without_the_same_wavelens_the_files_come_and_any_name_stays_text() {
    let fixture = Fixture::new();
    let mut host = Host::start(&fixture);
    host.program = "/absent/wavelens".to_owned();
    let odd = fixture.path("it's $(touch x) `y`; \"z\" *\n!.db");
    fs::rename(database(&fixture), &odd).unwrap();
    fixture.workload("workload", &[Launch::gemm()]);
    for (command, path) in [
        ("stats", &odd),
        ("isa", &fixture.folder),
        ("metrics", &fixture.path("workload")),
    ] {
        let local = succeeded(host.run(&[command, path.to_str().unwrap()]));
        assert_eq!(succeeded(host.run(&[command, &remote(path)])), local);
    }

    host.take_received();
    let size = fs::metadata(&odd).unwrap().len() as usize;
    host.cut_links_after(&[size / 2, size / 4]);
    succeeded(host.run(&["trim", &remote(&odd), "--range", "..1s", "-o", "trimmed.db"]));
    assert!((size..size + 1000).contains(&host.take_received().len()));
    host.run(&["info", &remote(&fixture.path("absent"))])
        .assert_refused(1, "on its host, it does not exist");
}

#[test]
fn what_a_host_sends_is_checked() {
    let fixture = Fixture::new();
    let mut host = Host::start(&fixture);
    let path = remote(&database(&fixture));
    let real = std::mem::replace(
        &mut host.program,
        fixture.path("faulty").display().to_string(),
    );
    let script = format!(
        r#"#!/bin/sh
case "$1 $2" in
info*) printf 'a\033[2Jb\n' ;;
*held*) echo '{{"Store":{{"whole":{{"stamp":1,"bytes":3}},"from":0,"clock":"Cycles"}}}}'
    printf '\050\265\057\375\040\003\031\000\000abc' ;;
*) exec {real} "$@" ;;
esac
"#
    );
    fs::write(&host.program, script).unwrap();
    fs::set_permissions(&host.program, fs::Permissions::from_mode(0o700)).unwrap();
    assert_eq!(succeeded(host.run(&["info", &path])), "a\\u{1b}[2Jb\n");
    host.run(&["render", &path, "-o", "picture.png"])
        .assert_refused(1, "the store that its host has sent is damaged");
    assert!(fixture.cache().stores().is_empty());

    host.stop();
    host.run(&["info", &path])
        .assert_refused(1, "ssh failed: ssh: connect to host 127.0.0.1");
}
