//! The kernels of a thread trace, without reading its waves.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::code::CODE_FILE;
use super::lenient::Numbered;
use super::occupancy::OCCUPANCY_FILE;
use crate::read::thread::folder::Folder;

pub const KERNEL_FILES: [&str; 2] = [CODE_FILE, OCCUPANCY_FILE];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Names {
    code: Option<Vec<Value>>,
    dispatches: Numbered<Option<String>>,
}

/// The labels of its code. Where the target CU got no work there is none, and the occupancy names
/// them.
pub fn kernels_in(folder: &Path) -> Vec<String> {
    let read = |name| {
        Folder::with_only(folder, name)
            .json::<Names>(name)
            .unwrap_or_default()
    };
    let label = |row: &Value| Some(row[0].as_str()?.strip_prefix(';')?.trim().to_owned());
    let labels = Vec::from_iter(read(CODE_FILE).code.iter().flatten().filter_map(label));
    if !labels.is_empty() {
        return labels;
    }
    read(OCCUPANCY_FILE)
        .dispatches
        .0
        .into_values()
        .flatten()
        .filter(|name| !name.contains(" / 0x"))
        .collect()
}
