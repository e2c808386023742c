//! Saving an `.rpv`.

use std::io;
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::{FileKind, Output};
use crate::read::ProjectFile;

#[derive(Debug, thiserror::Error)]
pub enum ProjectError {
    #[error("a newer version of wavelens saved it")]
    Newer,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// `json` has an object `general`, and `traces` are canonical. Several are compared.
pub fn write_project(
    path: &Path,
    mut json: Value,
    traces: &[PathBuf],
    may_replace_newer: bool,
) -> Result<(), ProjectError> {
    if !may_replace_newer && ProjectFile::is_newer_at(path) {
        return Err(ProjectError::Newer);
    }
    let folder = std::path::absolute(path)?
        .with_file_name("")
        .canonicalize()?;
    let not_text = || io::Error::other("the trace's path is not valid Unicode");
    let names: Vec<String> = traces
        .iter()
        .map(|trace| relative(trace, &folder))
        .collect::<Option<_>>()
        .ok_or_else(not_text)?;
    match &names[..] {
        [only] => json["general"]["trace_path"] = only.as_str().into(),
        _ => json["general"]["compare_files"] = names.into(),
    }
    let text = serde_json::to_vec_pretty(&json).map_err(io::Error::from)?;
    let output = Output {
        path: path.to_owned(),
        force: may_replace_newer,
    };
    Ok(output.write_bytes(FileKind::Project, &text)?)
}

/// With `/`, and absolute where the two share no folder.
fn relative(trace: &Path, folder: &Path) -> Option<String> {
    let shared = trace
        .components()
        .zip(folder.components())
        .take_while(|(left, right)| left == right)
        .count();
    if !trace
        .components()
        .take(shared)
        .any(|part| matches!(part, Component::Normal(_)))
    {
        return Some(trace.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"));
    }
    let up = folder.iter().skip(shared).map(|_| Some(".."));
    let parts: Option<Vec<&str>> = up
        .chain(trace.iter().skip(shared).map(|part| part.to_str()))
        .collect();
    parts.map(|parts| {
        if parts.is_empty() {
            ".".to_owned()
        } else {
            parts.join("/")
        }
    })
}
