//! Traces as they travel: in archives, compressed, through pipes, and behind links.

use std::fs;
use std::io::{Cursor, Write};
use std::process::Stdio;

use serde_json::Value;
use wavelens::state::Request;

use crate::support::driver::Driver;
use crate::support::fixture::{FIRST_WAVE, Fixture, Ran};
use crate::support::profiles::KERNELS;
use crate::support::{assert_contains, gzipped};

fn tar_of(fixture: &Fixture) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    archive
        .append_dir_all("out/ui_output_agent_1_dispatch_3", &fixture.folder)
        .unwrap();
    archive.into_inner().unwrap()
}

fn zip_of(files: impl IntoIterator<Item = (String, Vec<u8>)>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(&content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn xz_of(bytes: &[u8]) -> Vec<u8> {
    liblzma::encode_all(bytes, 1).unwrap()
}

fn zstd_of(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

fn piped(fixture: &Fixture, line: &str, input: &[u8]) -> Ran {
    let mut command = fixture.command();
    command
        .args(line.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_thread_trace_opens_from_every_kind_of_archive_and_from_a_pipe() {
    let fixture = Fixture::new();
    let tar = tar_of(&fixture);
    let entries = fs::read_dir(&fixture.folder).unwrap().map(Result::unwrap);
    let zip = zip_of(entries.map(|it| {
        (
            format!("trace/{}", it.file_name().display()),
            fs::read(it.path()).unwrap(),
        )
    }));
    let expected = fixture.run("isa TRACE").stdout;
    for (name, bytes) in [
        ("t.zip", zip),
        ("t.tar.gz", gzipped(&tar)),
        ("t.tar.xz", xz_of(&tar)),
        ("t.tar.zst", zstd_of(&tar)),
        ("t.tar", tar),
    ] {
        fixture.put(&format!("sent/{name}"), &bytes);
        assert_eq!(
            fixture.run(&format!("isa sent/{name}")).stdout,
            expected,
            "{name}"
        );
        assert_eq!(piped(&fixture, "isa -", &bytes).stdout, expected, "{name}");
    }
    assert_eq!(fs::read_dir(fixture.path("sent")).unwrap().count(), 5);
}

#[test]
fn single_files_open_compressed_and_from_a_pipe() {
    let fixture = Fixture::new();
    let database = fs::read(fixture.rocpd("")).unwrap();
    for (name, content) in [
        ("t.db", &database[..]),
        ("7_kernel_trace.csv", KERNELS.as_bytes()),
    ] {
        fixture.put(name, content);
        let expected = fixture.run(&format!("stats {name}")).stdout;
        assert_contains(&expected, "kernel");
        assert_eq!(
            piped(&fixture, "stats -", content).stdout,
            expected,
            "{name}"
        );
        for (ending, bytes) in [
            ("zst", zstd_of(content)),
            ("xz", xz_of(content)),
            ("gz", gzipped(content)),
        ] {
            fixture.put(&format!("{ending}/{name}.{ending}"), bytes);
            assert_eq!(
                fixture
                    .run(&format!("stats {ending}/{name}.{ending}"))
                    .stdout,
                expected,
                "{name}.{ending}"
            );
        }
    }
    piped(&fixture, "stats -", b"some words").assert_refused(1, "standard input");
}

#[test]
fn no_entry_leaves_its_archive() {
    let fixture = Fixture::new();
    let outside = fixture.path("escaped.csv");
    fs::create_dir(fixture.path("temporary")).unwrap();
    for name in ["../../../escaped.csv", outside.to_str().unwrap()] {
        fixture.put("t.zip", zip_of([(name.to_owned(), KERNELS.into())]));
        fixture
            .command()
            .args(["info", "t.zip"])
            .env("TMPDIR", fixture.path("temporary"))
            .output()
            .unwrap();
        assert!(!outside.exists(), "{name}");
        assert_eq!(
            fs::read_dir(fixture.path("temporary")).unwrap().count(),
            0,
            "{name}"
        );
    }

    fixture.put("private.csv", KERNELS);
    let mut archive = tar::Builder::new(Vec::new());
    let mut header = tar::Header::new_gnu();
    header.set_entry_type(tar::EntryType::Symlink);
    header.set_size(0);
    archive
        .append_link(
            &mut header,
            "7_kernel_trace.csv",
            fixture.path("private.csv"),
        )
        .unwrap();
    fixture.put("t.tar", archive.into_inner().unwrap());
    fixture.run("info t.tar").assert_refused(1, "t.tar");
}

#[test]
fn an_archive_that_expands_without_end_or_is_cut_is_refused() {
    let fixture = Fixture::new();
    let mut archive = tar::Builder::new(zstd::Encoder::new(Vec::new(), 1).unwrap());
    let mut header = tar::Header::new_gnu();
    header.set_size(1 << 30);
    archive
        .append_data(
            &mut header,
            "zeros",
            std::io::Read::take(std::io::repeat(0), 1 << 30),
        )
        .unwrap();
    fixture.put(
        "large.tar.zst",
        archive.into_inner().unwrap().finish().unwrap(),
    );
    fixture.run("info large.tar.zst").assert_refused(1, "times");

    let whole = gzipped(&tar_of(&fixture));
    fixture.put("cut.tar.gz", &whole[..whole.len() / 2]);
    fixture
        .run("info cut.tar.gz")
        .assert_refused(1, "cut.tar.gz");
}

#[test]
#[cfg(unix)]
fn a_folder_of_links_reads_like_the_folder_itself() {
    let fixture = Fixture::new();
    fs::create_dir(fixture.path("linked")).unwrap();
    for entry in fs::read_dir(&fixture.folder).unwrap().map(Result::unwrap) {
        std::os::unix::fs::symlink(entry.path(), fixture.path("linked").join(entry.file_name()))
            .unwrap();
    }
    assert_eq!(fixture.json("waves linked"), fixture.json("waves TRACE"));
    assert_eq!(
        fixture.json("waves linked/filenames.json"),
        fixture.json("waves TRACE")
    );
    fixture.remove(FIRST_WAVE);
    assert_contains(&fixture.run("waves linked").stderr, FIRST_WAVE);
}

#[test]
fn a_project_names_its_trace_inside_the_archive() {
    let fixture = Fixture::new();
    fixture.put("t.tar", tar_of(&fixture));
    let mut driver = Driver::empty(&fixture, [1518.0, 1000.0], 1.0)
        .opening(Request::Path(fixture.path("t.tar")));
    driver.use_menu("File", "Save As");
    driver.give_path(&fixture.path("p.rpv"));
    let saved: Value = serde_json::from_slice(&fs::read(fixture.path("p.rpv")).unwrap()).unwrap();
    assert_eq!(
        saved["general"]["trace_path"],
        "t.tar/out/ui_output_agent_1_dispatch_3"
    );
    assert_eq!(fixture.json("waves p.rpv"), fixture.json("waves TRACE"));
}

#[test]
fn joined_archives_open_whole_and_one_cut_between_two_entries_is_refused() {
    let fixture = Fixture::new();
    let archive_of = |pid: u32| {
        let mut archive = tar::Builder::new(Vec::new());
        let content = KERNELS.replace("sum", &format!("sum{pid}"));
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive
            .append_data(
                &mut header,
                format!("{pid}_kernel_trace.csv"),
                content.as_bytes(),
            )
            .unwrap();
        archive.into_inner().unwrap()
    };
    fixture.put("both.tar", [archive_of(1), archive_of(2)].concat());
    assert_eq!(fixture.json("info both.tar")["events"], 4);
    fixture.put("cut.tar", &archive_of(1)[..1024]);
    fixture.run("info cut.tar").assert_refused(1, "cut short");
}
