//! `.sqtt_funcmap`: the section in which the compiler says what a kernel's shader data mean.

use super::object::CodeObject;
use crate::trace::thread::{Mark, MarkKind, MarkerMap};

/// Each row is a letter and some fields, parted by colons. Rows of other letters are for other tools.
pub fn add_markers(id: u64, object: &CodeObject<'_>, map: &mut MarkerMap) {
    let text = String::from_utf8_lossy(object.section(".sqtt_funcmap").unwrap_or_default());
    for row in text.split(['\n', '\0']) {
        add_row(id, row.trim_end(), map);
    }
}

fn add_row(object: u64, row: &str, map: &mut MarkerMap) -> Option<()> {
    let (letter, fields) = row.split_once(':')?;
    let numbered = || {
        let (number, rest) = fields.split_once(':')?;
        Some(((object, number.parse().ok()?), rest))
    };
    match letter {
        // A kernel has no number. It tells which object the markers of untraced waves belong to.
        "K" => {
            map.kernels
                .insert(fields.split('@').next()?.to_owned(), object);
        }
        "F" | "U" | "P" => {
            let (key, text) = numbered()?;
            let (name, source) = text.split_once('@').unwrap_or((text, ""));
            map.markers.insert(
                key,
                Mark::of_marker(MarkKind::of_letter(letter), name, source),
            );
        }
        "R" => {
            let (key, settings) = numbered()?;
            map.payloads
                .insert(key, setting(settings, "extra_payload_count")?.into());
        }
        "M" => {
            map.clock_bits
                .insert(object, setting(fields, "shader_clock_bits")?);
        }
        _ => {}
    }
    Some(())
}

fn setting(settings: &str, name: &str) -> Option<u32> {
    settings
        .split(';')
        .find_map(|setting| setting.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}
