//! Seeded damage to every format. `DAMAGE_ROUNDS` asks for more of it.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use fastrand::Rng;
use rusqlite::Connection;
use wavelens::panels::CATALOG;
use wavelens::state::system::{SystemCommand, SystemDocument};
use wavelens::state::{Command, Job, PanelId, StackCommand, State, TimelineCommand};
use wavelens::trace::{AnyTrace, Span};
use wavelens::ui::{self, Shell};

use crate::support::exercise::{Bench, exercise};
use crate::support::fixture::Fixture;
use crate::support::workloads::{Launch, long, wide};

const ODD_VALUES: [&str; 16] = [
    "0",
    "-1",
    "1",
    "65536",
    "4294967295",
    "4294967296",
    "2305843009213693000",
    "4611686018427387903",
    "9223372036854775807",
    "-9223372036854775808",
    "18446744073709551615",
    "1e308",
    "0.5",
    "null",
    "\"text\"",
    "[]",
];

fn rounds() -> u64 {
    std::env::var("DAMAGE_ROUNDS").map_or(60, |rounds| rounds.parse().unwrap())
}

fn damaged(clean: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = clean.to_vec();
    let at = rng.usize(..clean.len());
    match rng.u32(..10) {
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.u8(0x80..),
        2 => bytes[at] ^= 1 << rng.u8(..8),
        3 => drop(bytes.drain(at..clean.len().min(at + rng.usize(..40)))),
        _ => {
            for _ in 0..rng.u32(1..4) {
                let from = rng.usize(..bytes.len());
                let start = (from..bytes.len())
                    .find(|&at| bytes[at].is_ascii_digit())
                    .unwrap_or(from);
                let start = (0..start)
                    .rfind(|&at| !bytes[at].is_ascii_digit())
                    .map_or(0, |at| at + 1);
                let end = (start..bytes.len())
                    .find(|&at| !bytes[at].is_ascii_digit())
                    .unwrap_or(start);
                bytes.splice(start..end, rng.choice(ODD_VALUES).unwrap().bytes());
            }
        }
    }
    bytes
}

/// Lays every view out and builds its draw lists. Jobs run on this thread, where a panic is seen.
fn look_at_every_view(mut state: State, context: &egui::Context) {
    let mut commands: Vec<Command> = Vec::new();
    if let Some(document) = state.document() {
        let panels = document.stack().offered().iter().rev();
        commands.extend(panels.map(|panel| StackCommand::Show(panel.info.id).into()));
    }
    if let Some(document) = state.document_as::<SystemDocument>() {
        commands.push(SystemCommand::ToggleTracks(document.system.details.order.clone()).into());
        commands.push(StackCommand::Show(PanelId("tracks")).into());
    }
    commands.push(TimelineCommand::JumpTo(Span::ALL).into());
    let mut shell = Shell::new(&CATALOG);
    for command in commands {
        state.apply(command);
        while let Some(job) = state.next_job() {
            if let Job::Answer(work) = job {
                work();
                state.apply(Command::Answered);
            }
        }
        // One answer may lead to a further question.
        for _ in 0..3 {
            for work in shell.ask(&state) {
                work();
            }
        }
        let screen_rect = Some(egui::Rect::from_min_size(
            egui::Pos2::ZERO,
            egui::vec2(900.0, 700.0),
        ));
        let mut output = context.run_ui(
            egui::RawInput {
                screen_rect,
                ..Default::default()
            },
            |ui| {
                shell
                    .show(ui, &state)
                    .into_iter()
                    .for_each(|command| drop(state.apply(command)));
                shell.paint(ui, &state);
            },
        );
        output.textures_delta.clear();
    }
}

/// Opens `path` after each round of `damage`, which says what it did.
fn survives(fixture: &Fixture, path: &Path, mut damage: impl FnMut(&mut Rng) -> String) {
    let context = egui::Context::default();
    let mut opened = 0;
    ui::install(&context);
    for seed in 0..rounds() {
        let done = damage(&mut Rng::with_seed(seed));
        let result = catch_unwind(AssertUnwindSafe(|| {
            let (state, result) = exercise(path, &fixture.cache());
            look_at_every_view(state, &context);
            result
        }));
        match result.unwrap_or_else(|_| panic!("seed {seed} panics: {done}")) {
            Ok(_) => opened += 1,
            Err(refusal) => {
                assert!(
                    refusal.contains(&*fixture.path("").to_string_lossy()),
                    "{refusal}: {done}"
                )
            }
        }
    }
    assert!(opened > 0, "the damage never let a reader get far");
}

fn files_in(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let listed =
        fs::read_dir(path).map(|entries| entries.flatten().map(|entry| entry.path()).collect());
    let mut paths: Vec<PathBuf> = listed.unwrap_or(vec![path.into()]);
    paths.sort();
    paths
        .into_iter()
        .map(|path| (path.clone(), fs::read(path).unwrap()))
        .collect()
}

fn survives_damaged_bytes(fixture: &Fixture, path: &Path) {
    let files = files_in(path);
    survives(fixture, path, |rng| {
        files
            .iter()
            .for_each(|(path, clean)| fs::write(path, clean).unwrap());
        let (path, clean) = rng.choice(&files).unwrap();
        let bytes = damaged(clean, rng);
        if rng.u32(..20) == 0 {
            fs::remove_file(path)
        } else {
            fs::write(path, &bytes)
        }
        .unwrap();
        format!(
            "{} {}",
            path.display(),
            String::from_utf8_lossy(&bytes[..bytes.len().min(3000)])
        )
    });
}

fn survives_odd_cells(fixture: &Fixture, path: &Path) {
    let clean = fs::read(path).unwrap();
    survives(fixture, path, |rng| {
        fs::write(path, &clean).unwrap();
        let database = Connection::open(path).unwrap();
        let listing = "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
        let mut listing = database.prepare(listing).unwrap();
        let columns = listing
            .query_map([], |row| Ok([row.get::<_, String>(0)?, row.get(1)?]))
            .unwrap();
        let columns = Vec::from_iter(columns.flatten());
        let mut change = |_| {
            let [table, column] = rng.choice(&columns).unwrap();
            let value = rng
                .choice(ODD_VALUES)
                .unwrap()
                .replace('"', "'")
                .replace("[]", "CAST(x'ff00fe' AS TEXT)");
            format!(
                "UPDATE OR IGNORE `{table}` SET `{column}` = {value} WHERE rowid % 3 = {};",
                rng.u32(..3)
            )
        };
        let changes = String::from_iter((0..12).map(&mut change));
        let _ = database.execute_batch(&format!(
            "PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF; {changes}"
        ));
        changes
    });
}

/// The small database, in another format.
fn exported(fixture: &Fixture, format: &str) -> PathBuf {
    fixture.rocpd("");
    assert_eq!(
        fixture
            .run(&format!("export db/t.db --to {format} -o exported"))
            .status,
        Some(0)
    );
    fixture.path("exported")
}

#[test]
fn a_thread_trace_survives() {
    let fixture = Fixture::new().with_activity().with_inlined_source();
    survives_damaged_bytes(&fixture, &fixture.folder);
}

#[test]
fn databases_survive() {
    let fixture = Fixture::new();
    survives_odd_cells(&fixture, &fixture.rocpd(""));
    survives_odd_cells(&fixture, &fixture.rpd(""));
    let fixture = Fixture::new();
    survives_damaged_bytes(&fixture, &fixture.rocpd(""));
}

#[test]
fn the_files_of_rocprofv3_survive() {
    for fixture in [
        Fixture::new().with_csv_run().with_csv_samples(),
        Fixture::new().with_json_run(),
    ] {
        survives_damaged_bytes(&fixture, &fixture.path("prof"));
    }
}

#[test]
fn a_workload_survives() {
    let run = [Launch::gemm(), Launch::idle("copy")];
    for table in [wide(&run), long(&run, |_, _| true)] {
        let fixture = Fixture::new();
        fixture.workload("w", &run);
        fixture.put("w/MI300/pmc_perf.csv", table);
        survives_damaged_bytes(&fixture, &fixture.path("w/MI300"));
    }
}

#[test]
fn exports_survive() {
    for format in ["chrome-json", "perfetto", "rocprofv3-csv"] {
        let fixture = Fixture::new();
        survives_damaged_bytes(&fixture, &exported(&fixture, format));
    }
}

#[test]
fn a_project_survives() {
    let fixture = Fixture::new();
    fixture.rocpd("");
    fixture.put("p.rpv", include_bytes!("../fixtures/project-v1.rpv"));
    survives_damaged_bytes(&fixture, &fixture.path("p.rpv"));
}

#[test]
fn a_cut_file_never_passes_for_a_whole_one() {
    let chrome = Fixture::new();
    let perfetto = Fixture::new();
    let json = Fixture::new().with_json_run();
    let rpd = Fixture::new();
    for (fixture, path) in [
        (&chrome, exported(&chrome, "chrome-json")),
        (&perfetto, exported(&perfetto, "perfetto")),
        (&json, json.path("prof/7_results.json")),
        (&rpd, rpd.rpd("")),
    ] {
        let clean = fs::read(&path).unwrap();
        let items = |trace: &AnyTrace| trace.timed().unwrap().item_count();
        let whole = items(&exercise(&path, &fixture.cache()).1.unwrap());
        for length in (0..clean.len()).step_by(clean.len() / rounds() as usize + 1) {
            fs::write(&path, &clean[..length]).unwrap();
            let Ok(trace) = exercise(&path, &fixture.cache()).1 else {
                continue;
            };
            // Perfetto has no mark at its end, so a cut between two packets leaves a sound file.
            let is_between_packets = std::ptr::eq(fixture, &perfetto) && clean[length] == b'\n';
            assert!(
                items(&trace) == whole || !trace.warnings().is_empty() || is_between_packets,
                "{} cut at {length}",
                path.display()
            );
        }
    }
}

/// `make fuzz` adds what it finds to the same folder.
#[test]
fn inputs_in_the_form_of_the_fuzzer_do_not_panic() {
    let bench = Bench::new();
    let inputs = files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/fuzzed"));
    assert!(!inputs.is_empty());
    for (path, input) in inputs {
        assert!(
            catch_unwind(AssertUnwindSafe(|| bench.try_input(&input))).is_ok(),
            "{} panics",
            path.display()
        );
    }
}

#[test]
fn the_traces_of_pytorch_and_jax_survive_damage() {
    let fixture = Fixture::new();
    let of_pytorch = crate::support::kineto::training()
        .json()
        .to_string()
        .into_bytes();
    for (name, clean) in [
        ("t.json", of_pytorch),
        ("t.xplane.pb", crate::support::xplane::two_steps()),
    ] {
        survives(&fixture, &fixture.path(name), |rng| {
            fixture.put(name, damaged(&clean, rng));
            name.to_owned()
        });
    }
}
