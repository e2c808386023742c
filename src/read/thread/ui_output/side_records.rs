//! `other_simd_*.json` and `shaderdata_*.json`: tables that name their own columns.

use serde_json::Value;

use super::context::{INVALID_RECORD, Import, checked_time};
use super::scanner::Scanner;
use crate::read::thread::folder::FileError;
use crate::read::whole_number::WholeNumber;
use crate::trace::thread::{MarkKind, ShaderRecord, ThreadBuilder, TokenType};
use crate::trace::{BuildError, Event, Ticks};

pub fn read(import: &Import<'_>, builder: &ThreadBuilder<'_>) -> Result<(), BuildError> {
    for (engine, files) in import.index.other_simd_files() {
        let mut events = Vec::new();
        for name in files {
            import.progress.check()?;
            read_table(
                import,
                name,
                "instructions",
                ["time", "duration", "category"],
                |[time, duration, kind]| {
                    let duration = Ticks(u32::try_from(duration).ok()?.into());
                    let class = u32::try_from(kind)
                        .ok()
                        .filter(|&kind| kind < TokenType::Matrix as u32)?;
                    events.push(Event {
                        start: checked_time(time)?,
                        duration,
                        class,
                        ..Event::default()
                    });
                    Some(())
                },
            );
        }
        builder.add_other_simd(engine, &mut events)?;
    }
    for (engine, files) in import.index.shader_data_files() {
        for name in files {
            import.progress.check()?;
            let columns = ["time", "value", "cu", "simd", "wave_id", "flags"];
            read_table(
                import,
                name,
                "records",
                columns,
                |[time, value, cu, simd, slot, flags]| {
                    let kind = match flags & 3 {
                        0 => MarkKind::Data,
                        1 => MarkKind::ImmediateData,
                        _ => MarkKind::TrapData,
                    };
                    let [cu, simd, slot] =
                        [cu, simd, slot].map(|number| u8::try_from(number).ok().map(u32::from));
                    let record = ShaderRecord {
                        time: checked_time(time)?,
                        value: value.try_into().ok()?,
                        kind,
                    };
                    builder.add_shader_record([engine, cu?, simd?, slot?], record);
                    Some(())
                },
            );
        }
    }
    Ok(())
}

/// Hands `add` each row under `key`, with its columns in the order of `columns`, which is also
/// their order in a file without a schema.
fn read_table<const N: usize>(
    import: &Import<'_>,
    name: &str,
    key: &str,
    columns: [&str; N],
    mut add: impl FnMut([i64; N]) -> Option<()>,
) {
    let mut buffer = Vec::new();
    let scanned = import.folder.content(name, &mut buffer).and_then(|text| {
        // The schema may come after the rows.
        let mut schema: Vec<String> = columns.map(str::to_owned).into();
        for_member(&text, &format!("{key}_schema"), |scanner| {
            scanner.value().map(|names| schema = names)
        })?;
        let positions = columns.map(|column| schema.iter().position(|other| other == column));
        let mut add_row = |row: Value| {
            let cells = positions.map(|position| row[position?].whole_i64());
            if cells.contains(&None) {
                None
            } else {
                add(cells.map(Option::unwrap_or_default))
            }
        };
        for_member(&text, key, |scanner| {
            scanner.list(|scanner| {
                import.warnings.add(
                    INVALID_RECORD,
                    add_row(scanner.value()?).is_none().into(),
                    name,
                );
                Ok(())
            })
        })
    });
    import.or_warn(name, scanned);
}

fn for_member(
    text: &str,
    wanted: &str,
    mut read: impl FnMut(&mut Scanner<'_>) -> Result<(), FileError>,
) -> Result<(), FileError> {
    let mut scanner = Scanner::new(text);
    scanner.object(|scanner, key| {
        if key == wanted {
            read(scanner)
        } else {
            scanner.skip()
        }
    })?;
    scanner.finish()
}
