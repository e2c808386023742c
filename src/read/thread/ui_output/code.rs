//! `code.json`: the disassembly. Its totals are not read; they are added up from the tokens.

use serde::Deserialize;
use serde_json::Value;

use super::context::{INVALID_RECORD, Import};
use crate::isa::Target;
use crate::read::thread::gpu_name::gpu_beside;
use crate::read::whole_number::WholeNumber;
use crate::trace::thread::{Instruction, Isa, Mark, MarkKind, MarkerMap, Sampled};

pub const CODE_FILE: &str = "code.json";
const SAMPLE_COLUMNS: [&str; 3] = ["PC_Issued", "PC_Stalled", "Stall_Reasons"];

#[derive(Default, Deserialize)]
struct CodeFile {
    code: Option<Vec<Value>>,
    header: Option<Value>,
    sqtt_funcmap: Option<Vec<Value>>,
    sqtt_funcmap_payloads: Option<Vec<Value>>,
    sqtt_funcmap_layout: Option<Vec<Value>>,
}

pub fn read(import: &Import<'_>) -> (Isa, MarkerMap) {
    let file: CodeFile = import
        .or_warn(CODE_FILE, import.folder.json(CODE_FILE))
        .unwrap_or_default();
    let mut positions = 0..;

    let [issued, stalled, reasons] = SAMPLE_COLUMNS.map(|name| {
        file.header
            .as_ref()?
            .as_array()?
            .iter()
            .position(|it| it == name)
    });
    let sampled = |row: &Value| {
        let reasons = reasons
            .and_then(|column| row[column].as_array())
            .into_iter()
            .flatten();
        let reasons = reasons
            .map(|count| count.whole_u64().unwrap_or_default())
            .collect();
        Some(Box::new(Sampled {
            issued: row[issued?].whole_u64()?,
            stalled: row[stalled?].whole_u64()?,
            reasons,
            unexplained: 0,
        }))
    };
    // rocprofv2 has line numbers in these columns.
    let place = |cell: &Value| {
        cell.whole_u64()
            .filter(|_| !import.index.is_rocprofv2())
            .unwrap_or_default()
    };
    let instruction = |row: &Value| {
        let position = positions.next()?;
        let line = if import.index.is_rocprofv2() {
            position
        } else {
            small_number(&row[2])?
        };
        Some(Instruction {
            line,
            text: Some(row[0].as_str()?.to_owned()),
            source: row[3].as_str().unwrap_or_default().to_owned(),
            code_object: place(&row[4]),
            address: place(&row[5]),
            samples: sampled(row),
        })
    };
    let marks: Vec<_> = table(import, file.sqtt_funcmap, |row| {
        Some((marker_key(row)?, marker(row)?))
    });
    let kernels = marks
        .iter()
        .filter(|(_, mark)| mark.kind == MarkKind::Kernel);
    let markers = MarkerMap {
        kernels: kernels
            .map(|&((object, _), ref mark)| (mark.name.clone(), object))
            .collect(),
        markers: marks.into_iter().collect(),
        payloads: table(import, file.sqtt_funcmap_payloads, |row| {
            Some((marker_key(row)?, row[2].whole_u64()?))
        }),
        clock_bits: table(import, file.sqtt_funcmap_layout, |row| {
            Some((row[0].whole_u64()?, small_number(&row[1])?))
        }),
    };
    let generation = import.index.gfxip();
    let named = gpu_beside(import.folder.path()).filter(|gpu| gpu.generation == generation);
    let target = named.unwrap_or(Target::of_generation(generation));
    (
        Isa::new(table(import, file.code, instruction), target),
        markers,
    )
}

/// The rows that `read` accepts. The others are counted.
fn table<Row, Table: FromIterator<Row>>(
    import: &Import<'_>,
    rows: Option<Vec<Value>>,
    mut read: impl FnMut(&Value) -> Option<Row>,
) -> Table {
    let read_or_count = |row| {
        let read = read(&row);
        import
            .warnings
            .add(INVALID_RECORD, read.is_none().into(), CODE_FILE);
        read
    };
    rows.into_iter()
        .flatten()
        .filter_map(read_or_count)
        .collect()
}

fn small_number(value: &Value) -> Option<u32> {
    value.whole_u64()?.try_into().ok()
}

fn marker_key(row: &Value) -> Option<(u64, u32)> {
    Some((row[0].whole_u64()?, small_number(&row[1])?))
}

fn marker(row: &Value) -> Option<Mark> {
    let kind = MarkKind::of_letter(row[2].as_str()?);
    Some(Mark::of_marker(
        kind,
        row[3].as_str()?,
        row[4].as_str().unwrap_or_default(),
    ))
}
