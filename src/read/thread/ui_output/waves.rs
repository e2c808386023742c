//! Reading all wave files, in parallel and in bounded memory.

use rayon::prelude::*;

use super::budget::Budget;
use super::context::{INVALID_RECORD, Import};
use super::wave_file::parse_wave;
use crate::read::thread::folder::FileError;
use crate::trace::thread::{ThreadBuilder, Wave, WaveRun};
use crate::trace::{BuildError, Problem};

/// A job takes small files up to this size together, so that their tokens share blocks.
const RUN_BYTES: u64 = 1 << 20;

/// What a token takes of a file, unless its times are unusually small.
const LEAST_TOKEN_BYTES: u64 = 20;

/// A parsed wave takes up to three times its file again.
const FILE_BYTES_IN_MEMORY: u64 = 128 << 20;

const MISSING_WAVE: Problem = Problem {
    kind: "missing_wave",
    effect: "Waves whose files are missing were left out of all views and totals",
    remedy: "Copy the whole folder again.",
};
const DAMAGED_WAVE: Problem = Problem {
    kind: "damaged_wave",
    effect: "Waves whose files cannot be read were left out of all views and totals",
    remedy: "Copy or record the trace again.",
};

pub fn read(import: &Import<'_>, builder: &ThreadBuilder<'_>) -> Result<(), BuildError> {
    let budget = Budget::new(FILE_BYTES_IN_MEMORY);
    let slots: Vec<_> = import.index.slots().collect();
    slots
        .par_iter()
        .with_max_len(1)
        .try_for_each(|(place, files)| {
            let mut run_bytes = 0;
            let same_run = |(_, name): &(u32, &str), _: &_| {
                run_bytes += import.folder.size_of(name);
                let is_full = run_bytes >= RUN_BYTES;
                run_bytes *= u64::from(!is_full);
                !is_full
            };
            let runs: Vec<_> = files.chunk_by(same_run).collect();
            let runs = runs
                .into_par_iter()
                .map(|files| read_run(import, builder, &budget, files));
            Ok(builder.add_slot(*place, runs.collect::<Result<_, _>>()?)?)
        })
}

fn read_run(
    import: &Import<'_>,
    builder: &ThreadBuilder<'_>,
    budget: &Budget,
    files: &[(u32, &str)],
) -> Result<WaveRun, BuildError> {
    let largest = files
        .iter()
        .map(|(_, name)| import.folder.size_of(name))
        .max()
        .unwrap_or(0);
    let _reservation = budget.reserve(largest);
    let mut writer = builder.wave_writer();
    let mut buffer = Vec::new();
    let mut wave = Wave::default();
    wave.tokens
        .reserve((largest.min(RUN_BYTES) / LEAST_TOKEN_BYTES) as usize);
    for &(wid, name) in files {
        import.progress.check()?;
        wave.wid = wid;
        match import
            .folder
            .content(name, &mut buffer)
            .and_then(|text| parse_wave(&text, &mut wave))
        {
            Ok(invalid) => {
                import.warnings.add(INVALID_RECORD, invalid, name);
                writer.push(&wave)?;
            }
            Err(FileError::Missing) => import.warnings.add(MISSING_WAVE, 1, name),
            Err(error) => import
                .warnings
                .add(DAMAGED_WAVE, 1, format_args!("{name} {error}")),
        }
        import.progress.advance(import.folder.size_of(name))?;
    }
    Ok(writer.finish()?)
}
