//! What is remembered from run to run.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

const FORMAT_VERSION: u32 = 1;
const RECENT_PATHS: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum ThemeName {
    #[default]
    Dark,
    Light,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: ThemeName,
    /// The latest first.
    pub recent: Vec<String>,
    /// Keys of later versions, which a save must not lose.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { version: FORMAT_VERSION, theme: ThemeName::default(), recent: Vec::new(), unknown: Map::new() }
    }
}

impl Settings {
    pub(super) fn remember(&mut self, path: &Path) {
        if let Some(path) = path.to_str() {
            self.recent.retain(|other| other != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(RECENT_PATHS);
        }
    }
}
