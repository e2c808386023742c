//! `snapshots.json`: a tree of path components whose leaves name the copies of source files.

use serde_json::Value;

use super::context::Import;
use crate::read::thread::folder::FileError;
use crate::trace::BuildError;
use crate::trace::thread::ThreadBuilder;

pub fn read(import: &Import<'_>, builder: &ThreadBuilder<'_>) -> Result<(), BuildError> {
    let tree = import
        .optional_json("snapshots.json")
        .unwrap_or(Value::Null);
    let mut files = Vec::new();
    collect(&tree, String::new(), &mut files);
    files.sort();
    let mut buffer = Vec::new();
    for (path, name) in files {
        let text = match import.folder.text(name, &mut buffer) {
            // Sound traces list headers that the profiler could not copy.
            Err(FileError::Missing) => None,
            read => import.or_warn(name, read),
        };
        builder.add_source(path, text.as_deref())?;
    }
    Ok(())
}

fn collect<'a>(tree: &'a Value, path: String, files: &mut Vec<(String, &'a str)>) {
    match tree {
        Value::String(name) => files.push((path, name)),
        Value::Object(children) => {
            let separator = if path.is_empty() || path.ends_with('/') {
                ""
            } else {
                "/"
            };
            for (component, child) in children {
                collect(child, format!("{path}{separator}{component}"), files);
            }
        }
        _ => {}
    }
}
