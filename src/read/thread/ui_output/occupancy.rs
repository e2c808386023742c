//! `occupancy.json`: the start and end of every wave, and the names of their kernels.

use serde::Deserialize;

use super::context::{INVALID_RECORD, Import, checked_time};
use super::events;
use super::lenient::Numbered;
use super::scanner::Scanner;
use crate::read::thread::folder::FileError;
use crate::trace::BuildError;
use crate::trace::cache::Cache;
use crate::trace::thread::{Isa, OccupancyRecord, OccupancyWriter, ThreadBuilder};

pub const OCCUPANCY_FILE: &str = "occupancy.json";
const UNKNOWN_KERNEL: &str = "0 / 0x0";

/// A fault of the file costs the rest of the file; a fault of the store ends the import.
#[derive(Debug, thiserror::Error)]
enum Stop {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Build(#[from] BuildError),
}

pub fn read(
    import: &Import<'_>,
    builder: &ThreadBuilder<'_>,
    cache: &Cache,
) -> Result<(), BuildError> {
    if import.index.is_pc_sampling() && !import.folder.contains(OCCUPANCY_FILE) {
        return Ok(());
    }
    let mut writer = OccupancyWriter::new(cache.clone());
    let mut names = Numbered::default();
    match scan(import, builder, &mut writer, &mut names) {
        Ok(()) => {}
        Err(Stop::File(error)) => {
            import.or_warn::<()>(OCCUPANCY_FILE, Err(error));
        }
        Err(Stop::Build(error)) => return Err(error),
    }
    builder.set_occupancy(writer, |id| {
        match names.0.get(&id).and_then(Option::as_deref) {
            Some(name) => resolve(name, builder.isa()).unwrap_or(name).to_owned(),
            None => format!("kernel {id}"),
        }
    })
}

fn scan(
    import: &Import<'_>,
    builder: &ThreadBuilder<'_>,
    writer: &mut OccupancyWriter,
    names: &mut Numbered<Option<String>>,
) -> Result<(), Stop> {
    let mut buffer = Vec::new();
    let text = import.folder.content(OCCUPANCY_FILE, &mut buffer)?;
    let engines = if import.index.is_rocprofv2() {
        engines_by_position(&text)
    } else {
        Vec::new()
    };
    let mut records = Vec::new();
    let mut scanner = Scanner::new(&text);
    scanner.object::<Stop>(|scanner, key| {
        let Ok(number) = key.parse::<u32>() else {
            match key {
                "dispatches" => *names = scanner.value()?,
                "events" => events::read(import, builder, OCCUPANCY_FILE, &scanner.value()?),
                _ => scanner.skip()?,
            }
            return Ok(());
        };
        import.progress.check()?;
        records.clear();
        let mut invalid = 0;
        let scanned = scanner.list(|scanner| {
            let columns = if scanner.peek().is_some_and(|byte| byte.is_ascii_digit()) {
                Some(unpack(scanner.integer()?))
            } else {
                scanner.row()?
            };
            match columns.and_then(record) {
                Some(record) => records.push(record),
                None => invalid += 1,
            }
            Ok(())
        });
        import.warnings.add(INVALID_RECORD, invalid, OCCUPANCY_FILE);
        let engine = engines
            .get(number as usize)
            .copied()
            .flatten()
            .unwrap_or(number);
        writer
            .add_engine(engine, &mut records, import.warnings)
            .map_err(BuildError::from)?;
        Ok(scanned?)
    })?;
    Ok(scanner.finish()?)
}

/// Before ROCm 7 a record is one integer.
fn unpack(packed: i64) -> [i64; 6] {
    let bits = |first: u32, count: u32| packed >> first & ((1 << count) - 1);
    [
        (packed >> 23) * 8,
        bits(19, 4),
        bits(12, 2),
        bits(14, 4),
        bits(18, 1),
        bits(0, 12),
    ]
}

fn record([time, cu, simd, slot, start, kernel]: [i64; 6]) -> Option<OccupancyRecord> {
    Some(OccupancyRecord {
        time: checked_time(time)?,
        kernel: kernel.try_into().ok()?,
        cu: cu.try_into().ok()?,
        simd: simd.try_into().ok()?,
        slot: slot.try_into().ok()?,
        is_start: start != 0,
    })
}

/// rocprofv2's keys are positions in a list of files named `..._se<engine>.att`.
fn engines_by_position(text: &str) -> Vec<Option<u32>> {
    #[derive(Deserialize)]
    struct Files {
        names: Vec<String>,
    }
    let engine = |name: &String| {
        name.strip_suffix(".att")?
            .rsplit_once("_se")?
            .1
            .parse()
            .ok()
    };
    serde_json::from_str(text).map_or(Vec::new(), |files: Files| {
        files.names.iter().map(engine).collect()
    })
}

/// Finds the function behind a name of the form `<code object> / 0x<address>`.
fn resolve<'a>(name: &str, isa: &'a Isa) -> Option<&'a str> {
    let (code_object, address) = name
        .split_once(" / 0x")
        .filter(|_| name != UNKNOWN_KERNEL)?;
    isa.function_at(
        code_object.parse().ok()?,
        u64::from_str_radix(address, 16).ok()?,
    )
}
