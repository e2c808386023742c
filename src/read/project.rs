//! Reading an `.rpv`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ReadError;
use super::locate::has_extension;
use super::recognise::{Preference, Source, recognise};

/// An `.rpv` as it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProjectFile {
    pub path: PathBuf,
    pub json: Value,
}

impl ProjectFile {
    /// Of what lies under the key `wavelens`.
    pub const VERSION: u64 = 1;

    pub fn is_newer(json: &Value) -> bool {
        json["wavelens"]["version"].as_u64() > Some(Self::VERSION)
    }

    pub fn is_newer_at(path: &Path) -> bool {
        fs::read(path).is_ok_and(|bytes| parse(&bytes).is_ok_and(|json| Self::is_newer(&json)))
    }

    pub fn is_at(path: &Path) -> bool {
        has_extension(path, "rpv")
    }

    pub fn read(path: &Path) -> Result<Self, ReadError> {
        let unreadable = |cause| ReadError::of_path(path, cause);
        let json = parse(&fs::read(path).map_err(unreadable)?);
        let refused = |cause: String| ReadError::BadProject { path: path.into(), cause };
        let project = Self {
            path: path.canonicalize().map_err(unreadable)?,
            json: json.map_err(|it| refused(it.to_string()))?,
        };
        match project.json["general"]["compare_files"].as_array() {
            Some(files) if files.len() > 1 => Err(refused(
                "it compares traces (compare_files), which wavelens cannot do. Open each".to_owned(),
            )),
            _ if project.trace_path().is_none() => Err(refused("it has no general.trace_path".to_owned())),
            _ => Ok(project),
        }
    }

    /// The trace that it names, or else the one at `moved_to`.
    pub fn recognise_trace(&self, moved_to: Option<PathBuf>) -> Result<Source, ReadError> {
        let path = moved_to.or_else(|| self.trace_path()).unwrap_or_default();
        // A thread trace is named by its own folder, so one that holds both kinds means the other.
        recognise(&path, Preference::System).map_err(|error| match error {
            ReadError::Missing(trace) => ReadError::BadProject {
                path: self.path.clone(),
                cause: format!("its trace {} has been moved or deleted", trace.display()),
            },
            other => other,
        })
    }

    fn trace_path(&self) -> Option<PathBuf> {
        Some(
            self.path
                .parent()?
                .join(self.json["general"]["trace_path"].as_str().filter(|it| !it.is_empty())?),
        )
    }
}

fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)
}
