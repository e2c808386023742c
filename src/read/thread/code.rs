//! `code.json`: the disassembly. Its totals are not read; they are added up from the tokens.

use serde::Deserialize;
use serde_json::Value;

use super::{INVALID_RECORD, Import};
use crate::trace::thread::{Instruction, Isa};

const CODE_FILE: &str = "code.json";

#[derive(Deserialize)]
struct CodeFile {
    code: Option<Vec<Value>>,
}

pub fn read(import: &Import<'_>) -> Isa {
    let file: Option<CodeFile> = import.or_warn(CODE_FILE, import.folder.json(CODE_FILE));
    let rows = file.and_then(|file| file.code).unwrap_or_default();
    let instruction = |(row, position): (&Value, u32)| {
        let line = if import.index.is_rocprofv2() { position } else { row[2].as_u64()?.try_into().ok()? };
        Some(Instruction {
            line,
            text: Some(row[0].as_str()?.to_owned()),
            source: row[3].as_str().unwrap_or_default().to_owned(),
            code_object: row[4].as_u64().unwrap_or_default(),
            address: row[5].as_u64().unwrap_or_default(),
        })
    };
    let instructions: Vec<_> = rows.iter().zip(0..).filter_map(instruction).collect();
    import.warnings.add(INVALID_RECORD, (rows.len() - instructions.len()) as u64, CODE_FILE);
    Isa::new(instructions)
}
