//! Reading an `.rpv`.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::error::ReadError;
use super::paths::has_extension;
use super::recognise::{Preference, recognise_files};
use super::source::Source;
use super::whole_number::WholeNumber;
use crate::trace::Progress;

/// The keys under which a project holds numbers and truth values alone.
const FIGURE_KEYS: [&str; 29] = [
    "sort_mode",
    "order",
    "display",
    "height",
    "color",
    "compact_mode",
    "box_plot",
    "color_min",
    "color_max",
    "min",
    "max",
    "mean",
    "fits_lanes",
    "colors_by_domain",
    "host_offsets_ns",
    "key",
    "view_start_ns ",
    "view_start_ns",
    "view_end_ns",
    "y",
    "z",
    "id",
    "time_ns",
    "track_id",
    "y_offset",
    "is_minimized",
    "hidden",
    "hides_annotations",
    "is_locked",
];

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
        json["wavelens"]["version"].whole_u64() > Some(Self::VERSION)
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
        let refused = |cause: String| ReadError::BadProject {
            path: path.into(),
            cause,
        };
        let project = Self {
            path: path.canonicalize().map_err(unreadable)?,
            json: json.map_err(|it| refused(it.to_string()))?,
        };
        match project.trace_paths().len() {
            0 => Err(refused("it has no general.trace_path".to_owned())),
            _ => Ok(project),
        }
    }

    /// The traces that it names. The one at `moved_to` stands for the first that is missing.
    pub fn recognise_trace(
        &self,
        moved_to: Option<PathBuf>,
        progress: &Progress,
    ) -> Result<Source, ReadError> {
        let mut paths = self.trace_paths();
        if let Some(moved_to) = moved_to {
            let missing = paths.iter().position(|path| !path.exists()).unwrap_or(0);
            paths[missing] = moved_to;
        }
        // A thread trace is named by its own folder, so one that holds both kinds means the other.
        let sides = paths
            .iter()
            .map(|path| recognise_files(path, Preference::default(), progress))
            .collect::<Result<Vec<_>, _>>();
        let mut sides = sides.map_err(|error| match error {
            ReadError::Missing(trace) => ReadError::BadProject {
                path: self.path.clone(),
                cause: format!("its trace {} has been moved or deleted", trace.display()),
            },
            other => other,
        })?;
        if sides.len() == 1 {
            Ok(sides.remove(0))
        } else {
            Source::compared(sides)
        }
    }

    fn trace_paths(&self) -> Vec<PathBuf> {
        let general = &self.json["general"];
        let named = general["compare_files"]
            .as_array()
            .filter(|files| files.len() > 1);
        let path = |name: &Value| {
            Some(
                self.path
                    .parent()?
                    .join(name.as_str().filter(|it| !it.is_empty())?),
            )
        };
        named
            .map_or(std::slice::from_ref(&general["trace_path"]), Vec::as_slice)
            .iter()
            .filter_map(path)
            .collect()
    }
}

fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    let mut json = serde_json::from_str(&encoding_rs::UTF_8.decode(bytes).0)?;
    unquote_figures(&mut json, false);
    Ok(json)
}

/// Scripts that rewrite a project may put its numbers and truth values in quotes.
fn unquote_figures(value: &mut Value, is_figure: bool) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                unquote_figures(member, is_figure || FIGURE_KEYS.contains(&key.as_str()));
            }
        }
        Value::Array(items) => items
            .iter_mut()
            .for_each(|item| unquote_figures(item, is_figure)),
        Value::String(text) if is_figure => {
            if let Ok(figure @ (Value::Number(_) | Value::Bool(_))) =
                serde_json::from_str(&text.to_lowercase())
            {
                *value = figure;
            }
        }
        _ => {}
    }
}
