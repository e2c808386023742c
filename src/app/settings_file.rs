//! Loading and saving the settings.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::state::Settings;
use crate::write::write_file;

pub struct SettingsFile {
    /// `None` for a file that could not be read, which is left as it is rather than replaced by defaults.
    path: Option<PathBuf>,
    pub saved: Settings,
}

impl SettingsFile {
    pub fn of_user() -> Self {
        config_folder().map_or(Self { path: None, saved: Settings::default() }, |folder| {
            Self::load(folder.join("settings.json"))
        })
    }

    pub fn load(path: PathBuf) -> Self {
        let read =
            fs::read(&path).and_then(|bytes| Ok(serde_json::from_str(&encoding_rs::UTF_8.decode(&bytes).0)?));
        match read {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                eprintln!("warning: {} is ignored, and nothing is saved to it: {error}.", path.display());
                Self { path: None, saved: Settings::default() }
            }
            read => Self { path: Some(path), saved: read.unwrap_or_default() },
        }
    }

    pub fn save_if_changed(&mut self, settings: &Settings) {
        let Some(path) = self.path.as_ref().filter(|_| self.saved != *settings) else { return };
        self.saved.clone_from(settings);
        if let Err(error) = save(path, settings) {
            eprintln!("warning: {} could not be saved: {error}.", path.display());
        }
    }
}

/// `WAVELENS_CONFIG_DIR`, or else the user's folder for settings.
pub fn config_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("WAVELENS_CONFIG_DIR").filter(|folder| !folder.is_empty());
    let usual = || directories::ProjectDirs::from("", "", "wavelens").map(|it| it.config_dir().to_owned());
    chosen.map(PathBuf::from).or_else(usual)
}

fn save(path: &Path, settings: &Settings) -> io::Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    write_file(path, &serde_json::to_vec_pretty(settings)?)
}
