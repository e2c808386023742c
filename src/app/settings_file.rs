//! Loading and saving the settings.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::{Map, Value};

use crate::state::Settings;
use crate::write::table::printable;
use crate::write::{FileKind, Output};

pub struct SettingsFile {
    path: Option<PathBuf>,
    pub saved: Settings,
}

impl SettingsFile {
    pub fn of_user() -> Self {
        config_folder().map_or(
            Self {
                path: None,
                saved: Settings::default(),
            },
            |folder| Self::load(folder.join("settings.json")),
        )
    }

    pub fn load(path: PathBuf) -> Self {
        let stored = match read(&path) {
            Ok(stored) => stored,
            Err(error) => {
                eprintln!(
                    "warning: {} is ignored, and nothing is saved to it: {error}.",
                    path.display()
                );
                return Self {
                    path: None,
                    saved: Settings::default(),
                };
            }
        };
        for (key, _) in stored
            .iter()
            .filter(|(key, value)| !Settings::can_read(key, value))
        {
            eprintln!(
                "warning: {} of {} cannot be read, and is left as it is.",
                printable(key),
                path.display()
            );
        }
        Self {
            path: Some(path),
            saved: Settings::from_stored(stored),
        }
    }

    pub fn save_if_changed(&mut self, settings: &Settings) {
        let Some(path) = self.path.as_ref().filter(|_| self.saved != *settings) else {
            return;
        };
        if let Err(error) = save_changes(path, &self.saved, settings) {
            eprintln!("warning: {} could not be saved: {error}.", path.display());
        }
        self.saved.clone_from(settings);
    }
}

/// `WAVELENS_CONFIG_DIR`, or else the user's folder for settings.
pub fn config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("WAVELENS_CONFIG_DIR").filter(|folder| !folder.is_empty());
    let usual =
        || directories::ProjectDirs::from("", "", "wavelens").map(|it| it.config_dir().to_owned());
    chosen.map(PathBuf::from).or_else(usual)
}

fn read(path: &Path) -> io::Result<Map<String, Value>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Map::new()),
        bytes => Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes?).0)?),
    }
}

/// The file is read again, since the user or another window may have changed it meanwhile.
fn save_changes(path: &Path, before: &Settings, now: &Settings) -> io::Result<()> {
    let mut stored = read(path)?;
    let before = serde_json::to_value(before)?;
    let now: Map<String, Value> = serde_json::from_value(serde_json::to_value(now)?)?;
    for (key, value) in now {
        let has_changed = before[&key] != value;
        if stored
            .get(&key)
            .is_none_or(|old| has_changed && Settings::can_read(&key, old))
        {
            stored.insert(key, value);
        }
    }
    path.parent().map(fs::create_dir_all).transpose()?;
    Output::new(path).write_bytes(FileKind::Settings, &serde_json::to_vec_pretty(&stored)?)
}
