//! A coverage-guided fuzzer for every reader and parser. `make fuzz` runs it.

#![no_main]

#[path = "../tests/suite/support/exercise.rs"]
mod exercise;

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use exercise::Bench;
use wavelens::synth::system::training::Training;
use wavelens::trace::{Progress, Span};
use wavelens::write::export::Target;
use wavelens::write::system::export;

const CORPUS: &str = "target/fuzz-corpus";

static BENCH: LazyLock<Bench> = LazyLock::new(Bench::new);

libfuzzer_sys::fuzz_target!(init: write_seeds().expect("seeds can be written"), |input: &[u8]| {
    BENCH.try_input(input);
});

fn write_seeds() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let progress = Progress::default();
    let system = Training::new(40, 1).build(&BENCH.cache(), &progress)?;
    for target in [Target::ChromeJson, Target::Perfetto, Target::Rocprofv3Csv] {
        export(
            &system,
            target,
            Span::ALL,
            &wavelens::write::Output::new(folder.path().join(target.ending())),
            &progress,
        )?;
    }
    let mut seeds = vec![
        (
            "text".to_owned(),
            b"duration > 2ms and not (name like '%a%' or track in ('b'))".to_vec(),
        ),
        ("text".to_owned(), b"sum[A / (B + 1e3), axis=CU]".to_vec()),
        (
            "trace.rpv".to_owned(),
            include_bytes!("../tests/fixtures/project-v1.rpv").to_vec(),
        ),
    ];
    // The first byte of a header and its version make these streams of gfx10, gfx11 and gfx12.
    for version in 2..=4_u64 {
        let header = (0x11 | version << 7).to_le_bytes();
        let start_valu_and_end = [0x0c, 0, 0, 0x40, 0x0b, 0x50, 0x03, 0];
        seeds.push((
            "rdna_1_shader_engine_0_0.att".to_owned(),
            [header, start_valu_and_end].concat(),
        ));
    }
    seeds.push((
        "synthetic_gfx942_code_object_id_1.out".to_owned(),
        include_bytes!("../tests/fixtures/inlined.out").to_vec(),
    ));
    for parent in [
        folder.path(),
        &folder.path().join(Target::Rocprofv3Csv.ending()),
        &BENCH.threads,
        &BENCH.raw,
    ] {
        for entry in fs::read_dir(parent)?
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            let name = if parent == BENCH.threads || parent == BENCH.raw {
                entry.file_name().display().to_string()
            } else {
                "trace".into()
            };
            seeds.push((name, fs::read(entry.path())?));
        }
    }
    for (number, (name, content)) in seeds.into_iter().enumerate() {
        fs::write(
            Path::new(CORPUS).join(format!("seed-{number}")),
            [name.as_bytes(), b"\n", &content].concat(),
        )?;
    }
    Ok(())
}
