//! What is remembered from run to run.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::dock::Dock;
use super::views::Stack;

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
    /// Those that were open last.
    #[serde(deserialize_with = "or_default")]
    pub views: Stack,
    #[serde(deserialize_with = "or_default")]
    pub(super) panes: Dock,
    pub derived_counters: String,
    /// Keys of later versions, which a save must not lose.
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            theme: ThemeName::default(),
            recent: Vec::new(),
            views: Stack::default(),
            panes: Dock::default(),
            derived_counters: String::new(),
            unknown: Map::new(),
        }
    }
}

/// A layout that this version cannot follow is no reason to give up the other settings.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Value::deserialize(deserializer).map(|value| serde_json::from_value(value).unwrap_or_default())
}

impl Settings {
    pub fn dock(&self) -> Dock {
        Some(self.panes.clone()).filter(Dock::is_whole).unwrap_or_default()
    }

    pub(super) fn remember(&mut self, path: &Path) {
        if let Some(path) = path.to_str() {
            self.recent.retain(|other| other != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(RECENT_PATHS);
        }
    }
}
