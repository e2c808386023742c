//! What is remembered from run to run.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::dock::Dock;
use super::stack::StoredStack;
use crate::draw::ThemeName;

const FORMAT_VERSION: u32 = 1;
const RECENT_PATHS: usize = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub theme: ThemeName,
    /// The latest first.
    pub recent: Vec<String>,
    /// Those that were open last.
    pub views: StoredStack,

    pub(super) panes: Dock,
    pub derived_counters: String,
    /// The user's own, for counter profiles.
    pub metrics: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            theme: ThemeName::default(),
            recent: Vec::new(),
            views: StoredStack::default(),
            panes: Dock::default(),
            derived_counters: String::new(),
            metrics: String::new(),
        }
    }
}

impl Settings {
    /// Whether this version can follow a stored value. It can ignore a key that it does not know.
    pub fn can_read(key: &str, value: &Value) -> bool {
        serde_json::from_value::<Self>(json!({ key: value }))
            .is_ok_and(|alone| alone.panes.is_whole())
    }

    /// A value that cannot be followed is no reason to give up the others.
    pub fn from_stored(mut stored: Map<String, Value>) -> Self {
        stored.retain(|key, value| Self::can_read(key, value));
        serde_json::from_value(stored.into()).unwrap_or_default()
    }

    pub fn dock(&self) -> Dock {
        Some(self.panes.clone())
            .filter(Dock::is_whole)
            .unwrap_or_default()
    }

    pub(super) fn remember(&mut self, path: &Path) {
        if let Some(path) = path.to_str() {
            self.recent.retain(|other| other != path);
            self.recent.insert(0, path.to_owned());
            self.recent.truncate(RECENT_PATHS);
        }
    }
}
