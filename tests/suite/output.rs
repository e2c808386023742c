//! What `-o` does to the name that it is given.

use std::fs;
use std::io::Read;

use crate::support::assert_contains;
use crate::support::fixture::Fixture;

const WRITERS: [&str; 4] = [
    "report db/t.db",
    "export db/t.db --to chrome-json",
    "export db/t.db --to perfetto",
    "trim db/t.db --range ..500us",
];

fn with_database() -> Fixture {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture
}

#[test]
fn a_recording_or_a_file_of_another_kind_is_replaced_only_by_force() {
    let fixture = with_database();
    let database = fs::read(fixture.path("db/t.db")).unwrap();
    for content in [&database[..], br#"{"traceEvents": []}"#, b"notes"] {
        for writer in WRITERS {
            fixture.put("other", content);
            fixture
                .run(&format!("{writer} -o other"))
                .assert_refused(1, "--force");
            assert!(
                fs::read(fixture.path("other")).unwrap() == content,
                "{writer}"
            );
            assert_eq!(
                fixture.run(&format!("{writer} -o other --force")).status,
                Some(0),
                "{writer}"
            );
            assert!(
                fs::read(fixture.path("other")).unwrap() != content,
                "{writer}"
            );
        }
    }
    fixture.put("other.png", &database);
    fixture
        .run("render db/t.db --size 320x240 -o other.png")
        .assert_refused(1, "--force");
}

#[test]
fn an_earlier_output_of_the_same_kind_is_replaced() {
    let fixture = with_database();
    for (nth, writer) in WRITERS
        .into_iter()
        .chain(["export db/t.db --to rocprofv3-csv"])
        .enumerate()
    {
        for _ in 0..2 {
            let ran = fixture.run(&format!("{writer} -o out{nth}"));
            assert_eq!(ran.status, Some(0), "{writer}: {}", ran.stderr);
        }
    }
}

#[test]
fn not_even_force_writes_into_the_input_or_over_a_folder_of_recordings() {
    let fixture = with_database().with_csv_run();
    fixture
        .run("report db/t.db -o db/t.db --force")
        .assert_refused(1, "never writes");
    fixture
        .run("export db/t.db --to rocprofv3-csv -o prof --force")
        .assert_refused(1, "exists already");
    assert_eq!(fixture.json("info prof")["events"], 4);
}

#[test]
fn a_dash_is_standard_output_and_a_name_in_gz_is_gzipped() {
    let fixture = with_database();
    for (nth, writer) in WRITERS.into_iter().enumerate() {
        fixture.run(&format!("{writer} -o {nth}"));
        let plain = fs::read(fixture.path(&nth.to_string())).unwrap();
        let printed = fixture
            .command()
            .args(writer.split(' '))
            .args(["-o", "-"])
            .output()
            .unwrap();
        assert!(printed.stdout == plain, "{writer}");

        fixture.run(&format!("{writer} -o {nth}.gz"));
        let mut unpacked = Vec::new();
        let packed = fs::File::open(fixture.path(&format!("{nth}.gz"))).unwrap();
        flate2::read::GzDecoder::new(packed)
            .read_to_end(&mut unpacked)
            .unwrap();
        assert!(unpacked == plain, "{writer}");
    }
    assert!(!fixture.path("-").exists());
}

#[test]
#[cfg(unix)]
fn links_and_pipes_are_written_through_and_the_mode_stays() {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    let fixture = with_database();
    fixture.run("report db/t.db --range ..300us -o page.html");
    let earlier = fs::read(fixture.path("page.html")).unwrap();
    fs::set_permissions(fixture.path("page.html"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("page.html", fixture.path("link.html")).unwrap();
    assert_eq!(fixture.run("report db/t.db -o link.html").status, Some(0));
    assert!(fixture.path("link.html").is_symlink());
    assert!(fs::read(fixture.path("page.html")).unwrap() != earlier);
    assert_eq!(
        fixture
            .path("page.html")
            .metadata()
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o600
    );

    let pipe = fixture.path("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    assert_eq!(fixture.run("report db/t.db -o pipe").status, Some(0));
    assert!(
        fixture
            .path("pipe")
            .metadata()
            .unwrap()
            .file_type()
            .is_fifo()
    );
    assert_contains(&reader.join().unwrap(), "GPU time");
}

#[test]
fn commands_print_no_driver_noise_and_log_only_on_request() {
    let fixture = with_database();
    let mut render = fixture.command();
    render
        .args(["render", "db/t.db", "--size", "320x240", "-o", "t.png"])
        .env_remove("XDG_RUNTIME_DIR");
    assert_eq!(
        String::from_utf8(render.env_remove("RUST_LOG").output().unwrap().stderr).unwrap(),
        ""
    );
    let logged = render.env("RUST_LOG", "wavelens=info").output().unwrap();
    assert_contains(&String::from_utf8(logged.stderr).unwrap(), "t.db");
}

#[test]
fn an_export_does_not_replace_an_earlier_one_that_a_recording_has_joined() {
    let fixture = with_database();
    for name in ["4242_pc_sampling_host_trap.csv", "4242_kernel_trace.csv"] {
        let line = format!("export db --to rocprofv3-csv -o with_{name}");
        assert_eq!(fixture.run(&line).status, Some(0));
        fixture.put(
            &format!("with_{name}/{name}"),
            crate::support::profiles::KERNELS,
        );
        fixture.run(&line).assert_refused(1, "exists already");
    }
}

#[test]
fn a_name_that_promises_something_else_is_refused_and_so_is_a_piped_input() {
    let fixture = with_database();
    fixture
        .run("report db -o new/")
        .assert_refused(1, "name of a folder");
    fixture
        .run("export db --to chrome-json -o t.json.zst")
        .assert_refused(1, "only with gzip");
    let input = fs::File::open(fixture.path("db/t.db")).unwrap();
    let ran = fixture
        .command()
        .args(["report", "-", "-o", "db/t.db", "--force"])
        .stdin(input)
        .output()
        .unwrap();
    assert_eq!(ran.status.code(), Some(1));
    assert_eq!(fixture.json("info db")["format"], "rocpd");
}
