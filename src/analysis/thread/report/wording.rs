//! Instructions as findings name them.

use crate::text::names::short_source;
use crate::trace::thread::Instruction;

/// `global_load_dword (line 12, softmax.hip:30)`
pub fn instruction_in_words(row: &Instruction, has_lines: bool) -> String {
    let mnemonic = if row.text.is_some() {
        row.mnemonic()
    } else {
        "?"
    };
    let mut places = Vec::new();
    if has_lines {
        places.push(format!("line {}", row.line));
    }
    let source = short_source(&row.source);
    if !source.is_empty() {
        places.push(source.to_owned());
    }
    if places.is_empty() {
        mnemonic.to_owned()
    } else {
        format!("{mnemonic} ({})", places.join(", "))
    }
}
